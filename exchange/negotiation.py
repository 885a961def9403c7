"""The record of one negotiation, and each party's view of those that are open."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from exchange.amounts import Bundle
from exchange.errors import NotAParticipant
from exchange.saved import VERSION, dump_amounts, load_amounts, restoring, typed
from exchange.transitions import ANSWERABLE, Status


@dataclass(frozen=True, slots=True)
class Proposal:
    """An offer or a counter, as it was made: `offer` is what `proposer_id` gives."""

    proposer_id: str
    responder_id: str
    offer: Bundle
    ask: Bundle
    tick: int

    def gives(self, party_id: str) -> Bundle:
        if party_id == self.proposer_id:
            return self.offer
        if party_id == self.responder_id:
            return self.ask
        raise NotAParticipant(f"{party_id!r} is neither {self.proposer_id!r} nor {self.responder_id!r}")


@dataclass(frozen=True, slots=True)
class Negotiation:
    """A snapshot: each move makes a new one. `ExchangeSystem.get` has the latest while it is open."""

    negotiation_id: str
    status: Status
    history: Sequence[Proposal]
    last_update_tick: int
    reason: str | None = None

    @property
    def initiator_id(self) -> str:
        return self.history[0].proposer_id

    @property
    def receiver_id(self) -> str:
        return self.history[0].responder_id

    @property
    def parties(self) -> tuple[str, str]:
        first = self.history[0]
        return first.proposer_id, first.responder_id

    @property
    def offer(self) -> Bundle:
        """What the initiator gives under the current terms, whoever proposed them."""
        return self.gives(self.initiator_id)

    @property
    def ask(self) -> Bundle:
        """What the initiator gets under the current terms, whoever proposed them."""
        return self.gives(self.receiver_id)

    @property
    def awaiting(self) -> str | None:
        """Whose turn it is. Nobody's, once the deal is accepted or finished."""
        return self.history[-1].responder_id if self.status in ANSWERABLE else None

    @property
    def revision(self) -> int:
        """1 for the first proposal, and one more for each counter."""
        return len(self.history)

    def gives(self, party_id: str) -> Bundle:
        return self.history[-1].gives(party_id)

    def gets(self, party_id: str) -> Bundle:
        return self.gives(self.other(party_id))

    def other(self, party_id: str) -> str:
        initiator_id, receiver_id = self.parties
        if party_id not in (initiator_id, receiver_id):
            raise NotAParticipant(f"{party_id!r} is not a party to {self.negotiation_id}")
        return receiver_id if party_id == initiator_id else initiator_id

    def to_dict(self) -> dict[str, Any]:
        return {
            "version": VERSION,
            "negotiation_id": self.negotiation_id,
            "initiator_id": self.initiator_id,
            "receiver_id": self.receiver_id,
            "offer": dump_amounts(self.offer),
            "ask": dump_amounts(self.ask),
            "status": self.status.value,
            "history": [
                {
                    "proposer_id": entry.proposer_id,
                    "responder_id": entry.responder_id,
                    "offer": dump_amounts(entry.offer),
                    "ask": dump_amounts(entry.ask),
                    "tick": entry.tick,
                }
                for entry in self.history
            ],
            "last_update_tick": self.last_update_tick,
            "reason": self.reason,
        }

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> "Negotiation":
        with restoring("a negotiation", data):
            history = tuple(
                Proposal(
                    typed(entry, "proposer_id", str),
                    typed(entry, "responder_id", str),
                    load_amounts(entry["offer"]),
                    load_amounts(entry["ask"]),
                    typed(entry, "tick", int),
                )
                for entry in data["history"]
            )
            negotiation = cls(
                typed(data, "negotiation_id", str),
                Status(data["status"]),
                history,
                typed(data, "last_update_tick", int),
                None if data["reason"] is None else typed(data, "reason", str),
            )
            negotiation._check_history()
            stated = (
                data["initiator_id"],
                data["receiver_id"],
                *map(load_amounts, (data["offer"], data["ask"])),
            )
            if stated != (*negotiation.parties, negotiation.offer, negotiation.ask):
                raise ValueError("its parties or terms disagree with its history")
            return negotiation

    def _check_history(self) -> None:
        if not self.history or self.initiator_id == self.receiver_id:
            raise ValueError("its history must start with a proposal from one party to another")
        for earlier, later in pairwise(self.history):
            if (later.proposer_id, later.responder_id) != (earlier.responder_id, earlier.proposer_id):
                raise ValueError("the parties in its history do not take turns")
        ticks = [*(entry.tick for entry in self.history), self.last_update_tick]
        if ticks != sorted(ticks):
            raise ValueError("its ticks run backwards")
        if self.status in ANSWERABLE and (self.status is Status.PENDING) != (self.revision == 1):
            raise ValueError(f"it cannot be {self.status} at revision {self.revision}")


class NegotiationComponent:
    """One party's open negotiations. `ExchangeSystem.add_party` makes it, and a host only reads it."""

    __slots__ = ("_active", "party_id")

    def __init__(self, party_id: str, active: Mapping[str, Negotiation]) -> None:
        self.party_id = party_id
        self._active = active

    @property
    def active_negotiations(self) -> dict[str, Negotiation]:
        """By id, oldest first. It is a copy, so a loop over it may answer them."""
        return dict(self._active)

    def awaiting_response(self) -> list[Negotiation]:
        """Those in which it is this party's turn."""
        return [each for each in self._active.values() if each.awaiting == self.party_id]

    def to_dict(self) -> dict[str, Any]:
        return {"active_negotiations": {key: each.to_dict() for key, each in self._active.items()}}

    def validate(self, entity_id: str) -> tuple[bool, list[str]]:
        """Whether this component fits the entity that a host has attached it to, and if not, why."""
        if entity_id == self.party_id:
            return True, []
        return False, [f"these are the negotiations of {self.party_id!r}, not of {entity_id!r}"]
