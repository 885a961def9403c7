import asyncio
import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from typer.testing import CliRunner

from agent.cli import build_app
from agent.server.journal import store, writer
from agent.server.relay import Outcome, Relay
from tests.agent.server.stand_in import set_clock, utility
from training.cases import read_cases

# A journal as format 1 was first written, in mid-round with an offer standing. It is never regenerated.
FORMAT_1 = Path(__file__).with_name("journal-format-1.sql")


@pytest.fixture
def journal(tmp_path):
    return tmp_path / "journal.sqlite3"


@pytest.fixture
def play(make_app, journal, monkeypatch):
    """Runs an agent on the journal, says each text, and returns the replies and the journal's health."""
    relayed = asyncio.Queue()

    async def send(_, message):
        relayed.put_nowait(message)
        return Outcome.DELIVERED, ""

    async def play(*texts, new_round=True, goods=None, **settings):
        async with make_app(journal=journal, **settings).test_app() as running:
            client, replies = running.test_client(), []
            for route in ("/setUtility", "/startRound") if new_round else ():
                await client.post(route, json=utility(roundId="r1", **({"utility": goods} if goods else {})))
            for text in texts:
                message = {"text": text, "speaker": "Human", "addressee": "Watson", "roundId": "r1"}
                reply = await (await client.post("/receiveMessage", json=message)).get_json()
                replies.append(
                    await asyncio.wait_for(relayed.get(), 60) if "interpretation" in reply else None
                )
            return replies, (await (await client.get("/health")).get_json())["journal"]

    monkeypatch.setattr(Relay, "send", send)
    return play


def rounds(journal, *arguments):
    return CliRunner().invoke(
        build_app(["rounds"]), ["rounds", "--journal", str(journal), *map(str, arguments)]
    )


async def test_a_journal_of_format_1_resumes_whole(play, journal, monkeypatch):
    with closing(sqlite3.connect(journal)) as connection:
        connection.executescript(FORMAT_1.read_text(encoding="utf-8"))
        (created,) = connection.execute("SELECT created FROM rounds").fetchone()
    set_clock(monkeypatch, created + 30)
    (reply,), _ = await play("I accept", new_round=False)
    assert (reply["bid"]["type"], reply["bid"]["quantity"]) == ("Accept", {"milk": 3})
    (listed,) = json.loads(rounds(journal, "--json").output)
    assert (listed["sales"], listed["deals"][0]["price"]) == (2, 9)


async def test_two_agents_on_one_file_resume_only_their_own_rounds(play):
    await play("4 eggs", port=1)
    assert await play("I accept", new_round=False, port=2) == ([None], "ok")
    assert (await play("I accept", new_round=False, port=1))[0][0]["bid"]["type"] == "Accept"
    assert store.default_path(1) != store.default_path(2)


@pytest.mark.parametrize("start", [0, 4096])
async def test_a_damaged_journal_is_set_aside_and_play_goes_on(play, journal, caplog, start):
    await play("4 eggs")
    damaged = journal.read_bytes()[:start] + b"\xa5" * (journal.stat().st_size - start)
    journal.write_bytes(damaged)
    assert rounds(journal).exit_code == 2
    (reply,), health = await play("$9 for 4 eggs")
    assert (reply["bid"]["type"], health) == ("Accept", "ok")
    assert damaged in [path.read_bytes() for path in journal.parent.glob("*.damaged-*")]
    assert "set aside" in caplog.text
    assert json.loads(rounds(journal, "--json").output)[0]["sales"] == 1


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("", "other program"),
        (f"PRAGMA application_id={store.APPLICATION_ID}; PRAGMA user_version=2", "format 2"),
    ],
)
async def test_a_foreign_or_newer_database_is_left_untouched(play, journal, caplog, script, cause):
    with closing(sqlite3.connect(journal)) as connection:
        connection.executescript(f"CREATE TABLE theirs (x); {script}")
    before = journal.read_bytes()
    (reply,), health = await play("$9 for 4 eggs")
    assert (reply["bid"]["type"], health) == ("Accept", "failing")
    assert cause in caplog.text
    assert journal.read_bytes() == before


async def test_a_full_disk_is_reported_once_and_play_goes_on(play, caplog, monkeypatch):
    def open_on_a_full_disk(path, open_for_writing=store.open_for_writing, **options):
        connection = open_for_writing(path, **options)
        connection.execute("PRAGMA max_page_count = 1")  # SQLite then refuses to grow, as on a full disk
        return connection

    monkeypatch.setattr(store, "open_for_writing", open_on_a_full_disk)
    replies, health = await play(*["hello " * 300] * 4, "4 eggs", "I accept")
    assert (replies[-1]["bid"]["type"], health) == ("Accept", "failing")
    assert "disk is full" in caplog.text


async def test_a_read_only_journal_catches_up_by_itself_once_it_can_be_written(
    make_app, journal, monkeypatch
):
    def open_read_only(path, open_for_writing=store.open_for_writing, **options):
        connection = open_for_writing(path, **options)
        connection.execute("PRAGMA query_only = ON")
        return connection

    async def health_is(status):
        async with asyncio.timeout(60):
            while (await (await client.get("/health")).get_json())["journal"] != status:
                continue

    monkeypatch.setattr(writer, "RETRY_SECONDS", 0.01)
    writable = store.open_for_writing
    monkeypatch.setattr(store, "open_for_writing", open_read_only)
    async with make_app(journal=journal).test_app() as running:
        client = running.test_client()
        await client.post("/setUtility", json=utility(roundId="r1"))
        await health_is("failing")
        monkeypatch.setattr(store, "open_for_writing", writable)
        await health_is("ok")
        assert json.loads(rounds(journal, "--json").output)[0]["roundId"] == "r1"


async def test_rounds_lists_profit_and_shows_a_transcript_as_plain_text(play, journal):
    await play("$9 for 4 eggs", "[red]hello\x1b[2J")
    assert rounds(journal).output.split()[-3:] == ["1", "0", "7.40"]
    shown = rounds(journal, "last").output
    assert "Human: $9 for 4 eggs  [BuyOffer]" in shown
    assert "[red]hello\\u001b[2J" in shown
    assert rounds(journal, "r1").output == shown
    assert "no round matches" in rounds(journal, "zz").output


async def test_unsure_messages_export_as_cases_and_keep_the_users_labels(play, journal, tmp_path):
    await play("4 eggs", "asdf qwer")
    exported = tmp_path / "unsure.jsonl"
    rounds(journal, "--export", exported)
    assert [case.text for case in read_cases(exported)] == ["asdf qwer"]
    exported.write_text(exported.read_text().replace("NotUnderstood", "RejectOffer"), encoding="utf-16")
    await play("zxcv uiop")
    rounds(journal, "--export", exported)
    assert [[*case.types] for case in read_cases(exported)] == [["RejectOffer"], ["NotUnderstood"]]


async def test_an_exported_case_names_goods_that_are_not_the_platforms(play, journal, tmp_path):
    await play("asdf qwer")
    await play("zxcv uiöp", goods={"kale": {"unit": "bunch", "parameters": {"unitcost": 1}}})
    rounds(journal, "--export", exported := tmp_path / "unsure.jsonl")
    assert [case.goods for case in read_cases(exported)] == [None, {"kale": "bunch"}]
    assert "uiöp" in exported.read_text(encoding="utf-8")
