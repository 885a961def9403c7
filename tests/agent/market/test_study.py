import asyncio
import json
from dataclasses import replace

import pytest

from agent.bakery import BAKERY
from agent.journal.history import past_rounds
from agent.journal.practice import enrolments, entry_of
from agent.market.game import draw_setup
from agent.market.practice.entry import Design
from agent.market.practice.round import PracticeRound, Settings
from agent.market.practice.study import Study
from tests.agent.market.shopfront import CAKE, Buyer, command, serving, tables

DESIGN = Design("pilot", (11, 12), 120, "steady", key="0" * 32)


@pytest.fixture
def journal(state_folder):
    return state_folder / "journal-study-pilot.sqlite3"


@pytest.fixture
def running(reader, journal):
    return lambda: serving(reader, journal, study=Study(DESIGN, enrolments(journal, "pilot")))


async def joined(app, participant):
    buyer = Buyer(app)
    assert "id" in await buyer.start(participant=participant)
    return buyer


async def test_thirty_people_play_at_once_and_each_has_their_own_results(running, tmp_path):
    async def take_part(app, eggs):
        buyer = await joined(app, f"p{eggs}")
        paid = await buyer.buy("Watson", f"{eggs} eggs")
        await buyer.post("/end")
        return f"p{eggs}", f"egg={eggs}", paid

    async with running() as app:
        expected = await asyncio.gather(*(take_part(app, eggs) for eggs in range(1, 31)))
    command("play")
    found = tables(tmp_path / "out", "--study", "pilot")
    assert {(row["participant"], row["goods"], float(row["price"])) for row in found["deals"]} == {*expected}
    settings = [(row["study"], row["seed"], row["duration"], row["rival"]) for row in found["rounds"]]
    assert settings == [("pilot", "11", "120", "steady")] * 30


@pytest.mark.parametrize("restarted", [False, True])
async def test_nobody_opens_a_round_of_anothers_by_its_address_or_its_id(running, restarted):
    async def try_to_open(app):
        for other in (await joined(app, "bob"), Buyer(app)):
            assert (await other.client.get(ann.url)).status_code == 404
            for path, body in {
                "messages": {"text": "hi"},
                "confirmations/1": {"agreed": True},
                "end": {},
            }.items():
                assert (await other.client.post(f"{ann.url}/{path}", json=body)).status_code == 404
        assert "already in use" in (await Buyer(app).start(participant=" ANN\u200b"))["error"]
        ann.reconnect(app)
        state = await ann.state()
        assert (state["lines"], state["results"]) == ([], None)

    async with running() as app:
        ann = await joined(app, "Ann")
        if not restarted:
            await try_to_open(app)
    if restarted:
        async with running() as app:
            await try_to_open(app)


async def test_the_open_page_does_not_open_a_studys_round(running, reader, journal):
    async with running() as app:
        ann = await joined(app, "ann")
    async with serving(reader, journal) as app:
        ann.reconnect(app)
        assert (await ann.client.get(ann.url)).status_code == 404


async def test_a_participant_is_led_through_the_rounds_across_a_restart(running, tmp_path):
    async with running() as app:
        ann = Buyer(app)
        await ann.progress()
        first, twice = await asyncio.gather(ann.start(participant="ann"), ann.start(participant="ann"))
        assert first == twice
    async with running() as app:
        ann.reconnect(app)
        assert (await ann.progress())["running"] == first["id"]
        await ann.post("/end")
        assert await ann.start() != first
        await ann.post("/end")
        assert "every round" in (await ann.start())["error"]
        await ann.client.post("/practice/study/leave", json={})
        assert (await ann.progress())["participant"] is None
        assert (await ann.client.get(ann.url)).status_code == 404
    rows = tables(tmp_path / "out")["rounds"]
    assert [(row["number"], row["seed"]) for row in rows] == [("1", "11"), ("2", "12")]


async def test_nothing_of_the_sellers_insides_is_sent(running):
    async with running() as app:
        ann = await joined(app, "ann")
        await ann.buy("Watson", CAKE)
        await ann.post("/end")
        sent = json.dumps(await ann.state())
        assert '"sale": true' in sent
        for hidden in ("reason", "reading", "intents", "seed", "rival", "costs", "profit"):
            assert f'"{hidden}"' not in sent
        for path in (f"{ann.url}/transcript", f"{ann.url}/dialogue", "/reportUtility", "/health"):
            assert (await ann.client.get(path)).status_code == 404
        for path in (f"{ann.url}/lines/0/correction", "/setUtility", "/classifyMessage"):
            assert (await ann.client.post(path, json={"type": "Information"})).status_code == 404


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({}, "participant id"),
        ({"participant": " \u200b"}, "participant id"),
        ({"participant": "a" * 41}, "at most 40"),
        ({"participant": "a\x1b[2J"}, "participant id"),
        ({"participant": "ann", "seed": 4}, "seed"),
    ],
)
async def test_a_bad_start_is_refused(running, body, cause):
    async with running() as app:
        assert cause in (await Buyer(app).start(**body))["error"]


async def test_a_browser_without_cookies_claims_no_id(running):
    async with running() as app:
        refused = await app.test_client().post("/practice/rounds", json={"participant": "ann"})
        assert "Allow cookies" in (await refused.get_json())["error"]
        await joined(app, "ann")


