"""Stands in for Watson Assistant. Nothing is kept between calls, and no key or token is looked at."""

import time

from quart import Blueprint, Response, request

from agent.server import limits
from agent.server import watson_wire as watson
from agent.server.bodies import hang_up, json_body, json_response, unpacked_body
from agent.server.errors import RequestError
from agent.server.host import Host
from agent.server.wire import checked
from nlu.reading import Reading


def watson_routes(host: Host) -> Blueprint:
    routes = Blueprint("watson", __name__)
    routes.after_request(hang_up)

    @routes.before_request
    async def check_limits() -> None:
        await unpacked_body()  # refuses an oversized body, also where it is not used
        for name, value in (request.view_args or {}).items():
            if len(value) > limits.ID_LENGTH:
                raise RequestError(400, f"An id should have at most {limits.ID_LENGTH} characters", name)

    async def read(text: str | None) -> Reading:
        # With no catalogue: a round that this process happens to play is none of the caller's business.
        return await host.read(text or "")

    @routes.post(watson.TOKEN)
    async def token() -> Response:
        return json_response(watson.token(int(time.time())))

    @routes.post(watson.V1_MESSAGE)
    async def v1_message(**_: str) -> Response:
        asked = checked(watson.V1Message, await json_body())
        return json_response(watson.v1_reply(asked, await read(asked.input.text)))

    @routes.post(watson.V1_BULK)
    @routes.post(watson.V2_BULK)
    async def bulk_classify(**_: str) -> Response:
        asked = checked(watson.Bulk, await json_body())
        # One at a time, so that other callers take turns with a long list.
        return json_response(watson.bulk_reply([await read(each.text) for each in asked.input]))

    async def create_session(**_: str) -> Response:
        return json_response({"session_id": watson.new_id()}, 201)

    async def delete_session(**_: str) -> Response:
        return json_response({})

    async def v2_message(session_id: str | None = None, **_: str) -> Response:
        asked = checked(watson.V2Message, await json_body())
        return json_response(watson.v2_reply(asked, await read(asked.input.text), session_id))

    for assistant in watson.ASSISTANTS:
        routes.post(assistant + watson.SESSIONS)(create_session)
        routes.delete(assistant + watson.SESSION)(delete_session)
        routes.post(assistant + watson.SESSION + watson.MESSAGE)(v2_message)
        routes.post(assistant + watson.MESSAGE)(v2_message)
    return routes
