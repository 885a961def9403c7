"""Who a buyer's message is meant for. The platform's `addressee` knows only a name that opens the text."""

import re
from enum import Enum, auto

from agent.seller.cues import Cues, has_cue, tidy
from agent.seller.protocol import Message
from nlu.reading import BidType, Entity, Reading


class Audience(Enum):
    US = auto()
    RIVAL = auto()
    ANYONE = auto()


class _Use(Enum):
    CALLED = auto()  # "Watson, ..."
    CHOSEN = auto()  # "I'll take Watson's offer"
    THANKED = auto()  # "thanks, Celia", beside another name
    DISMISSED = auto()  # "sorry Celia"
    DISCUSSED = auto()  # "Celia wants $9"


_DISMISSED_BEFORE = re.compile(
    r"\b(sorry|no thanks|no thank you|no|not|bye|forget|than|over|instead of|unlike)[, ]*(you,? )?$"
)
_DISCUSSED_BEFORE = re.compile(
    r"\b(beats?|match|undercut|than|like|as|since|because|but|if|unless|ask|asked|told|tell|from|with|to) $"
    r"|\b(take that|too bad|(tough|bad|better) luck|next time)[, ]*$"
)
_DISCUSSED_AFTER = re.compile(
    r"^('s\b|s'|\s+(just |only |already |also |still )?(wants|wanted|offer(s|ed)|said|says|told|quoted|"
    r"charges|charged|sells|sold|gave|gives|asks|asked|has|had|was|did|does|"
    r"lost|loses|missed|failed|blew|refuse[sd]|won't|can't|isn't|doesn't|didn't|"
    r"(is|can|will|would|could)\b(?! (you|u|i|we|it|that|this|there|the|your|[$\d]))))"
)
_CHOSEN_BEFORE = re.compile(r"\b(from|with|to|accept|take|taking|choose|pick|prefer) $")
_PRAISED_AFTER = re.compile(r"^('s\b|\s+(wins|it is|gets|has (a|the|got a) deal))")
_THANKED_BEFORE = re.compile(r"\b(thanks|thank you|cheers)( anyway)?[, ]*$")
_THANKED_AFTER = re.compile(r"^[, ]*(thanks|thank you|sorry|no thanks)\b")
_APOLOGY = re.compile(r"\b(sorry|no|but)[, ]*$")
_CALLED_OUT = re.compile(r"^\W*(?:(?i:hey|hi|ok|okay),? )?([A-Z][a-z]+)[,:]|, ([A-Z][a-z]+)\W*$")
_OWNER = re.compile(r"\b([A-Z][a-z]+)['’]s (?:offer|price|deal|bid|quote)|\b(?:from|with) ([A-Z][a-z]+)\W*$")


def names_in(reading: Reading) -> set[str]:
    return {entity.value.casefold() for entity in reading.entities if entity.entity == "avatarName"}


def names_a_stranger(reading: Reading, audience: Audience) -> bool:
    """ "Bob, I accept" or "I'll take Bob's offer": perhaps the rival, under a name that we don't know."""
    found = [*_OWNER.finditer(reading.text)]
    if audience is Audience.ANYONE:
        found += _CALLED_OUT.finditer(reading.text)
    known = {entity.start for entity in reading.entities}
    return any(
        match.start(match.lastindex) not in known and not _is_everyday(match[match.lastindex].lower())
        for match in found
        if match.lastindex
    )


def _is_everyday(word: str) -> bool:
    return any(has_cue(word, cue) for cue in ("interjection", "plain_offer", "assent", "greeting", "thanks"))


def _use(entity: Entity, reading: Reading, alone: bool) -> _Use:
    before = tidy(reading.text[: entity.start] + "|")[:-1][-40:]
    after = tidy("|" + reading.text[entity.end : entity.end + 40])[1:]
    accepting = reading.bid.type is BidType.ACCEPT_OFFER or "choice" in Cues(reading)
    if alone and _APOLOGY.search(before) and not _DISCUSSED_AFTER.search(after):
        # "Sorry Watson, too much" is said to Watson, but "sorry Watson, I'll take it" could go either way.
        return _Use.DISCUSSED if accepting and "sorry" in before else _Use.CALLED
    if _DISMISSED_BEFORE.search(before):
        return _Use.DISMISSED
    if not alone and (_THANKED_BEFORE.search(before) or _THANKED_AFTER.search(after)):
        return _Use.THANKED
    if accepting and (_CHOSEN_BEFORE.search(before) or _PRAISED_AFTER.search(after)):
        return _Use.DISCUSSED if re.search(r"\b(beats?|match(es)?) $", before) else _Use.CHOSEN
    if re.search(r"\b(buy|order|get|purchase)\b[^.?!]* from $", before) and not _is_hearsay(before):
        return _Use.CHOSEN
    if _DISCUSSED_BEFORE.search(before) or _DISCUSSED_AFTER.search(after):
        return _Use.DISCUSSED
    return _Use.CALLED


def _is_hearsay(before: str) -> bool:
    """ "I can get them from Celia" is a lever on the other seller, not an order."""
    return bool(re.search(r"\b(i|we) (can|could)\b|\b(or|otherwise|else|cheaper)\b", before))


def audience_of(message: Message, reading: Reading, name: str) -> Audience:
    def side(other: str) -> Audience:
        return Audience.US if other.casefold() == name.casefold() else Audience.RIVAL

    names = [entity for entity in reading.entities if entity.entity == "avatarName"]
    sides: dict[_Use, set[Audience]] = {use: set() for use in _Use}
    for entity in names:
        sides[_use(entity, reading, alone=len(names) == 1)].add(side(entity.value))
    for use in (_Use.CHOSEN, _Use.CALLED):
        if sides[use]:
            return sides[use].pop() if len(sides[use]) == 1 else Audience.ANYONE
    if sides[_Use.THANKED] and reading.bid.type is not BidType.ACCEPT_OFFER:
        return sides[_Use.THANKED].pop() if len(sides[_Use.THANKED]) == 1 else Audience.ANYONE
    spoken_of = sides[_Use.DISMISSED] | sides[_Use.DISCUSSED]
    if message.addressee and side(message.addressee) not in spoken_of:
        return side(message.addressee)
    if len(spoken_of) == 1 and (reading.bid.type is not BidType.ACCEPT_OFFER or sides[_Use.DISMISSED]):
        # One talks about a seller to the other one.
        return Audience.RIVAL if Audience.US in spoken_of else Audience.US
    return Audience.ANYONE
