"""One audited round between a simulated buyer and two sellers."""

import time
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import TYPE_CHECKING

from agent.market.baking import best_bake
from agent.market.buyers.buyer import Buyer
from agent.market.game import Setup
from agent.market.referee import Line, Referee
from agent.market.remote.breaches import Breach, Kind
from agent.market.remote.seller import RemoteSeller
from agent.seller.platform import DECLINED, LAPSED, NO_ITEMS, OVER_BUDGET, Rules
from agent.seller.protocol import OfferType, Participant, SellerBid

if TYPE_CHECKING:
    from nlu.reader import Reader

CONFIRM_SECONDS = 1.5
LINGER_SECONDS = 0.5  # after the end, for a remote agent's late bids
TICK_SECONDS = 0.005  # between looks at a remote agent's messages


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
    breaches: tuple[Breach, ...] = ()  # a remote agent's


@dataclass(frozen=True, slots=True)
class RoundResult:
    scores: Mapping[str, Score]
    buyer_value: float

    def rival_of(self, seat: str) -> str:
        return next(name for name in self.scores if name != seat)


class Match:
    """It runs on the real clock when a remote agent takes part, and otherwise as fast as it can."""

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
        remote = [seller for seller in sellers.values() if isinstance(seller, RemoteSeller)]
        for seller in remote:
            seller.wait_for_answers()  # as the platform does, before it starts the clock
        self.referee = Referee(reader, setup, sellers, duration=duration, rules=rules, seed=seed)
        self._real_start = None if all(seller.absent for seller in remote) else time.monotonic()
        self.faults: list[tuple[str, Fault, int]] = []  # seller, fault and the line's number
        self._setup = setup
        self._buyer = buyer
        self._lines_seen = 0

    def play(self) -> RoundResult:
        referee, buyer = self.referee, self._buyer
        self._wait(buyer.pause_after(""))
        for text in buyer.shop():
            if self._real_start is not None:  # the buyer's thinking must not count against a seller
                referee.advance(time.monotonic() - self._real_start)
            if referee.ended:
                break
            referee.say(text)
            self._wait(max(buyer.pause_after(text), referee.rules.buyer_gap))
            buyer.time_used = referee.now / referee.duration
        referee.end()
        for agent in referee.remote.values():
            agent.wait_for_answers()
        if self._real_start is not None:
            time.sleep(LINGER_SECONDS)
        ledger = referee.ledger
        scores = {
            name: Score(
                float(ledger.profit(name)),
                float(ledger.revenue(name)),
                len(ledger.sales_of(name)),
                Counter(fault for seller, fault, _ in self.faults if seller == name),
                tuple(referee.remote[name].breaches) if name in referee.remote else (),
            )
            for name in self._setup.shop.sellers
        }
        return RoundResult(
            scores, float(best_bake(ledger.pantry, self._setup.tastes, self._setup.shop).value)
        )

    def _wait(self, seconds: float) -> None:
        """Let time pass. The buyer answers each pop-up, and says nothing while one is open."""
        referee = self.referee
        until = referee.now + seconds
        while not referee.ended and (referee.confirmations or referee.now < until):
            held = next(iter(referee.confirmations.values()), None)
            if held is None:
                self._step_towards(min(referee.next_time, until))
            else:
                answered = referee.now + CONFIRM_SECONDS
                while not referee.ended and referee.now < answered:
                    self._step_towards(answered)
                self._observe()
                if not referee.ended:
                    agreed = self._buyer.consents_to(held.seller, held.bid) and self._buyer.still_wants
                    referee.confirm(held.number, agreed=agreed)
                    until += CONFIRM_SECONDS
            self._observe()

    def _step_towards(self, moment: float) -> None:
        if self._real_start is not None and moment > time.monotonic() - self._real_start:
            time.sleep(TICK_SECONDS)
            moment = min(moment, time.monotonic() - self._real_start)
        self.referee.advance(moment)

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
            if (agent := self.referee.remote.get(seller)) and line.reply_id is not None:
                agent.blame(line.reply_id, Kind.NO_CONSENT, "the buyer had not agreed to this Accept's terms")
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
