"""What the practice routes do, and the bodies that they take."""

import asyncio
import secrets
import time
from dataclasses import dataclass
from decimal import Decimal
from typing import Annotated, ClassVar, TypeVar

from pydantic import BaseModel, ConfigDict, Field, StrictBool, StrictInt, ValidationError
from quart import Response, jsonify, request

from agent.market.practice import views
from agent.market.practice.errors import PracticeError
from agent.market.practice.round import PracticeRound, Settings
from agent.market.practice.views import Json
from agent.market.web.corrections import Corrections
from agent.market.web.rounds import Rounds, digest
from agent.seller.protocol import Message
from nlu.reading import Bid, BidType, Money, Reading

# A request for news is held this long at most, so that no connection outlasts a stopping server.
HOLD_SECONDS = 0.8


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid")
    problems: ClassVar[dict[str, str]] = {}  # what to say of a field that a person fills in


class NewRound(Body):
    duration: StrictInt | None = None
    rival: str | None = None
    seed: StrictInt | None = None


class Speech(Body):
    text: str


class Answer(Body):
    agreed: StrictBool


class Correction(Body):
    problems: ClassVar[dict[str, str]] = {
        "type": "Choose what type of message it is.",
        "quantity": "An amount must be over 0 and at most a million, with up to 6 decimals.",
        "price": "The price must be from 0 to a billion, with up to 6 decimals.",
        "currency": "The currency must be a code of three capital letters, such as USD.",
    }

    type: BidType
    quantity: dict[str, Annotated[Decimal, Field(gt=0, le=1_000_000, decimal_places=6)]] = {}
    price: Annotated[Decimal, Field(ge=0, le=1_000_000_000, decimal_places=6)] | None = None
    currency: Annotated[str, Field(pattern="^[A-Z]{3}$")] | None = None

    def to_bid(self, shops_currency: str) -> Bid:
        price = None if self.price is None else Money(self.price, self.currency or shops_currency)
        return Bid(self.type, self.quantity, price)


B = TypeVar("B", bound=Body)


@dataclass(frozen=True)
class Handlers:
    rounds: Rounds
    corrections: Corrections

    async def progress(self) -> Response:
        return jsonify(study=None)

    async def start(self) -> tuple[Json, int]:
        settings = Settings(**(await read_body(NewRound)).model_dump(exclude_none=True))
        key = secrets.token_urlsafe(12)
        await self.rounds.add(digest(key), settings)
        return {"id": key}, 201

    async def news(self, key: str) -> Json:
        """The round, with the lines after the first `lines`, as soon as it differs from `revision`."""
        practice, deadline = await self._round(key), time.monotonic() + HOLD_SECONDS
        revision, lines_seen = _count("revision"), _count("lines")
        while practice.revision == revision and time.monotonic() < deadline:
            await asyncio.sleep(0.04)
            await self.rounds.run(practice.catch_up)
        state = await self.rounds.run(self._view, practice, lines_seen)
        await self.rounds.flush()  # so that a restart knows of all that the buyer has seen
        return state

    async def say(self, key: str) -> Json:
        practice, speech = await self._round(key), await read_body(Speech)
        await self.rounds.run(practice.say, speech.text, await self.rounds.reader())
        problem = self.corrections.problem
        return await self._done() | ({"warning": problem} if problem else {})

    async def confirm(self, key: str, number: int) -> Json:
        practice, answer = await self._round(key), await read_body(Answer)
        await self.rounds.run(practice.confirm, number, agreed=answer.agreed)
        return await self._done()

    async def end(self, key: str) -> Json:
        await read_body(Body)
        await self.rounds.run((await self._round(key)).end)
        return await self._done()

    async def transcript(self, key: str) -> Response:
        practice = await self._round(key)
        text = await self.rounds.run(views.transcript, practice)
        return _download(text, f"practice-{practice.settings.seed}.jsonl")

    async def dialogue(self, key: str) -> Response:
        practice = await self._round(key)
        from agent.market.practice.dialogue import as_dialogue  # It needs spaCy, which a round has loaded.

        if not (text := await self.rounds.run(as_dialogue, practice)):
            raise PracticeError("Nothing has been answered yet.", 404)
        return _download(text, f"dialogue-{practice.settings.seed}.jsonl")

    async def correct(self, key: str, number: int) -> Json:
        practice, body = await self._round(key), await read_body(Correction)
        message, reading = await self.rounds.run(_as_heard, practice, number)
        right = body.to_bid(practice.shop.currency)
        await self.corrections.run(self.corrections.file.save, message, reading, right, practice.shop)
        return await self.corrections.view()

    async def correction(self, key: str, number: int) -> Json:
        message, reading = await self.rounds.run(_as_heard, await self._round(key), number)
        case = await self.corrections.run(self.corrections.file.case_for, message, reading.scene)
        return {"saved": case and case.bid_json()}

    async def list_corrections(self) -> Json:
        return await self.corrections.view()

    async def remove_correction(self, case_id: str) -> Json:
        await read_body(Body)
        await self.corrections.run(self.corrections.file.remove, case_id)
        return await self.corrections.view()

    async def _round(self, key: str) -> PracticeRound:
        if recording := await self.rounds.find(digest(key)):
            return recording.practice
        raise PracticeError("That round is gone: it is not in this agent's journal.", 404)

    def _view(self, practice: PracticeRound, lines_seen: int) -> Json:
        return views.state(practice, lines_seen)

    async def _done(self) -> Json:
        await self.rounds.flush()
        return {}


def _as_heard(practice: PracticeRound, number: int) -> tuple[Message, Reading]:
    """A line of the buyer's comes with the conversation that our seller read it in."""
    if number >= len(practice.referee.lines):
        raise PracticeError("There is no such message in this round.", 404)
    line = practice.referee.lines[number]
    return line.message, practice.followed.get(number) or line.reading


def _download(text: str, name: str) -> Response:
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return Response(text, headers=headers, mimetype="application/x-ndjson")


async def read_body(model: type[B]) -> B:
    # Another site's form cannot send this media type without the browser asking leave first.
    if request.mimetype != "application/json":
        raise PracticeError("Send the body as application/json.", 415)
    try:
        return model.model_validate_json(await request.get_data())
    except ValidationError as error:
        first = error.errors()[0]
        field = [str(part) for part in first["loc"]] or ["The body"]
        raise PracticeError(model.problems.get(field[0], f"{'.'.join(field)}: {first['msg']}.")) from None


def _count(name: str) -> int:
    text = request.args.get(name, "0")
    if not (text.isascii() and text.isdigit() and len(text) < 10):
        raise PracticeError(f"{name} must be a whole number.")
    return int(text)
