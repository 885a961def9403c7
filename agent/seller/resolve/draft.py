"""The basket while a message's edits are being applied to it."""

from dataclasses import dataclass, field
from decimal import Decimal

from agent.seller.basket import ZERO, Bake, Basket
from agent.seller.conversation import Conversation
from agent.seller.protocol import Stock
from agent.seller.resolve.heard import TAKING_OUT
from nlu.commands import Verb


@dataclass(slots=True)
class Draft:
    """The basket as a message's edits are applied to it, one by one."""

    basket: Basket
    before: Basket  # what the edits refer to
    conversation: Conversation
    stock: Stock
    missing: list[str] = field(default_factory=list)  # goods that need an amount
    adding: bool = False  # those amounts come on top
    focus: list[str] = field(default_factory=list)  # the goods that a bare amount is for
    purpose: tuple[Bake, ...] = ()  # what goods with no amount are for
    named: set[str] = field(default_factory=set)  # the recipes that this message names
    removed: list[str] = field(default_factory=list)
    bakes_removed: int = 0
    failed: bool = False  # an edit had nothing to apply to

    def amount_of(self, good: str) -> Decimal:
        return self.basket.bundle(self.stock).get(good, ZERO)

    def change(self, good: str, verb: Verb, amount: Decimal) -> None:
        had = self.amount_of(good)
        results = {Verb.ADD: had + amount, Verb.SCALE: had * amount} | dict.fromkeys(TAKING_OUT, had - amount)
        self.basket = self.basket.with_amount(good, results.get(verb, amount), self.stock)
        self.missing = [each for each in self.missing if each != good]
        self.focus = [good]
