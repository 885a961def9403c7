"""Hosts one seller on the real clock: hands it what arrives, and relays and journals what it says."""

import asyncio
import json
from typing import TYPE_CHECKING

from agent.seller.protocol import Message, OfferType, Reply, Stock
from agent.seller.turns import CURRENT_WINDOW, WINDOW_2020
from agent.server import clock, limits
from agent.server.envelope import envelope, wire_bid
from agent.server.errors import RequestError
from agent.server.journal.store import MessageRow, RoundRow
from agent.server.journal.writer import Journal
from agent.server.logs import log, summarise
from agent.server.relay import Outcome, Relay
from agent.server.round_record import Record, from_row, live_until, to_rows
from agent.server.settings import Settings
from agent.server.wire import ChatMessage, Json, Rejection, Utility, checked
from nlu import wire as nlu_wire
from nlu.catalogue import Catalogue
from nlu.reading import Bid, BidType, Reading
from nlu.textfiles import printable

if TYPE_CHECKING:
    from agent.seller.seller import Seller
    from nlu.reader import Reader

OFFER_PATIENCE = 0.02  # an offer that the journal missed costs only a restated price
SAVE_DELAY = 0.02  # lets a message and its answer share one write


class HostedRound:
    """Until its utility comes it has no seller, and says nothing."""

    def __init__(self, record: Record, settings: Settings, journal: Journal) -> None:
        self.record = record
        self.utility: Json | None = None
        self.stock: Stock | None = None
        self.seller: Seller | None = None
        self.relays: dict[int, asyncio.Task[None]] = {}
        self._settings = settings
        self._journal = journal
        self._unsaved: list[MessageRow] = []
        self._speak_timer: asyncio.TimerHandle | None = None
        self._save_timer: asyncio.TimerHandle | None = None

    @classmethod
    def resume(cls, row: RoundRow, settings: Settings, journal: Journal) -> "HostedRound":
        record, utility, seller_state = from_row(row)
        hosted = cls(record, settings, journal)
        if utility:
            hosted.set_utility(utility)
        if hosted.stock and seller_state:
            hosted._open_shop(hosted.stock).restore(seller_state)
        return hosted

    @property
    def catalogue(self) -> Catalogue | None:
        sellers = sorted(
            {self.record.name, *(n for n, role in self.record.speakers.items() if role == "seller")}
        )
        return self.stock.catalogue(*sellers) if self.stock else None

    @property
    def live_until(self) -> float:
        return live_until(self.record, self.seller)

    def is_active(self, now: float) -> bool:
        return self.record.deadline is not None and now < self.record.deadline

    def was_running_at(self, stamp: object) -> bool:
        """`stamp` is a reply's `timeStamp`, which its echo and its rejection bring back."""
        began, ended = self.record.started, self.record.deadline
        if began is None or ended is None or not isinstance(stamp, str):
            return False
        return clock.iso(began) <= stamp < clock.iso(ended)

    def set_utility(self, body: Json) -> None:
        self.utility, self.stock = body, checked(Utility, body).stock()

    def _open_shop(self, stock: Stock) -> "Seller":
        """Left until the first message, which keeps the seller's code out of the start-up time."""
        from agent.seller.seller import Seller

        record, strategy = self.record, self._settings.strategy
        self.seller = Seller(
            record.name,
            stock,
            strategy=strategy() if strategy else None,
            polite=self._settings.polite,
            seed=record.id,
            window=WINDOW_2020 if record.round_id is None else CURRENT_WINDOW,
        )
        if record.started is not None and record.deadline is not None:
            self.seller.start(record.started, record.deadline - record.started)
        return self.seller

    def start(self, duration: float, stamp: str | None) -> None:
        now = clock.now()
        self.record.started, self.record.deadline, self.record.start_stamp = now, now + duration, stamp
        self.note(f"round started for {duration:g} s")
        if self.stock is None:
            log.warning("warning: no /setUtility came for this round; with no costs the agent stays silent")

    def end(self, why: str) -> None:
        now, running = clock.now(), not self.record.ended
        self.record.deadline, self.record.ended = min(self.record.deadline or now, now), True
        if self.seller and running:
            self.seller.end(now)
            result = self.seller.takings()
            self.note(
                f"round {why}: {len(result.sales)} sold, {len(result.unconfirmed)} unconfirmed, "
                f"revenue {result.revenue:.2f}, profit {result.profit:.2f}"
            )
        self.fall_silent()

    def fall_silent(self) -> None:
        if self.seller:
            if self.seller.due is not None:
                self.note("dropped a reply that was waiting for its turn")
            self.seller.drop_turn()
        self._schedule()

    def admit(self, chat: ChatMessage, body: Json) -> bool:
        """Whether a message is news. It is checked at once, even if it must wait to be read."""
        record, message = self.record, chat.message()
        if message.speaker not in record.speakers and len(record.speakers) >= limits.SPEAKERS:
            raise RequestError(429, f"a round is limited to {limits.SPEAKERS} speakers", "speaker")
        record.speakers.setdefault(message.speaker, message.role)
        is_news = (
            record.arrivals.is_news_from_buyer if message.role == "buyer" else record.arrivals.is_first_copy
        )
        if not is_news(body):
            self.note(f"ignored a repeated or overtaken message from {message.speaker}: {message.text}")
            return False
        if message.role == "buyer":
            record.environment = chat.environmentUUID or record.environment
        return True

    def is_echo(self, message: Message) -> bool:
        return message.speaker == self.record.name

    def hear_echo(self, message: Message, body: Json) -> None:
        is_news = self.record.arrivals.is_first_copy(body)
        if is_news and self.seller and (reply := self.seller.reply_worded(message.text)):
            self._delivered(self.seller, reply)

    def hear(self, message: Message, at: float, reader: "Reader") -> None:
        try:
            reading = reader.read(message.text, message.role, self.catalogue)
        except Exception:  # A fault in a user's model must cost one message, not the round.
            log.exception("could not read a message")
            reading = Reading(message.text, Bid(BidType.NOT_UNDERSTOOD))
        self.note(f"heard  {message.speaker} to {message.addressee or 'all'}: {message.text}")
        self.note(f"read   {summarise(reading.bid)}")
        self._record_heard(message, reading, at)
        if self.stock and self.is_active(clock.now()):
            (self.seller or self._open_shop(self.stock)).hear(message, reading, at)
        self._changed()

    def hear_rejection(self, rejection: Rejection, body: Json) -> None:
        ours = self.seller and rejection.speaker in (None, self.record.name)
        if not (self.seller and ours and self.record.arrivals.is_first_copy({**body, "rationale": None})):
            return
        if sent := self.seller.reply_worded(rejection.text or "") or _reply_with_bid(self.seller, rejection):
            rationale = rejection.rationale or "no reason given"
            self.note(f"refused ({rationale}): {sent.text}")
            self._record_own("refused", sent.text, None, rationale)
            self.seller.refused(sent.reply_id, rejection.rationale, clock.now())
            # The 2020 orchestrator never answers a relay that it has refused.
            if relay := self.relays.get(sent.reply_id):
                relay.cancel()
            self._changed()

    def save(self) -> None:
        if self._save_timer:
            self._save_timer.cancel()
            self._save_timer = None
        messages, self._unsaved = self._unsaved, []
        if self._journal.path is not None:
            row, deals = to_rows(self.record, self._settings.port, self.utility, self.seller)
            self._journal.write(row, messages, deals)

    def note(self, line: str) -> None:
        label = "" if self.record.round_id is None else f"[{str(self.record.round_id)[:8]}] "
        log.info("%s", printable(label + line))

    def _record_heard(self, message: Message, reading: Reading, at: float) -> None:
        unsure = reading.unsure or reading.bid.type is BidType.NOT_UNDERSTOOD
        bid = json.dumps(nlu_wire.bid(reading.bid))
        row = MessageRow(
            self.record.id, at, "heard", message.speaker, message.role, message.text, bid, "", unsure
        )
        self._unsaved.append(row)

    def _record_own(self, event: str, text: str, bid: Json | None, note: str) -> None:
        record, saved_bid = self.record, json.dumps(bid) if bid else None
        self._unsaved.append(
            MessageRow(record.id, clock.now(), event, record.name, "seller", text, saved_bid, note)
        )

    def _changed(self) -> None:
        self._schedule()
        if self._save_timer is None:
            self._save_timer = asyncio.get_running_loop().call_later(SAVE_DELAY, self.save)

    def _schedule(self) -> None:
        if self._speak_timer:
            self._speak_timer.cancel()
            self._speak_timer = None
        if self.seller and (due := self.seller.due) is not None:
            self._speak_timer = asyncio.get_running_loop().call_later(max(0, due - clock.now()), self._speak)

    def _speak(self) -> None:
        if self.seller and (reply := self.seller.speak(clock.now())):
            task = asyncio.create_task(self._send(self.seller, reply))
            self.relays[reply.reply_id] = task
            task.add_done_callback(lambda _: self.relays.pop(reply.reply_id, None))
        self._schedule()

    async def _send(self, seller: "Seller", reply: Reply) -> None:
        message = envelope(reply, self.record, seller.stock.currency)
        self.note(f"said   {reply.text} ({reply.reason})")
        self._record_own("said", reply.text, message.get("bid"), reply.reason)
        # Written first, so that a restart knows of every offer and Accept that may have gone out.
        self.save()
        closing = reply.bid is not None and reply.bid.type is OfferType.ACCEPT
        await (self._journal.flush() if closing else self._journal.flush(OFFER_PATIENCE))
        if seller.is_current(reply.reply_id, clock.now()):
            outcome, problem = await Relay(self._settings.orchestrator).send(message)
        else:
            outcome, problem = Outcome.NOT_SENT, "the conversation has moved on"
        if outcome is Outcome.DELIVERED:
            self._delivered(seller, reply)
        elif outcome is Outcome.NOT_SENT:
            self.note(f"not sent: {problem}")
            self._record_own("refused", reply.text, None, problem)
            seller.lost(reply.reply_id, clock.now())
            self._changed()
        elif outcome is Outcome.ERROR:
            self.note(f"unconfirmed: {problem}")
            seller.doubt(reply.reply_id)
            self._changed()

    def _delivered(self, seller: "Seller", reply: Reply) -> None:
        if not seller.is_settled(reply.reply_id):
            seller.delivered(reply.reply_id, clock.now())
            # An offer needs no second write: after a restart, one that was never refused counts as heard.
            if reply.bid and reply.bid.type is OfferType.ACCEPT:
                self.note(f"sold   profit so far {seller.takings().profit:.2f}")
                self.save()


def _reply_with_bid(seller: "Seller", rejection: Rejection) -> Reply | None:
    for reply in reversed(seller.recent_replies()):
        if reply.bid and wire_bid(reply.bid, seller.stock.currency) == rejection.bid:
            return reply
    return None
