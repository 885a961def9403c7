"""Retrains from the page's corrections in a child process, and gives new practice rounds the result."""

import asyncio
import json
import os
import subprocess
import sys
from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from agent.market.practice.corrections import command_line, default_examples_path
from agent.market.practice.errors import PracticeError
from nlu.errors import ModelError

if TYPE_CHECKING:
    from nlu.reader import Reader

# -P keeps a folder called "agent" in the working folder from standing in for ours.
_COMMAND = (sys.executable, "-P", "-c", "from agent.cli import main; main()")
_NICENESS = 10  # a competition round on the same machine comes first


class Retraining:
    """One at a time. `served` is the agent's own model, which competition rounds keep."""

    def __init__(
        self, get_reader: Callable[[], Awaitable["Reader"]], examples: Path | None, served: Path | None = None
    ) -> None:
        self.status: dict[str, Any] = {"state": "idle"}
        self._get_served_reader = get_reader
        self.examples = (examples or default_examples_path()).absolute()
        self.served = served
        self._reader: Reader | None = None
        self._child: subprocess.Popen[str] | None = None
        self._task: asyncio.Task[None] | None = None

    async def reader(self) -> "Reader":
        return self._reader or await self._get_served_reader()

    def start(self) -> None:
        if self.status["state"] == "running":
            raise PracticeError("Training is already under way. Try again when it has finished.", 409)
        if not self.examples.is_file():
            raise PracticeError("There are no corrections to train with yet.")
        out = self._destination()
        # A user's own model does not say what it was made from, so the corrections go onto it.
        onto = ("--onto", str(self.served)) if self.served else ()
        try:
            self._child = child = subprocess.Popen(
                [*_COMMAND, "train", "--from", str(self.examples), *onto, "--out", str(out), "--json"],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                encoding="utf-8",
                errors="replace",
                env=os.environ | {"PYTHONIOENCODING": "utf-8"},
            )
        except OSError as error:
            raise PracticeError(f"Training could not be started: {error.strerror}.", 500) from None
        if sys.platform != "win32":
            with suppress(OSError):
                os.setpriority(os.PRIO_PROCESS, child.pid, _NICENESS)
        self.status = {"state": "running", "stage": "Starting"}
        self._task = asyncio.create_task(asyncio.to_thread(self._follow, child, out))

    async def stop(self) -> None:
        if self._child and self._task:
            self._child.terminate()
            await self._task

    def _destination(self) -> Path:
        """Never the served model, which the agent would otherwise lose at its next start."""
        out = self.examples.with_name(f"{self.examples.stem}-model")
        return (
            out.with_name(f"{out.name}-2") if self.served and self.served.resolve() == out.resolve() else out
        )

    def _follow(self, child: "subprocess.Popen[str]", out: Path) -> None:
        from nlu.reader import Reader

        news: dict[str, Any] = {}
        problem = "it was stopped"
        with child:
            for line in child.stdout or ():
                if line.startswith('{"') and line.endswith("}\n"):
                    news = json.loads(line)
                    self.status = {"state": "running", "stage": "Loading the model"} | news
                else:
                    problem = line.strip().removeprefix("Error: ") or problem
        try:
            if child.returncode:
                raise ModelError(problem)
            self._reader = Reader.load(out)
        except ModelError as error:
            self.status = {"state": "failed", "error": f"Training failed, so the model is unchanged: {error}"}
        else:
            self.status = news | {"state": "done", "serve": command_line("serve", "--model", str(out))}
