"""One round of the market, refereed as the platform does it. The host supplies the time."""

import heapq
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import count
from random import Random
from typing import TYPE_CHECKING

from agent.market.game import BUYER, Setup
from agent.market.ledger import Ledger
from agent.market.remote.seller import RemoteSeller
from agent.market.turns import Turn, addressee_of, bid_faults
from agent.seller.platform import DECLINED, LAPSED, OVER_BUDGET, UNPROMPTED, Rules
from agent.seller.protocol import Message, OfferType, Participant, Reply, SellerBid
from agent.seller.seller import Seller
from nlu.reading import Reading

if TYPE_CHECKING:
    from nlu.reader import Reader

# One way, in seconds. Three hops outlast one, so no answer overtakes the message that it answers.
LATENCY = (0.015, 0.040)
# Beside a remote agent, whose own hops take real time, the other seller is as good as next door.
LIVE_LATENCY = 0.001


@dataclass(frozen=True)
class Line:
    """One entry of the transcript. A refused line was heard by nobody."""

    number: int
    time: float
    message: Message
    read: Callable[..., Reading] = field(compare=False, repr=False)  # takes a `scene`, or none
    bid: SellerBid | None = None
    reason: str = ""
    refusal: str | None = None
    reply_id: int | None = None  # the seller's own number for it

    @cached_property
    def reading(self) -> Reading:
        """With no conversation. It may cost a pass of the network, so it waits until it is wanted."""
        return self.read()

    @property
    def is_sale(self) -> bool:
        return self.refusal is None and self.bid is not None and self.bid.type is OfferType.ACCEPT


@dataclass(frozen=True, slots=True)
class Confirmation:
    """A seller's Accept, held until the buyer agrees to it or declines it."""

    number: int
    seller: str
    reply: Reply
    bid: SellerBid


