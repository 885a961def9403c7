"""Reads a shop file."""

import re
from decimal import Decimal
from pathlib import Path
from typing import Any

from agent.custom.tomlfile import Keys, TomlFile, hint
from agent.seller.phrasing import is_counted_singly, plural
from agent.seller.shop import Shop
from nlu.english import is_english
from nlu.errors import suggestion
from nlu.lexicon import shipped_lexicon

MOST_GOODS = 100
MOST_RECIPES = 20
MOST_MONEY = 10**9
MOST_AMOUNT = 1000
_NAME = re.compile(r"(?=.{1,40}$)[^\W\d_]\w*([ '-]\w+)*")
_SELLER = re.compile(r"[^\W\d_]{2,20}")


def load_shop(path: Path) -> Shop:
    """Raises SourceError."""
    file = _ShopFile(path)
    file.check()
    return Shop.from_table(file.root)


class _ShopFile(TomlFile):
    def check(self) -> None:
        top = self.table([], ("version", "currency", "budget", "sellers", "goods", "recipes"))
        goods, recipes = self.table(["goods"]), self.table(["recipes"])
        if not 0 < len(goods) <= MOST_GOODS:
            self.refuse(["goods"], f"a shop has from 1 to {MOST_GOODS} goods, each under [goods.NAME]")
        if len(recipes) > MOST_RECIPES:
            self.refuse(["recipes"], f"a shop has at most {MOST_RECIPES} recipes")
        self._taken = {"human": "the buyer"}
        if "currency" in top:
            self._currency(top["currency"])
        if "budget" in top:
            self._money(["budget"], top["budget"])
        self._sellers(top.get("sellers", list(Shop.sellers)))
        for name in goods:
            self._good(["goods", name])
        for name in recipes:
            self._recipe(["recipes", name])

    def _currency(self, code: object) -> None:
        known = shipped_lexicon().currencies
        if not (isinstance(code, str) and re.fullmatch("[A-Z]{3}", code)):
            named = (each for each, entry in known.items() if str(code).lower().rstrip("s") in entry.synonyms)
            close = hint(next(named, str(code)), known)
            self.refuse(["currency"], f"should be a code of three capitals, such as EUR{close}")

    def _sellers(self, names: object) -> None:
        if not (isinstance(names, list) and len(names) == 2):
            self.refuse(["sellers"], 'should be two names, ours and its rival\'s, such as ["Astrid", "Bo"]')
        for name in names:
            if not (isinstance(name, str) and _SELLER.fullmatch(name)):
                self.refuse(["sellers"], "a name is one word of 2 to 20 letters")
            self._claim(["sellers"], [name], "a seller")

    def _good(self, keys: Keys) -> None:
        row = self.table(keys, ("unit", "cost", "worth"), needs=["cost"])
        self._claim(keys, keys[-1:], f"the good {keys[-1]}")
        self._ranges(keys, row, "cost", "worth")
        unit = self._word([*keys, "unit"], row.get("unit", "each"))
        units = shipped_lexicon().units
        known = {"each", *units, *(word for entry in units.values() for word in entry.synonyms)}
        # A shop may have a unit of its own, such as a skein. Only what is no word at all is a slip.
        is_word = unit.lower() in {*known, *map(plural, known)} or is_counted_singly(unit)
        if not (is_word or all(map(is_english, unit.lower().split()))) and (close := suggestion(unit, known)):
            self.refuse([*keys, "unit"], f"there is no unit {unit}{close}")

    def _recipe(self, keys: Keys) -> None:
        settings = ("singular", "plural", "words", "ingredients", "flavourings", "worth", "bonus")
        row, goods = self.table(keys, settings, needs=["ingredients"]), self.table(["goods"])
        if not isinstance(words := row.get("words", []), list):
            self.refuse([*keys, "words"], 'should be a list, such as ["pot", "pots"]')
        names = [self._word([*keys, key], row[key]) for key in ("singular", "plural") if key in row]
        words = [self._word([*keys, "words"], word) for word in words]
        self._claim(keys, [keys[-1], *(words or names)], f"the recipe {keys[-1]}")
        self._ranges(keys, row, "worth", "bonus")
        if not (ingredients := self.table([*keys, "ingredients"], goods, "good")):
            self.refuse([*keys, "ingredients"], "a recipe needs at least one")
        for good, amount in ingredients.items():
            self._amount([*keys, "ingredients", good], amount)
        for good in self.table([*keys, "flavourings"], goods, "good"):
            place, ends = [*keys, "flavourings", good], ("least", "most")
            limits = self.table(place, ends, needs=ends)
            least, most = (self._amount([*place, end], limits[end]) for end in ends)
            if least > most:
                self.refuse(place, "least should not be more than most")
            if good in ingredients:
                self.refuse(place, "it is an ingredient of this recipe already")

    def _claim(self, keys: Keys, words: Keys, owner: str) -> None:
        for word in {self._word(keys, word).lower().replace("_", " ") for word in words}:
            if word in self._taken:
                self.refuse(keys, f'"{word}" already stands for {self._taken[word]}')
            self._taken[word] = owner

    def _word(self, keys: Keys, word: object) -> str:
        if not (isinstance(word, str) and _NAME.fullmatch(word)):
            self.refuse(keys, "a name starts with a letter, and has at most 40 letters, digits and spaces")
        return word

    def _ranges(self, keys: Keys, row: dict[str, Any], *names: str) -> None:
        for name in (name for name in names if name in row):
            if not (isinstance(ends := row[name], list) and len(ends) == 2):
                self.refuse([*keys, name], "should be the least and the most, such as [120, 180]")
            low, high = (self._money([*keys, name], end) for end in ends)
            if low > high:
                self.refuse([*keys, name], f"the least comes first; did you mean [{high}, {low}]?")

    def _money(self, keys: Keys, value: object) -> Decimal:
        if isinstance(value, bool) or not isinstance(value, int | Decimal):
            self.refuse(keys, "money is a plain number, with no quotes or currency")
        amount = Decimal(value)
        if not (amount.is_finite() and 0 < amount <= MOST_MONEY and amount == round(amount, 2)):
            self.refuse(keys, f"money runs from 0.01 to {MOST_MONEY:,}, with at most two decimals")
        return amount

    def _amount(self, keys: Keys, value: object) -> int:
        if type(value) is not int or not 0 < value <= MOST_AMOUNT:
            self.refuse(keys, f"should be a whole number from 1 to {MOST_AMOUNT:,}")
        return value
