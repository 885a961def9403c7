"""Which of a journal's rounds an agent resumes: those of its port, or with `--roundId` those of that id.

Both sellers of a round are launched with the same id, and share a journal. So each holds a lock for as long
as it runs, and only the rounds of one that has stopped move to a new port.
"""

import zlib
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from filelock import BaseFileLock, FileLock

from agent import clock
from agent.journal.store import RoundRow
from agent.server.logs import log
from agent.server.round_record import launch_id
from agent.server.settings import Settings


class Claim:
    """The hold of an agent with a `--roundId` on its rounds. A kill releases it too."""

    def __init__(self, journal: Path, settings: Settings) -> None:
        self._journal, self._settings = journal, settings
        self._own = self._take(settings.port)

    def release(self) -> None:
        if self._own:
            _remove(self._own)

    def own_rounds(self, rows: Sequence[RoundRow]) -> list[RoundRow]:
        """Of the rounds of every port, those that this agent played before it was launched again."""
        settings, now = self._settings, clock.now()
        rows = [row for row in rows if launch_id(row) == settings.round_id]
        names = {row.port: row.name for row in rows if row.live_until > now}
        stopped = [] if settings.port in names else [port for port in names if self._has_stopped(port)]
        stopped = [port for port in stopped if names[port] == settings.name] or stopped
        if len(stopped) > 1:
            choices = " or ".join(f"--name {names[port]} (port {port})" for port in stopped)
            log.warning("warning: several agents have left this round. To resume one, start with %s", choices)
            stopped = []
        return [row for row in rows if row.port in (settings.port, *stopped)]

    def _has_stopped(self, port: int) -> bool:
        if lock := self._take(port):
            _remove(lock)
        return lock is not None

    def _take(self, port: int) -> BaseFileLock | None:
        round_tag = zlib.crc32(ascii(self._settings.round_id).encode())
        lock = FileLock(f"{self._journal}.{round_tag:08x}-{port}.lock", timeout=0)
        try:
            lock.acquire()
        except OSError:  # Another agent holds it, or the folder cannot be written.
            return None
        return lock


def _remove(lock: BaseFileLock) -> None:
    lock.release()
    with suppress(OSError):
        Path(lock.lock_file).unlink()
