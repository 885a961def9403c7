import random
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent.seller import phrasing
from agent.seller.acts import Act, Line
from agent.seller.conversation import Terms
from agent.seller.deals import Consent
from agent.seller.policy.plan import REMARKS
from agent.seller.protocol import OfferType, SellerBid, Stock
from agent.seller.voice_lines import VOICES, shipped_voice
from agent.seller.wording import WORDINGS, Voice
from tests.agent.seller.shop import BAKERY
from tests.effort import scaled

KINDS = {
    "accept": OfferType.ACCEPT,
    "confirm": OfferType.ACCEPT,
    "no_need": OfferType.ACCEPT,
    "refuse": OfferType.REJECT,
}
WITH_BID = [key for key, wordings in WORDINGS.items() if "{goods}" in wordings[0]]
SLOTS = {"bakes": "2 batches of pancakes", "unknown": "butter or bread", "person": "your son"}
SLOTS |= {"why": Line("for_rival"), "step": Line("big_step")}
TIP = {"good": "vanilla", "bake": "a cake"}
NOTES = (
    "my_mistake",
    "rounded_up",
    "unheard_claim",
    "short_budget",
    "lacks_ingredient",
    "flavouring",
    "not_enough",
    "best_value",
)
NOTES += tuple(topic for topic in REMARKS if topic in WORDINGS)
BEFORE = [(), *((Line(key, SLOTS | TIP),) for key in NOTES)]
AFTER = [(), *((Line(key, TIP),) for key in ("over_budget", "lacks_ingredient", "flavouring"))]
VOICES_TRIED = [None, *map(shipped_voice, VOICES)]
HARDWARE_UNITS = {"olive oil": "litre", "loaf": "each", "wood screw": "box", "rope": "metre", "cherry": "kg"}
HARDWARE = Stock(HARDWARE_UNITS, dict.fromkeys(HARDWARE_UNITS, Decimal(1)), "EUR")
FRACTIONS = st.builds(
    lambda top, bottom: round(Decimal(top) / bottom, 6), st.integers(1, 99), st.integers(1, 48)
)
AMOUNTS = st.integers(1, 100_000).map(Decimal) | st.decimals("0.01", "50", places=2) | FRACTIONS


@settings(max_examples=scaled(1500))
@given(st.data(), st.sampled_from([BAKERY, BAKERY, HARDWARE]), st.sampled_from(WITH_BID), st.integers())
def test_whatever_bid_the_seller_words_is_read_back_exactly(reader, data, stock, key, seed):
    bundle = data.draw(st.dictionaries(st.sampled_from(list(stock.units)), AMOUNTS, min_size=1))
    price = data.draw(st.decimals("0.01", "60", places=2) | st.decimals("60", "9999999", places=2))
    bid = SellerBid(KINDS.get(key, OfferType.SELL_OFFER), bundle, price)
    notes = [data.draw(st.sampled_from(each)) for each in (BEFORE, AFTER) if key not in KINDS]
    terms = Consent(Terms(bundle, price), "", 1) if bid.type is OfferType.ACCEPT else Terms(bundle, price)
    act = Act(Line(key, SLOTS), "", terms, *notes, refuses=bid.type is OfferType.REJECT)
    text = Voice("Watson", stock, [], data.draw(st.sampled_from(VOICES_TRIED))).say(act, random.Random(seed))
    read = reader.read(text, "seller", stock.catalogue("Watson")).bid
    if bid.type is OfferType.REJECT:
        assert (read.type, read.price) == ("RejectOffer", None), text
    else:
        expected = "AcceptOffer" if bid.type is OfferType.ACCEPT else "SellOffer"
        assert (read.type, read.quantity) == (expected, bundle), text
        assert (read.price.value, read.price.unit) == (price, stock.currency), text


@pytest.mark.parametrize("voice", VOICES)
@pytest.mark.parametrize("change", ["two fewer eggs", "no flour and one more cup of milk", "one more cake"])
def test_a_change_is_heard_as_a_price_and_never_as_a_list(reader, voice, change):
    for wording in shipped_voice(voice).lines["changed"]:
        bid = reader.read(wording.format(change=change, price="$18.50"), "seller").bid
        assert (bid.type, bid.quantity, bid.price.value) == ("SellOffer", {}, Decimal("18.50")), wording


@pytest.mark.parametrize("key", [key for key in WORDINGS if key not in (*WITH_BID, "changed")])
def test_a_line_with_no_bid_is_never_heard_as_a_sale(reader, key):
    slots = SLOTS | TIP | {"name": "Watson", "stock": "eggs and milk", "currency": "USD", "things": "eggs"}
    slots |= {"unit": "cup", "prices": "$1.52 per egg", "spent": "$12.16", "sold": "4 eggs"}
    slots |= {"pairs": "vanilla for a cake", "list": "4 eggs", "lacking": "1 egg", "range": "2 to 8"}
    slots |= dict.fromkeys(["budget", "left", "total", "sum"], "$12.16") | {"length": "10 minutes"}
    slots |= {"worths": "a cake is worth 15 to 30", "words": "All fresh today."}
    for wording in WORDINGS[key]:
        bid = reader.read(wording.format_map(slots), "seller").bid
        assert not (bid.type == "AcceptOffer" and bid.price), wording


@pytest.mark.parametrize(
    ("good", "unit", "amount", "words"),
    [
        ("egg", "each", "1", "1 egg"),
        ("egg", "each", "20", "20 eggs"),
        ("flour", "cup", "2.50", "2.5 cups of flour"),
        ("flour", "cup", "0.333333", "1/3 cup of flour"),
        ("flour", "cup", "2.666667", "2 2/3 cups of flour"),
        ("flour", "cup", "0.422675", "0.422675 cups of flour"),
        ("flour", "cup", "0.000001", "0.000001 cups of flour"),
        ("blueberry", "packet", "1", "1 packet of blueberries"),
        ("loaf", "each", "2", "2 loaves"),
        ("bar_of_soap", "each", "3", "3 bars of soap"),
        ("parsley", "bunch", "2", "2 bunches of parsley"),
        ("tomato", "kg", "2", "2 kg of tomatoes"),
        ("nails", "boxes", "1", "1 box of nails"),
    ],
)
def test_units_and_plurals(good, unit, amount, words):
    assert phrasing.describe({good: Decimal(amount)}, {good: unit}) == words


def test_money():
    assert [phrasing.money(Decimal("1200.5"), unit) for unit in ("USD", "CHF")] == [
        "$1,200.50",
        "1,200.50 CHF",
    ]
