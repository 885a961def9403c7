"""One practice round. It catches up with the clock whenever it is used, so nothing runs in the background."""

import secrets
import time
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from agent.market.baking import Bake, best_bake
from agent.market.game import SELLERS, UNITS, draw_setup
from agent.market.policies import POLICY_NAMES, Policy
from agent.market.practice.errors import PracticeError
from agent.market.referee import Confirmation, Referee
from agent.seller.phrasing import describe, money
from agent.seller.protocol import OfferType, SellerBid
from agent.seller.seller import Seller
from agent.seller.strategy import Strategy

if TYPE_CHECKING:
    from nlu.reader import Reader

OURS, RIVAL = SELLERS
DURATIONS = range(10, 1801)
SEEDS = range(1_000_000_000)
MAX_MESSAGE_LENGTH = 500
MAX_MESSAGES = 300


@dataclass(frozen=True, slots=True)
class Settings:
    duration: int = 300
    rival: str = "sample"
    seed: int = field(default_factory=lambda: secrets.randbelow(100_000))

    def __post_init__(self) -> None:
        if self.duration not in DURATIONS:
            raise PracticeError(f"A round lasts from {DURATIONS[0]} to {DURATIONS[-1]} seconds.")
        if self.rival not in POLICY_NAMES:
            raise PracticeError(f"The rival must be one of {', '.join(POLICY_NAMES)}.")
        if self.seed not in SEEDS:
            raise PracticeError(f"The seed must be a whole number from 0 to {SEEDS[-1]:,}.")


class PracticeRound:
    """Watson is our seller and Celia the chosen rival."""

    def __init__(
        self,
        reader: "Reader",
        settings: Settings,
        *,
        strategy: Callable[[], Strategy] | None = None,
        polite: bool = False,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self.settings = settings
        self.setup = draw_setup(settings.seed)
        stocks, seed = self.setup.stocks, settings.seed
        sellers = {
            OURS: Seller(
                OURS, stocks[OURS], strategy=strategy() if strategy else None, polite=polite, seed=seed
            ),
            RIVAL: Policy(settings.rival).seat(RIVAL, stocks[RIVAL], seed),
        }
        self.referee = Referee(reader, self.setup, sellers, duration=settings.duration, seed=seed)
        self.revision = 0  # rises whenever there is something new to show
        self._shown: object = None
        self._clock = clock
        self._started = clock()
        self._bake = 0, best_bake({}, self.setup.tastes)

    @property
    def seconds_left(self) -> float:
        return self.settings.duration - self.referee.now

    @property
    def confirmation(self) -> Confirmation | None:
        return next(iter(self.referee.confirmations.values()), None)

    @property
    def offers(self) -> dict[str, SellerBid]:
        """Each seller's latest offer, until it tries to close a sale or turns the buyer down."""
        standing: dict[str, SellerBid] = {}
        for line in self.referee.lines:
            if line.bid and line.bid.type is not OfferType.SELL_OFFER:
                standing.pop(line.message.speaker, None)
            elif line.bid and line.refusal is None:
                standing[line.message.speaker] = line.bid
        return standing

    @property
    def bake(self) -> Bake:
        ledger = self.referee.ledger
        if self._bake[0] != len(ledger.sales):
            self._bake = len(ledger.sales), best_bake(ledger.pantry, self.setup.tastes)
        return self._bake[1]

    def catch_up(self) -> None:
        referee = self.referee
        referee.advance(self._clock() - self._started)
        shown = len(referee.lines), tuple(referee.confirmations), referee.ended
        if shown != self._shown:
            self._shown, self.revision = shown, self.revision + 1

    def say(self, text: str) -> None:
        self._require_running()
        if len(text) > MAX_MESSAGE_LENGTH:
            raise PracticeError(f"A message can have at most {MAX_MESSAGE_LENGTH} characters.")
        # Control codes could drive a terminal, and a lone surrogate cannot be saved.
        text = "".join(" " if unicodedata.category(char) in ("Cc", "Cs") else char for char in text)
        if not (text := " ".join(text.split())):
            raise PracticeError("Type a message first.")
        if sum(line.message.role == "buyer" for line in self.referee.lines) >= MAX_MESSAGES:
            raise PracticeError(f"A round holds at most {MAX_MESSAGES} of your messages.")
        self.referee.say(text)
        self.catch_up()

    def confirm(self, number: int, *, agreed: bool) -> None:
        self._require_running()
        if number not in self.referee.confirmations:
            raise PracticeError("That deal is not waiting for an answer.")
        self.referee.confirm(number, agreed=agreed)
        self.catch_up()

    def end(self) -> None:
        self.catch_up()
        self.referee.end()
        self.catch_up()

    def _require_running(self) -> None:
        self.catch_up()
        if self.referee.ended:
            raise PracticeError("The round is over.")


def terms_of(bid: SellerBid) -> str:
    return f"{describe(bid.quantity, UNITS)} for {money(bid.price)}"


def acceptance(seller: str, offer: SellerBid) -> str:
    """What the Accept button says. It restates the terms, so it cannot take an offer that has changed."""
    return f"{seller}, I accept your offer of {terms_of(offer)}."
