"""Digits and number words to NUMBER tokens.

A token's `form` says how its number was given: "digits", "words", "fraction", "dozen", "couple",
or "pronoun" for a "one" that may stand for a thing. Each rule takes the tokens and a position, and returns
a value with the position after it. Examples are in examples.toml.
"""

import re
import unicodedata
from decimal import Decimal
from functools import cache

from word2number import w2n

from nlu.reading import MAX_AMOUNT
from nlu.words.tokens import ONE, ZERO, Joined, Token, joined, rewrite

Found = tuple[Decimal, int] | None

DIGIT_WORDS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
TEENS = (
    "ten", "eleven", "twelve", "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen",
    "nineteen",
)  # fmt: skip
TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
_SCALES = {"thousand": 1000, "k": 1000, "grand": 1000, "million": 10**6, "billion": 10**9}
_DOZENS = frozenset({"dozen", "dozens", "doz", "dz"})
_PARTS = {"half": 2, "third": 3, "quarter": 4, "fourth": 4, "fifth": 5, "sixth": 6, "eighth": 8, "tenth": 10}
_DENOMINATORS = _PARTS | {f"{part}s": size for part, size in _PARTS.items()} | {"halves": 2}
_MULTIPLIERS = _DOZENS | {"hundred", "thousand", "million", "billion", "grand"}
_SMALL = frozenset(DIGIT_WORDS + TEENS + TENS)
_BAKERS = frozenset({"baker", "bakers"})
NUMBER_WORDS = _SMALL | _MULTIPLIERS | frozenset(_DENOMINATORS) | {"couple"}
_STARTERS = NUMBER_WORDS | _BAKERS | {"DIGITS", "FRACTION", "a", "an", "point"}
_CONTINUERS = NUMBER_WORDS | _BAKERS | {"FRACTION", "brace", "gross", "and", "point", "k", "-", "/"}
_BEFORE_PRONOUN = frozenset({"the", "this", "that", "which", "no", "any", "every", "each", "another", "last"})
_MAX_DIGITS = 30
_LARGEST = Decimal(MAX_AMOUNT)


@cache
def small_cardinal(words: str) -> Decimal:
    """Zero to ninety-nine, well formed: all that word2number is trusted with."""
    return Decimal(w2n.word_to_num(words))


def _digits(text: str) -> Decimal:
    if len(text) > _MAX_DIGITS:
        return Decimal(MAX_AMOUNT + 1)
    if text.isdigit():
        return Decimal(text)
    text = text.rstrip("-").rstrip(",.").replace("'", "")
    whole, comma, rest = text.rpartition(",")
    if comma and len(rest) < 3:
        return Decimal(f"{whole.replace('.', '')}.{rest}")
    return Decimal(text.replace(",", "").replace(" ", ""))


def _below_hundred(tokens: list[Token], at: int) -> Found:
    tag = tokens[at].tag
    if tag == "DIGITS":
        return _digits(tokens[at].text), at + 1
    if tag not in _SMALL:
        return None
    last = at + 2 if tokens[at + 1].tag == "-" else at + 1
    if tag in TENS and tokens[last].tag in DIGIT_WORDS[1:]:
        return small_cardinal(f"{tag} {tokens[last].tag}"), last + 1
    return small_cardinal(tag), at + 1


def _multiplicand(tokens: list[Token], at: int) -> Found:
    """What may stand before "hundred" or "dozen": "two", "a", "a couple of", or nothing."""
    article = tokens[at].tag in ("a", "an")
    after = at + article
    if tokens[after].tag == "couple":
        return Decimal(2), after + 1 + (
            tokens[after + 1].tag == "of" and tokens[after + 2].tag in _MULTIPLIERS
        )
    if tokens[after].tag in _MULTIPLIERS and (tokens[after].tag != "grand" or article):
        vague = tokens[at - 1].tag in ("few", "several") or tokens[after].tag == "dozens"
        return None if vague or tokens[after + 1].tag == "total" else (ONE, after)
    return _below_hundred(tokens, at)


