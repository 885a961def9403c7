"""Whole rounds against a real Hypercorn process, with an orchestrator that works and one that does not."""

import random
import signal
import sqlite3
import sys
import threading
import time
from contextlib import closing
from datetime import datetime

import pytest

from agent.journal.history import past_rounds, transcript
from tests.agent.server.stand_in import http, utility, wait_for


def books(agent, game):
    """The agent's deals in the journal, as (booked prices, unconfirmed prices)."""
    rounds = [past for past in past_rounds(agent.journal) if past.row.round_id == game.round_id]
    deals = [deal for past in rounds for deal in past.deals]
    return tuple(
        [float(d.price) for d in deals if d.status == status] for status in ("booked", "unconfirmed")
    )


def closed_books(game):
    game.agent.post("/endRound", game.key)
    return books(game.agent, game)


def assert_books_agree(game):
    booked, unconfirmed = closed_books(game)
    assert all(booked.count(price) <= game.sales.count(price) for price in booked)
    assert all(game.sales.count(price) <= (booked + unconfirmed).count(price) for price in game.sales)


@pytest.mark.parametrize("round_id", [None, "current"], ids=["2020", "current"])
def test_a_whole_round(orchestrator, agent, round_id):
    game = orchestrator.new_round(agent, round_id).start(duration="300")
    quote = game.ask("Watson, I'd like 4 eggs and 2 cups of flour")
    datetime.fromisoformat(quote.pop("timeStamp"))
    assert quote == {
        "text": quote["text"],
        "replyId": quote["replyId"],
        "speaker": "Watson",
        "role": "seller",
        "addressee": "Human",
        "bid": {
            "type": "SellOffer",
            "quantity": {"egg": 4, "flour": 2},
            "price": {"unit": "USD", "value": quote["bid"]["price"]["value"]},
        },
        **(game.key or {"environmentUUID": "e1"}),
    }
    counter = game.ask("Watson, how about $5?")["bid"]
    assert 5 < counter["price"]["value"] < quote["bid"]["price"]["value"]
    assert game.ask("Watson, I accept")["bid"] == {**counter, "type": "Accept"}
    assert game.ask("Celia, 3 cups of milk please")["bid"]["quantity"] == {"milk": 3}
    assert game.ask("Watson, I'll give you $49 for 10 eggs")["bid"]["type"] == "Accept"
    assert "enough" in wait_for(lambda: game.received[5:])[0]["text"]
    assert game.refusals == ["Insufficient budget"]
    assert closed_books(game) == (game.sales, []) == ([counter["price"]["value"]], [])
    assert game.say("Watson, 2 eggs")["status"] == "Failed; round not active"
    wait_for(lambda: "heard  Human to Watson: Watson, I accept" in agent.log)
    assert "read   BuyRequest 4 egg, 2 flour" in agent.log


def test_rounds_at_once_do_not_mix(orchestrator, agent):
    games = [orchestrator.new_round(agent, f"parallel-{index}").start() for index in range(4)]
    offers = [game.ask(f"Watson, {count} eggs")["bid"] for count, game in enumerate(games, 2)]
    closed_books(games.pop())
    assert [game.ask("Watson, deal")["bid"] for game in games] == [
        {**o, "type": "Accept"} for o in offers[:3]
    ]


def test_a_stale_reply_is_dropped(orchestrator, agent):
    game = orchestrator.new_round(agent, "stale").start()
    game.say("Celia, 4 eggs")
    game.ask("Watson, 3 cups of milk")
    game.ask("Celia, 2 cups of sugar")
    assert [message["bid"]["quantity"] for message in game.received] == [{"milk": 3}, {"sugar": 2}]
    assert game.refusals == []


