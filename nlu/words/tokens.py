"""Text to plain lower-case tokens that remember where they stood in the text as it was sent."""

import html
import re
import unicodedata
from collections.abc import Callable, Container
from dataclasses import dataclass
from decimal import Decimal
from itertools import islice

from nlu.reading import MAX_TOKENS

ZERO = Decimal(0)
ONE = Decimal(1)
# The tag of the one token that stands for a text with more than MAX_TOKENS.
TOO_MANY = "TOO_MANY"


@dataclass(slots=True)
class Token:
    """A word or mark, or a run of them that a rule has joined into one thing.

    `tag` is what rules see: the word itself, or a kind in capitals such as NUMBER or GOOD.
    """

    tag: str
    text: str
    start: int
    end: int
    name: str = ""  # the canonical good, unit, seller or currency
    value: Decimal = ZERO
    form: str = ""  # how a number was said: see `nlu.amounts.numbers`
    unit: str = ""  # what a MEASURE is in, or a price is per
    restated: "Token | None" = None  # the same MEASURE in another unit: "2 cups (240 g)"

    def retagged(self, tag: str) -> "Token":
        return Token(tag, self.text, self.start, self.end, self.name, self.value, self.form, self.unit)


# Rules look a few tokens either way; this many full stops at each end spare them bounds checks.
MARGIN = 6
_EDGE = [Token(".", "", 0, 0)] * MARGIN


def padded(tokens: list[Token]) -> list[Token]:
    return _EDGE + tokens + _EDGE


def joined(tag: str, parts: list[Token], name: str = "", value: Decimal = ZERO, form: str = "") -> Token:
    text = parts[0].text if len(parts) == 1 else " ".join([part.text for part in parts])
    return Token(tag, text, parts[0].start, parts[-1].end, name, value, form)


Joined = tuple[Token, int] | None


def rewrite(
    tokens: list[Token], starters: Container[str], rule: Callable[[list[Token], int], Joined]
) -> list[Token]:
    """Tries a rule at each token that may start it. A rule gives a token and the position after its parts."""
    result: list[Token] = []
    done = 0
    for at, token in enumerate(tokens[MARGIN:-MARGIN], MARGIN):
        if token.tag in starters and at >= done and (found := rule(tokens, at)):
            result += tokens[done:at]
            result.append(found[0])
            done = found[1]
    return result + tokens[done:] if done else tokens


_FRACTION_SIGNS = "¼-¾⅐-⅞"
_LETTERS = rf"(?:[^\W\d_{_FRACTION_SIGNS}]|[\u0300-\u036f\xad])"
_TOKEN = re.compile(
    rf"""
    [ ]?(?:
    (?P<word> [a-z]++(?![^\0-\x7f]|'[a-z]) )
    | (?P<odd_word> {_LETTERS}++(?:'{_LETTERS}++)* )
    | (?P<CODE> \d++(?:st|nd|rd|th)\b | \d++(?P<by>[-/.])\d++(?:(?P=by)\d++)++(?!(?<=\.\d{{3}}),\d)
        | \d++(?:\.\d++)?e[-+]?\d++ | \d{{3}}-\d{{4}}\b )
    | (?P<TIME> \d\d?:\d\d\b )
    | (?P<FRACTION> (?:\d\d?/\d\d?|[1-3][ ]/[ ][2-48])(?![.,]?\d)(?:(?:th|rd)s?\b)? | [{_FRACTION_SIGNS}] )
    | (?P<DIGITS> [1-9]\d{{0,2}}(?:[ ]000)++(?!\d)
        | [1-9]\d{{0,2}}(?:(?:,\d\d)*,\d{{3}}|'\d{{3}})++(?!\d)(?:\.\d++)?
        | \d{{1,3}}(?:\.\d{{3}})++,\d\d?(?!\d) | \d++,\d\d?(?![\d/]|[.,]\d)
        | \d++[,.]-++(?![ ]?\d) | \d++(?:\.\d++)? | (?<![\w.])\.\d++ | (?<![^ ]),\d\d(?=[ ]?(?:€|eur)) )
    | (?P<stop> [.!?\n][.!?\s]*?(?=[^.!?\s]|(?<![\w.])\.\d|\Z) )
    | (?P<mark> (?P<sign>[^\s_"'`])(?P=sign)*+ )
    )
    """,
    re.VERBOSE,
)
# A minus sign, which after these words cannot be a dash in a list.
_NEGATIVE = re.compile(
    r"(?:(?<=for |pay |buy |you | me )|(?<=want |need |like |ffer )|(?<=[$€£]))-[$€£]?\.?\d"
)
_JOINERS = re.compile("[\u0300-\u036f\xad]")
_MARKUP = re.compile(r"</?[a-z][\w:-]*+(?:\s[^<>]{0,200}+)?/?>|&#?\w{2,8};|https?://\S+")
_LINE_BREAK_TAG = re.compile(r"</?(?:br|p|li|div|tr)\b")
_LIST_NUMBER = re.compile(r"^[ \t]*+\d\d?[.)](?=[ \t]+\S)|(?<![^ ])\d\)(?= )", re.MULTILINE)
_SMILEY = re.compile(r"(?<!\S)[:;=]-?[()dp/](?!\w)|<3\b(?! ?\w)")
_EITHER_NUMBER = re.compile(r"(?<=[a-z])\(e?s\)")
_FIGURES = ("DIGITS", "FRACTION")
_NO_SPOON = re.compile(r"[- ]shirt")
# A dot after one of these ends no sentence, unless a capital follows.
_ABBREVIATIONS = frozenset(
    {"doz", "dz", "ea", "lg", "lge", "med", "sm", "approx", "ozs", "tsp", "tbsp", "rs", "kr"}
)
_MARK_TAGS = {
    ";": ",",
    "|": ",",
    "•": ",",
    "·": ",",
    "&": "and",
    "+": "plus",
    "×": "x",
    "→": ":",
    ">": ":",
    "[": "(",
    "]": ")",
}
_LOOK_ALIKES = dict(
    zip("‘’‚‛′´ʼ“”„«»‐‑‒–—―−⁄…。、\u2028\u2029", "'''''''\"\"\"\"\"-------/..,\n\n", strict=True)
)


