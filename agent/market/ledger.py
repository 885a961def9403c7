"""The round's books: every sale is an atomic exchange against the buyer's real budget."""

from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal

from agent.market.game import BUYER
from agent.seller.basket import Goods, combined
from agent.seller.protocol import Bundle, Stock
from exchange import (
    ExchangeSystem,
    Inventory,
    ProposeExchangeAction,
    RespondToOfferAction,
    Response,
    Status,
    Unlimited,
)

MONEY = "<money>"  # no good can have this name


@dataclass(frozen=True, slots=True)
class Sale:
    seller: str
    bundle: Bundle
    price: Decimal
    cost: Decimal


class Ledger:
    def __init__(self, stocks: Mapping[str, Stock], budget: Decimal) -> None:
        self.sales: list[Sale] = []
        self._stocks = stocks
        self._held = Inventory({MONEY: budget})
        self._exchange = ExchangeSystem(negotiation_timeout_ticks=None)
        self._exchange.add_party(BUYER, self._held)
        for name in stocks:
            self._exchange.add_party(name, Unlimited())

    @property
    def budget(self) -> Decimal:
        return Decimal(self._held[MONEY])

    @property
    def pantry(self) -> Bundle:
        """In the platform's game, each purchase is cut down to whole units, as the buyer's page cuts it."""
        pantry: Goods = {}
        for sale in self.sales:
            whole = {good: Decimal(int(amount)) for good, amount in sale.bundle.items()}
            pantry = combined(pantry, whole if self._stocks[sale.seller].is_platforms_game else sale.bundle)
        return pantry

    def book(self, seller: str, bundle: Bundle, price: Decimal) -> bool:
        """False, with nothing moved, when the buyer cannot pay."""
        if not price and not any(bundle.values()):
            return True  # the platform books this, but the exchange takes no empty deal
        cost, tick = self._stocks[seller].cost_of(bundle), len(self.sales)
        proposal = self._exchange.propose(seller, ProposeExchangeAction(BUYER, bundle, {MONEY: price}), tick)
        outcome = self._exchange.respond(
            BUYER, RespondToOfferAction(proposal.negotiation_id, Response.ACCEPT), tick
        )
        if outcome.status is Status.COMPLETED:
            self.sales.append(Sale(seller, bundle, price, cost))
        return outcome.status is Status.COMPLETED

    def sales_of(self, seller: str) -> list[Sale]:
        return [sale for sale in self.sales if sale.seller == seller]

    def revenue(self, seller: str) -> Decimal:
        return sum((sale.price for sale in self.sales_of(seller)), Decimal(0))

    def profit(self, seller: str) -> Decimal:
        """A seller's score."""
        return sum((sale.price - sale.cost for sale in self.sales_of(seller)), Decimal(0))
