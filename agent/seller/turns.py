"""When a seller speaks, so as to keep the orchestrator's turn rules."""

from dataclasses import dataclass
from enum import Enum, auto

from agent.seller import platform
from agent.seller.platform import Rules

CURRENT_WINDOW, WINDOW_2020 = Rules.CURRENT.addressed_window, Rules.OF_2020.addressed_window
# The rival's 2 s run from the orchestrator's receipt, which is before ours, so a small margin is enough.
RIVALS_PRIORITY = platform.FIRST_RIGHT_SECONDS + 0.03
WINDOW_MARGIN = 0.15
MAX_ATTEMPTS = 3
RETRY_PAUSE = 0.1
# Seconds, drawn from a range so that two copies of this seller don't speak at once.
OPEN_QUESTION_WAIT = (1.0, 1.4)
CONTESTED_WAIT = (1.6, 2.4)  # against a rival that waits for our price in order to undercut it
GLANCE = (0.02, 0.2)
SECOND_TO_ANSWER = 0.45  # two copies take turns to wait so long, so that only one answers a question
UNREACHABLE = "the orchestrator could not be reached"


class Cause(Enum):
    """Why the orchestrator refused a message."""

    BUDGET = auto()
    DECLINED = auto()
    TOO_EARLY = auto()
    COLLISION = auto()
    TOO_LONG = auto()
    TURN_GONE = auto()
    UNREACHABLE = auto()
    OTHER = auto()


_RATIONALES = {
    platform.OVER_BUDGET: Cause.BUDGET,
    platform.DECLINED: Cause.DECLINED,
    platform.PREMATURE: Cause.TOO_EARLY,
    platform.SIMULTANEOUS: Cause.COLLISION,
    platform.TOO_LONG: Cause.TOO_LONG,
    **dict.fromkeys(
        (platform.DELAYED, platform.OVERTAKEN, platform.TWICE, platform.TURN_FULL), Cause.TURN_GONE
    ),
    UNREACHABLE: Cause.UNREACHABLE,
}


def causes(rationale: str | None) -> set[Cause]:
    """Several broken rules arrive joined in one string."""
    text = (rationale or "").lower()
    found = {cause for words, cause in _RATIONALES.items() if words.lower().rstrip(".") in text}
    return found or {Cause.OTHER}


class Floor(Enum):
    """Who has the first right to speak, by the message's `addressee`."""

    OURS = auto()
    RIVALS = auto()
    OPEN = auto()

    @classmethod
    def of(cls, addressee: str | None, name: str) -> "Floor":
        if not addressee:
            return cls.OPEN
        return cls.OURS if addressee == name else cls.RIVALS


@dataclass(slots=True)
class Turn:
    """The time after the buyer's newest message, in which each seller may speak once."""

    floor: Floor
    heard_at: float
    window: float
    due: float | None = None
    attempts: int = 0
    rival_spoke: bool = False
    passed: bool = False  # we had nothing to say, which a late word from the rival may change

    def plan(self, wanted: float) -> None:
        """Speak at `wanted`, or at the first legal moment after it."""
        earliest = self.heard_at + (RIVALS_PRIORITY if self.floor is Floor.RIVALS else 0)
        self.due = max(wanted, earliest)

    def hear_rival(self, now: float) -> None:
        self.rival_spoke = True
        if self.passed and self.floor is not Floor.OURS:
            self.passed = False
            self.plan(now + RETRY_PAUSE / 2)
        elif self.due is None:
            return
        elif self.floor is Floor.OPEN:
            # The 2020 orchestrator refuses a line that comes just behind the rival's.
            self.due = now + RETRY_PAUSE / 2
        elif self.floor is Floor.OURS and now - self.heard_at > WINDOW_2020:
            self.due = None

    def plan_retry(self, now: float, why: set[Cause]) -> bool:
        """A refused message does not use the turn, so another may follow while the turn lasts."""
        pause = 0 if Cause.BUDGET in why else RETRY_PAUSE
        if Cause.TOO_EARLY in why:
            pause = RIVALS_PRIORITY / 2
        closed = self.floor is Floor.OURS and now + pause > self.heard_at + self.window - WINDOW_MARGIN
        taken = self.floor is Floor.OURS and self.rival_spoke
        if closed or taken or self.attempts >= MAX_ATTEMPTS:
            return False
        self.plan(now + pause)
        return True
