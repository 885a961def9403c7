"""Scores a reader on turns: the order that follows each line, the sales, the sums and the topics."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import TYPE_CHECKING

from nlu.commands import (
    Agree,
    Amount,
    PriceRole,
    Say,
    Unexplained,
    is_a_guess,
    proposals_in,
)
from nlu.labels import PROPOSING, YESES, Role
from nlu.orders import edited
from nlu.reading import Reading
from training.evaluation import TOLERANCE, Score
from training.network.turns import Turn

if TYPE_CHECKING:
    from nlu.reader import Reader


def _same(first: Mapping[str, Decimal], second: Mapping[str, Decimal]) -> bool:
    return first.keys() == second.keys() and all(
        abs(first[good] - second[good]) <= TOLERANCE for good in first
    )


@dataclass(frozen=True)
class Followed:
    turn: Turn
    reading: Reading

    @cached_property
    def asks(self) -> bool:
        """Whether the seller would ask about the order instead of quoting it."""
        commands = self.reading.commands
        unclear = any(each.kind in ("change", "wording") for each in Unexplained.among(commands))
        return is_a_guess(commands) or unclear or bool(Amount.among(commands))

    @cached_property
    def order_is_right(self) -> bool:
        """A question is right only where the line is unclear, or where it leaves the right order standing."""
        scene, label = self.turn.scene, self.turn.label
        order, missing = edited([] if self.asks else self.reading.commands, scene)
        same = _same(scene.totals(order), scene.totals(label.order)) and {*missing} == label.missing
        return (self.asks or same) if label.unclear else same

    @property
    def quotes_wrongly(self) -> bool:
        scene = self.turn.scene
        order, missing = edited(self.reading.commands, scene)
        changed = not _same(scene.totals(order), scene.totals(scene.order))
        return changed and not (self.order_is_right or self.asks or missing)

    @property
    def is_a_yes(self) -> bool:
        return self.turn.label.stance in YESES

    @property
    def agrees(self) -> bool:
        commands = self.reading.commands
        return any(not each.modifiers for each in Agree.among(commands)) and not Unexplained.among(commands)

    @property
    def sum_is_right(self) -> bool:
        """Whether a price is proposed just where one should be, and a lone lump sum is that sum."""
        meant = [(role, value) for role, value in self.turn.label.sums if role in PROPOSING]
        read = proposals_in(self.reading.commands)
        if len(meant) == 1 and meant[0][0] is Role.OFFER:
            return [(price.role, price.value) for price in read] == [(PriceRole.PROPOSED, meant[0][1])]
        return bool(meant) == bool(read)

    @property
    def topic_is_right(self) -> bool:
        return any(say.topic in self.turn.label.topics for say in Say.among(self.reading.commands))

    @property
    def faults(self) -> list[str]:
        """The labelled parts that were misread."""
        right = {
            "order": self.order_is_right,
            "stance": self.agrees == self.is_a_yes,
            "sums": self.sum_is_right,
            "topics": self.topic_is_right or not self.turn.label.topics,
        }
        return [part for part, is_right in right.items() if not (is_right or part in self.turn.unlabelled)]


def follow(reader: "Reader", turns: Iterable[Turn]) -> list[Followed]:
    return [Followed(t, reader.read(t.text, catalogue=t.shop.catalogue, scene=t.scene)) for t in turns]


def scores(followed: list[Followed]) -> dict[str, Score]:
    def knowing(part: str) -> list[Followed]:
        return [each for each in followed if part not in each.turn.unlabelled]

    measures = {
        "The order is right": [each.order_is_right for each in knowing("order")],
        "A wrong order is quoted": [each.quotes_wrongly for each in knowing("order")],
        "A yes is taken": [each.agrees for each in knowing("stance") if each.is_a_yes],
        "Another line is taken for a yes": [each.agrees for each in knowing("stance") if not each.is_a_yes],
        "The offer is right": [each.sum_is_right for each in knowing("sums")],
        "A topic is found": [each.topic_is_right for each in knowing("topics") if each.turn.label.topics],
    }
    return {name: Score(sum(found), len(found)) for name, found in measures.items() if found}
