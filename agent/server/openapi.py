"""The OpenAPI document. Requests come from the models that check them; tests hold the replies to it."""

import re
from functools import cache, partial
from importlib.metadata import version

from pydantic.json_schema import models_json_schema

from agent.server import limits
from agent.server import watson_wire as watson
from agent.server.wire import (
    ACKNOWLEDGED,
    NO_BODY,
    NOT_ACTIVE,
    ChatMessage,
    InRound,
    Json,
    Rejection,
    RoundStart,
    Utility,
)
from nlu.network.shipped import Status
from nlu.reading import BidType

_TEXT: Json = {"type": "string"}
_NUMBER: Json = {"type": "number"}
_INTEGER: Json = {"type": "integer"}
_ANY_OBJECT: Json = {"type": "object"}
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


def _reading(**entity_extras: Json) -> Json:
    confidence = {**_NUMBER, "minimum": 0, "maximum": 1}
    location = _list(_INTEGER, minItems=2, maxItems=2)
    entity = _object(
        {"entity": _TEXT, "location": location, "value": _TEXT, "confidence": confidence},
        metadata=_object({"numeric_value": _NUMBER}, unit=_TEXT),
        groups=_list(_object({"group": _TEXT, "location": location})),
        **entity_extras,
    )
    return {
        "generic": _list(_object({"response_type": {"const": "text"}, "text": _TEXT})),
        "intents": _list(_object({"intent": _TEXT, "confidence": confidence})),
        "entities": _list(entity),
    }


def _replies() -> Json:
    about = {"addressee": _NAME_OR_NULL, "speaker": _TEXT, "environmentUUID": _ID}
    classification = {**_reading(), "input": _object({"text": _TEXT, "role": _TEXT, **about})}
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
                "network": {"enum": list(Status)},
                "journal": {"enum": ["ok", "failing", "off"]},
                "rounds": _INTEGER,
            }
        ),
    }


def _watson_replies() -> Json:
    subtype = {"enum": ["integer", "rational"]}
    output = _reading(interpretation=_object({"numeric_value": _NUMBER}, unit=_TEXT, subtype=subtype))
    nothing = _list(_ANY_OBJECT, maxItems=0)
    dialog = {
        "generic": output["generic"],
        "text": _list(_TEXT),
        "nodes_visited": nothing,
        "log_messages": nothing,
    }
    classified = {
        "input": _object({"text": _TEXT}),
        "entities": output["entities"],
        "intents": output["intents"],
    }
    return {
        "BulkReply": _object({"output": _list(_object(classified))}),
        "WatsonError": _object(
            {"error": _TEXT, "code": _INTEGER}, errors=_list(_object({"message": _TEXT, "path": _TEXT}))
        ),
        "Token": _object(
            dict.fromkeys(("access_token", "refresh_token", "token_type"), _TEXT)
            | dict.fromkeys(("expires_in", "expiration"), _INTEGER)
        ),
        "V2Reply": _object({"output": _object(output), "user_id": _TEXT}, context=_ANY_OBJECT),
        "V1Reply": _object(
            {
                "input": _ANY_OBJECT,
                "intents": output["intents"],
                "entities": output["entities"],
                "alternate_intents": {"type": "boolean"},
                "context": _ANY_OBJECT,
                "output": _object(dialog),
                "user_id": _TEXT,
            }
        ),
    }


def _content(schema: Json) -> Json:
    return {"content": {"application/json": {"schema": schema}}}


def _operation(
    summary: str,
    *replies: Json,
    body: str | None = None,
    query: tuple[str, ...] = (),
    status: str = "200",
    error: str = "Error",
) -> Json:
    operation: Json = {
        "summary": summary,
        "responses": {
            status: {"description": "The reply, or a documented failure.", **_content({"anyOf": [*replies]})},
            "4XX": {"description": "A refusal that names its cause.", **_content(_ref(error))},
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
        "/openapi.json": {"get": _operation("This document.", _ANY_OBJECT)},
    }


def _watson_paths() -> Json:
    operation = partial(_operation, error="WatsonError", query=("version",))
    read = partial(operation, "Read a text, as Watson Assistant v2.", _ref("V2Reply"), body="V2Message")
    session = _object({"session_id": _TEXT})
    paths = {
        watson.TOKEN: {
            "post": operation("A token for any key. It protects nothing.", _ref("Token"), query=())
        },
        watson.V1_MESSAGE: {
            "post": operation("Read a text, as Watson Assistant v1.", _ref("V1Reply"), body="V1Message")
        },
    }
    for bulk in (watson.V1_BULK, watson.V2_BULK):
        paths[bulk] = {"post": operation("Read several texts.", _ref("BulkReply"), body="Bulk")}
    for assistant in watson.ASSISTANTS:
        paths |= {
            assistant + watson.SESSIONS: {
                "post": operation("A new id. Nothing is kept.", session, status="201")
            },
            assistant + watson.SESSION: {"delete": operation("Succeeds for any id.", _object({}))},
            assistant + watson.SESSION + watson.MESSAGE: {"post": read()},
            assistant + watson.MESSAGE: {"post": read()},
        }
    return {
        rule.replace("<", "{").replace(">", "}"): {
            **methods,
            "parameters": [
                {"name": name, "in": "path", "required": True, "schema": _TEXT}
                for name in re.findall(r"<(\w+)>", rule)
            ],
        }
        for rule, methods in paths.items()
    }


@cache
def document() -> Json:
    models = (
        Utility,
        RoundStart,
        InRound,
        ChatMessage,
        Rejection,
        watson.V1Message,
        watson.V2Message,
        watson.Bulk,
    )
    _, requests = models_json_schema(
        [(model, "validation") for model in models],
        ref_template="#/components/schemas/{model}",
    )
    return {
        "openapi": "3.1.0",
        "info": {
            "title": "humaine-agent",
            "version": version("humaine-agent"),
            "description": f"A HUMAINE seller agent. A body may have {limits.BODY_BYTES} bytes at most.",
        },
        "paths": _paths() | _watson_paths(),
        "components": {"schemas": {**requests["$defs"], **_replies(), **_watson_replies()}},
    }
