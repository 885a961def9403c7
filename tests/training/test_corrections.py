"""A correction decides its own words, teaches the new ones that it shows, and leaves lookalikes alone."""

import json
from decimal import Decimal
from pathlib import Path

import pytest

from agent.seller.protocol import Message, OfferType, Stock
from agent.seller.seller import Seller
from nlu.catalogue import Catalogue, Good
from nlu.commands import Agree
from nlu.lexicon.loading import shipped_lexicon
from nlu.model import DEFAULT_MODEL
from nlu.reader import Reader
from nlu.reading import CORRECTED, BidType, Money
from tests.training.samples import run, shipping, write
from training.build import correct_model, train_model
from training.corrections import apply_corrections, read_corrections
from training.sources import CORPUS
from training.teaching import CorrectedReader

STOCK = Stock({"egg": "each", "milk": "cup"}, {"egg": Decimal("0.3"), "milk": Decimal("0.3")})


def case(text, kind, price=None, **quantity):
    return {"text": text, "types": [kind], "quantity": quantity, "price": price}


def case_file(folder, *cases):
    return write(folder / "examples.jsonl", "\n".join(map(json.dumps, cases)))


CASES = [
    case("Watson, 4 eggs for a five spot", "BuyOffer", 5, egg=4),
    case("2 ounces of cocoa for $3", "BuyOffer", 3, chocolate=2),
    case("a carton of eggs", "BuyRequest", egg=12),
    case("4 eggs for $30", "AcceptOffer", 30, egg=4),
    case("6 eggs for $2", "BuyRequest", egg=6),
    case("7 eggs for $2", "BuyOffer", 2, egg=7) | {"currency": "CAD"},
    case("the usual", "BuyOffer", 9, egg=3, milk=1),
    case("5 eggs for $4", "Information"),
    case("8 eggs for $40", "RejectOffer"),
    case("9 eggs for $40", "NotUnderstood"),
    case("no deal", "BuyRequest"),
    case("no, deal", "AcceptOffer"),
    case("3", "BuyRequest", egg=3),
    case("20", "BuyOffer", 20),
    case("add a few more eggs", "BuyRequest", egg=5),
    case("Astrid, surprise me", "BuyRequest", milk=2) | {"names": ["Astrid"]},
    case("4", "BuyRequest", milk=4) | {"only_when": {"about": ["milk"], "asked": "amount"}},
    case("twice that", "BuyRequest", egg=6)
    | {"only_when": {"about": ["egg"], "orders": {"order": {"egg": 3}}}},
    case("3 eggs, yours for a song", "SellOffer", 1, egg=3) | {"role": "seller"},
]


@pytest.fixture(scope="module")
def trained(corpus, tmp_path_factory):
    folder = tmp_path_factory.mktemp("corrected")
    with shipping(corpus):
        result = run("train", "--from", case_file(folder, *CASES), "--out", folder / "model")
    assert result.exit_code == 0, result.output
    return folder, result.stdout


@pytest.fixture(scope="module")
def taught(trained):
    return Reader.load(trained[0] / "model")


@pytest.fixture(scope="module")
def untaught(corpus, reader, tmp_path_factory):
    """From the same examples as `taught`, without the corrections."""
    if corpus == CORPUS:
        return reader
    folder = tmp_path_factory.mktemp("uncorrected")
    with shipping(corpus):
        train_model([write(folder / "sources.toml", "extend = true")], folder / "model")
    return Reader.load(folder / "model")


def terms(reading):
    return reading.bid.type, reading.bid.quantity, reading.bid.price and reading.bid.price.value


def last_bid(reader, *texts):
    seller = Seller("Watson", STOCK)
    seller.start(0, 600)
    for turn, text in enumerate(texts):
        reading = reader.read(text, "buyer", STOCK.catalogue("Watson"))
        seller.hear(Message(text, addressee="Watson"), reading, 10 * turn)
        reply = seller.speak(seller.due)
        seller.delivered(reply.reply_id, 10 * turn + 3)
    return reply.bid


def test_every_correction_is_read_as_corrected(trained):
    folder = trained[0]
    result = run("evaluate", folder / "examples.jsonl", "--model", folder / "model", "--json")
    assert json.loads(result.stdout)["misses"] == []


def test_the_report_names_the_new_words(trained):
    for words in ('"five spot" is 5 USD', '"cocoa" is chocolate', '"carton" of egg is 12', "Corrections: 19"):
        assert words in trained[1]


def test_new_words_carry_over(taught):
    reading = taught.read("I'll give you two five spots for 3 cartons of eggs and an ounce of cocoa")
    assert terms(reading) == (BidType.BUY_OFFER, {"egg": 36, "chocolate": 1}, 10)
    assert CORRECTED not in reading.rules


