"""Numbers and currencies to MONEY tokens, and spoken prices to one NUMBER. See examples.toml."""

import re
from decimal import Decimal
from functools import partial

from nlu.amounts.numbers import Found
from nlu.lexicon.glossary import Glossary
from nlu.words.classes import AFTER_PRICE, is_descriptive
from nlu.words.tokens import ONE, Joined, Token, joined, rewrite

DEFAULT_CURRENCY = "USD"
COINS = {"nickel": Decimal("0.05"), "dime": Decimal("0.1"), "fiver": Decimal(5), "tenner": Decimal(10)}
_NOTES = ("fiver", "tenner")  # which are money even when nothing counts them
_STARTERS = frozenset({"NUMBER", "CURRENCY", "TIME", "SUM", "a", "an", "another", *_NOTES})
_COIN_WORDS = frozenset({"SUM", *COINS, *(f"{coin}s" for coin in COINS)})
_BEFORE_CURRENCY = ("more", "extra", "single", "whole", "measly")
_AFTER_NUMBER = frozenset({"CURRENCY", "CENTS", "UNIT", "NUMBER", "a", "of", "oh", "o", *_BEFORE_CURRENCY})
_AFTER_SPOKEN = AFTER_PRICE | {"CURRENCY", "CENTS"}
_GOODS = ("GOOD", "UNSOLD")
_AFTER_CENTS = (".", "?", ",", "for", "please")
_THOUSANDS = re.compile(r"\d{3}(?:[.,]\d\d)?")
_DOTTED_THOUSANDS = re.compile(r"[1-9]\d{0,2}\.\d{3}")
_DECIMAL_COMMA = frozenset({"EUR", "SEK", "NOK", "DKK", "PLN", "CZK", "HUF", "TRY", "BRL"})

_Money = tuple[Decimal, int, str] | None


def _is_cents(token: Token) -> bool:
    return token.tag == "NUMBER" and token.form in ("digits", "words") and token.value in range(1, 100)


def _weighs_a_good(tokens: list[Token], at: int) -> bool:
    """Whether the "pounds" or "c" at this position measures something, rather than being money."""
    after = at + 1
    while is_descriptive(tokens[after]) or tokens[after].tag in ("more", "each"):
        after += 1
    if tokens[after].tag == ")" and any(token.tag in (*_GOODS, "UNIT") for token in tokens[at - 5 : at - 2]):
        return True
    if tokens[after].tag in ("of", "UNIT", *_GOODS) or tokens[at - 2].tag in (
        "MONEY",
        "NUMBER",
        "CURRENCY",
        "CENTS",
    ):
        return True
    if tokens[at + 1].tag == "and" and tokens[at + 2].form == "fraction" and tokens[at + 3].tag == "of":
        return True
    if tokens[at + 1].tag == "NUMBER" and tokens[at + 2].tag == "UNIT":
        return True
    if tokens[at - 2].tag == tokens[at + 1].tag == "." and not tokens[at - 2].text and tokens[at].text != "c":
        # "2 pounds" and nothing else answers "how much?" more often than it bids in sterling.
        return True
    good = at - 2 - (tokens[at - 2].tag in (":", "-", ",", "(", "=", "x"))
    return tokens[good].tag in _GOODS and tokens[good - 1].tag not in ("NUMBER", "UNIT", "of")


def _currency_after(tokens: list[Token], at: int, glossary: Glossary) -> tuple[str, bool] | None:
    """The currency that follows a number, and whether it is named by its hundredths."""
    token = tokens[at]
    if token.tag == "CURRENCY":
        # In "eggs 3 $5" the sign belongs to the number that it touches.
        following = tokens[at + 1]
        taken = (
            following.tag == "NUMBER" and token.end == following.start and tokens[at - 1].end < token.start
        )
        return None if taken else (token.name, False)
    if token.tag == "CENTS":
        return (token.name, True) if token.text != "p" or tokens[at - 1].value < 100 else None
    if token.tag == "UNIT" and token.text in glossary.unit_currencies and not _weighs_a_good(tokens, at):
        return glossary.unit_currencies[token.text], False
    if token.text == "c" and tokens[at - 1].value >= 5 and not _weighs_a_good(tokens, at):
        return DEFAULT_CURRENCY, True
    return None


