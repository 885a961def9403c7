"""The JSON that the platform sends, checked before anything acts on it."""

import json
import math
from typing import Annotated, Any, Literal, NoReturn, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError
from pydantic_core import PydanticCustomError

from agent.seller.protocol import Message
from agent.server import limits
from agent.server.errors import RequestError

DEFAULT_SPEAKER = "Jeff"
DEFAULT_ENVIRONMENT = "abcdefg"
DEFAULT_DURATION = 600.0

ACKNOWLEDGED = "Acknowledged"
NO_BODY = "Failed; no message body"
NOT_ACTIVE = "Failed; round not active"

Json = dict[str, Any]


def _numeric_text(value: object) -> object:
    """The orchestrator passes a duration on as it was typed."""
    try:
        return float(value) if isinstance(value, str) else value
    except ValueError:
        return value


def _short_id(value: object) -> object:
    if isinstance(value, bool) or not isinstance(value, str | int):
        raise PydanticCustomError("id_type", "Input should be a string or a whole number")
    if not str(value).isprintable() or len(str(value)) > limits.ID_LENGTH:
        raise PydanticCustomError("id", f"An id should have at most {limits.ID_LENGTH} printable characters")
    return value


Name = Annotated[str, Field(min_length=1, max_length=limits.NAME_LENGTH, pattern=r"\S")]
OptionalName = Annotated[str, Field(max_length=limits.NAME_LENGTH)] | None
RoundId = Annotated[str | int, BeforeValidator(_short_id)]
Duration = Annotated[float, Field(ge=0, le=limits.ROUND_SECONDS), BeforeValidator(_numeric_text)]


class Wire(BaseModel):
    # Building a validator on first use keeps it out of the start-up time.
    model_config = ConfigDict(strict=True, allow_inf_nan=False, defer_build=True)


class InRound(Wire):
    roundId: RoundId | None = None


class CostParameters(Wire):
    unitcost: float = Field(ge=0, le=limits.UNIT_COST)


class GoodUtility(Wire):
    unit: OptionalName = None
    parameters: CostParameters


class Utility(InRound):
    currencyUnit: OptionalName = None
    name: OptionalName = None
    utility: dict[Name, GoodUtility] = Field(min_length=1, max_length=limits.GOODS)


class RoundStart(InRound):
    roundDuration: Duration | None = None


class ChatMessage(InRound):
    text: str = Field(max_length=limits.TEXT_LENGTH)
    speaker: OptionalName = None
    addressee: OptionalName = None
    role: Literal["buyer", "seller"] | None = None
    environmentUUID: RoundId | None = None

    def message(self) -> Message:
        return Message(
            self.text, self.speaker or DEFAULT_SPEAKER, self.role or "buyer", self.addressee or None
        )


class Rejection(InRound):
    text: str | None = Field(None, max_length=limits.TEXT_LENGTH)
    speaker: OptionalName = None
    rationale: str | None = Field(None, max_length=limits.TEXT_LENGTH)
    bid: dict[str, Any] | None = None


Model = TypeVar("Model", bound=Wire)


def checked(model: type[Model], body: Json) -> Model:
    try:
        return model.model_validate(body)
    except ValidationError as error:
        detail = error.errors(include_url=False, include_input=False)[0]
        problem = "Input should be an object" if detail["type"] == "model_type" else detail["msg"]
        field = ".".join(str(part)[: limits.NAME_LENGTH] for part in detail["loc"])
        raise RequestError(400, problem, field or "body") from None


def parse_body(content: bytes) -> Json:
    """The body's object, which is empty when there is none. The content type is not asked for."""
    if not content.strip():
        return {}
    try:
        body = json.loads(content, parse_constant=_not_a_number, parse_float=_finite)
    except RecursionError:
        _too_deep()
    except ValueError as error:
        raise RequestError(400, f"not valid JSON ({error})", "body") from None
    if body is None:
        return {}
    if not isinstance(body, dict):
        raise RequestError(400, "Input should be a JSON object", "body")
    if content.count(b"{") + content.count(b"[") > limits.NESTING:
        _check_nesting(body)
    return body


def _check_nesting(body: Json) -> None:
    level: list[Any] = [body]
    for _ in range(limits.NESTING):
        children = (child for each in level for child in (each.values() if isinstance(each, dict) else each))
        level = [child for child in children if isinstance(child, dict | list)]
    if level:
        _too_deep()


def _too_deep() -> NoReturn:
    raise RequestError(400, f"nesting is limited to {limits.NESTING} levels", "body")


def _not_a_number(word: str) -> NoReturn:
    raise ValueError(f"{word} is not a JSON number")


def _finite(digits: str) -> float:
    return value if math.isfinite(value := float(digits)) else _not_a_number(digits[:20])
