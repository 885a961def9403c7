"""Spare journals, which take what the journal cannot until it can be written again.

An agent keeps its spare locked, so any that can be opened was left by one that has stopped.
"""

import glob
import hashlib
import logging
import os
import sqlite3
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, suppress
from pathlib import Path

from agent.journal import store

TROUBLE = (sqlite3.Error, OSError, store.ForeignFileError)

log = logging.getLogger(__name__)


def _places(journal: Path) -> Iterator[tuple[Path, str]]:
    """Folders and the start of a name. The temporary folder may well be on another disk."""
    yield journal.parent, f"{journal.name}."
    with suppress(OSError):
        tag = hashlib.sha256(os.fsencode(os.path.realpath(journal))).hexdigest()[:16]
        yield Path(tempfile.gettempdir()), f"humaine-agent-{tag}."


def spares_of(journal: Path) -> list[Path]:
    """Oldest first. Another user's file is not ours to believe."""
    found = []
    for folder, start in _places(journal):
        with suppress(OSError):
            for path in folder.glob(f"{glob.escape(start)}*.waiting"):
                if not hasattr(os, "getuid") or path.lstat().st_uid == os.getuid():
                    found.append((path.name.removeprefix(start), path))
    return [path for _, path in sorted(found)]


def _remove(path: Path) -> None:
    for part in store.parts(path):
        with suppress(OSError):
            part.unlink()


class Spares:
    """Use it from one thread."""

    def __init__(self, journal: Path) -> None:
        self.may_hold_rounds = True
        self._journal = journal
        self._own: dict[Path, tuple[Path, sqlite3.Connection]] = {}  # by folder

    def keep(self, rounds: list[store.SavedRound], messages: list[store.MessageRow]) -> bool:
        """Whether any place took them."""
        for folder, start in _places(self._journal):
            with suppress(*TROUBLE):
                store.write(self._opened(folder, start), rounds, messages)
                return True
        return False

    def rounds_since(self, port: int | None, since: float) -> list[store.RoundRow]:
        """From the spares of agents that have stopped."""
        rows = []
        for path in self._left_behind():
            if spare := _open_if_sound(path):
                with closing(spare):
                    rows += store.rounds_since(spare, port, since)
        return rows

    def move_into(self, journal: sqlite3.Connection) -> None:
        for path in self._left_behind():
            if spare := _open_if_sound(path):
                with closing(spare):
                    store.merge(spare, journal)
                _remove(path)
                log.info("took what waited in %s into the journal", path)
        for folder, (path, spare) in list(self._own.items()):
            store.merge(spare, journal)
            del self._own[folder]
            spare.close()
            _remove(path)
        self.may_hold_rounds = False

    def close(self) -> None:
        while self._own:
            _, (path, spare) = self._own.popitem()
            spare.close()
            log.warning("warning: rounds wait in %s, which the next start takes into the journal", path)

    def _opened(self, folder: Path, start: str) -> sqlite3.Connection:
        if folder not in self._own:
            handle, name = tempfile.mkstemp(".waiting", f"{start}{time.time_ns()}-", folder)
            os.close(handle)
            try:
                self._own[folder] = Path(name), store.open_for_writing(Path(name), alone=True)
            except TROUBLE:
                _remove(Path(name))
                raise
            self.may_hold_rounds = True
        return self._own[folder][1]

    def _left_behind(self) -> list[Path]:
        own = {path.name for path, _ in self._own.values()}
        return [path for path in spares_of(self._journal) if path.name not in own]


def _open_if_sound(path: Path) -> sqlite3.Connection | None:
    """Damage that showed only while copying would be taken for the journal's."""
    try:
        if not path.stat().st_size:  # The agent that has just made it is about to lock it.
            return None
        with ExitStack() as unless_sound:
            spare = unless_sound.enter_context(closing(store.open_for_writing(path, alone=True)))
            if spare.execute("PRAGMA quick_check(1)").fetchall() != [("ok",)]:
                raise sqlite3.DatabaseError("it is damaged")
            unless_sound.pop_all()
            return spare
    except TROUBLE as error:
        if not store.is_lock(error):
            log.warning("warning: cannot read %s, so it is left as it is: %s", path, error)
        return None
