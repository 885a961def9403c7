"""Varies a turn in ways that leave its label true: other goods, other orders and other talk around it."""

import random
import re
from collections.abc import Callable
from dataclasses import replace
from decimal import Decimal

from nlu.labels import AGREEING, PROPOSING, Stance, Whom
from nlu.mentions import Mentions
from nlu.scene import Order, Source, Thing
from training.network.turns import BAKERY, PARTS, Label, Turn

# Topics that can stand beside any line without changing what that means. The first can follow a yes, too.
_REMARKS = frozenset({"greeting", "thanks", "compliment", "occasion", "novice", "wellbeing", "time", "joke"})
_ASIDES = _REMARKS | frozenset(
    """quality delivery payment scoring money_left spent pantry rules limits servings how_to_bake rivalry
    identity both_sellers hardship hurry recipe price_list catalogue""".split()  # noqa: SIM905
)
_NOT_ALONE = re.compile(r"(?i)\d|watson|celia|^(and|ok|yes|no)|\b(it|that|this|them|those)\b")
_NEEDS_MORE = re.compile(r"(?i)\?|watson|celia|^(and|ok|yes|no,)|\b(same|other|rest|else|many|much|all)\b")
_A_BARE_AMOUNT = 12  # characters. Two of those would be a new list
_LONGEST_JOINED = 130  # characters
_SHORT_YES = 18  # characters. A longer one may give its reason for overruling the refusal
_BYSTANDERS = (Source.LOT, Source.BEFORE, Source.BOUGHT, Source.RIVAL, Source.TIP)
_AFTER_A_SALE = (Source.TIP, Source.TIP, Source.TIP, Source.BEFORE, Source.FIRST)
_CORRECTING = ("no, ", "no ", "not quite, ", "yes but ", "almost. ", "yes, but ", "nearly, ", "close, ")
_UNITS = ("bag", "box", "jar", "kilo", "bottle", "roll", "meter", "gallon", "tin", "bunch", "vial", "pound")
_STRANGERS = """bob alice sam maria tom priya chen olga ahmed jo hal max rosa dave lucy kofi ingrid siri alexa
    jarvis marco yuki pedro gus""".split()  # noqa: SIM905
_RENAMED = 0.35


