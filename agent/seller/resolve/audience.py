"""Who a buyer's message is meant for. The platform's `addressee` knows only a name that opens the text."""

from collections.abc import Sequence

from agent.seller.moves import Audience
from nlu.commands import Agree, Command, Name, NameUse, Say


def audience_of(commands: Sequence[Command], addressee: str | None, name: str) -> Audience:
    def side(other: str) -> Audience:
        return Audience.US if other.casefold() == name.casefold() else Audience.RIVAL

    def only(sides: set[Audience]) -> Audience:
        return next(iter(sides)) if len(sides) == 1 else Audience.ANYONE

    names = [(each.use, side(each.name)) for each in commands if isinstance(each, Name) and each.name]
    agrees = any(isinstance(each, Agree) for each in commands)
    sides = {use: {side for used, side in names if used is use} for use in NameUse}
    called = sides[NameUse.CALLED] | (sides[NameUse.THANKED] if len(names) == 1 else set())
    if len(called) > 1 and (last := _called_for_the_yes(commands)):
        called = {side(last)}
    # "I'll go with Celia" chooses her, but without a yes it is only a lever on whoever is called.
    levers = any(isinstance(each, Say) and each.topic in ("walk_away", "have") for each in commands)
    if sides[NameUse.CHOSEN] and (agrees or not (called and levers)):
        return only(sides[NameUse.CHOSEN])
    if called or (sides[NameUse.THANKED] and not agrees):
        return only(called or sides[NameUse.THANKED])
    spoken_of = sides[NameUse.DISMISSED] | sides[NameUse.DISCUSSED]
    if addressee and side(addressee) not in spoken_of:
        return side(addressee)
    if len(spoken_of) == 1 and (not agrees or sides[NameUse.DISMISSED]):
        # One talks about a seller to the other one.
        return Audience.RIVAL if Audience.US in spoken_of else Audience.US
    return Audience.ANYONE


def _called_for_the_yes(commands: Sequence[Command]) -> str | None:
    """Of two names, the one in the clause of the yes, or the last if it leads into that clause."""
    names = [each for each in commands if isinstance(each, Name) and each.use is NameUse.CALLED]
    for yes in (each for each in commands if isinstance(each, Agree)):
        leads = names[-1].clause == yes.clause - 1 > names[-2].clause
        meant = [each for each in names if each.clause == yes.clause] or names[-1:] * leads
        return meant[0].name if len(meant) == 1 else None
    return None


def may_mean_another(commands: Sequence[Command], audience: Audience) -> bool:
    """ "Bob, I accept" may be for the rival, under a name that we don't know."""
    names = [each for each in commands if isinstance(each, Name)]
    chooses_a_stranger = any(each.name is None and each.use is NameUse.CHOSEN for each in names)
    return chooses_a_stranger or (audience is Audience.ANYONE and bool(names))
