"""Each test resumes the released journal, and goes on with one of its conversations over HTTP."""

from pathlib import Path

import pytest

from tests.released.resumed import restore, resuming

PANCAKES = {"egg": 1, "flour": 2, "milk": 2}


@pytest.fixture
async def agent(reader, tmp_path, monkeypatch):
    journal = restore(Path(__file__).with_name("journal.sql"), tmp_path, monkeypatch)
    async with resuming(reader, journal) as resumed:
        yield resumed


async def test_the_live_rounds_resume_with_their_costs_and_takings(agent):
    assert (await (await agent.client.get("/health")).get_json())["rounds"] == 2
    utility = await (await agent.client.get("/reportUtility?roundId=r1")).get_json()
    assert utility["utility"]["egg"]["parameters"] == {"unitcost": 0.4}
    assert await agent.takings("r1") == (1, 1, 9, 7.4)


@pytest.mark.parametrize(
    ("round_id", "buyer", "goods", "price"),
    [("r1", "Human", {"milk": 3}, 3.42), ("r1", "Di", PANCAKES, 9.88), ("r2", "Cy", {"egg": 5}, 7.6)],
)
async def test_a_yes_closes_the_standing_offer(agent, round_id, buyer, goods, price):
    assert await agent.ask(round_id, buyer, "I accept") == ("Accept", goods, price)


@pytest.mark.parametrize(
    ("round_id", "price", "takings"), [("r1", "$5.00", (2, 0, 14, 11.8)), ("r3", "$6.00", (1, 0, 6, 4.8))]
)
async def test_an_echo_books_the_unconfirmed_accept_even_after_the_end(agent, round_id, price, takings):
    await agent.post("/receiveMessage", **agent.said(round_id, price))
    assert await agent.takings(round_id) == takings


async def test_a_rejection_voids_the_unconfirmed_accept(agent):
    await agent.post("/receiveRejection", **agent.said("r1", "$5.00"), rationale="User rejected bid offer")
    assert await agent.takings("r1") == (1, 0, 9, 7.4)


async def test_an_ended_round_stays_ended(agent):
    reply = await agent.post("/receiveMessage", text="2 eggs", speaker="Human", roundId="r3")
    assert reply["status"] == "Failed; round not active"


@pytest.mark.parametrize(
    ("round_id", "buyer", "text", "goods"),
    [
        pytest.param("r1", "Cy", "2 cups", {"sugar": 2}, id="the good that was priced"),
        pytest.param("r1", "Human", "the same as last time", {"egg": 4}, id="the last purchase"),
        pytest.param("r1", "Di", "add 2 eggs", PANCAKES | {"egg": 3}, id="the table"),
        pytest.param("r1", "Di", "make it 2 batches", {"egg": 2, "flour": 4, "milk": 4}, id="the recipe"),
    ],
)
async def test_the_order_is_remembered(agent, round_id, buyer, text, goods):
    assert (await agent.ask(round_id, buyer, text))[:2] == ("SellOffer", goods)


async def test_a_price_named_before_the_amount_is_remembered(agent):
    assert (await agent.ask("r1", "Bo", "1 cup"))[1:] == ({"egg": 2, "flour": 1}, 8)


async def test_a_budget_that_fell_short_is_remembered(agent):
    kind, goods, price = await agent.ask("r1", "Human", "I want 24 eggs")
    assert (kind, goods) == ("SellOffer", {"egg": 24})
    assert price < 30


@pytest.mark.parametrize("buyer", ["Ed", "Flo"])
async def test_an_offer_in_doubt_is_not_closed_by_a_bare_yes(agent, buyer):
    assert (await agent.ask("r2", buyer, "ok"))[0] != "Accept"


async def test_an_earlier_quote_still_binds_the_seller(agent):
    _, goods, price = await agent.ask("r1", "Di", "just 2 eggs and 2 cups of flour")
    assert goods == {"egg": 2, "flour": 2}
    assert price <= 9.12
