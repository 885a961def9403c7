"""No text, and no catalogue, makes the reader fail."""

import json
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nlu import wire
from nlu.amounts.numbers import NUMBER_WORDS
from nlu.catalogue import Catalogue, Good
from nlu.errors import TextTooLongError
from nlu.reading import MAX_AMOUNT, MAX_TEXT_LENGTH, BidType
from tests.effort import scaled

WORDS = """
    0 1 2 50 .5 0.0 1/2 1/0 ½ 1,200 2,50 3:20 999999999999 0.0000000001 k point oh a an and of for at each per
    $ € cents dollars pounds c cups oz bag egg eggs milk flour butter cake Celia x : - , . ? ( ) / @ % free
    no not if but or ok deal accept i you more another off sorry make it instead same without
"""
PIECES = sorted(NUMBER_WORDS) + WORDS.split()
PHRASES = st.lists(st.tuples(st.sampled_from(PIECES), st.sampled_from([" ", " ", ""])), max_size=14).map(
    lambda pieces: "".join(word + space for word, space in pieces)
)
ANY_TEXT = st.text(st.characters(exclude_categories=()), max_size=60)


def assert_sound(reading):
    json.dumps([wire.classification(reading), wire.bid(reading.bid)], allow_nan=False)
    assert all(0 <= entity.start < entity.end <= len(reading.text) for entity in reading.entities)
    assert all(0 < amount <= MAX_AMOUNT for amount in reading.bid.quantity.values())
    assert not reading.bid.price or 0 <= reading.bid.price.value <= MAX_AMOUNT
    assert (reading.bid.price is not None) >= (reading.bid.type in (BidType.BUY_OFFER, BidType.SELL_OFFER))


@settings(max_examples=scaled(400))
@given(st.one_of(PHRASES, ANY_TEXT), st.sampled_from(["buyer", "seller"]))
def test_any_text(reader, text, role):
    assert_sound(reader.read(text, role))


@pytest.mark.parametrize("text", ["fifty @ egg", "I'll pay 50 cents an egg"])
def test_a_rate_with_no_amount_is_no_offer(reader, text):
    assert reader.read(text).bid.type is not BidType.BUY_OFFER


@given(st.lists(st.tuples(PHRASES | ANY_TEXT, st.sampled_from(PIECES) | ANY_TEXT), max_size=3), PHRASES)
def test_any_catalogue(reader, goods, text):
    catalogue = Catalogue(tuple(Good(*good) for good in goods), tuple(unit for _, unit in goods))
    assert_sound(reader.read(f"2 {' '.join(name for name, _ in goods)} {text}", catalogue=catalogue))


@given(st.integers(1, 10**6), st.integers(0, 10**8))
def test_amounts_and_prices_are_exact(reader, eggs, cents):
    price = Decimal(cents) / 100
    bid = reader.read(f"{eggs:,} eggs for ${price:,.2f}").bid
    assert (bid.quantity, bid.price.value) == ({"egg": eggs}, price)


@pytest.mark.parametrize(
    "piece", ["$", "9", "\ud800", "\0", "1c", "½", "one ", "1 egg $1 ", "<a ", "ok ", "hundred "]
)
def test_a_run_up_to_the_length_limit(reader, piece):
    assert_sound(reader.read((piece * MAX_TEXT_LENGTH)[:MAX_TEXT_LENGTH]))


def test_a_longer_text_is_refused(reader):
    with pytest.raises(TextTooLongError, match="2,049 characters; the limit is 2,048"):
        reader.read("a" * (MAX_TEXT_LENGTH + 1))


def test_a_text_with_too_many_tokens_is_not_half_read(reader):
    assert reader.read("deal " + "a," * 500 + "not").bid.type is BidType.NOT_UNDERSTOOD


@pytest.mark.parametrize(
    "text", ["I accept for $9999999999999", "deal, 9999999999999 eggs", "I accept for -$5"]
)
def test_a_number_that_cannot_be_read_blocks_a_sale(reader, text):
    bid = reader.read(text).bid
    assert bid.type is not BidType.ACCEPT_OFFER
    assert (bid.price, bid.quantity) == (None, {})


@pytest.mark.parametrize(
    "text", ["I want -3 eggs", "0 eggs", "minus two eggs", "3 eggs for -$5", "negative 3 eggs"]
)
def test_nothing_negative_or_zero_is_read_as_positive(reader, text):
    bid = reader.read(text).bid
    assert bid.price is None
    assert bid.quantity == ({"egg": 3} if "$" in text else {})


@pytest.mark.parametrize(
    ("text", "cups", "price"),
    [
        ("one thousand, two hundred cups of milk", 1200, None),
        ("two million, five hundred thousand, one hundred and six cups of milk", 2500106, None),
        ("I will pay one thousand, two cups of milk", 2, 1000),
        ("ten thousand point two cups of milk", Decimal("10000.2"), None),
        ("3 cups of milk for 1.207.697,05 €", 3, Decimal("1207697.05")),
    ],
)
def test_a_long_number_is_never_read_as_its_tail(reader, text, cups, price):
    bid = reader.read(text).bid
    assert (bid.quantity, bid.price and bid.price.value) == ({"milk": cups}, price)


def test_a_bare_price_with_each_is_per_unit_unless_it_counts_goods(reader):
    assert [(price.money.value, price.per_unit) for price in reader.read("12 each").prices] == [(12, True)]
    assert reader.read("eggs and blueberries, 12 each").bid.quantity == {"egg": 12, "blueberry": 12}
