"""Work shared among processes."""

import os
import signal
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from multiprocessing import get_context
from typing import TypeVar

from nlu.errors import UserError

Task = TypeVar("Task")
Result = TypeVar("Result")

# Enough to keep a worker busy, and few enough that results do not pile up behind a slow reader.
TASKS_AHEAD = 4


def cores() -> int:
    affinity = getattr(os, "sched_getaffinity", None)
    return len(affinity(0)) if affinity else os.cpu_count() or 1


def map_in_order(
    work: Callable[[Task], Result], tasks: Iterable[Task], workers: int
) -> Generator[Result, None, None]:
    """Like `map`. With more than one worker, `work` and the tasks must be picklable."""
    if workers <= 1:
        yield from map(work, tasks)
        return
    # Windows allows no more than 61.
    pool = ProcessPoolExecutor(min(workers, 61), get_context("spawn"), _leave_interrupts_to_parent)
    waiting: deque[Future[Result]] = deque()
    try:
        for task in tasks:
            waiting.append(pool.submit(work, task))
            if len(waiting) >= workers * TASKS_AHEAD:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
    except BrokenExecutor:
        raise UserError("a worker process died, perhaps for lack of memory: try fewer with --jobs") from None
    finally:
        pool.shutdown(cancel_futures=True)


def _leave_interrupts_to_parent() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
