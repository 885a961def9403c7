"""A line's commands, in a conversation written as in training/turns/README.md."""

import pytest

from nlu.commands import Agree, Goods, Say, Unexplained
from nlu.orders import edited
from nlu.reading import BidType, ReadBy
from training.network.turns import BAKERY, parse_label, parse_scene

QUOTED = "4 egg, 2 flour $6.50"


@pytest.fixture
def read(reader):
    return lambda text, after="": reader.read(text, "buyer", BAKERY.catalogue, parse_scene(after, BAKERY))


@pytest.mark.parametrize(
    ("after", "text", "commands"),
    [
        ("", "4 eggs for $5", ["Goods(order, egg, 4)", "Price(proposed, 5, USD, put forward)"]),
        (QUOTED, "3 cups of milk please", ["Start()", "Goods(order, milk, 3)"]),
        (QUOTED, "add 2 eggs", ["Goods(add, egg, 2)"]),
        (QUOTED, "Watson, deal", ["Agree(firm, whole)", "Address(us)", "Name(chosen, Watson)"]),
        (
            "asked egg, milk",
            "3 and a pint",
            ["Goods(add, egg, 3, inferred)", "Goods(add, milk, 2, inferred)"],
        ),
        (QUOTED, "how about 5.50?", ["Price(proposed, 5.50, put forward)"]),
    ],
)
def test_the_strict_grammar_reads_what_can_mean_nothing_else(read, after, text, commands):
    reading = read(text, after)
    assert ([str(each) for each in reading.commands], reading.read_by) == (commands, ReadBy.GRAMMAR)


@pytest.mark.parametrize(
    ("after", "text"),
    [
        (QUOTED, "6 eggs"),
        (QUOTED, "$6.50?"),
        (QUOTED, "$20"),
        (QUOTED, "deal?"),
        (QUOTED, "5"),
        (QUOTED, "4 eggs, she said"),
        (f"{QUOTED}; asked sugar", "2 cups of sugar"),
        (f"{QUOTED}; asked budget", "$3"),
        ("3 blueberry $4", "add a fourth packet of blueberries"),
        ("", "2 cups of milk and 2 cups of milk"),
    ],
)
def test_the_strict_grammar_leaves_the_rest_to_the_network(read, after, text):
    assert read(text, after).read_by is ReadBy.NETWORK


@pytest.mark.parametrize(
    ("after", "text", "label"),
    [
        (QUOTED, "2 more eggs and no flour", "6 egg"),
        (QUOTED, "double it", "8 egg, 4 flour"),
        (QUOTED, "and some sugar", "4 egg, 2 flour, ? sugar"),
        (f"{QUOTED}; asked milk", "a pint", "4 egg, 2 flour, 2 milk"),
        (f"{QUOTED}; lot 16 egg, 8 flour $22", "I'd rather have the big lot", "lot"),
        (f"{QUOTED}; before 3 egg", "put it back as it was", "before"),
        (f"{QUOTED}; tip 1 sugar", "good idea, add that", "4 egg, 2 flour, 1 sugar"),
        (f"{QUOTED}; guess 6 egg, 2 flour", "yes", "guess"),
        ("bought 2 cake/vanilla", "same again", "bought"),
        ("2 cake, no egg $15", "make it 3 cakes", "3 cake, no egg"),
        ("2 cake $20", "make one of them chocolate", "1 cake, 1 cake/chocolate"),
    ],
)
def test_references_are_settled_against_the_conversation(read, after, text, label):
    scene = parse_scene(after, BAKERY)
    right = parse_label(label, scene, BAKERY)
    assert edited(read(text, after).commands, scene) == (right.order, tuple(right.missing))


@pytest.mark.parametrize(
    "text",
    [
        "there's no way that I'll take it",
        "deal if they're fresh",
        "I doubt I'll buy the eggs",
        "tomorrow I'll take it",
        "I was about to say it's a deal",
        "my wife says it's a deal",
        "it's a deal, right?",
    ],
)
def test_a_yes_that_is_not_meant_is_none_or_has_a_modifier(read, text):
    assert all(agree.modifiers for agree in Agree.among(read(text, QUOTED).commands))


@pytest.mark.parametrize(
    "text", ["I wasn't sure, but it's a deal", "Deal. I'll bake tonight, if I have time"]
)
def test_a_modifier_ends_where_its_reach_does(read, text):
    (agree,) = Agree.among(read(text, QUOTED).commands)
    assert not agree.modifiers


def test_a_stray_number_beside_a_yes_is_unexplained(read):
    assert [each.kind for each in Unexplained.among(read("deal, I live at number 77", QUOTED).commands)] == [
        "number"
    ]


@pytest.mark.parametrize(
    "text",
    ["Four is right, I'll take it", "I'll take it, and come back for milk", "Only joking. I'll take it."],
)
def test_a_yes_is_not_held_up_by_words_that_leave_the_offer_as_it_is(read, text):
    commands = read(text, QUOTED).commands
    assert ([each.modifiers for each in Agree.among(commands)], Unexplained.among(commands)) == ([set()], [])


def test_a_message_may_have_two_topics(read):
    says = Say.among(read("Do you deliver, and how is my score worked out?").commands)
    assert {say.topic for say in says} == {"delivery", "scoring"}


def test_a_reading_is_read_again_only_in_another_conversation(reader):
    bare, scene = reader.read("2 more", catalogue=BAKERY.catalogue), parse_scene("4 egg $5", BAKERY)
    within = bare.within(scene)
    assert [str(each) for each in Goods.among(within.commands)] == ["Goods(add, egg, 2, inferred)"]
    assert within.within(scene) is within


def test_a_sellers_list_is_exact_however_long_and_leaves_out_its_tips(reader):
    goods = "12 eggs, 3 cups of flour, 1 cup of sugar, 7 cups of milk, 9 ounces of chocolate and 5 vanilla"
    text = f"How about {goods} for $41.25? Or take 24 eggs for $30.00. A cake also needs 2 blueberries."
    bid = reader.read(text, "seller").bid
    assert (bid.type, str(bid.price.value)) == (BidType.SELL_OFFER, "41.25")
    assert bid.quantity == {"egg": 12, "flour": 3, "sugar": 1, "milk": 7, "chocolate": 9, "vanilla": 5}
