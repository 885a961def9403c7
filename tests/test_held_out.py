"""The held-out sets against the floors that docs/figures.md states. Only totals are ever shown."""

import re
from pathlib import Path

import pytest

from agent.bakery import BAKERY
from agent.rehearsal.scoring import rehearse
from agent.seller.seller import Seller
from training.cases import read_cases
from training.dialogues import read_dialogues
from training.evaluation import evaluate_cases
from training.network.scoring import follow, scores
from training.network.turns import holds_turns, read_turns

HELD_OUT = Path(__file__).parent / "data" / "held-out"
PAGE = (Path(__file__).parents[1] / "docs" / "figures.md").read_text(encoding="utf-8")
ROWS = re.findall(r"^\| `(\S+)` \| ([\d.]+)% \| (\d+) \|$", PAGE.partition("## Floors")[2], re.MULTILINE)
FLOORS = {name: (float(least) / 100, int(most)) for name, least, most in ROWS}


def measure(reader, path):
    """The share that is right, and how many lines were wrongly taken for a yes."""
    if holds_turns(path):
        found = scores(follow(reader, read_turns(path)))
        return found["The order is right"].accuracy, found["Another line is taken for a yes"].right
    if dialogues := read_dialogues(path):
        rehearsal = rehearse(reader, {path: dialogues}, Seller, shop=BAKERY)
        return rehearsal.score.accuracy, rehearsal.wrongful_sales
    evaluation = evaluate_cases(reader, {path: read_cases(path)})
    return evaluation.score.accuracy, evaluation.false_acceptances


def test_every_set_has_a_floor():
    assert {path.relative_to(HELD_OUT).as_posix() for path in HELD_OUT.rglob("*.*")} == set(FLOORS)


@pytest.mark.slow
@pytest.mark.parametrize("name", FLOORS)
def test_a_set_keeps_to_its_floor(reader, name):
    (right, false_yeses), (least_right, most_false) = measure(reader, HELD_OUT / name), FLOORS[name]
    assert right >= least_right
    assert false_yeses <= most_false