@pytest.mark.parametrize(
    ("fault", "booked", "unconfirmed"),
    [("slow", 1, 0), ("twice", 1, 0), ("hanging", 0, 1), ("500 before", 0, 1), ("500 after", 0, 1)],
)
def test_a_faulty_orchestrator_gets_one_accept(orchestrator, agent, fault, booked, unconfirmed):
    game = orchestrator.new_round(agent, fault).start()
    game.fault = fault
    price = game.ask("Watson, 4 eggs")["bid"]["price"]["value"]
    for _ in range(3):
        game.ask("Watson, I accept")
    assert len(game.accepts) == 1
    assert closed_books(game) == ([price] * booked, [price] * unconfirmed)
    assert_books_agree(game)


@pytest.mark.parametrize("confirms", [True, False])
def test_a_confirmation_held_past_the_end_blocks_nothing_and_still_counts(orchestrator, agent, confirms):
    game = orchestrator.new_round(agent, f"held-{confirms}").start()
    game.fault = "held"
    game.ask("Watson, $9 for 4 eggs", settled=False)
    assert "bid" not in game.ask("Watson, I accept", settled=False)
    assert closed_books(game) == ([], [9])
    game.buyer_confirms = confirms
    game.release.set()
    wait_for(lambda: books(agent, game) == ([9] * confirms, []))
    assert (len(game.accepts), len(game.received)) == (1, 2)


def test_an_orchestrator_that_is_down_gets_no_sale_until_it_is_back(orchestrator, agent):
    game = orchestrator.new_round(agent, "down").start()
    offer = game.ask("Watson, 4 eggs")["bid"]
    orchestrator.stop()
    try:
        game.say("Watson, I accept")
        wait_for(lambda: "[down] not sent: cannot reach" in agent.log)
        game.say("Celia, hello")
        wait_for(lambda: books(agent, game) == ([], []))
    finally:
        orchestrator.start()
    assert game.ask("Watson, I accept")["bid"] == {**offer, "type": "Accept"}
    assert closed_books(game) == (game.sales, [])


def test_a_round_restarted_midway_starts_clean_and_keeps_its_earlier_sales(orchestrator, agent):
    game = orchestrator.new_round(agent, "again").start()
    game.ask("Watson, $9 for 4 eggs")
    game.ask("Watson, 3 cups of milk")
    game.say("Celia, 6 eggs")
    game.start()
    assert "bid" not in game.ask("Watson, I accept")
    assert closed_books(game) == ([9], [])


@pytest.mark.slow
@pytest.mark.parametrize("killed", [False, True])
def test_late_word_of_an_accept_from_before_a_restart_settles_only_that_one(orchestrator, own_agent, killed):
    own_agent.start()
    games = {
        route: orchestrator.new_round(own_agent, route).start()
        for route in ("/receiveRejection", "/receiveMessage")
    }
    for game in games.values():
        game.fault = "500 before"
        game.ask("Watson, $9 for 4 eggs")
        game.fault = None
        game.start().ask("Watson, $9 for 4 eggs")
        wait_for(lambda game=game: books(own_agent, game) == ([9], [9]))
    if killed:
        own_agent.kill()
        own_agent.start()
    declined, confirmed = games.values()
    own_agent.post("/receiveRejection", {**declined.accepts[0], "rationale": "User rejected bid offer"})
    own_agent.post("/receiveMessage", confirmed.accepts[0])
    wait_for(lambda: books(own_agent, declined) == ([9], []))
    assert closed_books(declined) == ([9], [])
    assert closed_books(confirmed) == ([9, 9], [])


def test_a_round_played_while_the_journal_is_locked_is_written_afterwards(orchestrator, agent):
    with closing(sqlite3.connect(agent.journal, timeout=60)) as other_program:
        other_program.execute("BEGIN EXCLUSIVE")
        game = orchestrator.new_round(agent, "locked").start()
        game.ask("Watson, $9 for 4 eggs")
        agent.post("/endRound", game.key)
        assert agent.health()["journal"] == "failing"
    wait_for(lambda: agent.health()["journal"] == "ok" and books(agent, game) == ([9], []))
    assert [line.event for line in transcript(past_rounds(agent.journal)[-1])] == ["heard", "said"]


