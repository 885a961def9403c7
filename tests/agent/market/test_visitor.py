"""A person against an agent at a URL, in the terminal and through the page's routes."""

from contextlib import closing

import pytest
from typer.testing import CliRunner

from agent.cli import build_app
from agent.market.remote.switchboard import Switchboard
from agent.market.remote.visitor import Visitor
from tests.agent.market.mock_agent import Agent, free_port
from tests.agent.market.replay.scripts import accept, offer
from tests.agent.market.test_web import client_for, start


def sell_eggs(agent, route, body):
    if route == "/receiveMessage" and body["role"] == "buyer":
        bid = accept if "accept" in body["text"] else offer
        agent.relay(text="2 eggs for $3.\x1b[2J", **bid(3, egg=2))


def run(*arguments, typed=""):
    return CliRunner().invoke(build_app(["play", "serve"]), arguments, input=typed)


@pytest.mark.parametrize(("rules", "confirmation"), [("current", "y\n"), ("2020", "")])
def test_a_purchase_from_a_remote_agent_in_the_terminal(rules, confirmation):
    with closing(Agent(free_port(), sell_eggs)) as agent:
        options = "--rival", agent.url, "--listen", str(agent.port), "--rules", rules, "--polite"
        result = run("play", *options, typed=f"Celia, 2 eggs?\n/accept celia\n{confirmation}/end\n")
    assert "Bought 2 eggs for $3" in result.stdout
    assert "\x1b" not in result.stdout
    assert agent.calls[-1][0] == "/endRound"


def test_a_remote_agent_that_is_down_is_named_and_the_round_goes_on():
    url = f"http://127.0.0.1:{free_port()}"
    result = run("play", "--rival", url, "--listen", "0", typed="Watson, 2 eggs?\n/end\n")
    assert f"{url} broke the protocol (down)" in result.stderr
    assert "Watson: " in result.stdout


async def test_the_page_offers_the_agent_but_never_takes_or_shows_a_url(reader):
    async def get_reader():
        return reader

    with closing(Agent(None, sell_eggs)) as agent, Switchboard("0") as switchboard:
        agent.port = switchboard.port
        client = client_for(get_reader, visitor=Visitor(agent.url, switchboard))
        assert await (await client.get("/practice/remote")).get_json() == {"offered": True}
        assert (await client.post("/practice/rounds", json={"rival": agent.url})).status_code == 400
        assert agent.calls == []
        url = await start(client, rival="remote")
        await client.post(f"{url}/messages", json={"text": "Celia, 2 eggs?"})
        state = {"revision": 0, "offers": {}}
        for _ in range(10):
            if not state["offers"].get("Celia"):
                state = await (await client.get(f"{url}?revision={state['revision']}")).get_json()
        assert state["offers"]["Celia"]["price"] == 3
        assert agent.url not in str(state)

    plain = client_for(get_reader)
    assert await (await plain.get("/practice/remote")).get_json() == {"offered": False}
    assert (await plain.post("/practice/rounds", json={"rival": "remote"})).status_code == 400


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["play", "--rival", "localhost:14008"], "write it like http://"),
        (["play", "--rival", "remote"], "--rival URL"),
        (["play", "--rules", "2020"], "--rival URL"),
        (["serve", "--port", "0", "--rival", "sample"], "write it like http://"),
        (["serve", "--rival", "http://127.0.0.1:1", "--no-practice"], "cannot go with"),
    ],
)
def test_bad_options_are_named(arguments, cause):
    result = run(*arguments)
    assert result.exit_code == 2
    assert cause in result.stderr
