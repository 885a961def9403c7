"""One seller in one round. It takes events and the time, and says what to say and when."""

import random
from collections.abc import Mapping
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any

from agent.seller import saved
from agent.seller.acts import Act, Line
from agent.seller.conversation import Conversation, Terms
from agent.seller.deals import Consent, Deals, buyer_of, terms_of
from agent.seller.delivery import Deliveries
from agent.seller.informed import Informed
from agent.seller.memory import Memory
from agent.seller.moves import Audience, Bid, Context, Moves, Pushback, Yes
from agent.seller.outbox import Fate, Outbox, Sent
from agent.seller.policy import answer, is_common_knowledge
from agent.seller.protocol import Message, OfferType, Reply, SellerBid, Stock
from agent.seller.resolve import resolve
from agent.seller.resolve.audience import audience_of
from agent.seller.resolve.scene import scene_of
from agent.seller.rival import hear_rival
from agent.seller.round_view import RoundView
from agent.seller.shopkeeper import Shopkeeper
from agent.seller.strategy import Strategy
from agent.seller.turns import (
    CONTESTED_WAIT,
    CURRENT_WINDOW,
    GLANCE,
    OPEN_QUESTION_WAIT,
    RIVALS_PRIORITY,
    SECOND_TO_ANSWER,
    UNREACHABLE,
    Cause,
    Floor,
    Turn,
    causes,
)
from agent.seller.voice_lines import VoiceLines, shipped_voice
from agent.seller.wording import Voice, is_too_long
from nlu.reading import Reading
from nlu.scene import Scene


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
        voice: VoiceLines | None = None,
    ) -> None:
        self.name = name
        self.stock = stock
        self._strategy = strategy or Shopkeeper()
        self._polite = polite
        self._seed = seed
        self._window = window
        self._lines = voice or shipped_voice("shopkeeper")
        self._rival_name = ""
        self._rival_said = ""  # in this turn
        self._memory = Memory()
        self._deals = Deals()
        self.outbox = Outbox()
        self._turn: Turn | None = None
        self._moves: Moves | None = None
        self.reading: Reading | None = None  # of the buyer's newest line, in its conversation
        self._crossed = False
        self._brief = False

    @property
    def due(self) -> float | None:
        return self._turn.due if self._turn else None

    @property
    def awaits_confirmation(self) -> bool:
        return bool(self._deals.unconfirmed)

    @property
    def buyers_bid(self) -> Terms | None:
        """What the buyer's newest message offers, to either seller, as read against the conversation."""
        if self._moves is None or not isinstance(self._moves.business, Bid):
            return None
        bundle = self._memory.conversation(self._moves.buyer).basket.bundle(self.stock)
        return Terms(bundle, self._moves.business.price) if bundle else None

    def is_current(self, reply_id: int, now: float) -> bool:
        """Whether a reply that has not gone out yet still answers the buyer's newest message."""
        sent = self.outbox.get(reply_id)
        in_turn = self._turn is not None and sent is not None and sent.turn == self._memory.turn_number
        return in_turn and self._memory.is_active(now)

    def standing_offer(self, buyer: str, now: float) -> SellerBid | None:
        """The offer that a yes from this buyer would close now."""
        self._deals.advance(now)
        terms = self._deals.standing_offer(buyer)
        return SellerBid(OfferType.SELL_OFFER, terms.bundle, terms.price) if terms else None

    def scene(self, buyer: str, now: float) -> Scene:
        """The conversation as it stands."""
        self._deals.advance(now)
        conversation = self._memory.conversations.get(buyer, Conversation())
        return scene_of(conversation, self._context(buyer, Audience.ANYONE), self.name)

    def scene_for(self, message: Message, now: float) -> Scene | None:
        """What to read a line in, so that `hear` need not read it again. A seller's line needs none."""
        return self.scene(message.speaker, now) if message.role == "buyer" else None

    def expect(self, buyer: str, now: float) -> Scene:
        """For a line that has come and is heard next. A host that reads it in this scene saves a pass."""
        self._deals.advance(now)
        self._crossed |= self._deliveries.settle_unknown(buyer, now)
        return self.scene(buyer, now)

    def recent_replies(self) -> list[Reply]:
        """The last few that went out, and every Accept whose fate is unknown, oldest first."""
        return [sent.reply for sent in self.outbox.recent]

    def is_settled(self, reply_id: int) -> bool:
        """Whether a reply is known to be delivered or refused, or is too old to matter."""
        sent = self.outbox.get(reply_id)
        return sent is None or sent.fate in (Fate.DELIVERED, Fate.REFUSED)

    def takings(self) -> Takings:
        sales = [sale.terms for sale in self._deals.sales]
        cost = self.stock.cost_of(self._deals.sold)
        revenue = self._deals.revenue
        return Takings(sales, [terms_of(deal) for deal in self._deals.unconfirmed], revenue, revenue - cost)

    def start(self, now: float, duration: float) -> None:
        self._memory.started_at, self._memory.duration, self._memory.ended = now, duration, False

    def end(self, now: float) -> None:
        self._memory.ended, self._turn = True, None
        self._deals.advance(now)
        self._deals.withdraw_offers()

    def hear(self, message: Message, reading: Reading, now: float) -> None:
        self._deals.advance(now)
        if message.speaker == self.name and message.role != "buyer":
            if sent := self.outbox.find(message.text):
                self.delivered(sent.reply_id, now)
        elif self._memory.is_active(now):
            if message.role == "buyer":
                self._hear_buyer(message, reading, now)
            else:
                self._hear_rival(message, reading, now)

    def speak(self, now: float) -> Reply | None:
        """The answer is chosen now rather than on hearing, so it knows all that was said meanwhile."""
        turn, moves = self._turn, self._moves
        if turn is None or moves is None or turn.due is None or now < turn.due:
            return None
        turn.due = None
        if not self._memory.is_active(now):
            return None
        self._deals.advance(now)
        # With no rival in the conversation, a message to nobody is to us.
        alone = moves.audience is Audience.ANYONE and self._memory.rival.lines_heard == 0
        context, voice = self._context(moves.buyer, moves.audience), self._voice
        strategy = Informed(self._strategy, self.reading, self.stock)
        view = RoundView(moves.buyer, now, context, strategy, self._deals, self._memory, voice)
        called = turn.floor is Floor.OURS or moves.audience is Audience.US or moves.to_both
        act = answer(moves, view, must_answer=called or alone)
        turn.passed = act is None
        if act is None or self._waits_for_rival(turn, moves, act, voice, now):
            return None
        answered = is_common_knowledge(act) and voice.was_answered(act.main)
        echoes = act.bid is None and not moves.to_both and voice.would_echo(act.main)
        if answered or echoes:
            if not called:
                return None
            if moves.to_both:
                act = Act(Line("same_answer"), "the rival has just given my answer")
        turn.attempts += 1
        return self._send(act, moves, voice, now)

    def delivered(self, reply_id: int, now: float) -> None:
        sent = self.outbox.get(reply_id)
        if sent is None or sent.fate in (Fate.DELIVERED, Fate.REFUSED):
            return
        self._deals.advance(now)
        self._deliveries.delivered(sent)

    def refused(self, reply_id: int, rationale: str | None, now: float) -> None:
        sent, why = self.outbox.get(reply_id), causes(rationale)
        if sent is None or sent.fate is Fate.REFUSED:
            return
        self._deals.advance(now)
        follow_up, turn = self._deliveries.refused(sent, rationale, self._moves), self._turn
        turn_is_gone = sent.turn != self._memory.turn_number or Cause.TURN_GONE in why
        if turn is None or turn_is_gone or not follow_up:
            return
        self._brief = Cause.TOO_LONG in why
        if turn.plan_retry(now, why):
            self._moves = follow_up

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
        return saved.dump(self._memory, self.outbox, self._deals)

    def restore(self, data: Mapping[str, Any]) -> None:
        self._memory, self.outbox, self._deals = saved.load(data, self.stock.recipes)

    @property
    def _voice(self) -> Voice:
        memory, rival = self._memory, self._rival_name
        # Two copies must come to different seats, if need be before either has heard the other's name.
        seat = self.name < rival if rival and len(rival) % 2 == len(self.name) % 2 else len(self.name)
        at_once = self._turn is not None and self._turn.floor is Floor.OPEN and not self._rival_said
        half = (seat + memory.turn_number) % 2 if at_once else None
        lines = self._lines.or_skills(self.reading.own_reply if self.reading else None)
        return Voice(self.name, self.stock, memory.said, lines, heard=self._rival_said, half=half)

    @property
    def _deliveries(self) -> Deliveries:
        return Deliveries(self._memory, self._deals, self.outbox, self.stock)

    def _context(self, buyer: str, audience: Audience) -> Context:
        deals = self._deals
        standing = deals.standing_offer(buyer)
        unconfirmed = [terms_of(deal).bundle for deal in deals.unconfirmed if buyer_of(deal) == buyer]
        quotes, bids = deals.quotes(buyer), deals.bids(buyer)
        lots = self._memory.conversations.get(buyer, Conversation()).lots
        priced = quotes or [sale.terms for sale in self._deals.sales[-1:]]
        rival, last_price = self._memory.rival, priced[-1].price if priced else None
        return Context(self.stock, audience, rival, standing, quotes, bids, unconfirmed, lots, last_price)

    def _chance(self, purpose: str) -> random.Random:
        memory = self._memory
        return random.Random(f"{self._seed} {self.name} {purpose} {memory.turn_number} {self.outbox.issued}")

    def _hear_buyer(self, message: Message, reading: Reading, now: float) -> None:
        buyer, memory = message.speaker, self._memory
        scene = self.expect(buyer, now)
        crossed, self._crossed = self._crossed, False
        memory.turn_number += 1
        self.reading = reading = reading.within(scene)
        self._rival_said = ""
        audience = audience_of(reading.commands, message.addressee, self.name)
        context = self._context(buyer, audience)
        moves, memory.conversations[buyer] = resolve(
            reading.commands, scene, memory.conversation(buyer), context
        )
        if isinstance(moves.business, Yes) and crossed:
            moves = replace(moves, business=replace(moves.business, doubt="it crossed my last offer"))
        if isinstance(moves.business, Yes) and audience is not Audience.US:
            memory.acceptance_turn = memory.turn_number
        self._moves, self._brief = replace(moves, buyer=buyer), False
        self._record(self._moves, context)
        self._turn = turn = Turn(Floor.of(message.addressee, self.name), now, self._window)
        yields_the_floor = self._polite and turn.floor is Floor.RIVALS
        if turn.floor is Floor.OURS or audience is Audience.US:
            turn.plan(now)
        elif moves.to_both or (audience is Audience.ANYONE and not yields_the_floor):
            turn.plan(now + self._chance("glance").uniform(*GLANCE))
        elif not self._polite:
            turn.plan(now + RIVALS_PRIORITY)

    def _record(self, moves: Moves, context: Context) -> None:
        """The buyer's side of the negotiation. A price that meets our offer proposes nothing."""
        conversation = self._memory.conversation(moves.buyer)
        move, basket = moves.business, conversation.basket
        bundle = basket.bundle(self.stock)
        if isinstance(move, Bid):
            self._memory.note("buyer", Terms(bundle, move.price))
        if moves.audience is Audience.RIVAL:
            return
        quoted = context.quoted(basket)
        refuses = isinstance(move, Pushback) and moves.audience is Audience.US
        drops_the_order = moves.before.basket and not (basket or move or conversation.waiting)
        if isinstance(move, Yes) and quoted and basket != moves.before.basket:
            # The yes is to the other lot, or to our quote from before we cut in.
            if (moves.before.cut_in and move.names_goods) or moves.before.is_last_lot(bundle):
                self._deals.record_offer(moves.buyer, Terms(bundle, quoted))
        elif isinstance(move, Bid) and move.price:
            terms, standing = Terms(bundle, move.price), context.standing
            if not (standing and standing.bundle == terms.bundle and standing.price <= terms.price):
                self._deals.record_bid(moves.buyer, terms)
        elif refuses or drops_the_order:
            self._deals.end_talks(moves.buyer)

    def _hear_rival(self, message: Message, reading: Reading, now: float) -> None:
        self._rival_name, self._rival_said = message.speaker, message.text
        buyers = self._memory.conversations
        buyer = message.addressee
        if buyer not in buyers:
            buyer = next(reversed(buyers), buyer)
        if buyer is not None:
            ours = self._deals.standing_offer(buyer)
            sale = hear_rival(reading, self._memory, buyer, self.stock, ours)
            if ours and sale and ours.bundle == sale.bundle:
                self._deals.withdraw_offers(only=ours)
        if self._turn:
            self._turn.hear_rival(now)

    def _waits_for_rival(self, turn: Turn, moves: Moves, act: Act, voice: Voice, now: float) -> bool:
        """On an open question the rival's price is worth a short wait; a deal that is ready is not."""
        if turn.floor is not Floor.OPEN or moves.audience is not Audience.ANYONE or turn.rival_spoke:
            return False
        if is_common_knowledge(act):
            wait = SECOND_TO_ANSWER if voice.half else 0
        elif act.bid and act.bid.type is OfferType.SELL_OFFER:
            limits = CONTESTED_WAIT if self._memory.rival.undercuts else OPEN_QUESTION_WAIT
            wait = self._chance("wait").uniform(*limits)
        else:
            return False
        if now >= turn.heard_at + wait or turn.attempts:
            return False
        turn.plan(turn.heard_at + wait)
        return True

    def _send(self, act: Act, moves: Moves, voice: Voice, now: float) -> Reply:
        memory, buyer = self._memory, moves.buyer
        text = voice.say(act, self._chance("wording"), brief=self._brief)
        if is_too_long(text):
            act = Act(Line("too_large"), "the answer would pass the platform's word limit")
            text = voice.say(act, self._chance("wording"))
        memory.conversations[buyer] = memory.conversation(buyer).after_telling(
            act.idea, act.listed_prices, act.lot, act.told
        )
        memory.rival = replace(memory.rival, spoke_last=False)
        consent, bid = act.terms if isinstance(act.terms, Consent) else None, act.bid
        if consent:
            self._deals.close(consent)
            memory.conversations[buyer] = replace(memory.conversation(buyer), another=False)
        sent = Sent(
            reply_id=self.outbox.issued + 1,
            text=text,
            buyer=buyer,
            turn=memory.turn_number,
            at=now,
            kind=bid.type if bid else None,
            terms=Terms(dict(bid.quantity), bid.price) if bid else None,
            deal_id=consent.deal_id if consent else None,
            barged_in=moves.audience is Audience.RIVAL,
            basket=act.basket,
            waiting=act.waiting,
            rival_lines=memory.rival.lines_heard,
        )
        self.outbox.add(sent)
        return Reply(sent.reply_id, text, buyer, bid, act.reason)
