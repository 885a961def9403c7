"""Who a buyer's message is meant for. The platform's `addressee` knows only a name that opens the text."""

from agent.seller.moves import Audience
from nlu.commands import Agree, Commands, Name, whom_of
from nlu.labels import Whom


def calls_both(commands: Commands) -> bool:
    return whom_of(commands) is Whom.BOTH and len({each.name for each in Name.among(commands)}) > 1


def audience_of(commands: Commands, addressee: str | None, name: str) -> Audience:
    def side(other: str) -> Audience:
        return Audience.US if other.casefold() == name.casefold() else Audience.RIVAL

    whom, named = whom_of(commands), {side(each.name) for each in Name.among(commands)}
    if whom is Whom.RIVAL:
        return Audience.RIVAL
    if whom is Whom.BOTH:
        return Audience.ANYONE
    # Said to the rival, "yours" is the rival's.
    if whom is Whom.US and Audience.US in named:
        return Audience.US
    if addressee:
        return side(addressee)
    if whom is Whom.US:
        return Audience.US
    if len(named) == 1 and not Agree.among(commands):
        # One talks about a seller to the other one.
        return Audience.RIVAL if Audience.US in named else Audience.US
    return Audience.ANYONE
