"""The wide population: what sets one person apart, and the named groups that people are drawn from."""

from collections.abc import Mapping
from dataclasses import dataclass
from random import Random

Ranges = Mapping[str, tuple[float, float]]


@dataclass(frozen=True, slots=True)
class Traits:
    """One person. Margins are shares of a price, and chances lie between 0 and 1."""

    indifference: float  # prices closer than this margin may be taken in either order
    loyalty: float  # the margin that the favourite seller may charge on top
    compares: float  # the chance of asking a seller who has not quoted
    snap_choice: float  # the chance of choosing between first quotes, with no bargaining
    asks_again: int  # how often the dearer seller is asked to beat the other
    counters: int  # the most prices that they name for one list
    bluffs: float  # the chance of understating the rival's price
    patience: int  # the most requests for a better price on one list
    failures: int  # lists in a row without a purchase, before they go home
    tolerance: float  # an opening offends when it is this margin above what they expected
    real_concession: float  # a concession under this margin offends
    grudge: float  # the margin that each offence adds to a seller's prices, as they see them
    walks_out: float  # the chance that an offence ends their dealings with that seller on this list
    order_size: float  # the share of the budget that one list is meant to cost
    curiosity: float  # the chance of weighing a suggestion
    limit: float  # the most that they pay at first, as a share of a bundle's worth


# Every trait is uniform over its range, independently of the others. Whole-number ranges give whole numbers.
ORDINARY: Ranges = {
    "indifference": (0.02, 0.08),
    "loyalty": (0.0, 0.08),
    "compares": (0.4, 1.0),
    "snap_choice": (0.1, 0.5),
    "asks_again": (0, 2),
    "counters": (0, 3),
    "bluffs": (0.0, 0.2),
    "patience": (2, 5),
    "failures": (3, 5),
    "tolerance": (0.4, 1.2),
    "real_concession": (0.01, 0.05),
    "grudge": (0.02, 0.08),
    "walks_out": (0.0, 0.3),
    "order_size": (0.25, 0.6),
    "curiosity": (0.2, 0.8),
    "limit": (0.4, 0.75),
}
_UNTOUCHY: Ranges = {"grudge": (0.0, 0.0), "walks_out": (0.0, 0.0)}
# How these people ask and haggle is in deciders.py.
_DECIDED: Ranges = {
    **_UNTOUCHY,
    "indifference": (0.02, 0.15),
    "loyalty": (0.0, 0.0),
    "compares": (1.0, 1.0),
    "snap_choice": (1.0, 1.0),
    "asks_again": (0, 0),
    "counters": (1, 1),
    "bluffs": (0.0, 0.0),
    "curiosity": (0.0, 0.0),
}

# A group is ordinary but for the traits that it names.
TUNING: Mapping[str, Ranges] = {
    "noisy": {
        **_UNTOUCHY,
        "loyalty": (0.0, 0.0),
        "compares": (1.0, 1.0),
        "snap_choice": (0.0, 0.0),
        "asks_again": (0, 3),
        "counters": (0, 1),
        "bluffs": (0.0, 0.0),
    },
    "regular": {"loyalty": (0.08, 0.2), "compares": (0.2, 0.7)},
    "hasty": {"snap_choice": (0.6, 1.0), "patience": (1, 2), "failures": (2, 3), "order_size": (0.5, 1.0)},
    "touchy": {
        "tolerance": (0.15, 0.5),
        "real_concession": (0.04, 0.08),
        "grudge": (0.05, 0.15),
        "walks_out": (0.3, 0.8),
    },
    "dogged": {
        "indifference": (0.0, 0.03),
        "snap_choice": (0.0, 0.1),
        "asks_again": (2, 4),
        "counters": (2, 5),
        "patience": (5, 9),
        "limit": (0.25, 0.5),
    },
    "curious": {"curiosity": (0.8, 1.0), "order_size": (0.15, 0.35)},
    "decider": _DECIDED,
    "canvasser": _DECIDED,
}
# Other mixes of traits, some past the ranges above. Report on these, and never tune on them.
_UNSEEN: Mapping[str, Ranges] = {
    "devoted": {
        "loyalty": (0.15, 0.35),
        "compares": (0.1, 0.5),
        "real_concession": (0.03, 0.1),
        "grudge": (0.1, 0.25),
    },
    "wary": {
        "compares": (0.8, 1.0),
        "snap_choice": (0.4, 0.9),
        "tolerance": (0.1, 0.4),
        "walks_out": (0.2, 0.6),
        "order_size": (0.12, 0.3),
        "curiosity": (0.0, 0.3),
    },
    "carefree": {
        **_UNTOUCHY,
        "indifference": (0.08, 0.2),
        "order_size": (0.4, 1.0),
        "curiosity": (0.6, 1.0),
        "limit": (0.6, 0.95),
    },
    "shrewd": {
        "indifference": (0.0, 0.02),
        "loyalty": (0.0, 0.0),
        "snap_choice": (0.0, 0.2),
        "asks_again": (1, 3),
        "bluffs": (0.3, 0.8),
        "real_concession": (0.05, 0.12),
        "walks_out": (0.2, 0.6),
        "curiosity": (0.7, 1.0),
    },
}


def _widest(*groups: Ranges) -> Ranges:
    spans = {trait: [end for group in groups for end in group.get(trait, ())] for trait in ORDINARY}
    return {trait: (min(ends), max(ends)) for trait, ends in spans.items()}


HELD_OUT = {**_UNSEEN, "stranger": _widest(ORDINARY, *TUNING.values(), *_UNSEEN.values())}
GROUPS = {**TUNING, **HELD_OUT}


def draw_traits(group: str, seed: int) -> Traits:
    rng = Random(f"traits {group} {seed}")
    drawn = {
        trait: rng.randint(low, int(high)) if isinstance(low, int) else rng.uniform(low, high)
        for trait, (low, high) in {**ORDINARY, **GROUPS[group]}.items()
    }
    return Traits(**drawn)  # type: ignore[arg-type]
