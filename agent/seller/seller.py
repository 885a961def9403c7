"""One seller in one round. It takes events and the time, and says what to say and when."""

import random
from collections.abc import Mapping
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any

from pydantic import TypeAdapter

from agent.seller.acts import Act, Line
from agent.seller.answers import answer
from agent.seller.audience import Audience, audience_of
from agent.seller.delivery import Deliveries
from agent.seller.dialogue import interpret
from agent.seller.ledger import Ledger, terms_of
from agent.seller.memory import Memory, Terms
from agent.seller.move import Context, Move, Want
from agent.seller.outbox import Fate, Outbox, Sent
from agent.seller.pricing import Pricer
from agent.seller.protocol import Message, OfferType, Reply, SellerBid, Stock
from agent.seller.rival import hear_rival
from agent.seller.shopkeeper import Shopkeeper
from agent.seller.strategy import Strategy
from agent.seller.turns import (
    CONTESTED_WAIT,
    CURRENT_WINDOW,
    GLANCE,
    OPEN_QUESTION_WAIT,
    RIVALS_PRIORITY,
    UNREACHABLE,
    Cause,
    Floor,
    Turn,
    causes,
)
from agent.seller.wording import Voice, is_too_long
from nlu.reading import Reading

_MEMORY, _OUTBOX = TypeAdapter(Memory), TypeAdapter(Outbox)


@dataclass(frozen=True, slots=True)
class Takings:
    """The round's result by the seller's own books."""

    sales: list[Terms]
    unconfirmed: list[Terms]  # Accepts that were sent, with no word on whether they were booked
    revenue: Decimal
    profit: Decimal


