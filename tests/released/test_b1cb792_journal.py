"""Rounds in progress, practice rounds and a study, as b1cb792 journalled them."""

from pathlib import Path

import pytest

from agent.journal.history import past_rounds
from agent.journal.practice import entry_of
from agent.market.game import draw_setup
from agent.server.app import build_app
from agent.server.host import Host
from tests.agent.market.shopfront import Buyer, command, tables
from tests.released.resumed import restore, resuming

STORED = Path(__file__).with_name("b1cb792")
CAKE = {"egg": 2, "flour": 2, "milk": 1, "sugar": 1}
LOT = {"egg": 8, "flour": 8, "milk": 4, "sugar": 4, "vanilla": 2}
# What the browsers held, since a journal has only the digests.
ENDED, RUNNING = "/practice/rounds/c4QEx9On2HOcspAA", "/practice/rounds/vURQyX-LMaq2TG5g"
ANNS_COOKIE = "TEuEGE6-5NzUvj5TujMwIkIX_dL2fG6BwVfEQ5aAgEc"


@pytest.fixture
def journal(tmp_path, monkeypatch):
    return restore(STORED / "journal.sql", tmp_path, monkeypatch)


@pytest.fixture
async def agent(reader, journal):
    async with resuming(reader, journal) as resumed:
        yield resumed


def test_every_round_is_in_the_tables(journal, tmp_path):
    found = tables(tmp_path / "out", "--journal", journal)
    columns = ("round_id", "participant", "status", "currency", "profit", "buyer_value")
    assert [tuple(row[column] for column in columns) for row in found["rounds"]] == [
        ("tea", "", "running", "SEK", "0", ""),
        ("lot", "", "running", "USD", "4.90", ""),
        ("question", "", "running", "USD", "4.90", ""),
        ("", "", "ended by buyer", "USD", "6.48", "27.40"),
        ("", "", "running", "USD", "6.48", "27.40"),
        ("", "Ann", "ended by buyer", "SEK", "464.78", "1446.36"),
    ]
    assert (len(found["messages"]), len(found["deals"])) == (30, 5)


async def test_a_yes_closes_the_standing_offer(agent):
    assert await agent.ask("lot", "Human", "I accept") == ("Accept", CAKE, 11.5)


@pytest.mark.parametrize("round_id", ["lot", "question"])
async def test_the_lot_beside_the_offer_is_chosen_by_its_price(agent, round_id):
    assert (await agent.ask(round_id, "Human", "I accept your offer of $41.50"))[1:] == (LOT, 41.5)


async def test_the_open_question_takes_its_answer(agent):
    assert (await agent.ask("question", "Human", "2"))[:2] == ("SellOffer", CAKE | {"blueberry": 2})


async def test_the_purchase_is_booked_and_remembered(agent):
    assert (await agent.ask("lot", "Human", "the same as last time"))[:2] == (
        "SellOffer",
        {"sugar": 3},
    )
    assert await agent.takings("lot") == (1, 0, 7, 4.9)


async def test_a_round_keeps_its_own_shop_in_an_agent_that_has_none(agent):
    answer = await agent.ask("tea", "Human", "enough for 2 tea ceremonies", seller="Astrid")
    assert answer[:2] == ("SellOffer", {"matcha": 4, "teapot": 2})


@pytest.mark.parametrize(("address", "lines"), [(ENDED, 4), (RUNNING, 6)])
async def test_a_practice_round_opens_at_its_address_with_its_purchase(agent, address, lines):
    """A running one goes on only if today's sellers say just what those did, so either ending is right."""
    state = await (await agent.client.get(address)).get_json()
    assert {each["good"]: each["amount"] for each in state["pantry"] if each["amount"]} == CAKE
    assert (state["budget"], state["value"], len(state["lines"])) == (40.75, 27.4, lines)


async def test_the_same_command_carries_the_study_on(reader, journal, tmp_path, monkeypatch):
    served = []

    def run(settings, sockets):
        served.append(settings)
        for each in sockets:
            each.close()

    monkeypatch.setattr("agent.server.launch.run", run)
    design = ["--seeds", "11,12", "--duration", 600, "--rival", "fixed"]
    files = ["--shop", STORED / "sources/shop.toml", "--voice", STORED / "sources/study-voice.toml"]
    result = command("study", "pilot", *design, *files, "--journal", journal, "--port", 0)
    assert "Rounds so far: 1" in result.stdout, result.output
    async with build_app(Host(served[0], lambda: reader)).test_app() as app:
        assert "already in use" in (await Buyer(app).start(participant="Ann"))["error"]
        ann = Buyer(app)
        ann.client.set_cookie("localhost", "study-pilot", ANNS_COOKIE)
        await ann.start()
    rows = tables(tmp_path / "out", "--journal", journal, "--study", "pilot")["rounds"]
    assert [(row["participant"], row["seed"]) for row in rows] == [("Ann", "11"), ("Ann", "12")]
    newest = entry_of(past_rounds(journal)[-1].row).setup
    assert newest == draw_setup(12, newest.shop)
    assert "Return code" in command("study", "pilot", "--journal", journal, "--readmit", "ann").stdout
