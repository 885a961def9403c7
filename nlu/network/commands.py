"""Draws commands from the network's judgement. The two thresholds here are all that is tuned by hand."""

from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from functools import cached_property
from math import prod

from nlu.amounts.items import base_amount
from nlu.commands import (
    IN_DOUBT,
    Address,
    Agree,
    Amount,
    Command,
    Dish,
    Goods,
    Price,
    PriceRole,
    Say,
    Start,
    Unexplained,
    Unstocked,
    Verb,
    offer_in,
)
from nlu.labels import COURTESIES, QUESTIONS, YESES, Role, Stance, Whom
from nlu.mentions import Mentions
from nlu.network.changes import edits_to, exact, goods_as_listed
from nlu.network.session import Judgement
from nlu.network.sums import Figure, figures_in, prices_of
from nlu.scene import Source
from nlu.words.classes import NOT_GOODS

# Under these the seller asks instead of acting. Both are set on the turns in tests/data/turns/.
SURE_OF_AN_EDIT = 0.7
SURE_OF_A_YES = 0.9

_A_TOPICS_SHARE = 1 / 4  # a message has up to three of a kind, which share one chance
_A_LIST = 3  # goods with their amounts
_A_CENT = Decimal("0.01")


class Drawing:
    def __init__(self, mentions: Mentions, judgement: Judgement, length: int) -> None:
        self._mentions, self._judgement, self._length = mentions, judgement, length
        stances = judgement.stances
        self._agreeing = sum(stances[each] for each in YESES)
        likely = [each for each in Stance if (each in YESES) == (self._agreeing > 1 / 2)]
        self._stance = max(likely, key=stances.__getitem__)
        self._figures = figures_in(mentions, judgement.roles)
        self._willing = 1 - stances[Stance.MAYBE] - stances[Stance.NO]
        ours = mentions.scene.prices.get(Source.ORDER)
        self._offers_our_price = any(
            each.offered > 1 / 2 and each.token.value == ours for each in self._figures
        )
        changes = judgement.outcome.changes.values() if judgement.outcome else ()
        self._changes_the_order = any(change.amount != change.kept for change in changes)
        self._topics = sorted(
            (topic for topic, chance in judgement.topics.items() if chance > _A_TOPICS_SHARE),
            key=lambda topic: -judgement.topics[topic],
        )

    @cached_property
    def confidence(self) -> float:
        """That the order, the sums, any yes and whom that is for are all as drawn."""
        outcome, whom = self._judgement.outcome, self._judgement.whom
        # To take our price and to offer it are one sale, so doubt between the two costs nothing.
        stance = self._willing if self._offers_our_price else self._agreeing
        either_way = [stance, *(figure.offered for figure in self._figures)]
        if self._agreeing > 1 / 2 and self._mentions.scene.orders:
            either_way.append(whom[Whom.RIVAL] + whom[Whom.OTHER])
        order = 1 if self._mentions.listed else outcome.chance if outcome else 0
        return float(order * prod(max(chance, 1 - chance) for chance in either_way))

    def commands(self) -> list[Command]:
        if either := self._count_or_price():
            return [either, *self._address()]
        edits = self._edits()
        terms = [*self._prices(edits), *self._stance_commands(), *self._unstocked()]
        changes = [each for each in edits if not (isinstance(each, Goods | Dish) and each.verb is Verb.KEEP)]
        talk = list(self._talk(silent=not (changes or terms)))
        # Goods that are only talked about are no part of what is agreed or bid for.
        lists = any(item.count for item in self._mentions.items)
        talks = any(say.topic and not (lists and say.topic in COURTESIES) for say in talk)
        restates = changes or Agree.among(terms) or offer_in(terms) or not talks
        commands = [*(edits if restates else ()), *terms, *talk]
        return [*commands, *self._unexplained(commands), *self._address()]

    def _count_or_price(self) -> Amount | None:
        """A lone bare number that could well be either, when the order has just one thing for it to count."""
        mentions = self._mentions
        if (
            len(self._figures) != 1
            or len(mentions.scene.order) != 1
            or mentions.named
            or mentions.scene.asked
        ):
            return None
        (figure,) = self._figures
        token, torn = figure.token, min(figure.offered, figure.chances[Role.NONE]) > (1 - SURE_OF_AN_EDIT) / 2
        if not torn or token.tag != "NUMBER" or token.value % 1:
            return None
        price = Price(PriceRole.PROPOSED, token.value, start=token.start, end=token.end)
        return Amount(Verb.SET, token.value, price, start=token.start, end=token.end)

    def _edits(self) -> list[Command]:
        mentions, outcome = self._mentions, self._judgement.outcome
        if mentions.listed:
            return goods_as_listed(mentions.listed, mentions.glossary)
        edits = (
            [each for each in edits_to(outcome, mentions) if not self._counts_a_price(each)]
            if outcome
            else []
        )
        counted = [item for item in mentions.items if item.on_sale and item.count]
        repeats = len({item.good for item in counted}) < len(counted)
        sure = outcome is not None and outcome.chance >= SURE_OF_AN_EDIT
        followed = sure if self._changes_the_order else bool(self._topics)
        if len(counted) >= _A_LIST and not (followed or repeats or mentions.scene.order):
            # With no order to spoil, the quote that lists them is question enough.
            return goods_as_listed(counted, mentions.glossary)
        if sure:
            return edits
        if counted and not mentions.scene.order and (outcome is None or repeats):
            # With nothing to refer to, the best guess is the list as it stands.
            return [replace(each, modifiers=IN_DOUBT) for each in goods_as_listed(counted, mentions.glossary)]
        if self._changes_the_order or Start.among(edits):
            return [replace(edit, modifiers=IN_DOUBT) for edit in edits]
        return [Unexplained("change", end=self._length)]

    def _counts_a_price(self, edit: Command) -> bool:
        """One number cannot be both the offer and an amount."""
        if not (isinstance(edit, Goods) and edit.verb is Verb.SET and edit.inferred):
            return False
        said = [each for each in self._figures if each.token.value == edit.amount]
        return bool(said) and all(each.role is Role.OFFER for each in said)

    def _prices(self, edits: list[Command]) -> list[Price]:
        mentions = self._mentions
        prices = prices_of(self._figures, edits, mentions)
        if offer := offer_in(tuple(prices)):
            firm = self.confidence * self._willing >= SURE_OF_A_YES
            # Nobody asks whether they may pay more than our price, so such a sum is someone else's.
            outbids = offer.value > mentions.scene.prices.get(Source.ORDER, offer.value)
            # A sale is never at a multiple of a sum that may have been the total.
            multiplied = any(figure.is_unwritten_rate for figure in self._figures)
            # To the exact grammar, the 12 of "12 bitcoin" counts something.
            counts = any(
                each.tag == "COUNT" and each.start == offer.start for each in mentions.outline.tokens
            )
            offer.put_forward = firm and not (multiplied or counts or (outbids and mentions.is_question))
        return prices

    def _stance_commands(self) -> Iterator[Command]:
        stance, end = self._stance, self._length
        if stance is Stance.NO:
            yield Say("refuse", end=end)
        elif stance is Stance.MAYBE:
            yield Agree(modifiers=IN_DOUBT, end=end)
        elif stance is not Stance.NONE:
            firm, then = stance in (Stance.TAKE, Stance.THEN), stance is Stance.THEN
            # With no offer in view, or a next order, only the yes itself is in question.
            alone = then or not self._mentions.scene.orders
            legible = all(token.tag != "UNREADABLE" for token in self._mentions.tokens)
            # A seller's yes moves none of our goods, so it needs no more certainty than an edit does.
            enough = SURE_OF_AN_EDIT if self._mentions.scene.selling else SURE_OF_A_YES
            sure = legible and (self._agreeing if alone else self.confidence) >= enough
            yield Agree(
                firm, stance is Stance.YES, then=then, modifiers=frozenset() if sure else IN_DOUBT, end=end
            )

    def _unstocked(self) -> Iterator[Unstocked]:
        mentions = self._mentions
        asked_for = "not_stocked" in self._topics or "availability" in self._topics
        for item in mentions.items:
            if not item.on_sale and (
                asked_for or (item.count and not self._topics and self._changes_the_order)
            ):
                yield Unstocked("", start=item.start, end=item.end)
        for at, token in enumerate(mentions.tokens):
            if token.tag == "RECIPE" and at not in mentions.named and asked_for:
                yield Unstocked("", dish=True, start=token.start, end=token.end)

    def _talk(self, silent: bool) -> Iterator[Say]:
        """A message that does nothing else gets its likeliest topic, if that has even half a share.

        So does a question that has only a greeting or a remark.
        """
        chances, topics = self._judgement.topics, self._topics
        asks = self._mentions.is_question and set(topics).isdisjoint(QUESTIONS)
        likeliest = max(QUESTIONS if topics else chances, key=chances.__getitem__)
        if silent and (asks or not topics) and chances[likeliest] > _A_TOPICS_SHARE / 2:
            topics = [likeliest, *topics]
        for topic in topics or ([""] if silent else []):
            yield about(topic, self._mentions, self._length)

    def _is_explained(self, figure: Figure) -> bool:
        """By an amount of the order, an edit or topic that it goes with, or the noun that it counts."""
        mentions, outcome, (number, token, _) = self._mentions, self._judgement.outcome, figure
        changes = outcome.changes.values() if outcome else ()
        amounts = {exact(change.amount) for change in changes if number.thing or change.amount != change.kept}
        scene = mentions.scene
        # "12 for 4" may be a bid for only one of several goods.
        if number.thing or len(scene.order) == 1:
            amounts.update(scene.order.values(), scene.totals(scene.order).values())
        if not number.thing and self._stance in YESES:
            # "Seven is too many, I'll take the three", "yes, all five are right"
            amounts.update(*(order.values() for order in scene.orders.values()), [Decimal(len(scene.order))])
        following = mentions.tokens[number.at + 1 : number.at + 2] if number.at is not None else []
        if number.thing:
            return (
                bool(self._changes_the_order or self._topics)
                or mentions.amount(number, number.thing) in amounts
            )
        # "That one", "thanks a million", "not a cent more"
        idiom = token.text.split(" ")[0] in ("one", "a") or token.value <= _A_CENT
        return idiom or token.value in amounts or any(each.tag in NOT_GOODS for each in following)

    def _unexplained(self, commands: list[Command]) -> Iterator[Unexplained]:
        """What could change the meaning of a yes or a bid."""
        mentions, spans = self._mentions, {(command.start, command.end) for command in commands}
        for figure in self._figures:
            if figure.role is Role.NONE and not self._is_explained(figure):
                token = figure.token
                counts = token.tag != "MONEY" and token.unit in ("", *mentions.glossary.base_units.values())
                yield Unexplained(
                    "number", number=token.value if counts else None, start=token.start, end=token.end
                )
        if self._topics or mentions.is_question or self._changes_the_order or self._stance is Stance.TAKE:
            return
        scene = mentions.scene
        known = {*scene.totals(scene.order), *scene.totals(scene.orders.get(Source.TIP, {})), *scene.about}
        for at, thing in mentions.named.items():
            token = mentions.tokens[at]
            if not (thing.dish or thing.name in known or (token.start, token.end) in spans):
                yield Unexplained("good", start=token.start, end=token.end)

    def _address(self) -> list[Address]:
        whom = max(Whom, key=self._judgement.whom.__getitem__)
        return [] if whom is Whom.ANYONE else [Address(whom, end=self._length)]


def about(topic: str, mentions: Mentions, length: int) -> Say:
    """A topic, with the goods and dishes that the message names."""
    things = list(dict.fromkeys(mentions.named.values()))
    counts = (n.value for n in mentions.spoken_numbers.values() if n.thing and n.thing.dish)
    return Say(
        topic,
        tuple(thing.name for thing in things if not thing.dish),
        tuple(dict.fromkeys(thing.name for thing in things if thing.dish)),
        next(counts, None),
        mentions.is_question,
        amounts={item.good: n for item in mentions.items if (n := base_amount(item, mentions.glossary))},
        asks_what=mentions.asks_what,
        one_list=mentions.names_one_list,
        person=mentions.person,
        end=length,
    )
