"""A buyer's own way of writing. It shares no wording with any seller."""

import tomllib
from collections.abc import Iterable, Mapping
from decimal import Decimal
from importlib.resources import files
from random import Random

from agent.bakery import BAKERY
from agent.seller.phrasing import counted_as, in_general, is_counted_singly, join, money, plain_name
from agent.seller.protocol import Bundle
from agent.seller.shop import Shop

PHRASES = tomllib.loads(files(__package__).joinpath("phrases.toml").read_text(encoding="utf-8"))
_NUMBER_WORDS = dict(enumerate(["one", "two", "three", "four", "five", "six", "seven", "eight", "nine"], 1))
_NUMBER_WORDS |= {10: "ten", 12: "a dozen"}


class Voice:
    """Habits, such as how to write units, are drawn once; the sentence is drawn each time."""

    def __init__(self, rng: Random, shop: Shop) -> None:
        self._shop = shop
        self._bakes = shop == BAKERY
        self._rng = rng
        self._unit_style = rng.choices(range(3), (6, 2, 2))[0]
        self._spells_numbers = rng.random() < 0.15
        self._money_style = self._weighted(PHRASES["dollars" if shop.currency == "USD" else "other_money"])
        self._careless = rng.random() < 0.25

    def say(
        self,
        purpose: str,
        to: str | None,
        bundle: Bundle | None = None,
        price: Decimal | None = None,
        **words: str,
    ) -> str:
        template: str = self._rng.choice(
            [each for each in PHRASES[purpose] if self._bakes or " bak" not in each]
        )
        if bundle is not None:
            words["goods"] = join(self._amount(good, amount) for good, amount in bundle.items())
        if price is not None:
            # People drop the currency when a price is all that they are talking about.
            bare = purpose == "counter" and self._rng.random() < 0.35
            digits = f"{price:.0f}" if price % 1 == 0 else f"{price:.2f}"
            forms = {"n": digits, "code": self._shop.currency, "money": money(price, self._shop.currency)}
            words["price"] = digits if bare else self._money_style.format(**forms)
        text = template.format(**words)
        if to is None:
            text = text[0].upper() + text[1:]
        else:
            # Someone repeating themselves, or naming both sellers, makes sure of who is addressed.
            careful = purpose.endswith("plainly") or "rival" in words
            naming = "{name}, {text}" if careful else self._weighted(PHRASES["naming"])
            text = naming.format(name=to, lower_name=to.lower(), text=text)
        return text.lower().rstrip(".") if self._careless else text

    def name_goods(self, goods: Iterable[str]) -> str:
        return join(in_general(good, self._shop.units[good]) for good in goods)

    def _amount(self, good: str, amount: Decimal) -> str:
        spelt = _NUMBER_WORDS.get(int(amount)) if self._spells_numbers and amount % 1 == 0 else None
        return f"{spelt or f'{amount.normalize():f}'} {self._counted(good, many=amount != 1)}"

    def _counted(self, good: str, *, many: bool) -> str:
        """In full, with a short unit, or with none."""
        unit = self._shop.units[good]
        full, name = counted_as(good, unit, many=many), in_general(good, unit)
        if self._unit_style == 0 or is_counted_singly(unit):
            return full
        if self._unit_style == 1:
            short = PHRASES["short_units"].get(unit)
            return f"{short[many]} {name}" if short else full.replace(" of ", " ", 1)
        return name if many else plain_name(good)

    def _weighted(self, weights: Mapping[str, int]) -> str:
        return self._rng.choices(list(weights), list(weights.values()))[0]
