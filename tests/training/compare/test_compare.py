import json
import re
from decimal import Decimal
from pathlib import Path

import pytest

from nlu.reading import Bid, BidType, Entity, Money
from tests.training.samples import run, write
from training.compare.agreement import Share, compare_recordings, sample_agent_bid
from training.watson.recordings import read_log


def answer(text, intent, *entities):
    found = [
        {"entity": entity, "value": value, "location": [text.index(words), text.index(words) + len(words)]}
        for entity, words, value in entities
    ]
    intents = [{"intent": intent, "confidence": 0.9}] if intent else []
    return {"text": text, "output": {"intents": intents, "entities": found}}


EGGS = (("sys-number", "3", "3"), ("good", "eggs", "egg"))
HOSTILE = "<script>alert(1)</script> [red]I accept[/red] \x1b[2J"
ANSWERS = [
    answer("I want 3 eggs for $2", "Offer", *EGGS, ("sys-currency", "$2", "2.0"), ("sys-number", "2", "2")),
    answer("I can't accept that", "AcceptOffer"),
    answer("I want 3 eggs", "Offer", ("sys-number", "3", "4"), ("good", "egg", "egg")),
    answer("a cake needs 3 eggs", "BundleRequest", ("bundle", "cake", "cake"), *EGGS),
    answer("I accept your offer", None),
]


@pytest.fixture(scope="module")
def fixtures(tmp_path_factory):
    return write(tmp_path_factory.mktemp("compare") / "answers.json", ANSWERS)


@pytest.fixture(scope="module")
def comparison(fixtures):
    return compare_recordings(read_log([fixtures]))


def test_each_row_names_how_it_differs(comparison):
    assert [row.differences for row in comparison.rows] == [
        [],
        ["intent", "bid"],
        ["entities", "bid"],
        [],
        ["intent"],
    ]


def test_the_figures(comparison):
    assert (comparison.top_intent, comparison.bid) == (Share(2, 3), Share(1, 3))
    assert (comparison.recall(), comparison.precision()) == (Share(5, 7), Share(5, 7))
    assert (comparison.recall("sys-number"), comparison.recall("sys-currency")) == (Share(2, 3), Share(1, 1))


def test_what_the_model_lacks_and_empty_intents_are_counted_apart(comparison):
    assert (comparison.lacking_intents, comparison.lacking_entities) == ({"BundleRequest": 1}, {"bundle": 1})
    assert comparison.no_intent == Share(0, 1)


def test_the_sample_agents_rule():
    def number(value, entity="sys-number"):
        return Entity(entity, 0, 1, str(value), numeric_value=Decimal(value))

    egg, milk = Entity("good", 0, 1, "egg"), Entity("good", 0, 1, "milk")
    assert sample_agent_bid("Offer", [number(3), egg, milk], "buyer") == Bid(BidType.BUY_REQUEST, {"egg": 3})
    assert sample_agent_bid("Offer", [number(7), number(3), egg], "seller") == Bid(
        BidType.SELL_OFFER, {"egg": 3}, Money(Decimal(7))
    )
    amounts = [number(9), number(1, "sys-currency"), number(2, "sys-currency")]
    assert sample_agent_bid("Offer", amounts, "buyer").price.value == 2
    assert sample_agent_bid("MinOffer", amounts, "buyer") is None


def test_json_and_fail_under(fixtures):
    result = run("compare", fixtures, "--json", "--fail-under", "50")
    report = json.loads(result.stdout)
    assert (result.exit_code, result.stderr) == (1, "Failed: bid 33.3% is under 50.0%\n")
    assert report["disagreements"][0]["ours"]["bid"] == {"type": "RejectOffer"}
    assert run("compare", fixtures, "--fail-under", "0.3").exit_code == 0


def test_entries_that_cannot_be_compared_are_counted_and_move_no_figure(tmp_path):
    unplaced = answer("I want 3 eggs", "Offer")
    unplaced["output"]["entities"] = [{"entity": "good", "value": "egg"}]
    log = write(tmp_path / "log.json", [ANSWERS[0], unplaced, {"text": "hi", "output": {"generic": []}}])
    report = json.loads(run("compare", log, "--json").stdout)
    assert (report["intent_only_rows"], report["skipped"]) == (1, {"neither intents nor entities": 1})
    assert (report["top_intent"]["count"], report["bid"]["total"], report["disagreements"]) == (2, 1, [])
    shown = run("compare", log).stdout
    assert "Compared by intent only" in shown and "Skipped entries: neither intents nor entities (1)" in shown


def test_a_card_is_headed_by_just_enough_of_its_files_path(tmp_path):
    names = [Path("may/log.json"), Path("june/log.json"), Path("june/other.json")]
    logs = [write(tmp_path / name, ANSWERS[1]) for name in names]
    shown = run("compare", *logs, "--html", tmp_path / "report.html").stdout
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    headings = [str(names[0]), str(names[1]), "other.json"]
    assert re.findall(r"<h3>(.*), line", page) == re.findall(r"(.*), line", shown) == headings


def test_comparing_nothing_does_not_pass(tmp_path):
    result = run("compare", write(tmp_path / "a.json", answer("hi", "greet")), "--fail-under", "0.5")
    assert (result.exit_code, "nothing was compared" in result.stderr) == (1, True)


def test_text_stays_text_in_the_terminal_and_the_page(tmp_path):
    fixture = write(tmp_path / "a.json", answer(HOSTILE, "RejectOffer", ("good", "<script>", '"><img>')))
    result = run("compare", fixture, "--html", tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "[red]I accept[/red]" in result.stdout and "\x1b[2J" not in result.stdout
    assert "<script" not in page and "<img" not in page and "http" not in page.replace("http-equiv", "")
    assert ">&lt;script&gt;</mark>" in page


def test_the_page_never_replaces_a_fixture(fixtures):
    assert run("compare", fixtures, "--html", fixtures).exit_code == 2
    assert json.loads(fixtures.read_bytes()) == ANSWERS


def test_the_shipped_fixtures_say_that_they_are_written():
    result = run("compare", "--fail-under", "0.85")
    assert result.exit_code == 0
    assert "all written from Watson's documented behaviour and not recorded" in result.stdout


def test_agreement_with_real_watson(shared):
    comparison = compare_recordings(read_log([shared / "watson/recorded.jsonl"]))
    assert comparison.recall().rate >= 0.99
    assert comparison.top_intent.rate >= 0.9
    assert set(comparison.lacking_entities) == {"keyword", "bundle"}