def test_shuffling_gives_each_participant_every_seed_in_an_order_that_is_repeatable():
    def order(participant):
        study = Study(replace(DESIGN, seeds=(1, 2, 3), shuffle=True))
        for _ in range(3):
            enrolment, settings = study.next_round("owner", participant)
            study.record("round", enrolment)
            yield settings.seed

    orders = [tuple(order(f"p{number}")) for number in range(30)]
    assert {tuple(sorted(each)) for each in orders} == {(1, 2, 3)}
    assert (len(set(orders)), tuple(order("P7"))) == (6, orders[7])


@pytest.fixture
def served(monkeypatch):
    """The design of each study that the command would have served."""
    designs = []

    def run(settings, sockets):
        designs.append(settings.study.design)
        for each in sockets:
            each.close()

    monkeypatch.setattr("agent.server.launch.run", run)
    return designs


def test_a_seed_gives_the_same_round_in_ones_own_studies_and_another_to_anyone_else(reader, served, tmp_path):
    for name, folder in (("control", "mine"), ("treated", "mine"), ("control", "theirs")):
        command("study", name, "--seeds", 1, "--port", 0, "--journal", tmp_path / folder / name)
    control, treated, theirs = (
        PracticeRound(reader, Settings(seed=1), key=each.key, shop=BAKERY).setup for each in served
    )
    assert control == treated
    for guess in (theirs, draw_setup(1, BAKERY)):
        assert guess.tastes != control.tastes
        assert guess.stocks != control.stocks


def test_a_damaged_key_is_never_used(served, tmp_path):
    (tmp_path / "study.key").touch()
    result = command("study", "pilot", "--port", 0, "--journal", tmp_path / "journal")
    assert ("study.key is damaged" in result.stderr, served) == (True, [])


async def test_participants_have_the_same_costs_which_the_seed_does_not_give(running, journal):
    async with running() as app:
        for participant in ("ann", "bob"):
            assert DESIGN.key not in json.dumps(await (await joined(app, participant)).state())
    ann, bob = (entry_of(past.row).setup for past in past_rounds(journal))
    assert ann == bob
    assert ann.stocks != draw_setup(11, BAKERY).stocks


async def test_a_stale_screen_starts_no_later_round(running):
    async with running() as app:
        ann = await joined(app, "ann")
        await ann.post("/end")
        assert "out of date" in (await ann.start(number=1))["error"]
        assert (await ann.progress())["begun"] == 1
        await ann.start(number=2)
        assert (await ann.state())["round"] == {"number": 2, "of": 2}


@pytest.mark.parametrize("ended", [False, True])
async def test_a_return_code_moves_a_participant_to_another_browser_once(running, tmp_path, ended):
    async def come_back(browser, participant, code):
        await browser.progress()
        body = {"participant": participant, "code": code}
        return (await browser.client.post("/practice/study/return", json=body)).status_code

    async with running() as app:
        lost, bob, new = await joined(app, "ann"), await joined(app, "bob"), Buyer(app)
        paid = await lost.buy("Watson", CAKE)
        if ended:
            await lost.post("/end")
        code = command("study", "pilot", "--readmit", "ANN").stdout.split()[2]
        for wrong in (("bob", code), ("nobody", code), ("ann", ""), ("ann", "é")):
            assert await come_back(new, *wrong) == 403
        assert await come_back(bob, "ann", code) == 409
        assert await come_back(new, "Ann", f" {code.upper()}") == 200
        assert await come_back(Buyer(app), "ann", code) == 403
        assert (await lost.client.get(lost.url)).status_code == 404
    async with running() as app:
        for browser in (lost, new):
            browser.reconnect(app)
        new.url = lost.url
        assert (await lost.progress())["participant"] is None
        assert bool((await new.progress())["running"]) is not ended
        assert (await new.state())["budget"] == pytest.approx(50 - paid)
        await new.post("/end")
        await new.start(number=2)
    rows = tables(tmp_path / "out")["rounds"]
    assert [(row["number"], row["sales"]) for row in rows if row["participant"] == "ann"] == [
        ("1", "1"),
        ("2", "0"),
    ]


async def test_the_command_carries_a_study_on_only_as_it_began(running, served):
    async with running() as app:
        await joined(app, "ann")
    refused = command("study", "pilot", "--port", 0, "--seeds", 5, "--polite")
    assert "--seeds 11,12 and --duration 120 and no --polite" in refused.stderr
    assert "Rounds so far: 1" in command("study", "pilot", "--port", 0, "--duration", 120).stdout
    assert served == [DESIGN]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["../up"], "name"),
        (["a", "--seeds", "9-1"], "low to high"),
        (["a", "--seeds", "1-51"], "1 to 50"),
        (["a", "--seeds", "1000000000"], "whole number"),
        (["a", "--rival", "remote"], "must be one of"),
        (["a", "--duration", "5"], "from 10 to 1800"),
        (["a", "--readmit", "ann"], "nobody has played"),
        (["a", "--model", "nowhere"], "no model folder"),
        (["a", "--journal", f"{__file__}/journal"], "cannot write the journal"),
    ],
)
def test_the_command_names_a_bad_option(arguments, cause, state_folder):
    result = command("study", *arguments, "--port", 0)
    assert (result.exit_code, cause in result.stderr) == (2, True)
    assert not state_folder.exists()
