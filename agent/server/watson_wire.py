"""What IBM's SDKs send to Watson Assistant and its token service, and what they expect back."""

import json
import uuid
from base64 import urlsafe_b64encode

from pydantic import ConfigDict, Field, model_validator

from agent.server import limits
from agent.server.wire import Json, Wire
from nlu import wire as nlu_wire
from nlu.reading import Reading

PREFIXES = ("/identity/", "/v1/", "/v2/")
TOKEN = "/identity/token"
V1_MESSAGE = "/v1/workspaces/<workspace_id>/message"
V1_BULK = "/v1/workspaces/<workspace_id>/bulk_classify"
V2_BULK = "/v2/skills/<skill_id>/workspace/bulk_classify"
# Older SDKs name no environment.
ASSISTANTS = ("/v2/assistants/<assistant_id>", "/v2/assistants/<assistant_id>/environments/<environment_id>")
SESSIONS, SESSION, MESSAGE = "/sessions", "/sessions/<session_id>", "/message"

TOKEN_SECONDS = 3600
ALTERNATE_INTENTS = 10


class Part(Wire):
    """Keeps the keys that we have no use for, since a context goes back as it came."""

    model_config = ConfigDict(extra="allow")

    @model_validator(mode="before")
    @classmethod
    def _null_is_absent(cls, data: object) -> object:
        if not isinstance(data, dict):
            return data
        known = {field.alias or name for name, field in cls.model_fields.items()}
        return {key: value for key, value in data.items() if value is not None or key not in known}

    def as_sent(self) -> Json:
        return self.model_dump(by_alias=True, exclude_unset=True)


class V1Input(Part):
    text: str | None = Field(default=None, max_length=limits.TEXT_LENGTH)


class Caller(Part):
    user_id: str | None = None


class V1Context(Part):
    conversation_id: str | None = None
    metadata: Caller | None = None


class V1Message(Part):
    input: V1Input = Field(default_factory=V1Input)
    alternate_intents: bool = False
    context: V1Context = Field(default_factory=V1Context)
    user_id: str | None = None


class V2Options(Part):
    alternate_intents: bool = False
    return_context: bool = False
    export: bool = False  # asks for the context too


class V2Input(Part):
    text: str | None = Field(default=None, max_length=limits.TEXT_LENGTH)
    options: V2Options = Field(default_factory=V2Options)


class V2Global(Part):
    session_id: str | None = None
    system: Caller | None = None


class V2Context(Part):
    global_: V2Global = Field(default_factory=V2Global, alias="global")


class V2Message(Part):
    input: V2Input = Field(default_factory=V2Input)
    context: V2Context = Field(default_factory=V2Context)
    user_id: str | None = None


class Utterance(Part):
    text: str = Field(max_length=limits.TEXT_LENGTH)


class Bulk(Part):
    input: list[Utterance] = Field(default_factory=list, max_length=limits.BULK_TEXTS)


def new_id() -> str:
    return str(uuid.uuid4())


def token(now: int) -> Json:
    """An unsigned JWT. The SDKs read only its times, to know when to ask again."""
    parts = {"alg": "none", "typ": "JWT"}, {"iat": now, "exp": now + TOKEN_SECONDS}
    return {
        "access_token": "".join(
            f"{urlsafe_b64encode(json.dumps(p).encode()).decode().rstrip('=')}." for p in parts
        ),
        "refresh_token": "not_supported",
        "token_type": "Bearer",
        "expires_in": TOKEN_SECONDS,
        "expiration": now + TOKEN_SECONDS,
    }


def v1_reply(asked: V1Message, reading: Reading) -> Json:
    output, context = _output(reading, asked.alternate_intents), asked.context
    conversation = context.conversation_id or new_id()
    return {
        "input": asked.input.as_sent(),
        "intents": output["intents"],
        "entities": output["entities"],
        "alternate_intents": asked.alternate_intents,
        "context": context.as_sent() | {"conversation_id": conversation},
        "output": {
            "generic": output["generic"],
            "text": [reply["text"] for reply in output["generic"]],
            "nodes_visited": [],
            "log_messages": [],
        },
        "user_id": asked.user_id or (context.metadata and context.metadata.user_id) or conversation,
    }


def v2_reply(asked: V2Message, reading: Reading, session_id: str | None) -> Json:
    """A message with no `session_id` is stateless, and always gets its context back."""
    options, shared = asked.input.options, asked.context.global_
    session = session_id or shared.session_id or new_id()
    reply = {
        "output": _output(reading, options.alternate_intents),
        "user_id": asked.user_id or (shared.system and shared.system.user_id) or session,
    }
    if session_id is None or options.return_context or options.export:
        reply["context"] = asked.context.as_sent() | {"global": shared.as_sent() | {"session_id": session}}
    return reply


def bulk_reply(readings: list[Reading]) -> Json:
    outputs = [(reading.text, _output(reading, alternate_intents=True)) for reading in readings]
    return {
        "output": [
            {"input": {"text": text}, "entities": output["entities"], "intents": output["intents"]}
            for text, output in outputs
        ]
    }


def _output(reading: Reading, alternate_intents: bool) -> Json:
    output = nlu_wire.classification(reading)
    # Watson may leave a weak top intent out, but both sample agents crash on an empty list.
    wanted = ALTERNATE_INTENTS if alternate_intents else 1
    output["intents"] = output["intents"][:wanted] if reading.text else []
    for entity in output["entities"]:
        # Today's SDK classes know `interpretation` only, and the sample agents `metadata` only.
        if amount := entity.get("metadata"):
            subtype = "integer" if isinstance(amount["numeric_value"], int) else "rational"
            entity["interpretation"] = amount if "unit" in amount else amount | {"subtype": subtype}
    return output


def watson_error(status: int, problem: str, field: str | None) -> Json:
    details = {"errors": [{"message": problem, "path": f".{field}"}]} if field else {}
    return {"error": problem, **details, "code": status}
