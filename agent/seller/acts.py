"""What the seller has decided to say. Both the words and the bid are made from it."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from agent.seller.memory import Goods
from agent.seller.protocol import SellerBid


@dataclass(frozen=True, slots=True)
class Line:
    """A key of the wording file, with the text for its slots."""

    key: str
    slots: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Act:
    main: Line
    reason: str
    bid: SellerBid | None = None
    before: tuple[Line, ...] = ()
    after: tuple[Line, ...] = ()
    suggested: Goods = field(default_factory=dict)
    listed_prices: Goods = field(default_factory=dict)
