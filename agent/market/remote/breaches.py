"""The ways in which an agent can break the platform's protocol."""

import json
from dataclasses import dataclass
from enum import StrEnum

MOST_QUOTED = 1000  # characters of a message


class Kind(StrEnum):
    DOWN = "down"
    SLOW = "slow"
    BAD_ANSWER = "bad_answer"  # to one of our calls
    SILENT = "silent"
    MALFORMED = "malformed"  # a relay
    BAD_BID = "bad_bid"
    TURN_RULE = "turn_rule"
    AFTER_END = "after_end"
    NO_CONSENT = "no_consent"
    FLOOD = "flood"


@dataclass(frozen=True, slots=True)
class Breach:
    kind: Kind
    detail: str
    message: str  # what the agent sent, or the call of ours that it failed
    time: float = 0.0  # seconds into the round

    def __str__(self) -> str:
        return f"broke the protocol ({self.kind}): {self.detail}: {self.message}"


def quoted(message: object) -> str:
    """A body as one short piece of text. It is not yet safe for a terminal."""
    text = message.decode(errors="replace") if isinstance(message, bytes) else json.dumps(message)
    return text if len(text) <= MOST_QUOTED else f"{text[:MOST_QUOTED]}…"