def _with_cents(tokens: list[Token], value: Decimal, at: int, spelled_out: bool) -> tuple[Decimal, int]:
    """The "and fifty cents", "fifty" or "and a half" after whole dollars."""
    linked = tokens[at].tag in ("and", ",")
    number, following = tokens[at + linked], tokens[at + linked + 1]
    if value == int(value) and _is_cents(number):
        if following.tag == "CENTS":
            return value + number.value / 100, at + linked + 2
        unmarked = spelled_out and tokens[at].tag != "," and following.tag in AFTER_PRICE
        is_pronoun = number.text == "one" and not linked  # "the ten dollar one"
        if unmarked and not is_pronoun and (number.value >= 10 or following.tag in (".", "and")):
            return value + number.value / 100, at + linked + 1
    if spelled_out and tokens[at].tag == "and" and number.form == "fraction" and following.tag in AFTER_PRICE:
        return value + number.value, at + 2
    return value, at


def _spoken(tokens: list[Token], at: int) -> Found:
    """A price as it is said: "three twenty", "two oh five"."""
    whole = tokens[at]
    if whole.tag == "TIME":
        # Dictation software writes "three twenty" as a time of day.
        priced = tokens[at - 1].tag == "for" and tokens[at - 2].tag in _GOODS and tokens[at + 1].tag in ".?,"
        return (Decimal(whole.text.replace(":", ".")), at + 1) if priced else None
    oh = tokens[at + 1].tag in ("oh", "o")
    cents, end = tokens[at + 1 + oh], at + 2 + oh
    if not (_is_cents(cents) and _is_cents(whole)) or oh != (cents.value < 10):
        return None
    if cents.form == "digits" and (whole.form != "digits" or whole.value >= 20 or tokens[at - 1].tag == "x"):
        return None
    counted = end
    while cents.form == "words" and is_descriptive(tokens[counted]):
        counted += 1
    if tokens[counted].tag not in _AFTER_SPOKEN:
        return None
    is_a_stutter = cents.form == "words" and cents.value == whole.value
    return whole.value if is_a_stutter else whole.value + cents.value / 100, end


def _grouped(tokens: list[Token], at: int) -> tuple[Decimal, int]:
    """A sum with spaces between its thousands: "1 250"."""
    value, end = tokens[at].value, at + 1
    if tokens[at].text.isdigit() and value < 1000 and tokens[at - 1].tag not in (*_GOODS, "x"):
        while tokens[end].start == tokens[end - 1].end + 1 and _THOUSANDS.fullmatch(tokens[end].text):
            value, end = value * 1000 + tokens[end].value, end + 1
    return value, end


def _in_full(value: Decimal, number: Token, code: str) -> Decimal:
    """Where the comma marks decimals, "2.000" is two thousand."""
    return value * 1000 if code in _DECIMAL_COMMA and _DOTTED_THOUSANDS.fullmatch(number.text) else value


def _is_quarters(tokens: list[Token], at: int) -> bool:
    """Whether "a quarter" is the coin."""
    before, after = tokens[at - 1].tag, tokens[at + 1].tag
    priced = before in ("for", "at", "you", "pay", "offer") or after in (
        "each",
        "apiece",
        "per",
        "off",
        "for",
    )
    unit_follows = after in ("a", "an") and tokens[at - 2].tag not in _GOODS
    return (
        tokens[at].text.endswith(("quarter", "quarters"))
        and priced
        and after in AFTER_PRICE
        and not unit_follows
    )


