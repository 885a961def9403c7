"""The words that a user's own rules settle, and the prices, edits and topics that those come to."""

from collections.abc import Iterable
from dataclasses import replace
from decimal import Decimal

from nlu.amounts.items import base_amount
from nlu.commands import (
    Command,
    Dish,
    Goods,
    Price,
    PriceRole,
    Start,
    Verb,
)
from nlu.grammar.rules import Cue, Cues
from nlu.grammar.scopes import Clauses
from nlu.mentions import FIGURES, Mentions
from nlu.network.commands import about
from nlu.network.sums import price_of
from nlu.scene import Source, Thing
from nlu.taught.topics import AS_SIGNALS, AS_STARTS, IDLE_TOPICS
from nlu.words.classes import word_class
from nlu.words.tokens import MARGIN, ONE, Token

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
GOODS = ("ITEM", "GOOD", "RECIPE", "flavoured")
_AMOUNTS = ("NUMBER", "COUNT", "MEASURE")
_NEGATORS = word_class("negator") - {"no"}
_BEFORE_A_VERB = len(["do", "not", "want", "to"])


class Settling:
    def __init__(self, mentions: Mentions, cues: Cues, length: int) -> None:
        self.mentions, self.length = mentions, length
        self.tokens, self.tags = mentions.outline.tokens, mentions.outline.tags
        self.clauses = Clauses(self.tags, cues)
        self._scopes = self.clauses.scopes()
        self._cues = [cue for found in cues.values() for cue in found if cue.rule.own]
        # A word of the outline is known by where it starts in the text, and an ITEM starts with its amount.
        early = {
            item.start: item.amount_start for item in mentions.items if 0 <= item.amount_start < item.start
        }
        self.starts = [early.get(token.start, token.start) for token in self.tokens[:-MARGIN]]
        self.settled: set[int] = set()
        self.commands: list[Command] = []
        self._settle_prices()
        self._settle_edits()
        self._settle_topics()

    def found(self, *signals: str) -> list[Cue]:
        return [cue for signal in signals for cue in self._cues if cue.rule.signal == signal]

    def open(self, reach: Iterable[int], *tags: str) -> list[int]:
        """The positions with one of some tags that no rule has settled yet."""
        return [at for at in reach if self.tags[at] in tags and self.starts[at] not in self.settled]

    def _settle(self, reach: Iterable[int], but: tuple[str, ...] = ()) -> None:
        inside = [at for at in reach if MARGIN <= at < len(self.starts)]
        spared = {self.starts[at] for at in inside if self.tags[at] in (*but, "NAME")}
        self.settled |= {self.starts[at] for at in inside} - spared

    def _settle_prices(self) -> None:
        for cue in self.found(*_ROLES):
            role, share, match = (
                _ROLES[cue.rule.signal],
                cue.rule.signal == "share",
                range(cue.start, cue.end),
            )
            sums = self.open(match, "MONEY") or self.open(match, "NUMBER", "COUNT")
            prices = [price_of(role, self.tokens[at], self.mentions) for at in sums]
            if share:
                prices = [replace(price, value=price.value / 100, share=True) for price in prices]
            if share and cue.has("half"):
                prices = [Price(role, _FACTORS["half"], share=True, end=self.length)]
            if prices:
                self.commands += prices
                self._settle(match, but=GOODS)

    def _settle_edits(self) -> None:
        marked = [(scope.marks, scope.reach, scope.cue) for scope in self._scopes if scope.cue.rule.own]
        marked += [(cue.rule.signal, range(cue.start, cue.end), cue) for cue in self.found(*_VERBS)]
        for mark, verb in _VERBS.items():
            for reach, cue in (each[1:] for each in marked if each[0] == mark):
                if verb is None:
                    self._settle(self.open(reach, *GOODS) if mark != "aside" else reach, but=("MONEY",))
                elif edits := self._edits(mark, verb, reach, cue):
                    if negation := self._negation(cue):
                        self._settle(negation)
                    else:
                        self.commands += [Start(), *edits] if mark in ("only", "next") else edits
                    priced = any(self.tags[at] in GOODS for at in reach)
                    self._settle(reach, but=("MONEY", "NUMBER") if priced else ("MONEY",))

    def _negation(self, cue: Cue) -> range:
        """The words that undo a verb: the "please do not" before it, or a rule's match that reaches it."""
        clause = self.clauses.ranges[self.clauses.index(cue.start)]
        before = range(max(clause.start, cue.start - _BEFORE_A_VERB), cue.start)
        found = [before for at in self.clauses.meant(before) if self.tags[at] in _NEGATORS]
        found += [
            range(scope.cue.start, scope.cue.end)
            for scope in self._scopes
            if scope.marks == "negated" and cue.start in scope.reach and scope.cue is not cue
        ]
        return found[0] if found and cue.rule.signal not in ("still_wanted", "unwanted") else range(0)

    def _edits(self, mark: str, verb: Verb, reach: range, cue: Cue) -> list[Command]:
        scene, edits = self.mentions.scene, list[Command]()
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
        mentions, things = self.mentions, list[tuple[Thing, Decimal | None, Token]]()
        named = {mentions.tokens[at].start: thing for at, thing in mentions.named.items()}
        numbers = {mentions.tokens[at].start: n for at, n in mentions.spoken_numbers.items()}
        amounts = {item.start: base_amount(item, mentions.glossary) for item in mentions.items}
        for token in (self.tokens[at] for at in self.open(reach, "ITEM", "GOOD", "RECIPE")):
            if thing := named.get(token.start):
                counts = (n.value for n in numbers.values() if thing.dish and n.thing == thing)
                things.append((thing, amounts.get(token.start) or next(counts, None), token))
        if (
            any(self.tags[at] in GOODS for at in reach)
            or self.starts[max(reach.start, MARGIN)] in self.settled
        ):
            return things
        bare = [self.tokens[at] for at in self.open(reach, *_AMOUNTS)]
        number = numbers.get(bare[-1].start) if bare else None
        meant = [*named.values()][-1:] or [*mentions.scene.order]
        if verb is Verb.SCALE or (len(meant) == 1 and (number or verb is Verb.REMOVE)):
            token = self.tokens[reach.start]
            return [(thing, number and mentions.amount(number, thing), token) for thing in meant]
        return []

    def _settle_topics(self) -> None:
        for cue in self._cues:
            topic = cue.rule.says or _TOPICS.get(cue.rule.signal)
            if topic is None or topic in (*AS_SIGNALS, *IDLE_TOPICS):
                continue
            if topic in AS_STARTS:
                sources = tuple(map(Source, AS_STARTS[topic]))
                if not self.mentions.scene.orders.keys() >= set(sources):
                    continue
                self.commands.insert(0, Start(sources))
            else:
                self.commands.append(about(topic, self.mentions, self.length))
            clause = self.clauses.ranges[self.clauses.index(cue.start)]
            terms = [at for at in self.open(clause, "ITEM", *FIGURES) if not cue.start <= at < cue.end]
            talk = () if terms or topic in _ABOUT_AN_ORDER else clause
            self._settle(
                [*talk, *range(cue.start, cue.end)], but=("ITEM",) if topic in _ABOUT_AN_ORDER else ()
            )
