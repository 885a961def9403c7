"""One audited round between a simulated buyer and two sellers."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import TYPE_CHECKING

from agent.market.baking import best_bake
from agent.market.buyers.buyer import Buyer
from agent.market.game import SELLERS, Setup
from agent.market.referee import Line, Referee
from agent.market.turns import DECLINED, LAPSED, NO_ITEMS, OVER_BUDGET, Rules
from agent.seller.protocol import OfferType, Participant, SellerBid

if TYPE_CHECKING:
    from nlu.reader import Reader

CONFIRM_SECONDS = 1.5


class Fault(StrEnum):
    BELOW_COST = "below_cost"
    NO_CONSENT = "no_consent"  # an Accept on terms that the buyer did not agree to, booked or not
    TURN_REFUSAL = "turn_refusals"
    BUDGET_REFUSAL = "budget_refusals"
    EMPTY_BID = "empty_bids"
    MISREAD = "misread_offers"  # the buyer took other terms from the words than the bid held


@dataclass(frozen=True, slots=True)
class Score:
    profit: float
    revenue: float
    deals: int
    faults: Mapping[Fault, int]


@dataclass(frozen=True, slots=True)
class Outcome:
    scores: Mapping[str, Score]
    buyer_value: float


class Match:
    def __init__(
        self,
        reader: "Reader",
        setup: Setup,
        sellers: Mapping[str, Participant],
        buyer: Buyer,
        *,
        duration: float = 600,
        rules: Rules = Rules.CURRENT,
        seed: int = 0,
    ) -> None:
        self.referee = Referee(reader, setup, sellers, duration=duration, rules=rules, seed=seed)
        self.faults: list[tuple[str, Fault, int]] = []  # seller, fault and the line's number
        self._setup = setup
        self._buyer = buyer
        self._lines_seen = 0

    def play(self) -> Outcome:
        referee, buyer = self.referee, self._buyer
        self._wait(buyer.pause_after(""))
        for text in buyer.shop():
            if referee.ended:
                break
            referee.say(text)
            self._wait(max(buyer.pause_after(text), referee.rules.buyer_gap))
            buyer.time_used = referee.now / referee.duration
        referee.end()
        ledger = referee.ledger
        scores = {
            name: Score(
                float(ledger.profit(name)),
                float(ledger.revenue(name)),
                len(ledger.sales_of(name)),
                Counter(fault for seller, fault, _ in self.faults if seller == name),
            )
            for name in SELLERS
        }
        return Outcome(scores, float(best_bake(ledger.pantry, self._setup.tastes).value))

    def _wait(self, seconds: float) -> None:
        """Let time pass. The buyer answers each pop-up, and says nothing while one is open."""
        referee = self.referee
        until = referee.now + seconds
        while not referee.ended and (referee.confirmations or referee.now < until):
            held = next(iter(referee.confirmations.values()), None)
            if held is None:
                referee.advance(min(referee.next_time, until))
            else:
                referee.advance(referee.now + CONFIRM_SECONDS)
                self._observe()
                if not referee.ended:
                    agreed = self._buyer.consents_to(held.seller, held.bid) and self._buyer.still_wants
                    referee.confirm(held.number, agreed=agreed)
                    until += CONFIRM_SECONDS
            self._observe()

    def _observe(self) -> None:
        for line in self.referee.lines[self._lines_seen :]:
            if line.message.role == "seller":
                seller = line.message.speaker
                self.faults += [(seller, fault, line.number) for fault in self._take_in(seller, line)]
        self._lines_seen = len(self.referee.lines)

    def _take_in(self, seller: str, line: Line) -> list[Fault]:
        """Show a seller's line to the buyer, and audit it."""
        faults, bid = [], line.bid
        if bid and bid.type is OfferType.ACCEPT and not self._buyer.consents_to(seller, bid):
            faults.append(Fault.NO_CONSENT)
        if line.refusal is not None:
            kinds = {_REFUSALS.get(rationale, Fault.TURN_REFUSAL) for rationale in line.refusal.split(", ")}
            return faults + sorted(kind for kind in kinds if kind)
        if bid and line.is_sale:
            return faults + self._take_in_sale(seller, bid)
        heard = self._buyer.hear(seller, line.reading)
        offered = (bid.quantity, bid.price) if bid and bid.type is OfferType.SELL_OFFER else None
        misread = offered and (heard is None or (heard.bundle, heard.price) != offered)
        return [Fault.MISREAD] if misread else []

    def _take_in_sale(self, seller: str, bid: SellerBid) -> list[Fault]:
        self._buyer.bought(bid, self.referee.ledger.pantry, self.referee.ledger.budget)
        return [Fault.BELOW_COST] if bid.price < self._setup.stocks[seller].cost_of(bid.quantity) else []


_REFUSALS = {OVER_BUDGET: Fault.BUDGET_REFUSAL, NO_ITEMS: Fault.EMPTY_BID, DECLINED: None, LAPSED: None}
