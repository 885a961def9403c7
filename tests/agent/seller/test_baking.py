"""Answers about what the purchases make, and what dishes cost."""

import re
from decimal import Decimal

import pytest

from tests.agent.seller.shop import kind

A_CAKE = "2 eggs, 2 cups of flour, 1 cup of milk and 1 cup of sugar"


def buy(shop, order):
    shop.ask(order)
    assert kind(shop.ask("deal")) == "Accept"


def test_goods_that_make_one_dish_are_not_counted_towards_another(shop):
    buy(shop, A_CAKE)
    assert shop.ask("do I have enough for pancakes too?").bid.quantity == {"egg": 1, "flour": 2, "milk": 2}


def test_one_more_dish_starts_from_what_is_spare(shop):
    buy(shop, "2 eggs, 2 cups of flour and 2 cups of milk")
    assert shop.ask("sell me whatever I'm missing for pancakes").bid.quantity == {"flour": 2, "milk": 2}


def test_what_is_left_over_is_named(shop):
    buy(shop, "5 eggs, 4 cups of flour and 4 cups of milk")
    assert re.search("2 batches of pancakes.* 3 eggs over", shop.ask("what can I bake?").text)


def test_a_flavouring_alone_makes_nothing(shop):
    buy(shop, "5 ounces of chocolate")
    assert shop.ask("can I make a cake now?").bid.quantity.keys() == {"egg", "flour", "milk", "sugar"}


@pytest.mark.parametrize("question", ["what's my score?", "how many of them are flavoured?"])
def test_a_flavouring_goes_round_no_more_dishes_than_there_are(shop, question):
    buy(shop, f"{A_CAKE} and 8 teaspoons of vanilla")
    assert "The vanilla would do for 1 cake." in shop.ask(question).text


def test_a_sum_is_asked_about_even_by_a_buyer_who_has_goods(shop):
    buy(shop, A_CAKE)
    offer = shop.ask("how many cakes can I make with $30?").bid
    assert offer.quantity["sugar"] > 1
    assert offer.price <= 30


def test_dishes_are_priced_whole_and_the_price_is_honoured(shop):
    told = re.search(r"\$([\d.]+) per cake", shop.ask("what does a cake cost compared to pancakes?").text)
    assert shop.ask(A_CAKE).bid.price <= Decimal(told[1])


def test_a_dish_that_was_bought_is_not_broken_up_for_another(shop):
    buy(shop, "2 cakes")
    assert shop.ask("do I have enough for pancakes?").bid.quantity == {"egg": 1, "flour": 2, "milk": 2}


def test_that_nothing_is_missing_is_not_told_with_a_yes(shop):
    buy(shop, A_CAKE)
    assert re.match("That.* 1 cake", shop.ask("can I bake anything yet?").text)


def test_the_bonus_is_explained_once(shop):
    replies = [shop.ask(f"how much {good} goes in a cake?").text for good in ("vanilla", "chocolate")]
    assert ["2 to 8" in reply for reply in replies] == [True, False]


def test_a_flavour_that_was_taken_out_is_not_suggested(shop):
    shop.ask("a vanilla cake")
    plain = shop.ask("make it a plain cake instead")
    assert "vanilla" not in plain.bid.quantity
    assert not re.search(r"vanilla[^.]* worth more", plain.text + shop.ask("deal").text)


def test_too_little_for_a_dish_goes_on_a_flavouring(shop):
    buy(shop, A_CAKE)
    offer = shop.ask("I have $3 left, what should I buy?").bid
    assert (offer.quantity.keys() <= {"vanilla", "chocolate"}, offer.price <= 3) == (True, True)


@pytest.mark.parametrize(("dishes", "is_cheaper"), [("cakes", False), ("batches of pancakes", True)])
def test_a_lot_is_called_cheaper_only_if_each_dish_is(shop, dishes, is_cheaper):
    reply = shop.ask(f"2 {dishes}")
    count, price = re.search(rf"Or.* (\d+) {dishes}.* \$([\d.]+\d)", reply.text).groups()
    assert (Decimal(price) / int(count) < reply.bid.price / 2) == is_cheaper
    assert bool(re.search("better rate|pay less", reply.text)) == is_cheaper
