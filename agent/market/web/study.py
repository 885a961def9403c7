"""The page's routes during a study. A participant is known by a secret in a cookie."""

import asyncio
import secrets
import uuid
from dataclasses import dataclass, field, replace

from pydantic import StrictInt
from quart import Response, jsonify, request

from agent.market.practice import views
from agent.market.practice.errors import PracticeError
from agent.market.practice.recording import Recording
from agent.market.practice.round import PracticeRound
from agent.market.practice.study import Place, Study
from agent.market.practice.views import Json
from agent.market.web.handlers import Body, Handlers, read_body
from agent.market.web.rounds import digest

COOKIE_SECONDS = 90 * 24 * 3600


class Joining(Body):
    participant: str = ""
    number: StrictInt | None = None  # of the round that the participant means to start


class Returning(Body):
    participant: str
    code: str


@dataclass(frozen=True, kw_only=True)
class StudyHandlers(Handlers):
    """A round's key is its id, which opens nothing without the cookie."""

    study: Study
    _starting: asyncio.Lock = field(default_factory=asyncio.Lock)

    async def progress(self) -> Response:
        """The secret is given before any id is claimed, so that a lost answer cannot lose the id."""
        secret, design = request.cookies.get(self._cookie) or secrets.token_urlsafe(), self.study.design
        place = self.study.place_of(digest(secret))
        progress = {
            "rounds": len(design.seeds),
            "duration": design.duration,
            "participant": place and place.enrolment.participant,
            "begun": place.enrolment.number if place else 0,
            "running": await self._running_key(place),
        }
        response = jsonify(study=progress)
        response.set_cookie(
            self._cookie, secret, COOKIE_SECONDS, path=_cookie_path(), httponly=True, samesite="Strict"
        )
        return response

    async def leave(self) -> Response:
        await read_body(Body)
        response = jsonify({})
        response.delete_cookie(self._cookie, path=_cookie_path())
        return response

    async def come_back(self) -> Json:
        body, owner = await read_body(Returning), self._owner()
        async with self._starting:
            if self.study.place_of(owner):
                raise PracticeError("This browser is already taking part. Reload the page.", 409)
            round_id, before = self.study.place_opened_by(body.participant, body.code)
            if not (recording := await self.rounds.find(round_id, before.owner)):
                raise PracticeError("Your last round is no longer in the study's journal.", 404)
            enrolment = replace(before, owner=owner)
            await self.rounds.run(recording.hand_over, enrolment)
            self.study.record(round_id, enrolment)
        return await self._done()

    async def start(self) -> tuple[Json, int]:
        body, owner = await read_body(Joining), self._owner()
        async with self._starting:
            if key := await self._running_key(self.study.place_of(owner)):
                return {"id": key}, 200
            enrolment, settings = self.study.next_round(owner, body.participant)
            if body.number not in (None, enrolment.number):
                raise PracticeError("This screen was out of date, so no round was started.", 412)
            await self.rounds.add(key := uuid.uuid4().hex, settings, enrolment)
            self.study.record(key, enrolment)
        return {"id": key}, 201

    async def news(self, key: str) -> Json:
        enrolment = (await self._recording(key)).enrolment
        which = enrolment and {"number": enrolment.number, "of": len(enrolment.design.seeds)}
        return await super().news(key) | {"round": which}

    @property
    def _cookie(self) -> str:
        # Named for the study, since all the ports of a machine share their cookies.
        return f"study-{self.study.design.name}"

    def _owner(self) -> str:
        if secret := request.cookies.get(self._cookie):
            return digest(secret)
        raise PracticeError("The study needs a cookie to know you by. Allow cookies, then reload.", 403)

    async def _running_key(self, place: Place | None) -> str | None:
        recording = await self.rounds.find(place.round_id, place.enrolment.owner) if place else None
        return recording.id if recording and not recording.practice.referee.ended else None

    async def _recording(self, key: str) -> Recording:
        if recording := await self.rounds.find(key, digest(request.cookies.get(self._cookie, ""))):
            return recording
        raise PracticeError("That is not one of your rounds.", 404)

    async def _round(self, key: str) -> PracticeRound:
        return (await self._recording(key)).practice

    def _view(self, practice: PracticeRound, lines_seen: int) -> Json:
        return views.participant_state(practice, lines_seen)


def _cookie_path() -> str:
    return f"{request.root_path}/practice/"
