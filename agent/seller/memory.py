"""What the seller remembers of a round besides offers, which the ledger holds."""

from dataclasses import dataclass, field
from decimal import Decimal

Goods = dict[str, Decimal]

BUYERS_BUDGET = Decimal(50)


@dataclass(frozen=True, slots=True)
class Terms:
    bundle: Goods
    price: Decimal


@dataclass(slots=True)
class Thread:
    """The conversation with one buyer."""

    table: Goods = field(default_factory=dict)  # the goods under discussion
    asked_amounts: list[str] = field(default_factory=list)  # goods that still need an amount
    waiting_price: Decimal | None = None  # a price named before the amounts were
    only_enquired: bool = False  # the goods that need an amount were asked about, not asked for
    queried_price: Decimal | None = None  # what the buyer's last line accepted at, which was not our price
    bakes: dict[str, int] = field(default_factory=dict)  # the recipes that the table was made from
    count_assumed: bool = False  # the buyer did not say how many of them
    suggested: Goods = field(default_factory=dict)  # every tip so far, so that none is repeated
    idea: Goods = field(default_factory=dict)  # the latest tip
    set_aside: Goods = field(default_factory=dict)  # taken off the table and not bought since
    in_doubt: bool = False  # since our offer, the buyer has asked for terms that we could not quote
    last_purchase: Goods = field(default_factory=dict)
    pantry: Goods = field(default_factory=dict)  # bought from either seller
    listed_prices: Goods = field(default_factory=dict)  # unit prices that we have told the buyer
    last_said_offer: bool = False  # whether our latest line was the standing offer
    barged_in: bool = False  # whether that offer answered a message meant for the rival
    asked_whose: bool = False  # whether it came with "did you mean me?"
    offer_turn: int = -1
    asked_budget: bool = False  # whether our latest line asked how much is left
    owed_budget_news: bool = False  # a short budget that we had no turn left to explain

    def record_purchase(self, bundle: Goods) -> None:
        self.last_purchase = dict(bundle)
        for good, amount in bundle.items():
            self.pantry[good] = self.pantry.get(good, Decimal(0)) + amount
            self.set_aside.pop(good, None)
        self.clear_table()

    def clear_table(self) -> None:
        self.table, self.asked_amounts, self.waiting_price, self.bakes = {}, [], None, {}


@dataclass(slots=True)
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


@dataclass(slots=True)
class Memory:
    started_at: float | None = None
    duration: float = 600.0
    ended: bool = False
    turn_number: int = 0
    acceptance_turn: int = -1  # the latest turn in which the buyer said yes to the rival
    threads: dict[str, Thread] = field(default_factory=dict)
    rival: Rival = field(default_factory=Rival)
    # Moves our count of the budget to fit what the orchestrator has booked and refused.
    budget_correction: Decimal = Decimal(0)
    recent_wording: dict[str, int] = field(default_factory=dict)

    def thread(self, buyer: str) -> Thread:
        return self.threads.setdefault(buyer, Thread())

    def is_active(self, now: float) -> bool:
        return self.started_at is not None and not self.ended and now < self.started_at + self.duration

    def time_used(self, now: float) -> float:
        if self.started_at is None or self.duration <= 0:
            return 0.0
        return min(1.0, max(0.0, (now - self.started_at) / self.duration))

    def budget_left(self, own_revenue: Decimal) -> Decimal:
        return max(Decimal(0), BUYERS_BUDGET + self.budget_correction - own_revenue - self.rival.revenue)

    def raise_budget_to(self, own_revenue: Decimal) -> None:
        """A sale was booked past the budget as we counted it, so this round's budget is a larger one."""
        if BUYERS_BUDGET + self.budget_correction < own_revenue + self.rival.revenue:
            self.budget_correction = 2 * (own_revenue + self.rival.revenue) - BUYERS_BUDGET
