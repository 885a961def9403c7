"""`--set`, `--seeds`, `--csv` and `--policy`."""

import csv
import json
import re
import shlex
import sys
from collections import Counter
from decimal import Decimal
from pathlib import Path
from statistics import fmean, stdev

import pytest

from agent.simulation.loader import shipped_text
from tests.agent.simulation.test_command import simulate
from tests.agent.simulation.test_scenarios import MANUAL

OWN = """
from agent.simulation.policies import Policy, Prisoner

class Farmer(Policy):
    crop: float = 1
    def initiate(self, me):
        me.inventory["food.bread"] += int(self.crop)

class Clumsy(Policy):
    def hear(self, me, event):
        1 / 0

class Undecided(Prisoner): ...
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    Path("own.py").write_text(OWN, encoding="utf-8")
    yield
    for module in ("own", "mine"):
        sys.modules.pop(module, None)


def command(line):
    result = simulate(*shlex.split(line))
    assert result.exit_code == 0, result.stderr
    return result.stdout


def report(line):
    return json.loads(command(f"{line} --json"))


def table(name, folder="out"):
    with Path(folder, f"{name}.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize(
    ("change", "old", "new"),
    [
        ("ticks=9", "ticks = 25", "ticks = 9"),
        ("agents.stall.policy.price=.75", "price = 2.50", "price = 0.75"),
        ("agents.stall.holdings.food.bread=[3,9]", "food.bread = 20", "food.bread = [3, 9]"),
        ("agents.household.wants.food.bread.decay=0.5", "decay = 0.2", "decay = 0.5"),
        (
            "agents.stall.wants.food.bread.decay=0.1",
            "bread = 1.50 }",
            "bread = { value = 1.5, decay = 0.1 } }",
        ),
        ('agents.household.partners=["stall"]', '["stall", "bakery"]', '["stall"]'),
        (
            "agents.stall.policy=taker",
            '{ name = "shopkeeper", good = "food.bread", price = 2.50 }',
            '"taker"',
        ),
        ("agents.stall.trades=false", "[agents.stall]", "[agents.stall]\ntrades = false"),
    ],
)
@pytest.mark.parametrize("key", ["food.bread =", '"food.bread" ='])
def test_a_change_is_the_same_as_editing_the_file(change, old, new, key):
    text = shipped_text("market")
    for name, content in (("plain", text), ("edited", text.replace(old, new, 1))):
        Path(f"{name}.toml").write_text(content.replace("food.bread =", key), encoding="utf-8")
    assert report(f"plain.toml --set '{change}'") == report("edited.toml") != report("plain.toml")


def test_each_run_of_a_sweep_is_the_run_that_it_names():
    sweep = "auction --seeds 3-4,9 --set agents.house.policy.reserve=40,[120,130] --set ticks=60 --jobs 1"
    runs = report(sweep)["runs"]
    reserves = [run["settings"]["agents.house.policy.reserve"] for run in runs]
    assert (reserves, [run["seed"] for run in runs]) == ([40] * 3 + ["[120,130]"] * 3, [3, 4, 9] * 2)
    for run, reserve in zip(runs, reserves, strict=True):
        alone = report(
            f"auction --seed {run['seed']} --set agents.house.policy.reserve={reserve} --set ticks=60"
        )
        assert (run["negotiations"], run["gains_from_trade"]) == (
            alone["negotiations"],
            alone["gains_from_trade"],
        )
    gains = [run["gains_from_trade"] for run in runs[:3]]
    assert f"{fmean(gains):.2f} ± {stdev(gains):.2f}" in command(f"{sweep} --plot sweep.svg")
    assert "house.policy.reserve=[120,130]" in Path("sweep.svg").read_text(encoding="utf-8")


def test_workers_give_the_same_tables_and_can_use_ones_own_policy():
    sweep = "market --seeds 0-9 --policy own:Farmer --set agents.stall.policy=farmer"
    assert report(f"{sweep} --jobs 1 --csv one") == report(f"{sweep} --jobs 2 --csv two")
    one, two = ({path.name: path.read_bytes() for path in Path(name).iterdir()} for name in ("one", "two"))
    assert (len(one), one) == (6, two)


def test_the_tables_account_for_the_whole_run():
    outcome = report("barter --csv out")
    assert outcome == report("barter")
    events, counts = table("events"), outcome["negotiations"]
    types = Counter(event["type"] for event in events)
    assert (types["proposed"], types["countered"]) == (sum(counts.values()), outcome["counteroffers"])
    assert types["rejected"] + types["withdrawn"] == counts["REJECTED"] > 0
    assert types["timed_out"] == counts["TIMED_OUT"] == int(table("runs")[0]["timed_out"]) > 0
    actors = dict.fromkeys(("proposed", "countered", "withdrawn"), "proposer")
    actors |= dict.fromkeys(("accepted", "rejected"), "responder")
    assert all(event["actor"] == event.get(actors.get(event["type"]), "") for event in events)
    assert all(
        re.fullmatch(r"\d+ resource\.\w+", event[side]) for event in events for side in ("offer", "ask")
    )

    # Playing the completed terms over the drawn holdings gives the holdings at every tick.
    held = Counter(
        {(v["agent"], v["key"]): int(v["value"]) for v in table("values") if v["kind"] == "holding"}
    )
    ticks = {event["event"]: int(event["tick"]) for event in events if event["type"] == "completed"}
    terms, holdings, recorded = table("terms"), table("holdings"), {}
    for tick in range(outcome["ticks"] + 1):
        for term in (term for term in terms if ticks.get(term["event"]) == tick):
            held[term["giver"], term["key"]] -= int(term["amount"])
            held[term["taker"], term["key"]] += int(term["amount"])
        recorded |= {(h["agent"], h["key"]): int(h["amount"]) for h in holdings if int(h["tick"]) == tick}
        assert Counter(recorded) == held
    assert recorded == {
        (a["name"], key): n for a in outcome["agents"] for key, n in a["holdings_after"].items()
    }
    assert [float(row["gain"]) for row in table("agents")] == [agent["gain"] for agent in outcome["agents"]]


def test_the_drawn_values_explain_the_rejections():
    command("ultimatum --csv out")
    values = {(row["agent"], row["key"]): row["value"] for row in table("values") if row["kind"] == "policy"}
    offered = {row["event"]: Decimal(row["amount"]) for row in table("terms") if row["key"] == "money.coin"}
    answers = [event for event in table("events") if event["actor"].startswith("responder")]
    assert {event["type"] for event in answers} == {"accepted", "rejected"}
    for event in answers:
        assert (offered[event["event"]] < int(values[event["actor"], "minimum"])) == (
            event["type"] == "rejected"
        )
    assert values["proposer-1", "share"] == "1"  # as drawn, not as learnt


def test_a_name_stays_text_in_a_spreadsheet():
    Path("odd.toml").write_text('name = "=1+1"\nagents."@a".count = 2', encoding="utf-8")
    command("odd.toml --csv out")
    assert (table("runs")[0]["scenario"], table("agents")[0]["agent"]) == ("'=1+1", "'@a-1")


def test_goods_that_a_policy_makes_are_in_the_holdings():
    command("market --policy own:Farmer --set 'agents.stall.policy={name=\"farmer\", crop=2.5}' --csv out")
    bread = [row for row in table("holdings") if (row["agent"], row["key"]) == ("stall", "food.bread")]
    assert [int(row["amount"]) for row in bread] == list(range(20, 72, 2))


def test_the_manuals_prisoner_plays():
    Path("mine.py").write_text(re.search(r"# mine.py\n(.*?)```", MANUAL, re.DOTALL)[1], encoding="utf-8")
    line = re.search(r"simulate (dilemma --policy .*)", MANUAL)[1]
    late = report(f"{line} --jobs 1")["runs"][1]["mean_gain_by_group"]["gambler"]
    assert late == 5 * (49 * 3 + 5) + 49


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("--seeds 9-0", "from low to high"),
        ("--seeds many", "such as 0-99"),
        ("--seeds 0-99999999999", "limit is 100,000 runs"),
        ("--seeds 0-99999 --set ticks=1,2", "limited to"),
        ("--seeds 0-9 --seed 1", "not both"),
        ("--set ticks", "write KEY=VALUE"),
        ("--set ticks=1,,2", "a value is missing"),
        ("--set ticks=[1,2", "not a whole TOML value"),
        ("--set ticks=5,0", "market with ticks=0: ticks: must be greater"),
        ("--set tiks=5", "did you mean 'ticks'?"),
        ("--set ticks.a=5", "ticks: must be a whole number"),
        ("--set ticks=1 --set ticks=2", "given twice"),
        ("--set seed=1,2", "--seeds"),
        ("--set agents.stal.count=2", "did you mean 'stall'?"),
        ("--set agents.stall.holdings.food.bred=2", "did you mean 'food.bread'?"),
        ("--set agents.stall.policy.prize=2", "did you mean 'price'?"),
        ("--show", "cannot go with"),
        ("--csv own.py", "own.py is not a folder"),
        ("--policy own", "module:Class"),
        ("--policy absent:Farmer", "No module named 'absent'"),
        ("--policy json:loads", "must be a subclass"),
        ("--policy own:Undecided", "has no method cooperates"),
        ("--policy own:Farmer", "--set agents.household.policy=farmer"),
        (
            "--policy own:Clumsy --set agents.stall.policy=clumsy --seed 4",
            "seed 4, agents.stall.policy=clumsy",
        ),
        ("--policy own:Clumsy --set agents.stall.policy=clumsy --seeds 0-3 --jobs 2", "own.py, line 11)"),
    ],
)
def test_a_mistake_gets_a_message_and_no_tables(line, message):
    result = simulate("market", "--csv", "out", *line.split())
    assert (result.exit_code, result.stdout, list(Path().glob("out/*"))) == (2, "", [])
    assert message in result.stderr
