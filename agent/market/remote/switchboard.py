"""The orchestrator's side of the wire: it takes each `/relayMessage` and finds the seat that sent it."""

import asyncio
import json
import socket
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from threading import Thread
from typing import NoReturn, Self

from quart import Quart, request
from quart.typing import ResponseReturnValue
from werkzeug.exceptions import RequestEntityTooLarge, RequestTimeout

from agent import network
from agent.market.remote import DEFAULT_LISTEN
from agent.market.remote.breaches import Breach, Kind
from agent.market.remote.caller import ANSWER_SECONDS, Caller, Json
from agent.market.remote.seller import MOST_RELAYS, Relayed, RemoteSeller
from agent.seller.platform import Rules
from agent.seller.protocol import Stock

MOST_BYTES = 100 * 1024  # the platform's limit
MOST_NESTING = 100
HANG_SECONDS = 120.0  # how long the 2020 orchestrator leaves a refused relay unanswered
_TOO_LARGE = f"a relay may have at most {MOST_BYTES:,} bytes and {MOST_NESTING} brackets"
_NOT_ACTIVE = {"status": "Failed; round not active"}


class Switchboard:
    """Listens from when it is made until it is closed. `listen` is `PORT`, on loopback, or `HOST:PORT`.

    An agent plays one round at a time, as the platform's sample agents must: seating it ends its last round.
    """

    def __init__(
        self, listen: str = DEFAULT_LISTEN, on_breach: Callable[[str, Breach], None] | None = None
    ) -> None:
        self._on_breach = on_breach
        self._seats: dict[str, RemoteSeller] = {}  # each URL's latest
        self._owners: dict[str, str] = {}  # the URL that was given each round id
        sockets = network.listen(*_host_and_port(listen), "--listen")
        self.port: int = sockets[0].getsockname()[1]
        self._loop, self._stop = asyncio.new_event_loop(), asyncio.Event()
        self._server = Thread(target=self._serve, args=(sockets,), daemon=True)
        self._server.start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        for seat in self._seats.values():
            seat.end(0)
            seat.wait_for_answers()
        self._loop.call_soon_threadsafe(self._stop.set)
        self._server.join()

    def seat(self, url: str, name: str, stock: Stock, rules: Rules = Rules.CURRENT) -> RemoteSeller:
        if earlier := self._seats.get(url):
            earlier.end(0)
        on_breach = partial(self._on_breach, url) if self._on_breach else None
        connect = partial(Caller, self._loop, url, after=earlier.last_call if earlier else None)
        seat = RemoteSeller(name, stock, rules, connect, on_breach=on_breach)
        self._seats[url], self._owners[seat.round_id] = seat, url
        return seat

    def _serve(self, sockets: list[socket.socket]) -> None:
        app = Quart(__name__, static_folder=None)
        app.config.update(MAX_CONTENT_LENGTH=MOST_BYTES, BODY_TIMEOUT=2 * ANSWER_SECONDS)
        app.before_request(self._answer)  # for every path, since a wrong one is a breach
        # Each relay that is held open has a thread, and two agents' worth must leave some for our calls.
        self._loop.set_default_executor(ThreadPoolExecutor(3 * MOST_RELAYS))
        with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            runner.run(network.serve(app, sockets, self._stop))

    async def _answer(self) -> ResponseReturnValue:
        return *await self._take_relay(), {"Connection": "close"}

    async def _take_relay(self) -> tuple[Json, int]:
        if "Origin" in request.headers:
            return {"error": "a web page may not call this route"}, 403
        if request.method != "POST":
            return {"error": "the only route is POST /relayMessage"}, 404
        content = b""
        try:
            body = _parse(content := await request.data)
        except RequestEntityTooLarge:
            return self._blame_sender(_TOO_LARGE, content)
        except RequestTimeout:
            return self._blame_sender("a relay stopped halfway", content)
        except ValueError as error:
            return self._blame_sender(str(error), content)
        round_id = str(body.get("roundId") or body.get("environmentUUID"))
        seat = self._sender(round_id, body.get("speaker"))
        if seat is None:
            return self._blame_sender("neither the round id nor the speaker is a seller's", body)
        if seat.rules is Rules.CURRENT and round_id in self._owners and round_id != seat.round_id:
            seat.overran(body)
            return _NOT_ACTIVE, 200
        relayed = seat.receive(body)
        return await asyncio.to_thread(_verdict, seat, relayed) if relayed else _NOT_ACTIVE, 200

    def _sender(self, round_id: str, speaker: object) -> RemoteSeller | None:
        if round_id in self._owners:
            return self._seats[self._owners[round_id]]
        suspects = self._suspects()
        matches = [seat for seat in suspects if seat.name == speaker] or suspects
        return matches[0] if len(matches) == 1 else None

    def _suspects(self) -> list[RemoteSeller]:
        seats = list(self._seats.values())
        return [seat for seat in seats if not seat.ended.is_set()] or seats

    def _blame_sender(self, problem: str, message: object) -> tuple[Json, int]:
        suspects = self._suspects()
        doubt = " (either agent may have sent it)" if len(suspects) > 1 else ""
        for seat in suspects:
            seat.complain(Kind.MALFORMED, problem + doubt, message)
        return {"error": problem}, 400


def _verdict(seat: RemoteSeller, relayed: Relayed) -> Json:
    """As on the platform, the answer waits for the buyer's confirmation and for the agent's own echo."""
    relayed.settled.wait()
    if relayed.echo:
        relayed.echo.done.wait(ANSWER_SECONDS)
        return {"status": "Acknowledged", "allResponses": [{"status": "Acknowledged"}]}
    if seat.rules is Rules.OF_2020:
        seat.ended.wait(HANG_SECONDS)
    return {"status": "Acknowledged"}


def _parse(content: bytes) -> Json:
    if request.path != "/relayMessage":
        raise ValueError(f"the only route is /relayMessage, not {request.path[:60]}")
    if request.mimetype != "application/json":
        raise ValueError("a relay must be sent as application/json")
    if content.count(b"{") + content.count(b"[") > MOST_NESTING:
        raise ValueError(_TOO_LARGE)
    try:
        body = json.loads(content, parse_constant=_not_a_number)
    except ValueError:
        body = None
    if not isinstance(body, dict):
        raise ValueError("a relay must be a valid JSON object")
    return body


def _not_a_number(word: str) -> NoReturn:
    raise ValueError(word)


def _host_and_port(listen: str) -> tuple[str, int]:
    host, _, digits = listen.rpartition(":")
    if not (digits.isascii() and digits.isdigit() and len(digits) < 6 and int(digits) < 2**16):
        raise network.ListenError(
            f"--listen takes PORT or HOST:PORT, such as {DEFAULT_LISTEN}, not {listen!r}"
        )
    return host or "localhost", int(digits)