def _plain_character(character: str) -> str:
    """Exactly one character for one, so that offsets hold."""
    if character in _LOOK_ALIKES:
        return _LOOK_ALIKES[character]
    category = unicodedata.category(character)
    if category == "Nd":
        return str(unicodedata.digit(character))
    if (
        category[0] in "CZ"
        or category == "Me"
        or "\ufe00" <= character <= "\ufe0f"
        or "🏻" <= character <= "🏿"
    ):
        return character if character in "\n\xad" else " "
    if category == "No" or "가" <= character <= "힣":
        return character
    return unicodedata.normalize("NFKD", character)[0].lower()[0]


_NOT_PLAIN = re.compile(r"[^ -~\n]")


def _blank_markup(match: re.Match[str]) -> str:
    markup = match[0]
    if markup[0] == "&":
        # An escaped apostrophe is padded with soft hyphens, which join the halves of its word.
        character = _plain_character(html.unescape(markup)[:1] or " ")
        return character.ljust(len(markup), "\xad" if character == "'" else " ")
    return ("\n" if _LINE_BREAK_TAG.match(markup) else " ").ljust(len(markup))


def _blank(match: re.Match[str]) -> str:
    return ",".ljust(len(match[0]))


def _plain(text: str) -> str:
    if not (text.isascii() and text.isprintable()):
        text = _NOT_PLAIN.sub(lambda match: _plain_character(match[0]), text)
    plain = text.lower()
    if "<" in plain or "&" in plain or "://" in plain:
        plain = _MARKUP.sub(_blank_markup, plain)
    if ")" in plain or "\n" in plain:
        plain = _EITHER_NUMBER.sub(lambda match: " " * len(match[0]), plain)
        numbering = [marker.strip()[:-1] for marker in _LIST_NUMBER.findall(plain)]
        if numbering[:2] == ["1", "2"]:
            plain = _LIST_NUMBER.sub(_blank, plain)
    if ":" in plain or ";" in plain or "<" in plain or "=" in plain:
        plain = _SMILEY.sub(_blank, plain)
    return plain


def split(text: str) -> list[Token]:
    """Words, digits and marks. Markup, quotation marks and hyphens inside words are left out."""
    plain = _plain(text)
    tokens: list[Token] = []
    matches = _TOKEN.finditer(plain)
    for match in islice(matches, MAX_TOKENS):
        kind = match.lastgroup or ""
        start, end = match.span(kind)
        word = plain[start:end]
        if kind == "word":
            if word == "t" and tokens and tokens[-1].tag in _FIGURES and not _NO_SPOON.match(plain, end):
                word = "tbsp" if text[start] == "T" else "tsp"  # the one word whose capital matters
            tokens.append(Token(word, word, start, end))
        elif (
            word.rstrip() == "."
            and tokens
            and tokens[-1].text in _ABBREVIATIONS
            and not text[end : end + 1].isupper()
        ):
            continue
        elif kind == "stop":
            tag = "?" if "?" in word else "."
            tokens.append(Token(tag, tag if tag == "?" or word[0] == "\n" else word[0], start, end))
        elif kind == "mark":
            if word == "-" and _NEGATIVE.match(plain, start):
                tokens.append(Token("negative", "negative", start, end))
            elif not (word == "-" and plain[start - 1 : start].isalnum() and plain[end : end + 1].isalpha()):
                tokens.append(Token(_MARK_TAGS.get(word[0], word[0]), word[0], start, end))
        elif kind != "odd_word":
            tokens.append(Token(kind, word, start, end))
        elif word := _JOINERS.sub("", word).strip("'"):
            tokens.append(Token(word, word, start, end))
    if next(matches, None):
        return [Token(TOO_MANY, "...", 0, len(text))]
    return tokens
