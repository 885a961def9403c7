import csv
import json
from statistics import fmean

import pytest
from typer.testing import CliRunner

from agent.bakery import BAKERY
from agent.cli import build_app
from agent.market.arena.report import summarise
from agent.market.arena.schedule import Plan, run
from agent.market.policies import Policy
from agent.seller.platform import Rules

SMALL = ["--rival", "sample", "--buyer", "shopper,loyal", "--rounds", "4"]


def arena(*arguments):
    return CliRunner().invoke(build_app(["arena"]), ["arena", *arguments])


@pytest.mark.slow
def test_results_do_not_depend_on_the_number_of_processes():
    plan = Plan(
        baselines=(), rivals=(Policy("sample"),), buyers=("haggler", "planner"), rounds=6, shop=BAKERY
    )
    counted = []
    assert run(plan, jobs=1) == run(plan, jobs=2, progress=counted.append)
    assert sum(counted) == plan.total_rounds == 12


@pytest.mark.parametrize("rules", Rules)
def test_swapping_seats_makes_a_mirror_match_even(rules):
    sample = Policy("sample")
    plan = Plan(sample, (), (sample,), ("shopper",), rounds=6, rules=rules, shop=BAKERY)
    [row] = summarise(plan, run(plan, jobs=1)).rows
    assert row.profit.value == pytest.approx(row.rival_profit)
    assert row.profit.value > 5
    assert row.deal_share == 0.5


def test_json_has_every_pairing_and_paired_comparisons():
    report = json.loads(arena(*SMALL, "--json").stdout)
    profits = {(row["seller"], row["buyer"]): row["profit"]["value"] for row in report["rows"]}
    assert len(profits) == 9
    assert profits["ours", "all"] == pytest.approx(
        fmean([profits["ours", "shopper"], profits["ours", "loyal"]])
    )
    assert len(report["comparisons"]) == 6
    for each in report["comparisons"]:
        ours, theirs = profits["ours", each["buyer"]], profits[each["baseline"], each["buyer"]]
        assert each["difference"]["value"] == pytest.approx(ours - theirs)
        assert each["ratio"]["value"] == pytest.approx(ours / theirs)


@pytest.mark.slow
def test_tables_and_plot(tmp_path):
    result = arena(*SMALL, "--polite", "--plot", str(tmp_path / "arena.png"))
    assert "ours (polite) against sample in the same seat" in result.stdout
    assert "Accept without consent" in result.stdout
    assert (tmp_path / "arena.png").read_bytes().startswith(b"\x89PNG")


def test_a_transcript_is_the_round_that_the_report_counted():
    options = [
        "--rival",
        "fixed",
        "--buyer",
        "impatient",
        "--baseline",
        "none",
        "--seed",
        "5",
        "--rounds",
        "2",
    ]
    [row] = json.loads(arena(*options, "--json").stdout)["rows"]
    printed = [arena(*options, "--transcript", seat).stdout for seat in ("watson", "Celia")]
    profits = [float(text.split("(ours): profit ")[1].split()[0]) for text in printed]
    assert fmean(profits) == pytest.approx(row["profit"]["value"], abs=0.01)
    assert "[Sale booked]" in printed[0]


def test_a_users_strategy_takes_the_seat(tmp_path, monkeypatch):
    source = "class Triple:\n    def quote(self, situation):\n        return situation.cost * 3\n"
    (tmp_path / "triple_strategy.py").write_text(source, encoding="utf-8")
    monkeypatch.syspath_prepend(tmp_path)
    result = arena(*SMALL, "--strategy", "triple_strategy:Triple", "--baseline", "ours", "--json")
    report = json.loads(result.stdout)
    assert report["seller"] == "triple_strategy:Triple"
    assert report["comparisons"][-1]["difference"]["value"] != 0


