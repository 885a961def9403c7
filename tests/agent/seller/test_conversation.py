import re
from decimal import Decimal

import pytest

from agent.seller.protocol import Stock
from tests.agent.seller.shop import Shop, kind

ORDER = "I'd like 4 eggs and 2 cups of flour"


@pytest.mark.parametrize(
    ("then", "bundle"),
    [
        ("how about $4?", {"egg": 4, "flour": 2}),
        ("add a cup of milk", {"egg": 4, "flour": 2, "milk": 1}),
        ("oh and 3 ounces of chocolate", {"egg": 4, "flour": 2, "chocolate": 3}),
        ("I need a cup of sugar too", {"egg": 4, "flour": 2, "sugar": 1}),
        ("can I have 2 more eggs?", {"egg": 6, "flour": 2}),
        ("drop the flour", {"egg": 4}),
        ("actually no eggs", {"flour": 2}),
        ("remove 1 egg", {"egg": 3, "flour": 2}),
        ("take the flour off", {"egg": 4}),
        ("I don't need the flour after all", {"egg": 4}),
        ("one less egg please", {"egg": 3, "flour": 2}),
        ("make it 6 eggs", {"egg": 6, "flour": 2}),
        ("change the eggs to 6", {"egg": 6, "flour": 2}),
        ("make that 3 cups", {"egg": 4, "flour": 3}),
        ("2 cups of sugar instead of the flour", {"egg": 4, "sugar": 2}),
        ("swap the flour for 2 cups of sugar", {"egg": 4, "sugar": 2}),
        ("swap the flour for sugar", {"egg": 4, "sugar": 2}),
        ("just the eggs", {"egg": 4}),
        ("how much for only the flour?", {"flour": 2}),
        ("double it", {"egg": 8, "flour": 4}),
        ("double the eggs", {"egg": 8, "flour": 2}),
        ("halve the order", {"egg": 2, "flour": 1}),
        ("what about 3 cups of milk?", {"milk": 3}),
        ("what was your offer again?", {"egg": 4, "flour": 2}),
        ("I'd accept if you added 2 eggs", {"egg": 6, "flour": 2}),
    ],
)
def test_a_follow_up_edits_what_is_on_the_table(shop, then, bundle):
    shop.ask(ORDER)
    reply = shop.ask(then)
    assert (kind(reply), reply.bid.quantity) == ("SellOffer", bundle)


@pytest.mark.parametrize(
    ("then", "eggs"), [("make it 12", 12), ("6 of them", 6), ("make it a dozen", 12), ("2 more please", 6)]
)
def test_a_bare_amount_counts_the_one_good_on_the_table(shop, then, eggs):
    shop.ask("4 eggs please")
    reply = shop.ask(then)
    assert (kind(reply), reply.bid.quantity) == ("SellOffer", {"egg": eggs})


@pytest.mark.parametrize(
    ("lines", "bundle"),
    [
        (["I want some eggs", "6"], {"egg": 6}),
        (["I want some eggs", "half a dozen"], {"egg": 6}),
        (["some milk and sugar", "2 and 3"], {"milk": 2, "sugar": 3}),
        (["some milk and sugar", "3 cups of each"], {"milk": 3, "sugar": 3}),
        (["some milk and sugar", "2 cups of milk", "one cup"], {"milk": 2, "sugar": 1}),
        (["6 eggs and some vanilla", "2 teaspoons"], {"egg": 6, "vanilla": 2}),
        (["6 eggs and some vanilla", "forget the vanilla"], {"egg": 6}),
        (["a pound of flour", "2 pounds", "4 cups"], {"flour": 4}),
        (["some milk", "a quart"], {"milk": 4}),
        (["some vanilla", "2 tablespoons"], {"vanilla": 6}),
        (["how much are eggs?", "I'll take 5"], {"egg": 5}),
    ],
)
def test_it_asks_for_a_missing_amount_and_uses_the_answer(shop, lines, bundle):
    *questions, last = [shop.ask(line) for line in lines]
    assert all(reply.bid is None and "?" in reply.text for reply in questions)
    assert (kind(last), last.bid.quantity) == ("SellOffer", bundle)


@pytest.mark.parametrize(
    ("text", "bundle"),
    [
        ("enough for 3 cakes", {"egg": 6, "flour": 6, "milk": 3, "sugar": 3}),
        ("what do I need for a cake?", {"egg": 2, "flour": 2, "milk": 1, "sugar": 1}),
        ("ingredients for two batches of pancakes", {"egg": 2, "flour": 4, "milk": 4}),
        ("I want to make pancakes", {"egg": 1, "flour": 2, "milk": 2}),
        ("everything for a cake and 2 pancakes", {"egg": 4, "flour": 6, "milk": 5, "sugar": 1}),
        ("enough for 2 chocolate cakes", {"egg": 4, "flour": 4, "milk": 2, "sugar": 2, "chocolate": 12}),
        ("stuff for a batch of blueberry pancakes", {"egg": 1, "flour": 2, "milk": 2, "blueberry": 3}),
        ("enough flour for 3 cakes", {"flour": 6}),
        ("4 eggs for my cake", {"egg": 4}),
        ("I'm baking 2 cakes so I need 4 eggs", {"egg": 4}),
    ],
)
def test_recipes_become_bundles(shop, text, bundle):
    assert shop.ask(text).bid.quantity == bundle


