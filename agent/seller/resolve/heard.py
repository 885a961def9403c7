"""One message's commands, sorted by kind."""

from dataclasses import dataclass
from decimal import Decimal

from nlu.commands import Agree, Commands, Edit, Modifier, Price, PriceRole, Say, Unexplained

HAGGLING = ("refuse", "haggle", "walk_away", "split")
PLEASANTRIES = ("greeting", "thanks", "ack", "apology", "compliment", "chat", "")
_PROPOSING = (PriceRole.PROPOSED, PriceRole.LESS, PriceRole.MORE)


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
    def is_a_guess(self) -> bool:
        """Whether the reader doubts its own edits."""
        return any(Modifier.DOUBTED in each.modifiers for each in self.edits)

    @property
    def topics(self) -> set[str]:
        return {say.topic for say in Say.among(self.commands)}

    @property
    def offers(self) -> list[Price]:
        return [price for price in Price.among(self.commands) if price.role in _PROPOSING]

    @property
    def unexplained(self) -> list[str]:
        return [each.kind for each in Unexplained.among(self.commands)]

    def about(self, *topics: str) -> bool:
        return not self.topics.isdisjoint(topics)

    def sum_as(self, role: PriceRole) -> Decimal | None:
        return next((price.value for price in Price.among(self.commands) if price.role is role), None)
