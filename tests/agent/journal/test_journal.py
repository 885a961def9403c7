import asyncio
import json
import sqlite3
import sys
import tempfile
import threading
import time
from contextlib import closing
from pathlib import Path

import pytest
from typer.testing import CliRunner

from agent.cli import build_app
from agent.journal import history, store, writer
from agent.journal.spare import spares_of
from agent.journal.store import DealRow, MessageRow, RoundRow
from agent.server.relay import Relay, RelayResult
from tests.agent.server.stand_in import set_clock, utility
from training.cases import read_cases
from training.corrections import read_corrections

# A journal as format 1 was first written, in mid-round with an offer standing. It is never regenerated.
FORMAT_1 = Path(__file__).with_name("journal-format-1.sql")


@pytest.fixture
def journal(tmp_path, monkeypatch):
    (tmp_path / "temporary").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "temporary"))
    monkeypatch.setattr(writer, "RETRY_SECONDS", 0.05)
    return tmp_path / "journal.sqlite3"


@pytest.fixture
def play(make_app, journal, monkeypatch):
    """Runs an agent on the journal, says each text, and returns the replies and the journal's health."""
    relayed = asyncio.Queue()

    async def send(_, message):
        relayed.put_nowait(message)
        return RelayResult.DELIVERED, ""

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
    await play("qwer zxcv")
    rounds(journal, "--export", exported)
    assert [[*case.types] for case in read_cases(exported)] == [["RejectOffer"], ["NotUnderstood"]]


async def test_an_exported_case_names_goods_that_are_not_the_platforms(play, journal, tmp_path):
    await play("asdf qwer")
    await play("asdf qwér", goods={"kale": {"unit": "bunch", "parameters": {"unitcost": 1}}})
    rounds(journal, "--export", exported := tmp_path / "unsure.jsonl")
    assert [case.goods for case in read_cases(exported)] == [None, {"kale": "bunch"}]
    assert "qwér" in exported.read_text(encoding="utf-8")


def saved(name, sales=0, *, created=None, over=None):
    """What a round writes after that many sales."""
    created = time.time() if created is None else created
    state = json.dumps({"host": {"revision": sales + 1}})
    row = RoundRow(name, 1, name, "Watson", created, over or created + 600, "0", "0", None, state)
    line = MessageRow(name, created, "heard", "Human", "buyer", f"line {sales}")
    return row, [line], [DealRow(name, "booked", "{}", str(price)) for price in range(sales)]


def contents(journal):
    found = history.past_rounds(journal)
    return {past.row.id: (past.count("booked"), len(history.transcript(past))) for past in found}


async def opened(path):
    await (journal := writer.Journal(path)).recall(1)
    return journal


async def until(condition):
    async with asyncio.timeout(60):
        while not condition():  # noqa: ASYNC110
            await asyncio.sleep(0.01)


def locked(journal):
    other_program = sqlite3.connect(journal, timeout=60)
    other_program.execute("BEGIN EXCLUSIVE")
    return closing(other_program)


