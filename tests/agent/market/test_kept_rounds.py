import asyncio
import json
import sqlite3
import time
from contextlib import closing
from dataclasses import replace
from decimal import Decimal
from functools import partial
from pathlib import Path
from random import Random

import pytest

from agent.bakery import BAKERY
from agent.market.game import draw_setup
from agent.market.practice import views
from agent.market.practice.entry import Ending
from agent.market.practice.recording import Recording, reopen
from agent.market.practice.round import PracticeRound, Settings
from agent.market.practice.sellers import RIVALS
from agent.market.web import rounds
from tests.agent.market.shopfront import CAKE, Buyer, command, serving, tables
from tests.agent.market.test_practice import Clock

RELEASED = Path(__file__).parents[2] / "released" / "journal.sql"
LINES = [
    f"Watson, how much for {CAKE}?",
    "Celia, 3 eggs please",
    "I'll give you $9 for 2 eggs",
    "too expensive",
    "Watson, deal",
    "Celia, how about $2?",
]


class Dear:
    def quote(self, situation):
        return situation.cost * 7


@pytest.fixture
def journal(tmp_path):
    return tmp_path / "journal.sqlite3"


def played_at_random(reader, rival, seed):
    clock, rng, entries = Clock(), Random(seed), []
    practice = PracticeRound(reader, Settings(600, rival, seed), clock=clock, shop=BAKERY)
    Recording("id", practice, lambda entry, _: entries.append(entry)).begin()
    for _ in range(15):
        if practice.confirmations and rng.random() < 0.8:
            practice.confirm(practice.confirmations[0].number, agreed=rng.random() < 0.6)
        else:
            practice.say(rng.choice(LINES))
        for _ in range(rng.randrange(3)):
            clock.sleep(rng.choice([0.01, 0.5, 5]))
            practice.catch_up()
    return practice, entries


def reopened(reader, entry, **options):
    entry = replace(entry, started=time.time() - entry.played + 60)  # so that no time has passed
    return reopen(entry, reader, partial(PracticeRound, clock=Clock(), **options), lambda *_: None)


@pytest.mark.parametrize("rival", RIVALS)
@pytest.mark.parametrize("seed", [0, pytest.param(1, marks=pytest.mark.slow)])
def test_a_round_carries_on_from_any_save_and_reads_the_same_once_over(reader, rival, seed):
    practice, entries = played_at_random(reader, rival, seed)
    for entry in entries[::4]:
        again = reopened(reader, entry).practice
        assert again.ending is None
        assert again.referee.lines[: len(entry.lines)] == practice.referee.lines[: len(entry.lines)]
    practice.end()
    assert views.state(reopened(reader, entries[-1]).practice) == views.state(practice)


@pytest.mark.parametrize("change", [{"rival": "remote"}, {"setup": draw_setup(99, BAKERY)}, {"moves": ()}])
def test_a_round_that_cannot_be_played_again_is_interrupted_with_its_purchases(reader, change):
    practice, entries = played_at_random(reader, "fixed", 0)
    again = reopened(reader, replace(entries[-1], **change)).practice
    assert again.ending is Ending.INTERRUPTED
    assert again.referee.ledger.budget == practice.referee.ledger.budget < 50


async def test_a_restart_keeps_purchases_and_a_deal_that_waits(reader, journal, tmp_path):
    async with serving(reader, journal) as app:
        buyer = Buyer(app)
        await buyer.start(seed=3)
        paid = await buyer.buy("Celia", CAKE)
        deal = await buyer.agree("Watson", "4 eggs")
    async with serving(reader, journal) as app:
        buyer.reconnect(app)
        assert (await buyer.state())["confirmations"] == [deal]
        await buyer.post(f"/confirmations/{deal['number']}", agreed=True)
        await buyer.post("/end")
        final = await buyer.state()
    async with serving(reader, journal) as app:
        buyer.reconnect(app)
        assert await buyer.state() == final
    found, setup = tables(tmp_path / "out", "--journal", journal), draw_setup(3, BAKERY)
    (row,) = found["rounds"]
    assert (row["kind"], row["status"], row["restarts"]) == ("practice", "ended by buyer", "1")
    assert Decimal(row["buyer_value"]) == setup.tastes["cake"].worth
    assert float(row["buyer_spent"]) == pytest.approx(paid + deal["price"])
    assert Decimal(row["profit"]) == Decimal(row["revenue"]) - 4 * setup.stocks["Watson"].costs["egg"]
    assert [(each["seller"], each["profit"]) for each in found["deals"]] == [
        ("Celia", row["rival_profit"]),
        ("Watson", row["profit"]),
    ]
    assert [(each["good"], each["amount"]) for each in found["items"] if each["deal"] == "2"] == [
        ("egg", "4")
    ]
    assert [each["text"] for each in found["messages"]] == [line["text"] for line in final["lines"]]
    assert {(each["seller"], each["good"]): Decimal(each["cost"]) for each in found["costs"]} == {
        (name, good): cost for name, stock in setup.stocks.items() for good, cost in stock.costs.items()
    }
    assert {each["product"]: Decimal(each["worth"]) for each in found["values"]} == {
        name: taste.worth for name, taste in setup.tastes.items()
    }
    (shown,) = json.loads(command("rounds", "last", "--json", "--journal", journal).stdout)
    assert [each["text"] for each in shown["messages"]] == [line["text"] for line in final["lines"]]
    assert buyer.url.rpartition("/")[2].encode() not in journal.read_bytes()


