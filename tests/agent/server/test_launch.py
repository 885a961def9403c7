import json
import logging
import os
import re
import socket
import subprocess
import sys
from pathlib import Path
from unittest.mock import Mock

import pytest
from hypercorn.config import Config, Sockets

from agent import create_app
from agent.seller.shopkeeper import Shopkeeper
from agent.server.errors import StartupError
from agent.server.settings import Settings, load_settings, parse_networks
from tests.agent.market.shopfront import command
from tests.agent.server.stand_in import COMMAND, Agent, utility, wait_for

TEA = Path(__file__).parents[1] / "market/tea.toml"
SAMPLE = {
    "defaultPort": "14008",
    "name": "Célia",
    "serviceMap": {"environment-orchestrator": {"protocol": "http", "host": "referee", "port": 15010}},
}


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))


def run(*command):
    return subprocess.run(command, capture_output=True, text=True, timeout=120)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_the_sample_agents_settings_are_read_and_flags_win(tmp_path, encoding):
    assert load_settings() == Settings()
    (tmp_path / "appSettings.json").write_text(json.dumps(SAMPLE, ensure_ascii=False), encoding=encoding)
    assert load_settings() == Settings(port=14008, name="Célia", orchestrator="http://referee:15010")
    flags = load_settings(port=1, name=None, orchestrator="localhost:9/")
    assert flags == Settings(port=1, name="Célia", orchestrator="http://localhost:9")


@pytest.mark.parametrize(
    ("content", "cause"),
    [(None, "cannot read"), ('{\n"name": }', "line 2"), ('{"defaultPort": "x"}', "defaultPort")],
)
def test_bad_settings_name_the_place(tmp_path, content, cause):
    if content:
        (tmp_path / "mine.json").write_text(content)
    with pytest.raises(StartupError, match=cause):
        load_settings(tmp_path / "mine.json")


def test_bad_addresses_are_explained():
    with pytest.raises(StartupError, match="not a URL"):
        load_settings(orchestrator="ftp://localhost")
    with pytest.raises(StartupError, match="allow-from"):
        parse_networks(["localhost,everyone"])


def test_nothing_heavy_is_imported_before_listening():
    script = "import sys, agent, agent.cli.serve; agent.create_app(); print(*sys.modules)"
    loaded = set(run(sys.executable, "-c", script).stdout.split())
    assert "quart" in loaded
    assert not loaded & {"spacy", "numpy", "highspy", "chardet", "training", "exchange"}


def test_a_port_in_use_is_explained():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = run(*COMMAND, "serve", "--port", str(taken.getsockname()[1]))
    assert (result.returncode, "is in use" in result.stderr, "Traceback" in result.stderr) == (2, True, False)


@pytest.mark.slow
def test_a_model_that_does_not_load_stops_the_server(tmp_path):
    (tmp_path / "meta.json").write_text("{")
    result = run(*COMMAND, "serve", "--port", "0", "--model", tmp_path, "--journal", "off")
    assert (result.returncode, "did not load" in result.stderr, "Traceback" in result.stderr) == (
        2,
        True,
        False,
    )


@pytest.mark.slow
def test_a_model_that_does_not_load_stops_hypercorn(tmp_path):
    (tmp_path / "meta.json").write_text("{")
    (tmp_path / "agent.toml").write_text('model = "."')
    result = run(sys.executable, "-m", "hypercorn", "agent:create_app()", "-b", "127.0.0.1:0")
    assert (result.returncode != 0, "meta.json is damaged" in result.stderr) == (True, True)


@pytest.mark.parametrize(
    ("workers", "settings", "cause"),
    [(2, "{}", "exactly one worker"), (1, "{", "not valid JSON"), (0, "{", "not valid JSON")],
)
def test_a_refusal_under_the_hypercorn_command_is_a_failure(tmp_path, workers, settings, cause):
    (tmp_path / "appSettings.json").write_text(settings)
    result = run(sys.executable, "-m", "hypercorn", "agent:create_app()", "-b", "127.0.0.1:0", f"-w{workers}")
    assert "Running on" not in result.stderr
    assert cause in result.stderr
    assert result.returncode != 0