class Variations:
    """It borrows from the other turns."""

    def __init__(
        self, turns: list[Turn], refusals: list[str], mentions_of: Callable[[Turn], Mentions]
    ) -> None:
        bakery = [turn for turn in turns if turn.shop is BAKERY and not turn.scene.selling]
        scenes = (turn.scene for turn in bakery)
        self.quoted = [
            s for s in scenes if Source.ORDER in s.prices and not (s.asked or Source.GUESS in s.orders)
        ]
        self._asides = [turn for turn in bakery if _is_an_aside(turn)]
        self._goods = sorted({good for turn in turns for good in turn.shop.units})
        self._refusals, self._mentions_of = refusals, mentions_of
        self._edits = [turn for turn in bakery if _stands_alone(turn) and self._spares_the_rest(turn)]

    def varied(self, turn: Turn, chance: random.Random) -> Turn:
        """Each way of varying comes with the share of the turns that it is tried on."""
        ways = (
            (self._with_second_edit, 0.35),
            (self._with_more_goods, 0.3),
            (self._as_a_correction, 0.06),
            (self._with_refusal, 0.08),
            (self._with_aside, 0.12),
            (_with_name, 0.08),
            (_unmarked, 0.15),
            *[(self._with_bystander, 0.3)] * 2,
        )
        for vary, share in ways:
            if not turn.scene.selling and chance.random() < share:
                turn = vary(turn, chance)
        return turn

    def _named(self, turn: Turn) -> set[str]:
        return {thing.name for thing in self._mentions_of(turn).named.values()}

    def _spares_the_rest(self, turn: Turn) -> bool:
        """Whether the line changes just the goods that it names, and leaves another alone."""
        scene, label = turn.scene, turn.label
        if "order" in turn.unlabelled or label.unclear or scene.asked or Source.GUESS in scene.orders:
            return False
        named = self._named(turn)
        changed = {
            each.name
            for each in {*scene.order, *label.order}
            if scene.order.get(each) != label.order.get(each)
        }
        spared = {thing.name for thing in scene.order} - named
        is_copied = any(label.order == order for order in scene.orders.values())
        return bool(changed and spared) and changed <= named and not is_copied

    def _with_second_edit(self, turn: Turn, chance: random.Random) -> Turn:
        """An edit or a bid, and beside it another turn's edit of other goods."""
        if not (self._edits and _has_room_for_an_edit(turn)):
            return turn
        own, other = self._named(turn), chance.choice(self._edits)
        named, fits = self._named(other), self._spares_the_rest(turn) if own else _only_bids(turn)
        return _joined(turn, other, named, chance) if fits and named.isdisjoint(own) else turn

    def _with_more_goods(self, turn: Turn, chance: random.Random) -> Turn:
        """Real orders are longer than those that get written."""
        if not self._spares_the_rest(turn):
            return turn
        scene, label = turn.scene, turn.label
        used = {good for order in (label.order, *scene.orders.values()) for good in scene.totals(order)}
        used |= {thing.name for thing in self._mentions_of(turn).things}
        free = [good for good in turn.shop.units if good not in used]
        drawn = chance.sample(free, min(len(free), chance.randint(1, 4)))
        more = {Thing(good): Decimal(chance.randint(1, 12)) for good in drawn}

        def longer(order: Order) -> Order:
            first, *rest = order.items()
            return dict([first, *more.items(), *rest])

        orders = {
            source: longer(order) if order and source in (Source.ORDER, Source.BEFORE) else order
            for source, order in scene.orders.items()
        }
        return replace(
            turn, scene=replace(scene, orders=orders), label=replace(label, order=longer(label.order))
        )

    def _as_a_correction(self, turn: Turn, chance: random.Random) -> Turn:
        """The open order becomes our guess at a change, which the line then puts right."""
        scene = turn.scene
        if turn.label.sums or re.match("(?i)watson|celia", turn.text) or not self._spares_the_rest(turn):
            return turn
        thing = chance.choice([each for each in scene.order if each in turn.label.order])
        earlier = {**scene.order, thing: abs(scene.order[thing]) + chance.randint(1, 3)}
        if chance.random() < 1 / 2:
            del earlier[thing]
        orders = {Source.ORDER: earlier, Source.GUESS: scene.order}
        prices = {source: price for source, price in scene.prices.items() if source in orders}
        scene = replace(scene, orders=orders, prices=prices, said="", about=())
        return replace(turn, scene=scene, text=chance.choice(_CORRECTING) + turn.text) if earlier else turn

    def _with_refusal(self, turn: Turn, chance: random.Random) -> Turn:
        """A line that both accepts and refuses is no sale, whichever comes last."""
        label, texts = turn.label, [turn.text.rstrip(".!"), chance.choice(self._refusals).rstrip(".!")]
        if label.stance not in AGREEING or label.order != turn.scene.order or len(turn.text) > _SHORT_YES:
            return turn
        chance.shuffle(texts)
        text, label = chance.choice([". ", ", ", " "]).join(texts), replace(label, stance=Stance.MAYBE)
        return replace(turn, text=text, label=label, unlabelled=frozenset(PARTS) - {"stance"})

    def _with_aside(self, turn: Turn, chance: random.Random) -> Turn:
        aside, label = chance.choice(self._asides), turn.label
        texts = [turn.text, aside.text]
        fits = label.stance is Stance.NONE or (label.stance is Stance.TAKE and aside.label.topics <= _REMARKS)
        if (
            turn.shop is not BAKERY
            or not fits
            or len(label.topics) > 1
            or len("".join(texts)) > _LONGEST_JOINED
        ):
            return turn
        if label.whom is Whom.ANYONE and not (turn.scene.asked or turn.scene.said):
            chance.shuffle(texts)
        text = texts[0] + (" " if texts[0][-1] in ".!?" else ". ") + texts[1]
        return replace(turn, text=text, label=replace(label, topics=label.topics | aside.label.topics))

    def _starts_afresh(self, turn: Turn) -> bool:
        """Whether it opens an order in full, or with a purchase, and so could not be the answer to a tip."""
        scene, label = turn.scene, turn.label
        repeats = label.order == scene.orders.get(Source.BOUGHT)
        opens = label.order and not (scene.order or scene.asked or label.missing)
        return bool(opens and (repeats or self._named(turn)))

    def _with_bystander(self, turn: Turn, chance: random.Random) -> Turn:
        """With one more order in the conversation, to which the line does not refer."""
        scene, other = turn.scene, chance.choice(self.quoted)
        source = chance.choice(_BYSTANDERS if scene.prices else _AFTER_A_SALE)
        fits = scene.prices or self._starts_afresh(turn)
        if turn.shop is not BAKERY or turn.label.unclear or source in scene.orders or not fits:
            return turn
        order, price = other.order, other.prices[Source.ORDER]
        if source is Source.LOT:
            times = chance.randint(2, 6)
            order = {thing: amount * times for thing, amount in scene.order.items()}
            price = max(scene.prices.values()) * times
        elif source is Source.TIP:
            had = scene.totals(scene.order or scene.orders.get(Source.BOUGHT, {})).keys() | turn.label.missing
            lacking = [(thing, n) for thing, n in order.items() if thing.name not in had and n > 0]
            order = dict(lacking[: chance.randint(1, 3)])
        priced: dict[Source, Decimal] = {source: price} if source in (Source.LOT, Source.RIVAL) else {}
        orders = {**scene.orders, source: order} if order else scene.orders
        if not scene.prices:
            orders = {Source.BOUGHT: chance.choice(self.quoted).order, **orders}
        return replace(turn, scene=replace(scene, orders=orders, prices={**scene.prices, **priced}))

    def aliases(self, turn: Turn, mentions: Mentions, chance: random.Random) -> dict[str, str]:
        """A good that the line changes without naming it, as "drop the fruit" does, must keep its name."""
        if chance.random() >= _RENAMED:
            return {}
        spoken = {thing.name for thing in mentions.named.values()}
        before, after = turn.scene.totals(turn.scene.order), turn.scene.totals(turn.label.order)
        steady = all(before.get(good) == after.get(good) for good in {*before, *after} - spoken)
        goods = [good for good in turn.shop.units if steady or good in spoken]
        others = [good for good in self._goods if good not in turn.shop.units]
        units = sorted(set(turn.shop.units.values()) - {"each"})[: len(_UNITS)]
        return dict(zip(goods, chance.sample(others, min(len(others), len(goods))), strict=False)) | dict(
            zip(units, chance.sample(_UNITS, len(units)), strict=True)
        )


