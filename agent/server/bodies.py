"""JSON into and out of a route."""

import json
from typing import cast

from quart import Response, request

from agent.server.wire import Json, parse_body


async def json_body() -> Json:
    return parse_body(cast(bytes, await request.get_data()))


def json_response(content: object, status: int = 200) -> Response:
    headers = {"X-Content-Type-Options": "nosniff"}
    return Response(json.dumps(content), status, headers, content_type="application/json")


async def hang_up(response: Response) -> Response:
    """For callers that never try again.

    Hypercorn would hold each socket for 5 s, and a call that reused one just as it closed would be lost.
    """
    response.headers["Connection"] = "close"
    return response
