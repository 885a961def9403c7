"""Addresses and ports, for the agent's server and for ours as an orchestrator. It is quick to import."""

import errno
import logging
import os
import socket
import sys
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from nlu.errors import UserError

if TYPE_CHECKING:
    from asyncio import Event

    from quart import Quart

BACKLOG = 512


class ListenError(UserError):
    """A port cannot be opened. The message says what to change."""


def plain_url(text: str) -> str | None:
    """An address to which a route can be added, or None if the text is not one."""
    try:
        parts = urlsplit(text.strip())
        is_http = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        parts.netloc.encode("idna")
    except ValueError:
        return None
    if not is_http or "@" in parts.netloc or parts.query or parts.fragment or len(text.split()) > 1:
        return None
    return f"{parts.scheme}://{parts.netloc.lower()}{parts.path.rstrip('/')}"


def listen(host: str, port: int, option: str = "--port") -> list[socket.socket]:
    """`localhost` is both loopback addresses, since Node may try either. Raises ListenError."""
    sockets: list[socket.socket] = []
    for address in ("127.0.0.1", "::1") if host == "localhost" else (host.strip("[]"),):
        family = socket.AF_INET6 if ":" in address else socket.AF_INET
        try:
            # `create_server` would pass a resolver's error off as the system's.
            place = socket.getaddrinfo(address or None, port, family, flags=socket.AI_PASSIVE)[0][4]
            sockets.append(socket.create_server(place, family=family, backlog=BACKLOG))
        except OSError as error:
            if error.errno == errno.EADDRINUSE:
                raise ListenError(
                    f"port {port} is in use, perhaps by another agent or orchestrator. "
                    f"Stop that or choose another {option}"
                ) from None
            if not sockets:  # A machine without IPv6 still has its first address.
                raise ListenError(f"cannot listen on {host}:{port}: {explain(error)}") from None
        except UnicodeError:
            raise ListenError(f"cannot listen on {host}:{port}: that is not a host name") from None
        port = sockets[0].getsockname()[1]
    return sockets


async def serve(app: "Quart", sockets: list[socket.socket], stop: "Event") -> None:
    """Hypercorn takes the sockets over, and closes them."""
    import hypercorn.asyncio

    config = hypercorn.Config()
    config.bind = [f"fd://{each.detach()}" for each in sockets]
    config.backlog, config.graceful_timeout = BACKLOG, 1.0
    config.errorlog = logging.getLogger("hypercorn.error")
    await hypercorn.asyncio.serve(app, config, shutdown_trigger=stop.wait)


def explain(error: OSError) -> str:
    """A network error's cause. A resolver's codes, and those of Windows, mean nothing to `os.strerror`."""
    if error.errno and sys.platform != "win32" and not isinstance(error, socket.gaierror | socket.herror):
        return os.strerror(error.errno)
    return error.strerror or str(error) or "no answer in time"
