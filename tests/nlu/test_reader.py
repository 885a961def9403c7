import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from pathlib import Path

import pytest

from nlu import wire
from nlu.catalogue import Catalogue, Good
from nlu.commands import PriceRole
from nlu.reading import BidType, Money
from tests.known_failures import assert_all_known
from training.cases import read_cases
from training.evaluation import evaluate_cases

DATA = Path(__file__).parents[1] / "data"


def scored(reader, name):
    return evaluate_cases(reader, {DATA / name: read_cases(DATA / name)})


def spans(reading, entity):
    return [(reading.text[e.start : e.end], e.value) for e in reading.entities if e.entity == entity]


def test_every_reference_bid(reader):
    assert [miss.to_json() for miss in scored(reader, "bids.jsonl").misses] == []


@pytest.mark.slow
@pytest.mark.parametrize("name", sorted(path.name for path in DATA.glob("*.jsonl")))
def test_the_tuned_sets_fail_only_where_they_are_known_to(reader, name):
    misses = scored(reader, name).misses
    assert_all_known(f"{name}:{miss.case.line} read as {miss.bid.type}" for miss in misses)


@pytest.mark.parametrize(
    ("text", "quantity", "price"),
    [
        ("hundred and ten eggs", {"egg": 110}, None),
        ("a thousand and five blueberries", {"blueberry": 1005}, None),
        ("twohundred and six eggs", {"egg": 206}, None),
        ("one egg please", {"egg": 1}, None),
        ("I will take the second one", {}, None),
        ("two and a half cups of sugar", {"sugar": 2.5}, None),
        ("5eggs and 2cups of flour", {"egg": 5, "flour": 2}, None),
        ("4 eggs for$5", {"egg": 4}, 5),
        ("3 eggs for $4.50.", {"egg": 3}, 4.5),
        ("1/2 cup of milk and .5 cups of flour", {"milk": 0.5, "flour": 0.5}, None),
        ("more than six eggs", {"egg": 6}, None),
        ("1 egg for $16,777,217", {"egg": 1}, 16777217),
        ("4 eggs for 2.20 USD. These eggs are fresh.", {"egg": 4}, 2.2),
        ("3 Eggs and 2 cups  of milk", {"egg": 3, "milk": 2}, None),
        ("Celia,2 eggs", {"egg": 2}, None),
        ("2eggs,3milk:$2", {"egg": 2, "milk": 3}, 2),
        ("will your big super friend come for us", {}, None),
    ],
)
def test_known_traps(reader, text, quantity, price):
    bid = wire.bid(reader.read(text).bid)
    assert (bid.get("quantity", {}), bid.get("price", {}).get("value")) == (quantity, price)
    assert "missingAmounts" not in bid


def test_the_documented_classification_and_bid(reader):
    reading = reader.read("Celia I want to buy 5 eggs for $2")
    shape = wire.classification(reading)
    number = {"entity": "sys-number", "confidence": 1}
    assert shape["entities"] == [
        {"entity": "avatarName", "location": [0, 5], "value": "Celia", "confidence": 1},
        number | {"location": [20, 21], "value": "5", "metadata": {"numeric_value": 5}},
        {"entity": "good", "location": [22, 26], "value": "egg", "confidence": 1},
        {
            "entity": "sys-currency",
            "location": [31, 33],
            "value": "2",
            "confidence": 1,
            "metadata": {"numeric_value": 2, "unit": "USD"},
        },
        number | {"location": [32, 33], "value": "2", "metadata": {"numeric_value": 2}},
    ]
    assert shape["intents"][0]["intent"] == "Offer"
    assert {intent["intent"] for intent in shape["intents"]} == {
        "Offer",
        "AcceptOffer",
        "RejectOffer",
        "Information",
    }
    assert shape["generic"][0]["response_type"] == "text"
    expected = '{"type": "BuyOffer", "price": {"value": 2, "unit": "USD"}, "quantity": {"egg": 5}}'
    assert json.dumps(wire.bid(reading.bid)) == expected


def test_extra_keys_appear_when_they_apply(reader):
    bid = wire.bid(reader.read("2 eggs, some milk, a pound of flour, 3 Bananas and 4 widgets").bid)
    assert bid == {
        "type": "BuyRequest",
        "quantity": {"egg": 2},
        "unknownGoods": ["Bananas", "widgets"],
        "missingAmounts": ["milk"],
        "unclearUnits": {"flour": "pound"},
    }


@pytest.mark.parametrize(
    "text",
    [
        "🥚🥚 3 cups of suger",
        "İİ ‘quoted’ 3 cups of suger",
        '<prosody rate="5">3</prosody> <b>cups of suger</b>',
        "i&apos;d   like\t3\u00a0cups of suger",
        "\ud800\0 cafe\u0301 3 cups of suger",
    ],
)
def test_locations_index_the_text_as_it_was_sent(reader, text):
    reading = reader.read(text)
    assert (spans(reading, "sys-number"), spans(reading, "good")) == (
        [("3", "3")],
        [("cups of suger", "sugar")],
    )


