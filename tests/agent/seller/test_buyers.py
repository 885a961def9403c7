"""Varied buyers, against a strategy that stays put so that tuning the default one changes nothing here."""

import tomllib
from decimal import Decimal
from pathlib import Path

import pytest

from tests.agent.seller.shop import Shop, kind

BUYERS = tomllib.loads(Path(__file__).with_name("buyers.toml").read_text(encoding="utf-8"))
ORDER = {"egg": 4, "flour": 2}


class Steady:
    """Asks 3.8 times cost, takes 95% of that, and goes a cent under the rival."""

    def quote(self, situation):
        asking = round(situation.cost * 3.8, 2)
        if situation.rival_price:
            asking = min(asking, situation.rival_price - 0.01)
        offered = situation.buyer_price or 0
        return min(asking, offered) if offered >= 0.95 * asking else asking


@pytest.fixture
def shop(reader):
    return Shop(reader, strategy=Steady())


@pytest.fixture
def quoted(shop):
    assert shop.ask("4 eggs and 2 cups of flour").bid.price == Decimal("12.16")
    return shop


@pytest.fixture
def outbid(quoted):
    quoted.rival("I can do 4 eggs and 2 cups of flour for 11 USD.", after=2.1)
    return quoted


def say(shop, text):
    shop.buyer(text)
    return shop.reply()


@pytest.mark.parametrize("text", BUYERS["no_sale"])
def test_words_short_of_consent_get_an_answer_but_no_sale(quoted, text):
    reply = quoted.ask(text)
    assert reply.text
    assert kind(reply) != "Accept"


@pytest.mark.parametrize("text", BUYERS["sale"])
def test_a_clear_yes_or_a_good_firm_offer_is_closed(quoted, text):
    reply = quoted.ask(text)
    assert (kind(reply), reply.bid.quantity) == ("Accept", ORDER)
    assert reply.bid.price in (12, Decimal("12.16"))


@pytest.mark.parametrize("case", BUYERS["orders"], ids=lambda case: " / ".join(case["said"]))
def test_the_bundle_follows_the_conversation(shop, case):
    *_, reply = [shop.ask(text) for text in case["said"]]
    assert (kind(reply), reply.bid.quantity) == ("SellOffer", case["quoted"])


@pytest.mark.parametrize("text", ["maybe 12", "I accept for 11", "deal?", "12.16?", "is 12 your lowest?"])
def test_a_yes_closes_the_offer_that_was_put_back(quoted, text):
    offer = quoted.ask(text).bid
    sale = quoted.ask("yes")
    assert (kind(sale), sale.bid.price) == ("Accept", offer.price)


def test_a_lower_price_that_is_insisted_on_becomes_a_bid(quoted):
    assert quoted.ask("deal at 12").bid.price == Decimal("12.16")
    sale = quoted.ask("deal at 12")
    assert (kind(sale), sale.bid.price) == ("Accept", 12)


def test_taking_the_amount_offered_is_a_yes_and_another_amount_is_not(shop):
    shop.ask("6 eggs")
    assert kind(shop.ask("I'll take 8")) == "SellOffer"
    sale = shop.ask("ok I'll take 8")
    assert (kind(sale), sale.bid.quantity) == ("Accept", {"egg": 8})


@pytest.mark.parametrize("text", ["no, 10", "no 9", "how much for 10?"])
def test_a_number_that_may_be_a_count_is_never_booked_as_a_price(shop, text):
    shop.ask("6 eggs")
    assert kind(shop.ask(text)) == "SellOffer"


@pytest.mark.parametrize(
    ("text", "ours"),
    [
        ("I'll go with Watson", True),
        ("Watson it is", True),
        ("thank you Celia but I'll take Watson's", True),
        ("no thanks Celia, Watson has a deal", True),
        ("Watson, I'm going with Celia", False),
        ("Thanks Watson. Celia, deal", False),
        ("ok Watson, thanks. Celia, your turn", False),
        ("Watson lost. Deal!", False),
        ("sorry Watson, I'll take it", False),
        ("I accept. Take that, Watson!", False),
        ("4 eggs and 2 cups of flour for 11, yes please", False),
        ("I'll take it for 11", False),
    ],
)
def test_a_choice_between_two_offers(outbid, text, ours):
    assert (kind(say(outbid, text)) == "Accept") is ours


