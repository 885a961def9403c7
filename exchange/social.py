"""A social memory: who trusts whom, and who knows what."""

from collections.abc import Mapping
from typing import Any

from exchange.amounts import Amount, add, subtract
from exchange.events import ApplySocialEffect, Event
from exchange.saved import VERSION, dump_amounts, load_amounts, restoring, typed
from exchange.system import ExchangeSystem

_INFORMATION = "information."


class SocialMemory:
    """Consumes `apply_social_effect` for every party of a system.

    `information.FACT` teaches the taker FACT, and the giver still knows it. Any other effect is added up
    from giver to taker: whoever gives `increase_trust` trusts the taker that much more.
    """

    def __init__(self) -> None:
        self._facts: dict[str, set[str]] = {}
        self._totals: dict[tuple[str, str], dict[str, Amount]] = {}

    def attach(self, system: ExchangeSystem) -> "SocialMemory":
        """Listen to `system`, and stop its parties from offering facts that they do not know."""
        system.subscribe(self.apply)
        system.check_effects(self.can_give)
        return self

    def apply(self, event: Event) -> None:
        if not isinstance(event, ApplySocialEffect):
            return
        if event.effect.startswith(_INFORMATION):
            self.learn(event.target_id, event.effect.removeprefix(_INFORMATION))
        else:
            totals = self._totals.setdefault((event.source_id, event.target_id), {})
            totals[event.effect] = add(totals.get(event.effect, 0), event.value)

    def can_give(self, party_id: str, effect: str, value: Amount) -> bool:
        return not effect.startswith(_INFORMATION) or self.knows(party_id, effect.removeprefix(_INFORMATION))

    def learn(self, party_id: str, fact: str) -> None:
        self._facts.setdefault(party_id, set()).add(fact)

    def knows(self, party_id: str, fact: str) -> bool:
        return fact in self._facts.get(party_id, ())

    def facts(self, party_id: str) -> list[str]:
        return sorted(self._facts.get(party_id, ()))

    def total(self, source_id: str, target_id: str, effect: str) -> Amount:
        """How much of `effect` the source has given the target."""
        return self._totals.get((source_id, target_id), {}).get(effect, 0)

    def trust(self, truster_id: str, trusted_id: str) -> Amount:
        pair = truster_id, trusted_id
        return subtract(self.total(*pair, "increase_trust"), self.total(*pair, "decrease_trust"))

    def to_dict(self) -> dict[str, Any]:
        return {
            "version": VERSION,
            "facts": {party_id: self.facts(party_id) for party_id in self._facts},
            "effects": [
                {"source_id": source_id, "target_id": target_id, "totals": dump_amounts(totals)}
                for (source_id, target_id), totals in self._totals.items()
            ],
        }

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> "SocialMemory":
        memory = cls()
        with restoring("a social memory", data):
            for party_id in data["facts"]:
                memory._facts[party_id] = set(typed(data["facts"], party_id, list))
            for entry in data["effects"]:
                pair = typed(entry, "source_id", str), typed(entry, "target_id", str)
                memory._totals[pair] = dict(load_amounts(entry["totals"]))
        return memory
