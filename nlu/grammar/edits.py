"""The commands that change an order: each good, dish and bare amount, with the verb that reaches it."""

from collections.abc import Iterator
from decimal import ROUND_CEILING, Decimal

from nlu.commands import Amount, Dish, Edit, Goods, Price, Verb
from nlu.grammar.clauses import Clause
from nlu.grammar.evidence import Evidence
from nlu.grammar.items import Item, looks_like_money
from nlu.grammar.orders import base_amount
from nlu.grammar.rules import covered
from nlu.grammar.scopes import Scope
from nlu.grammar.words import AFTER_PRICE, DESCRIPTIONS, EVERYDAY, MARKS, word_class
from nlu.reading import MAX_AMOUNT
from nlu.stock import Stock
from nlu.tokens import ONE, Token

_VERBS = {verb.value: verb for verb in Verb}
_FACTORS = {"double": Decimal(2), "triple": Decimal(3), "half": Decimal("0.5")}
# The verb of a clause that no rule has, by its learned topic.
_LEARNED = {"add": Verb.ADD, "remove": Verb.REMOVE, "change": Verb.SET, "only": Verb.ONLY, "have": Verb.OWN}
# A clause on one of these topics may name goods and dishes without ordering them: if it gives no amount,
_PRICING = frozenset(
    {"price", "price_list", "availability", "quote", "bulk", "haggle", "refuse", "walk_away"}
)
# if it is a question,
_KNOWLEDGE = frozenset(
    {"recipe", "yield", "flavourings", "included", "units", "breakdown", "can_bake", "which_bake", "scoring"}
    | {
        "pantry",
        "booked",
        "advice",
        "money_left",
        "rules",
        "both_sellers",
        "how_to_buy",
        "rival_price",
        "time",
    }
)
# or in any case. Any other topic, such as one of a user's own, counts with these.
_ORDERING = frozenset(
    {
        "order",
        "offer",
        "yes",
        "hedge",
        "same_again",
        "everything",
        "take_tip",
        "start_over",
        "free",
        *_LEARNED,
    }
    | {
        "misunderstood",
        "reconsider",
        "apology",
        "earlier_offer",
        "first_offer",
        "plain",
        "meant_you",
        "greeting",
    }
    | {"leave", "finished", "hurry", "split", "trim", "undo", "ack", "occasion", ""}
)
_SURE_OF_TALK = 0.85
_HELPINGS = word_class("helping")
_NUMBERS = ("NUMBER", "COUNT", "one")
_BEFORE_DISH = DESCRIPTIONS | _HELPINGS | word_class("before_dish")
_AFTER_AMOUNT = AFTER_PRICE | {
    "times",
    "x",
    "again",
    "sets",
    "lots",
    "everything",
    "than",
    "respectively",
    "both",
}
_AFTER_ONE = ("more", "less", "fewer", "extra", "of")
_PAYING = frozenset({"pay", "paying", "offer", "bid", "spend", "afford", "budget", "price"})
_TO_AMOUNT = frozenset({"to", "by", "up", "down", "back", "at", "just", "only", "should", "be"})


