"""The classes of English words in english.toml. They are fixed, so that no rule changes how others read."""

import tomllib
from pathlib import Path

from nlu.grammar.notation import Notation
from nlu.words.tokens import Token

CLASSES: dict[str, str] = tomllib.loads(Path(__file__).with_name("english.toml").read_text(encoding="utf-8"))
EVERYDAY = frozenset(CLASSES.pop("everyday").split())
_NOTATION = Notation(CLASSES)


def word_class(name: str) -> frozenset[str]:
    """The words that the entries of a class begin with."""
    characters = {start[0] for start in _NOTATION.phrase(name).starts}
    return frozenset(word for word, character in _NOTATION.alphabet.items() if character in characters)


MARKS = word_class("mark")
STOPS = word_class("stop")
FUNCTION_WORDS = word_class("function_word")
NOT_GOODS = word_class("not_goods")
AFTER_PRICE = word_class("after_price")
DESCRIPTIONS = word_class("description")
_NEVER_DESCRIBING = (
    FUNCTION_WORDS | AFTER_PRICE | NOT_GOODS | word_class("wanting") | word_class("asking") | {"another"}
)


def is_descriptive(token: Token) -> bool:
    """Whether a word could stand between an amount and its good: "2 cups firmly packed brown sugar"."""
    word = token.tag
    plural = word.endswith("s") and not word.endswith(("ss", "us", "'s"))
    return word in DESCRIPTIONS or (
        word.islower() and len(word) > 1 and not plural and word not in _NEVER_DESCRIBING
    )