def test_a_start_that_overtakes_the_utility_or_comes_twice_is_one_round(orchestrator, agent):
    game = orchestrator.new_round(agent, "shuffled")
    start = {"roundDuration": 60, "timestamp": "2030-01-01T00:00:00.000Z", **game.key}
    agent.post("/startRound", start)
    assert game.say("Watson, 9 eggs")["status"] == "Acknowledged"
    agent.post("/setUtility", utility(**game.key))
    game.ask("Watson, 4 eggs")
    agent.post("/startRound", start)
    assert game.ask("Watson, deal")["bid"]["type"] == "Accept"
    assert len(game.received) == 2


@pytest.mark.slow
def test_the_utility_is_taken_and_an_early_message_waits_while_the_model_loads(orchestrator, own_agent):
    game = orchestrator.new_round(own_agent.start(ready=False), "early").start()
    assert game.ask("Watson, 4 eggs")["bid"]["quantity"] == {"egg": 4}
    wait_for(lambda: "the model is ready" in own_agent.log)
    assert own_agent.log.index("selling 7 goods") < own_agent.log.index("the model is ready")


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no SIGTERM to catch")
def test_sigterm_with_replies_in_flight(orchestrator, own_agent):
    held, waiting = (orchestrator.new_round(own_agent, name) for name in ("term-held", "term-waiting"))
    own_agent.start()
    held.start().fault = "held"
    held.ask("Watson, $9 for 4 eggs", settled=False)
    waiting.start().say("Celia, 3 cups of milk")
    own_agent.process.send_signal(signal.SIGTERM)
    assert own_agent.process.wait(60) == 0
    held.release.set()
    assert waiting.received or "dropped a reply" in own_agent.log
    assert books(own_agent, held) == ([], [9])


@pytest.mark.slow
def test_a_killed_agent_resumes_its_offers_and_deadlines(orchestrator, own_agent):
    own_agent.start()
    brief, standing, held = (
        orchestrator.new_round(own_agent, name) for name in ("brief", "standing", "held")
    )
    offer = standing.start().ask("Watson, 4 eggs")["bid"]
    held.start().fault = "held"
    held.ask("Watson, $9 for 4 eggs", settled=False)
    brief.start(duration=1)
    deadline = time.monotonic() + 1
    own_agent.kill()
    own_agent.start()
    wait_for(lambda: time.monotonic() > deadline)
    assert brief.say("Watson, 4 eggs")["status"] == "Failed; round not active"
    assert http.get(f"{own_agent.url}/reportUtility?roundId=standing").json() == utility(roundId="standing")
    assert standing.ask("Watson, I accept")["bid"] == {**offer, "type": "Accept"}
    assert "bid" not in held.ask("Watson, I accept", settled=False)
    held.release.set()
    wait_for(lambda: books(own_agent, held) == ([9], []))
    assert len(held.accepts) == 1


@pytest.mark.slow
def test_sigkill_at_random_points_never_repeats_an_accept(orchestrator, own_agent):
    chance = random.Random(8)
    own_agent.start()
    games = [orchestrator.new_round(own_agent, f"kill-{index}").start() for index in range(6)]
    for count in range(2, 6):
        for game in games:
            game.ask(f"Watson, {count} eggs")
        buyers = [threading.Timer(chance.uniform(0, 0.08), game.say, ["Watson, I accept"]) for game in games]
        for buyer in buyers:
            buyer.start()
        time.sleep(chance.uniform(0.03, 0.09))
        own_agent.kill()
        for buyer in buyers:
            buyer.join()
        own_agent.start()
        for game in games:
            game.ask("Watson, I accept")
    for game in games:
        sold = [accept["bid"]["quantity"]["egg"] for accept in game.accepts]
        assert len(sold) == len(set(sold))
        assert_books_agree(game)
    assert any(game.sales for game in games)