def _sign_first(tokens: list[Token], at: int) -> _Money:
    sign = tokens[at]
    at += tokens[at + 1].text == "$" and sign.text.isalpha() and len(sign.text) <= 3  # "CAD$ 7"
    number = tokens[at + 1]
    if number.tag != "NUMBER" or number.form in ("dozen", "couple", "pronoun"):
        return None
    if len(sign.text) > 3 and sign.text.isalpha():
        return None
    value, end = _grouped(tokens, at + 1)
    if tokens[end].tag in ("UNIT", *_GOODS):
        value, end = number.value, at + 2
    value, end = _with_cents(tokens, _in_full(value, number, sign.name), end, spelled_out=False)
    cents = tokens[end + 1]
    if (
        tokens[end].text == "."
        and number.text.isdigit()
        and _is_cents(cents)
        and len(cents.text) == 2
        and tokens[end + 2].tag in _AFTER_CENTS
    ):
        return value + cents.value / 100, end + 2, sign.name  # "$4. 50"
    again = tokens[end]
    if again.tag == "CURRENCY" and (again.text.isalpha() or tokens[end + 1].tag != "NUMBER"):
        # "$5 CAD" is Canadian.
        return value, end + 1, again.name if sign.name == DEFAULT_CURRENCY else sign.name
    if again.tag == "CENTS" and end == at + 2:
        return value if value % 1 else value / 100, end + 1, sign.name
    return value, end, sign.name


def _number_first(tokens: list[Token], at: int, glossary: Glossary) -> _Money:
    first = tokens[at]
    spoken = _spoken(tokens, at) if first.tag in ("NUMBER", "TIME") else None
    if first.tag == "TIME" and not spoken:
        return None
    value, end = spoken or (_grouped(tokens, at) if first.tag == "NUMBER" else (ONE, at + 1))
    after = end
    if first.form in ("fraction", "couple"):
        after += tokens[after].tag == "of"
        after += tokens[after].tag == "a"
    after += tokens[after].tag in _BEFORE_CURRENCY
    if tokens[after].tag == "SUM":
        named = glossary.lexicon.sums[tokens[after].name]
        return value * named.value, after + 1, named.currency
    if coin := COINS.get(tokens[after].tag.removesuffix("s")):
        return value * coin, after + 1, DEFAULT_CURRENCY
    currency = _currency_after(tokens, after, glossary)
    if not currency or (first.tag != "NUMBER" and not tokens[after].text[-1].isalpha()):
        return (value, end, "") if spoken else None
    code, hundredths = currency
    if hundredths:
        # ".50 cents" means fifty of them, as does "a quarter" alone.
        return value if spoken or first.text.startswith((".", "0.")) else value / 100, after + 1, code
    value, end = _with_cents(tokens, _in_full(value, first, code), after + 1, spelled_out=not spoken)
    if tokens[end].tag == "CURRENCY" and tokens[end + 1].tag != "NUMBER":
        return value, end + 1, tokens[end].name if code == DEFAULT_CURRENCY else code
    return value, end, code


def _money_token(glossary: Glossary, tokens: list[Token], at: int) -> Joined:
    token = tokens[at]
    if token.tag == "CURRENCY":
        found = _sign_first(tokens, at)
    elif token.tag == "SUM":
        found = glossary.lexicon.sums[token.name].value, at + 1, glossary.lexicon.sums[token.name].currency
    elif token.tag in _NOTES:
        found = COINS[token.tag], at + 1, DEFAULT_CURRENCY
    elif token.form == "fraction" and _is_quarters(tokens, at):
        found = token.value, at + 1, DEFAULT_CURRENCY
    elif token.tag == "TIME" or tokens[at + 1].tag in _AFTER_NUMBER or tokens[at + 1].tag in _COIN_WORDS:
        found = _number_first(tokens, at, glossary)
    else:
        return None
    if not found:
        return None
    value, end, code = found
    return joined("MONEY" if code else "NUMBER", tokens[at:end], code, value, "" if code else "spoken"), end


def join_money(tokens: list[Token], glossary: Glossary) -> list[Token]:
    """Padded tokens, with each amount of money joined into one."""
    return rewrite(tokens, _STARTERS, partial(_money_token, glossary))
