"""What the seller remembers of a round besides its offers: the clock, the rival and each conversation."""

from dataclasses import dataclass, field
from decimal import Decimal

from agent.seller.conversation import Conversation, Terms
from agent.seller.strategy import Event, Party

EVENTS_KEPT = 48


@dataclass(frozen=True, slots=True)
class Rival:
    """What the rival has said in the chat. The buyer's word on it counts for nothing."""

    offer: Terms | None = None  # standing
    latest: Terms | None = None  # the last price heard, standing or not
    offer_turn: int = -1
    offered_last: bool = False  # whether it came after our own latest offer
    spoke_last: bool = False  # whether a line of theirs with no offer in it came after ours
    sale_turn: int = -1
    revenue: Decimal = Decimal(0)
    lines_heard: int = 0  # offers and sales
    undercuts: int = 0

    def price_for(self, bundle: dict[str, Decimal]) -> Decimal | None:
        return self.offer.price if self.offer and self.offer.bundle == bundle else None


@dataclass(slots=True)
class Memory:
    started_at: float | None = None
    duration: float = 600.0
    ended: bool = False
    turn_number: int = 0
    acceptance_turn: int = -1  # the latest turn in which the buyer said yes to the rival
    conversations: dict[str, Conversation] = field(default_factory=dict)
    rival: Rival = field(default_factory=Rival)
    # Moves our count of the budget to fit what the orchestrator has booked and refused.
    budget_correction: Decimal = Decimal(0)
    said: list[int] = field(default_factory=list)  # a mark for each of our sentences, oldest first
    history: list[Event] = field(default_factory=list)

    def note(self, by: Party, terms: Terms, sold: bool = False) -> None:
        self.history = [*self.history, Event(by, terms.bundle, float(terms.price), sold)][-EVENTS_KEPT:]

    def conversation(self, buyer: str) -> Conversation:
        return self.conversations.setdefault(buyer, Conversation())

    def is_active(self, now: float) -> bool:
        return self.started_at is not None and not self.ended and now < self.started_at + self.duration

    def time_used(self, now: float) -> float:
        if self.started_at is None or self.duration <= 0:
            return 0.0
        return min(1.0, max(0.0, (now - self.started_at) / self.duration))

    def budget_left(self, budget: Decimal | None, own_revenue: Decimal) -> Decimal:
        """Infinite when the budget is unknown, so that it limits nothing."""
        if budget is None:
            return Decimal("Infinity")
        return max(Decimal(0), budget + self.budget_correction - own_revenue - self.rival.revenue)

    def raise_budget(self, budget: Decimal | None, own_revenue: Decimal) -> None:
        """A sale was booked past the budget as we counted it, so this round's budget is a larger one."""
        if budget is not None and budget + self.budget_correction < own_revenue + self.rival.revenue:
            self.budget_correction = 2 * (own_revenue + self.rival.revenue) - budget
