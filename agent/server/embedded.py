"""Runs the application under the `hypercorn` command, which tells it neither its port nor its workers."""

import inspect
import multiprocessing
import os
import signal
import sys
from contextlib import suppress
from dataclasses import replace
from typing import Any, NoReturn

from hypercorn.config import Config, Sockets
from quart import Quart

from agent.server.app import build_app
from agent.server.errors import StartupError
from agent.server.guard import warn_if_exposed
from agent.server.host import Host
from agent.server.logs import start_logging
from agent.server.settings import Settings, load_settings


def create_app(settings: Settings | None = None) -> Quart:
    """The application for `hypercorn 'agent:create_app()'`. It reads `appSettings.json` by default."""
    start_logging()
    worker = _hypercorn_locals()
    try:
        settings = settings or load_settings()
        if worker:
            settings = _as_hypercorn_serves(settings, worker["config"], worker["sockets"])
    except StartupError as error:
        _give_up(error, is_supervised=worker.get("shutdown_event") is not None)
    return build_app(Host(settings))


def _hypercorn_locals() -> dict[str, Any]:
    """Those of Hypercorn's function that is loading us, if one is."""
    frame = inspect.currentframe()
    while frame and not isinstance(frame.f_locals.get("sockets"), Sockets):
        frame = frame.f_back
    return dict(frame.f_locals) if frame else {}


def _as_hypercorn_serves(settings: Settings, config: Config, sockets: Sockets) -> Settings:
    if config.workers > 1:
        raise StartupError(
            f"humaine-agent needs exactly one worker, not {config.workers}: "
            "workers share no memory, so each would hold only part of a round. Leave out --workers"
        )
    # A bind may leave out its port, or be a file descriptor, so the sockets are asked.
    for each in (*sockets.insecure_sockets, *sockets.secure_sockets):
        if isinstance(address := each.getsockname(), tuple):
            settings = replace(settings, host=address[0], port=address[1])
            warn_if_exposed(settings)
    # The guard lets a page in by the name that was bound.
    return replace(settings, host=config.bind[-1].rsplit(":", 1)[0])


def _give_up(error: StartupError, *, is_supervised: bool) -> NoReturn:
    """Hypercorn's supervisor exits with 0 when its workers fail, and on each signal that it handles."""
    print(f"Error: {error}", file=sys.stderr, flush=True)
    if is_supervised and (supervisor := multiprocessing.parent_process()) and supervisor.pid:
        with suppress(OSError):  # another worker was quicker
            os.kill(supervisor.pid, getattr(signal, "SIGUSR1", signal.SIGTERM))
    raise SystemExit(2)