def test_values_keep_typed_decimals_and_gain_none(reader):
    reading = reader.read("48.0 USD, $1,234.56, twenty dollars or 20 cents")
    assert [value for _, value in spans(reading, "sys-currency")] == ["48.0", "1234.56", "20", "0.2"]


def test_gibberish_leaves_every_intent_under_watsons_floor(reader):
    reading = reader.read("asdf qwer")
    assert reading.bid.type is BidType.NOT_UNDERSTOOD
    assert 0 < reading.intents[0].confidence <= wire.CONFIDENCE_FLOOR


@pytest.mark.parametrize(
    "text", ["I can't accept that", "can't say no to that", "No. $3 and not a cent more."]
)
def test_the_top_intent_agrees_with_the_bid(reader, text):
    reading = reader.read(text)
    assert reading.intents[0].name == reading.bid.type.removeprefix("Buy")
    assert list(reading.intents) == sorted(reading.intents, key=lambda intent: -intent.confidence)


def test_every_sum_has_its_role(reader):
    reading = reader.read(
        "I have $30 in total. Celia wants $9, I can't pay 8, take a dollar off or I'll pay €6"
    )
    assert [(price.money.value, price.role) for price in reading.prices] == [
        (30, PriceRole.BUDGET),
        (9, PriceRole.QUOTED),
        (8, PriceRole.REFUSED),
        (1, PriceRole.LESS),
        (6, PriceRole.PROPOSED),
    ]
    assert reading.bid.price == Money(Decimal(6), "EUR")


def test_a_per_unit_price_with_nothing_to_multiply_is_no_total(reader):
    reading = reader.read("eggs at $3 a dozen")
    (price,) = reading.prices
    assert (price.per_unit, price.good, price.per_amount, reading.bid.price) == (True, "egg", 12, None)


def test_negated_goods_keep_their_amounts(reader):
    reading = reader.read("remove 2 eggs and give me 3 cups of milk instead of the sugar")
    mentions = [(good.good, good.amount, good.negated) for good in reading.goods]
    assert mentions == [("egg", 2, True), ("milk", 3, False), ("sugar", None, True)]


def test_a_count_of_cakes_is_neither_a_price_nor_an_unknown_good(reader):
    assert wire.bid(reader.read("enough for 3 cakes and 2 pancakes").bid) == {
        "type": "BuyRequest",
        "quantity": {},
    }


@pytest.mark.parametrize("text", ["I accept if you deliver", "should I accept?", "sounds good, let me think"])
def test_doubtful_agreement_is_hedged(reader, text):
    reading = reader.read(text)
    assert (reading.hedged, reading.bid.type) == (True, BidType.INFORMATION)


def test_a_catalogue_replaces_the_goods_and_adds_its_names(reader):
    catalogue = Catalogue((Good("Olive_Oil", "liters"), Good("Blueberries", "punnet")), ("Ada Baker",))
    reading = reader.read(
        "ada baker, 500ml of oil, 2 punnets of berries and 3 eggs, Celia", catalogue=catalogue
    )
    assert reading.bid.quantity == {"Olive_Oil": Decimal("0.5"), "Blueberries": 2}
    assert reading.bid.unknown_goods == ("eggs",)
    assert spans(reading, "avatarName") == [("ada baker", "Ada Baker"), ("Celia", "Celia")]
    assert reader.read("3 eggs and 2 litres of olive oil").bid.quantity == {"egg": 3}


def test_a_short_name_does_not_sell_another_kind(reader):
    bid = reader.read("2 liters of sunflower oil", catalogue=Catalogue((Good("olive oil", "liter"),))).bid
    assert (bid.quantity, bid.unknown_goods) == ({}, ("oil",))


def test_reading_adds_nothing_to_the_vocabulary(reader):
    before = len(list(reader.nlp.vocab)), len(reader.nlp.vocab.strings)
    for count in range(200):
        reader.read(f"zq{'x' * (count % 20)} {count}.5 eggs", catalogue=Catalogue((Good(f"thing{count}"),)))
    assert (len(list(reader.nlp.vocab)), len(reader.nlp.vocab.strings)) == before


def test_threads_can_share_a_reader(reader):
    with ThreadPoolExecutor(4) as pool:
        counts = pool.map(lambda count: reader.read(f"{count} eggs").bid.quantity["egg"], range(1, 300))
        assert list(counts) == list(range(1, 300))


def test_the_wire_shapes_load_without_spacy():
    code = "import sys, nlu.wire, nlu.catalogue, nlu.errors; sys.exit('spacy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], cwd=DATA.parents[1], check=False).returncode == 0


@pytest.mark.parametrize(
    ("text", "kind", "quantity"),
    [
        ("2 um cups of er milk", "BuyRequest", {"milk": 2}),
        ("one n a half cups of sugar", "BuyRequest", {"sugar": 1.5}),
        ("Your price is anything but fair", "RejectOffer", {}),
        ("I agree, the queue outside is endless", "Information", {}),
        ("I agree, the price is fair", "AcceptOffer", {}),
        ("I never said $12", "RejectOffer", {}),
    ],
)
def test_fillers_and_remarks_that_only_sound_like_a_yes(reader, text, kind, quantity):
    bid = reader.read(text).bid
    assert (bid.type, bid.quantity, bid.price) == (kind, quantity, None)