def _below_thousand(tokens: list[Token], at: int) -> Found:
    found = _multiplicand(tokens, at)
    if not found or tokens[found[1]].tag != "hundred":
        return found
    value, end = found[0] * 100, found[1] + 1
    rest = _below_hundred(tokens, end + (tokens[end].tag == "and"))
    if rest and 0 < rest[0] < 100 and tokens[rest[1]].tag not in {"hundred", *_DOZENS, *_DENOMINATORS}:
        return value + rest[0], rest[1]
    return value, end


def _cardinal(tokens: list[Token], at: int, below: int = 10**12) -> Found:
    found = _below_thousand(tokens, at)
    if not found:
        return None
    value, end = _decimals(tokens, *found)
    word = tokens[end].tag
    if not 0 < _SCALES.get(word, 0) < below:
        return value, end
    value, end = value * _SCALES[word], end + 1
    if word in ("k", "grand"):
        return value, end
    # A comma joins "one thousand, two hundred", but not "one thousand, two eggs".
    comma = tokens[end].tag == "," and tokens[end + 1].tag in _SMALL
    after = end + (comma or tokens[end].tag == "and")
    if tokens[after].tag in _SMALL or tokens[after].tag == "DIGITS":
        rest = _cardinal(tokens, after, _SCALES[word])
        fits = rest and rest[0] < _SCALES[word] and (rest[0] >= 100 if comma else rest[0] > 0)
        if rest and fits and tokens[rest[1]].tag not in {*_SCALES, *_DENOMINATORS}:
            return value + rest[0], rest[1]
    return _decimals(tokens, value, end)


def _decimals(tokens: list[Token], whole: Decimal, end: int) -> tuple[Decimal, int]:
    """The "point five", "point oh five" or "point twenty five" after a whole number."""
    if tokens[end].tag != "point":
        return whole, end
    digits, at = "", end + 1
    while len(digits) < 6:
        found = (ZERO, at + 1) if tokens[at].tag in ("oh", "o") else _below_hundred(tokens, at)
        if not found or (tokens[at].tag == "DIGITS" and not tokens[at].text.isdigit()):
            break
        digits += tokens[at].text[:_MAX_DIGITS] if tokens[at].tag == "DIGITS" else str(found[0])
        at = found[1]
    return (whole + Decimal(f"0.{digits}"), at) if digits else (whole, end)


def _fraction(tokens: list[Token], at: int) -> Found:
    token = tokens[at]
    if token.tag == "FRACTION":
        top, bottom = re.findall(r"\d+", unicodedata.normalize("NFKD", token.text))
        return (Decimal(top) / int(bottom), at + 1) if 0 < int(bottom) <= 16 >= int(top) else None
    if token.tag in ("half", "quarter"):
        return ONE / _PARTS[token.tag], at + 1
    found = (ONE, at + 1) if token.tag in ("a", "an") else _below_hundred(tokens, at)
    if not found:
        return None
    count, end = found[0], found[1] + (tokens[found[1]].tag == "-")
    size = _DENOMINATORS.get(tokens[end].tag, 0)
    return (count / size, end + 1) if count < size else None


def and_a_fraction(tokens: list[Token], at: int) -> Found:
    """The "and a half" after a number, a dozen, a unit or a currency."""
    found = _fraction(tokens, at + 1) if tokens[at].tag == "and" else None
    return found if found and found[0] < 1 and tokens[found[1]].tag not in ("a", "an") else None