def test_two_strategies_of_ones_own_meet(tmp_path, monkeypatch):
    source = "class {}:\n    def quote(self, situation):\n        return situation.cost * {}\n"
    source = source.format("Cheap", 1.5) + source.format("Dear", 3.5)
    (tmp_path / "Two_Shops.py").write_text(source, encoding="utf-8")
    monkeypatch.syspath_prepend(tmp_path)
    cheap, dear = "Two_Shops:Cheap", "Two_Shops:Dear"
    options = "--buyer", "shopper", "--rounds", "2", "--json"
    rows = json.loads(arena("--seller", cheap, "--rival", dear, "--baseline", dear, *options).stdout)["rows"]
    assert [(row["seller"], row["rival"]) for row in rows] == [(cheap, dear), (dear, dear)]
    # The dear shop can still win a smaller order that fits the last of the budget.
    assert rows[0]["deal_share"] > 0.75
    assert rows[1]["deal_share"] == 0.5


@pytest.mark.slow
def test_the_worst_group_stands_beside_the_mean():
    options = "--seller", "fixed", "--rival", "sample", "--baseline", "undercutter", "--rounds", "4"
    report = json.loads(arena(*options, "--buyer", "held-out", "--json").stdout)
    profits = {row["buyer"]: row["profit"] for row in report["rows"] if row["seller"] == "fixed"}
    ratios = {each["buyer"]: each["ratio"] for each in report["comparisons"]}
    assert list(profits) == ["devoted", "wary", "carefree", "shrewd", "stranger", "all"]
    for found, figures in zip(report["worst_groups"], (profits, ratios), strict=True):
        assert (found["mean"], found["worst"]) == (figures["all"], figures[found["buyer"]])
        assert found["worst"]["value"] == min(figure["value"] for figure in figures.values())


def test_csv_has_a_row_for_each_round_that_adds_up_to_the_report(tmp_path):
    options = "--rival", "sample", "--baseline", "fixed", "--buyer", "loyal,hasty", "--rounds", "4"
    report = json.loads(arena(*options, "--json", "--csv", str(tmp_path / "new")).stdout)
    with (tmp_path / "new" / "arena.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert len({(row["seller"], row["buyer"], row["seed"], row["seat"]) for row in rows}) == len(rows) == 16
    for summary in report["rows"]:
        own = [row for row in rows if row["seller"] == summary["seller"]]
        own = [row for row in own if summary["buyer"] in (row["buyer"], "all")]
        assert fmean(float(row["profit"]) for row in own) == pytest.approx(summary["profit"]["value"])
        assert fmean(float(row["rival_profit"]) for row in own) == pytest.approx(summary["rival_profit"])
    assert {(row["part"], bool(row["buyer_patience"])) for row in rows} == {
        ("classic", False),
        ("tuning", True),
    }


def test_a_failing_strategy_is_reported_once(tmp_path, monkeypatch):
    source = "class Broken:\n    def quote(self, situation):\n        return 1 / 0\n"
    (tmp_path / "broken_strategy.py").write_text(source, encoding="utf-8")
    monkeypatch.syspath_prepend(tmp_path)
    result = arena(*SMALL, "--strategy", "broken_strategy:Broken", "--baseline", "none")
    assert result.output.count("ZeroDivisionError") == 1


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--rounds", "3"], "must be even"),
        (["--rounds", "0"], "at least 2"),
        (["--buyer", "shoper"], "choose shopper"),
        (["--rival", "jok"], "choose sample"),
        (["--seller", "fixed", "--polite"], "apply to our seller"),
        (["--strategy", "nowhere:Bold"], "cannot load strategy"),
        (["--rival", "nowhere:Bold"], "cannot load strategy"),
        (["--baseline", "nowhere:Bold"], "cannot load strategy"),
        (["--seller", "one:A", "--strategy", "two:B"], "leave out --strategy"),
        (["--csv", __file__], "is not a folder"),
        (["--model", "no-such-model", "--jobs", "1"], "no-such-model"),
        (["--plot", "chart.gif"], "must end in"),
        (["--transcript", "Bob"], "Watson or Celia"),
        (["--transcript", "Celia", "--json"], "cannot go with"),
    ],
)
def test_bad_options_are_named(arguments, cause):
    result = arena(*arguments)
    assert result.exit_code == 2
    assert cause in result.stderr