class Edits:
    """Reads one message's edits. `used` holds the positions that they account for."""

    def __init__(self, evidence: Evidence, stock: Stock, prices: dict[int, Price]) -> None:
        self._evidence, self._stock, self._prices = evidence, stock, prices
        self._tags, self._tokens = evidence.tags, evidence.outline.tokens
        self._verbs = [scope for scope in evidence.scopes if scope.marks in _VERBS]
        self._requested = covered(evidence.cues, "request")
        self._taken = covered(evidence.cues, "taking")
        self._applied: list[Scope] = []
        self.used: set[int] = set()
        self.mentioned: dict[int, str | Dish] = {}  # goods and dishes that are only talked about
        dishes = (
            list(self._dishes()) if "RECIPE" in self._tags or not _HELPINGS.isdisjoint(self._tags) else []
        )
        self.found: list[Edit] = [*dishes, *self._goods(), *self._amounts(), *self._scalings()]

    def _verb(self, at: int, counted: bool) -> tuple[Verb | None, Decimal | None]:
        """The verb for what stands at a position, or None if it is only mentioned; and a scale's factor."""
        clause = self._evidence.clause_at[at]
        reaching = [scope for scope in self._verbs if scope.covers(at, at + 1)]
        nearest = min(reaching, key=lambda scope: _distance(scope, at, clause), default=None)
        plain = at in self._taken or at in self._evidence.agreeable or (nearest and nearest.has("plain"))
        directed = nearest is not None and not nearest.has("passing") and nearest.marks != Verb.KEEP
        if not plain and _only_talks(clause, counted, at in self._requested, directed):
            return None, None
        if nearest is None:
            learned = clause.is_about(*_LEARNED) and not plain
            return _LEARNED[clause.topic] if learned else Verb.ORDER, None
        self._applied.append(nearest)
        return _VERBS[nearest.marks], _factor(nearest)

    def _goods(self) -> Iterator[Goods]:
        evidence, terms = self._evidence, self._evidence.terms
        standing = {item.at for item in terms.items}
        wanted = {item.good for item in terms.items}
        same = covered(evidence.cues, "as_much")
        for item in evidence.outline.items:
            if not item.on_sale or item.at in self.used:
                continue
            # The verb of "too many eggs, take four off" stands by the amount.
            late = (
                at
                for at, token in enumerate(self._tokens)
                if token.text and token.start == item.amount_start and at > item.at + 1
            )
            counted = item.count is not None or item.negated or item.at in same
            verb, factor = self._verb(item.at, counted)
            if (
                (at := next(late, None))
                and (by_amount := self._verb(at, True)[0])
                and (by_amount is not Verb.ORDER or verb is None)
            ):
                verb = by_amount
            if item.negated and verb is not Verb.OWN:
                corrected = item.good in wanted
                verb = None if corrected or verb is None else Verb.REMOVE
            elif item.at not in standing and verb is not Verb.OWN:
                verb = None
            if verb is None:
                self.mentioned[item.at] = item.good
                continue
            self.used.add(item.at)
            if item.count is None:
                self._take_following_amount(item)
            amount = base_amount(item, self._stock)
            unclear = item.unit if amount is None and item.count is not None else None
            verb = Verb.SET if factor and amount and item.at not in same else verb
            place = evidence.place(item.at, item.at + 1)
            marks = item.at in same, self._tags[item.at - 1] in _OWNING, item.at in self._taken
            yield Goods(verb, item.good, amount or factor, bool(item.unit), unclear, *marks, **place)

    def _take_following_amount(self, item: Item) -> None:
        """As in "bump the flour up to 3" and "cut the eggs by 2"."""
        at = item.at + 1
        if self._tags[at] == "from" and self._tags[at + 2] in _TO_AMOUNT:
            self.used.add(at + 1)
            at += 2
        while self._tags[at] in _TO_AMOUNT:
            at += 1
        if at > item.at + 1 and self._tags[at] in (*_NUMBERS, "MEASURE") and self._tags[at - 1] != "at":
            item.take_amount(self._tokens[at])
            self.used.add(at)

    def _dishes(self) -> Iterator[Dish]:
        tags, last = self._tags, None
        for at, tag in enumerate(tags):
            unnamed = tag in _HELPINGS and "RECIPE" not in (*tags[at - 1 : at + 1], *self._after_helping(at))
            if tag != "RECIPE" and not unnamed:
                continue
            count, flavour, start = self._dish_lead(at)
            if tags[at + 1] in ("x", "times", ":") and tags[at + 2] in _NUMBERS:
                count = self._tokens[at + 2].value
                self.used.add(at + 2)
            if unnamed and last and last.count is None:  # "pancakes, 3 batches"
                last.count = count
                continue
            priced = self._evidence.clause_at[at].topic in _PRICING
            verb, factor = self._verb(at, priced or (count is not None and tags[start] not in ("a", "an")))
            name = None if unnamed else self._tokens[at].name
            known = tags[start - 1] in _OWNING and count is None
            purpose = tags[start - 1 - (tags[start - 1] in _OWNING)] in _PURPOSES or (
                known and verb is Verb.ADD
            )
            aside = (
                known or tags[start - 1] in ("making", "baking") or tags[start - 3 : start - 1] in _FOR_THEM
            )
            last = Dish(
                verb or Verb.ORDER,
                name,
                factor or count,
                flavour,
                purpose,
                at in self._taken,
                aside,
                **self._evidence.place(start, at + 1),
            )
            if verb is None:
                self.mentioned[at] = last
            else:
                yield from self._elided_dish(last, start)
                yield last

    def _after_helping(self, at: int) -> list[str]:
        """The words of "batches of blueberry pancakes" after the first."""
        end = at + 1
        while self._tags[end] in _BEFORE_DISH:
            end += 1
        return self._tags[at + 1 : end + 1]

    def _dish_lead(self, at: int) -> tuple[Decimal | None, str | None, int]:
        """The count and the flavour in "2 big batches of blueberry pancakes", and where they start."""
        tags, start, flavour = self._tags, at, None
        while (
            tags[start - 1] in _BEFORE_DISH
            or (start == at and _is_adjective(tags[start - 1]))
            or (tags[start - 1] in _OWNING and tags[start - 2] == "of")
        ):
            start -= 1
            if tags[start] == "flavoured" and self._tokens[start].name in self._stock.base_units:
                flavour = self._tokens[start].name
        self.used.update(range(start, at + 1))
        if tags[start - 1] in ("a", "an", "another"):
            return ONE, flavour, start - 1
        if tags[start - 1] not in (*_NUMBERS, "half") or self._tokens[start - 1].value > MAX_AMOUNT:
            return None, flavour, start
        self.used.add(start - 1)
        return self._tokens[start - 1].value.to_integral_value(ROUND_CEILING), flavour, start - 1

    def _elided_dish(self, dish: Dish, start: int) -> Iterator[Dish]:
        """The first cake of "one chocolate and one vanilla cake"."""
        for item in self._evidence.outline.items:
            if dish.flavour and item.at == start - 2 and item.count and not item.unit:
                self.used.add(item.at)
                yield Dish(
                    dish.verb, dish.name, item.count, item.good, **self._evidence.place(item.at, item.at + 1)
                )

    def _amounts(self) -> Iterator[Amount]:
        evidence, tags = self._evidence, self._tags
        has_goods = any(item.count for item in evidence.terms.items)
        for at, tag in enumerate(tags):
            if tag not in (*_NUMBERS, "MEASURE") or at in self.used:
                continue
            token, price = self._tokens[at], self._prices.get(at)
            if (at in evidence.counts and has_goods) or token.start in self._attached:
                self.used.add(at)
            elif self._stands_alone(at) and (price is None or self._may_count(at, price)):
                verb, _ = self._verb(at, True)
                if verb is not None:
                    self.used.add(at)
                    yield self._amount(at, verb, price)

    @property
    def _attached(self) -> set[int]:
        return {item.amount_start for item in self._evidence.outline.items}

    def _stands_alone(self, at: int) -> bool:
        """Whether a number counts no noun of its own, as that of "2 minutes" does."""
        following = self._tags[at + 1]
        pronoun = self._tokens[at].form == "pronoun" or (
            self._tags[at] == "one" and following not in _AFTER_ONE
        )
        if pronoun or (self._tags[at - 1] in ("-", "all") and self._tags[at] != "MEASURE"):
            return False
        following = next(
            tag for tag in self._tags[at + 1 :] if tag not in ("more", "extra", "of", "less", "fewer")
        )
        return self._tags[at] in ("NUMBER", "MEASURE") or following in _AFTER_AMOUNT

    def _may_count(self, at: int, price: Price) -> bool:
        """Whether a number that the grammar took for a price could be an amount all the same."""
        clause = self._evidence.clause_at[at]
        corrects = (
            self._tags[at - 1] in ("meant", "said") and "ITEM" not in self._tags[clause.start : clause.end]
        )
        has_goods = not corrects and any(item.count for item in self._evidence.terms.items)
        paid = not _PAYING.isdisjoint(self._tags[at - 2 : at]) or self._tags[at - 2 : at] == ["give", "you"]
        for_them = self._tags[at - 1] in ("for", "at") and self._tags[at - 2] in (
            "GOOD",
            "RECIPE",
            "it",
            "them",
        )
        return not (
            has_goods or paid or for_them or price.per is not None or looks_like_money(self._tokens[at])
        )

    def _amount(self, at: int, verb: Verb, price: Price | None) -> Amount:
        token, after = self._tokens[at], self._tags[at + 1 : at + 4]
        place = self._evidence.place(at, at + 1)
        each = "each" in after or "everything" in after[:2] or after[:2] == ["of", "both"]
        if token.tag == "MEASURE":
            verb = Verb.ADD if not {"more", "another", "extra"}.isdisjoint(token.text.split()) else verb
            verb = Verb.REMOVE if not {"less", "fewer"}.isdisjoint(token.text.split()[:2]) else verb
            return Amount(verb, None, measured(token, self._stock), each, taken=at in self._taken, **place)
        if after[0] in ("times", "x") or self._tags[at - 1] in ("times", "x") or (token.value < 1 and each):
            return Amount(Verb.SCALE, token.value, **place)
        lots = "of" in after[:2] and not each
        return Amount(verb, token.value, {}, each, lots, None if lots else price, at in self._taken, **place)

    def _scalings(self) -> Iterator[Amount]:
        """ "Double it": a scale that reaches no good is that of the whole order."""
        for scope in self._verbs:
            if (
                (factor := _factor(scope))
                and scope not in self._applied
                and self.used.isdisjoint(scope.trigger)
            ):
                self.used.update(scope.trigger)
                yield Amount(
                    Verb.SCALE, factor, **self._evidence.place(scope.trigger.start, scope.trigger.stop)
                )
                return


