"""Brings the books and the conversation into line with what became of each reply."""

from dataclasses import dataclass, replace
from decimal import Decimal

from agent.seller.conversation import Terms, Verdict
from agent.seller.deals import Deals
from agent.seller.memory import Memory
from agent.seller.moves import Moves, ShortBudget, Talk
from agent.seller.outbox import Fate, Outbox, Sent
from agent.seller.protocol import OfferType, Stock
from agent.seller.safety import CENT
from agent.seller.turns import Cause, causes

TOO_QUICK_TO_HAVE_READ = 1.0  # seconds


@dataclass(frozen=True, slots=True)
class Deliveries:
    memory: Memory
    deals: Deals
    outbox: Outbox
    stock: Stock

    def delivered(self, sent: Sent) -> None:
        memory = self.memory
        if sent.deal_id and sent.terms:
            self.deals.book(sent.deal_id)
            memory.note("us", sent.terms, sold=True)
            after = memory.conversation(sent.buyer).after_purchase(sent.terms.bundle, self.stock)
            waiting = sent.waiting if sent.turn == memory.turn_number else after.waiting
            memory.conversations[sent.buyer] = replace(after, waiting=waiting)
            memory.rival = replace(memory.rival, offer=None)
            memory.raise_budget(self.stock.budget, self.deals.revenue)
        elif sent.fate is Fate.UNKNOWN:
            self._count_as_heard(sent)
        sent.fate = Fate.DELIVERED

    def refused(self, sent: Sent, rationale: str | None, answered: Moves | None) -> Moves | None:
        """Undoes the reply, and returns the moves to answer instead: `answered` again, for a plain retry."""
        why = causes(rationale)
        if sent.deal_id:
            self.deals.void(sent.deal_id, rationale or "refused")
        elif sent.terms and sent.fate is not Fate.UNKNOWN:
            self.deals.withdraw_offers(only=sent.terms)
        sent.fate = Fate.REFUSED
        if sent.deal_id and sent.terms:
            if Cause.BUDGET in why:
                return Moves(self._short_budget(sent.buyer, sent.terms), buyer=sent.buyer)
            # We would still sell on these terms, so they stand for the retry or for the buyer's next yes.
            if not self.memory.ended and self.deals.standing_offer(sent.buyer) is None:
                self.deals.record_offer(sent.buyer, sent.terms)
            if Cause.DECLINED in why:
                conversation = self.memory.conversation(sent.buyer)
                self.memory.conversations[sent.buyer] = replace(conversation, waiting=None)
                return Moves(talk=(Talk("declined"),), buyer=sent.buyer)
        return None if Cause.OTHER in why else answered

    def settle_unknown(self, buyer: str, now: float) -> bool:
        """Takes offers that were never refused as heard. True if a yes may mean an earlier one."""
        crossed = False
        for sent in self.outbox.unknown(buyer):
            if sent.deal_id is None:
                before = self.deals.standing_offer(buyer)
                changed = before is not None and sent.terms is not None and before.bundle != sent.terms.bundle
                crossed = changed and now - sent.at < TOO_QUICK_TO_HAVE_READ
                earlier = self.deals.quotes(buyer)[-1:]
                crossed |= sent.doubted and sent.terms is not None and earlier not in ([], [sent.terms])
                self._count_as_heard(sent)
                sent.fate = Fate.ASSUMED
        return crossed

    def _count_as_heard(self, sent: Sent) -> None:
        memory = self.memory
        conversation = replace(memory.conversation(sent.buyer), owed_budget_news=False)
        open_question = None if isinstance(conversation.waiting, Verdict) else conversation.waiting
        waiting = sent.waiting or open_question
        if sent.kind is OfferType.REJECT:
            self.deals.end_talks(sent.buyer)
        elif sent.terms and not memory.ended:
            self.deals.record_offer(sent.buyer, sent.terms)
            memory.note("us", sent.terms)
            basket = sent.basket
            if not basket or basket.bundle(self.stock) != sent.terms.bundle:
                basket = conversation.basket_for(sent.terms.bundle, self.stock)
            conversation = conversation.with_basket(basket)
            conversation = replace(conversation, offer_turn=sent.turn, cut_in=sent.barged_in)
            waiting = sent.waiting or Verdict()
            memory.rival = replace(memory.rival, offered_last=memory.rival.lines_heard > sent.rival_lines)
        memory.conversations[sent.buyer] = replace(conversation, waiting=waiting)

    def _short_budget(self, buyer: str, terms: Terms) -> ShortBudget:
        memory = self.memory
        counted = memory.budget_left(self.stock.budget, self.deals.revenue)
        if counted.is_finite():
            memory.budget_correction -= max(Decimal(0), counted - terms.price + CENT)
        memory.conversations[buyer] = replace(memory.conversation(buyer), owed_budget_news=True)
        return ShortBudget(terms, counted)
