"""Plays the turns of one dialogue to a seller, on a virtual clock."""

import heapq
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from math import inf
from pathlib import Path

from agent.market.game import BUYER
from agent.seller.protocol import Message, OfferType, Reply
from agent.seller.seller import Seller
from nlu.reader import Reader
from training.corrections import material_of
from training.dialogues import Dialogue, Fate, Turn
from training.teaching import CorrectedReader

BUYERS_PAUSE, RIVALS_PAUSE = 5.0, 0.5  # seconds before a line that has no time of its own


@dataclass(slots=True)
class Cue:
    """A line of the buyer's, with the seller's price before it and its first reply."""

    turn: Turn
    quoted: Decimal | None
    reply: Reply | None = None


class Stage:
    """Its orchestrator lets through all that the dialogue does not refuse."""

    def __init__(self, reader: Reader, seller: Seller, rival: str, dialogue: Dialogue, path: Path) -> None:
        self.transcript: list[str] = []
        self._model = self._reader = reader
        self._seller, self._rival, self._path = seller, rival, path
        self._turns = dialogue.turns
        self._catalogue = seller.stock.catalogue(seller.name, rival)
        self._now = 0.0
        self._quoted: Decimal | None = None
        self._news: list[tuple[float, int, str | None]] = []  # a heap of the fates that are on their way
        seller.start(self._now, dialogue.duration)

    def play(self) -> Iterator[Cue]:
        """The seller answers each of the buyer's lines before the next turn."""
        turns = deque(self._turns)
        while turns:
            cue = Cue(turn := turns.popleft(), self._quoted)
            self._hear(turn, self._now + _pause_before(turn))
            if turn.buyer is None:
                continue
            if turn.to == "rival" and turns and turns[0].buyer is None:  # The rival has the floor first.
                self._hear(turns.popleft(), self._now + RIVALS_PAUSE)
            cue.reply = self._reply(turn.refused)
            self._note(cue.reply)
            yield cue

    def _reply(self, refusal: str | None) -> Reply | None:
        while (due := self._seller.due) is not None:
            self._now = max(self._now, due)
            if reply := self._seller.speak(self._now):
                self._settle(reply.reply_id, refusal or None)
                if refusal:
                    self._reply(None)
                self._note_price(reply)
                return reply
        return None

    def _hear(self, turn: Turn, at: float) -> None:
        if turn.corrections is not None:
            self._reader = CorrectedReader(self._model, material_of(turn.corrections, self._path).corrections)
        if turn.buyer is None:
            message = Message(turn.rival or "", self._rival, "seller", BUYER)
        else:
            addressee = {"seller": self._seller.name, "rival": self._rival, "all": None}[turn.to]
            message = Message(turn.buyer.replace("{price}", str(self._quoted)), BUYER, "buyer", addressee)
        self._now = at
        scene = self._seller.scene_for(message, at)
        self._seller.hear(message, self._reader.read(message.text, message.role, self._catalogue, scene), at)
        self.transcript.append(f"{message.speaker}: {message.text}")

    def _settle(self, reply_id: int, refusal: str | None) -> None:
        if refusal is None:
            self._seller.delivered(reply_id, self._now)
        else:
            self._seller.refused(reply_id, refusal or None, self._now)

    def _note(self, reply: Reply | None) -> None:
        name = self._seller.name
        self.transcript.append(f"{name}: {reply.text}  [{reply.reason}]" if reply else f"({name} is silent)")

    def _note_price(self, reply: Reply) -> None:
        if reply.bid and reply.bid.type is not OfferType.REJECT:
            self._quoted = reply.bid.price


class TimedStage(Stage):
    """Each line comes at its time, and the seller speaks whenever it is due, as in a real round."""

    def play(self) -> Iterator[Cue]:
        cue: Cue | None = None
        fates, at = deque[Fate](), 0.0
        for turn in self._turns:
            at = at + _pause_before(turn) if turn.at is None else max(at, turn.at)
            if cue:
                self._run(cue, fates, until=at)
            if turn.buyer is not None:
                if cue:
                    yield self._closed(cue)
                cue, fates = Cue(turn, self._quoted), deque(turn.fates or [Fate(at=0, refused=turn.refused)])
            self._hear(turn, at)
        if cue:
            self._run(cue, fates, until=inf)
            yield self._closed(cue)

    def _closed(self, cue: Cue) -> Cue:
        if cue.reply is None:
            self._note(None)
        return cue

    def _run(self, cue: Cue, fates: deque[Fate], until: float) -> None:
        while True:
            due = inf if self._seller.due is None else max(self._now, self._seller.due)
            arrival = self._news[0][0] if self._news else inf
            if min(due, arrival) >= until:
                return
            if arrival <= due:
                self._now, reply_id, refusal = heapq.heappop(self._news)
                self._settle(reply_id, refusal)
                continue
            self._now = due
            if reply := self._seller.speak(due):
                self._note(reply)
                self._note_price(reply)
                cue.reply = cue.reply or reply
                fate = fates.popleft() if fates else Fate(at=0)
                if fate.at is not None:
                    heapq.heappush(self._news, (max(due, fate.at), reply.reply_id, fate.refused))


def _pause_before(turn: Turn) -> float:
    return RIVALS_PAUSE if turn.buyer is None else BUYERS_PAUSE
