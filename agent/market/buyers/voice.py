"""A buyer's own way of writing. It shares no wording with any seller."""

import tomllib
from collections.abc import Iterable, Mapping
from decimal import Decimal
from importlib.resources import files
from random import Random

from agent.seller.protocol import Bundle

PHRASES = tomllib.loads(files(__package__).joinpath("phrases.toml").read_text(encoding="utf-8"))
_NUMBER_WORDS = dict(enumerate(["one", "two", "three", "four", "five", "six", "seven", "eight", "nine"], 1))
_NUMBER_WORDS |= {10: "ten", 12: "a dozen"}


class Voice:
    """Habits, such as how to write units, are drawn once; the sentence is drawn each time."""

    def __init__(self, rng: Random) -> None:
        self._rng = rng
        self._unit_style = rng.choices(range(3), (6, 2, 2))[0]
        self._spells_numbers = rng.random() < 0.15
        self._money_style = self._weighted(PHRASES["money"])
        self._careless = rng.random() < 0.25

    def say(
        self,
        purpose: str,
        to: str | None,
        bundle: Bundle | None = None,
        price: Decimal | None = None,
        **words: str,
    ) -> str:
        template: str = self._rng.choice(PHRASES[purpose])
        if bundle is not None:
            words["goods"] = join_words(self._amount(good, amount) for good, amount in bundle.items())
        if price is not None:
            # People drop the currency when a price is all that they are talking about.
            bare = purpose == "counter" and self._rng.random() < 0.35
            digits = f"{price:.0f}" if price % 1 == 0 else f"{price:.2f}"
            words["price"] = digits if bare else self._money_style.format(n=digits)
        text = template.format(**words)
        if to is None:
            text = text[0].upper() + text[1:]
        else:
            # Someone repeating themselves, or naming both sellers, makes sure of who is addressed.
            careful = purpose.endswith("plainly") or "rival" in words
            naming = "{name}, {text}" if careful else self._weighted(PHRASES["naming"])
            text = naming.format(name=to, lower_name=to.lower(), text=text)
        return text.lower().rstrip(".") if self._careless else text

    def _amount(self, good: str, amount: Decimal) -> str:
        styles = PHRASES["goods"][good]
        form: str = styles[self._unit_style % len(styles)][amount != 1]
        spelt = _NUMBER_WORDS.get(int(amount)) if self._spells_numbers and amount % 1 == 0 else None
        return form.format(n=spelt or f"{amount.normalize():f}")

    def _weighted(self, weights: Mapping[str, int]) -> str:
        return self._rng.choices(list(weights), list(weights.values()))[0]


def join_words(words: Iterable[str]) -> str:
    *most, last = words
    return f"{', '.join(most)} and {last}" if most else last


def name_goods(goods: Iterable[str]) -> str:
    return join_words(PHRASES["plurals"].get(good, good) for good in goods)
