"""Our calls to an agent's routes. They go out in order, and never hold up the round."""

import asyncio
import json
from collections.abc import Callable
from dataclasses import dataclass, field
from threading import Event
from typing import Any

from agent.market.remote.breaches import Kind, quoted
from agent.network import plain_url
from agent.posting import NoAnswerError, NotHttpError, NotSentError, post

ANSWER_SECONDS = 5.0

Json = dict[str, Any]
Complaint = Callable[[Kind, str, object], None]


def looks_like_address(text: str) -> bool:
    """True of a mistyped one too, such as `localhost:14008`, so that the error can say how to write it."""
    return "://" in text or (":" in text and text.rpartition(":")[2][:1].isdigit())


def agent_url(text: str) -> str:
    """The address in its plain form. Raises `ValueError` if it cannot be an agent's."""
    if not (url := plain_url(text)):
        raise ValueError(f"{text!r} is not an agent's address: write it like http://localhost:14008")
    return url


@dataclass(slots=True)
class Call:
    route: str
    body: Json
    alone: bool = False  # nothing else is sent until this is answered
    answered: bool = False  # with any status
    done: Event = field(default_factory=Event)


class Caller:
    """An answer is not awaited before the next call, since an agent may relay from inside its handler."""

    def __init__(
        self, loop: asyncio.AbstractEventLoop, url: str, complain: Complaint, after: Call | None = None
    ) -> None:
        """`loop` runs on another thread. `after` is an earlier caller's last call, which goes first."""
        self._loop = loop
        self._url = url
        self._complain = complain
        self._queue: asyncio.Queue[Call | None] = asyncio.Queue()
        self._sending = asyncio.run_coroutine_threadsafe(self._send_all(after), loop)

    def post(self, call: Call) -> None:
        self._loop.call_soon_threadsafe(self._queue.put_nowait, call)

    def close(self) -> None:
        """The calls already made still go out."""
        self._loop.call_soon_threadsafe(self._queue.put_nowait, None)

    async def _send_all(self, after: Call | None) -> None:
        if after:
            await asyncio.to_thread(after.done.wait, ANSWER_SECONDS)
        async with asyncio.TaskGroup() as calls:
            while call := await self._queue.get():
                sent = asyncio.Event()
                answer = calls.create_task(self._call(call, sent))
                await (answer if call.alone else sent.wait())

    async def _call(self, call: Call, sent: asyncio.Event) -> None:
        try:
            async with asyncio.timeout(ANSWER_SECONDS):
                problem = _fault_in(*await post(self._url + call.route, call.body, on_sent=sent.set))
            call.answered = True
        except TimeoutError:
            problem = Kind.SLOW, f"was not answered within {ANSWER_SECONDS:g} s"
        except NotHttpError:
            problem = Kind.BAD_ANSWER, "was answered with something other than HTTP"
        except (NotSentError, NoAnswerError) as error:
            problem = Kind.DOWN, f"could not be reached ({error})"
        if problem:
            self._complain(problem[0], f"{call.route} {problem[1]}", call.body)
        sent.set()
        call.done.set()


def _fault_in(status: int, content: bytes) -> tuple[Kind, str] | None:
    if status != 200:
        return Kind.BAD_ANSWER, f"was answered with HTTP {status}"
    try:
        said = json.loads(content)["status"]
    except (ValueError, LookupError, TypeError, RecursionError):
        return Kind.BAD_ANSWER, 'was answered without the JSON {"status": "Acknowledged"}'
    if str(said).lower() == "acknowledged":
        return None
    return Kind.BAD_ANSWER, f"was answered with the status {quoted(said)[:80]}"
