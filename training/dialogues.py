"""Dialogue files: conversations with what the seller should answer, one JSON object a line."""

from decimal import Decimal
from pathlib import Path
from typing import Literal, Self

from pydantic import ConfigDict, Field, model_validator

from nlu.errors import SourceError
from nlu.reading import MAX_TEXT_LENGTH
from training.cases import Amount
from training.jsonfiles import Located, read_documents, validated

MAX_TURNS = 500
Relation = Literal["same", "lower", "not higher", "not lower"]


class Turn(Located):
    """A line by the buyer, with what the reply must be, or one by the rival."""

    model_config = ConfigDict(extra="forbid")  # a misspelt check must not pass unnoticed

    buyer: str | None = Field(None, max_length=MAX_TEXT_LENGTH - 100)
    rival: str | None = Field(None, max_length=MAX_TEXT_LENGTH)
    to: Literal["seller", "rival", "all"] = "seller"
    bid: tuple[Literal["SellOffer", "Accept", "Reject", "None"], ...] = ()
    goods: dict[str, Amount | tuple[Amount, Amount]] | None = None
    price: Relation | Decimal | None = None
    says: tuple[str, ...] = ()
    avoids: tuple[str, ...] = ()
    refused: str | None = None

    @model_validator(mode="after")
    def _one_speaker(self) -> Self:
        if (self.buyer is None) == (self.rival is None):
            raise ValueError('a turn has either "buyer" or "rival"')
        return self


class Dialogue(Located):
    model_config = ConfigDict(extra="forbid")

    turns: tuple[Turn, ...] = Field(min_length=1, max_length=MAX_TURNS)
    tags: tuple[str, ...] = ()
    costs: dict[str, Amount] = Field(default_factory=dict)  # a good that is left out has its typical cost
    format: Literal[1] = 1


def read_dialogues(path: Path) -> list[Dialogue]:
    """Those of a file, which may also be one JSON list; none if it holds cases. Raises SourceError."""
    entries = [e for found in read_documents(path) for e in (found if isinstance(found, list) else [found])]
    if not entries:
        raise SourceError(path, "the file has no cases")
    if not any(isinstance(entry, dict) and "turns" in entry for entry in entries):
        return []
    return [validated(Dialogue, entry, path) for entry in entries]