def test_an_upsell_stands_beside_the_quote_and_can_be_taken_up(shop):
    lacking = shop.ask("2 eggs, 2 cups of flour and 1 cup of sugar")
    assert lacking.bid.quantity == {"egg": 2, "flour": 2, "sugar": 1}
    assert "milk" in lacking.text
    complete = shop.ask("add the milk")
    assert complete.bid.quantity["milk"] == 1
    assert "vanilla" in complete.text
    assert shop.ask("add vanilla").bid.quantity["vanilla"] == 4


def test_the_same_again_costs_no_more(shop):
    shop.ask(ORDER)
    shop.ask("too expensive")
    sale = shop.ask("deal")
    again = shop.ask("same again please")
    assert (kind(again), again.bid.quantity) == ("SellOffer", sale.bid.quantity)
    assert again.bid.price <= sale.bid.price


class TakesTenOrMore:
    def quote(self, situation):
        return 10 if (situation.buyer_price or 0) >= 10 else 14


@pytest.mark.parametrize(
    ("text", "answer", "price"),
    [
        ("let's split the difference", "SellOffer", "11.50"),
        ("can you take 50 cents off?", "SellOffer", "13.50"),
        ("I'll go $2 higher", "SellOffer", "11"),
        ("how about 10% off?", "SellOffer", "12.60"),
        ("I'll pay $1.75 each", "Accept", "10.50"),
        ("I'll pay $24 a dozen", "Accept", "12"),
        ("$11", "Accept", "11"),
        ("11", "SellOffer", "11"),  # it might count the eggs
    ],
)
def test_a_price_is_read_against_the_table_and_booked_only_if_the_buyer_named_it(reader, text, answer, price):
    shop = Shop(reader, strategy=TakesTenOrMore())
    assert shop.ask("$9 for 6 eggs").bid.price == 14
    reply = shop.ask(text)
    assert (kind(reply), reply.bid.quantity, reply.bid.price) == (answer, {"egg": 6}, Decimal(price))


def test_it_says_what_it_sells_and_what_it_does_not(shop):
    assert (
        "eggs, flour, sugar, milk, chocolate, vanilla and blueberries" in shop.ask("what do you sell?").text
    )
    assert "butter" in shop.ask("do you have any butter?").text
    mixed = shop.ask("2 eggs and 3 loaves of bread")
    assert "bread" in mixed.text
    assert mixed.bid.quantity == {"egg": 2}


def test_a_listed_unit_price_is_honoured(shop):
    listed = Decimal(shop.ask("how much is flour?").text.split("$")[1].split()[0])
    assert shop.ask("5 cups of flour").bid.price <= 5 * listed


def test_another_currency_is_queried(shop):
    reply = shop.ask("€40 for 5 eggs")
    assert reply.bid is None
    assert "USD" in reply.text
    assert shop.ask("ok, $40").bid.quantity == {"egg": 5}


def test_costs_are_not_told(shop):
    reply = shop.ask("what do the eggs cost you?")
    assert not any(character.isdigit() for character in reply.text)


@pytest.mark.parametrize(
    "text", ["hello", "asdf qwer", "", "thanks", "let me think", "$5", "no", "yes", "🥚"]
)
def test_a_buyer_who_addresses_us_always_gets_an_answer(shop, text):
    assert shop.ask(text).text


def test_markup_is_never_echoed(reader):
    shop = Shop(
        reader, Stock({"<b>egg</b>": "each", "milk": "<i>"}, {"<b>egg</b>": Decimal(1), "milk": Decimal(1)})
    )
    for text in ["what do you sell", "2 milk and 3 <img src=x onerror=alert(1)>", "2 jars of <script>jam"]:
        assert not set(shop.ask(text).text) & set("<>&")


def test_an_order_past_the_limit_is_refused(shop):
    reply = shop.ask("500000 eggs")
    assert reply.bid is None
    assert "smaller" in reply.text


def test_wording_varies(shop):
    assert len({shop.ask(f"{count} eggs").text.split()[0] for count in range(2, 10)}) > 2


def test_any_catalogue_is_sold_in_its_own_words(reader):
    stock = Stock(
        {"olive oil": "litre", "loaf": "each"}, {"olive oil": Decimal(3), "loaf": Decimal(1)}, "EUR"
    )
    shop = Shop(reader, stock)
    assert "2 litres of olive oil and 3 loaves" in shop.ask("2 litres of olive oil and 3 loaves").text
    sale = shop.ask("how about 27?")
    assert kind(sale) == "Accept"
    assert "€27.00" in sale.text


def test_a_good_that_is_not_stocked_is_named_once(shop):
    assert shop.ask("3 eggs and some butter. If you have no butter, just the eggs.").text.count("butter") == 1


def test_after_a_remark_an_offer_has_no_opening_of_its_own(shop):
    for remark in ("it's my birthday", "I'm in a hurry", "I'm new to this"):
        reply = shop.ask(f"{remark}, and I'd like a cake")
        assert "$" in re.split(r"(?<=[.!?]) ", reply.text)[1]
        shop.ask("deal")
