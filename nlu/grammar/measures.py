"""Numbers and units to MEASURE tokens, and the "each" or "a cup" that makes a price a per-unit one."""

from dataclasses import replace
from decimal import Decimal
from functools import partial

from nlu.grammar.rules import DESCRIPTIONS
from nlu.stock import EACH, Stock
from nlu.tokens import ONE, Joined, Token, joined, rewrite

DOZEN = "dozen"
ARTICLES = ("a", "an", "another")
_BEFORE_UNIT = DESCRIPTIONS | {"more", "x"}
_BEFORE_BARE_RATE = frozenset({"at", "@", "for", "pay", "you", "do", "about", "offer", "take", "say"})
_GRADES = {"NUMBER": ("%",), "grade": ("a", "aa", "b"), "GOOD": ("free",), "UNSOLD": ("free",)}
_STARTERS = frozenset({*_GRADES, "MONEY", "UNIT", *ARTICLES})
_GOODS = ("GOOD", "UNSOLD")
_GRADED = frozenset({"grade", *_GOODS})


def _rate(tokens: list[Token], at: int) -> tuple[str, int] | None:
    """The unit that the price before this position is for, and the position after it."""
    word, following = tokens[at].tag, tokens[at + 1]
    if word in ("each", "apiece") and following.tag not in ("UNIT", "of"):
        return EACH, at + 1
    if tokens[at].form == "dozen" and tokens[at].text.startswith("a "):
        return DOZEN, at + 1
    if word == "for" and following.tag in ("each", "every"):
        at, word, following = at + 1, "per", tokens[at + 2]
    if word not in ("per", "/", "a", "an", "each"):
        return None
    if following.tag == "UNIT":
        return following.name, at + 2
    if following.form == "dozen":
        return DOZEN, at + 2
    if following.tag in ("piece", "pop", "head", "each") or following.text == "one":
        return EACH, at + 2
    return (
        (EACH, at + 1) if following.tag in _GOODS or (word == "per" and not following.tag.isalpha()) else None
    )


def _holds(token: Token) -> bool:
    """Whether this word after a measure names what it comes in, as in "a 4-ounce bar"."""
    return token.tag == "UNIT" or token.tag in ("piece", "pieces", "chunk")


def _measure(tokens: list[Token], at: int, stock: Stock) -> tuple[Decimal, str, int] | None:
    first = tokens[at]
    value, end = first.value if first.tag == "NUMBER" else ONE, at + 1
    if first.form in ("fraction", "couple", "dozen"):
        end += tokens[end].tag == "of"
        end += tokens[end].tag in ("a", "an")
    while tokens[end].tag in _BEFORE_UNIT:
        end += 1
    if tokens[end].tag == "NUMBER" and tokens[end + 1].tag == "UNIT" and _holds(tokens[end + 2]):
        # "Two 4-ounce bars"
        return value * tokens[end].value, tokens[end + 1].name, end + 3
    if tokens[end].tag != "UNIT":
        return None
    unit, end = tokens[end].name, end + 1
    if _holds(tokens[end]):
        return value, unit, end + 1
    half, after = tokens[end + 1], tokens[end + 2]
    own_unit = tokens[end + 2 + (after.tag == "of")].tag in ("UNIT", "a", "an")
    if tokens[end].tag == "and" and half.form == "fraction" and not own_unit:
        return value + half.value, unit, end + 2
    # "1 lb 4 oz"
    more = end + (tokens[end].tag == "and")
    if (
        tokens[more].tag == "NUMBER"
        and tokens[more + 1].tag == "UNIT"
        and tokens[at - 1].tag not in (*_GOODS, ":")
    ):
        ratio = stock.ratio(tokens[more + 1].name, unit)
        if ratio is not None and ratio < 1:
            return value + tokens[more].value * ratio, unit, more + 2
    return value, unit, end


def _grade(tokens: list[Token], at: int) -> Joined:
    """Joins "2%", "grade A" or "sugar-free" before a good into one word, which gives no amount."""
    following = tokens[at + 2].tag
    if (following in _GOODS or following in DESCRIPTIONS) and following != "range":
        return joined("graded", tokens[at : at + 2]), at + 2
    return None


def _single_unit(tokens: list[Token], at: int) -> Joined:
    """The one teaspoon in "the teaspoon of vanilla"."""
    unit = tokens[at]
    if tokens[at - 1].tag == "the" and tokens[at + 1].tag == "of" and unit.text == unit.name:
        return replace(unit, tag="MEASURE", value=ONE, unit=unit.name), at + 1
    return None


def _is_lone_rate(tokens: list[Token], at: int) -> bool:
    """Whether it is the "12 each" of a message that has no goods for it to count."""
    return (
        tokens[at + 1].tag in ("each", "apiece")
        and tokens[at - 1].tag in (".", ",", "?", "ok", "no")
        and all(token.tag not in _GOODS for token in tokens)
    )


def _measure_token(stock: Stock, tokens: list[Token], at: int) -> Joined:
    token, before = tokens[at], tokens[at - 1].tag
    if token.tag == "UNIT":
        return _single_unit(tokens, at)
    if token.tag in _GRADED or tokens[at + 1].tag == "%":
        return _grade(tokens, at) if tokens[at + 1].tag in _GRADES.get(token.tag, ()) else None
    bare_price = (
        token.tag == "NUMBER"
        and token.form != "fraction"
        and (before in _BEFORE_BARE_RATE or token.value % 1 or _is_lone_rate(tokens, at))
    )
    if (token.tag == "MONEY" or bare_price) and (rate := _rate(tokens, at + 1)):
        return replace(token, unit=rate[0]), rate[1]
    if token.tag == "MONEY":
        each_for = before in ("for", "at") and tokens[at - 2].tag == "each" and tokens[at - 3].tag != "MONEY"
        return (replace(token, unit=EACH), at + 1) if each_for else None
    if before == "at" and token.value > 1 and tokens[at + 1].tag == "for" and tokens[at + 2].tag == "MONEY":
        # "At 3 for a dollar"
        return replace(tokens[at + 2], value=tokens[at + 2].value / token.value, unit=EACH), at + 3
    if not (found := _measure(tokens, at, stock)):
        return None
    measure = joined("MEASURE", tokens[at : found[2]], value=found[0])
    measure.unit = found[1]
    return measure, found[2]


def join_measures(tokens: list[Token], stock: Stock) -> list[Token]:
    """Padded tokens, copied where they change. A per-unit price keeps its tag and gains a `unit`."""
    return rewrite(tokens, _STARTERS, partial(_measure_token, stock))
