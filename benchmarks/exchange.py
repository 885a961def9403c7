"""The exchange core's throughput, and whether its costs grow with the open negotiations or their length.

Run as `python -m benchmarks.exchange`. Times are process CPU time with the garbage collector on. Whatever
is compared takes turns, so that load on the machine hits all alike.
"""

import sys
import time
from collections.abc import Callable
from decimal import Decimal
from random import Random
from statistics import median

from exchange import (
    Amount,
    ExchangeSystem,
    Inventory,
    ProposeExchangeAction,
    RespondToOfferAction,
    Status,
)

MIN_PER_SECOND = 20_000
MAX_GROWTH = 1.5
SIZES = (10_000, 100_000)
COUNTERS = (1_000, 10_000)
ROUNDS = 25
BATCH = 5_000
PARTIES = [f"party-{number}" for number in range(100)]
KINDS: dict[str, tuple[Amount, bool]] = {
    "propose, accept": (5, False),
    "propose, counter, accept": (5, True),
    "the same with a Decimal price": (Decimal("4.99"), True),
}


def cpu_seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def new_system() -> ExchangeSystem:
    """With a subscriber, as any real host has."""
    system = ExchangeSystem(negotiation_timeout_ticks=10**9)
    system.subscribe(lambda event: None)
    for party in PARTIES:
        system.add_party(party, Inventory({"wood": 10**9, "coin": 10**9}))
    return system


def negotiations_per_second(price: Amount, counters: bool) -> float:
    system = new_system()

    def batch() -> None:
        for tick in range(BATCH):
            seller, buyer = PARTIES[tick % 100], PARTIES[(tick + 1) % 100]
            deal = system.propose(seller, ProposeExchangeAction(buyer, {"wood": 2}, {"coin": price}), tick)
            name = deal.negotiation_id
            if counters:
                system.respond(
                    buyer, RespondToOfferAction(name, "counter", {"coin": price}, {"wood": 3}), tick
                )
            deal = system.respond(seller if counters else buyer, RespondToOfferAction(name, "accept"), tick)
            if deal.status is not Status.COMPLETED:
                raise RuntimeError(f"a deal did not complete: {deal.reason}")

    return BATCH / cpu_seconds(batch)


def seconds_per_counter(counters: int) -> float:
    """In one negotiation of this length."""
    system, sides = new_system(), PARTIES[:2]
    name = system.propose(
        sides[0], ProposeExchangeAction(sides[1], {"wood": 2}, {"coin": 5}), 0
    ).negotiation_id

    def haggle() -> None:
        for tick in range(1, counters + 1):
            system.respond(
                sides[tick % 2], RespondToOfferAction(name, "counter", {"wood": 2}, {"coin": 5}), tick
            )

    return cpu_seconds(haggle) / counters


class Crowd:
    """A system that keeps `size` negotiations open."""

    def __init__(self, size: int) -> None:
        self.system = new_system()
        self.random = Random(0)
        self.tick = 0
        self.open = [self._propose() for _ in range(size)]

    def _propose(self) -> tuple[str, str, str]:
        self.tick += 1
        first = self.random.randrange(100)
        seller, buyer = PARTIES[first], PARTIES[first - 1]
        deal = self.system.propose(seller, ProposeExchangeAction(buyer, {"wood": 2}, {"coin": 5}), self.tick)
        return deal.negotiation_id, seller, buyer

    def action(self) -> float:
        """Counter and accept negotiations picked at random, and open a new one in the place of each."""

        def batch() -> None:
            for _ in range(BATCH):
                slot = self.random.randrange(len(self.open))
                name, seller, buyer = self.open[slot]
                self.system.respond(buyer, RespondToOfferAction(name, "counter", {"coin": 4}), self.tick)
                self.system.respond(seller, RespondToOfferAction(name, "accept"), self.tick)
                self.open[slot] = self._propose()

        return cpu_seconds(batch) / (3 * BATCH)

    def idle_update(self) -> float:
        def batch() -> None:
            for _ in range(10 * BATCH):
                self.system.update(self.tick)

        return cpu_seconds(batch) / (10 * BATCH)


def _verdict(met: bool) -> str:
    return "met" if met else "MISSED"


def _is_flat(label: str, rounds: list[list[float]]) -> bool:
    small, large = (1e6 * sum(costs) / len(costs) for costs in zip(*rounds, strict=True))
    met = large / small <= MAX_GROWTH
    print(f"  {label:<32}{small:>9.2f}{large:>9.2f}{large / small:>8.2f}x{_verdict(met):>8}")
    return met


def main() -> int:
    met = []
    print(f"Complete negotiations a second, in the median and best round (target: {MIN_PER_SECOND:,})")
    rounds = [[negotiations_per_second(*kind) for kind in KINDS.values()] for _ in range(ROUNDS)]
    for label, rates in zip(KINDS, zip(*rounds, strict=True), strict=True):
        met.append(median(rates) >= MIN_PER_SECOND)
        print(f"  {label:<32}{median(rates):>9,.0f}{max(rates):>9,.0f}{_verdict(met[-1]):>17}")

    print(f"Microseconds with {SIZES[0]:,} and {SIZES[1]:,} open (target: within {MAX_GROWTH}x)")
    crowds = [Crowd(size) for size in SIZES]
    # A mean over enough rounds for each crowd to pay for its rebuilds of the deadline heap and collections.
    for label, measure in (("an action", Crowd.action), ("an idle update", Crowd.idle_update)):
        rounds = [[measure(crowd) for crowd in crowds] for _ in range(ROUNDS)]
        met.append(_is_flat(label, rounds))

    print(
        f"Microseconds in one negotiation of {COUNTERS[0]:,} and {COUNTERS[1]:,} counters (the same target)"
    )
    met.append(
        _is_flat("a counter", [[seconds_per_counter(each) for each in COUNTERS] for _ in range(ROUNDS)])
    )
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
