"""Case files: messages with the bids that they should be read as, one JSON object a line."""

from decimal import Decimal
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field, field_validator, model_validator

from nlu.catalogue import Catalogue, Good
from nlu.errors import SourceError, near_miss
from nlu.reading import MAX_AMOUNT, MAX_TEXT_LENGTH, BidType
from training.jsonfiles import Located, read_documents, validated

OTHER = "Other"
TYPES = (*(kind.value for kind in BidType), OTHER)
_KEYS = {"text", "types", "role", "quantity", "price", "currency", "tags", "catalogue"}

Amount = Annotated[Decimal, Field(ge=0, le=MAX_AMOUNT)]


class Case(Located):
    """`types` are all acceptable. A case without `quantity` is about other wares: goods are not scored."""

    text: str = Field(max_length=MAX_TEXT_LENGTH)
    types: tuple[str, ...] = Field(min_length=1)
    role: Literal["buyer", "seller"] = "buyer"
    quantity: dict[str, Amount] | None = None
    price: Amount | None = None
    currency: str = "USD"
    tags: tuple[str, ...] = ()
    goods: dict[str, str] | None = Field(None, alias="catalogue")  # good -> base unit
    names: tuple[str, ...] = ()  # the sellers', where the patterns lack them

    @model_validator(mode="before")
    @classmethod
    def _no_near_miss(cls, data: Any) -> Any:
        """Other keys are ignored, but a misspelt one would leave its part of the case unscored."""
        given = data.keys() if isinstance(data, dict) else set()
        for key in given - _KEYS:
            if meant := near_miss(key, _KEYS - given):
                raise ValueError(f"no such key as {key!r}; did you mean {meant}?")
        return data

    @field_validator("types", "tags", "names", mode="before")
    @classmethod
    def _one_or_many(cls, value: Any) -> Any:
        return [value] if isinstance(value, str) else value

    @field_validator("types")
    @classmethod
    def _known(cls, types: tuple[str, ...]) -> tuple[str, ...]:
        for name in types:
            if name not in TYPES:
                raise ValueError(f"{name!r} is not one of {', '.join(TYPES)}")
        return types

    @property
    def catalogue(self) -> Catalogue | None:
        goods = tuple(Good(name, unit) for name, unit in (self.goods or {}).items())
        return Catalogue(goods, self.names) if goods or self.names else None


def read_cases(path: Path) -> list[Case]:
    """The cases of a file, which may also be one JSON list. Raises SourceError."""
    entries = [
        entry for found in read_documents(path) for entry in (found if isinstance(found, list) else [found])
    ]
    if not entries:
        raise SourceError(path, "the file has no cases")
    return [validated(Case, entry, path) for entry in entries]
