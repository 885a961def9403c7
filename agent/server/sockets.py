"""Takes the port. Done before the slow imports, so that an early `/setUtility` waits rather than fails."""

import errno
import socket

from agent.network import explain
from agent.server.errors import StartupError

BACKLOG = 512


def listen(host: str, port: int) -> list[socket.socket]:
    """`localhost` is both loopback addresses, since Node may try either."""
    sockets: list[socket.socket] = []
    for address in ("127.0.0.1", "::1") if host == "localhost" else (host.strip("[]"),):
        family = socket.AF_INET6 if ":" in address else socket.AF_INET
        try:
            # `create_server` would pass a resolver's error off as the system's.
            place = socket.getaddrinfo(address or None, port, family, flags=socket.AI_PASSIVE)[0][4]
            sockets.append(socket.create_server(place, family=family, backlog=BACKLOG))
        except OSError as error:
            if error.errno == errno.EADDRINUSE:
                raise StartupError(
                    f"port {port} is in use, perhaps by another agent. Stop that or choose another --port"
                ) from None
            if not sockets:  # A machine without IPv6 still has its first address.
                raise StartupError(f"cannot listen on {host}:{port}: {explain(error)}") from None
        except UnicodeError:
            raise StartupError(f"cannot listen on {host}:{port}: that is not a host name") from None
        port = sockets[0].getsockname()[1]
    return sockets
