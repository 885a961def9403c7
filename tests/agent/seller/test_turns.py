import json

import pytest

from agent.seller.seller import Seller
from tests.agent.seller.shop import BAKERY, Shop, kind

RIVALS_OFFER = "How about if I sell you 4 egg for 4.5 USD."


def delay(shop, text):
    shop.buyer(text)
    heard = shop.now
    assert shop.reply()
    return shop.now - heard


def test_it_speaks_at_the_first_legal_moment(shop):
    assert delay(shop, "Watson, 4 eggs") == 0
    assert 2 < delay(shop, "Celia, 5 eggs") < 2.1
    assert 2 < delay(shop, "Celia wants $9 for 6 eggs, can you beat that, Watson?") < 2.1
    assert 0.5 < delay(shop, "7 eggs, anyone?") < 1.5


def test_on_an_open_question_it_answers_as_soon_as_the_rival_has(shop):
    shop.buyer("4 eggs, anyone?")
    heard = shop.now
    shop.rival(RIVALS_OFFER, after=0.01)
    assert shop.reply().bid.price < 4.5
    assert 0.04 < shop.now - heard < 0.2


def test_it_speaks_once_in_a_turn(shop):
    shop.ask("4 eggs")
    shop.rival(RIVALS_OFFER, after=2.1)
    assert shop.reply() is None


def test_it_never_speaks_before_the_buyer(shop):
    shop.rival(RIVALS_OFFER)
    assert shop.reply() is None


def test_a_newer_message_replaces_a_waiting_reply(shop):
    shop.buyer("Celia, 4 eggs")
    shop.buyer("Watson, 3 cups of milk", after=1)
    assert shop.reply().bid.quantity == {"milk": 3}
    assert shop.reply() is None


def test_it_is_silent_once_the_rival_has_closed(shop):
    shop.buyer("Celia, $9 for 4 eggs")
    shop.rival("You've got a deal! I'll sell you 4 egg for 9 USD.")
    assert shop.reply() is None


def test_a_polite_seller_answers_only_when_it_is_or_nobody_is_addressed(reader):
    shop = Shop(reader, polite=True)
    for text, answered in [("Celia, 4 eggs", False), ("Hey Celia, 4 eggs", False), ("4 eggs", True)]:
        shop.buyer(text)
        assert (shop.reply() is not None) is answered


def test_nothing_is_said_after_the_end(reader):
    ended, expired = Shop(reader), Shop(reader)
    ended.buyer("Celia, 4 eggs")
    ended.seller.end(ended.now)
    expired.buyer("Celia, 4 eggs", after=599)
    assert (ended.reply(), expired.reply(), expired.ask("4 eggs")) == (None, None, None)


def test_a_refused_offer_does_not_stand_but_the_one_before_it_does(shop):
    first = shop.ask("4 eggs").bid
    shop.refuse(shop.ask("3 cups of milk", deliver=False), "Addressee message delayed")
    assert shop.reply() is None
    assert shop.ask("I accept your offer").bid.quantity == first.quantity


def test_a_refusal_outweighs_an_earlier_sign_of_delivery(shop):
    shop.refuse(shop.ask("4 eggs"), "Agent speaking twice")
    assert kind(shop.ask("I accept")) == "SellOffer"
    shop.refuse(shop.ask("I accept"), "User rejected bid offer")
    assert shop.seller.takings().sales == []


@pytest.mark.parametrize(
    "rationale", ["Agents speaking at same time", "Premature response from unaddressed agent"]
)
def test_a_reply_refused_for_its_timing_is_tried_again_but_not_for_ever(shop, rationale):
    shop.buyer("4 eggs, anyone?")
    attempts = 0
    while reply := shop.reply(deliver=False):
        attempts += 1
        shop.refuse(reply, rationale)
    assert attempts == 3


@pytest.mark.parametrize(
    "rationale",
    [
        None,
        "Addressee message delayed",
        "The unaddressed agent just replied the sentence.",
        "Agents speaking at same time, Agent speaking twice",
        "Quantity of agents messages exceeded",
        "did not include price in bid offer",
    ],
)
def test_an_accept_that_lost_its_turn_is_no_sale_but_the_buyer_can_say_yes_again(shop, rationale):
    shop.ask("4 eggs")
    shop.refuse(shop.ask("I accept", deliver=False), rationale)
    assert shop.reply() is None
    assert (shop.seller.takings().sales, shop.seller.takings().unconfirmed) == ([], [])
    assert kind(shop.ask("I accept")) == "Accept"


def test_a_reply_that_was_too_long_is_said_more_briefly(shop):
    long = shop.ask("2 eggs, 2 cups of flour, a cup of sugar and some butter", deliver=False)
    shop.refuse(long, "Excessive message length")
    short = shop.reply()
    assert short.bid == long.bid
    assert "butter" in long.text
    assert "butter" not in short.text


def test_a_declined_sale_is_acknowledged_only_while_the_turn_lasts(shop):
    shop.refuse(shop.ask("$9 for 4 eggs", deliver=False), "User rejected bid offer", after=1)
    assert shop.reply().bid is None
    shop.refuse(shop.ask("$9 for 4 eggs", deliver=False), "User rejected bid offer", after=5)
    assert shop.reply() is None
    assert shop.seller.takings().revenue == 0


def test_a_short_budget_is_explained_with_an_offer_that_fits(shop):
    shop.ask("$40 for 10 eggs")
    shop.refuse(shop.ask("$30 for 12 eggs and 6 cups of milk", deliver=False), "Insufficient budget")
    reply = shop.reply()
    assert "enough" in reply.text
    assert (kind(reply), reply.bid.quantity) == ("SellOffer", {"egg": 2, "milk": 1})
    assert reply.bid.price < 10


def test_float_residue_costs_one_cent(shop):
    shop.ask("$32.02 for 10 eggs")
    shop.refuse(shop.ask("$17.98 for 5 eggs", deliver=False), "Insufficient budget")
    assert str(shop.reply().bid.price) == "17.97"


def test_a_short_budget_is_explained_in_the_next_turn_when_this_one_is_gone(shop):
    shop.refuse(shop.ask("$9 for 4 eggs", deliver=False), "Insufficient budget, Addressee message delayed")
    assert shop.reply() is None
    assert "enough" in shop.ask("hello?").text
    assert "enough" not in shop.ask("hello?").text


def test_a_restored_seller_keeps_its_offer_and_never_repeats_an_accept(shop):
    def restart():
        saved = json.loads(json.dumps(shop.seller.to_dict()))
        shop.seller = Seller("Watson", BAKERY)
        shop.seller.restore(saved)

    offer = shop.ask("4 eggs").bid
    restart()
    closing = shop.ask("I accept", deliver=False)
    assert (kind(closing), closing.bid.price) == ("Accept", offer.price)
    restart()
    assert kind(shop.ask("I accept")) is None
    shop.seller.delivered(closing.reply_id, shop.now)
    assert shop.seller.takings().revenue == offer.price
