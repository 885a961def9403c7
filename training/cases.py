"""Case files: messages with the bids that they should be read as, one JSON object a line."""

from pathlib import Path
from typing import Any, Literal

from pydantic import Field, field_validator, model_validator

from nlu.catalogue import Catalogue, Good
from nlu.errors import SourceError, near_miss
from nlu.files.text import read_text
from nlu.reading import MAX_TEXT_LENGTH, BidType
from nlu.scene import Scene
from nlu.taught.occasion import Amount, Occasion
from training.jsonfiles import Located, entries_in, validated

OTHER = "Other"
TYPES = (*(kind.value for kind in BidType), OTHER)
_KEYS = {"text", "types", "role", "quantity", "price", "currency", "tags", "catalogue", "only_when"}
FORMAT = 2  # which added `only_when`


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
    only_when: Occasion | None = None

    @model_validator(mode="before")
    @classmethod
    def _is_readable(cls, data: Any) -> Any:
        """Other keys are ignored, but a misspelt one would leave its part of the case unscored."""
        given = data.keys() if isinstance(data, dict) else set()
        if "format" in given and isinstance(data["format"], int) and data["format"] > FORMAT:
            raise ValueError(f"it has format {data['format']}, and this release reads up to {FORMAT}")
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

    @property
    def scene(self) -> Scene | None:
        return self.only_when.scene() if self.only_when else None

    @property
    def type(self) -> BidType:
        """The one that it teaches."""
        return BidType.INFORMATION if self.types[0] == OTHER else BidType(self.types[0])

    def bid_json(self) -> dict[str, Any]:
        """In the shape that `/extractBid` gives."""
        case = self.to_json()
        price = None if self.price is None else {"value": case["price"], "unit": self.currency}
        return {"type": self.type.value, "quantity": case.get("quantity", {}), "price": price}

    def to_json(self) -> dict[str, Any]:
        return self.model_dump(mode="json", by_alias=True, exclude_defaults=True, exclude={"line"})


def read_cases(path: Path, *, may_be_empty: bool = False) -> list[Case]:
    """The cases of a file, which may also be one JSON list. Raises SourceError."""
    cases = [validated(Case, entry, path) for entry in entries_in(read_text(path), path)]
    if not (cases or may_be_empty):
        raise SourceError(path, "the file has no cases")
    return cases
