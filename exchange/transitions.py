"""The one table of legal moves. The system, the tests and the diagram in the docs all read it."""

from collections.abc import Mapping
from enum import StrEnum
from types import MappingProxyType


class Status(StrEnum):
    PENDING = "PENDING"
    COUNTERED = "COUNTERED"
    ACCEPTED = "ACCEPTED"
    REJECTED = "REJECTED"
    COMPLETED = "COMPLETED"
    FAILED = "FAILED"
    TIMED_OUT = "TIMED_OUT"

    @property
    def is_open(self) -> bool:
        return self in OPEN


class Move(StrEnum):
    COUNTER = "counter"
    ACCEPT = "accept"
    REJECT = "reject"
    WITHDRAW = "withdraw"
    SETTLE = "settle"
    FAIL = "fail"
    LEAVE = "leave"
    EXPIRE = "expire"


TRANSITIONS: Mapping[tuple[Status, Move], Status] = MappingProxyType(
    {
        (Status.PENDING, Move.COUNTER): Status.COUNTERED,
        (Status.PENDING, Move.ACCEPT): Status.ACCEPTED,
        (Status.PENDING, Move.REJECT): Status.REJECTED,
        (Status.PENDING, Move.WITHDRAW): Status.REJECTED,
        (Status.PENDING, Move.LEAVE): Status.FAILED,
        (Status.PENDING, Move.EXPIRE): Status.TIMED_OUT,
        (Status.COUNTERED, Move.COUNTER): Status.COUNTERED,
        (Status.COUNTERED, Move.ACCEPT): Status.ACCEPTED,
        (Status.COUNTERED, Move.REJECT): Status.REJECTED,
        (Status.COUNTERED, Move.WITHDRAW): Status.REJECTED,
        (Status.COUNTERED, Move.LEAVE): Status.FAILED,
        (Status.COUNTERED, Move.EXPIRE): Status.TIMED_OUT,
        (Status.ACCEPTED, Move.SETTLE): Status.COMPLETED,
        (Status.ACCEPTED, Move.FAIL): Status.FAILED,
        (Status.ACCEPTED, Move.LEAVE): Status.FAILED,
        (Status.ACCEPTED, Move.EXPIRE): Status.TIMED_OUT,
    }
)
OPEN = frozenset(status for status, _ in TRANSITIONS)
# The statuses in which it is one party's turn.
ANSWERABLE = frozenset(status for status, move in TRANSITIONS if move is Move.ACCEPT)


def state_diagram() -> str:
    """The table as a Mermaid diagram."""
    arrows: dict[tuple[Status, Status], list[Move]] = {}
    for (before, move), after in TRANSITIONS.items():
        arrows.setdefault((before, after), []).append(move)
    lines = [f"{before} --> {after}: {', '.join(moves)}" for (before, after), moves in arrows.items()]
    return "\n    ".join(["stateDiagram-v2", f"[*] --> {Status.PENDING}: propose", *lines])