def _has_only_goods(turn: Turn) -> bool:
    return bool(turn.scene.order) and not any(thing.dish for thing in (*turn.scene.order, *turn.label.order))


def _has_room_for_an_edit(turn: Turn) -> bool:
    label = turn.label
    is_settled = not (
        turn.unlabelled or label.unclear or turn.scene.asked or Source.GUESS in turn.scene.orders
    )
    is_short = len(turn.text) < _LONGEST_JOINED / 2
    return (
        turn.shop is BAKERY
        and label.stance is Stance.NONE
        and is_settled
        and is_short
        and _has_only_goods(turn)
    )


def _only_bids(turn: Turn) -> bool:
    label = turn.label
    return (
        any(role in PROPOSING for role, _ in label.sums)
        and label.order == turn.scene.order
        and not label.topics
    )


def _joined(turn: Turn, other: Turn, goods: set[str], chance: random.Random) -> Turn:
    """`goods` are as in `other`, before and after, and all else is as in `turn`."""
    places = chance.sample([*BAKERY.units], len(BAKERY.units))

    def mixed(ours: Order, theirs: Order) -> Order:
        amounts = {Thing(good): (theirs if good in goods else ours).get(Thing(good)) for good in places}
        return {thing: amount for thing, amount in amounts.items() if amount}

    order, after = mixed(turn.scene.order, other.scene.order), mixed(turn.label.order, other.label.order)
    first, second = (other, turn) if turn.label.sums or chance.random() < 1 / 2 else (turn, other)
    text = first.text.rstrip(".!") + chance.choice([". ", ", ", " and ", ", and "]) + second.text
    scene = replace(turn.scene, orders={**turn.scene.orders, Source.ORDER: order})
    joined = replace(turn, scene=scene, text=text, label=replace(turn.label, order=after))
    return joined if order and after else turn


def _stands_alone(turn: Turn) -> bool:
    """Whether it does nothing but change the order, in words that need no more of the conversation."""
    scene, label = turn.scene, turn.label
    bare = label == Label(label.order) and len(scene.orders) == 1 and not (scene.said or turn.unlabelled)
    fits = _A_BARE_AMOUNT < len(turn.text) < _LONGEST_JOINED / 2 and not _NEEDS_MORE.search(turn.text)
    return bare and fits and _has_only_goods(turn)


def _is_an_aside(turn: Turn) -> bool:
    label = turn.label
    idle = (
        label.order == turn.scene.order and label.stance is Stance.NONE and not (label.sums or label.missing)
    )
    alone = not (turn.unlabelled or turn.scene.said or _NOT_ALONE.search(turn.text))
    return idle and alone and label.whom is Whom.ANYONE and frozenset() < label.topics <= _ASIDES


def _with_name(turn: Turn, chance: random.Random) -> Turn:
    text, label = turn.text, turn.label
    if label.whom is not Whom.ANYONE or re.search("(?i)watson|celia", text):
        return turn
    name, whom = chance.choice([("Watson", Whom.US), ("Celia", Whom.RIVAL)])
    if label.stance in AGREEING and chance.random() < 1 / 2:
        name, whom = chance.choice(_STRANGERS), Whom.OTHER
    elif label.stance not in AGREEING and chance.random() < 1 / 6:
        name, whom = chance.choice(["Watson and Celia", "Celia and Watson"]), Whom.BOTH
    text = chance.choice([f"{name} {text}", f"{name}, {text}", f"{text.rstrip('.')}, {name}"])
    return replace(turn, text=text, label=replace(label, whom=whom))


def _unmarked(turn: Turn, _: random.Random) -> Turn:
    return replace(turn, text=re.sub(r"(?<=[a-z])[,.!](?= [A-Za-z]|$)", "", turn.text))
