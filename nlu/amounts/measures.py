"""Numbers and units to MEASURE tokens, and the "each" or "a cup" that makes a price a per-unit one."""

from dataclasses import replace
from decimal import Decimal
from functools import partial

from nlu.lexicon.glossary import EACH, Glossary
from nlu.words.classes import DESCRIPTIONS, is_descriptive
from nlu.words.tokens import MARGIN, ONE, Joined, Token, joined, rewrite

DOZEN = "dozen"
ARTICLES = ("a", "an", "another")
_COUNTS = frozenset({"NUMBER", *ARTICLES})
_BEFORE_UNIT = DESCRIPTIONS | {
    "more",
    "further",
    "less",
    "fewer",
    "x",
    "scant",
    "generous",
    "rounded",
    "packed",
}
_SIGNS = {"and": 1, "plus": 1, "minus": -1, "less": -1}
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
    names_a_ware = following.tag in (*_GOODS, "RECIPE")
    return (EACH, at + 1) if names_a_ware or (word == "per" and not following.tag.isalpha()) else None


def _holds(token: Token) -> bool:
    """Whether this word after a measure names what it comes in, as in "a 4-ounce bar"."""
    return token.tag == "UNIT" or token.tag in ("piece", "pieces", "chunk")


def _measured(parts: list[Token], value: Decimal, unit: str, restated: Token | None = None) -> Token:
    measure = joined("MEASURE", parts, value=value)
    measure.unit, measure.restated = unit, restated
    return measure


def _simple_measure(tokens: list[Token], at: int) -> tuple[Decimal, str, int] | None:
    first = tokens[at]
    if first.tag not in _COUNTS:
        return None
    value, end = first.value if first.tag == "NUMBER" else ONE, at + 1
    if first.form in ("fraction", "couple", "dozen"):
        end += tokens[end].tag == "of"
        end += tokens[end].tag in ("a", "an")
    while tokens[end].tag in _BEFORE_UNIT:
        end += 1
    end += is_descriptive(tokens[end]) and tokens[end + 1].tag == "UNIT" and tokens[end + 2].tag == "of"
    return (value, tokens[end].name, end + 1) if tokens[end].tag == "UNIT" else None


def _count_times_size(tokens: list[Token], at: int) -> Joined:
    """ "Two 4-ounce bars", "3 x 4 oz" and "3 (4 ounce) bars"."""
    count = tokens[at].value if tokens[at].tag == "NUMBER" else ONE
    link = tokens[at + 1].tag if tokens[at + 1].tag in ("x", "*", "(") else ""
    if not (size := _simple_measure(tokens, at + 1 + bool(link))) or tokens[at + 1].tag in ARTICLES:
        return None
    value, unit, end = size
    end += tokens[end].tag == "." and tokens[end + 1].tag == ")"
    end += tokens[end].tag == ")"
    holder = _measured(tokens[at : end + 1], count, tokens[end].name) if _holds(tokens[end]) else None
    if not (link or holder or tokens[at + 1].form == "fraction"):
        return None
    end += holder is not None
    return _measured(tokens[at:end], count * value, unit, holder), end


def _measure(tokens: list[Token], at: int, glossary: Glossary) -> Joined:
    if sized := _count_times_size(tokens, at):
        return sized
    if not (found := _simple_measure(tokens, at)):
        return None
    value, unit, end = found
    half, after = tokens[end + 1], tokens[end + 2]
    own_unit = tokens[end + 2 + (after.tag == "of")].tag in ("UNIT", "a", "an")
    if _holds(tokens[end]):
        end += 1
    elif tokens[end].tag == "and" and half.form == "fraction" and not own_unit:
        value, end = value + half.value, end + 2
    elif tokens[end].tag == "of" and half.tag == "NUMBER" and after.tag in _GOODS:
        return joined(
            "NUMBER", tokens[at : end + 2], value=value * half.value, form="words"
        ), end + 2  # "2 boxes of 6"
    elif tokens[at - 1].tag not in (*_GOODS, ":"):
        # "1 lb 4 oz", "a cup minus 2 tablespoons"
        sign = _SIGNS.get(tokens[end].tag, 0)
        more = _simple_measure(tokens, end + abs(sign))
        if more and (ratio := glossary.ratio(more[1], unit)) is not None and ratio < 1:
            value, end = value + more[0] * ratio * (sign or 1), more[2]
    restated, end = _restated(tokens, end)
    return _measured(tokens[at:end], value, unit, restated), end


def _restated(tokens: list[Token], at: int) -> tuple[Token | None, int]:
    """The "(240 g)" or "/240 g" after a measure, and the position after it."""
    start = at + 1 + (tokens[at + 1].tag in ("about", "around", "roughly"))
    if tokens[at].tag not in ("(", "/") or not (found := _simple_measure(tokens, start)):
        return None, at
    value, unit, end = found
    if tokens[at].tag == "(":
        inside = [token.tag for token in tokens[end : end + MARGIN]]
        if ")" not in inside or not {*inside[: inside.index(")")]}.isdisjoint(_GOODS):
            return None, at
        end += inside.index(")") + 1
    return _measured(tokens[start:end], value, unit), end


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


def _measure_token(glossary: Glossary, tokens: list[Token], at: int) -> Joined:
    token, before = tokens[at], tokens[at - 1].tag
    if token.tag == "UNIT":
        return _single_unit(tokens, at)
    if token.text == "00" and tokens[at + 1].tag in _GOODS:
        return token.retagged("graded"), at + 1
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
        each_for = each_for or (before in ("x", "*", "times") and tokens[at - 2].tag in _GOODS)
        # "Per egg I pay 40 cents"
        fronted = next((n for n in range(at - 2, at - MARGIN, -1) if tokens[n].tag in ("per", "each")), 0)
        rate = _rate(tokens, fronted) if fronted and tokens[fronted - 1].tag in (".", ",") else None
        return (replace(token, unit=rate[0] if rate else EACH), at + 1) if each_for or rate else None
    if before == "at" and token.value > 1 and tokens[at + 1].tag == "for" and tokens[at + 2].tag == "MONEY":
        # "At 3 for a dollar"
        return replace(tokens[at + 2], value=tokens[at + 2].value / token.value, unit=EACH), at + 3
    return _measure(tokens, at, glossary)


def join_measures(tokens: list[Token], glossary: Glossary) -> list[Token]:
    """Padded tokens, copied where they change. A per-unit price keeps its tag and gains a `unit`."""
    return rewrite(tokens, _STARTERS, partial(_measure_token, glossary))
