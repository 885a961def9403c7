"""What only shows over several turns: doubts that linger, a dwindling budget, and a rival who talks."""

from decimal import Decimal

import pytest

from agent.seller.wording import WORDINGS
from tests.agent.seller.shop import kind


def say(shop, text, rival=None):
    shop.buyer(text)
    if rival:
        shop.rival(rival)
    return shop.reply()


@pytest.mark.parametrize("change", ["200000 eggs instead", "I'll pay 5 euros", "swap the last one"])
@pytest.mark.parametrize("yes", ["ok deal", "I'll pay $9"])
def test_after_terms_that_we_could_not_quote_the_offer_is_put_again_before_a_sale(shop, change, yes):
    shop.ask("6 eggs")
    assert shop.ask(change).bid is None
    again = shop.ask(yes)
    assert (kind(again), again.bid.quantity) == ("SellOffer", {"egg": 6})
    assert kind(shop.ask("yes")) == "Accept"


@pytest.mark.parametrize(
    ("text", "ours"),
    [
        ("Bob, I accept", False),
        ("bob, i accept", False),
        ("hey bob, deal", False),
        ("ill take it from priya", False),
        ("i'll take it, zhang", False),
        ("marvellous, i'll take them", True),
        ("Hey Bob, deal", False),
        ("I'll take it, Bob", False),
        ("Marvellous, I'll take them", True),
        ("Okay, deal", True),
        ("Deal, Watson", True),
        ("Watson gets this one", True),
        ("Celia gets this one", False),
        ("Thanks Celia, but I'm going with Watson", True),
    ],
)
def test_a_yes_to_a_name_that_we_do_not_know_is_not_ours(shop, text, ours):
    shop.ask("6 eggs")
    assert (kind(say(shop, text)) == "Accept") == ours


def test_an_ok_at_a_raised_bid_is_a_bid_and_not_a_misquote(shop):
    shop.ask("6 eggs")
    price = shop.ask("how about 5 dollars?").bid.price - Decimal("0.10")
    reply = shop.ask(f"ok, {price} then")
    assert (kind(reply), reply.bid.price) == ("Accept", price)


@pytest.mark.parametrize(("rival_spoke", "answer"), [(True, "SellOffer"), (False, "Accept")])
def test_that_price_is_the_last_one_said(shop, rival_spoke, answer):
    shop.ask("6 eggs")
    if rival_spoke:
        shop.rival("How about if I sell you 6 egg for 7 USD.", after=2.1)
    assert kind(shop.ask("I'll take it at that price")) == answer


def test_the_same_price_again_is_not_announced_as_a_new_one(shop):
    first = say(shop, "Celia, 6 eggs", rival="How about if I sell you 6 egg for 7 USD.")
    again = say(shop, "Celia, can you go lower?", rival="How about if I sell you 6 egg for 7 USD.")
    assert again.bid == first.bid
    assert again.text in [
        line.format(goods="the 6 eggs", price=f"${again.bid.price}") for line in WORDINGS["already_lower"]
    ]


def test_a_whole_offer_replaces_our_question_about_amounts(shop):
    shop.ask("can you sell me some milk and sugar?")
    reply = shop.ask("I'll give you $5 for 2 cups of milk.")
    assert (kind(reply), reply.bid.quantity, reply.bid.price) == ("Accept", {"milk": 2}, 5)


def test_i_meant_you_answers_our_question(shop):
    say(shop, "Celia, 6 eggs", rival="How about if I sell you 6 egg for 7 USD.")
    assert kind(say(shop, "deal")) == "SellOffer"
    assert kind(shop.ask("I meant you")) == "Accept"


def test_thats_all_is_checked_once_and_then_taken_as_goodbye(shop):
    offer = shop.ask("6 eggs").bid
    assert shop.ask("that's all").bid == offer
    assert shop.ask("that's all").bid is None


def test_a_budget_named_with_the_order_is_kept_to(shop):
    assert shop.ask("4 cups of sugar, my budget is 6").bid.price <= 6


def test_an_order_past_the_budget_is_trimmed_on_request(shop):
    say(shop, "Celia, 40 eggs for $38", rival="Deal! I'll sell you 40 egg for 38 USD.")
    assert shop.ask("enough for 4 cakes").bid.price > 12
    trimmed = shop.ask("yes please, trim it")
    assert kind(trimmed) == "SellOffer"
    assert trimmed.bid.price <= 12


def test_more_at_the_same_price_costs_no_more(shop):
    assert kind(shop.ask("5 eggs for $7.50")) == "Accept"
    assert shop.ask("5 more at the same price").bid.price <= Decimal("7.50")


def test_a_loose_price_is_not_met_above_the_rivals(shop):
    say(shop, "20 eggs", rival="How about if I sell you 20 egg for 27 USD.")
    reply = say(shop, "Can anyone go under 24?", rival="How about if I sell you 20 egg for 23 USD.")
    assert reply.bid.price < 23


@pytest.mark.parametrize(
    "suggestion", ["With 2 packets of blueberries it comes to $25.", "Add 4 teaspoons of vanilla for $3."]
)
def test_what_the_rival_suggests_on_top_is_no_part_of_its_offer(shop, suggestion):
    reply = say(shop, "20 eggs and 2 cups of milk", f"20 eggs and 2 cups of milk for $23. {suggestion}")
    assert (reply.bid.quantity, reply.bid.price < 23) == ({"egg": 20, "milk": 2}, True)
    assert "rival" in reply.reason


@pytest.mark.parametrize(
    ("lines", "words"),
    [
        (["4 eggs for $6", "what's my total so far?"], ["$6.00"]),
        (["what flavouring goes with it?"], ["vanilla", "chocolate for a cake"]),
        (["a cake", "is that enough for a cake?"], ["Yes", "1 cake"]),
        (["4 eggs for $6", "some milk", "good enough"], ["cups of milk"]),
        (["2 batches of pancakes", "deal", "blueberries for them"], ["packets of blueberries"]),
        (["4 cups of flour", "and eggs", "how much is that per egg?"], ["per egg"]),
    ],
)
def test_a_question_gets_its_own_answer(shop, lines, words):
    *_, reply = [shop.ask(line) for line in lines]
    assert all(each in reply.text for each in words), reply.text
