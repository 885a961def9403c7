"""The part of a conversation that a corrected message leaned on, and that its correction is kept to."""

from collections.abc import Iterable
from decimal import Decimal
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, PlainSerializer, field_validator

from nlu.reading import MAX_AMOUNT, Bid, Reading
from nlu.scene import Question, Scene, Source, Thing
from nlu.wire import json_number

Amount = Annotated[Decimal, Field(ge=0, le=MAX_AMOUNT), PlainSerializer(json_number, when_used="json")]
_ORDERS = {
    Source.ORDER: "the order",
    Source.LOT: "the other lot",
    Source.BEFORE: "the order before",
    Source.FIRST: "the first order",
    Source.BOUGHT: "the last purchase",
    Source.RIVAL: "the rival's offer",
    Source.TIP: "the seller's suggestion",
    Source.GUESS: "the seller's guess",
}


class Occasion(BaseModel):
    """`about` and `asked` must be just so. The orders and the price matter only where they are given."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    about: tuple[str, ...] = ()
    asked: Question | None = None
    orders: dict[Source, dict[str, Amount]] = {}
    price: Amount | None = None  # ours, for the open order

    @field_validator("about")
    @classmethod
    def _in_any_order(cls, about: tuple[str, ...]) -> tuple[str, ...]:
        return _sorted(about)

    def __str__(self) -> str:
        parts = [f"the talk is of {' and '.join(self.about) or 'no goods'}"]
        if self.asked:
            parts.append(f"the seller has a question open ({self.asked})")
        for source, goods in self.orders.items():
            listed = " and ".join(f"{json_number(amount)} {good}" for good, amount in goods.items())
            parts.append(f"{_ORDERS[source]} is {listed}")
        if self.price is not None:
            parts.append(f"the quote is {self.price:.2f}")
        return ", and ".join(parts)

    def holds_in(self, scene: Scene) -> bool:
        return (
            (self.about, self.asked) == (discussed_in(scene), scene.asked)
            and self.price in (None, scene.prices.get(Source.ORDER))
            and all(_goods_in(scene, source) == goods for source, goods in self.orders.items())
        )

    def scene(self) -> Scene:
        """The least conversation in which it holds."""
        orders = {
            source: {Thing(good): amount for good, amount in goods.items()}
            for source, goods in self.orders.items()
        }
        prices = {} if self.price is None else {Source.ORDER: self.price}
        return Scene(orders=orders, prices=prices, asked=self.asked, about=self.about)


def discussed_in(scene: Scene) -> tuple[str, ...]:
    """What the seller has just asked or told about, or else the goods of the open order."""
    return _sorted(scene.about or scene.totals(scene.order))


def occasion_of(reading: Reading, right: Bid) -> Occasion | None:
    """What it takes, besides the words, to read a message as `right`. None if the words are enough."""
    if (scene := reading.scene) is None:
        return None
    named = {each.value for each in reading.entities if each.entity == "good"}
    numbers = [each.numeric_value for each in reading.entities if each.entity == "sys-number"]
    sums = [each.numeric_value for each in reading.entities if each.entity == "sys-currency"]
    unnamed = {good: amount for good, amount in right.quantity.items() if good not in named}
    discussed, orders = discussed_in(scene), {}
    if not all(amount in numbers for amount in unnamed.values()):  # "double it", "the same again"
        known = {source: _goods_in(scene, source) for source in scene.orders}
        sources = [source for source, goods in known.items() if unnamed.keys() <= goods.keys()]
        orders = {source: known[source] for source in sources[:1]}
    if unnamed and not orders and not unnamed.keys() <= set(discussed):  # "the usual"
        return None
    price_unsaid = right.price is not None and right.price.value not in (*numbers, *sums)
    price = scene.prices.get(Source.ORDER) if price_unsaid and not named else None  # "a dollar less"
    is_an_answer = not named and (scene.asked is not None or len(numbers) > len(sums))
    if unnamed or price is not None or is_an_answer:
        return Occasion(about=discussed, asked=scene.asked, orders=orders, price=price)
    return None


def _goods_in(scene: Scene, source: Source) -> dict[str, Decimal]:
    return scene.totals(scene.orders.get(source, {}))


def _sorted(names: Iterable[str]) -> tuple[str, ...]:
    return tuple(sorted(set(names)))
