"""Runs the examples that stand beside the grammar's rules."""

import tomllib
from decimal import Decimal
from pathlib import Path

import pytest

from nlu import grammar
from nlu.commands import Agree, Amount, Edit, Goods, Modifier, Name, NameUse, Price, Say, Verb
from nlu.grammar.notation import Notation
from nlu.grammar.numbers import DIGIT_WORDS, TEENS, TENS, small_cardinal
from nlu.grammar.rules import grammar_of
from nlu.lexicon import shipped_lexicon
from nlu.reading import BidType, PriceRole

GRAMMAR = grammar_of(shipped_lexicon())
RULES, HOMOPHONES = GRAMMAR.rules, GRAMMAR.homophones
AMOUNTS = tomllib.loads((Path(grammar.__file__).parent / "amount_examples.toml").read_text(encoding="utf-8"))


def is_type(*types):
    return lambda reading: reading.bid.type in types


def has_price(role):
    return lambda reading: any(price.role is role for price in reading.prices)


def not_accepted(reading):
    return reading.bid.type is not BidType.ACCEPT_OFFER


def has(kind, fits):
    return lambda reading: any(isinstance(each, kind) and fits(each) for each in reading.commands)


REQUESTED = is_type(BidType.BUY_REQUEST, BidType.SELL_REQUEST)
# What each signal must bring about in its rule's examples, and must not in its near misses.
EFFECTS = {
    **dict.fromkeys(["commit", "consent", "approval", "courtesy"], is_type(BidType.ACCEPT_OFFER)),
    **dict.fromkeys(Modifier, not_accepted),
    **{verb: has(Edit, lambda edit, verb=verb: edit.verb is verb) for verb in Verb},
    **{use: has(Name, lambda name, use=use: name.use is use) for use in NameUse},
    "turn": is_type(BidType.ACCEPT_OFFER),
    "taking": has(Goods | Amount, lambda edit: edit.taken),
    "as_much": has(Goods, lambda edit: edit.same_amount),
    "pointer": has(Amount, lambda amount: amount.place),
    "that_price": has(Agree, lambda agree: agree.that_price),
    "terms": has(Price, lambda price: not price.modifiers),
    "share": has(Price, lambda price: price.share),
    "clause": has(Say, lambda say: say.clause > 0),
    **dict.fromkeys(["refusal", "complaint", "no", "unwanted"], is_type(BidType.REJECT_OFFER)),
    **dict.fromkeys(["request", "enquiry", "haggle"], REQUESTED),
    **dict.fromkeys(["notice", "greeting"], is_type(BidType.INFORMATION)),
    **dict.fromkeys(["priced", "proposed", "limit", "agreed", "total"], has_price(PriceRole.PROPOSED)),
    **{role.value: has_price(role) for role in PriceRole},
    "side_cost": has_price(PriceRole.QUOTED),
    "scorned": has_price(PriceRole.REFUSED),
    "accepting": lambda reading: reading.hedged,
    "removed": lambda reading: any(good.negated for good in reading.goods),
    "aside": lambda reading: not reading.goods,
    "count": lambda reading: all("$" in reading.text[price.start] for price in reading.prices),
    **dict.fromkeys(
        ["correction", "addition", "still_wanted"], lambda reading: len(reading.bid.quantity) == 1
    ),
}


def spellings(table):
    return [(value, text) for value, texts in AMOUNTS[table].items() for text in texts]


def values(reading, entity):
    return [(found.numeric_value, found.unit) for found in reading.entities if found.entity == entity]


@pytest.mark.parametrize("rule", RULES.rules, ids=lambda rule: rule.heading)
def test_a_rule_reads_its_examples_and_not_its_near_misses(reader, rule):
    effect = has(Say, lambda say: say.topic == rule.says) if rule.signal == "topic" else EFFECTS[rule.signal]
    assert rule.examples
    for text in rule.examples:
        reading = reader.read(text, rule.role or "buyer")
        assert rule.heading in reading.rules, text
        assert effect(reading), text
    for text in rule.near_misses:
        assert not effect(reader.read(text, rule.role or "buyer")), text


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
