"""Saves a practice round whenever it changes, and brings one back from what was saved."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING, Self

from agent.market.practice.entry import Ending, Enrolment, Entry, SavedLine, Takings
from agent.market.practice.round import PracticeRound, Settings
from agent.market.practice.sellers import VISITOR
from agent.market.practice.tape import Tape
from agent.market.referee import Line
from agent.seller.protocol import Reply
from agent.seller.seller import Seller
from nlu import wire
from nlu.reading import BidType

if TYPE_CHECKING:
    from nlu.reader import Reader

Save = Callable[[Entry, int], None]


@dataclass(slots=True)
class Recording:
    id: str
    practice: PracticeRound
    save: Save
    enrolment: Enrolment | None = None
    started: float = field(default_factory=time.time)
    restarts: int = 0
    entry: Entry | None = None  # as last saved

    def begin(self) -> Self:
        self.practice.catch_up()
        self.practice.on_change = self._save
        self._save()
        return self

    def hand_over(self, enrolment: Enrolment) -> None:
        """Only the owner changes, so a finished round keeps the results that it was saved with."""
        assert self.entry is not None
        self.practice.revision += 1
        self.enrolment = enrolment
        self.entry = replace(self.entry, enrolment=enrolment, revision=self.practice.revision)
        self.save(self.entry, len(self.entry.lines))

    def _save(self) -> None:
        practice, saved = self.practice, self.entry.lines if self.entry else ()
        settings, ledger = practice.settings, practice.referee.ledger
        self.entry = Entry(
            id=self.id,
            revision=practice.revision,
            started=self.started,
            duration=settings.duration,
            rival=settings.rival,
            seed=settings.seed,
            setup=practice.setup,
            moves=tuple(practice.moves),
            lines=(*saved, *map(_saved, practice.referee.lines[len(saved) :])),
            played=practice.referee.now,
            ending=practice.ending,
            restarts=self.restarts,
            buyer_score=practice.bake.value,
            takings={
                name: Takings(len(ledger.sales_of(name)), ledger.revenue(name), ledger.profit(name))
                for name in practice.shop.sellers
            },
            enrolment=self.enrolment,
            bids=tuple(practice.bids),
        )
        self.save(self.entry, len(saved))


class ClosedRound(PracticeRound):
    """A round that is over, put together from its transcript. It has no sellers."""

    def __init__(self, reader: "Reader", entry: Entry) -> None:
        self._open(Tape(reader, {"seed": entry.seed}), _settings(entry), entry.setup, {})
        self._ending = entry.ending or Ending.INTERRUPTED
        referee = self.referee
        for number, line in enumerate(entry.lines):
            read = partial(reader.read, line.message.text, line.message.role, self.shop.catalogue)
            referee.lines.append(
                Line(number, line.time, line.message, read, line.bid, line.reason, line.refusal)
            )
            self._put_on_tape(number, line)
            if line.sale:
                referee.ledger.book(line.message.speaker, line.sale.quantity, line.sale.price)
        if entry.bids is None:
            self._hear_again()
        else:
            self.bids += entry.bids
        self.moves += entry.moves
        referee.advance(entry.played)
        referee.end()
        self.catch_up()

    @property
    def ending(self) -> Ending:
        return self._ending

    def _put_on_tape(self, number: int, line: SavedLine) -> None:
        """The referee's times are all that is known of a round which cannot be played again."""
        if line.message.speaker == self.shop.sellers[0]:
            self.tape.speak(Reply(number, line.message.text, bid=line.bid))
            self.tape.settle(number, line.refusal, line.time)
        elif line.refusal is None:
            self.tape.hear(line.message, line.time)

    def _hear_again(self) -> None:
        """Version 1 did not keep what the seller understood, so one listens to the transcript."""
        ours = self.shop.sellers[0]
        listener = Seller(ours, self.setup.stocks[ours])
        listener.start(0.0, self.settings.duration)
        for line in self.referee.lines:
            if line.refusal is None:
                listener.hear(line.message, line.reading, line.time)
                self._note_reading(listener, line)


def reopen(entry: Entry, reader: "Reader", new_round: Callable[..., PracticeRound], save: Save) -> Recording:
    """A running round goes on if its sellers, given the same moves, say again just what they said."""
    practice = None if entry.ending else _replayed(entry, reader, new_round)
    if practice is None:
        practice = ClosedRound(reader, entry)
        # How our seller read each line is not saved, and a study never shows it.
        if entry.ending and not entry.enrolment and (again := _replayed(entry, reader, new_round)):
            practice.followed, practice.tape = again.followed, again.tape
            practice.catch_up()
    practice.revision = entry.revision if entry.ending else entry.revision + 1
    recording = Recording(entry.id, practice, save, entry.enrolment, entry.started, entry.restarts + 1, entry)
    return recording if entry.ending else recording.begin()


def _replayed(
    entry: Entry, reader: "Reader", new_round: Callable[..., PracticeRound]
) -> PracticeRound | None:
    """With the page's corrections, or else without, since they may have been saved since."""
    from training.teaching import model_of

    if entry.rival == VISITOR:
        return None
    attempts = (_read_by(each, entry, new_round) for each in dict.fromkeys([reader, model_of(reader)]))
    return next(filter(None, attempts), None)


def _read_by(reader: "Reader", entry: Entry, new_round: Callable[..., PracticeRound]) -> PracticeRound | None:
    key = entry.enrolment.design.key if entry.enrolment else None
    practice = new_round(reader, _settings(entry), shop=entry.setup.shop, key=key)
    if not practice.replay(entry.moves, entry.played, since=time.time() - entry.started):
        return None
    if entry.ending:
        practice.referee.end()
    told, retold = (
        [(line.message, line.bid, line.refusal) for line in lines]
        for lines in (entry.lines, map(_saved, practice.referee.lines))
    )
    return practice if retold == told and practice.setup == entry.setup else None


def _settings(entry: Entry) -> Settings:
    return Settings(entry.duration, entry.rival, entry.seed)


def _saved(line: Line) -> SavedLine:
    read = line.reading
    unsure = line.message.role == "buyer" and (read.unsure or read.bid.type is BidType.NOT_UNDERSTOOD)
    return SavedLine(line.time, line.message, line.bid, line.reason, line.refusal, wire.bid(read.bid), unsure)
