"""The shapes of our replies, for the OpenAPI document. Tests hold the routes to them."""

from typing import Annotated, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, Field

from agent.server.wire import ChatMessage, Json, Rejection, Utility
from nlu.network.shipped import Status
from nlu.reading import BidType

Value = TypeVar("Value")
Omissible = Annotated[Value, Field(default_factory=lambda: None)]  # left out, and never null
Confidence = Annotated[float, Field(ge=0, le=1)]
Location = Annotated[list[int], Field(min_length=2, max_length=2)]
Nothing = Annotated[list[Json], Field(max_length=0)]


class Closed(BaseModel):
    model_config = ConfigDict(extra="forbid")


class OfRound(Closed):
    roundId: Omissible[str | int]


class Error(OfRound):
    error: str
    field: Omissible[str]


class Acknowledged(OfRound):
    status: Literal["Acknowledged"]


class Failed(OfRound):
    status: Literal["Failed; no message body", "Failed; round not active"]


class UtilitySet(Acknowledged):
    utility: Utility


class NoUtility(Closed):
    status: Literal["Failed; no message body"]
    utility: None


class MessageHeard(Acknowledged):
    interpretation: ChatMessage


class RejectionHeard(Acknowledged):
    message: Rejection


class Health(Closed):
    status: Literal["loading", "ready", "failed"]
    ready: bool
    network: Status
    journal: Literal["ok", "failing", "off"]
    rounds: int


class Price(Closed):
    value: float
    unit: str


class Bid(OfRound):
    type: BidType
    price: Omissible[Price]
    quantity: Omissible[dict[str, float]]
    unknownGoods: Omissible[list[str]]
    missingAmounts: Omissible[list[str]]
    unclearUnits: Omissible[dict[str, str]]


class Text(Closed):
    text: str


class TextResponse(Text):
    response_type: Literal["text"]


class Intent(Closed):
    intent: str
    confidence: Confidence


class Amount(Closed):
    numeric_value: float
    unit: Omissible[str]


class Group(Closed):
    group: str
    location: Location


class Entity(Closed):
    entity: str
    location: Location
    value: str
    confidence: Confidence
    metadata: Omissible[Amount]
    groups: Omissible[list[Group]]


class Addressed(Closed):
    addressee: str | None
    speaker: str
    environmentUUID: str | int


class Input(Text, Addressed):
    role: str


class Classification(OfRound, Addressed):
    generic: list[TextResponse]
    intents: list[Intent]
    entities: list[Entity]
    input: Input


class Interpretation(Amount):
    subtype: Omissible[Literal["integer", "rational"]]


class WatsonEntity(Entity):
    interpretation: Omissible[Interpretation]


class WatsonReading(Closed):
    intents: list[Intent]
    entities: list[WatsonEntity]


class V1Output(Closed):
    generic: list[TextResponse]
    text: list[str]
    nodes_visited: Nothing
    log_messages: Nothing


class V1Reply(WatsonReading):
    input: Json
    alternate_intents: bool
    context: Json
    output: V1Output
    user_id: str


class V2Output(WatsonReading):
    generic: list[TextResponse]


class V2Reply(Closed):
    output: V2Output
    user_id: str
    context: Omissible[Json]


class BulkOutput(WatsonReading):
    input: Text


class BulkReply(Closed):
    output: list[BulkOutput]


class Session(Closed):
    session_id: str


class Token(Closed):
    access_token: str
    refresh_token: str
    token_type: str
    expires_in: int
    expiration: int


class FieldError(Closed):
    message: str
    path: str


class WatsonError(Closed):
    error: str
    code: int
    errors: Omissible[list[FieldError]]
