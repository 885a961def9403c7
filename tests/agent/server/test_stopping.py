"""What is left on disk when the agent is killed, its terminal is closed or its journal is copied."""

import os
import shutil
import signal
import subprocess
import sys
from contextlib import closing, suppress
from pathlib import Path

import pytest

from agent.journal import history, store
from agent.server.signals import on_stop_signal
from tests.agent.server.stand_in import COMMAND, wait_for

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="it has no SIGHUP, and other file names")


def lines_in_a_copy(journal):
    with suppress(history.HistoryError):  # copied in the middle of a write
        copy = shutil.copy(journal, journal.with_name(f"copy-{os.urandom(4).hex()}"))
        return [line.event for past in history.past_rounds(copy) for line in history.transcript(past)]


@pytest.mark.slow
def test_the_one_file_holds_everything_while_the_agent_runs_and_when_it_is_hung_up_on(
    orchestrator, own_agent
):
    game = orchestrator.new_round(own_agent.start(), "copied").start()
    game.ask("Watson, 4 eggs")
    wait_for(lambda: lines_in_a_copy(own_agent.journal) == ["heard", "said"])
    game.ask("Watson, 5 eggs")
    own_agent.process.send_signal(signal.SIGHUP)
    assert own_agent.process.wait(60) == 0
    assert lines_in_a_copy(own_agent.journal) == ["heard", "said"] * 2


@pytest.mark.slow
@pytest.mark.parametrize("stop", ["SIGTERM", "closed terminal"])
def test_play_saves_its_round_when_stopped(tmp_path, stop):
    keyboard, terminal = os.openpty()
    files = ["--transcript", "round.jsonl", "--dialogue", "test.jsonl", "--journal", "journal"]
    in_terminal = ["import os, sys; os.login_tty(0); os.execv(sys.argv[1], sys.argv[1:])", *COMMAND]
    process = subprocess.Popen(
        [sys.executable, "-c", *in_terminal, "play", *files], stdin=terminal, cwd=tmp_path
    )
    os.close(terminal)
    with os.fdopen(keyboard, "r+b", buffering=0) as screen:
        screen.write(b"Watson, 4 eggs\n")
        next(line for line in screen if b"Watson: " in line)
        if stop == "SIGTERM":
            process.terminate()
            assert process.wait(60) == 0
    process.wait(60)
    for name in ("round.jsonl", "test.jsonl"):
        assert "4 eggs" in (tmp_path / name).read_text(encoding="utf-8")
    assert "said" in lines_in_a_copy(tmp_path / "journal")


@pytest.mark.parametrize(("inherited", "stops"), [(signal.SIG_DFL, ["stop"]), (signal.SIG_IGN, [])])
def test_a_hangup_is_a_stop_except_under_nohup(inherited, stops):
    asked, before = [], signal.signal(signal.SIGHUP, inherited)
    with on_stop_signal(lambda: asked.append("stop")):
        signal.raise_signal(signal.SIGHUP)
    assert (asked, signal.signal(signal.SIGHUP, before)) == (stops, inherited)


@pytest.mark.parametrize("name", [r"\\server\share\journal", "/{}/journal", "a?mode=rw #%41é"])
def test_a_journal_is_read_under_any_name(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    path = Path(name.format(tmp_path))  # Two slashes first, like a Windows share.
    store.open_for_writing(path).close()
    with closing(store.open_for_reading(path)) as journal:
        assert store.check_format(journal)
