"""Judges a seller's line by the orchestrator's turn rules."""

import re
from dataclasses import dataclass, field

from agent.seller.platform import (
    COLLISION_SECONDS,
    DELAYED,
    FIRST_RIGHT_SECONDS,
    MAX_WORDS,
    NO_AMOUNT,
    NO_ITEMS,
    OVERTAKEN,
    PREMATURE,
    SELLERS,
    SIMULTANEOUS,
    TOO_LONG,
    TURN_FULL,
    TWICE,
    Rules,
)
from agent.seller.protocol import OfferType, SellerBid


def addressee_of(text: str, sellers: tuple[str, str] = SELLERS) -> str | None:
    """As in the platform's UIs, only a name at the very start addresses a seller."""
    # Those take any word that begins with the name, which would make "Both of you" a message to Bo.
    end, flags = ("", re.I | re.ASCII) if sellers == SELLERS else (r"\b", re.I)
    return next((name for name in sellers if re.match(f"@?{re.escape(name)}{end}", text, flags)), None)


@dataclass(slots=True)
class Turn:
    """The buyer's newest message, and when each seller has answered it."""

    rules: Rules
    opened: float
    addressee: str | None
    spoken: dict[str, float] = field(default_factory=dict)

    def broken_by(self, seller: str, text: str, now: float) -> list[str]:
        broken = self._timing(seller, now)
        if seller in self.spoken:
            broken.append(TURN_FULL if len(self.spoken) > 1 else TWICE)
        if len(text.split(" ")) > MAX_WORDS:
            broken.append(TOO_LONG)
        return broken

    def _timing(self, seller: str, now: float) -> list[str]:
        last = max(self.spoken, key=self.spoken.__getitem__, default=None)
        if self.addressee is None:
            collided = last is not None and now - self.spoken[last] < COLLISION_SECONDS
            return [SIMULTANEOUS] if collided and self.rules is Rules.OF_2020 else []
        if self.addressee != seller:
            return [PREMATURE] if now - self.opened < FIRST_RIGHT_SECONDS else []
        if now - self.opened > self.rules.addressed_window:
            return [DELAYED]
        return [OVERTAKEN] if last not in (None, seller) and self.rules is Rules.CURRENT else []


def bid_faults(bid: SellerBid | None, rules: Rules) -> list[str]:
    """Only the current orchestrator checks that an offer is complete."""
    if bid is None or bid.type is OfferType.REJECT or rules is Rules.OF_2020:
        return []
    if not bid.quantity:
        return [NO_ITEMS]
    return [NO_AMOUNT.format(good) for good, amount in bid.quantity.items() if amount < 0]
