"""The page at `/` and its JSON routes under `/practice/`. The host app decides who may call them."""

import asyncio
import secrets
import time
from collections.abc import Awaitable, Callable
from decimal import Decimal
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

from pydantic import BaseModel, ConfigDict, Field, StrictBool, StrictInt, ValidationError
from quart import Blueprint, Response, request

from agent.market.practice import views
from agent.market.practice.corrections import commands_for, default_examples_path, save_correction
from agent.market.practice.round import PracticeError, PracticeRound, Settings
from agent.market.practice.views import Json
from agent.seller.strategy import Strategy
from nlu.errors import ModelError
from nlu.reading import Bid, BidType, Money

if TYPE_CHECKING:
    from nlu.reader import Reader

MAX_ROUNDS = 32
# A request for news is held this long at most, so that no connection outlasts a stopping server.
HOLD_SECONDS = 0.8
HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}
# Stated here because `mimetypes` trusts the Windows registry, which often has scripts down as plain text.
MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}


class StatusError(PracticeError):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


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
                raise StatusError(429, f"{MAX_ROUNDS} rounds are already running. End one, or wait for it.")
            del self._rounds[ended]
        key = secrets.token_urlsafe(12)
        self._rounds[key] = practice
        return key

    def get(self, key: str) -> PracticeRound:
        if key not in self._rounds:
            raise StatusError(404, "That round is gone, perhaps because the agent was restarted.")
        self._rounds[key].catch_up()
        return self._rounds[key]


def practice_blueprint(
    get_reader: Callable[[], Awaitable["Reader"]],
    *,
    strategy: Callable[[], Strategy] | None = None,
    polite: bool = False,
    examples: Path | None = None,
) -> Blueprint:
    blueprint = Blueprint("practice", __name__)
    rounds = Rounds()

    @blueprint.post("/practice/rounds")
    async def start() -> tuple[Json, int]:
        settings = Settings(**(await _body(NewRound)).model_dump(exclude_none=True))
        try:
            reader = await get_reader()
        except ModelError as error:
            raise StatusError(503, f"The language model did not load: {error}") from error
        return {"id": rounds.add(PracticeRound(reader, settings, strategy=strategy, polite=polite))}, 201

    @blueprint.post("/practice/rounds/<key>/lines/<int:number>/correction")
    async def correct(key: str, number: int) -> Json:
        lines, body = rounds.get(key).referee.lines, await _body(Correction)
        if number >= len(lines):
            raise StatusError(404, "There is no such message in this round.")
        path = (examples or default_examples_path()).absolute()
        count = save_correction(path, lines[number].message, body.to_bid())
        return {"path": str(path), "count": count, "commands": commands_for(path)}

    _add_page(blueprint)
    _add_play(blueprint, rounds)
    return blueprint


def _add_page(blueprint: Blueprint) -> None:
    @blueprint.get("/")
    @blueprint.get("/practice/static/<name>")
    async def page(name: str = "index.html") -> Response:
        if name not in _assets():
            raise StatusError(404, "There is no such file.")
        return Response(_assets()[name], mimetype=MEDIA_TYPES[Path(name).suffix])

    @blueprint.after_request
    async def add_headers(response: Response) -> Response:
        response.headers.update(HEADERS)
        return response

    @blueprint.errorhandler(PracticeError)
    async def explain(error: PracticeError) -> tuple[Json, int]:
        return {"error": str(error)}, error.status if isinstance(error, StatusError) else 400


def _add_play(blueprint: Blueprint, rounds: Rounds) -> None:
    @blueprint.get("/practice/rounds/<key>")
    async def news(key: str) -> Json:
        """The round, with the lines after the first `lines`, as soon as it differs from `revision`."""
        practice, deadline = rounds.get(key), time.monotonic() + HOLD_SECONDS
        revision, lines_seen = _count("revision"), _count("lines")
        while practice.revision == revision and time.monotonic() < deadline:
            await asyncio.sleep(0.04)
            practice.catch_up()
        return views.state(practice, lines_seen)

    @blueprint.post("/practice/rounds/<key>/messages")
    async def say(key: str) -> Json:
        rounds.get(key).say((await _body(Speech)).text)
        return {}

    @blueprint.post("/practice/rounds/<key>/confirmations/<int:number>")
    async def confirm(key: str, number: int) -> Json:
        rounds.get(key).confirm(number, agreed=(await _body(Answer)).agreed)
        return {}

    @blueprint.post("/practice/rounds/<key>/end")
    async def end(key: str) -> Json:
        await _body(Body)
        rounds.get(key).end()
        return {}

    @blueprint.get("/practice/rounds/<key>/transcript")
    async def transcript(key: str) -> Response:
        practice = rounds.get(key)
        download = {"Content-Disposition": f'attachment; filename="practice-{practice.settings.seed}.jsonl"'}
        return Response(views.transcript(practice), headers=download, mimetype="application/x-ndjson")


async def _body(model: type[B]) -> B:
    # Another site's form cannot send this media type without the browser asking leave first.
    if request.mimetype != "application/json":
        raise StatusError(415, "Send the body as application/json.")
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


@cache
def _assets() -> dict[str, bytes]:
    folder = files(__package__).joinpath("static")
    return {
        file.name: file.read_bytes() for file in folder.iterdir() if Path(file.name).suffix in MEDIA_TYPES
    }
