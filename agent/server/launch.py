"""Starts Hypercorn on the application."""

import asyncio
import socket
import sys
from dataclasses import replace

from quart import Quart

from agent.journal.store import journal_folder
from agent.network import serve
from agent.server.app import build_app
from agent.server.errors import StartupError
from agent.server.guard import is_loopback, warn_if_exposed
from agent.server.host import Host
from agent.server.logs import log, start_logging
from agent.server.settings import Settings
from agent.server.signals import on_stop_signal

MANAGED_JOURNAL = "journal-managed.sqlite3"


def _announce(settings: Settings) -> None:
    own_name = socket.gethostname() if settings.study else "localhost"
    name = own_name if settings.host in ("0.0.0.0", "::") else settings.host.strip("[]")
    address = f"http://{f'[{name}]' if ':' in name else name}:{settings.port}/"
    if settings.study:
        alone = " on this machine; --host 0.0.0.0 lets in others" if is_loopback(settings.host) else ""
        log.info("participants open %s%s", address, alone)
        return
    warn_if_exposed(settings)
    log.info("%s is listening on %s and relaying to %s", settings.name, address, settings.orchestrator)
    if settings.practice:
        log.info("open %s to haggle with it", address)


def run(settings: Settings, sockets: list[socket.socket]) -> None:
    """Serve on sockets that are already listening, until interrupted."""
    start_logging()
    if settings.round_id is not None and settings.journal == "default":
        # The competition manager picks a new port for each round, which would leave a file for each.
        settings = replace(settings, journal=journal_folder() / MANAGED_JOURNAL)
    host = Host(settings := replace(settings, port=sockets[0].getsockname()[1]))
    app = build_app(host)
    _announce(settings)
    # The journal's and the loader's threads hand the interpreter back sooner.
    sys.setswitchinterval(0.001)
    if sys.platform == "win32":
        asyncio.run(_serve(app, sockets, host))
    else:
        import uvloop

        uvloop.run(_serve(app, sockets, host))
    if host.model_error:
        raise StartupError(host.model_error)


async def _serve(app: Quart, sockets: list[socket.socket], host: Host) -> None:
    stop, loop = asyncio.Event(), asyncio.get_running_loop()
    host.on_model_error = stop.set
    with on_stop_signal(lambda: loop.call_soon_threadsafe(stop.set)):
        await serve(app, sockets, stop)
