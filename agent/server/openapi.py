"""The OpenAPI document, from the models of the requests and the replies."""

import re
from collections.abc import Iterator
from functools import cache, partial
from importlib.metadata import version
from typing import Any, NamedTuple

from pydantic import TypeAdapter

from agent.server import limits, replies
from agent.server import watson_wire as watson
from agent.server.replies import Acknowledged, Error, Failed
from agent.server.wire import ChatMessage, InRound, Json, Rejection, RoundStart, Utility


class Route(NamedTuple):
    path: str
    summary: str
    reply: Any
    body: Any = None
    method: str = "post"
    query: tuple[str, ...] = ()
    status: str = "200"
    error: Any = Error


def _agent_routes() -> Iterator[Route]:
    get = partial(Route, method="get")
    classify = "/classifyMessage", "Intents and entities, as Watson Assistant gives them."
    yield Route(
        "/setUtility", "Set a round's goods and costs.", replies.UtilitySet | replies.NoUtility, Utility
    )
    yield Route("/startRound", "Start the round's clock.", Acknowledged, RoundStart)
    yield Route("/endRound", "End the round.", Acknowledged, InRound)
    yield Route("/receiveMessage", "Hear a chat message.", replies.MessageHeard | Failed, ChatMessage)
    yield Route("/receiveRejection", "Hear of a refusal.", replies.RejectionHeard | Failed, Rejection)
    yield get(*classify, replies.Classification, query=("text", "speaker", "addressee", "role", "roundId"))
    yield Route(*classify, replies.Classification, ChatMessage)
    yield Route("/extractBid", "The bid in a message.", replies.Bid, ChatMessage)
    yield get("/reportUtility", "The latest /setUtility body.", Utility | Error, query=("roundId",))
    yield get("/health", "Whether the model is ready.", replies.Health)
    yield get("/openapi.json", "This document.", Json)


def _watson_routes() -> Iterator[Route]:
    route = partial(Route, error=replies.WatsonError, query=("version",))
    yield route(watson.TOKEN, "A token for any key. It protects nothing.", replies.Token, query=())
    yield route(watson.V1_MESSAGE, "Read a text, as Watson Assistant v1.", replies.V1Reply, watson.V1Message)
    for path in (watson.V1_BULK, watson.V2_BULK):
        yield route(path, "Read several texts.", replies.BulkReply, watson.Bulk)
    for assistant in watson.ASSISTANTS:
        yield route(assistant + watson.SESSIONS, "A new id. Nothing is kept.", replies.Session, status="201")
        yield route(assistant + watson.SESSION, "Succeeds for any id.", replies.Closed, method="delete")
        for path in (assistant + watson.SESSION + watson.MESSAGE, assistant + watson.MESSAGE):
            yield route(path, "Read a text, as Watson Assistant v2.", replies.V2Reply, watson.V2Message)


def _operation(route: Route, contents: dict[Any, Json]) -> Json:
    places = dict.fromkeys(re.findall(r"<(\w+)>", route.path), "path") | dict.fromkeys(route.query, "query")
    operation = {
        "summary": route.summary,
        "parameters": [
            {"name": name, "in": at, "required": at == "path" or name == "text", "schema": {"type": "string"}}
            for name, at in places.items()
        ],
        "responses": {
            route.status: {"description": "The reply, or a documented failure.", **contents[route.reply]},
            "4XX": {"description": "A refusal that names its cause.", **contents[route.error]},
        },
    }
    return {**operation, "requestBody": contents[route.body]} if route.body else operation


@cache
def document() -> Json:
    routes = [*_agent_routes(), *_watson_routes()]
    shapes = {shape for route in routes for shape in (route.body, route.reply, route.error) if shape}
    schemas, shared = TypeAdapter.json_schemas(
        [(shape, "validation", TypeAdapter(shape)) for shape in shapes],
        ref_template="#/components/schemas/{model}",
    )
    contents = {shape: {"content": {"application/json": {"schema": s}}} for (shape, _), s in schemas.items()}
    paths: Json = {}
    for route in routes:
        path = route.path.replace("<", "{").replace(">", "}")
        paths.setdefault(path, {})[route.method] = _operation(route, contents)
    return {
        "openapi": "3.1.0",
        "info": {
            "title": "humaine-agent",
            "version": version("humaine-agent"),
            "description": f"A HUMAINE seller agent. A body may have {limits.BODY_BYTES} bytes at most.",
        },
        "paths": paths,
        "components": {"schemas": shared["$defs"]},
    }
