"""The rounds that an agent holds: the current one under each `roundId`, and what it keeps of earlier ones."""

from collections.abc import Iterable, Iterator
from copy import deepcopy

from agent import clock
from agent.journal.store import RoundRow
from agent.journal.writer import Journal
from agent.server import limits
from agent.server.arrivals import Arrivals, Call
from agent.server.envelope import was_sent_in
from agent.server.errors import RequestError
from agent.server.hosted_round import HostedRound
from agent.server.logs import log
from agent.server.round_record import Record, from_row
from agent.server.settings import Settings
from agent.server.wire import Json

FINISHED_ROUNDS_KEPT = 20
ROUND_IDS_REMEMBERED = 1000  # after their rounds have gone, so that a repeated call reopens none

Key = str | None


class HeldRounds:
    def __init__(self, settings: Settings, journal: Journal) -> None:
        self.current: dict[Key, HostedRound] = {}
        self._settings, self._journal = settings, journal
        self._replaced: list[HostedRound] = []  # rounds that may yet hear of a reply's fate
        self._remembered: dict[Key, Arrivals] = {}

    def __iter__(self) -> Iterator[HostedRound]:
        return iter([*self.current.values(), *self._replaced])

    def active(self) -> list[HostedRound]:
        now = clock.now()
        return [hosted for hosted in self.current.values() if hosted.is_active(now)]

    def arrivals(self, key: Key) -> Arrivals:
        if key in self.current:
            return self.current[key].record.arrivals
        return self._remember(key, self._remembered.get(key) or Arrivals())

    def author(self, key: Key, word: Json) -> HostedRound | None:
        """Word of a reply from before a restart must not be taken for word of a like one after it."""
        earlier = (each for each in self._replaced if each.record.key == key)
        return next((each for each in earlier if was_sent_in(each.record, word)), self.current.get(key))

    def check_room(self, key: Key) -> None:
        if key not in self.current and len(self.current) - len(self._finished()) >= limits.ROUNDS:
            raise RequestError(429, f"at most {limits.ROUNDS} unfinished rounds are held", "roundId")

    def open(self, record: Record) -> HostedRound:
        """A new round, in the place of any with the same id."""
        self.check_room(record.key)
        record.arrivals.follow(self.arrivals(record.key), keeps_calls=True)
        for key in dict.fromkeys([*self._finished()[:-FINISHED_ROUNDS_KEPT], record.key]):
            if hosted := self.current.pop(key, None):
                self._retire(hosted)
                self._remember(key, hosted.record.arrivals)
        now = clock.now()
        self._replaced = [hosted for hosted in self._replaced if hosted.relays or hosted.live_until > now]
        hosted = self.current[record.key] = HostedRound(record, self._settings, self._journal)
        return hosted

    def reopen(self, earlier: HostedRound, record: Record) -> HostedRound:
        """The rest of a running round, with a seller who starts afresh."""
        old = earlier.record
        started, deadline = old.started, old.deadline
        hosted = self.open(record)
        record.started, record.deadline, record.start_call = started, deadline, old.start_call
        record.arrivals = deepcopy(old.arrivals)
        return hosted

    def record_end(self, record: Record, call: Call) -> None:
        """Journals the end of a round that may lie in a locked file."""
        record.end_call = call
        HostedRound(record, self._settings, self._journal).end("ended")

    def resume(self, rows: Iterable[RoundRow]) -> None:
        """Takes in the journal's rounds, oldest first, among any that have begun since the launch."""
        held, now = {hosted.record.id for hosted in self}, clock.now()
        rounds = [(hosted, hosted.utility, True) for hosted in self.current.values()]
        for row in (row for row in rows if row.id not in held):
            try:
                record, utility, seller_state = from_row(row)
                hosted = HostedRound(record, self._settings, self._journal)
                if row.live_until > now:
                    hosted.restore(utility, seller_state)
                    hosted.note("resumed from the journal")
                    if row.port != self._settings.port:
                        hosted.save()  # at once, so that no third agent takes it too
            except Exception as error:  # One unreadable round must not cost the others.
                log.warning(
                    "warning: round %s is damaged in the journal and was not resumed: %r", row.id, error
                )
                continue
            rounds.append((hosted, utility, row.live_until > now))
        self.current.clear()
        self._remembered.clear()
        for hosted, utility, is_held in sorted(rounds, key=lambda each: each[0].record.created):
            self._follow(hosted, utility, is_held=is_held)

    def _follow(self, later: HostedRound, utility: Json | None, *, is_held: bool) -> None:
        """Puts a round after the current one, which an agent with a locked journal had no way to know of."""
        record, key = later.record, later.record.key
        earlier = self.current.get(key)
        adds_nothing = earlier is not None and record.started is None and utility in (None, earlier.utility)
        if earlier and adds_nothing and earlier.is_unfinished(clock.now()):
            # It was no round of its own, only a second copy of the utility, or an end.
            if record.end_call and record.end_call.ends(earlier.record.start_call):
                earlier.end("ended")
            if is_held:
                self._retire(later)
            return
        record.arrivals.follow(self.arrivals(key), keeps_calls=utility is None)
        self._remember(key, record.arrivals)
        if earlier:
            self._retire(self.current.pop(key))
            if is_held:
                later.take_utility_of(earlier)
        if is_held:
            self.current[key] = later

    def _finished(self) -> list[Key]:
        now = clock.now()
        return [key for key, hosted in self.current.items() if hosted.live_until <= now]

    def _retire(self, hosted: HostedRound) -> None:
        hosted.end("restarted" if hosted.is_active(clock.now()) else "ended")
        self._replaced.append(hosted)

    def _remember(self, key: Key, arrivals: Arrivals) -> Arrivals:
        self._remembered.pop(key, None)
        self._remembered[key] = arrivals
        if len(self._remembered) > ROUND_IDS_REMEMBERED:
            del self._remembered[next(iter(self._remembered))]
        return arrivals
