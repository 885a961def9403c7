"""Posts replies to the orchestrator and says what its answer proves.

It speaks HTTP through h11, which Hypercorn has loaded already, and costs far less than a full client.
"""

import asyncio
import json
import ssl
import sys
from collections.abc import Callable
from enum import Enum, auto
from functools import cache
from typing import Any
from urllib.parse import quote, urlsplit

import h11

from agent.network import explain
from agent.server.wire import Json

CONNECT_SECONDS = 1.0
OFFER_SECONDS = 20.0
# The orchestrator holds an Accept open for as long as the buyer looks at the confirmation.
ACCEPT_SECONDS = 900.0
MOST_READ = 1 << 20
MOVED_ON = "the conversation has moved on"
# Windows takes seconds to give up on one of `localhost`'s two addresses, so both are tried together.
_RACE: dict[str, Any] = {"happy_eyeballs_delay": 0.1} if sys.platform == "win32" else {}


@cache
def _tls_context() -> ssl.SSLContext:
    return ssl.create_default_context()


def _why_unreachable(error: OSError | UnicodeError) -> str:
    if isinstance(error, ssl.SSLCertVerificationError):
        return f"its certificate is not trusted ({error.verify_message}); SSL_CERT_FILE names one to trust"
    if isinstance(error, ssl.SSLError):
        return f"the TLS handshake failed ({error.reason}); it may be serving plain http"
    return explain(error) if isinstance(error, OSError) else "that is not a host name"


class RelayResult(Enum):
    DELIVERED = auto()
    NOT_SENT = auto()  # nothing was written, so it is safe to send again
    NO_VERDICT = auto()  # a refusal looks like this, and `/receiveRejection` then says why
    ERROR = auto()  # it may have arrived


class Relay:
    """A new connection each time: a failure on a reused one would not tell whether the message arrived."""

    def __init__(self, orchestrator: str, is_wanted: Callable[[], bool] = lambda: True) -> None:
        """`is_wanted` is asked last of all, since a round can end while we connect."""
        self._is_wanted = is_wanted
        self.url = f"{orchestrator}/relayMessage"
        self._parts = urlsplit(self.url)
        self._tls = _tls_context() if self._parts.scheme == "https" else None

    async def send(self, message: Json) -> tuple[RelayResult, str]:
        host, port = self._parts.hostname, self._parts.port or (443 if self._tls else 80)
        try:
            async with asyncio.timeout(CONNECT_SECONDS):
                reader, writer = await asyncio.open_connection(host, port, ssl=self._tls, **_RACE)
        except (OSError, UnicodeError) as error:
            return (
                RelayResult.NOT_SENT,
                f"cannot reach the orchestrator at {self.url}: {_why_unreachable(error)}",
            )
        if not self._is_wanted():
            writer.close()
            return RelayResult.NOT_SENT, MOVED_ON
        closing = message.get("bid", {}).get("type") == "Accept"
        try:
            async with asyncio.timeout(ACCEPT_SECONDS if closing else OFFER_SECONDS):
                status, body = await self._post(reader, writer, json.dumps(message).encode())
        except (OSError, h11.ProtocolError) as error:
            return RelayResult.ERROR, f"no answer from the orchestrator ({type(error).__name__})"
        finally:
            writer.close()
        if status != 200:
            return RelayResult.ERROR, f"the orchestrator answered {status}"
        return RelayResult.DELIVERED if b'"allResponses"' in body else RelayResult.NO_VERDICT, ""

    async def _post(
        self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter, content: bytes
    ) -> tuple[int, bytes]:
        headers = [
            ("Host", self._parts.netloc),
            ("Content-Type", "application/json"),
            ("Content-Length", str(len(content))),
            ("Connection", "close"),
        ]
        http = h11.Connection(h11.CLIENT)
        head = h11.Request(method="POST", target=quote(self._parts.path, safe="/%"), headers=headers)
        writer.write(
            b"".join(http.send(part) or b"" for part in (head, h11.Data(content), h11.EndOfMessage()))
        )
        status, body = 0, b""
        while not isinstance(event := http.next_event(), h11.EndOfMessage) and len(body) < MOST_READ:
            if event is h11.NEED_DATA:
                http.receive_data(await reader.read(65536))
            elif isinstance(event, h11.Response):
                status = event.status_code
            elif isinstance(event, h11.Data):
                body += event.data
            elif not isinstance(event, h11.InformationalResponse):
                raise ConnectionError
        return status, body
