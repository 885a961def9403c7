import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

from agent.cli import build_app
from agent.simulation.loader import SHIPPED, shipped_text


def simulate(*arguments):
    return CliRunner().invoke(
        build_app(["simulate"]), ["simulate", *map(str, arguments)], env={"COLUMNS": "80"}
    )


def test_the_default_is_barter_and_the_tables_agree_with_the_json():
    report, text = json.loads(simulate("--json").stdout), " ".join(simulate().stdout.split())
    assert (report["scenario"], report["seed"]) == ("Barter economy", 0)
    assert f"COMPLETED {report['negotiations']['COMPLETED']} " in text
    assert f"Gains from trade: {report['gains_from_trade']:,.2f}." in text
    first = report["agents"][0]
    wood = [first[when]["resource.wood"] for when in ("holdings_before", "holdings_after")]
    assert f"forester-1 {wood[0]} -> {wood[1]} " in text
    assert "hermit does not trade" in text


def test_a_seed_gives_the_same_run_in_another_process():
    code = "from agent.cli import main; main()"
    other = subprocess.run(
        [sys.executable, "-c", code, "simulate", "--seed", "7", "--json"],
        cwd=Path(__file__).resolve().parents[3],
        env=os.environ | {"PYTHONHASHSEED": "1"},
        capture_output=True,
        text=True,
        check=True,
    )
    assert other.stdout == simulate("--seed", 7, "--json").stdout != simulate("--json").stdout


@pytest.mark.parametrize(
    ("encoding", "line_end"),
    [
        ("utf-8", "\r"),
        ("utf-8-sig", "\r\n"),
        ("utf-16", "\r\n"),
        ("utf-16-be", "\n"),
        ("cp1252", "\r\n"),
        ("cp1252", "\n"),
        ("mac_roman", "\r"),
    ],
)
def test_a_copy_reads_the_same_however_it_is_saved(tmp_path, encoding, line_end):
    text = simulate("market", "--show").stdout.replace("Fixed-price market", "Marché")
    (path := tmp_path / "mine.toml").write_bytes(text.replace("\n", line_end).encode(encoding))
    expected = json.loads(simulate("market", "--json").stdout) | {"scenario": "Marché"}
    assert json.loads(simulate(path, "--json").stdout) == expected


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["auctoin"], "did you mean 'auction'?"),
        (["absent.toml"], "absent.toml: no such file"),
        (["."], "this is a folder"),
        (["bad.toml"], "bad.toml, line 2: agents.a.count: must be a whole number"),
        (["--plot", "chart.bmp"], "must end in one of"),
        (["--plot", "absent/chart.png"], "there is no folder"),
    ],
)
def test_a_mistake_gets_a_message_and_no_report(tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    Path("bad.toml").write_text("[agents.a]\ncount = 2.5", encoding="utf-8")
    result = simulate(*arguments)
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr


@pytest.mark.parametrize("name", SHIPPED)
def test_the_chart_has_its_three_panels(tmp_path, name):
    result = simulate(name, "--json", "--plot", tmp_path / "chart.svg")
    report, chart = json.loads(result.stdout), (tmp_path / "chart.svg").read_text(encoding="utf-8")
    assert f"COMPLETED ({report['negotiations']['COMPLETED']:,})" in chart
    assert "Gains from trade" in chart
    assert ("Holdings" if name in ("barter", "trust", "dilemma") else "Prices") in chart


def test_names_are_never_markup_or_formulas(tmp_path):
    name = r"_[/b] $\nope$"
    text = shipped_text("market").replace('"Fixed-price market"', f"'{name}'")
    text = text.replace("agents.stall", f"agents.'{name}'").replace('"stall"', f"'{name}'")
    (path := tmp_path / "odd.toml").write_text(text, encoding="utf-8")
    result = simulate(path, "--plot", tmp_path / "chart.png")
    assert (result.exit_code, result.stdout.count(name)) == (0, 4)


def test_a_large_idle_world_is_reported_by_group_with_no_figure_cut(tmp_path):
    goods = ", ".join(f"good{number} = 1000000" for number in range(30))
    (path := tmp_path / "big.toml").write_text(f"[agents.a]\ncount = 50\nholdings = {{{goods}}}", "utf-8")
    result = simulate(path, "--plot", tmp_path / "chart.png")
    assert (result.exit_code, result.stdout.count("50,000,000")) == (0, 30)


def test_a_name_outside_the_outputs_code_page_does_not_stop_the_report(tmp_path):
    (path := tmp_path / "far.toml").write_text('name = "市場"\nagents.a.count = 2', encoding="utf-8")
    result = CliRunner(charset="cp1252").invoke(build_app(["simulate"]), ["simulate", str(path)])
    assert result.exit_code == 0
    assert result.stdout.startswith(r"\u5e02\u5834: 2 of 2 agents trade")
