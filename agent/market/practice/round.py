"""One practice round. It catches up with the clock whenever it is used, so nothing runs in the background."""

import secrets
import time
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from agent.market.baking import Bake, best_bake
from agent.market.game import SELLERS, UNITS, draw_setup
from agent.market.practice.errors import PracticeError
from agent.market.practice.sellers import DEFAULT_RIVAL, RIVALS, VISITOR, open_offer, seat_rival
from agent.market.referee import Confirmation, Referee
from agent.market.turns import Rules
from agent.seller.phrasing import describe, money
from agent.seller.protocol import SellerBid
from agent.seller.seller import Seller
from agent.seller.strategy import Strategy

if TYPE_CHECKING:
    from agent.market.remote.visitor import Visitor
    from nlu.reader import Reader

OURS, RIVAL = SELLERS
DURATIONS = range(10, 1801)
SEEDS = range(1_000_000_000)
MAX_MESSAGE_LENGTH = 500
MAX_MESSAGES = 300


@dataclass(frozen=True, slots=True)
class Settings:
    duration: int = 300
    rival: str = DEFAULT_RIVAL
    seed: int = field(default_factory=lambda: secrets.randbelow(100_000))

    def __post_init__(self) -> None:
        if self.duration not in DURATIONS:
            raise PracticeError(f"A round lasts from {DURATIONS[0]} to {DURATIONS[-1]} seconds.")
        if self.rival not in (*RIVALS, VISITOR):
            raise PracticeError(f"The rival must be one of {', '.join(RIVALS)}.")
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
        visitor: "Visitor | None" = None,
    ) -> None:
        visitor = visitor if settings.rival == VISITOR else None
        if settings.rival == VISITOR and visitor is None:
            raise PracticeError("There is no remote agent: name one with --rival URL.")
        rules = visitor.rules if visitor else Rules.CURRENT
        self.settings = settings
        self.setup = draw_setup(settings.seed)
        stocks, seed = self.setup.stocks, settings.seed
        self._sellers = {
            OURS: Seller(
                OURS,
                stocks[OURS],
                strategy=strategy() if strategy else None,
                polite=polite,
                seed=seed,
                window=rules.addressed_window,
            ),
            RIVAL: visitor.seat(RIVAL, stocks[RIVAL])
            if visitor
            else seat_rival(settings.rival, RIVAL, stocks[RIVAL], seed),
        }
        self.referee = Referee(
            reader, self.setup, self._sellers, duration=settings.duration, rules=rules, seed=seed
        )
        self.revision = 0  # rises whenever there is something new to show
        self._shown: object = None
        self._asked_both = False  # the buyer's newest message named nobody
        self._has_answered = False  # a confirmation, since that message
        self._clock = clock
        self._started = clock()
        self._bake = 0, best_bake({}, self.setup.tastes)

    @property
    def seconds_left(self) -> float:
        return self.settings.duration - self.referee.now

    @property
    def confirmations(self) -> list[Confirmation]:
        """The deals to choose from. When both sellers were asked, none is shown until both are done."""
        if self._asked_both and not self.referee.quiet:
            return []
        return sorted(self.referee.confirmations.values(), key=lambda held: SELLERS.index(held.seller))

    @property
    def confirmation(self) -> Confirmation | None:
        return next(iter(self.confirmations), None)

    @property
    def offers(self) -> dict[str, SellerBid]:
        lines, now = self.referee.lines, self.referee.now
        return {
            name: bid for name, seller in self._sellers.items() if (bid := open_offer(seller, lines, now))
        }

    @property
    def bake(self) -> Bake:
        ledger = self.referee.ledger
        if self._bake[0] != len(ledger.sales):
            self._bake = len(ledger.sales), best_bake(ledger.pantry, self.setup.tastes)
        return self._bake[1]

    def catch_up(self) -> None:
        referee = self.referee
        referee.advance(self._clock() - self._started)
        if self._has_answered:  # one message buys once, however many sellers accept it
            for number in list(referee.confirmations):
                referee.confirm(number, agreed=False)
        shown = len(referee.lines), self.confirmations, self.offers, referee.ended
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
        self._asked_both = self.referee.say(text).message.addressee is None
        self._has_answered = False
        self.catch_up()

    def confirm(self, number: int, *, agreed: bool) -> None:
        """Either answer declines every other deal, until the buyer speaks again."""
        self._require_running()
        if number not in self.referee.confirmations:
            raise PracticeError("That deal is not waiting for an answer.")
        self.referee.confirm(number, agreed=agreed)
        self._has_answered = True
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
