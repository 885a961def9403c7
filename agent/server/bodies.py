"""JSON into and out of a route."""

import gzip
import json
import zlib
from io import BytesIO
from typing import cast

from quart import Response, request

from agent.server import limits
from agent.server.errors import RequestError
from agent.server.wire import Json, parse_body


async def json_body() -> Json:
    return parse_body(await unpacked_body())


async def unpacked_body() -> bytes:
    """IBM's SDKs gzip theirs when asked to. No more of it is unpacked than the limit allows."""
    content = cast(bytes, await request.get_data())
    if request.headers.get("Content-Encoding", "").lower() != "gzip":
        return content
    try:
        content = gzip.GzipFile(fileobj=BytesIO(content)).read(limits.BODY_BYTES + 1)
    except (OSError, EOFError, zlib.error):
        raise RequestError(400, "not valid gzip, though Content-Encoding says so", "body") from None
    if len(content) > limits.BODY_BYTES:
        raise RequestError(
            413, f"the body size is limited to {limits.BODY_BYTES} bytes when unpacked", "body"
        )
    return content


def json_response(content: object, status: int = 200) -> Response:
    headers = {"X-Content-Type-Options": "nosniff"}
    return Response(json.dumps(content), status, headers, content_type="application/json")


async def hang_up(response: Response) -> Response:
    """For callers that never try again.

    Hypercorn would hold each socket for 5 s, and a call that reused one just as it closed would be lost.
    """
    response.headers["Connection"] = "close"
    return response
