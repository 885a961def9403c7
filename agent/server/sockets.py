"""Takes the port. Done before the slow imports, so that an early `/setUtility` waits rather than fails."""

import errno
import os
import socket

from agent.server.errors import StartupError

BACKLOG = 512


def listen(host: str, port: int) -> list[socket.socket]:
    """`localhost` is both loopback addresses, since Node may try either."""
    sockets: list[socket.socket] = []
    for address in ("127.0.0.1", "::1") if host == "localhost" else (host.strip("[]"),):
        family = socket.AF_INET6 if ":" in address else socket.AF_INET
        try:
            sockets.append(socket.create_server((address, port), family=family, backlog=BACKLOG))
        except OSError as error:
            if error.errno == errno.EADDRINUSE:
                raise StartupError(
                    f"port {port} is in use, perhaps by another agent. Stop that or choose another --port"
                ) from None
            if not sockets:  # A machine without IPv6 still has its first address.
                reason = os.strerror(error.errno) if error.errno and error.errno > 0 else "unknown host"
                raise StartupError(f"cannot listen on {host}:{port}: {reason}") from None
        port = sockets[0].getsockname()[1]
    return sockets
