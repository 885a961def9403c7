"""Runs the application under Hypercorn, whether we start Hypercorn or it starts us."""

import asyncio
import inspect
import logging
import signal
import socket
import sys
from dataclasses import replace

from hypercorn.asyncio import serve
from hypercorn.config import Config
from quart import Quart

from agent.server.app import build_app
from agent.server.errors import StartupError
from agent.server.guard import is_loopback
from agent.server.host import Host
from agent.server.journal.store import journal_folder
from agent.server.logs import log, start_logging
from agent.server.settings import Settings, load_settings
from agent.server.sockets import BACKLOG

MANAGED_JOURNAL = "journal-managed.sqlite3"


def create_app(settings: Settings | None = None) -> Quart:
    """The application for `hypercorn 'agent:create_app()'`. It reads `appSettings.json` by default."""
    start_logging()
    try:
        settings = settings or load_settings()
        if config := _hypercorn_config():
            settings = _as_hypercorn_serves(settings, config)
    except StartupError as error:
        raise SystemExit(f"Error: {error}") from None
    return build_app(Host(settings))


def _hypercorn_config() -> Config | None:
    """Hypercorn tells an application neither its port nor its workers, so we look in its own frames."""
    frame = inspect.currentframe()
    while frame and not isinstance(frame.f_locals.get("config"), Config):
        frame = frame.f_back
    return frame.f_locals["config"] if frame else None


def _as_hypercorn_serves(settings: Settings, config: Config) -> Settings:
    if config.workers > 1:
        raise StartupError(
            f"humaine-agent needs exactly one worker, not {config.workers}: "
            "workers share no memory, so each would hold only part of a round. Leave out --workers"
        )
    for bind in config.bind:
        host, _, port = bind.rpartition(":")
        if port.isdigit():
            settings = replace(settings, host=host, port=int(port))
            _warn_if_exposed(settings)
    return settings


def _warn_if_exposed(settings: Settings) -> None:
    if not is_loopback(settings.host) and not settings.allow_from:
        log.warning(
            "warning: listening on %s, where anyone who can reach it may read and replace the agent's costs. "
            "Limit the callers with `humaine-agent serve --allow-from ADDRESS`",
            settings.host,
        )


def _announce(settings: Settings) -> None:
    own_name = socket.gethostname() if settings.study else "localhost"
    name = own_name if settings.host in ("0.0.0.0", "::") else settings.host.strip("[]")
    address = f"http://{f'[{name}]' if ':' in name else name}:{settings.port}/"
    if settings.study:
        alone = " on this machine; --host 0.0.0.0 lets in others" if is_loopback(settings.host) else ""
        log.info("participants open %s%s", address, alone)
        return
    _warn_if_exposed(settings)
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
    config = Config()
    config.bind = [f"fd://{each.detach()}" for each in sockets]
    config.backlog, config.graceful_timeout = BACKLOG, 1.0
    config.errorlog = logging.getLogger("hypercorn.error")
    app = build_app(host)
    _announce(settings)
    # The journal's and the loader's threads hand the interpreter back sooner.
    sys.setswitchinterval(0.001)
    if sys.platform == "win32":
        asyncio.run(_serve(app, config, host))
    else:
        import uvloop

        uvloop.run(_serve(app, config, host))
    if host.model_error:
        raise StartupError(host.model_error)


async def _serve(app: Quart, config: Config, host: Host) -> None:
    stop, loop = asyncio.Event(), asyncio.get_running_loop()
    host.on_model_error = stop.set
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: loop.call_soon_threadsafe(stop.set))
    await serve(app, config, shutdown_trigger=stop.wait)
