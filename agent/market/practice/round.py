"""One practice round. It catches up with the clock whenever it is used, so nothing runs in the background."""

import hmac
import secrets
import time
import unicodedata
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from agent.market.baking import Bake, best_bake
from agent.market.game import Setup, draw_setup
from agent.market.practice.entry import Answer, Ending, HeardBid, Move, Speech
from agent.market.practice.errors import PracticeError
from agent.market.practice.sellers import DEFAULT_RIVAL, RIVALS, VISITOR, open_offer, seat_rival
from agent.market.practice.tape import Tape, TapedSeller
from agent.market.referee import Confirmation, Line, Referee
from agent.seller.platform import Rules
from agent.seller.protocol import Participant, SellerBid
from agent.seller.seller import Seller
from agent.seller.shop import Shop
from agent.seller.strategy import Strategy
from agent.seller.voice_lines import VoiceLines
from nlu.reading import Reading

if TYPE_CHECKING:
    from agent.market.remote.visitor import Visitor
    from nlu.reader import Reader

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
    """The shop's first seller is ours, and its second the chosen rival."""

    def __init__(
        self,
        reader: "Reader",
        settings: Settings,
        *,
        strategy: Callable[[], Strategy] | None = None,
        polite: bool = False,
        clock: Callable[[], float] = time.monotonic,
        visitor: "Visitor | None" = None,
        shop: Shop,
        voice: VoiceLines | None = None,
        key: str | None = None,
    ) -> None:
        """With a secret `key`, nobody can search for the seed that gives their values, and so the costs."""
        seed = _keyed(settings.seed, key) if key else settings.seed
        visitor = visitor if settings.rival == VISITOR else None
        if settings.rival == VISITOR and visitor is None:
            raise PracticeError("There is no remote agent: name one with --rival URL.")
        rules = visitor.rules if visitor else Rules.CURRENT
        setup = draw_setup(seed, shop)
        stocks = setup.stocks
        ours, rival = shop.sellers
        options = {"seed": seed, "polite": polite, "window": rules.addressed_window}
        tape = Tape(reader, options, strategy and _name_of(strategy))
        sellers = {
            ours: TapedSeller(
                tape, ours, stocks[ours], strategy=strategy() if strategy else None, voice=voice
            ),
            rival: visitor.seat(rival, stocks[rival])
            if visitor
            else seat_rival(settings.rival, rival, stocks[rival], seed),
        }
        self._open(tape, settings, setup, sellers, rules, clock)

    def _open(
        self,
        tape: Tape,
        settings: Settings,
        setup: Setup,
        sellers: Mapping[str, Participant],
        rules: Rules = Rules.CURRENT,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self.settings = settings
        self.tape = tape
        self.setup = setup
        self.shop = setup.shop
        self.referee = Referee(
            tape.reader, setup, sellers, duration=settings.duration, rules=rules, seed=settings.seed
        )
        self.referee.on_heard = self._note_reading
        self.moves: list[Move] = []
        self.bids: list[HeardBid] = []
        self.followed: dict[int, Reading] = {}  # the buyer's lines by number, as our seller read them
        self.revision = 0  # rises whenever there is something new to show
        self.on_change: Callable[[], None] = lambda: None
        self._sellers = sellers
        self._shown: object = None
        self._asked_both = False  # the buyer's newest message named nobody
        self._has_answered = False  # a confirmation, since that message
        self._clock = clock
        self._started = clock()
        self._bake = 0, best_bake({}, self.setup.tastes, self.shop)

    @property
    def seconds_left(self) -> float:
        return self.settings.duration - self.referee.now

    @property
    def ending(self) -> Ending | None:
        if not self.referee.ended:
            return None
        return Ending.BUYER if self.seconds_left > 0 else Ending.TIME

    @property
    def confirmations(self) -> list[Confirmation]:
        """The deals to choose from. When both sellers were asked, none is shown until both are done."""
        if self._asked_both and not self.referee.quiet:
            return []
        return sorted(
            self.referee.confirmations.values(), key=lambda held: self.shop.sellers.index(held.seller)
        )

    @property
    def offers(self) -> dict[str, SellerBid]:
        if self.referee.ended:
            return {}
        lines, now = self.referee.lines, self.referee.now
        return {
            name: bid for name, seller in self._sellers.items() if (bid := open_offer(seller, lines, now))
        }

    @property
    def bake(self) -> Bake:
        ledger = self.referee.ledger
        if self._bake[0] != len(ledger.sales):
            self._bake = len(ledger.sales), best_bake(ledger.pantry, self.setup.tastes, self.shop)
        return self._bake[1]

    def catch_up(self) -> None:
        referee = self.referee
        referee.advance(self._clock() - self._started)
        if self._has_answered:  # one message buys once, however many sellers accept it
            for number in list(referee.confirmations):
                self._make(Answer(referee.now, number, agreed=False))
        shown = len(referee.lines), len(self.followed), self.confirmations, self.offers, referee.ended
        if shown != self._shown:
            self._shown, self.revision = shown, self.revision + 1
            self.on_change()

    def say(self, text: str, reader: "Reader | None" = None) -> None:
        """`reader` reads this line and those after it."""
        self._require_running()
        if len(text) > MAX_MESSAGE_LENGTH:
            raise PracticeError(f"A message can have at most {MAX_MESSAGE_LENGTH} characters.")
        # Control codes could drive a terminal, and a lone surrogate cannot be saved.
        text = "".join(" " if unicodedata.category(char) in ("Cc", "Cs") else char for char in text)
        if not (text := " ".join(text.split())):
            raise PracticeError("Type a message first.")
        if sum(line.message.role == "buyer" for line in self.referee.lines) >= MAX_MESSAGES:
            raise PracticeError(f"A round holds at most {MAX_MESSAGES} of your messages.")
        self.tape.reader = self.referee.reader = reader or self.referee.reader
        self._make(Speech(self.referee.now, text))
        self.catch_up()

    def confirm(self, number: int, *, agreed: bool) -> None:
        """Either answer declines every other deal, until the buyer speaks again."""
        self._require_running()
        if number not in self.referee.confirmations:
            raise PracticeError("That deal is not waiting for an answer.")
        self._make(Answer(self.referee.now, number, agreed))
        self.catch_up()

    def end(self) -> None:
        self.catch_up()
        self.referee.end()
        self.catch_up()

    def replay(self, moves: Iterable[Move], until: float, *, since: float) -> bool:
        """Makes the buyer's moves again in a round that began `since` seconds ago. False if one cannot be."""
        for move in moves:
            self.referee.advance(move.time)
            if isinstance(move, Answer) and move.deal not in self.referee.confirmations:
                return False
            self._make(move)
        self.referee.advance(until)
        self._started = self._clock() - max(since, until)
        return True

    def _make(self, move: Move) -> None:
        self.moves.append(move)
        self._has_answered = isinstance(move, Answer)
        if isinstance(move, Answer):
            self.referee.confirm(move.deal, agreed=move.agreed)
        else:
            self._asked_both = self.referee.say(move.text).message.addressee is None

    def _note_reading(self, seller: Participant, line: Line) -> None:
        is_ours = seller.name == self.shop.sellers[0]
        if not (is_ours and isinstance(seller, Seller) and line.message.role == "buyer"):
            return
        self.followed[line.number] = seller.reading or line.reading
        if bid := seller.buyers_bid:
            self.bids.append(HeardBid(line.number, bid.bundle, bid.price))

    def _require_running(self) -> None:
        self.catch_up()
        if self.referee.ended:
            raise PracticeError("The round is over.")


def _name_of(strategy: Callable[[], Strategy]) -> str:
    """As `--strategy` takes it."""
    return f"{strategy.__module__}:{getattr(strategy, '__qualname__', type(strategy).__name__)}"


def _keyed(seed: int, key: str) -> int:
    return int.from_bytes(hmac.digest(key.encode(), str(seed).encode(), "sha256"))


def terms_of(bid: SellerBid, shop: Shop) -> str:
    return f"{shop.describe(bid.quantity)} for {shop.money(bid.price)}"


def acceptance(seller: str, offer: SellerBid, shop: Shop) -> str:
    """What the Accept button says. It restates the terms, so it cannot take an offer that has changed."""
    return f"{seller}, I accept your offer of {terms_of(offer, shop)}."
