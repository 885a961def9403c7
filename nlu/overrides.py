"""A user's own rules win. Each settles the words that it matches, or puts plain words in their place.

The strict grammar or the network then reads only what is left, and so cannot misread the user's words.
"""

from bisect import bisect
from collections.abc import Callable, Iterable
from dataclasses import replace
from decimal import Decimal

from nlu.commands import (
    IN_DOUBT,
    Address,
    Agree,
    Command,
    Dish,
    Edit,
    Goods,
    Price,
    PriceRole,
    Say,
    Start,
    Unexplained,
    Verb,
)
from nlu.grammar.items import base_amount
from nlu.grammar.rules import Cue, Cues
from nlu.grammar.scopes import YESES, Clauses
from nlu.grammar.totals import rate_of
from nlu.grammar.words import MARKS, word_class
from nlu.labels import Whom
from nlu.lexicon import Reach
from nlu.mentions import FIGURES, Mentions
from nlu.network.commands import about
from nlu.own_topics import AS_SIGNALS, AS_STARTS, IDLE_TOPICS
from nlu.reading import ReadBy
from nlu.scene import Source, Thing
from nlu.tokens import MARGIN, ONE, Token, padded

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
_TOPICS = {
    "refusal": "refuse",
    "complaint": "refuse",
    "haggle": "haggle",
    "greeting": "greeting",
    "notice": "chat",
}
_ABOUT_AN_ORDER = ("haggle", "split", "trim", "bulk", "price", "availability", "greeting", *AS_STARTS)
# In these two tables, an earlier signal takes a word from a later one. None only talks about the goods.
_VERBS = {
    "still_wanted": Verb.ORDER,
    **dict.fromkeys(("aside", "negated", "past", "hearsay")),
    **dict.fromkeys(("remove", "own", "removed", "unwanted"), Verb.REMOVE),
    "scale": Verb.SCALE,
    "add": Verb.ADD,
    **dict.fromkeys(("set", "count"), Verb.SET),
    **dict.fromkeys(("only", "keep", "next", "request"), Verb.ORDER),
}
_ROLES = {
    **dict.fromkeys(("less", "share"), PriceRole.LESS),
    "more": PriceRole.MORE,
    "side_cost": PriceRole.QUOTED,
    **dict.fromkeys(("limit", "agreed"), PriceRole.PROPOSED),
    "refused": PriceRole.REFUSED,
    "proposed": PriceRole.PROPOSED,
    "quoted": PriceRole.QUOTED,
    "budget": PriceRole.BUDGET,
    "scorned": PriceRole.REFUSED,
    "priced": PriceRole.PROPOSED,
}
_FACTORS = {"double": Decimal(2), "triple": Decimal(3), "half": Decimal("0.5")}
_GOODS = ("ITEM", "GOOD", "RECIPE", "flavoured")
_AMOUNTS = ("NUMBER", "COUNT", "MEASURE")
_NEGATORS = word_class("negator") - {"no"}
_BEFORE_A_VERB = len(["do", "not", "want", "to"])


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
        self._mentions, self._length = mentions, length
        self._tokens, self._tags = mentions.outline.tokens, mentions.outline.tags
        self._clauses = Clauses(self._tags, cues)
        self._scopes = self._clauses.scopes()
        self._cues = [cue for found in cues.values() for cue in found if cue.rule.own]
        # A word of the outline is known by where it starts in the text, and an ITEM starts with its amount.
        early = {
            item.start: item.amount_start for item in mentions.items if 0 <= item.amount_start < item.start
        }
        self._starts = [early.get(token.start, token.start) for token in self._tokens[:-MARGIN]]
        self._settled: set[int] = set()
        self._reworded: dict[int, str] = {}
        self._commands: list[Command] = []
        self._settle_prices()
        self._settle_edits()
        self._settle_topics()
        self._reword()

    def read(self, tokens: list[Token], read: Callable[[list[Token]], Read]) -> Read:
        """`tokens` are the message's, and `read` reads any that it is given."""
        yes = next(iter(self._found(*YESES)), None)
        words = self._clauses.meant(range(MARGIN, len(self._starts)))
        left = [at for at in words if self._starts[at] not in self._settled]
        if yes and all(yes.start <= at < yes.end and self._tags[at].islower() for at in left):
            rest: Read = [Agree()], ReadBy.GRAMMAR, 1
        elif self._settled and not left:
            rest = [], ReadBy.GRAMMAR, 1
        else:
            rest = read(self._rewritten(tokens, self._settled))
        commands = rest[0]
        if self._settled and Agree.among(commands):
            # The settled words may be its condition: "deal, if there is parking".
            whole = Agree.among(read(self._rewritten(tokens, set()))[0]) or [Agree(modifiers=IN_DOUBT)]
            commands = [whole[0] if isinstance(each, Agree) else each for each in commands]
        if yes:
            commands = [self._as_said(each, yes) if isinstance(each, Agree) else each for each in commands]
        if self._settled:
            commands = self._joined(commands, {self._tags[at] for at in left})
        return self._addressed(commands), rest[1], rest[2]

    def _found(self, *signals: str) -> list[Cue]:
        return [cue for signal in signals for cue in self._cues if cue.rule.signal == signal]

    def _open(self, reach: Iterable[int], *tags: str) -> list[int]:
        """The positions with one of some tags that no rule has settled yet."""
        return [at for at in reach if self._tags[at] in tags and self._starts[at] not in self._settled]

    def _settle(self, reach: Iterable[int], but: tuple[str, ...] = ()) -> None:
        inside = [at for at in reach if MARGIN <= at < len(self._starts)]
        spared = {self._starts[at] for at in inside if self._tags[at] in (*but, "NAME")}
        self._settled |= {self._starts[at] for at in inside} - spared

    def _settle_prices(self) -> None:
        mentions = self._mentions
        for cue in self._found(*_ROLES):
            role, share, match = (
                _ROLES[cue.rule.signal],
                cue.rule.signal == "share",
                range(cue.start, cue.end),
            )
            prices = []
            for at in self._open(match, "MONEY") or self._open(match, "NUMBER", "COUNT"):
                token = self._tokens[at]
                value, currency = (
                    token.value / (100 if share else 1),
                    token.name if token.tag == "MONEY" else None,
                )
                good, per = rate_of(token, mentions.items, mentions.stock) if token.unit else (None, None)
                per = per or Decimal(0) if token.unit else None
                prices.append(
                    Price(role, value, currency, per, good, share, start=token.start, end=token.end)
                )
            if share and cue.has("half"):
                prices = [Price(role, _FACTORS["half"], share=True, end=self._length)]
            if prices:
                self._commands += prices
                self._settle(match, but=_GOODS)

    def _settle_edits(self) -> None:
        marked = [(scope.marks, scope.reach, scope.cue) for scope in self._scopes if scope.cue.rule.own]
        marked += [(cue.rule.signal, range(cue.start, cue.end), cue) for cue in self._found(*_VERBS)]
        for mark, verb in _VERBS.items():
            for reach, cue in (each[1:] for each in marked if each[0] == mark):
                if verb is None:
                    self._settle(self._open(reach, *_GOODS) if mark != "aside" else reach, but=("MONEY",))
                elif edits := self._edits(mark, verb, reach, cue):
                    if negation := self._negation(cue):
                        self._settle(negation)
                    else:
                        self._commands += [Start(), *edits] if mark in ("only", "next") else edits
                    priced = any(self._tags[at] in _GOODS for at in reach)
                    self._settle(reach, but=("MONEY", "NUMBER") if priced else ("MONEY",))

    def _negation(self, cue: Cue) -> range:
        """The words that undo a verb: the "please do not" before it, or a rule's match that reaches it."""
        clause = self._clauses.ranges[self._clauses.index(cue.start)]
        before = range(max(clause.start, cue.start - _BEFORE_A_VERB), cue.start)
        found = [before for at in self._clauses.meant(before) if self._tags[at] in _NEGATORS]
        found += [
            range(scope.cue.start, scope.cue.end)
            for scope in self._scopes
            if scope.marks == "negated" and cue.start in scope.reach and scope.cue is not cue
        ]
        return found[0] if found and cue.rule.signal not in ("still_wanted", "unwanted") else range(0)

    def _edits(self, mark: str, verb: Verb, reach: range, cue: Cue) -> list[Command]:
        scene, edits = self._mentions.scene, list[Command]()
        now = {**scene.order, **{Thing(good): n for good, n in scene.totals(scene.order).items()}}
        for thing, said, token in self._things(verb, reach):
            amount, doing = None if mark == "unwanted" else said, verb
            if verb is Verb.SCALE:
                amount = next((factor for trait, factor in _FACTORS.items() if cue.has(trait)), said or ONE)
            elif amount is None and mark in ("only", "keep"):
                amount, doing = now.get(thing), Verb.KEEP if mark == "keep" else verb
            if thing.dish:
                count = amount or (ONE if doing in (Verb.ORDER, Verb.ADD) else None)
                edits.append(Dish(doing, thing.name, count, thing.flavour, start=token.start, end=token.end))
            else:
                inferred = token.tag != "ITEM"
                edits.append(
                    Goods(doing, thing.name, amount, None, inferred, start=token.start, end=token.end)
                )
        return edits

    def _things(self, verb: Verb, reach: range) -> list[tuple[Thing, Decimal | None, Token]]:
        """What a verb reaches, each with any amount. If it names nothing, it is about the order."""
        mentions, things = self._mentions, list[tuple[Thing, Decimal | None, Token]]()
        named = {mentions.tokens[at].start: thing for at, thing in mentions.named.items()}
        numbers = {mentions.tokens[at].start: n for at, n in mentions.spoken_numbers.items()}
        amounts = {item.start: base_amount(item, mentions.stock) for item in mentions.items}
        for token in (self._tokens[at] for at in self._open(reach, "ITEM", "GOOD", "RECIPE")):
            if thing := named.get(token.start):
                counts = (n.value for n in numbers.values() if thing.dish and n.thing == thing)
                things.append((thing, amounts.get(token.start) or next(counts, None), token))
        if (
            any(self._tags[at] in _GOODS for at in reach)
            or self._starts[max(reach.start, MARGIN)] in self._settled
        ):
            return things
        bare = [self._tokens[at] for at in self._open(reach, *_AMOUNTS)]
        number = numbers.get(bare[-1].start) if bare else None
        meant = [*named.values()][-1:] or [*mentions.scene.order]
        if verb is Verb.SCALE or (len(meant) == 1 and (number or verb is Verb.REMOVE)):
            token = self._tokens[reach.start]
            return [(thing, number and mentions.amount(number, thing), token) for thing in meant]
        return []

    def _settle_topics(self) -> None:
        for cue in self._cues:
            topic = cue.rule.says or _TOPICS.get(cue.rule.signal)
            if topic is None or topic in (*AS_SIGNALS, *IDLE_TOPICS):
                continue
            if topic in AS_STARTS:
                sources = tuple(map(Source, AS_STARTS[topic]))
                if not self._mentions.scene.orders.keys() >= set(sources):
                    continue
                self._commands.insert(0, Start(sources))
            else:
                self._commands.append(about(topic, self._mentions, self._length))
            clause = self._clauses.ranges[self._clauses.index(cue.start)]
            terms = [at for at in self._open(clause, "ITEM", *FIGURES) if not cue.start <= at < cue.end]
            talk = () if terms or topic in _ABOUT_AN_ORDER else clause
            self._settle(
                [*talk, *range(cue.start, cue.end)], but=("ITEM",) if topic in _ABOUT_AN_ORDER else ()
            )

    def _reword(self) -> None:
        for cue in reversed(self._found(*_STAND_INS)):
            words = [self._starts[at] for at in range(cue.start, cue.end) if self._tags[at].islower()]
            if words:
                stand_in = "the first item" if cue.has("first") else _STAND_INS[cue.rule.signal]
                self._reworded |= dict.fromkeys(words, "") | {words[0]: stand_in}

    def _rewritten(self, tokens: list[Token], settled: set[int]) -> list[Token]:
        kept, unsaid = list[Token](), dict(self._reworded)
        for token in tokens[MARGIN:-MARGIN]:
            start = self._starts[bisect(self._starts, token.start) - 1]
            if start in self._reworded and start not in settled:
                kept += [Token(word, word, token.start, token.end) for word in unsaid.pop(start, "").split()]
            elif start not in settled and not (settled and _is_stray(token, kept)):
                kept.append(token)
        return padded(kept)

    def _as_said(self, agree: Agree, yes: Cue) -> Agree:
        modifiers = agree.modifiers | IN_DOUBT if yes.has("mild") else agree.modifiers
        start, end = self._tokens[yes.start].start, self._tokens[yes.end - 1].end
        firm = yes.rule.signal != "approval"
        return replace(agree, firm=firm, answer=yes.has("answer"), modifiers=modifiers, start=start, end=end)

    def _joined(self, rest: list[Command], left: set[str]) -> list[Command]:
        """The settled commands, and those of the rest, which has the tags `left`."""
        own = self._commands
        kept = [each for each in rest if _stands(each, own, left)]
        # An offer is firm only if all the words around it were weighed.
        for price in Price.among(kept):
            price.put_forward = False
        for price in Price.among(own):
            price.put_forward = price.role is PriceRole.PROPOSED and left <= {*_GOODS, "for", "of"}
        return sorted([*own, *kept], key=lambda each: each.start) or [Say("chat", end=self._length)]

    def _addressed(self, commands: list[Command]) -> list[Command]:
        for cue in self._found("dismissed", "chosen", "discussed", "thanked"):
            for at in self._open(range(cue.start, cue.end), "NAME"):
                others: list[Command] = [each for each in commands if not isinstance(each, Address)]
                if cue.rule.signal in ("discussed", "thanked"):
                    return [*others, Address(Whom.ANYONE)]
                ours = self._mentions.is_listener(self._tokens[at]) == (cue.rule.signal == "chosen")
                return [*others, Address(Whom.US if ours else Whom.RIVAL)]
        return commands
