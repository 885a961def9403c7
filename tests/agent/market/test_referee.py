from decimal import Decimal
from unittest.mock import Mock

import pytest

from agent.bakery import BAKERY
from agent.market.game import draw_setup
from agent.market.ledger import Ledger
from agent.market.referee import Referee
from agent.seller.platform import Rules
from agent.seller.protocol import Message, Stock
from agent.seller.seller import Seller
from tests.agent.market.puppets import accept, bundle, offer, puppet_market


def test_both_sellers_hear_every_line_as_text_alone(reader):
    referee, watson, celia = puppet_market(reader)
    referee.say("watson, 2 eggs?")
    watson.plan(0.1, "2 eggs for $3.", offer(3, egg=2))
    referee.advance(1)
    heard = [
        Message("watson, 2 eggs?", "Human", "buyer", "Watson"),
        Message("2 eggs for $3.", "Watson", "seller", "Human"),
    ]
    assert watson.told("hear") == celia.told("hear") == heard
    assert [event for event, _ in watson.events[-2:]] == ["hear", "delivered"]
    assert not celia.told("delivered")


def test_a_buyers_line_is_read_with_no_conversation_only_when_that_is_wanted(reader):
    setup, spy = draw_setup(0, BAKERY), Mock(wraps=reader)
    sellers = {name: Seller(name, stock) for name, stock in setup.stocks.items()}
    referee = Referee(spy, setup, sellers, duration=60)
    line = referee.say("2 eggs")
    referee.advance(0.04)
    assert sorted(call.kwargs["scene"].listener for call in spy.read.call_args_list) == ["Celia", "Watson"]
    assert line.reading is line.reading
    assert (line.reading.scene, line.reading.bid.quantity) == (None, bundle(egg=2))


def test_a_refused_line_is_unheard_and_leaves_the_turn_unused(reader):
    referee, watson, celia = puppet_market(reader)
    referee.say("Watson, 2 eggs?")
    celia.plan(1, "Too soon.")
    celia.plan(2, "In time.")
    referee.advance(3)
    assert celia.told("refused") == ["Premature response from unaddressed agent"]
    assert [message.text for message in watson.told("hear")] == ["Watson, 2 eggs?", "In time."]


def test_latency_counts_against_the_window(reader):
    referee, watson, _ = puppet_market(reader)
    referee.say("Watson, 2 eggs?")
    watson.plan(3.99)
    referee.advance(5)
    assert watson.told("refused") == ["Addressee message delayed"]


def test_a_seller_cannot_open_the_conversation(reader):
    referee, watson, celia = puppet_market(reader)
    watson.plan(0)
    referee.advance(1)
    assert watson.told("refused")
    assert not celia.told("hear")


@pytest.mark.parametrize("agreed", [True, False])
def test_a_sale_waits_for_the_buyer(reader, agreed):
    referee, watson, celia = puppet_market(reader)
    referee.say("Watson, $3 for 2 eggs")
    watson.plan(0.1, "Deal.", accept(3, egg=2))
    referee.advance(20)
    assert (referee.ledger.budget, len(celia.told("hear"))) == (50, 1)
    referee.confirm(*referee.confirmations, agreed=agreed)
    referee.advance(21)
    assert referee.ledger.budget == (47 if agreed else 50)
    assert referee.ledger.pantry == (bundle(egg=2) if agreed else {})
    assert referee.ledger.profit("Watson") == agreed * (
        3 - 2 * draw_setup(0, BAKERY).stocks["Watson"].costs["egg"]
    )
    assert watson.told("refused") == ([] if agreed else ["User rejected bid offer"])


@pytest.mark.parametrize(("price", "refusals"), [("50", []), ("50.01", ["Insufficient budget"])])
def test_the_2020_rules_book_at_once_up_to_the_budget(reader, price, refusals):
    referee, watson, _ = puppet_market(reader, rules=Rules.OF_2020)
    referee.say("Watson, eggs")
    watson.plan(0.1, "Deal.", accept(price, egg=2))
    referee.advance(1)
    assert watson.told("refused") == refusals
    assert referee.ledger.revenue("Watson") == (0 if refusals else Decimal(price))


def test_two_open_deals_cannot_overdraw_the_budget(reader):
    referee, watson, celia = puppet_market(reader)
    referee.say("$40 for 2 eggs")
    watson.plan(0.1, "Deal.", accept(40, egg=2))
    celia.plan(0.5, "Deal.", accept(40, egg=2))
    referee.advance(1)
    for number in list(referee.confirmations):
        referee.confirm(number, agreed=True)
    referee.advance(2)
    assert (referee.ledger.budget, referee.ledger.pantry) == (10, bundle(egg=2))
    assert celia.told("refused") == ["Insufficient budget"]


def test_a_late_confirmation_uses_up_the_next_turn(reader):
    referee, watson, _ = puppet_market(reader)
    referee.say("Watson, $3 for 2 eggs")
    watson.plan(0.1, "Deal.", accept(3, egg=2))
    referee.advance(5)
    referee.say("Watson, and milk?")
    referee.confirm(*referee.confirmations, agreed=True)
    watson.plan(5.5)
    referee.advance(6)
    assert watson.told("refused") == ["Agent speaking twice"]


def test_the_end_cancels_an_open_deal(reader):
    referee, watson, celia = puppet_market(reader)
    referee.say("Watson, $3 for 2 eggs")
    watson.plan(0.1, "Deal.", accept(3, egg=2))
    referee.advance(1000)
    assert (referee.now, referee.confirmations, referee.ledger.sales) == (60, {}, [])
    assert referee.lines[-1].refusal == "Round ended before confirmation"
    assert watson.told("end") == celia.told("end") == [60]
    with pytest.raises(ValueError, match="over"):
        referee.say("Hello?")


def test_a_seller_that_is_due_but_silent_does_not_stop_the_clock(reader):
    referee, watson, _ = puppet_market(reader)
    watson.plan(0)
    watson.speak = lambda now: None
    referee.advance(10)
    assert referee.now == 10


@pytest.mark.parametrize(("other_goods", "kept"), [({}, {"sugar": 1}), ({"jam": "jar"}, {"sugar": 2})])
def test_the_platforms_game_cuts_each_purchase_to_whole_units(other_goods, kept):
    units = {"sugar": "cup", **other_goods}
    ledger = Ledger({"Celia": Stock(units, dict.fromkeys(units, Decimal(1)))}, Decimal(50))
    for amount in ("0.5", "1.5"):
        assert ledger.book("Celia", bundle(sugar=amount), Decimal(3))
    assert (ledger.pantry, ledger.profit("Celia")) == (kept, 4)
