"""The page's routes during a study. A participant is known by a secret in a cookie."""

import asyncio
import secrets
from dataclasses import dataclass, field

from quart import Response, jsonify, request

from agent.market.practice import views
from agent.market.practice.entry import Enrolment
from agent.market.practice.errors import PracticeError
from agent.market.practice.round import PracticeRound
from agent.market.practice.study import Study
from agent.market.practice.views import Json
from agent.market.web.handlers import Body, Handlers, read_body
from agent.market.web.rounds import digest

COOKIE_SECONDS = 90 * 24 * 3600


class Joining(Body):
    participant: str = ""


@dataclass(frozen=True, kw_only=True)
class StudyHandlers(Handlers):
    study: Study
    _starting: asyncio.Lock = field(default_factory=asyncio.Lock)

    async def progress(self) -> Response:
        """The secret is given before any id is claimed, so that a lost answer cannot lose the id."""
        secret, design = request.cookies.get(self._cookie) or secrets.token_urlsafe(), self.study.design
        newest = self.study.newest(digest(secret))
        progress = {
            "rounds": len(design.seeds),
            "duration": design.duration,
            "participant": newest and newest.participant,
            "begun": newest.number if newest else 0,
            "running": await self._running_key(secret, newest),
        }
        response = jsonify(study=progress)
        response.set_cookie(
            self._cookie, secret, COOKIE_SECONDS, path="/practice/", httponly=True, samesite="Strict"
        )
        return response

    async def leave(self) -> Response:
        await read_body(Body)
        response = jsonify({})
        response.delete_cookie(self._cookie, path="/practice/")
        return response

    async def start(self) -> tuple[Json, int]:
        typed_id, secret = (await read_body(Joining)).participant, request.cookies.get(self._cookie)
        if not secret:
            raise PracticeError("The study needs a cookie to know you by. Allow cookies, then reload.", 403)
        async with self._starting:
            if key := await self._running_key(secret, self.study.newest(digest(secret))):
                return {"id": key}, 200
            enrolment, settings = self.study.next_round(digest(secret), typed_id)
            await self.rounds.add(key := _key(secret, enrolment), settings, enrolment)
            self.study.record(enrolment)
        return {"id": key}, 201

    @property
    def _cookie(self) -> str:
        # Named for the study, since all the ports of a machine share their cookies.
        return f"study-{self.study.design.name}"

    async def _running_key(self, secret: str, newest: Enrolment | None) -> str | None:
        if newest is None:
            return None
        practice = await self.rounds.find(key := _key(secret, newest), newest.owner)
        return key if practice and not practice.referee.ended else None

    async def _round(self, key: str) -> PracticeRound:
        if practice := await self.rounds.find(key, digest(request.cookies.get(self._cookie, ""))):
            return practice
        raise PracticeError("That is not one of your rounds.", 404)

    def _view(self, practice: PracticeRound, lines_seen: int) -> Json:
        return views.participant_state(practice, lines_seen)


def _key(secret: str, enrolment: Enrolment) -> str:
    """Derived, so that a participant who comes back can be led to the round though no key is stored."""
    return digest(f"round {enrolment.number} of {enrolment.design.name} for {secret}")
