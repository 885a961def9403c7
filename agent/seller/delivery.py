"""Brings the books and the conversation into line with what became of each reply."""

from dataclasses import dataclass
from decimal import Decimal

from agent.seller.ledger import Ledger
from agent.seller.memory import Memory, Terms
from agent.seller.move import Move, Want
from agent.seller.outbox import Fate, Outbox, Sent
from agent.seller.protocol import OfferType
from agent.seller.safety import CENT
from agent.seller.turns import Cause, causes

TOO_QUICK_TO_HAVE_READ = 1.0  # seconds


@dataclass(frozen=True, slots=True)
class Deliveries:
    memory: Memory
    ledger: Ledger
    outbox: Outbox

    def delivered(self, sent: Sent) -> None:
        if sent.deal_id and sent.terms:
            self.ledger.book(sent.deal_id)
            self.memory.thread(sent.buyer).record_purchase(sent.terms.bundle)
            self.memory.rival.offer = None
            self.memory.raise_budget_to(self.ledger.revenue)
        elif sent.fate is Fate.UNKNOWN:
            self._count_as_heard(sent)
        sent.fate = Fate.DELIVERED

    def refused(self, sent: Sent, rationale: str | None, answered: Move | None) -> Move | None:
        """Undoes the reply, and returns the move to answer instead: `answered` again, for a plain retry."""
        why = causes(rationale)
        if sent.deal_id:
            self.ledger.void(sent.deal_id, rationale or "refused")
        elif sent.terms and sent.fate is not Fate.UNKNOWN:
            self.ledger.withdraw_offers(only=sent.terms)
        sent.fate = Fate.REFUSED
        if sent.deal_id and sent.terms:
            if Cause.BUDGET in why:
                return self._short_budget(sent.buyer, sent.terms)
            if Cause.DECLINED in why:
                return Move(Want.REMARK, remark="declined", buyer=sent.buyer)
            # Both sides still want these terms, so they stand for the retry or for the buyer's next yes.
            if not self.memory.ended and self.ledger.standing_offer(sent.buyer) is None:
                self.ledger.record_offer(sent.buyer, sent.terms)
        return None if Cause.OTHER in why else answered

    def settle_unknown(self, buyer: str, now: float) -> bool:
        """Takes offers that were never refused as heard. True if a yes may mean an earlier one."""
        crossed = False
        for sent in self.outbox.unknown(buyer):
            if sent.deal_id is None:
                before = self.ledger.standing_offer(buyer)
                changed = before is not None and sent.terms is not None and before.bundle != sent.terms.bundle
                crossed = changed and now - sent.at < TOO_QUICK_TO_HAVE_READ
                earlier = self.ledger.own_quotes(buyer)[-1:]
                crossed |= sent.doubted and sent.terms is not None and earlier not in ([], [sent.terms])
                self._count_as_heard(sent)
                sent.fate = Fate.ASSUMED
        return crossed

    def _count_as_heard(self, sent: Sent) -> None:
        thread, rival = self.memory.thread(sent.buyer), self.memory.rival
        thread.last_said_offer = sent.kind is OfferType.SELL_OFFER
        thread.owed_budget_news = False
        if sent.kind is OfferType.REJECT:
            self.ledger.end_talks(sent.buyer)
        elif sent.terms and not self.memory.ended:
            self.ledger.record_offer(sent.buyer, sent.terms)
            if thread.table != sent.terms.bundle:
                thread.bakes = {}
            thread.table, thread.asked_amounts = dict(sent.terms.bundle), []
            thread.offer_turn, thread.in_doubt = sent.turn, False
            thread.barged_in, thread.asked_whose = sent.barged_in, sent.asks_whose
            rival.offered_last = rival.lines_heard > sent.rival_lines

    def _short_budget(self, buyer: str, terms: Terms) -> Move:
        counted = self.memory.budget_left(self.ledger.revenue)
        self.memory.budget_correction -= max(Decimal(0), counted - terms.price + CENT)
        thread = self.memory.thread(buyer)
        thread.owed_budget_news, thread.asked_budget = True, counted > terms.price
        return Move(Want.SHORT_BUDGET, terms.bundle, terms.price, stated_budget=counted, buyer=buyer)
