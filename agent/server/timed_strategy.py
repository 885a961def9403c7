"""Runs a user's strategy on a thread of its own, and waits for it no longer than a reply can."""

import contextlib
import ctypes
import queue
import threading
import time
import weakref
from collections.abc import Callable
from concurrent.futures import Future, wait
from dataclasses import dataclass
from decimal import Decimal
from functools import partial
from typing import Any, TypeVar

from agent.seller.strategy import Quote, Situation, Strategy, answer_of

# For all the quotes behind one reply. Only the first 2 s of a turn are safe, and the journal may take 0.3.
SECONDS_PER_REPLY = 1.0
MOST_MISSED = 3  # deadlines in a row, after which a round stops asking

Price = Quote | float | Decimal | None
Result = TypeVar("Result")
Question = Callable[[Strategy], Result]


class Overdue(BaseException):
    """Raised inside a strategy that has missed its deadline. Its `except Exception` cannot swallow this."""


class TimedStrategy:
    """One round's strategy. `quote` raises when it has no answer, and the seller then uses the default.

    The strategy is made and asked on one thread, so it may keep objects that are bound to theirs.
    """

    def __init__(self, make: Callable[[], Strategy]) -> None:
        self._questions: queue.SimpleQueue[tuple[Question[Any], Future[Any]] | None] = queue.SimpleQueue()
        self._deadline = 0.0
        self._missed = 0
        self._overdue: Future[Any] | None = None
        self._lock = threading.Lock()
        self._quoting = False
        self._thread = threading.Thread(target=self._serve, args=(make,), name="strategy", daemon=True)
        self._thread.start()

    def begin_reply(self) -> None:
        self._deadline = time.monotonic() + SECONDS_PER_REPLY

    def quote(self, situation: Situation) -> Price:
        return self._ask(lambda strategy: strategy.quote(situation))

    def answer(self, topic: str, situation: Situation) -> str | None:
        return self._ask(lambda strategy: answer_of(strategy, topic, situation))

    def _ask(self, question: Question[Result]) -> Result:
        if self._missed >= MOST_MISSED:
            raise TimeoutError(f"it missed {MOST_MISSED} deadlines in a row, so this round no longer asks it")
        if self._overdue and not self._overdue.done():
            raise TimeoutError("it is still busy with an earlier quote")
        if (left := self._deadline - time.monotonic()) <= 0:
            raise TimeoutError(f"it has used up the {SECONDS_PER_REPLY:g} s for this reply")
        self._questions.put((question, answer := Future[Result]()))
        if wait([answer], left).done:
            self._missed = 0
            return answer.result()
        self._give_up_on(answer)
        raise TimeoutError(f"it gave no answer within {SECONDS_PER_REPLY:g} s")

    def close(self) -> None:
        self._questions.put(None)

    def _give_up_on(self, answer: "Future[Any]") -> None:
        """A loop left running would take the interpreter from every other round."""
        self._overdue = answer
        with self._lock:
            if answer.cancel():  # The strategy is still being made, which is left to finish.
                return
            self._missed += 1
            if self._quoting:
                thread = ctypes.c_ulong(self._thread.ident or 0)
                ctypes.pythonapi.PyThreadState_SetAsyncExc(thread, ctypes.py_object(Overdue))

    def _serve(self, make: Callable[[], Strategy]) -> None:
        strategy = _made(make)
        while asked := self._questions.get():
            question, answer = asked
            with contextlib.suppress(Overdue):
                self._answer(partial(question, strategy), answer)
            if not answer.done():
                answer.set_result(None)

    def _answer(self, ask: Callable[[], object], answer: "Future[Any]") -> None:
        try:
            try:
                with self._lock:
                    self._quoting = answer.set_running_or_notify_cancel()
                result = ask() if self._quoting else None
            finally:
                with self._lock:
                    self._quoting = False
        except BaseException as error:  # even `sys.exit()`
            answer.set_exception(error if isinstance(error, Exception) else RuntimeError(repr(error)))
        else:
            if answer.running():
                answer.set_result(result)


class SelfTimedStrategy:
    """The same deadline for a host that does not say when a reply begins or the round is over."""

    def __init__(self, make: Callable[[], Strategy]) -> None:
        self._timed = TimedStrategy(make)
        self._moment: float | None = None
        weakref.finalize(self, self._timed.close)

    def quote(self, situation: Situation) -> Price:
        return self._at(situation).quote(situation)

    def answer(self, topic: str, situation: Situation) -> str | None:
        return self._at(situation).answer(topic, situation)

    def _at(self, situation: Situation) -> TimedStrategy:
        if situation.time_used != self._moment:  # the questions behind one reply share their moment
            self._moment = situation.time_used
            self._timed.begin_reply()
        return self._timed


@dataclass(frozen=True)
class _Unmade:
    error: BaseException

    def quote(self, situation: Situation) -> Price:
        raise RuntimeError(f"it could not be made: {self.error!r}")


def _made(make: Callable[[], Strategy]) -> Strategy:
    try:
        return make()
    except BaseException as error:
        return _Unmade(error)