class Referee:
    """Carries text between the buyer and the sellers, keeps the turn rules and books sales.

    Time starts at 0 and moves only in `advance`; `say` and `confirm` happen at the time reached.
    """

    def __init__(
        self,
        reader: "Reader",
        setup: Setup,
        sellers: Mapping[str, Participant],
        *,
        duration: float,
        rules: Rules = Rules.CURRENT,
        seed: int = 0,
    ) -> None:
        self.duration = duration
        self.rules = rules
        self.now = 0.0
        self.ended = False
        self.shop = setup.shop
        self.ledger = Ledger(setup.stocks, setup.shop.market_budget)
        self.lines: list[Line] = []
        self.confirmations: dict[int, Confirmation] = {}
        self.remote = {name: seller for name, seller in sellers.items() if isinstance(seller, RemoteSeller)}
        self.on_heard: Callable[[Participant, Line], None] = lambda seller, line: None
        self.reader = reader
        self._sellers = sellers
        self._rng = Random(f"network {seed}")
        self._turn: Turn | None = None
        self._in_transit: list[tuple[float, int, Callable[[], None]]] = []
        self._numbers = count(1)
        self._silent: set[str] = set()  # were due but said nothing; not asked again until they hear news
        for seller in sellers.values():
            seller.start(0.0, duration)

    @property
    def next_time(self) -> float:
        """When something next happens if the buyer does nothing."""
        return max(self.now, min(self._next_arrival(), self._next_speaker()[0], self.duration))

    @property
    def quiet(self) -> bool:
        """Whether everyone is waiting for the buyer."""
        return self.ended or self.next_time >= self.duration

    def advance(self, until: float) -> None:
        while not self.ended and (time := self.next_time) <= until:
            self.now = time
            if time >= self.duration:
                self.end()
            elif self._next_arrival() <= time:
                heapq.heappop(self._in_transit)[2]()
            else:
                self._let_speak(self._next_speaker()[1])
        if not self.ended:
            self.now = max(self.now, until)

    def say(self, text: str) -> Line:
        """The buyer speaks, which opens a new turn."""
        if self.ended:
            raise ValueError("the round is over")
        line = self._record(Message(text, BUYER, "buyer", addressee_of(text, self.shop.sellers)))
        self._turn = Turn(self.rules, self.now, line.message.addressee)
        self._broadcast(line)
        return line

    def confirm(self, number: int, *, agreed: bool) -> None:
        held = self.confirmations.pop(number)
        if agreed:
            self._book(held.seller, held.reply, held.bid)
        else:
            self._refuse(held.seller, held.reply, DECLINED)

    def end(self) -> None:
        if self.ended:
            return
        self.ended = True
        for held in self.confirmations.values():
            self._refuse(held.seller, held.reply, LAPSED)
        self._in_transit.clear()
        self.confirmations.clear()
        for seller in self._sellers.values():
            seller.end(self.now)

    def _next_arrival(self) -> float:
        return self._in_transit[0][0] if self._in_transit else self.duration

    def _next_speaker(self) -> tuple[float, str]:
        dues = ((seller.due, name) for name, seller in self._sellers.items() if name not in self._silent)
        return min(((due, name) for due, name in dues if due is not None), default=(self.duration, ""))

    def _let_speak(self, name: str) -> None:
        seller = self._sellers[name]
        reply = seller.speak(self.now)
        if reply is not None:
            self._send(name, partial(self._judge, name, reply))
        elif name not in self.remote and seller.due is not None and seller.due <= self.now:
            self._silent.add(name)

    def _send(self, name: str, arrive: Callable[[], None]) -> None:
        """One hop, to or from the seller `name`."""
        live_delay = 0.0 if name in self.remote else LIVE_LATENCY
        delay = live_delay if self.remote else self._rng.uniform(*LATENCY)
        heapq.heappush(self._in_transit, (self.now + delay, next(self._numbers), arrive))

    def _tell(self, name: str, *calls: Callable[[float], None]) -> None:
        def arrive() -> None:
            self._silent.discard(name)
            for call in calls:
                call(self.now)

        self._send(name, arrive)

    def _judge(self, name: str, reply: Reply) -> None:
        bid = reply.bid
        broken = self._turn.broken_by(name, reply.text, self.now) if self._turn else [UNPROMPTED]
        accept = bid if bid is not None and bid.type is OfferType.ACCEPT else None
        if accept and accept.price > self.ledger.budget:
            broken.insert(0, OVER_BUDGET)
        broken = bid_faults(bid, self.rules) or broken  # the platform names a faulty bid alone
        if broken or not reply.text:
            self._refuse(name, reply, ", ".join(broken))
        elif accept is None:
            self._permit(name, reply)
        elif self.rules is Rules.CURRENT:
            number = next(self._numbers)
            self.confirmations[number] = Confirmation(number, name, reply, accept)
        else:
            self._book(name, reply, accept)

    def _book(self, name: str, reply: Reply, bid: SellerBid) -> None:
        if self.ledger.book(name, bid.quantity, bid.price):
            self._permit(name, reply)
        else:
            self._refuse(name, reply, OVER_BUDGET)

    def _permit(self, name: str, reply: Reply) -> None:
        assert self._turn is not None
        self._turn.spoken[name] = self.now
        line = self._record(Message(reply.text, name, "seller", reply.addressee), reply)
        self._broadcast(line, reply.reply_id)

    def _refuse(self, name: str, reply: Reply, rationale: str) -> None:
        self._record(Message(reply.text, name, "seller", reply.addressee), reply, rationale)
        self._tell(name, partial(self._sellers[name].refused, reply.reply_id, rationale or None))

    def _broadcast(self, line: Line, reply_id: int | None = None) -> None:
        for name, seller in self._sellers.items():
            calls: list[Callable[[float], None]] = [partial(self._let_hear, seller, line)]
            if reply_id is not None and name == line.message.speaker:
                calls.append(partial(seller.delivered, reply_id))  # the echo comes first, as on the platform
            self._tell(name, *calls)

    def _let_hear(self, seller: Participant, line: Line, now: float) -> None:
        scene = seller.scene_for(line.message, now) if isinstance(seller, Seller) else None
        seller.hear(line.message, line.read(scene=scene) if scene else line.reading, now)
        self.on_heard(seller, line)

    def _record(self, message: Message, reply: Reply | None = None, refusal: str | None = None) -> Line:
        read = partial(self.reader.read, message.text, message.role, self.shop.catalogue)
        bid, reason, reply_id = (reply.bid, reply.reason, reply.reply_id) if reply else (None, "", None)
        self.lines.append(Line(len(self.lines), self.now, message, read, bid, reason, refusal, reply_id))
        return self.lines[-1]
