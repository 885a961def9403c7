"""The arena's results, summarised for each pairing and against each baseline."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from statistics import fmean
from typing import Any

from agent.market.arena import intervals
from agent.market.arena.intervals import Estimate
from agent.market.arena.match import Fault
from agent.market.arena.schedule import Plan, Played, Results
from agent.market.policies import Policy

FORMAT_VERSION = 1
ALL = "all"


@dataclass(frozen=True, slots=True)
class Row:
    """Means for one seller, over one pairing or (`all`) over several. Faults are totals."""

    seller: str
    rival: str
    buyer: str
    rounds: int
    profit: Estimate
    rival_profit: float
    revenue: float
    deal_share: float | None
    buyer_value: float
    buyer_spent: float
    faults: dict[str, int]
    rival_faults: dict[str, int]


@dataclass(frozen=True, slots=True)
class Comparison:
    """The seller's profit against a baseline's, in the same seats and on the same seeds."""

    baseline: str
    rival: str
    buyer: str
    profit: float
    baseline_profit: float
    difference: Estimate
    ratio: Estimate | None


@dataclass(frozen=True, slots=True)
class WorstGroup:
    """The mean over all buyers, beside the buyer with whom the seller does worst.

    The figures are ratios to the baseline's profit, or the seller's own profit when `baseline` is None.
    """

    baseline: str | None
    rival: str
    mean: Estimate
    buyer: str
    worst: Estimate


@dataclass(frozen=True, slots=True)
class Example:
    """The first round in which the seller under test made one kind of fault."""

    fault: str
    rival: str
    buyer: str
    seed: int
    seat: str


@dataclass(frozen=True, slots=True)
class Incident:
    """A remote agent's breach of the protocol, and the round in which it happened."""

    agent: str
    kind: str
    detail: str
    message: str
    time: float
    opponent: str
    buyer: str
    seed: int
    seat: str  # the agent's own


@dataclass(frozen=True, slots=True)
class Report:
    seller: str
    rounds: int
    first_seed: int
    duration: float
    rules: str
    rows: list[Row]
    comparisons: list[Comparison]
    examples: list[Example]
    warnings: dict[str, int]  # the commonest, and how often each was logged
    worst_groups: list[WorstGroup]
    agents: list[str]  # the URLs of those that were remote
    breaches: list[Incident]
    currency: str

    def to_json(self) -> dict[str, Any]:
        return {"version": FORMAT_VERSION, **asdict(self)}


def summarise(plan: Plan, results: Results) -> Report:
    def select(seller: Policy, rival: str, buyer: str) -> list[Played]:
        return [
            played
            for pairing, rounds in results.items()
            if pairing.seller == seller
            and rival in (ALL, pairing.rival.label)
            and buyer in (ALL, pairing.buyer)
            for played in rounds
        ]

    groups = [
        (rival, buyer)
        for rival in _with_all([rival.label for rival in plan.rivals])
        for buyer in _with_all(list(plan.buyers))
    ]
    rows = [_row(seller.label, *group, select(seller, *group)) for seller in plan.sellers for group in groups]
    comparisons = [
        _compare(baseline.label, *group, select(plan.seller, *group), select(baseline, *group))
        for baseline in plan.sellers[1:]
        for group in groups
    ]
    examples: dict[Fault, Example] = {}
    for (seller, rival, buyer), rounds in results.items():
        for seed, seat, outcome, _ in rounds if seller == plan.seller else ():
            for fault in outcome.scores[seat].faults:
                examples.setdefault(fault, Example(fault.value, rival.label, buyer, seed, seat))
    warnings = Counter(text for rounds in results.values() for played in rounds for text in played.warnings)
    settings = plan.rounds, plan.first_seed, plan.duration, plan.rules.value
    return Report(
        plan.seller.label,
        *settings,
        rows,
        comparisons,
        list(examples.values()),
        dict(warnings.most_common(5)),
        _worst_groups([row for row in rows if row.seller == plan.seller.label], comparisons),
        [policy.label for policy in (*plan.sellers, *plan.rivals) if policy.is_remote],
        list(_incidents(results)),
        plan.shop.currency,
    )


def _incidents(results: Results) -> Iterator[Incident]:
    for (seller, rival, buyer), rounds in results.items():
        for seed, seat, outcome, _ in rounds:
            for name, agent, opponent in ((seat, seller, rival), (outcome.rival_of(seat), rival, seller)):
                for each in outcome.scores[name].breaches:
                    breach = each.kind.value, each.detail, each.message, each.time
                    yield Incident(agent.label, *breach, opponent.label, buyer, seed, name)


def _worst_groups(rows: list[Row], comparisons: list[Comparison]) -> list[WorstGroup]:
    figures: dict[tuple[str | None, str], dict[str, Estimate]] = defaultdict(dict)
    for row in rows:
        figures[None, row.rival][row.buyer] = row.profit
    for each in comparisons:
        if each.ratio:
            figures[each.baseline, each.rival][each.buyer] = each.ratio
    worst = []
    for (baseline, rival), by_buyer in figures.items():
        if mean := by_buyer.pop(ALL, None):
            buyer, figure = min(by_buyer.items(), key=lambda item: item[1].value)
            worst.append(WorstGroup(baseline, rival, mean, buyer, figure))
    return worst


def _with_all(names: list[str]) -> list[str]:
    distinct = list(dict.fromkeys(names))
    return [*distinct, ALL] if len(distinct) > 1 else distinct


def _profits(rounds: list[Played]) -> list[float]:
    """One mean for each seed. Rounds on one seed share their costs and buyer, so they are not independent."""
    by_seed = defaultdict(list)
    for seed, seat, outcome, _ in rounds:
        by_seed[seed].append(outcome.scores[seat].profit)
    return [fmean(by_seed[seed]) for seed in sorted(by_seed)]


def _row(seller: str, rival: str, buyer: str, rounds: list[Played]) -> Row:
    ours = [played.outcome.scores[played.seat] for played in rounds]
    theirs = [played.outcome.scores[played.outcome.rival_of(played.seat)] for played in rounds]
    deals = sum(score.deals for score in ours + theirs)
    return Row(
        seller,
        rival,
        buyer,
        len(rounds),
        profit=intervals.mean(_profits(rounds)),
        rival_profit=fmean(score.profit for score in theirs),
        revenue=fmean(score.revenue for score in ours),
        deal_share=sum(score.deals for score in ours) / deals if deals else None,
        buyer_value=fmean(played.outcome.buyer_value for played in rounds),
        buyer_spent=sum(score.revenue for score in ours + theirs) / len(rounds),
        faults={fault.value: sum(score.faults.get(fault, 0) for score in ours) for fault in Fault},
        rival_faults={fault.value: sum(score.faults.get(fault, 0) for score in theirs) for fault in Fault},
    )


def _compare(baseline: str, rival: str, buyer: str, ours: list[Played], theirs: list[Played]) -> Comparison:
    profits, base = _profits(ours), _profits(theirs)
    gap, times = intervals.difference(profits, base), intervals.ratio(profits, base)
    return Comparison(baseline, rival, buyer, fmean(profits), fmean(base), gap, times)
