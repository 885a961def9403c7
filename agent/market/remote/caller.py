"""Our calls to an agent's routes. They go out in order, and never hold up the round."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from queue import SimpleQueue
from threading import Event, Thread, Timer
from typing import Any
from urllib.parse import quote, urlsplit

from agent.market.remote.breaches import Kind, quoted

ANSWER_SECONDS = 5.0
MOST_READ = 1 << 20

Json = dict[str, Any]
Complaint = Callable[[Kind, str, object], None]


def looks_like_address(text: str) -> bool:
    """True of a mistyped one too, such as `localhost:14008`, so that the error can say how to write it."""
    return "://" in text or (":" in text and text.rpartition(":")[2][:1].isdigit())


def agent_url(text: str) -> str:
    """The address in its plain form. Raises `ValueError` if it cannot be an agent's."""
    try:
        parts = urlsplit(text)
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        parts.netloc.encode("idna")
    except ValueError:
        valid = False
    if not valid or "@" in parts.netloc or parts.query or parts.fragment or len(text.split()) > 1:
        raise ValueError(f"{text!r} is not an agent's address: write it like http://localhost:14008")
    return f"{parts.scheme}://{parts.netloc.lower()}{parts.path.rstrip('/')}"


@dataclass(slots=True)
class Call:
    route: str
    body: Json
    alone: bool = False  # nothing else is sent until this is answered
    answered: bool = False  # with any status
    done: Event = field(default_factory=Event)


class Caller:
    """An answer is not awaited before the next call, since an agent may relay from inside its handler."""

    def __init__(self, url: str, complain: Complaint, after: Call | None = None) -> None:
        """`after` is an earlier caller's last call, which ours must not overtake."""
        self._parts = urlsplit(url)
        self._complain = complain
        self._queue: SimpleQueue[Call | None] = SimpleQueue()
        Thread(target=self._send_all, args=(after,), daemon=True).start()

    def post(self, call: Call) -> None:
        self._queue.put(call)

    def close(self) -> None:
        """The calls already made still go out."""
        self._queue.put(None)

    def _send_all(self, after: Call | None) -> None:
        if after:
            after.done.wait(ANSWER_SECONDS)
        while call := self._queue.get():
            sent = Event()
            # A socket's own timeout starts again with each byte, so it would not catch a trickle.
            alarm = Timer(ANSWER_SECONDS, self._give_up, (call, sent))
            for thread in (alarm, Thread(target=self._call, args=(call, sent, alarm))):
                thread.daemon = True
                thread.start()
            (call.done if call.alone else sent).wait()

    def _give_up(self, call: Call, sent: Event) -> None:
        self._complain(Kind.SLOW, f"{call.route} was not answered within {ANSWER_SECONDS:g} s", call.body)
        sent.set()
        call.done.set()

    def _call(self, call: Call, sent: Event, alarm: Timer) -> None:
        try:
            problem = _fault_in(*self._exchange(call, sent))
            call.answered = not call.done.is_set()
        except OSError as error:
            problem = Kind.DOWN, f"could not be reached ({error.strerror or error})"
        except HTTPException:
            problem = Kind.BAD_ANSWER, "was answered with something other than HTTP"
        alarm.cancel()
        if problem and not call.done.is_set():
            self._complain(problem[0], f"{call.route} {problem[1]}", call.body)
        sent.set()
        call.done.set()

    def _exchange(self, call: Call, sent: Event) -> tuple[int, bytes]:
        connect = HTTPSConnection if self._parts.scheme == "https" else HTTPConnection
        connection = connect(self._parts.netloc, timeout=2 * ANSWER_SECONDS)
        try:
            path = quote(self._parts.path + call.route, safe="/%")
            connection.request(
                "POST", path, json.dumps(call.body).encode(), {"Content-Type": "application/json"}
            )
            sent.set()
            response = connection.getresponse()
            return response.status, response.read(MOST_READ)
        finally:
            connection.close()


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
