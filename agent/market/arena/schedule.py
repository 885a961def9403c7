"""Which rounds are played, and playing them on every core."""

import logging
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, field
from functools import cache, partial
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from agent.market.arena.match import Match, RoundResult
from agent.market.buyers.kinds import BUYER_NAMES, PARTS, buyers_named, draw_buyer
from agent.market.game import draw_setup
from agent.market.policies import POLICY_NAMES, Policy
from agent.seller.platform import Rules
from agent.seller.shop import Shop
from agent.workers import cores, map_in_order
from nlu.network.shipped import shipped_network

if TYPE_CHECKING:
    from agent.market.remote.switchboard import Switchboard
    from nlu.reader import Reader

# A worker takes a second or two to load the reader, which fewer rounds than this do not repay.
ROUNDS_PER_WORKER = 50


class Pairing(NamedTuple):
    seller: Policy
    rival: Policy
    buyer: str

    @property
    def is_live(self) -> bool:
        """Whether it is played on the real clock."""
        return self.seller.is_remote or self.rival.is_remote


class Played(NamedTuple):
    seed: int
    seat: str  # the name under which the pairing's seller played
    outcome: RoundResult
    warnings: list[str]  # what our seller logged, such as a strategy's failures


Results = dict[Pairing, list[Played]]


@dataclass(frozen=True, slots=True)
class Plan:
    """Each seed is played twice: the sellers swap names and costs, and the buyer stays the same."""

    seller: Policy = Policy()  # noqa: RUF009 (frozen)
    baselines: tuple[Policy, ...] = (Policy("sample"), Policy("undercutter"))
    rivals: tuple[Policy, ...] = tuple(map(Policy, POLICY_NAMES))
    buyers: tuple[str, ...] = buyers_named(("classic", "tuning"))
    rounds: int = 20
    first_seed: int = 0
    duration: float = 600
    rules: Rules = Rules.CURRENT
    model: Path | None = None
    shop: Shop = field(kw_only=True)

    def __post_init__(self) -> None:
        if unknown := [buyer for buyer in self.buyers if buyer not in BUYER_NAMES]:
            choices = f"{', '.join(BUYER_NAMES)}, or a whole part: {', '.join(PARTS)}"
            raise ValueError(f"there is no buyer called {unknown[0]!r}: choose {choices}")
        if self.rounds < 2 or self.rounds % 2:
            raise ValueError(f"rounds are played in pairs, so {self.rounds} must be even and at least 2")
        if not self.rivals or not self.buyers:
            raise ValueError("the arena needs at least one rival and one buyer")
        if twice := [policy for policy in self.sellers if policy.is_remote and policy in self.rivals]:
            raise ValueError(f"{twice[0].name} cannot take both seats: start a second copy on another port")

    @property
    def sellers(self) -> tuple[Policy, ...]:
        return tuple(dict.fromkeys((self.seller, *self.baselines)))

    @property
    def pairings(self) -> list[Pairing]:
        return [Pairing(*each) for each in dict.fromkeys(product(self.sellers, self.rivals, self.buyers))]

    @property
    def seeds(self) -> range:
        return range(self.first_seed, self.first_seed + self.rounds // 2)

    @property
    def total_rounds(self) -> int:
        return len(self.pairings) * self.rounds

    @property
    def live_rounds(self) -> int:
        return sum(pairing.is_live for pairing in self.pairings) * self.rounds

    def match(
        self,
        reader: "Reader",
        pairing: Pairing,
        seed: int,
        seat: str,
        switchboard: "Switchboard | None" = None,
    ) -> Match:
        setup = draw_setup(seed, self.shop)
        policies = {seat: pairing.seller, self.shop.other_seller(seat): pairing.rival}
        sellers = {
            name: policies[name].seat(name, setup.stocks[name], seed, self.rules, switchboard)
            for name in self.shop.sellers
        }
        buyer = draw_buyer(pairing.buyer, setup.tastes, seed, reader, self.shop)
        return Match(reader, setup, sellers, buyer, duration=self.duration, rules=self.rules, seed=seed)


def run(
    plan: Plan,
    *,
    jobs: int | None = None,
    progress: Callable[[int], None] | None = None,
    switchboard: "Switchboard | None" = None,
) -> Results:
    """Play the whole plan. The results do not depend on `jobs`. `progress` is given counts of rounds.

    A plan with a remote agent needs a `switchboard`, and is played one round at a time.
    """
    results: Results = {pairing: [] for pairing in plan.pairings}
    pairs = [(pairing, seed) for seed in plan.seeds for pairing in results]
    if plan.live_rounds:
        play, workers = partial(_play_pair, plan, switchboard=switchboard), 1
    else:
        workers = jobs or min(cores(), plan.total_rounds // ROUNDS_PER_WORKER)
        # Settled here, so that the workers neither race to download the encoder nor differ in having it.
        play = partial(_play_pair, plan, with_network=shipped_network() is not None)
    with closing(map_in_order(play, pairs, workers)) as played:
        for (pairing, _), rounds in zip(pairs, played, strict=True):
            results[pairing] += rounds
            if progress:
                progress(len(rounds))
    return results


@cache
def _reader_for(model: Path | None) -> "Reader":
    from nlu.reader import Reader

    return Reader.load(model)


def _play_pair(
    plan: Plan, pair: tuple[Pairing, int], switchboard: "Switchboard | None" = None, with_network: bool = True
) -> list[Played]:
    if not with_network:
        shipped_network.do_without()
    pairing, seed = pair
    reader = _reader_for(plan.model)
    played = []
    for seat in plan.shop.sellers:
        with _WarningCollector() as warnings:
            outcome = plan.match(reader, pairing, seed, seat, switchboard).play()
            played.append(Played(seed, seat, outcome, warnings))
    return played


class _WarningCollector(logging.Handler):
    """Keeps the seller's warnings for the report, since one fault can repeat in every round."""

    def __enter__(self) -> list[str]:
        self._messages: list[str] = []
        self.setLevel(logging.WARNING)
        logging.getLogger("agent.seller").addHandler(self)
        return self._messages

    def __exit__(self, *_: object) -> None:
        logging.getLogger("agent.seller").removeHandler(self)

    def emit(self, record: logging.LogRecord) -> None:
        self._messages.append(record.getMessage())
