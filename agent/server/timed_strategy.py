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
from typing import Any, NoReturn, TypeVar

from agent.seller.strategy import Quote, Situation, Strategy, answer_of

# For all the quotes behind one reply. Only the first 2 s of a turn are safe, and the journal may take 0.3.
SECONDS_PER_REPLY = 1.0
MOST_MISSED = 3  # deadlines in a row, after which a round stops asking

Result = TypeVar("Result")
Question = Callable[[Strategy], Result]


class Overdue(BaseException):
    """Raised inside a strategy that has missed its deadline. Its `except Exception` cannot swallow this."""


class TimedStrategy:
    """One round's strategy. `quote` raises when it has no answer, and the seller then uses the default."""

    def __init__(self, make: Callable[[], Strategy]) -> None:
        self._thread = _StrategyThread(make)
        self._moment: float | None = None
        self._deadline = 0.0
        self._missed = 0
        self._overdue: Future[Any] | None = None
        self.close = weakref.finalize(self, self._thread.questions.put, None)

    def quote(self, situation: Situation) -> Quote | float | Decimal | None:
        return self._ask(lambda strategy: strategy.quote(situation), situation.time_used)

    def answer(self, topic: str, situation: Situation) -> str | None:
        return self._ask(lambda strategy: answer_of(strategy, topic, situation), situation.time_used)

    def _ask(self, question: Question[Result], moment: float) -> Result:
        if moment != self._moment:  # The questions behind one reply share their moment.
            self._moment, self._deadline = moment, time.monotonic() + SECONDS_PER_REPLY
        if self._missed >= MOST_MISSED:
            raise TimeoutError(f"it missed {MOST_MISSED} deadlines in a row, so this round no longer asks it")
        if self._overdue and not self._overdue.done():
            raise TimeoutError("it is still busy with an earlier quote")
        if (left := self._deadline - time.monotonic()) <= 0:
            raise TimeoutError(f"it has used up the {SECONDS_PER_REPLY:g} s for this reply")
        self._thread.questions.put((question, answer := Future[Result]()))
        if wait([answer], left).done:
            self._missed = 0
            return answer.result()
        self._overdue = answer
        if not answer.cancel():  # Or else the strategy is still being made, which is left to finish.
            self._missed += 1
            self._thread.interrupt()
        raise TimeoutError(f"it gave no answer within {SECONDS_PER_REPLY:g} s")


class _StrategyThread(threading.Thread):
    """The strategy is made and asked on one thread, so it may keep objects that are bound to theirs."""

    def __init__(self, make: Callable[[], Strategy]) -> None:
        super().__init__(target=self._serve, args=(make,), name="strategy", daemon=True)
        self.questions: queue.SimpleQueue[tuple[Question[Any], Future[Any]] | None] = queue.SimpleQueue()
        self._lock = threading.Lock()
        self._quoting = False
        self.start()

    def interrupt(self) -> None:
        """A loop left running would take the interpreter from every other round."""
        with self._lock:
            if self._quoting:
                thread = ctypes.c_ulong(self.ident or 0)
                ctypes.pythonapi.PyThreadState_SetAsyncExc(thread, ctypes.py_object(Overdue))

    def _serve(self, make: Callable[[], Strategy]) -> None:
        try:
            strategy = make()
        except BaseException as error:
            strategy = _Unmade(error)
        while asked := self.questions.get():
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


@dataclass(frozen=True)
class _Unmade:
    error: BaseException

    def quote(self, situation: Situation) -> NoReturn:
        raise RuntimeError(f"it could not be made: {self.error!r}")
