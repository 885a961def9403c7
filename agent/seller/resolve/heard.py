"""One message's commands, sorted by kind."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Self, TypeVar

from nlu.commands import Agree, Amount, Command, Dish, Edit, Goods, Modifier, Price, PriceRole, Say, Verb

HAGGLING = frozenset({"refuse", "haggle", "walk_away", "split"})
PLEASANTRIES = frozenset({"greeting", "thanks", "ack", "approve", "chat", "apology", "compliment", ""})
TAKING_OUT = (Verb.REMOVE, Verb.OWN)
_PROPOSING = (PriceRole.PROPOSED, PriceRole.LESS, PriceRole.MORE)
_C = TypeVar("_C", bound=Command)


@dataclass(frozen=True, slots=True)
class Heard:
    commands: Sequence[Command]
    agree: Agree | None
    edits: tuple[Edit, ...]
    prices: tuple[Price, ...]
    says: tuple[Say, ...]

    @classmethod
    def of(cls, commands: Sequence[Command]) -> Self:
        """A guess at a topic counts only when the message has nothing surer."""
        agree = next(iter(_only(commands, Agree)), None)
        edits = tuple(each for each in commands if isinstance(each, Edit) and _is_meant(each))
        if agree or len(edits) > 1:  # "Thanks a bunch" measures nothing.
            edits = tuple(e for e in edits if not isinstance(e, Amount) or e.value or e.by_good or e.place)
        prices, says = _only(commands, Price), _only(commands, Say)
        sure = tuple(say for say in says if not say.unsure)
        acts = edits or prices or (agree and not agree.modifiers)
        guessing = not acts and all(say.topic in PLEASANTRIES for say in sure)
        return cls(commands, agree, edits, prices, (*sure, *(say for say in says if say.unsure and guessing)))

    def all(self, kind: type[_C]) -> tuple[_C, ...]:
        return _only(self.commands, kind)

    def about(self, *topics: str) -> bool:
        return any(say.topic in topics for say in self.says)

    @property
    def offers(self) -> list[Price]:
        return [price for price in self.prices if price.role in _PROPOSING]

    def sum_as(self, role: PriceRole) -> Decimal | None:
        return next((price.value for price in self.prices if price.role is role), None)


def _only(commands: Sequence[Command], kind: type[_C]) -> tuple[_C, ...]:
    return tuple(each for each in commands if isinstance(each, kind))


def _is_meant(edit: Edit) -> bool:
    """A supposed order is still worth a quote, but not goods that are only for some later time."""
    if isinstance(edit, Dish) and edit.verb is Verb.ORDER:
        return not edit.modifiers >= {Modifier.PAST, Modifier.DOUBTED}  # "Granny used to bake 3 cakes"
    vague = isinstance(edit, Goods) and edit.amount is None and edit.verb not in TAKING_OUT
    return not (vague and Modifier.DELAYED in edit.modifiers)
