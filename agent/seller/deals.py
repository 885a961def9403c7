"""The seller's offers and sales, kept as negotiations in the exchange core and nowhere else."""

from collections import deque
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from agent.seller.basket import Goods, combined
from agent.seller.conversation import Terms
from exchange import (
    ExchangeSystem,
    Negotiation,
    ProposeExchangeAction,
    RespondToOfferAction,
    Status,
    Unlimited,
)

OFFER_LIFETIME = 300  # seconds
FINISHED_KEPT = 24
LONGEST_HISTORY = 24
SELLER = "seller"
_MONEY = "money.total"
_GOOD = "good."


def _party(buyer: str) -> str:
    return f"buyer:{buyer}"


def _terms(goods: Mapping[str, Any], payment: Mapping[str, Any]) -> Terms:
    bundle = {key.removeprefix(_GOOD): Decimal(amount) for key, amount in goods.items()}
    return Terms(bundle, Decimal(payment[_MONEY]))


def terms_of(negotiation: Negotiation) -> Terms:
    return _terms(negotiation.gives(SELLER), negotiation.gets(SELLER))


def buyer_of(negotiation: Negotiation) -> str:
    return negotiation.other(SELLER).removeprefix(_party(""))


@dataclass(frozen=True, slots=True)
class Deal:
    """The terms that are open between us and a buyer."""

    id: str
    revision: int
    terms: Terms
    ours: bool  # we proposed them


@dataclass(frozen=True, slots=True)
class Consent:
    """The buyer has agreed to this revision of a deal. Only `ask_consent` makes one."""

    terms: Terms
    deal_id: str
    revision: int


@dataclass(frozen=True, slots=True)
class Sale:
    id: str
    buyer: str
    tick: int
    terms: Terms

    @classmethod
    def of(cls, deal: Negotiation) -> "Sale":
        return cls(deal.negotiation_id, buyer_of(deal), deal.last_update_tick, terms_of(deal))

    def to_list(self) -> list[Any]:
        amounts = {good: str(amount) for good, amount in self.terms.bundle.items()}
        return [self.id, self.buyer, self.tick, str(self.terms.price), amounts]


