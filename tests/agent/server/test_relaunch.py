"""Which rounds an agent with a `--roundId` resumes from a journal that it shares."""

from contextlib import asynccontextmanager

import pytest

from agent.journal.history import past_rounds
from tests.agent.server.stand_in import Agent, utility, wait_for


@pytest.fixture
def launched(make_app, tmp_path):
    """An agent that plays as `seller`, if one is named. It yields the name in its utility."""

    @asynccontextmanager
    async def launched(port, round_id="r1", seller=None, **settings):
        app = make_app(journal=tmp_path / "journal.sqlite3", port=port, round_id=round_id, **settings)
        async with app.test_app() as running:
            client = running.test_client()
            for route in ("/setUtility", "/startRound") if seller else ():
                await client.post(route, json=utility(seller))
            yield (await (await client.get("/reportUtility")).get_json()).get("name")

    return launched


@pytest.fixture
def resumed(launched):
    async def resumed(*arguments, **settings):
        async with launched(*arguments, **settings) as name:
            return name

    return resumed


async def test_a_round_follows_its_id_and_not_its_port(resumed, tmp_path):
    await resumed(1, seller="Watson")
    assert await resumed(1, "r2") is None
    assert [await resumed(port) for port in (2, 3, 1)] == ["Watson"] * 3
    assert list(tmp_path.glob("*.lock")) == []


async def test_another_agent_on_the_old_port_does_not_hold_the_round_back(launched, resumed):
    await resumed(1, seller="Watson")
    async with launched(1, "r2", seller="Celia"):
        assert await resumed(2) == "Watson"


async def test_a_running_rivals_round_is_never_taken(launched, resumed, tmp_path):
    async with launched(1, seller="Celia"):
        assert await resumed(2) is None
        await resumed(2, seller="Watson")
        async with launched(3) as name:
            wait_for(lambda: 3 in {past.row.port for past in past_rounds(tmp_path / "journal.sqlite3")})
            assert (name, await resumed(4)) == ("Watson", None)


async def test_when_both_sellers_have_stopped_the_port_or_the_name_decides(launched, resumed, caplog):
    async with launched(1, seller="Celia"):
        await resumed(2, seller="Watson")
    assert await resumed(3) is None
    assert "--name Celia (port 1) or --name Watson (port 2)" in caplog.text
    assert (await resumed(2), await resumed(3, name="Celia")) == ("Watson", "Celia")


@pytest.mark.slow
def test_a_killed_agent_closes_its_offer_from_a_new_port(orchestrator, own_agent):
    own_agent.flags += ["--roundId", "moved"]
    game = orchestrator.new_round(own_agent.start(), "moved").start()
    offer = game.ask("Watson, 4 eggs")["bid"]
    own_agent.kill()
    game.agent = Agent(own_agent.folder, orchestrator.url, "--roundId", "moved").start()
    try:
        assert game.ask("Watson, I accept")["bid"] == {**offer, "type": "Accept"}
    finally:
        game.agent.kill()
