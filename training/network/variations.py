"""Varies a turn in ways that leave its label true: other goods, other orders and other talk around it."""

import random
import re
from dataclasses import replace
from decimal import Decimal

from nlu.labels import AGREEING, Stance, Whom
from nlu.mentions import Mentions
from nlu.scene import Source
from training.network.turns import BAKERY, Turn

_ASIDES = ("time", "quality", "delivery", "payment", "scoring", "money_left", "occasion", "hurry", "greeting")
_BYSTANDERS = (Source.LOT, Source.BEFORE, Source.BOUGHT, Source.RIVAL, Source.TIP)
_UNITS = ("bag", "box", "jar", "kilo", "bottle", "roll", "meter", "gallon", "tin", "bunch", "vial", "pound")
_STRANGERS = """bob alice sam maria tom priya chen olga ahmed jo hal max rosa dave lucy kofi ingrid siri alexa
    jarvis marco yuki pedro gus""".split()  # noqa: SIM905
_CHANCES = {"bystander": 0.35, "aside": 0.05, "name": 0.08, "unmarked": 0.15, "renamed": 0.35}


class Variations:
    """It borrows from the other turns, and from `sentences`, each of which comes with its topic."""

    def __init__(self, turns: list[Turn], sentences: list[tuple[str, str]]) -> None:
        scenes = [turn.scene for turn in turns if turn.shop is BAKERY and not turn.scene.selling]
        self.quoted = [
            s for s in scenes if Source.ORDER in s.prices and not (s.asked or Source.GUESS in s.orders)
        ]
        self._asides = [(topic, text) for topic, text in sentences if topic in _ASIDES]
        self._goods = sorted({good for turn in turns for good in turn.shop.units})

    def varied(self, turn: Turn, chance: random.Random) -> Turn:
        if turn.scene.selling:
            return turn
        drawn = {name for name, share in _CHANCES.items() if chance.random() < share}
        text, label = turn.text, turn.label
        if "aside" in drawn and not turn.unlabelled and not label.topics and label.stance is Stance.NONE:
            topic, aside = chance.choice(self._asides)
            if not re.search(r"\d", aside):
                text = ". ".join(chance.sample([text.rstrip("."), aside.rstrip(".")], 2))
                label = replace(label, topics=frozenset({topic}))
        if "name" in drawn and label.whom is Whom.ANYONE and not re.search("(?i)watson|celia", text):
            name, whom = chance.choice([("Watson", Whom.US), ("Celia", Whom.RIVAL)])
            if label.stance in AGREEING and chance.random() < 1 / 2:
                name, whom = chance.choice(_STRANGERS), Whom.OTHER
            text = chance.choice([f"{name} {text}", f"{name}, {text}", f"{text.rstrip('.')}, {name}"])
            label = replace(label, whom=whom)
        if "unmarked" in drawn:
            text = re.sub(r"(?<=[a-z])[,.!](?= [A-Za-z]|$)", "", text)
        turn = replace(turn, text=text, label=label)
        return self._with_bystander(turn, chance) if "bystander" in drawn else turn

    def _with_bystander(self, turn: Turn, chance: random.Random) -> Turn:
        """With one more order in the conversation, to which the line does not refer."""
        scene, source = turn.scene, chance.choice(_BYSTANDERS)
        if turn.shop is not BAKERY or turn.label.unclear or source in scene.orders or not scene.prices:
            return turn
        other = chance.choice(self.quoted)
        order, price = other.order, other.prices[Source.ORDER]
        if source is Source.LOT:
            times = chance.randint(2, 6)
            order = {thing: amount * times for thing, amount in scene.order.items()}
            price = max(scene.prices.values()) * times
        elif source is Source.TIP:
            order = dict([(thing, n) for thing, n in order.items() if thing not in scene.order and n > 0][:1])
        priced: dict[Source, Decimal] = {source: price} if source in (Source.LOT, Source.RIVAL) else {}
        orders = {**scene.orders, source: order} if order else scene.orders
        return replace(turn, scene=replace(scene, orders=orders, prices={**scene.prices, **priced}))

    def aliases(self, turn: Turn, mentions: Mentions, chance: random.Random) -> dict[str, str]:
        """A good that the line changes without naming it, as "drop the fruit" does, must keep its name."""
        if chance.random() >= _CHANCES["renamed"]:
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
