"""Reads dishes, with their counts and flavours: "2 batches of blueberry pancakes"."""

from collections.abc import Iterator
from decimal import ROUND_CEILING, Decimal

from nlu.commands import Dish, Verb
from nlu.grammar import topics
from nlu.grammar.verbs import Account
from nlu.grammar.words import DESCRIPTIONS, EVERYDAY, MARKS, NUMBERS, OWNING, word_class
from nlu.reading import MAX_AMOUNT
from nlu.tokens import ONE

_HELPINGS = word_class("helping")
_BEFORE_DISH = DESCRIPTIONS | _HELPINGS | word_class("before_dish")
_FOR_THEM = (["need", "them"], ["it", "is"], ["they", "are"], ["that", "is"])
_PURPOSES = word_class("purpose")


def find_dishes(account: Account) -> Iterator[Dish]:
    tags, last = account.tags, None
    for at, tag in enumerate(tags):
        unnamed = tag in _HELPINGS and "RECIPE" not in (*tags[at - 1 : at + 1], *_after_helping(at, account))
        if (tag != "RECIPE" and not unnamed) or (last and tags[at - 1] in ("per", "each")):
            continue
        count, flavour, start = _dish_lead(at, account)
        if tags[at + 1] in ("x", "times", ":") and tags[at + 2] in NUMBERS:
            count = account.tokens[at + 2].value
            account.used.add(at + 2)
        if unnamed and last and (last.count is None or tags[start - 1] in ("x", "times", ":")):
            last.count = count  # "pancakes, 3 batches"
            continue
        clause = account.evidence.clause_at[at]
        general = tags[start] in ("a", "an") or (clause.question and clause.topic in topics.KNOWLEDGE)
        verb, factor = account.verb_at(
            at, clause.topic in topics.PRICING or (count is not None and not general)
        )
        name = None if unnamed else account.tokens[at].name
        known = tags[start - 1] in OWNING and count is None
        purpose = tags[start - 1 - (tags[start - 1] in OWNING)] in _PURPOSES or (known and verb is Verb.ADD)
        aside = known or tags[start - 1] in ("making", "baking") or tags[start - 3 : start - 1] in _FOR_THEM
        last = Dish(
            verb or Verb.ORDER,
            name,
            factor or count,
            flavour,
            purpose,
            at in account.taken,
            aside,
            **account.evidence.place(start, at + 1),
        )
        if verb is None:
            account.mentioned[at] = last
        else:
            yield from _elided_dish(last, start, account)
            yield last


def _after_helping(at: int, account: Account) -> list[str]:
    """The words of "batches of blueberry pancakes" after the first."""
    end = at + 1
    while account.tags[end] in _BEFORE_DISH or (
        account.tags[end] in OWNING and account.tags[end - 1] == "of"
    ):
        end += 1
    return account.tags[at + 1 : end + 1]


def _dish_lead(at: int, account: Account) -> tuple[Decimal | None, str | None, int]:
    """The count and the flavour in "2 big batches of blueberry pancakes", and where they start."""
    tags, start, flavour = account.tags, at, None
    while (
        tags[start - 1] in _BEFORE_DISH
        or (start == at and _is_adjective(tags[start - 1]))
        or (tags[start - 1] in OWNING and tags[start - 2] == "of")
    ):
        start -= 1
        if tags[start] == "flavoured" and account.tokens[start].name in account.stock.base_units:
            flavour = account.tokens[start].name
    account.used.update(range(start, at + 1))
    if tags[start - 1] in ("a", "an", "another"):
        return ONE, flavour, start - 1
    pairs = tags[start - 1] == "MEASURE" and tags[start] == "of" and account.tokens[start - 1].unit == "pair"
    if pairs:
        account.used.add(start - 1)
        return 2 * account.tokens[start - 1].value, flavour, start - 1
    if tags[start - 1] not in (*NUMBERS, "half") or account.tokens[start - 1].value > MAX_AMOUNT:
        return None, flavour, start
    account.used.add(start - 1)
    return account.tokens[start - 1].value.to_integral_value(ROUND_CEILING), flavour, start - 1


def _elided_dish(dish: Dish, start: int, account: Account) -> Iterator[Dish]:
    """The first cake of "one chocolate and one vanilla cake"."""
    for item in account.evidence.outline.items:
        if dish.flavour and item.at == start - 2 and item.count and not item.unit:
            account.used.add(item.at)
            yield Dish(
                dish.verb, dish.name, item.count, item.good, **account.evidence.place(item.at, item.at + 1)
            )


def _is_adjective(tag: str) -> bool:
    return tag.islower() and tag not in EVERYDAY and tag not in MARKS
