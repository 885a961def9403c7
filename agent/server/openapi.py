"""The OpenAPI document. Requests come from the models that check them; tests hold the replies to it."""

from functools import cache
from importlib.metadata import version

from pydantic.json_schema import models_json_schema

from agent.server import limits
from agent.server.routes import ACKNOWLEDGED, NO_BODY, NOT_ACTIVE
from agent.server.wire import ChatMessage, InRound, Json, Rejection, RoundStart, Utility
from nlu.reading import BidType

_TEXT: Json = {"type": "string"}
_NUMBER: Json = {"type": "number"}
_ID: Json = {"type": ["string", "integer"]}
_NAME_OR_NULL: Json = {"type": ["string", "null"]}


def _ref(name: str) -> Json:
    return {"$ref": f"#/components/schemas/{name}"}


def _object(required: Json, **optional: Json) -> Json:
    properties = {**required, **optional}
    return {
        "type": "object",
        "properties": properties,
        "required": [*required],
        "additionalProperties": False,
    }


def _list(items: Json, **rules: int) -> Json:
    return {"type": "array", "items": items, **rules}


def _status(status: str, **fields: Json) -> Json:
    return _object({"status": {"const": status}, **fields}, roundId=_ID)


def _replies() -> Json:
    about = {"addressee": _NAME_OR_NULL, "speaker": _TEXT, "environmentUUID": _ID}
    confidence = {**_NUMBER, "minimum": 0, "maximum": 1}
    location = _list({"type": "integer"}, minItems=2, maxItems=2)
    entity = _object(
        {"entity": _TEXT, "location": location, "value": _TEXT, "confidence": confidence},
        metadata=_object({"numeric_value": _NUMBER}, unit=_TEXT),
    )
    classification = {
        "generic": _list(_object({"response_type": {"const": "text"}, "text": _TEXT})),
        "intents": _list(_object({"intent": _TEXT, "confidence": confidence})),
        "entities": _list(entity),
        "input": _object({"text": _TEXT, "role": _TEXT, **about}),
    }
    return {
        "Error": _object({"error": _TEXT}, field=_TEXT, roundId=_ID),
        "Classification": _object({**classification, **about}, roundId=_ID),
        "Bid": _object(
            {"type": {"enum": [kind.value for kind in BidType]}},
            price=_object({"value": _NUMBER, "unit": _TEXT}),
            quantity={"type": "object", "additionalProperties": _NUMBER},
            unknownGoods=_list(_TEXT),
            missingAmounts=_list(_TEXT),
            unclearUnits={"type": "object", "additionalProperties": _TEXT},
            roundId=_ID,
        ),
        "Health": _object(
            {
                "status": {"enum": ["loading", "ready", "failed"]},
                "ready": {"type": "boolean"},
                "journal": {"enum": ["ok", "failing", "off"]},
                "rounds": {"type": "integer"},
            }
        ),
    }


def _content(schema: Json) -> Json:
    return {"content": {"application/json": {"schema": schema}}}


def _operation(summary: str, *replies: Json, body: str | None = None, query: tuple[str, ...] = ()) -> Json:
    operation: Json = {
        "summary": summary,
        "responses": {
            "200": {"description": "The reply, or a documented failure.", **_content({"anyOf": [*replies]})},
            "4XX": {"description": "A refusal that names its cause.", **_content(_ref("Error"))},
        },
    }
    if body:
        operation["requestBody"] = _content(_ref(body))
    if query:
        operation["parameters"] = [
            {"name": name, "in": "query", "required": name == "text", "schema": _TEXT} for name in query
        ]
    return operation


def _paths() -> Json:
    done, failures = _status(ACKNOWLEDGED), (_status(NO_BODY), _status(NOT_ACTIVE))
    utility = _status(ACKNOWLEDGED, utility=_ref("Utility")), _status(NO_BODY, utility={"type": "null"})
    heard = _status(ACKNOWLEDGED, interpretation=_ref("ChatMessage"))
    refused = _status(ACKNOWLEDGED, message=_ref("Rejection"))
    classify = "Intents and entities, as Watson Assistant gives them.", _ref("Classification")
    report = "The latest /setUtility body.", _ref("Utility"), _ref("Error")
    return {
        "/setUtility": {"post": _operation("Set a round's goods and costs.", *utility, body="Utility")},
        "/startRound": {"post": _operation("Start the round's clock.", done, body="RoundStart")},
        "/endRound": {"post": _operation("End the round.", done, body="InRound")},
        "/receiveMessage": {"post": _operation("Hear a chat message.", heard, *failures, body="ChatMessage")},
        "/receiveRejection": {"post": _operation("Hear of a refusal.", refused, *failures, body="Rejection")},
        "/classifyMessage": {
            "get": _operation(*classify, query=("text", "speaker", "addressee", "role", "roundId")),
            "post": _operation(*classify, body="ChatMessage"),
        },
        "/extractBid": {"post": _operation("The bid in a message.", _ref("Bid"), body="ChatMessage")},
        "/reportUtility": {"get": _operation(*report, query=("roundId",))},
        "/health": {"get": _operation("Whether the model is ready.", _ref("Health"))},
        "/openapi.json": {"get": _operation("This document.", {"type": "object"})},
    }


@cache
def document() -> Json:
    _, requests = models_json_schema(
        [(model, "validation") for model in (Utility, RoundStart, InRound, ChatMessage, Rejection)],
        ref_template="#/components/schemas/{model}",
    )
    return {
        "openapi": "3.1.0",
        "info": {
            "title": "humaine-agent",
            "version": version("humaine-agent"),
            "description": f"A HUMAINE seller agent. A body may have {limits.BODY_BYTES} bytes at most.",
        },
        "paths": _paths(),
        "components": {"schemas": {**requests["$defs"], **_replies()}},
    }
