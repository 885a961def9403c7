"""A practice round as it is stored, and what the market asks of whoever stores it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from enum import StrEnum
from typing import Any, Literal, Protocol

from agent.market.game import Setup
from agent.seller.protocol import Bundle, Message, OfferType, SellerBid
from nlu.errors import UserError


class Ending(StrEnum):
    TIME = "timed out"
    BUYER = "ended by buyer"
    INTERRUPTED = "interrupted"  # the program stopped, and the round was not taken up again


@dataclass(frozen=True, slots=True)
class Speech:
    time: float
    text: str


@dataclass(frozen=True, slots=True)
class Answer:
    time: float
    deal: int
    agreed: bool


Move = Speech | Answer


@dataclass(frozen=True, slots=True)
class SavedLine:
    time: float
    message: Message
    bid: SellerBid | None
    reason: str
    refusal: str | None
    reading: Mapping[str, Any]  # as `/extractBid` gives it
    unsure: bool

    def sent(self, currency: str) -> dict[str, Any] | None:
        return self.bid.to_json(currency) if self.bid else None

    @property
    def sale(self) -> SellerBid | None:
        return self.bid if self.bid and self.bid.type is OfferType.ACCEPT and self.refusal is None else None


@dataclass(frozen=True, slots=True)
class HeardBid:
    """What our seller took a line of the buyer's to offer."""

    line: int
    quantity: Bundle
    price: Decimal


@dataclass(frozen=True, slots=True)
class Design:
    """What a study holds the same for everyone. Each field but `key` has the name of its option."""

    name: str
    seeds: tuple[int, ...]
    duration: int
    rival: str
    shuffle: bool = False
    strategy: str | None = None
    polite: bool = False
    model: str | None = None
    shop: str | None = None  # the file's name, with a digest of what it holds
    voice: str | None = None
    key: str | None = field(default=None, repr=False)  # mixed into each seed; version 1 has none


@dataclass(frozen=True, slots=True)
class Enrolment:
    design: Design
    participant: str
    owner: str  # a digest of the secret in the participant's browser
    number: int  # of this round among the participant's, from 1


@dataclass(frozen=True, slots=True)
class Takings:
    sales: int
    revenue: Decimal
    profit: Decimal


@dataclass(frozen=True, slots=True)
class Entry:
    id: str
    revision: int
    started: float  # seconds since the epoch; the other times count from here
    duration: int
    rival: str
    seed: int
    setup: Setup
    moves: tuple[Move, ...]
    lines: tuple[SavedLine, ...]
    played: float
    ending: Ending | None
    restarts: int
    buyer_score: Decimal
    takings: Mapping[str, Takings]
    enrolment: Enrolment | None
    bids: tuple[HeardBid, ...] | None = None  # version 1 has none
    version: Literal[1, 2] = 2

    @property
    def ends(self) -> float:
        """In seconds since the epoch."""
        return self.started + (self.played if self.ending else self.duration)


class StoreError(UserError):
    """What was stored cannot be read."""


class RoundStore(Protocol):
    def save(self, entry: Entry, lines_saved: int) -> None:
        """Replaces the round's earlier entry, which had `lines_saved` lines. It neither waits nor fails."""

    async def flush(self) -> None:
        """Waits a moment at most for what was saved to be safe."""

    async def load(self, round_id: str) -> Entry | None: ...
