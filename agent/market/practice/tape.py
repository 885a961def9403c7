"""What our seller heard and said in a round, in its own order and on its own clock."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from agent.seller.protocol import Message, Reply, Stock
from agent.seller.seller import Seller
from nlu.reading import Reading

if TYPE_CHECKING:
    from nlu.reader import Reader


@dataclass(slots=True)
class Spoken:
    reply: Reply
    settled: float | None = None  # when the seller learned that it was delivered or refused
    refusal: str | None = None


@dataclass(slots=True)
class Heard:
    """A line of the buyer's, with our answers to it, or one of the rival's."""

    time: float
    message: Message
    reader: "Reader"
    answers: list[Spoken] = field(default_factory=list)
    still_due: bool = False  # the seller meant to answer, when the next line or the end came


@dataclass(slots=True)
class Tape:
    reader: "Reader"  # of the lines to come
    seller: dict[str, Any] = field(default_factory=dict)  # the options that it was made with
    strategy: str | None = None
    lines: list[Heard] = field(default_factory=list)
    asked: Heard | None = None  # the buyer's newest line
    _open: dict[int, Spoken] = field(default_factory=dict)

    def hear(self, message: Message, now: float) -> None:
        self.lines.append(Heard(now, message, self.reader))
        if message.role == "buyer":
            self.asked = self.lines[-1]

    def speak(self, reply: Reply) -> None:
        if self.asked:
            self._open[reply.reply_id] = Spoken(reply)
            self.asked.answers.append(self._open[reply.reply_id])

    def settle(self, reply_id: int, refusal: str | None, now: float) -> None:
        if spoken := self._open.pop(reply_id, None):
            spoken.settled, spoken.refusal = now, refusal


class TapedSeller(Seller):
    """The transcript will not do for a replay: lines reach a seller late, and cross its own."""

    def __init__(self, tape: Tape, name: str, stock: Stock, **options: Any) -> None:
        super().__init__(name, stock, **tape.seller, **options)
        self._tape = tape

    def hear(self, message: Message, reading: Reading, now: float) -> None:
        if message.speaker != self.name:
            self._tape.hear(message, now)
        super().hear(message, reading, now)
        self._note_due()

    def speak(self, now: float) -> Reply | None:
        if reply := super().speak(now):
            self._tape.speak(reply)
        self._note_due()
        return reply

    def delivered(self, reply_id: int, now: float) -> None:
        self._tape.settle(reply_id, None, now)
        super().delivered(reply_id, now)

    def refused(self, reply_id: int, rationale: str | None, now: float) -> None:
        self._tape.settle(reply_id, rationale or "", now)
        super().refused(reply_id, rationale, now)

    def _note_due(self) -> None:
        if self._tape.asked:
            self._tape.asked.still_due = self.due is not None
