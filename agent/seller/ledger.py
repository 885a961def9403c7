"""The seller's offers and sales, kept as negotiations in the exchange core and nowhere else."""

from collections import deque
from collections.abc import Iterator, Mapping
from decimal import Decimal
from typing import Any

from agent.seller.memory import Goods, Terms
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


class Ledger:
    """A buyer has one negotiation under way at most. A deal stays ACCEPTED until the orchestrator rules."""

    def __init__(self, system: ExchangeSystem | None = None) -> None:
        if system is None:
            system = ExchangeSystem(OFFER_LIFETIME, deferred_settlement=True)
            system.add_party(SELLER, Unlimited())
        self._system = system
        self._tick = 0
        self.sales: list[Negotiation] = []
        # Negotiations that came to nothing since the last sale: their prices still bind us.
        self._finished: deque[Negotiation] = deque(maxlen=FINISHED_KEPT)
        system.subscribe(lambda event: self._file(event.negotiation))

    @property
    def revenue(self) -> Decimal:
        return sum((terms_of(sale).price for sale in self.sales), Decimal(0))

    @property
    def unconfirmed(self) -> list[Negotiation]:
        return [each for each in self._system.open_negotiations if each.status is Status.ACCEPTED]

    def advance(self, now: float) -> None:
        """Move to `now`, which times out idle offers."""
        self._tick = max(self._tick, int(now))
        self._system.update(self._tick)

    def standing_offer(self, buyer: str) -> Terms | None:
        current = self._under_way(buyer)
        return terms_of(current) if current and current.awaiting != SELLER else None

    def own_quotes(self, buyer: str) -> list[Terms]:
        """Terms that we have offered or agreed to since the last sale, oldest first."""
        quotes = []
        for negotiation in self._with(buyer):
            quotes += [_terms(e.offer, e.ask) for e in negotiation.history if e.proposer_id == SELLER]
            if negotiation.status in (Status.ACCEPTED, Status.FAILED):
                quotes.append(terms_of(negotiation))
        return quotes

    def buyer_prices(self, buyer: str, bundle: Goods) -> list[Decimal]:
        bids = (
            _terms(e.ask, e.offer) for n in self._with(buyer) for e in n.history if e.proposer_id != SELLER
        )
        return [bid.price for bid in bids if bid.bundle == bundle]

    def record_offer(self, buyer: str, terms: Terms) -> None:
        self._put(SELLER, buyer, terms)

    def record_bid(self, buyer: str, terms: Terms) -> None:
        self._put(_party(buyer), buyer, terms)

    def end_talks(self, buyer: str) -> None:
        """Whoever was to answer says no."""
        if (current := self._under_way(buyer)) and current.awaiting:
            self._respond(current.awaiting, current, "reject")

    def withdraw_offers(self, only: Terms | None = None) -> None:
        for each in self._system.open_negotiations:
            if each.awaiting not in (None, SELLER) and only in (None, terms_of(each)):
                self._system.withdraw(SELLER, each.negotiation_id, self._tick)

    def agree(self, buyer: str, terms: Terms) -> str:
        """Record that both sides have said yes to `terms`, and return the deal's id."""
        current = self._under_way(buyer)
        if current is None or terms_of(current) != terms:
            current = self._put(_party(buyer), buyer, terms)
        return self._respond(current.awaiting or SELLER, current, "accept").negotiation_id

    def book(self, deal_id: str) -> None:
        self._system.confirm(deal_id, self._tick)

    def void(self, deal_id: str, reason: str) -> None:
        if any(each.negotiation_id == deal_id for each in self.unconfirmed):
            self._system.refuse(deal_id, reason, self._tick)
        # The orchestrator's refusal outweighs an earlier sign that the sale went through.
        self.sales = [sale for sale in self.sales if sale.negotiation_id != deal_id]

    def to_dict(self) -> dict[str, Any]:
        return {
            "tick": self._tick,
            "system": self._system.to_dict(),
            "sales": [each.to_dict() for each in self.sales],
            "finished": [each.to_dict() for each in self._finished],
        }

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> "Ledger":
        ledger = cls(ExchangeSystem.from_dict(data["system"]))
        ledger._tick = int(data["tick"])
        ledger.sales = [Negotiation.from_dict(each) for each in data["sales"]]
        ledger._finished.extend(Negotiation.from_dict(each) for each in data["finished"])
        return ledger

    def _file(self, negotiation: Negotiation) -> None:
        if negotiation.status is Status.COMPLETED:
            self.sales.append(negotiation)
            self._finished.clear()
        elif not negotiation.status.is_open:
            self._finished.append(negotiation)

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

    def _respond(self, party: str, negotiation: Negotiation, response: str) -> Negotiation:
        return self._system.respond(
            party, RespondToOfferAction(negotiation.negotiation_id, response), self._tick
        )
