"""The arena's results as one tidy table, with a row for each round."""

from collections.abc import Iterator
from dataclasses import asdict, fields

from agent.market.arena.match import Fault, Score
from agent.market.arena.schedule import Plan, Results
from agent.market.buyers.kinds import part_of
from agent.market.buyers.population import GROUPS, Traits, draw_traits
from agent.tables import Row

FILE_NAME = "arena.csv"
_FIGURES = ("profit", "revenue", "deals", "breaches", *(fault.value for fault in Fault))
COLUMNS = (
    *("seller", "under_test", "rival", "buyer", "part", "seed", "seat", "rules", "duration"),
    *_FIGURES,
    *(f"rival_{figure}" for figure in _FIGURES),
    *("buyer_value", "buyer_spent"),
    *(f"buyer_{trait.name}" for trait in fields(Traits)),
)


def rows(plan: Plan, results: Results) -> Iterator[Row]:
    for (seller, rival, buyer), rounds in results.items():
        for seed, seat, outcome, _ in rounds:
            traits = asdict(draw_traits(buyer, seed)) if buyer in GROUPS else {}
            yield {
                "seller": seller.label,
                "under_test": seller == plan.seller,
                "rival": rival.label,
                "buyer": buyer,
                "part": part_of(buyer),
                "seed": seed,
                "seat": seat,
                "rules": plan.rules.value,
                "duration": plan.duration,
                **_figures(outcome.scores[seat], ""),
                **_figures(outcome.scores[outcome.rival_of(seat)], "rival_"),
                "buyer_value": outcome.buyer_value,
                "buyer_spent": round(sum(score.revenue for score in outcome.scores.values()), 6),
                **{f"buyer_{trait}": round(value, 4) for trait, value in traits.items()},
            }


def _figures(score: Score, prefix: str) -> Row:
    faults = (score.faults.get(fault, 0) for fault in Fault)
    values = score.profit, score.revenue, score.deals, len(score.breaches), *faults
    return {prefix + name: value for name, value in zip(_FIGURES, values, strict=True)}
