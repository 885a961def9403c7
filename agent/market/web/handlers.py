"""What the practice routes do, and the bodies that they take."""

import asyncio
import secrets
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from decimal import Decimal
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

from pydantic import BaseModel, ConfigDict, Field, StrictBool, StrictInt, ValidationError
from quart import Response, request

from agent.market.practice import views
from agent.market.practice.corrections import commands_for, default_examples_path, save_correction
from agent.market.practice.errors import PracticeError
from agent.market.practice.round import PracticeRound, Settings
from agent.market.practice.views import Json
from agent.seller.strategy import Strategy
from nlu.errors import ModelError
from nlu.reading import Bid, BidType, Money

if TYPE_CHECKING:
    from agent.market.remote.visitor import Visitor
    from nlu.reader import Reader

MAX_ROUNDS = 32
# A request for news is held this long at most, so that no connection outlasts a stopping server.
HOLD_SECONDS = 0.8


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid")


class NewRound(Body):
    duration: StrictInt | None = None
    rival: str | None = None
    seed: StrictInt | None = None


class Speech(Body):
    text: str


class Answer(Body):
    agreed: StrictBool


class Correction(Body):
    type: BidType
    quantity: dict[str, Annotated[Decimal, Field(gt=0, le=1_000_000, decimal_places=6)]] = {}
    price: Annotated[Decimal, Field(ge=0, le=1_000_000_000, decimal_places=6)] | None = None
    currency: Annotated[str, Field(pattern="^[A-Z]{3}$")] = "USD"

    def to_bid(self) -> Bid:
        return Bid(self.type, self.quantity, None if self.price is None else Money(self.price, self.currency))


B = TypeVar("B", bound=Body)


class Rounds:
    """The rounds in memory, under ids that cannot be guessed. Only an ended one is ever dropped."""

    def __init__(self) -> None:
        self._rounds: dict[str, PracticeRound] = {}

    def add(self, practice: PracticeRound) -> str:
        if len(self._rounds) >= MAX_ROUNDS:
            ended = next((key for key in self._rounds if self.get(key).referee.ended), None)
            if ended is None:
                raise PracticeError(f"{MAX_ROUNDS} rounds are already running. End one, or wait for it.", 429)
            del self._rounds[ended]
        key = secrets.token_urlsafe(12)
        self._rounds[key] = practice
        return key

    def get(self, key: str) -> PracticeRound:
        if key not in self._rounds:
            raise PracticeError("That round is gone, perhaps because the agent was restarted.", 404)
        self._rounds[key].catch_up()
        return self._rounds[key]


@dataclass(frozen=True, slots=True)
class Handlers:
    get_reader: Callable[[], Awaitable["Reader"]]
    strategy: Callable[[], Strategy] | None
    polite: bool
    examples: Path | None
    visitor: "Visitor | None" = None
    rounds: Rounds = field(default_factory=Rounds)

    async def start(self) -> tuple[Json, int]:
        settings = Settings(**(await _body(NewRound)).model_dump(exclude_none=True))
        try:
            reader = await self.get_reader()
        except ModelError as error:
            raise PracticeError(f"The language model did not load: {error}", 503) from error
        practice = PracticeRound(
            reader, settings, strategy=self.strategy, polite=self.polite, visitor=self.visitor
        )
        return {"id": self.rounds.add(practice)}, 201

    async def news(self, key: str) -> Json:
        """The round, with the lines after the first `lines`, as soon as it differs from `revision`."""
        practice, deadline = self.rounds.get(key), time.monotonic() + HOLD_SECONDS
        revision, lines_seen = _count("revision"), _count("lines")
        while practice.revision == revision and time.monotonic() < deadline:
            await asyncio.sleep(0.04)
            practice.catch_up()
        return views.state(practice, lines_seen)

    async def say(self, key: str) -> Json:
        self.rounds.get(key).say((await _body(Speech)).text)
        return {}

    async def confirm(self, key: str, number: int) -> Json:
        self.rounds.get(key).confirm(number, agreed=(await _body(Answer)).agreed)
        return {}

    async def end(self, key: str) -> Json:
        await _body(Body)
        self.rounds.get(key).end()
        return {}

    async def transcript(self, key: str) -> Response:
        practice = self.rounds.get(key)
        download = {"Content-Disposition": f'attachment; filename="practice-{practice.settings.seed}.jsonl"'}
        return Response(views.transcript(practice), headers=download, mimetype="application/x-ndjson")

    async def correct(self, key: str, number: int) -> Json:
        lines, body = self.rounds.get(key).referee.lines, await _body(Correction)
        if number >= len(lines):
            raise PracticeError("There is no such message in this round.", 404)
        path = (self.examples or default_examples_path()).absolute()
        count = save_correction(path, lines[number].message, body.to_bid())
        return {"path": str(path), "count": count, "commands": commands_for(path)}


async def _body(model: type[B]) -> B:
    # Another site's form cannot send this media type without the browser asking leave first.
    if request.mimetype != "application/json":
        raise PracticeError("Send the body as application/json.", 415)
    try:
        return model.model_validate_json(await request.get_data())
    except ValidationError as error:
        first = error.errors()[0]
        raise PracticeError(f"{'.'.join(map(str, first['loc'])) or 'The body'}: {first['msg']}.") from None


def _count(name: str) -> int:
    text = request.args.get(name, "0")
    if not (text.isascii() and text.isdigit() and len(text) < 10):
        raise PracticeError(f"{name} must be a whole number.")
    return int(text)
