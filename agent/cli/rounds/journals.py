"""Finds the rounds that the command is about, in one journal or in all the default ones."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from agent.cli.common import fail
from agent.cli.rounds.showing import warn
from agent.journal import history, store
from agent.journal.history import PastRound
from agent.journal.spare import spares_of
from nlu.files.text import printable

Result = TypeVar("Result")


@dataclass(frozen=True, slots=True)
class Journals:
    named: Path | None
    study: str | None

    def rounds(self, newest: int | None, starting: str = "") -> list[PastRound]:
        def read(path: Path) -> list[PastRound]:
            for spare in spares_of(path):
                warn(f"what waits in {spare} is not in the journal yet.")
            return history.past_rounds(path, newest=newest, starting=starting, study=self.study)

        found = [past for rounds in self._each(read) for past in rounds]
        if self.study is not None and not found and not starting:
            fail(f"no round is of the study {self.study!r}. If it was given --journal, give that here too")
        return sorted(found, key=lambda past: past.row.created)[-(newest or 0) :]

    def select(self, which: str | None, newest: int | None) -> list[PastRound]:
        if which is None:
            return self.rounds(newest)
        alike = self.rounds(None, printable(which))
        exact = [past for past in alike if past.row.round_id == which]
        if not (chosen := exact or (self.rounds(1) if which == "last" else alike)):
            fail(f"no round matches {which!r}; `humaine-agent rounds` lists them")
        return chosen[-(newest or 0) :]

    def prune(self, age: float) -> int:
        return sum(self._each(lambda path: history.prune(path, time.time() - age)))

    def _each(self, action: Callable[[Path], Result]) -> Iterator[Result]:
        """Of the default journals, one that fails does not hide the others."""
        for path in [self.named] if self.named else sorted(store.journal_folder().glob("journal-*.sqlite3")):
            try:
                yield action(path)
            except history.HistoryError as error:
                if self.named:
                    raise
                warn(error)
