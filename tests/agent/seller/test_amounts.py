"""Amounts that are not whole: rounded up in the platform's game, and exact in any other."""

from decimal import Decimal

import pytest

from agent.seller.protocol import Stock
from agent.seller.wording import WORDINGS
from tests.agent.seller.shop import BAKERY, Shop, kind

DAIRY = Stock({"milk": "cup", "cheese": "each"}, {"milk": Decimal(1), "cheese": Decimal(1)})


def says_so(reply):
    return any(wording in reply.text for wording in WORDINGS["rounded_up"])


@pytest.mark.parametrize(
    ("order", "sold"),
    [
        ("half a cup of sugar", {"sugar": 1}),
        ("2.5 eggs", {"egg": 3}),
        ("100 ml of milk and 2 eggs", {"milk": 1, "egg": 2}),
        ("I'll pay $9 for 1 1/3 cups of flour", {"flour": 2}),
    ],
)
def test_the_platforms_goods_are_rounded_up_and_the_buyer_is_told_before_the_sale(shop, order, sold):
    offer = shop.ask(order)
    assert (kind(offer), offer.bid.quantity, says_so(offer)) == ("SellOffer", sold, True)
    sale = shop.ask("deal")
    assert (kind(sale), sale.bid.quantity, says_so(sale)) == ("Accept", sold, False)


def test_each_rounding_is_told_once(shop):
    lines = {
        "1 cup of sugar": False,
        "make it half a cup of sugar": True,
        "too expensive": False,
        "add 2 eggs": False,
        "add some flour and 1/3 cup of milk": False,
        "2 cups": True,
    }
    assert {text: says_so(shop.ask(text)) for text in lines} == lines


def test_the_reading_stays_exact(reader):
    bid = reader.read("half a cup of sugar", catalogue=BAKERY.catalogue()).bid
    assert bid.quantity == {"sugar": Decimal("0.5")}


def test_another_game_sells_fractions_and_says_them_as_fractions(reader):
    shop = Shop(reader, DAIRY)
    for text, amount, words in [
        ("a third of a cup of milk", "0.333333", "1/3 cup of milk"),
        ("double it", "0.666667", "2/3 cup of milk"),
        ("triple it", "2", "2 cups of milk"),
    ]:
        reply = shop.ask(text)
        assert reply.bid.quantity == {"milk": Decimal(amount)}
        assert words in reply.text
        assert not says_so(reply)
    assert says_so(shop.ask("1.5 cheeses"))
