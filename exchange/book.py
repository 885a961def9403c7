"""The open negotiations: their ids, their deadlines and each party's component, kept in step."""

import re
from collections.abc import Iterable

from exchange.deadlines import Deadlines
from exchange.errors import (
    AlreadyAccepted,
    InvalidTick,
    NegotiationClosed,
    NegotiationExpired,
    NotAccepted,
    UnknownNegotiation,
)
from exchange.history import extended
from exchange.negotiation import Negotiation, NegotiationComponent, Proposal
from exchange.transitions import ANSWERABLE, OPEN, TRANSITIONS, Move, Status

_ID = re.compile(r"n([1-9][0-9]{0,17})")


class Book:
    def __init__(self, negotiation_timeout: int | None, settlement_timeout: int | None) -> None:
        for timeout in (negotiation_timeout, settlement_timeout):
            if timeout is not None and (type(timeout) is not int or timeout < 0):
                raise InvalidTick(f"a timeout must be None or an int of zero or more, not {timeout!r}")
        self.timeouts = dict.fromkeys(ANSWERABLE, negotiation_timeout) | {Status.ACCEPTED: settlement_timeout}
        self.components: dict[str, NegotiationComponent] = {}
        self.open: dict[str, Negotiation] = {}
        self.deadlines = Deadlines()
        self.issued = 0
        self._by_party: dict[str, dict[str, Negotiation]] = {}

    def add_party(self, party_id: str) -> NegotiationComponent:
        self._by_party[party_id] = {}
        self.components[party_id] = NegotiationComponent(party_id, self._by_party[party_id])
        return self.components[party_id]

    def remove_party(self, party_id: str) -> None:
        del self.components[party_id], self._by_party[party_id]

    def start(self, proposal: Proposal) -> Negotiation:
        self.issued += 1
        return self.record(Negotiation(f"n{self.issued}", Status.PENDING, (proposal,), proposal.tick))

    def record(self, negotiation: Negotiation) -> Negotiation:
        name, terms = negotiation.negotiation_id, negotiation.history[0]
        first, second = self._by_party[terms.proposer_id], self._by_party[terms.responder_id]
        if negotiation.status in OPEN:
            self.open[name] = first[name] = second[name] = negotiation
        else:
            del self.open[name], first[name], second[name]
        timeout = self.timeouts.get(negotiation.status)
        self.deadlines.set(name, None if timeout is None else negotiation.last_update_tick + timeout)
        return negotiation

    def restore(self, issued: int, negotiations: Iterable[Negotiation]) -> None:
        if issued < 0:
            raise ValueError(f"issued must be zero or more, not {issued}")
        self.issued = issued
        for negotiation in negotiations:
            name = negotiation.negotiation_id
            if name in self.open or not self.was_issued(name):
                raise ValueError(f"the id {name!r} is repeated or was never issued")
            if not negotiation.status.is_open:
                raise ValueError(f"{name} is {negotiation.status}, and only open negotiations are saved")
            self.record(negotiation)

    def was_issued(self, negotiation_id: object) -> bool:
        # Ids count up, so a finished negotiation can be told from an unknown one without being kept.
        match = _ID.fullmatch(negotiation_id) if isinstance(negotiation_id, str) else None
        return match is not None and int(match[1]) <= self.issued

    def get(self, negotiation_id: str) -> Negotiation:
        try:
            return self.open[negotiation_id]
        except (KeyError, TypeError):
            if self.was_issued(negotiation_id):
                raise NegotiationClosed(f"{negotiation_id} has already finished") from None
            raise UnknownNegotiation(f"there is no negotiation {negotiation_id!r}") from None

    def check_move(self, negotiation: Negotiation, move: Move, tick: int) -> None:
        name, last_tick = negotiation.negotiation_id, negotiation.last_update_tick
        if (negotiation.status, move) not in TRANSITIONS:
            if negotiation.status is Status.ACCEPTED:
                raise AlreadyAccepted(f"{name} is accepted and waits to be confirmed or refused")
            raise NotAccepted(f"{name} is {negotiation.status}, so there is nothing to confirm or refuse")
        if tick < last_tick:
            raise InvalidTick(f"tick {tick} is before the last move in {name}, at tick {last_tick}")
        if self.deadlines.is_overdue(name, tick):
            raise NegotiationExpired(f"{name} has been idle since tick {last_tick}, and it is now {tick}")


def after(
    negotiation: Negotiation,
    move: Move,
    tick: int,
    reason: str | None = None,
    counter: Proposal | None = None,
) -> Negotiation:
    """The snapshot that follows a move. Every change of status comes here, and so obeys the table."""
    history = negotiation.history if counter is None else extended(negotiation.history, counter)
    return Negotiation(
        negotiation.negotiation_id, TRANSITIONS[negotiation.status, move], history, tick, reason
    )
