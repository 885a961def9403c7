"""Runs the application under Hypercorn, whether we start Hypercorn or it starts us."""

import asyncio
import errno
import inspect
import logging
import os
import signal
import socket
from dataclasses import replace

from hypercorn.asyncio import serve
from hypercorn.config import Config
from quart import Quart

from agent.server.app import build_app
from agent.server.errors import StartupError
from agent.server.guard import is_loopback
from agent.server.host import Host
from agent.server.logs import log, start_logging
from agent.server.settings import Settings, load_settings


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


def _listen(host: str, port: int) -> list[socket.socket]:
    """`localhost` is both loopback addresses, since Node may try either."""
    sockets: list[socket.socket] = []
    for address in ("127.0.0.1", "::1") if host == "localhost" else (host.strip("[]"),):
        family = socket.AF_INET6 if ":" in address else socket.AF_INET
        try:
            sockets.append(socket.create_server((address, port), family=family, backlog=512))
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


def run(settings: Settings) -> None:
    """Serve until interrupted. The port is taken first, so a second agent never opens the first's journal."""
    start_logging()
    sockets = _listen(settings.host, settings.port)
    host = Host(settings := replace(settings, port=sockets[0].getsockname()[1]))
    config = Config()
    config.bind = [f"fd://{each.detach()}" for each in sockets]
    config.backlog, config.graceful_timeout = 512, 1.0
    config.errorlog = logging.getLogger("hypercorn.error")
    app = build_app(host)
    _warn_if_exposed(settings)
    name = "localhost" if settings.host in ("0.0.0.0", "::") else settings.host.strip("[]")
    address = f"http://{f'[{name}]' if ':' in name else name}:{settings.port}/"
    log.info("%s is listening on %s and relaying to %s", settings.name, address, settings.orchestrator)
    if settings.practice:
        log.info("open %s to haggle with it", address)
    asyncio.run(_serve(app, config, host))
    if host.model_error:
        raise StartupError(host.model_error)


async def _serve(app: Quart, config: Config, host: Host) -> None:
    stop, loop = asyncio.Event(), asyncio.get_running_loop()
    host.on_model_error = stop.set
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: loop.call_soon_threadsafe(stop.set))
    await serve(app, config, shutdown_trigger=stop.wait)
