"""One message's commands, sorted by kind."""

from dataclasses import dataclass
from decimal import Decimal

from agent.seller.protocol import Bundle
from nlu.commands import (
    Agree,
    Commands,
    Edit,
    Goods,
    Price,
    PriceRole,
    Say,
    Start,
    Unexplained,
    proposals_in,
)
from nlu.scene import Source

HAGGLING = ("refuse", "haggle", "walk_away", "split")
PLEASANTRIES = ("greeting", "thanks", "ack", "apology", "compliment", "chat", "")


@dataclass(frozen=True, slots=True)
class Heard:
    commands: Commands

    @property
    def agree(self) -> Agree | None:
        return next(iter(Agree.among(self.commands)), None)

    @property
    def edits(self) -> list[Edit]:
        return [each for each in self.commands if isinstance(each, Edit)]

    @property
    def starts(self) -> list[tuple[Source, ...]]:
        return [start.sources for start in Start.among(self.commands)]

    @property
    def topics(self) -> set[str]:
        return {say.topic for say in Say.among(self.commands)}

    @property
    def asks(self) -> bool:
        return any(say.question for say in Say.among(self.commands))

    @property
    def offers(self) -> list[Price]:
        return proposals_in(self.commands)

    @property
    def unexplained(self) -> list[str]:
        return [each.kind for each in Unexplained.among(self.commands)]

    @property
    def loose_number(self) -> Decimal | None:
        """The only number that nothing accounts for."""
        loose = [each.number for each in Unexplained.among(self.commands) if each.kind == "number"]
        return loose[0] if len(loose) == 1 else None

    def states(self, bundle: Bundle) -> bool:
        """Whether the buyer has said every amount of these goods, and of no others."""
        return bundle == {each.good: each.amount for each in Goods.among(self.commands) if not each.inferred}

    def about(self, *topics: str) -> bool:
        return not self.topics.isdisjoint(topics)

    def sum_as(self, role: PriceRole) -> Decimal | None:
        return next((price.value for price in Price.among(self.commands) if price.role is role), None)