async def test_a_restart_with_another_strategy_interrupts_the_round(reader, journal):
    async with serving(reader, journal) as app:
        buyer = Buyer(app)
        await buyer.start(seed=3)
        paid = await buyer.buy("Watson", CAKE)
    async with serving(reader, journal, strategy=Dear) as app:
        buyer.reconnect(app)
        state = await buyer.state()
    assert (state["interrupted"], state["budget"]) == (True, pytest.approx(50 - paid))


async def test_a_round_that_made_way_comes_back_from_the_journal(reader, journal, monkeypatch):
    monkeypatch.setattr(rounds, "MAX_ROUNDS", 1)
    async with serving(reader, journal) as app:
        first, second = Buyer(app), Buyer(app)
        await first.start()
        await first.say("Watson, 2 eggs please")
        await first.post("/end")
        final = await first.state()
        assert "id" in await second.start()
        assert await first.state() == final


async def test_a_round_whose_tab_was_closed_still_ends(reader, journal, tmp_path, monkeypatch):
    clock = Clock()
    monkeypatch.setitem(PracticeRound.__init__.__kwdefaults__, "clock", clock)
    monkeypatch.setattr(rounds, "TICK_SECONDS", 0)
    async with serving(reader, journal) as app:
        await Buyer(app).start(duration=60)
        clock.sleep(61)
        await asyncio.sleep(0.01)
    assert tables(tmp_path / "out", "--journal", journal)["rounds"][0]["status"] == "timed out"


async def test_a_deleted_journal_gets_its_practice_rounds_back(reader, journal, tmp_path):
    async with serving(reader, journal) as app:
        await Buyer(app).start(seed=1)
        journal.unlink()
        await Buyer(app).start(seed=2)
    assert [row["seed"] for row in tables(tmp_path / "out", "--journal", journal)["rounds"]] == ["1", "2"]


async def test_a_damaged_round_is_reported_and_hides_no_other(reader, journal, tmp_path):
    async with serving(reader, journal) as app:
        damaged, sound = Buyer(app), Buyer(app)
        await damaged.start(seed=1)
        await sound.start(seed=2)
    with closing(sqlite3.connect(journal)) as connection, connection:
        connection.execute("UPDATE rounds SET state = '{' WHERE state LIKE '%\"seed\": 1,%'")
    async with serving(reader, journal) as app:
        damaged.reconnect(app)
        assert "cannot be read" in (await damaged.state())["error"]
    result = command("rounds", "--journal", journal, "--csv", tmp_path / "out")
    assert "damaged" in result.stderr
    assert [row["seed"] for row in tables(tmp_path / "out", "--journal", journal)["rounds"]] == ["2"]


def test_play_goes_to_the_default_journal_and_typed_formulas_stay_text(tmp_path):
    typed = 'Celia, how much for 2 eggs?\n/accept celia\ny\n=SUM(A1,"é")\n'
    assert command("play", "--seed", 1, "--rival", "fixed", typed=typed).exit_code == 0
    assert command("play", "--journal", "off").exit_code == 0
    assert "practice" in command("rounds").stdout
    found = tables(tmp_path / "out")
    assert [(row["seed"], row["rival"], row["rival_sales"]) for row in found["rounds"]] == [
        ("1", "fixed", "1")
    ]
    assert '\'=SUM(A1,"é")' in [row["text"] for row in found["messages"]]


def test_a_released_journal_takes_practice_rounds_and_both_kinds_share_the_tables(journal, tmp_path):
    with closing(sqlite3.connect(journal)) as connection:
        connection.executescript(RELEASED.read_text("utf-8"))
        events = connection.execute("SELECT text, note, event FROM messages").fetchall()
    before = json.loads(command("rounds", "--json", "--journal", journal).stdout)
    command("play", "--journal", journal)
    assert json.loads(command("rounds", "--json", "--journal", journal).stdout)[:-1] == before
    found = tables(tmp_path / "out", "--journal", journal)
    assert [row["kind"] for row in found["rounds"]] == ["competition"] * len(before) + ["practice"]
    for row, listed in zip(found["rounds"], before, strict=False):
        deals = [each for each in found["deals"] if each["round"] == row["round"]]
        booked = sum(Decimal(each["profit"]) for each in deals if each["status"] == "booked")
        assert (len(deals), float(booked)) == (len(listed["deals"]), listed["profit"])
    assert len(found["messages"]) == sum(event != "refused" for _, _, event in events)
    refused = [(row["text"], row["refusal"]) for row in found["messages"] if row["refusal"]]
    assert refused == [(text, note) for text, note, event in events if event == "refused"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--csv", __file__], "not a folder"),
        (["--csv", "out", "--json"], "--csv"),
        (["--csv", "out", "--prune", "1d"], "--prune"),
        (["--study", "pilot", "--prune", "1d"], "--prune"),
        (["--csv", "out", "--study", "pilot"], "no round"),
    ],
)
def test_rounds_names_a_bad_option(options, cause, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    command("play")
    result = command("rounds", *options)
    assert (result.exit_code, cause in result.stderr) == (2, True)
    assert not Path("out").exists()