@pytest.mark.parametrize(
    ("bind", "address", "allowed", "warned"),
    [
        ("0.0.0.0", "0.0.0.0", [], True),
        ("0.0.0.0:8000", "0.0.0.0", ["localhost"], False),
        ("fd://3", "::", [], True),
        ("localhost", "127.0.0.1", [], False),
    ],
)
def test_the_port_and_the_warning_follow_what_hypercorn_bound(
    caplog, monkeypatch, bind, address, allowed, warned
):
    # `create_app` finds these two as it would Hypercorn's; nothing is bound.
    config = Config.from_mapping(bind=[bind])  # noqa: F841
    bound = Mock(getsockname=lambda: (address, 8000))
    sockets = Sockets([], [bound], [])  # noqa: F841
    monkeypatch.setattr("agent.server.embedded.build_app", lambda host: host.settings)
    with caplog.at_level(logging.WARNING):
        settings = create_app(Settings(allow_from=parse_networks(allowed)))
    assert (settings.port, "--allow-from" in caplog.text) == (8000, warned)
    bound.listen.assert_called_once()


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"shop": Path("tea.toml")}, "tea.toml: no such file"),
        ({"shop": 7}, "the shop should be a path"),
        ({"voice": "pirat"}, "did you mean pirate"),
        ({"model": "mine"}, "no model folder mine"),
        ({"strategy": "nowhere:Bold"}, "No module named 'nowhere'"),
        ({"strategy": Shopkeeper()}, "should be a class"),
        ({"journal": "."}, "is a folder"),
        ({"allow_from": ["everyone"]}, "addresses or ranges"),
        ({"orchestrator": "ftp://localhost"}, "not a URL"),
    ],
)
def test_a_programs_settings_are_checked_at_start_up(settings, cause, capsys, monkeypatch):
    monkeypatch.setattr(sys, "path", [*sys.path])
    with pytest.raises(SystemExit):
        create_app(Settings(**settings))
    assert cause in capsys.readouterr().err


@pytest.mark.parametrize("kind", [Path, str])
def test_a_programs_settings_take_paths_and_win_over_the_folder(kind, tmp_path, monkeypatch):
    (tmp_path / "agent.toml").write_text(
        'shop = "gone.toml"\nstrategy = "agent.seller.shopkeeper:Shopkeeper"'
    )
    monkeypatch.setattr("agent.server.embedded.build_app", lambda host: host)
    monkeypatch.setattr(sys, "path", [*sys.path])
    host = create_app(Settings(shop=kind(TEA), journal=kind("books.sqlite3"), allow_from="localhost"))
    assert "matcha" in [good.name for good in host.catalogue(None).goods]
    assert (host.name, host.settings.parts.strategy) == ("Astrid", Shopkeeper)
    assert (host.journal.path.name, host.settings.allow_from) == (
        "books.sqlite3",
        parse_networks(["localhost"]),
    )


@pytest.mark.slow
def test_the_folder_that_init_writes_plays_under_the_hypercorn_command(orchestrator, tmp_path):
    assert command("init", tmp_path).exit_code == 0
    shop = tmp_path / "shop.toml"
    shop.write_text(shop.read_text().replace("budget = 50", "budget = 70"))
    service = {"protocol": "http", "host": "127.0.0.1", "port": orchestrator.port}
    (tmp_path / "appSettings.json").write_text(
        json.dumps({"serviceMap": {"environment-orchestrator": service}})
    )
    agent = Agent(tmp_path, orchestrator.url)
    with (tmp_path / "log").open("wb") as log:
        agent.process = subprocess.Popen(
            [sys.executable, "-m", "hypercorn", "agent:create_app()", "--bind", f"127.0.0.1:{agent.port}"],
            env={**os.environ, "HOME": str(tmp_path)},
            stderr=log,
        )
    try:
        wait_for(agent.health)
        game = orchestrator.new_round(agent, "hypercorn").start()
        assert "$70" in game.ask("Watson, how much money do I have left?")["text"]
        assert "collection only" in game.ask("Watson, do you deliver?")["text"]
        assert re.match("For you, friend|Just what I'd", game.ask("Watson, 4 eggs please")["text"])
        assert game.ask("Watson, $9 for 4 eggs")["bid"]["type"] == "Accept"
        assert "your card has" in game.ask("Watson, any specials today?")["text"]
        wait_for(lambda: "my price for this point in the round" in agent.log)
        assert agent.log.count("Using agent.toml") == 1
        assert sys.platform == "win32" or list(tmp_path.rglob(f"journal-{agent.port}.sqlite3"))
    finally:
        agent.process.terminate()
        agent.process.wait()


@pytest.mark.slow
def test_the_round_id_flag_stands_in_for_a_missing_one(orchestrator, own_agent):
    own_agent.flags += ["--roundId", "from-flag"]
    game = orchestrator.new_round(own_agent.start(), "from-flag")
    game.key = {}
    assert game.start().ask("Watson, 4 eggs")["roundId"] == "from-flag"


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="the state folder cannot be moved there")
def test_rounds_started_as_the_competition_manager_does_share_one_journal(
    orchestrator, tmp_path, monkeypatch
):
    monkeypatch.setenv("HOME", str(tmp_path))
    agents = {round_id: Agent(tmp_path, orchestrator.url) for round_id in ("first", "second")}
    try:
        for round_id, agent in agents.items():
            agent.flags = [
                "--orchestrator",
                orchestrator.url,
                "--port",
                str(agent.port),
                "--roundId",
                round_id,
            ]
            agent.start(ready=False).post("/setUtility", utility())
        wait_for(lambda: len(json.loads(run(*COMMAND, "rounds", "--json").stdout)) == 2)
    finally:
        for agent in agents.values():
            if agent.process:
                agent.kill()
    assert [path.name for path in tmp_path.rglob("*.sqlite3")] == ["journal-managed.sqlite3"]