_OWNING = frozenset({"my", "the", "our", "some", "both", "those", "these", "that", "this"})
_FOR_THEM = (["need", "them"], ["it", "is"], ["they", "are"], ["that", "is"])
_PURPOSES = frozenset({"for", "make", "making", "bake", "baking", "in", "on", "flavour", "flavor"})


def measured(token: Token, stock: Stock) -> dict[str, Decimal]:
    """A measure with no good, in the base units of each good that it converts to."""
    items = (Item(good, True, 0, 0, 0, token.value, token.unit) for good in stock.base_units)
    amounts = {item.good: base_amount(item, stock) for item in items}
    return {good: amount for good, amount in amounts.items() if amount and amount <= MAX_AMOUNT}


def _only_talks(clause: Clause, counted: bool, requested: bool, directed: bool) -> bool:
    """An amount, words of wanting and a verb each make an order of all but the surest question or remark."""
    if clause.topic in _ORDERING or (
        clause.topic in _PRICING and (counted or (directed and clause.topic != "availability"))
    ):
        return False
    if clause.topic in _KNOWLEDGE and not clause.question:
        return clause.confidence == 1 or (clause.confidence >= _SURE_OF_TALK and not (requested or directed))
    return clause.confidence >= 0.25 * (1 + counted + (requested or directed))


def _distance(scope: Scope, at: int, clause: Clause) -> tuple[bool, bool, int, bool]:
    """The clause's own verb comes first, then any but a passing "and", then the nearest and the fullest."""
    trigger = scope.trigger
    gap = at - trigger.stop + 1 if trigger.stop <= at else max(0, 2 * (trigger.start - at))
    return trigger.stop <= clause.start, scope.has("passing"), gap, len(trigger) < 2


def _factor(scope: Scope) -> Decimal | None:
    return next((factor for trait, factor in _FACTORS.items() if scope.has(trait)), None)


def _is_adjective(tag: str) -> bool:
    return tag.islower() and tag not in EVERYDAY and tag not in MARKS