class Seller:
    """Implements `Participant`. `window` is how long the orchestrator gives an addressed seller."""

    def __init__(
        self,
        name: str,
        stock: Stock,
        *,
        strategy: Strategy | None = None,
        polite: bool = False,
        seed: int | str = 0,
        window: float = CURRENT_WINDOW,
    ) -> None:
        self.name = name
        self.stock = stock
        self._strategy = strategy or Shopkeeper()
        self._polite = polite
        self._seed = seed
        self._window = window
        self._memory = Memory()
        self._ledger = Ledger()
        self.outbox = Outbox()
        self._turn: Turn | None = None
        self._move: Move | None = None
        self._brief = False

    @property
    def due(self) -> float | None:
        return self._turn.due if self._turn else None

    @property
    def awaits_confirmation(self) -> bool:
        return bool(self._ledger.unconfirmed)

    def is_active(self, now: float) -> bool:
        return self._memory.is_active(now)

    def is_current(self, reply_id: int, now: float) -> bool:
        """Whether a reply that has not gone out yet still answers the buyer's newest message."""
        sent = self.outbox.get(reply_id)
        in_turn = self._turn is not None and sent is not None and sent.turn == self._memory.turn_number
        return in_turn and self.is_active(now)

    def standing_offer(self, buyer: str, now: float) -> SellerBid | None:
        """The offer that a yes from this buyer would close now."""
        self._ledger.advance(now)
        terms = self._ledger.standing_offer(buyer)
        return SellerBid(OfferType.SELL_OFFER, terms.bundle, terms.price) if terms else None

    def recent_replies(self) -> list[Reply]:
        """The last few that went out, and every Accept whose fate is unknown, oldest first."""
        return [sent.reply for sent in self.outbox.recent]

    def reply_worded(self, text: str) -> Reply | None:
        """The recent reply with these words: the oldest still in doubt, or else the newest."""
        sent = self.outbox.find(text)
        return sent.reply if sent else None

    def is_settled(self, reply_id: int) -> bool:
        """Whether a reply is known to be delivered or refused, or is too old to matter."""
        sent = self.outbox.get(reply_id)
        return sent is None or sent.fate in (Fate.DELIVERED, Fate.REFUSED)

    def takings(self) -> Takings:
        sales = [terms_of(sale) for sale in self._ledger.sales]
        cost = sum((self.stock.cost_of(sale.bundle) for sale in sales), Decimal(0))
        revenue = self._ledger.revenue
        return Takings(sales, [terms_of(deal) for deal in self._ledger.unconfirmed], revenue, revenue - cost)

    def start(self, now: float, duration: float) -> None:
        self._memory.started_at, self._memory.duration, self._memory.ended = now, duration, False

    def end(self, now: float) -> None:
        self._memory.ended, self._turn = True, None
        self._ledger.advance(now)
        self._ledger.withdraw_offers()

    def hear(self, message: Message, reading: Reading, now: float) -> None:
        self._ledger.advance(now)
        if message.speaker == self.name and message.role != "buyer":
            if sent := self.outbox.find(message.text):
                self.delivered(sent.reply_id, now)
        elif self.is_active(now):
            if message.role == "buyer":
                self._hear_buyer(message, reading, now)
            else:
                self._hear_rival(message, reading, now)

    def speak(self, now: float) -> Reply | None:
        """The answer is chosen now rather than on hearing, so it knows all that was said meanwhile."""
        turn, move = self._turn, self._move
        if turn is None or move is None or turn.due is None or now < turn.due:
            return None
        turn.due = None
        if not self.is_active(now):
            return None
        self._ledger.advance(now)
        must_answer = turn.floor is Floor.OURS or move.audience is Audience.US or self._is_alone_with(move)
        act = answer(move, self._pricer, now, must_answer=must_answer)
        turn.passed = act is None
        if act is None or self._waits_for_rival(turn, move, act, now):
            return None
        turn.attempts += 1
        return self._send(act, move, now)

    def delivered(self, reply_id: int, now: float) -> None:
        sent = self.outbox.get(reply_id)
        if sent is None or sent.fate in (Fate.DELIVERED, Fate.REFUSED):
            return
        self._ledger.advance(now)
        self._deliveries.delivered(sent)

    def refused(self, reply_id: int, rationale: str | None, now: float) -> None:
        sent, why = self.outbox.get(reply_id), causes(rationale)
        if sent is None or sent.fate is Fate.REFUSED:
            return
        self._ledger.advance(now)
        follow_up, turn = self._deliveries.refused(sent, rationale, self._move), self._turn
        if turn is None or sent.turn != self._memory.turn_number or Cause.TURN_GONE in why or not follow_up:
            return
        self._brief = Cause.TOO_LONG in why
        if turn.plan_retry(now, why):
            self._move = follow_up

    def lost(self, reply_id: int, now: float) -> None:
        """The reply certainly never reached the orchestrator, so it is safe to try again."""
        self.refused(reply_id, UNREACHABLE, now)

    def doubt(self, reply_id: int) -> None:
        """The relay ended in an error, so the reply may or may not have reached the buyer."""
        if sent := self.outbox.get(reply_id):
            sent.doubted = True

    def drop_turn(self) -> None:
        """Say nothing more until the buyer speaks again."""
        self._turn = None

    def to_dict(self) -> dict[str, Any]:
        """All but the answer that is waiting for its turn: after a restart it might already have gone out."""
        return {
            "memory": _MEMORY.dump_python(self._memory, mode="json"),
            "outbox": _OUTBOX.dump_python(self.outbox, mode="json"),
            "ledger": self._ledger.to_dict(),
        }

    def restore(self, data: Mapping[str, Any]) -> None:
        self._memory = _MEMORY.validate_python(data["memory"])
        self.outbox = _OUTBOX.validate_python(data["outbox"])
        self._ledger = Ledger.from_dict(data["ledger"])

    @property
    def _pricer(self) -> Pricer:
        return Pricer(self.stock, self._strategy, self._ledger, self._memory)

    @property
    def _deliveries(self) -> Deliveries:
        return Deliveries(self._memory, self._ledger, self.outbox)

    def _chance(self, purpose: str) -> random.Random:
        memory = self._memory
        return random.Random(f"{self._seed} {self.name} {purpose} {memory.turn_number} {self.outbox.issued}")

    def _hear_buyer(self, message: Message, reading: Reading, now: float) -> None:
        buyer, memory, ledger = message.speaker, self._memory, self._ledger
        crossed = self._deliveries.settle_unknown(buyer, now)
        memory.turn_number += 1
        thread = memory.thread(buyer)
        bids = ledger.buyer_prices(buyer, thread.table)
        context = Context(
            self.name,
            audience_of(message, reading, self.name),
            thread,
            memory.rival,
            self.stock,
            ledger.standing_offer(buyer),
            ledger.own_quotes(buyer),
            max(bids, default=None),
        )
        move = replace(interpret(reading, context), buyer=buyer)
        if crossed and move.want is Want.ACCEPT:
            move = replace(move, consents=False)
        if move.want is Want.ACCEPT and move.audience is not Audience.US:
            memory.acceptance_turn = memory.turn_number
        self._record(move)
        self._move, self._brief = move, False
        self._turn = turn = Turn(Floor.of(message.addressee, self.name), now, self._window)
        if turn.floor is Floor.OURS or move.audience is Audience.US:
            turn.plan(now)
        elif move.audience is Audience.ANYONE and not (self._polite and turn.floor is Floor.RIVALS):
            turn.plan(now + self._chance("glance").uniform(*GLANCE))
        elif not self._polite:
            turn.plan(now + RIVALS_PRIORITY)

    def _record(self, move: Move) -> None:
        if move.audience is Audience.RIVAL:
            return
        if move.want is Want.PRICE and move.price:
            self._ledger.record_bid(move.buyer, Terms(move.bundle, move.price))
        elif move.want is Want.LEAVE or (move.pushed_back and move.audience is Audience.US):
            self._ledger.end_talks(move.buyer)

    def _hear_rival(self, message: Message, reading: Reading, now: float) -> None:
        threads = self._memory.threads
        buyer = message.addressee if message.addressee in threads else next(reversed(threads), None)
        if buyer is not None:
            ours, sold_before = self._ledger.standing_offer(buyer), self._memory.rival.revenue
            hear_rival(reading, self._memory, threads[buyer], self.stock, ours)
            sold = self._memory.rival.revenue > sold_before
            if ours and sold and ours.bundle == threads[buyer].last_purchase:
                self._ledger.withdraw_offers(only=ours)
        if self._turn:
            self._turn.hear_rival(now)

    def _is_alone_with(self, move: Move) -> bool:
        """With no rival in the conversation, a message to nobody is to us."""
        return move.audience is Audience.ANYONE and self._memory.rival.lines_heard == 0

    def _waits_for_rival(self, turn: Turn, move: Move, act: Act, now: float) -> bool:
        """On an open question the rival's price is worth a short wait; a deal that is ready is not."""
        if turn.floor is not Floor.OPEN or move.audience is not Audience.ANYONE or turn.rival_spoke:
            return False
        wait = CONTESTED_WAIT if self._memory.rival.undercuts else OPEN_QUESTION_WAIT
        until = turn.heard_at + self._chance("wait").uniform(*wait)
        if now >= until or turn.attempts or act.bid is None or act.bid.type is not OfferType.SELL_OFFER:
            return False
        turn.plan(until)
        return True

    def _send(self, act: Act, move: Move, now: float) -> Reply:
        voice = Voice(self.name, self.stock, self._memory.recent_wording)
        text = voice.say(act, self._chance("wording"), brief=self._brief)
        if is_too_long(text):
            act = Act(Line("too_large"), "the answer would pass the platform's word limit")
            text = voice.say(act, self._chance("wording"))
        thread, bid = self._memory.thread(move.buyer), act.bid
        thread.suggested.update(act.suggested)
        thread.idea = act.suggested or ({} if move.edits else thread.idea)
        self._memory.rival.spoke_last = False
        thread.listed_prices.update(act.listed_prices)
        terms = Terms(dict(bid.quantity), bid.price) if bid else None
        closing = bid is not None and bid.type is OfferType.ACCEPT
        sent = Sent(
            reply_id=self.outbox.issued + 1,
            text=text,
            buyer=move.buyer,
            turn=self._memory.turn_number,
            at=now,
            kind=bid.type if bid else None,
            terms=terms,
            deal_id=self._ledger.agree(move.buyer, terms) if terms and closing else None,
            barged_in=move.audience is Audience.RIVAL,
            asks_whose=act.main.key == "whose",
            rival_lines=self._memory.rival.lines_heard,
        )
        self.outbox.add(sent)
        return Reply(sent.reply_id, text, move.buyer, bid, act.reason)
