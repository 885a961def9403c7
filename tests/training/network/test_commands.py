"""`evaluate` on turns, and `parse` in a conversation."""

import json

import pytest

from tests.training.samples import run, write

TURNS = """\
@ 4 egg, 2 flour $6.50
add 2 eggs => 6 egg, 2 flour
deal => take
add 3 eggs => 5 egg, 2 flour
deal => no
"""


def test_turns_are_scored_and_each_miss_is_shown(tmp_path):
    file = write(tmp_path / "turns.txt", TURNS)
    report = json.loads(run("evaluate", file, "--json").stdout)["turns"]
    assert (report["right"], report["cases"], report["measures"]["The order is right"]["right"]) == (2, 4, 3)
    assert [(miss["place"], miss["wrong"]) for miss in report["misses"]] == [
        (f"{file}:4", ["order"]),
        (f"{file}:5", ["stance"]),
    ]
    passed, failed = (run("evaluate", file, "--fail-under", least) for least in (50, 51))
    assert (passed.exit_code, failed.exit_code) == (0, 1)
    assert "said  add 3 eggs" in passed.stdout


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        ("", "no turns"),
        ("hello => 4 pears", "line 1: 'pears' is not one of"),
        ("a" * 3000 + " => -", "at most"),
    ],
    ids=["empty", "unknown good", "too long"],
)
def test_a_bad_file_of_turns_is_explained(tmp_path, content, problem):
    done = run("evaluate", write(tmp_path / "turns.txt", content))
    assert (done.exit_code, problem in done.stderr) == (2, True)


def test_a_case_file_may_still_end_in_txt(tmp_path):
    file = write(tmp_path / "cases.txt", json.dumps({"text": "deal", "types": ["AcceptOffer"]}))
    assert json.loads(run("evaluate", file, "--json").stdout)["right"] == 1


def test_parse_says_what_read_the_line_and_how_surely():
    assert "Read by      the strict grammar\n" in run("parse", "4 eggs for $2", "--explain").stdout
    shown = json.loads(run("parse", "my feet hurt", "--explain", "--json").stdout)
    assert (shown["read_by"], 0 < shown["confidence"] < 1) == ("the network", True)


def test_parse_reads_in_a_conversation():
    assert "egg 6, flour 2" in run("parse", "add 2 eggs", "--after", "4 egg, 2 flour $6.50").stdout
    assert (
        "rice 5"
        in run("parse", "add 2 kilograms of rice", "--after", "3 rice", "--good", "rice=kilogram").stdout
    )
    done = run("parse", "deal", "--after", "4 pears")
    assert (done.exit_code, "--after: 'pears' is not one of" in done.stderr) == (2, True)
