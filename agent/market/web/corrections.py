"""Lets the page's requests use the corrections one at a time, and off the event loop."""

import asyncio
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import TYPE_CHECKING, ParamSpec, TypeVar

from agent.market.practice.corrections import CorrectionsFile, default_examples_path
from agent.market.practice.views import Json

if TYPE_CHECKING:
    from agent.market.practice.tuition import Tuition
    from nlu.reader import Reader

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


class Corrections:
    def __init__(
        self, get_model: Callable[[], Awaitable["Reader"]], examples: Path | None, train_command: str | None
    ) -> None:
        self.file = CorrectionsFile((examples or default_examples_path()).absolute())
        self._get_model, self._train_command = get_model, train_command
        self._tuition: Tuition | None = None
        self._turn = asyncio.Lock()

    @property
    def problem(self) -> str | None:
        return self._tuition.problem if self._tuition else None

    async def run(
        self, work: Callable[Arguments, Result], *given: Arguments.args, **named: Arguments.kwargs
    ) -> Result:
        async with self._turn:
            return await asyncio.to_thread(work, *given, **named)

    async def reader(self) -> "Reader":
        model = await self._get_model()
        return await self.run(lambda: self._tuition_of(model).reader())

    async def view(self) -> Json:
        model = await self._get_model()
        return await self.run(lambda: self._tuition_of(model).view())

    def _tuition_of(self, model: "Reader") -> "Tuition":
        from agent.market.practice.tuition import Tuition  # It needs spaCy, which loads with the model.

        self._tuition = self._tuition or Tuition(model, self.file, self._train_command)
        return self._tuition
