"""Dialogue files: conversations with what the seller should answer, one JSON object a line."""

import shlex
from collections.abc import Mapping
from decimal import Decimal
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import ConfigDict, Field, model_validator

from nlu.errors import SourceError
from nlu.files.text import read_text
from nlu.reading import MAX_TEXT_LENGTH
from nlu.taught.occasion import Amount
from training.cases import Case
from training.jsonfiles import Located, entries_in, validated

FORMAT = 2
MAX_TURNS = 500
Relation = Literal["same", "lower", "not higher", "not lower"]
Seconds = Annotated[float, Field(ge=0, le=86_400)]


class _Part(Located):
    model_config = ConfigDict(extra="forbid")  # a misspelt check must not pass unnoticed


class Fate(_Part):
    """When the seller learns that a reply was delivered or refused. With no time, it never does."""

    at: Seconds | None = None
    refused: str | None = None


class NeededShop(_Part):
    sellers: tuple[str, str]
    currency: str
    goods: dict[str, str]  # good -> unit

    def __str__(self) -> str:
        return f"{' and '.join(self.sellers)} sell {', '.join(self.goods)} for {self.currency}"

    def is_within(self, sellers: tuple[str, str], currency: str, units: Mapping[str, str]) -> bool:
        return (self.sellers, self.currency) == (sellers, currency) and self.goods.items() <= units.items()


class Turn(_Part):
    """A line by the buyer, with what the reply must be, or one by the rival."""

    buyer: str | None = Field(None, max_length=MAX_TEXT_LENGTH - 100)
    rival: str | None = Field(None, max_length=MAX_TEXT_LENGTH)
    to: Literal["seller", "rival", "all"] = "seller"
    bid: tuple[Literal["SellOffer", "Accept", "Reject", "None"], ...] = ()
    goods: dict[str, Amount | tuple[Amount, Amount]] | None = None
    price: Relation | Decimal | None = None
    says: tuple[str, ...] = ()
    avoids: tuple[str, ...] = ()
    refused: str | None = None
    at: Seconds | None = None
    fates: tuple[Fate, ...] = ()  # of the replies, in their order
    corrections: tuple[Case, ...] | None = None  # from here on, in place of the model's

    @model_validator(mode="after")
    def _one_speaker(self) -> Self:
        if (self.buyer is None) == (self.rival is None):
            raise ValueError('a turn has either "buyer" or "rival"')
        if self.fates and (self.refused or self.at is None):
            raise ValueError('"fates" needs "at", and takes the place of "refused"')
        return self


class Dialogue(_Part):
    turns: tuple[Turn, ...] = Field(min_length=1, max_length=MAX_TURNS)
    tags: tuple[str, ...] = ()
    costs: dict[str, Amount] = Field(default_factory=dict)  # a good that is left out has its typical cost
    format: Literal[1, 2] = 1
    shop: NeededShop | None = None
    model: str | None = None  # These two are never loaded: a test is there to be run with others.
    strategy: str | None = None
    duration: Seconds = 600
    seed: int | None = None
    polite: bool | None = None
    window: Seconds | None = None

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        for earlier, later in pairwise(turn.at for turn in self.turns if turn.at is not None):
            if later < earlier:
                raise ValueError(f"a turn at {later} follows one at {earlier}; the times must not go back")
        return self

    @property
    def is_timed(self) -> bool:
        return any(turn.at is not None for turn in self.turns)

    @property
    def seller(self) -> dict[str, Any]:
        """The seller's options that it sets."""
        return self.model_dump(include={"seed", "polite", "window"}, exclude_none=True)

    @property
    def flags(self) -> str:
        """Those of `evaluate` that give the model and the strategy that it was saved with."""
        given = self.model_dump(include={"model", "strategy"}, exclude_none=True)
        return " ".join(f"--{name} {shlex.quote(value)}" for name, value in given.items())


def read_dialogues(path: Path) -> list[Dialogue]:
    """Those of a file, which may also be one JSON list; none if it holds cases. Raises SourceError."""
    entries = entries_in(read_text(path), path)
    if not entries:
        raise SourceError(path, "the file has no cases")
    if not any(isinstance(entry, dict) and "turns" in entry for entry in entries):
        return []
    return [validated(Dialogue, entry, path) for entry in entries]