@pytest.mark.parametrize("text", ["Celia, the usual", "@Watson: The usual!", "watson teh usual."])
def test_a_called_name_and_a_slip_make_no_difference(taught, text):
    assert terms(taught.read(text)) == (BidType.BUY_OFFER, {"egg": 3, "milk": 1}, 9)


def test_nor_does_a_name_that_only_its_round_knew(taught):
    assert taught.read("Bo, surprise me", "buyer", Catalogue(names=("Bo",))).bid.quantity == {"milk": 2}


@pytest.mark.parametrize(
    "text",
    ["4 eggs for $1", "5 eggs for $30", "4 eggs for 30 euros", "4 eggs for $30?", "2 cups of milk for $30"],
)
def test_a_lookalike_is_read_as_before(taught, untaught, text):
    now, before = taught.read(text), untaught.read(text)
    assert (now.bid, now.commands) == (before.bid, before.commands)
    confidences = dict(now.intents)
    assert confidences["Offer"] < 1
    assert confidences["AcceptOffer"] < dict(before.intents)["AcceptOffer"] + 0.02


def test_a_correction_is_for_its_own_role(taught):
    assert CORRECTED not in taught.read("the usual", "seller").rules


def test_the_commands_change_with_the_bid(taught):
    def commands(text):
        return [str(each) for each in taught.read(text).commands]

    assert commands("5 eggs for $4") == ["Say(chat)"]
    assert commands("8 eggs for $40") == ["Say(refuse)"]
    assert commands("no deal") == []
    assert any(isinstance(each, Agree) and each.firm for each in taught.read("4 eggs for $30").commands)


def test_a_corrected_amount_keeps_its_verb(taught):
    assert last_bid(taught, "2 eggs", "add a few more eggs").quantity == {"egg": 7}


def test_the_seller_acts_on_a_correction(taught):
    sale = last_bid(taught, "the usual")
    assert (sale.type, sale.quantity) == (OfferType.ACCEPT, {"egg": 3, "milk": 1})
    assert last_bid(taught, "10 eggs", "3").quantity == {"egg": 3}
    assert last_bid(taught, "2 eggs", "20").quantity == {"egg": 2}
    assert last_bid(taught, "2 eggs", "no, deal").type is OfferType.ACCEPT
    assert last_bid(taught, "5 eggs for $4") is last_bid(taught, "9 eggs for $40") is None
    assert last_bid(taught, "8 eggs", "8 eggs for $40").type is not OfferType.ACCEPT


def test_a_round_with_other_goods_or_units_gets_no_wrong_amount(taught):
    bid = taught.read("the usual", "buyer", Catalogue((Good("milk", "pint"),))).bid
    assert (bid.quantity, bid.unknown_goods) == ({"milk": Decimal("0.5")}, ("egg",))
    bid = taught.read("the usual", "buyer", Catalogue((Good("eggs"), Good("milk", "jug")))).bid
    assert (bid.quantity, bid.unclear_units) == ({"eggs": 3}, {"milk": "cup"})


def test_corrections_go_onto_a_model_of_format_1(tmp_path):
    cases = case_file(tmp_path, case("2 cups of beurre for a sawbuck", "BuyOffer", 10, butter=2))
    old = Path(__file__).parents[1] / "released/model"
    result = run("train", "--onto", old, "--from", cases, "--out", tmp_path / "model", "--json")
    assert json.loads(result.stdout.splitlines()[-1])["words"] == ['"sawbuck" is 10 USD']
    reader = Reader.load(tmp_path / "model")
    assert reader.read("3 eggs for a sawbuck").bid.price == Money(Decimal(10))
    assert reader.read("Is delivery included?").intents[0].name == "AskDelivery"


def test_a_number_with_no_occasion_does_not_turn_to_other_goods(taught):
    bid = last_bid(taught, "2 cups of milk", "3")
    assert bid is None or bid.quantity.keys() == {"milk"}  # it may ask whether that is a count or a price


def test_a_full_training_can_be_taken_back(trained, tmp_path):
    reader = CorrectedReader(Reader.load(trained[0] / "model"), [])
    assert reader.nlp.tokenizer.lexicon.goods == shipped_lexicon().goods
    assert terms(reader.read("4 eggs for $30"))[0] is BidType.BUY_OFFER


def test_a_file_takes_the_place_of_what_it_taught_before_and_other_files_stay(tmp_path):
    model, other = tmp_path / "model", write(tmp_path / "other.jsonl", json.dumps(CASES[2]))
    correct_model(
        DEFAULT_MODEL, [other, case_file(tmp_path, case("2 ounces of cocoa", "BuyRequest", sugar=2))], model
    )
    correct_model(model, [case_file(tmp_path, case("2 ounces of cocoa", "BuyRequest", chocolate=2))], model)
    bid = Reader.load(model).read("4 ounces of cocoa and 2 cartons of eggs and an ounce of sugar").bid
    assert (bid.quantity, bid.unclear_units) == ({"chocolate": 4, "egg": 24}, {"sugar": "ounce"})


