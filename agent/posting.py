"""Posts JSON to an orchestrator or an agent, and tells a call that never left from one with no answer."""

import json
import ssl
from collections.abc import Callable
from functools import cache
from typing import Any

import httpx

from agent.network import explain

MOST_READ = 1 << 20
# An answer is not unpacked, so the limit on its size holds.
_HEADERS = {"Content-Type": "application/json", "Accept-Encoding": "identity", "Connection": "close"}
_tls_context = cache(ssl.create_default_context)


class NotSentError(Exception):
    """Nothing was written, so it is safe to send again."""


class NoAnswerError(Exception):
    """The call may have arrived."""


class NotHttpError(NoAnswerError):
    """Something came back that is no answer."""


async def post(
    url: str,
    body: dict[str, Any],
    *,
    connect_seconds: float | None = None,
    on_connected: Callable[[], object] = lambda: None,
    on_sent: Callable[[], object] = lambda: None,
) -> tuple[int, bytes]:
    """The status and the content, however long they take. `on_connected` may raise, to send nothing.

    A new connection each time: a failure on a reused one would not tell whether the call arrived.
    """
    has_begun = False

    async def follow(step: str, _: object) -> None:
        nonlocal has_begun
        if step == "http11.send_request_headers.started":
            on_connected()
            has_begun = True
        elif step == "http11.send_request_body.complete":
            on_sent()

    timeout = httpx.Timeout(None, connect=connect_seconds)
    try:
        async with (
            httpx.AsyncClient(
                headers=_HEADERS, timeout=timeout, verify=_tls_context(), trust_env=False
            ) as http,
            http.stream("POST", url, content=json.dumps(body), extensions={"trace": follow}) as response,
        ):
            content = b""
            async for part in response.aiter_raw():
                if len(content := content + part) >= MOST_READ:
                    break
            return response.status_code, content
    except (httpx.TransportError, httpx.InvalidURL, OSError, UnicodeError) as error:
        if not has_begun:
            raise NotSentError(_cause_of(error)) from None
        # httpx has one class for rubbish and for a peer that hangs up.
        is_rubbish = isinstance(error, httpx.RemoteProtocolError) and "disconnected" not in str(error)
        raise (NotHttpError if is_rubbish else NoAnswerError)(_cause_of(error)) from None


def _cause_of(error: BaseException) -> str:
    """httpx says only that all attempts failed, and has the system's reason some layers down."""
    if isinstance(error, httpx.TimeoutException):
        return "no answer in time"
    if isinstance(error, httpx.InvalidURL | UnicodeError):
        return "that is not a host name"
    if isinstance(error, ssl.SSLCertVerificationError):
        return f"its certificate is not trusted ({error.verify_message}); SSL_CERT_FILE names one to trust"
    if isinstance(error, ssl.SSLError):
        return f"the TLS handshake failed ({error.reason}); it may be serving plain http"
    if isinstance(error, OSError) and error.errno:
        return explain(error)
    inner = error.exceptions[0] if isinstance(error, ExceptionGroup) else error.__cause__ or error.__context__
    return _cause_of(inner) if inner else str(error)[:200] or "the connection was closed"