def _mixed(tokens: list[Token], at: int) -> Found:
    if tokens[at].tag == "point":
        value, end = _decimals(tokens, ZERO, at)
        return (value, end) if end > at and tokens[at - 1].tag not in _BEFORE_PRONOUN else None
    if found := _fraction(tokens, at):
        value, end = found
        after = end + (tokens[end].tag == "of")
        after += tokens[after].tag == "a"
        word = tokens[after].tag
        if word in _SCALES or word == "hundred":
            return value * _SCALES.get(word, 100), after + 1
        return value, after if word in _DOZENS else end
    if not (found := _cardinal(tokens, at)):
        return None
    value, end = found
    after = end + (tokens[end].tag == "-" and tokens[end].end == tokens[end + 1].start)
    written = _fraction(tokens, after) if tokens[after].tag == "FRACTION" else None
    part = written or and_a_fraction(tokens, end)
    sized = part and tokens[part[1]].tag == tokens[part[1] + 1].tag == "UNIT"  # "two 1/2-cup scoops"
    if part and part[0] < 1 and value == int(value) and not sized:
        scale = _SCALES.get(tokens[part[1]].tag, 1)
        return (value + part[0]) * scale, part[1] + (scale > 1)
    return found


def _dozens(tokens: list[Token], count: Decimal, at: int) -> tuple[Decimal, int]:
    half = and_a_fraction(tokens, at + 1)
    if half and tokens[half[1]].tag != "UNIT":
        return (count + half[0]) * 12, half[1]
    return count * 12, at + 1


def _number(tokens: list[Token], at: int) -> tuple[Decimal, int, str] | None:
    first = tokens[at].tag
    after = at + (first in ("a", "an"))
    if tokens[after].tag in _BAKERS:
        after += 1 + (tokens[after + 1].tag == "'s")
        return (Decimal(13), after + 1, "dozen") if tokens[after].tag == "dozen" else None
    if tokens[after].tag in ("brace", "gross") and after > at:
        return Decimal(2 if tokens[after].tag == "brace" else 144), after + 1, "dozen"
    if not (found := _mixed(tokens, at)):
        return None
    value, end = found
    last = tokens[end - 1].tag
    if tokens[end].tag in _DOZENS:
        return *_dozens(tokens, value, end), "dozen"
    if last == "FRACTION" or last in _DENOMINATORS:
        return value, end, "fraction"
    if last == "one" and end == at + 1:
        described = tokens[at - 2].tag in ("the", "a") and tokens[at - 1].tag.islower()
        return value, end, "pronoun" if described or tokens[at - 1].tag in _BEFORE_PRONOUN else "words"
    return value, end, "couple" if last == "couple" else "digits" if first == "DIGITS" else "words"


def _number_token(tokens: list[Token], at: int) -> Joined:
    token, following = tokens[at], tokens[at + 1].tag
    if token.tag == "DIGITS" and following not in _CONTINUERS:
        found: tuple[Decimal, int, str] | None = _digits(token.text), at + 1, "digits"
    elif token.tag in ("a", "an") and following not in _CONTINUERS:
        return None
    else:
        found = _number(tokens, at)
    if not found:
        return None
    value, end, form = found
    negative = tokens[at - 1 - (tokens[at - 1].tag == "CURRENCY")].tag == "negative"
    tag = "NUMBER" if value <= _LARGEST and not negative else "UNREADABLE"
    return joined(tag, tokens[at:end], "", value, form), end + _afterthought(tokens, end, value)


def _afterthought(tokens: list[Token], at: int, value: Decimal) -> int:
    """How many tokens after a number add nothing to it: "5-ish", "5 or so", "twenty (20)"."""
    word = tokens[at].tag
    if word == "(" and (repeated := _below_hundred(tokens, at + 1)):
        return repeated[1] + 1 - at if repeated[0] == value and tokens[repeated[1]].tag == ")" else 0
    return 2 if word == "or" and tokens[at + 1].tag == "so" else int(word == "ish")


def join_numbers(tokens: list[Token]) -> list[Token]:
    """Padded tokens, with each number joined into one. One below zero or past the limit is UNREADABLE."""
    return rewrite(tokens, _STARTERS, _number_token)