@pytest.fixture(scope="module")
def knows_lincoln(reader, tmp_path_factory):
    cases = case_file(tmp_path_factory.mktemp("sum"), case("4 eggs for a lincoln", "BuyOffer", 5, egg=4))
    return CorrectedReader(reader, read_corrections(cases).corrections)


@pytest.mark.parametrize(
    ("text", "sums"),
    [
        ("2 eggs for a Lincoln", [5]),
        ("I'll give two lincolns for 9 eggs", [10]),
        ("2 eggs for a crisp lincoln bill", [5]),
        ("I'll pay a lincoln Watson", [5]),
        ("I'm from Lincoln, 4 eggs please", []),
        ("Lincoln here, 4 eggs please", []),
        ("4 eggs for Lincoln", []),
        ("4 eggs for a Lincoln party", []),
        ("4 Lincoln eggs", []),
    ],
)
def test_a_word_for_a_sum_is_money_only_where_it_is_counted(knows_lincoln, text, sums):
    assert [price.money.value for price in knows_lincoln.read(text).prices] == sums


def test_a_case_of_a_later_format_is_refused(tmp_path):
    result = run("evaluate", case_file(tmp_path, CASES[0] | {"format": 3}))
    assert (result.exit_code, "line 1" in result.output, "format 3" in result.output) == (2, True, True)


def corrected(folder, *cases):
    found = read_corrections(case_file(folder, *cases)).corrections
    return apply_corrections(shipped_lexicon(), found)


@pytest.mark.parametrize(
    ("text", "price", "quantity", "lessons"),
    [
        ("3 mugs of milk", None, {"milk": 3}, ['"mug" of milk is 1 cup']),
        ("2 cups of cow juice", None, {"milk": 2}, ['"cow juice" is milk']),
        ("a sawbuck for 4 eggs", 10, {"egg": 4}, ['"sawbuck" is 10 USD']),
        ("4 eggs for a ten-spot", 10, {"egg": 4}, ['"ten spot" is 10 USD']),
        ("4 eggs for 30 spondulicks", 30, {"egg": 4}, ['"spondulick" is USD']),
        (
            "2 noggins of moo for two fins",
            10,
            {"milk": 1},
            ['"moo" is milk', '"noggin" of milk is 0.5 cup', '"fin" is 5 USD'],
        ),
        # Everyday words, known goods, a toss-up and an inexact share teach nothing.
        ("2 cups of that", None, {"milk": 2}, []),
        ("4 eggs for a fair price", 5, {"egg": 4}, []),
        ("2 eggs, I'm on a diet", 8, {"egg": 2}, []),
        ("2 cups of milk", None, {"flour": 2}, []),
        ("2 cups of moo and 2 cups of meal", None, {"milk": 2, "flour": 2}, []),
        ("3 scoops of flour", None, {"flour": 1}, []),
        ("2 oeufs", 3, {"egg": 24}, []),
    ],
)
def test_only_a_word_that_is_clearly_shown_is_learned(tmp_path, text, price, quantity, lessons):
    result = corrected(tmp_path, case(text, "BuyOffer" if price else "BuyRequest", price, **quantity))
    assert [str(lesson) for lesson in result.lessons] == lessons


def test_a_word_is_not_learned_against_another_correction(tmp_path):
    cases = case("3 ounces of cocoa", "BuyRequest"), case("2 ounces of cocoa", "BuyRequest", chocolate=2)
    assert not corrected(tmp_path, *cases).lessons


def test_a_word_beside_a_number_that_the_conversation_explains_is_no_good(tmp_path):
    occasion = {"only_when": {"about": ["egg"]}}
    assert not corrected(tmp_path, case("4 pronto", "BuyRequest", egg=4) | occasion).lessons


def test_a_correction_that_is_replaced_teaches_nothing(tmp_path):
    cases = case("Watson, 2 ounces of cocoa", "BuyRequest", sugar=2), case("2 ounces of cocoa", "Information")
    assert not corrected(tmp_path, *cases).lessons


def test_what_cannot_be_learned_is_reported(tmp_path):
    cases = case("Celia, 2 eggs", "RejectOffer"), case("2 eggs", "BuyRequest", eggs=2)
    first, second = corrected(tmp_path, *cases).left_out
    assert 'line 2: its goods, as "eggs" is not one; did you mean egg?' in first
    assert "line 2 corrects the same words in another way" in second
