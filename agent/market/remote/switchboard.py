"""The orchestrator's side of the wire: it takes each `/relayMessage` and finds the seat that sent it."""

import errno
import json
import socket
from collections.abc import Callable
from functools import partial
from threading import Thread
from typing import NoReturn, Self

from werkzeug.exceptions import HTTPException
from werkzeug.serving import BaseWSGIServer, WSGIRequestHandler, make_server
from werkzeug.wrappers import Request, Response

from agent.market.remote import DEFAULT_LISTEN
from agent.market.remote.breaches import Breach, Kind
from agent.market.remote.caller import ANSWER_SECONDS, Caller, Json
from agent.market.remote.seller import RemoteSeller
from agent.network import explain
from agent.seller.platform import Rules
from agent.seller.protocol import Stock

MOST_BYTES = 100 * 1024  # the platform's limit
MOST_NESTING = 100
HANG_SECONDS = 120.0  # how long the 2020 orchestrator leaves a refused relay unanswered


class ListenError(Exception):
    """The port for agents' messages cannot be opened."""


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
        self._servers: list[BaseWSGIServer] = []
        application = Request.application(self._answer)
        for each in _sockets(listen):
            with each:  # the server takes a copy
                host, self.port = each.getsockname()[:2]
                server = make_server(host, self.port, application, True, 1, _QuietHandler, fd=each.fileno())
            self._servers.append(server)
            Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        for seat in self._seats.values():
            seat.end(0)
            seat.wait_for_answers()
        for server in self._servers:
            server.shutdown()
            server.server_close()

    def seat(self, url: str, name: str, stock: Stock, rules: Rules = Rules.CURRENT) -> RemoteSeller:
        if earlier := self._seats.get(url):
            earlier.end(0)
        on_breach = partial(self._on_breach, url) if self._on_breach else None
        connect = partial(Caller, url, after=earlier.last_call if earlier else None)
        seat = RemoteSeller(name, stock, rules, connect, on_breach=on_breach)
        self._seats[url], self._owners[seat.round_id] = seat, url
        return seat

    def _answer(self, request: Request) -> Response:
        if "Origin" in request.headers:
            return _json({"error": "a web page may not call this route"}, 403)
        if request.method != "POST":
            return _json({"error": "the only route is POST /relayMessage"}, 404)
        content = b""
        try:
            content = request.stream.read(MOST_BYTES + 1)
            body = _parse(request, content)
        except (ValueError, OSError, HTTPException) as error:
            self._blame_sender(str(error), content)
            return _json({"error": str(error)}, 400)
        round_id = str(body.get("roundId") or body.get("environmentUUID"))
        seat = self._sender(round_id, body.get("speaker"))
        if seat is None:
            self._blame_sender(problem := "neither the round id nor the speaker is a seller's", body)
            return _json({"error": problem}, 400)
        if seat.rules is Rules.CURRENT and round_id in self._owners and round_id != seat.round_id:
            seat.overran(body)
            return _json({"status": "Failed; round not active"})
        return _verdict(seat, body)

    def _sender(self, round_id: str, speaker: object) -> RemoteSeller | None:
        if round_id in self._owners:
            return self._seats[self._owners[round_id]]
        suspects = self._suspects()
        matches = [seat for seat in suspects if seat.name == speaker] or suspects
        return matches[0] if len(matches) == 1 else None

    def _suspects(self) -> list[RemoteSeller]:
        seats = list(self._seats.values())
        return [seat for seat in seats if not seat.ended.is_set()] or seats

    def _blame_sender(self, problem: str, message: object) -> None:
        suspects = self._suspects()
        doubt = " (either agent may have sent it)" if len(suspects) > 1 else ""
        for seat in suspects:
            seat.complain(Kind.MALFORMED, problem + doubt, message)


def _verdict(seat: RemoteSeller, body: Json) -> Response:
    """As on the platform, the answer waits for the buyer's confirmation and for the agent's own echo."""
    relayed = seat.receive(body)
    if relayed is None:
        return _json({"status": "Failed; round not active"})
    relayed.settled.wait()
    if relayed.echo:
        relayed.echo.done.wait(ANSWER_SECONDS)
        return _json({"status": "Acknowledged", "allResponses": [{"status": "Acknowledged"}]})
    if seat.rules is Rules.OF_2020:
        seat.ended.wait(HANG_SECONDS)
    return _json({"status": "Acknowledged"})


def _parse(request: Request, content: bytes) -> Json:
    if request.path != "/relayMessage":
        raise ValueError(f"the only route is /relayMessage, not {request.path[:60]}")
    if request.mimetype != "application/json":
        raise ValueError("a relay must be sent as application/json")
    if len(content) > MOST_BYTES or content.count(b"{") + content.count(b"[") > MOST_NESTING:
        raise ValueError(f"a relay may have at most {MOST_BYTES:,} bytes and {MOST_NESTING} brackets")
    try:
        body = json.loads(content, parse_constant=_not_a_number)
    except ValueError:
        body = None
    if not isinstance(body, dict):
        raise ValueError("a relay must be a valid JSON object")
    return body


def _not_a_number(word: str) -> NoReturn:
    raise ValueError(word)


def _json(body: Json, status: int = 200) -> Response:
    return Response(json.dumps(body), status, mimetype="application/json")


def _sockets(listen: str) -> list[socket.socket]:
    """With no host, both loopback addresses, since Node may try either."""
    host, _, digits = listen.rpartition(":")
    if not (digits.isascii() and digits.isdigit() and len(digits) < 6 and int(digits) < 2**16):
        raise ListenError(f"--listen takes PORT or HOST:PORT, such as {DEFAULT_LISTEN}, not {listen!r}")
    port = int(digits)
    sockets: list[socket.socket] = []
    for address in ("127.0.0.1", "::1") if host in ("", "localhost") else (host.strip("[]"),):
        try:
            family = socket.AF_INET6 if ":" in address else socket.AF_INET
            sockets.append(socket.create_server((address, port), family=family))
        except OSError as error:
            if sockets and error.errno != errno.EADDRINUSE:
                break  # a machine without IPv6
            for each in sockets:
                each.close()
            reason = explain(error) if error.errno and error.errno > 0 else "unknown host"
            raise ListenError(
                f"cannot listen for the agent's messages on {listen} ({reason}). "
                "Stop any other orchestrator, or choose another --listen"
            ) from None
        port = sockets[0].getsockname()[1]
    return sockets


class _QuietHandler(WSGIRequestHandler):
    timeout = 2 * ANSWER_SECONDS  # for a sender that stops halfway

    def log(self, type: str, message: str, *args: object) -> None:
        """What matters is recorded as a breach."""