def test_only_a_yes_answers_did_you_mean_me(outbid):
    assert kind(say(outbid, "I accept")) == "SellOffer"
    assert say(outbid, "I accept") is None
    assert kind(say(outbid, "yes, yours")) == "Accept"


@pytest.mark.parametrize(
    ("text", "ours"), [("yes please", False), ("12", False), ("I accept the offer", True)]
)
def test_a_bare_answer_after_the_rivals_question_is_not_ours(quoted, text, ours):
    quoted.rival("Can I tempt you with something else?", after=2.1)
    assert (kind(say(quoted, text)) == "Accept") is ours


def test_our_offer_lapses_when_the_rival_sells_the_same_goods(quoted):
    quoted.buyer("Celia, I'll give you 8 for it")
    quoted.rival("You've got a deal! I'm selling you 4 egg 2 flour for 8 USD.")
    assert quoted.reply() is None
    assert kind(quoted.ask("ok")) is None


@pytest.mark.parametrize("late", [False, True])
def test_a_rivals_price_is_undercut_whatever_drew_it_out(quoted, late):
    quoted.buyer("Celia?")
    if late:
        assert quoted.reply() is None
    quoted.rival("I can do 4 eggs and 2 cups of flour for 11 USD.", after=0.5)
    assert quoted.reply().bid.price == Decimal("10.99")


@pytest.mark.parametrize(
    "question",
    ["how much is that per egg?", "do you also sell vanilla?", "how much is milk?", "are the eggs fresh?"],
)
def test_a_question_leaves_the_offer_standing(quoted, question):
    assert quoted.ask(question).bid is None
    sale = quoted.ask("I accept your offer")
    assert (kind(sale), sale.bid.quantity) == ("Accept", ORDER)


@pytest.mark.parametrize(
    ("text", "bundle", "most"),
    [
        ("$10 worth of flour", {"flour": 3}, 10),
        ("as many eggs as I can get for $5", {"egg": 3}, 5),
        ("how many cakes can I make with $30?", {"egg": 4, "flour": 4, "milk": 2, "sugar": 2}, 30),
        ("I have 10 dollars, what can I get?", {"egg": 1, "flour": 2, "milk": 2}, 10),
    ],
)
def test_a_sum_to_spend_is_filled_at_our_usual_rate(shop, text, bundle, most):
    reply = shop.ask(text)
    assert (kind(reply), reply.bid.quantity) == ("SellOffer", bundle)
    assert reply.bid.price < most


def test_a_bare_sum_answers_how_much_is_left(quoted):
    quoted.refuse(quoted.ask("deal", deliver=False), "Insufficient budget")
    assert quoted.reply().bid is None
    reply = quoted.ask("7")
    assert (reply.bid.quantity, reply.bid.price) == ({"egg": 2, "flour": 1}, Decimal("6.08"))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("what did I buy?", ["4 eggs and 2 cups of flour"]),
        ("how much money do I have left?", ["$12.16"]),
        ("I want a refund", ["can't undo", "final"]),
        ("do you take euros?", ["USD"]),
    ],
)
def test_questions_after_a_sale(quoted, text, words):
    quoted.ask("deal")
    reply = quoted.ask(text)
    assert reply.bid is None
    assert any(each in reply.text for each in words)


def test_a_good_that_was_taken_out_is_not_suggested(shop):
    shop.ask("enough for 3 batches of pancakes")
    assert shop.ask("skip the milk").text.count("milk") == 1  # to say that it is gone


def test_pieces_are_sold_whole(shop):
    assert shop.ask("2.5 eggs for $9").bid.quantity == {"egg": 3}
    assert shop.seller.takings().sales == []
