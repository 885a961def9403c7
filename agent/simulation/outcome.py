"""What came of a simulation."""

from collections import Counter
from dataclasses import dataclass
from decimal import Decimal
from statistics import fmean
from typing import Any

from exchange import Amount, Negotiation, Status

VERSION = 1


@dataclass(frozen=True)
class AgentOutcome:
    name: str
    group: str
    trades: bool
    deals: int
    before: dict[str, Amount]
    after: dict[str, Amount]
    utility_before: float
    utility_after: float

    @property
    def gain(self) -> float:
        return self.utility_after - self.utility_before


@dataclass(frozen=True)
class Moment:
    """The totals at the end of a tick in which a negotiation finished."""

    tick: int
    finished: dict[Status, int]
    gain_by_group: dict[str, float]


@dataclass(frozen=True)
class Sales:
    """The deals in which one group sold one good for money."""

    good: str
    sellers: str
    ticks: list[int]
    unit_prices: list[float]


@dataclass(frozen=True)
class Outcome:
    name: str
    seed: int
    ticks: int
    money: str
    statuses: Counter[Status]
    counteroffers: int
    agents: list[AgentOutcome]
    deals: list[Negotiation]
    timeline: list[Moment]

    @property
    def gains_from_trade(self) -> float:
        return sum(agent.gain for agent in self.agents)

    @property
    def keys(self) -> list[str]:
        return list(self.agents[0].after)

    def groups(self) -> dict[str, list[AgentOutcome]]:
        groups: dict[str, list[AgentOutcome]] = {}
        for agent in self.agents:
            groups.setdefault(agent.group, []).append(agent)
        return groups

    def sales(self) -> list[Sales]:
        group_of = {agent.name: agent.group for agent in self.agents}
        found: dict[tuple[str, str], Sales] = {}
        for deal in self.deals:
            for seller in deal.parties:
                sold, paid = deal.gives(seller), deal.gets(seller)
                if len(sold) == 1 and list(paid) == [self.money] and any(sold.values()):
                    [(good, quantity)] = sold.items()
                    sales = found.setdefault((good, group_of[seller]), Sales(good, group_of[seller], [], []))
                    sales.ticks.append(deal.last_update_tick)
                    sales.unit_prices.append(float(paid[self.money] / quantity))
        return [found[key] for key in sorted(found)]

    def to_dict(self) -> dict[str, Any]:
        return {
            "version": VERSION,
            "scenario": self.name,
            "seed": self.seed,
            "ticks": self.ticks,
            "negotiations": {status.value: self.statuses[status] for status in Status},
            "counteroffers": self.counteroffers,
            "gains_from_trade": rounded(self.gains_from_trade),
            "agents": [
                {
                    "name": agent.name,
                    "group": agent.group,
                    "trades": agent.trades,
                    "deals": agent.deals,
                    "holdings_before": _plain(agent.before),
                    "holdings_after": _plain(agent.after),
                    "utility_before": rounded(agent.utility_before),
                    "utility_after": rounded(agent.utility_after),
                    "gain": rounded(agent.gain),
                }
                for agent in self.agents
            ],
            "prices": [
                {
                    "good": sales.good,
                    "sellers": sales.sellers,
                    "deals": len(sales.ticks),
                    "lowest": rounded(min(sales.unit_prices)),
                    "mean": rounded(fmean(sales.unit_prices)),
                    "highest": rounded(max(sales.unit_prices)),
                }
                for sales in self.sales()
            ],
            "deals": [
                {
                    "tick": deal.last_update_tick,
                    "initiator": deal.initiator_id,
                    "receiver": deal.receiver_id,
                    "offer": _plain(deal.offer),
                    "ask": _plain(deal.ask),
                    "counteroffers": deal.revision - 1,
                }
                for deal in self.deals
            ],
        }


def rounded(number: float) -> float:
    # Adding zero turns -0.0 into 0.0.
    return round(number, 6) + 0.0


def _plain(amounts: dict[str, Amount]) -> dict[str, int | float]:
    return {key: float(amount) if isinstance(amount, Decimal) else amount for key, amount in amounts.items()}
