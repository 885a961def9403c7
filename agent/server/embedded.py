"""Runs the application under the `hypercorn` command, which tells it neither its port nor its workers."""

import inspect
import multiprocessing
import os
import signal
import sys
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, NoReturn

from hypercorn.config import Config, Sockets
from quart import Quart

from agent.server.app import build_app
from agent.server.errors import StartupError
from agent.server.guard import warn_if_exposed
from agent.server.host import Host
from agent.server.logs import log, start_logging
from agent.server.settings import Settings, checked, equipped, load_settings


def create_app(settings: Settings | None = None) -> Quart:
    """The application for `hypercorn 'agent:create_app()'`. It reads `appSettings.json` by default."""
    start_logging()
    worker = _hypercorn_locals()
    give_up = partial(_give_up, is_supervised=worker.get("shutdown_event") is not None)
    try:
        settings = checked(settings) if settings else load_settings()
        if worker:
            settings = _as_hypercorn_serves(settings, worker["config"], worker["sockets"])
        host = Host(equipped(settings, log.info))
    except StartupError as error:
        give_up(error)
    if worker:
        host.on_model_error = lambda: give_up(host.model_error)
    return build_app(host)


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
        each.listen(config.backlog)  # so that a call waits while the parts load, and is not refused
        if isinstance(address := each.getsockname(), tuple):
            settings = replace(settings, host=address[0], port=address[1])
            warn_if_exposed(settings)
    # The guard lets a page in by the name that was bound.
    return replace(settings, host=config.bind[-1].rsplit(":", 1)[0])


def _give_up(error: object, *, is_supervised: bool) -> NoReturn:
    """Hypercorn's supervisor exits with 0 when its workers fail, and on each signal that it handles."""
    print(f"Error: {error}", file=sys.stderr, flush=True)
    if is_supervised and (supervisor := multiprocessing.parent_process()) and supervisor.pid:
        with suppress(OSError):  # another worker was quicker
            os.kill(supervisor.pid, getattr(signal, "SIGUSR1", signal.SIGTERM))
    raise SystemExit(2)
