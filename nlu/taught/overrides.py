"""A user's own rules win. Each settles the words that it matches, or puts plain words in their place.

The strict grammar or the network then reads only what is left, and so cannot misread the user's words.
"""

from bisect import bisect
from collections.abc import Callable, Iterable
from dataclasses import replace

from nlu.commands import (
    IN_DOUBT,
    Address,
    Agree,
    Command,
    Edit,
    Goods,
    Price,
    PriceRole,
    Say,
    Start,
    Unexplained,
)
from nlu.grammar.rules import Cue, Cues
from nlu.grammar.scopes import YESES
from nlu.labels import Whom
from nlu.lexicon.entries import Reach
from nlu.mentions import FIGURES, Mentions
from nlu.reading import ReadBy
from nlu.taught.settling import GOODS, Settling
from nlu.taught.topics import AS_SIGNALS
from nlu.words.classes import MARKS
from nlu.words.tokens import MARGIN, Token, padded

Read = tuple[list[Command], ReadBy, float]

_STAND_INS = {
    **dict.fromkeys(("commit", "consent"), "i accept"),
    "approval": "yes",
    "taking": "i will take",
    "courtesy": "thanks",
    "no": "no",
    "correction": ", i mean",
    "addition": "plus another",
    "as_much": "the same amount of",
    "pointer": "the last item",
    "enquiry": "how much for",
    "total": "in total",
    "that_price": "at that price",
}


def with_topics(cues: Cues, topics: Iterable[Cue]) -> Cues:
    """With the clauses on a user's topics that no rule of theirs has. An edit or a stance is a signal."""
    merged: Cues = {}
    matches = [cue for found in cues.values() for cue in found]
    ruled = {at for cue in matches if cue.rule.own for at in range(cue.start, cue.end)}
    for cue in (*matches, *(each for each in topics if ruled.isdisjoint(range(each.start, each.end)))):
        signal = AS_SIGNALS.get(cue.rule.says or "") if cue.rule.signal == "topic" else None
        if signal:
            reach: Reach = "message" if signal == "doubted" else "clause"
            cue = replace(cue, rule=replace(cue.rule, signal=signal, says=None, back=reach, ahead=reach))
        merged.setdefault(cue.rule.signal, []).append(cue)
    return merged


def _is_stray(token: Token, before: list[Token]) -> bool:
    """A mark whose words were taken out."""
    return token.tag in MARKS and (not before or before[-1].tag in MARKS)


def _stands(command: Command, own: list[Command], left: set[str]) -> bool:
    """What was read in the rest of a message gives way where it is at odds with the user's rules."""
    changes = any(isinstance(each, Edit) for each in own)
    match command:
        case Agree():
            steps = any(price.role in (PriceRole.LESS, PriceRole.MORE) for price in Price.among(own))
            return not (changes or steps or any(say.topic == "refuse" for say in Say.among(own)))
        case Start():
            return bool(command.sources) or not changes
        case Goods():
            return all(each.good != command.good for each in Goods.among(own))
        case Say():
            return bool(command.topic)
        case Unexplained(kind="change" | "wording"):
            return not left.isdisjoint(("ITEM", *FIGURES))
    return True


class Overrides:
    def __init__(self, mentions: Mentions, cues: Cues, length: int) -> None:
        self._own = Settling(mentions, cues, length)
        self._reworded: dict[int, str] = {}
        self._reword()

    def read(self, tokens: list[Token], read: Callable[[list[Token]], Read]) -> Read:
        """`tokens` are the message's, and `read` reads any that it is given."""
        yes = next(iter(self._own.found(*YESES)), None)
        words = self._own.clauses.meant(range(MARGIN, len(self._own.starts)))
        left = [at for at in words if self._own.starts[at] not in self._own.settled]
        if yes and all(yes.start <= at < yes.end and self._own.tags[at].islower() for at in left):
            rest: Read = [Agree()], ReadBy.GRAMMAR, 1
        elif self._own.settled and not left:
            rest = [], ReadBy.GRAMMAR, 1
        else:
            rest = read(self._rewritten(tokens, self._own.settled))
        commands = rest[0]
        if self._own.settled and Agree.among(commands):
            # The settled words may be its condition: "deal, if there is parking".
            whole = Agree.among(read(self._rewritten(tokens, set()))[0]) or [Agree(modifiers=IN_DOUBT)]
            commands = [whole[0] if isinstance(each, Agree) else each for each in commands]
        if yes:
            commands = [self._as_said(each, yes) if isinstance(each, Agree) else each for each in commands]
        if self._own.settled:
            commands = self._joined(commands, {self._own.tags[at] for at in left})
        return self._addressed(commands), rest[1], rest[2]

    def _reword(self) -> None:
        for cue in reversed(self._own.found(*_STAND_INS)):
            words = [self._own.starts[at] for at in range(cue.start, cue.end) if self._own.tags[at].islower()]
            if words:
                stand_in = "the first item" if cue.has("first") else _STAND_INS[cue.rule.signal]
                self._reworded |= dict.fromkeys(words, "") | {words[0]: stand_in}

    def _rewritten(self, tokens: list[Token], settled: set[int]) -> list[Token]:
        kept, unsaid = list[Token](), dict(self._reworded)
        for token in tokens[MARGIN:-MARGIN]:
            start = self._own.starts[bisect(self._own.starts, token.start) - 1]
            if start in self._reworded and start not in settled:
                kept += [Token(word, word, token.start, token.end) for word in unsaid.pop(start, "").split()]
            elif start not in settled and not (settled and _is_stray(token, kept)):
                kept.append(token)
        return padded(kept)

    def _as_said(self, agree: Agree, yes: Cue) -> Agree:
        modifiers = agree.modifiers | IN_DOUBT if yes.has("mild") else agree.modifiers
        start, end = self._own.tokens[yes.start].start, self._own.tokens[yes.end - 1].end
        firm = yes.rule.signal != "approval"
        return replace(agree, firm=firm, answer=yes.has("answer"), modifiers=modifiers, start=start, end=end)

    def _joined(self, rest: list[Command], left: set[str]) -> list[Command]:
        """The settled commands, and those of the rest, which has the tags `left`."""
        own = self._own.commands
        kept = [each for each in rest if _stands(each, own, left)]
        # An offer is firm only if all the words around it were weighed.
        for price in Price.among(kept):
            price.put_forward = False
        for price in Price.among(own):
            price.put_forward = price.role is PriceRole.PROPOSED and left <= {*GOODS, "for", "of"}
        return sorted([*own, *kept], key=lambda each: each.start) or [Say("chat", end=self._own.length)]

    def _addressed(self, commands: list[Command]) -> list[Command]:
        for cue in self._own.found("dismissed", "chosen", "discussed", "thanked"):
            for at in self._own.open(range(cue.start, cue.end), "NAME"):
                others: list[Command] = [each for each in commands if not isinstance(each, Address)]
                if cue.rule.signal in ("discussed", "thanked"):
                    return [*others, Address(Whom.ANYONE)]
                ours = self._own.mentions.is_listener(self._own.tokens[at]) == (cue.rule.signal == "chosen")
                return [*others, Address(Whom.US if ours else Whom.RIVAL)]
        return commands