class Deals:
    """A buyer has one negotiation under way at most. A deal stays ACCEPTED until the orchestrator rules."""

    def __init__(self, system: ExchangeSystem | None = None) -> None:
        if system is None:
            system = ExchangeSystem(OFFER_LIFETIME, deferred_settlement=True)
            system.add_party(SELLER, Unlimited())
        self._system = system
        self._tick = 0
        self.sales: list[Sale] = []
        self.revenue = Decimal(0)
        self.sold: Goods = {}  # all the sales together
        self._saved_sales: list[list[Any]] = []  # each is put into its saved form once
        # Negotiations that came to nothing since the last sale: their prices still bind us.
        self._finished: deque[Negotiation] = deque(maxlen=FINISHED_KEPT)
        system.subscribe(lambda event: self._file(event.negotiation))

    @property
    def unconfirmed(self) -> list[Negotiation]:
        return [each for each in self._system.open_negotiations if each.status is Status.ACCEPTED]

    def advance(self, now: float) -> None:
        """Move to `now`, which times out idle offers."""
        self._tick = max(self._tick, int(now))
        self._system.update(self._tick)

    def under_way(self, buyer: str) -> Deal | None:
        if (current := self._under_way(buyer)) is None:
            return None
        return Deal(current.negotiation_id, current.revision, terms_of(current), current.awaiting != SELLER)

    def standing_offer(self, buyer: str) -> Terms | None:
        deal = self.under_way(buyer)
        return deal.terms if deal and deal.ours else None

    def quotes(self, buyer: str) -> list[Terms]:
        """Terms that we have offered or agreed to since the last sale, oldest first."""
        quotes = []
        for negotiation in self._with(buyer):
            quotes += [_terms(e.offer, e.ask) for e in negotiation.history if e.proposer_id == SELLER]
            if negotiation.status in (Status.ACCEPTED, Status.FAILED):
                quotes.append(terms_of(negotiation))
        return quotes

    def bids(self, buyer: str) -> list[Terms]:
        return [
            _terms(e.ask, e.offer) for n in self._with(buyer) for e in n.history if e.proposer_id != SELLER
        ]

    def record_offer(self, buyer: str, terms: Terms) -> None:
        self._put(SELLER, buyer, terms)

    def record_bid(self, buyer: str, terms: Terms) -> None:
        self._put(_party(buyer), buyer, terms)

    def end_talks(self, buyer: str) -> None:
        """Whoever was to answer says no."""
        if (current := self._under_way(buyer)) and current.awaiting:
            self._system.respond(
                current.awaiting, RespondToOfferAction(current.negotiation_id, "reject"), self._tick
            )

    def withdraw_offers(self, only: Terms | None = None) -> None:
        for each in self._system.open_negotiations:
            if each.awaiting not in (None, SELLER) and only in (None, terms_of(each)):
                self._system.withdraw(SELLER, each.negotiation_id, self._tick)

    def close(self, consent: Consent) -> None:
        """Whoever was to answer says yes. The exchange refuses a consent to terms that have since changed."""
        (current,) = (
            each for each in self._system.open_negotiations if each.negotiation_id == consent.deal_id
        )
        action = RespondToOfferAction(consent.deal_id, "accept", revision=consent.revision)
        self._system.respond(current.awaiting or SELLER, action, self._tick)

    def book(self, deal_id: str) -> None:
        self._system.confirm(deal_id, self._tick)

    def void(self, deal_id: str, reason: str) -> None:
        if any(each.negotiation_id == deal_id for each in self.unconfirmed):
            self._system.refuse(deal_id, reason, self._tick)
        # The orchestrator's refusal outweighs an earlier sign that the sale went through.
        if any(sale.id == deal_id for sale in self.sales):
            kept = [sale for sale in self.sales if sale.id != deal_id]
            self.sales, self._saved_sales, self.revenue, self.sold = [], [], Decimal(0), {}
            for sale in kept:
                self._add_sale(sale)

    def to_dict(self) -> dict[str, Any]:
        return {
            "tick": self._tick,
            "system": self._system.to_dict(),
            "sales": list(self._saved_sales),
            "finished": [each.to_dict() for each in self._finished],
        }

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> "Deals":
        deals = cls(ExchangeSystem.from_dict(data["system"]))
        deals._tick = int(data["tick"])
        for deal_id, buyer, tick, price, bundle in data["sales"]:
            amounts = {good: Decimal(amount) for good, amount in bundle.items()}
            deals._add_sale(Sale(deal_id, buyer, tick, Terms(amounts, Decimal(price))))
        deals._finished.extend(Negotiation.from_dict(each) for each in data["finished"])
        return deals

    def _file(self, negotiation: Negotiation) -> None:
        if negotiation.status is Status.COMPLETED:
            self._add_sale(Sale.of(negotiation))
            self._finished.clear()
        elif not negotiation.status.is_open:
            self._finished.append(negotiation)

    def _add_sale(self, sale: Sale) -> None:
        self.sales.append(sale)
        self.revenue, self.sold = self.revenue + sale.terms.price, combined(self.sold, sale.terms.bundle)
        self._saved_sales.append(sale.to_list())

    def _with(self, buyer: str) -> Iterator[Negotiation]:
        party = _party(buyer)
        return (each for each in (*self._finished, *self._system.open_negotiations) if party in each.parties)

    def _under_way(self, buyer: str) -> Negotiation | None:
        party = _party(buyer)
        return next((n for n in self._system.open_negotiations if n.awaiting and party in n.parties), None)

    def _put(self, proposer: str, buyer: str, terms: Terms) -> Negotiation:
        """Counter when it is the proposer's turn; otherwise new terms replace the proposer's own."""
        party = _party(buyer)
        if not self._system.has_party(party):
            self._system.add_party(party, Unlimited())
        goods = {_GOOD + good: amount for good, amount in terms.bundle.items()}
        payment = {_MONEY: terms.price}
        gives, gets = (goods, payment) if proposer == SELLER else (payment, goods)
        current = self._under_way(buyer)
        if current and current.awaiting == proposer and current.revision < LONGEST_HISTORY:
            counter = RespondToOfferAction(current.negotiation_id, "counter", gives, gets)
            return self._system.respond(proposer, counter, self._tick)
        if current:
            self._system.withdraw(current.history[-1].proposer_id, current.negotiation_id, self._tick)
        target = party if proposer == SELLER else SELLER
        return self._system.propose(proposer, ProposeExchangeAction(target, gives, gets), self._tick)