async def test_nothing_is_lost_to_a_long_lock(journal):
    agent = await opened(journal)
    with locked(journal):
        for number in range(6000):
            agent.write(*saved("r1", number // 300 + 1))
        await until(lambda: agent.status == "failing")
    await until(lambda: agent.status == "ok")
    assert (contents(journal), spares_of(journal)) == ({"r1": (20, 6000)}, [])
    await agent.close()


async def test_what_waits_at_a_stop_is_taken_in_once_at_the_next_start(journal):
    agent = await opened(journal)
    with locked(journal):
        agent.write(*saved("r1", 2))
        await agent.close()
        assert "is not in the journal yet" in rounds(journal).output
    (spare,) = spares_of(journal)
    copy = spare.read_bytes()
    agent = await opened(journal)
    agent.write(*saved("r1", 3))
    await agent.close()
    spare.write_bytes(copy)  # as if the agent had died before it could delete the spare
    await (await opened(journal)).close()
    assert (contents(journal), spares_of(journal)) == ({"r1": (3, 2)}, [])


async def test_an_agent_leaves_alone_a_spare_that_is_in_use_or_damaged(journal, caplog):
    first = await opened(journal)
    (damaged := journal.with_name(f"{journal.name}.0.waiting")).write_bytes(b"not a database" * 100)
    with locked(journal):
        first.write(*saved("r1", 1))
        await first.flush(60)
        second = await opened(journal)
    first.write(*saved("r1", 2))
    await second.close()
    await first.close()
    assert (contents(journal), spares_of(journal)) == ({"r1": (2, 2)}, [damaged])
    assert f"cannot read {damaged}" in caplog.text


async def test_with_no_folder_for_the_journal_rounds_wait_in_the_temporary_one(journal):
    (folder := journal.with_name("folder")).touch()
    agent = await opened(folder / "journal")
    agent.write(*saved("r1", 2))
    await agent.close()
    agent = writer.Journal(folder / "journal")
    assert [row.id for row in await agent.recall(1)] == ["r1"]
    folder.unlink()
    await until(lambda: agent.status == "ok")
    assert contents(folder / "journal") == {"r1": (2, 1)}
    await agent.close()


async def test_a_disk_that_hangs_shows_in_the_health_and_costs_nothing_at_a_stop(journal, monkeypatch):
    def write(*arguments, write=store.write):
        if threading.current_thread() is not threading.main_thread():
            released.wait(60)
            raise sqlite3.OperationalError("disk I/O error")
        write(*arguments)

    agent, released = await opened(journal), threading.Event()
    with monkeypatch.context() as hanging:
        hanging.setattr(store, "write", write)
        hanging.setattr(writer, "CLOSING_SECONDS", 0.05)
        for sales in (1, 2):
            agent.write(*saved("r1", sales))
            await until(lambda: agent.status == "failing")
        await agent.close()
    await (await opened(journal)).close()
    assert contents(journal) == {"r1": (2, 2)}
    released.set()


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot remove an open file")
@pytest.mark.parametrize("moved", [False, True])
async def test_a_journal_that_is_deleted_or_moved_starts_again_with_the_recent_rounds(journal, caplog, moved):
    agent = await opened(journal)
    agent.write(*saved("old", 1, created=1000))
    agent.write(*saved("live", 2))
    await agent.flush(60)
    journal.rename(elsewhere := journal.with_name("moved"))
    if not moved:
        elsewhere.unlink()
    await until(journal.exists)
    agent.write(*saved("later", 3))
    await agent.close()
    assert contents(journal) == {"live": (2, 1), "later": (3, 1)}
    assert not moved or contents(elsewhere) == {"old": (1, 1), "live": (2, 1)}
    assert "is gone" in caplog.text


async def test_deals_are_right_after_any_change_and_only_the_changed_ones_are_written(journal):
    row, _, deals = saved("r1", 200)
    with closing(store.open_for_writing(journal)) as connection:
        before = []
        for after in (deals[:150], deals[:40] + deals[41:], deals[:3], [], deals[:199], deals):
            changes = connection.total_changes
            store.write(connection, [(row, after)], [], {"r1": before})
            assert store.deals_of(connection, "r1") == after
            before = after
        assert connection.total_changes - changes == 2


@pytest.fixture
def sixty_days(journal):
    """A round for each day, of which the oldest is still live."""
    with closing(store.open_for_writing(journal)) as connection:
        for days in range(60):
            began = time.time() - days * 86400 - 3600
            row, lines, deals = saved(
                f"day-{days}", 1, created=began, over=time.time() + 600 if days == 59 else None
            )
            store.write(connection, [(row, deals)], lines)


def test_the_table_shows_the_newest_page_and_json_everything(journal, sixty_days):
    def listed(*flags):
        return [line.split()[0] for line in rounds(journal, *flags).output.splitlines() if "day-" in line]

    assert listed() == [f"day-{days}" for days in reversed(range(50))]
    assert "--limit" in rounds(journal).output
    assert (listed("--limit", 2), len(listed("--limit", 0))) == (["day-1", "day-0"], 60)
    assert len(json.loads(rounds(journal, "--json").output)) == 60
    assert [each["id"] for each in json.loads(rounds(journal, "day-5", "--json").output)] == ["day-5"]


def test_pruning_deletes_all_of_each_old_round_and_no_live_one(journal, sixty_days):
    for mistake in (["30"], ["-1d"], ["soon"], ["1d", "last"]):
        assert (rounds(journal, "--prune", *mistake).exit_code, len(contents(journal))) == (2, 60)
    assert rounds(journal, "--prune", "2d").output == "Deleted 57 rounds.\n"
    assert contents(journal) == dict.fromkeys(["day-59", "day-1", "day-0"], (1, 1))
    with closing(sqlite3.connect(journal)) as connection:
        assert (
            len(connection.execute("SELECT round FROM deals UNION SELECT round FROM messages").fetchall())
            == 3
        )


def test_no_exported_line_is_one_that_training_refuses(journal, tmp_path):
    row, _, _ = saved("r1")
    dear = {"type": "BuyOffer", "price": {"value": 1e300, "unit": "USD"}}
    bids = {"\u200b": {}, " \ufeff": {}, "\u0958" * 2000: {}, "a fortune": dear, "as\u2028df\x00": {}}
    lines = [
        MessageRow(
            "r1", 0, "heard", "Human", "buyer", text, json.dumps(bid or {"type": "Information"}), "", True
        )
        for text, bid in bids.items()
    ]
    with closing(store.open_for_writing(journal)) as connection:
        store.write(connection, [(row, [])], lines)
    rounds(journal, "--export", exported := tmp_path / "unsure.jsonl")
    assert len(read_corrections(exported).examples) == 1
