"""Runs the examples that stand beside the grammar's rules."""

import tomllib
from decimal import Decimal
from pathlib import Path

import pytest

from nlu import amounts
from nlu.amounts.numbers import DIGIT_WORDS, TEENS, TENS, small_cardinal
from nlu.commands import Agree, Modifier, Price
from nlu.grammar.notation import Notation
from nlu.grammar.rules import grammar_of
from nlu.lexicon.loading import shipped_lexicon
from nlu.reading import BidType, ReadBy
from nlu.scene import Question, Scene

GRAMMAR = grammar_of(shipped_lexicon())
RULES, HOMOPHONES = GRAMMAR.rules, GRAMMAR.homophones
AMOUNTS = tomllib.loads((Path(amounts.__file__).parent / "examples.toml").read_text(encoding="utf-8"))


def is_type(*types):
    return lambda reading: reading.bid.type in types


def read_strictly(*types):
    return lambda reading: reading.read_by is ReadBy.GRAMMAR and reading.bid.type in types


def is_firm(command):
    return isinstance(command, Agree | Price) and not command.modifiers


# What each signal must bring about in its rule's examples, and must not in its near misses.
EFFECTS = {
    "plain_yes": read_strictly(BidType.ACCEPT_OFFER),
    "plain_order": read_strictly(BidType.BUY_OFFER, BidType.BUY_REQUEST),
    "plain_addition": read_strictly(BidType.BUY_REQUEST),
    "plain_amounts": read_strictly(BidType.BUY_REQUEST),
    **dict.fromkeys(["courtesy", "turn"], is_type(BidType.ACCEPT_OFFER)),
    **dict.fromkeys(Modifier, lambda reading: not any(map(is_firm, reading.commands))),
    "that_price": lambda reading: any(agree.that_price for agree in Agree.among(reading.commands)),
}


def spellings(table):
    return [(value, text) for value, texts in AMOUNTS[table].items() for text in texts]


def values(reading, entity):
    return [(found.numeric_value, found.unit) for found in reading.entities if found.entity == entity]


@pytest.mark.parametrize("rule", RULES.rules, ids=lambda rule: rule.heading)
def test_a_rule_reads_its_examples_and_not_its_near_misses(reader, rule):
    effect = EFFECTS[rule.signal]
    scene = Scene(asked=Question.AMOUNT, about=("egg", "milk")) if rule.signal == "plain_amounts" else None
    assert rule.examples
    for text in rule.examples:
        reading = reader.read(text, rule.role or "buyer", scene=scene)
        assert rule.heading in reading.rules, text
        assert effect(reading), text
    for text in rule.near_misses:
        assert not effect(reader.read(text, rule.role or "buyer", scene=scene)), text


@pytest.mark.parametrize("rule", HOMOPHONES.rules, ids=lambda rule: rule.heading)
def test_a_homophone_is_mended_only_in_its_context(reader, rule):
    def gained(text):
        return reader.read(text).plain_text.split().count(rule.signal) > text.lower().split().count(
            rule.signal
        )

    assert all(map(gained, rule.examples))
    assert not any(map(gained, rule.near_misses))


@pytest.mark.parametrize(("value", "text"), spellings("numbers"))
def test_numbers(reader, value, text):
    assert values(reader.read(text), "sys-number") == [(Decimal(value), None)]


@pytest.mark.parametrize(("value", "text"), spellings("money"))
def test_money(reader, value, text):
    amount, currency = value.split()
    assert values(reader.read(text), "sys-currency") == [(Decimal(amount), currency)]


@pytest.mark.parametrize(("cups", "text"), spellings("measures"))
def test_measures(reader, cups, text):
    assert reader.read(f"{text} milk").bid.quantity == {"milk": Decimal(cups)}


@pytest.mark.parametrize(
    ("entity", "text"),
    [("sys-number", text) for text in AMOUNTS["no_number"]]
    + [("sys-currency", text) for text in AMOUNTS["no_money"]],
)
def test_what_is_no_amount(reader, entity, text):
    assert values(reader.read(text), entity) == []


def below_hundred():
    compounds = [f"{ten} {digit}".removesuffix(" zero") for ten in TENS for digit in DIGIT_WORDS]
    return [*DIGIT_WORDS, *TEENS, *compounds]


def test_word2number_gets_right_every_phrase_that_it_is_given():
    assert [small_cardinal(words) for words in below_hundred()] == list(range(100))


def test_every_cardinal_below_a_thousand_and_a_spread_above(reader):
    small = below_hundred()

    def spell(number):
        for size, name in ((1000, "thousand"), (100, "hundred")):
            if number >= size:
                rest = f" and {spell(number % size)}" if number % size else ""
                return f"{spell(number // size)} {name}{rest}"
        return small[number]

    for number in [*range(1, 1000), *range(1000, 1_000_000, 4999)]:
        assert reader.read(f"{spell(number)} eggs").bid.quantity == {"egg": number}


def test_the_index_of_a_pattern_lists_every_way_that_it_can_start():
    notation = Notation({"mark": "'.'"})
    pattern = notation.compile("-x (a | b c)? d+ | e _")
    words = {letter: word for word, letter in notation.alphabet.items()}
    starts = {"".join(words.get(letter, "_") for letter in start) for start in pattern.starts}
    assert starts == {"ad", "bc", "d", "dd", "e_"}
