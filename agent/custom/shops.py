"""Reads a shop file."""

import re
from collections.abc import Iterable
from decimal import Decimal
from pathlib import Path
from typing import Annotated, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from agent.custom.tomlfile import Keys, Table, TomlFile, hint, otherwise
from agent.seller.phrasing import is_counted_singly, plural
from agent.seller.shop import Shop
from nlu.errors import suggestion
from nlu.lexicon.loading import shipped_lexicon
from nlu.words.english import is_english

MOST_GOODS = 100
MOST_RECIPES = 20
MOST_MONEY = 10**9
MOST_AMOUNT = 1000


def _currency(code: object) -> object:
    if isinstance(code, str) and re.fullmatch("[A-Z]{3}", code):
        return code
    known = shipped_lexicon().currencies
    named = (each for each, entry in known.items() if str(code).lower().rstrip("s") in entry.synonyms)
    raise ValueError(f"should be a code of three capitals, such as EUR{hint(next(named, str(code)), known)}")


def _unit(unit: str) -> str:
    """A shop may have a unit of its own, such as a skein. Only what is no word at all is a slip."""
    units = shipped_lexicon().units
    known = {"each", *units, *(word for entry in units.values() for word in entry.synonyms)}
    is_word = unit.lower() in {*known, *map(plural, known)} or is_counted_singly(unit)
    if not (is_word or all(map(is_english, unit.lower().split()))) and (close := suggestion(unit, known)):
        raise ValueError(f"there is no unit {unit}{close}")
    return unit


def _money(value: object) -> Decimal:
    if isinstance(value, bool) or not isinstance(value, int | Decimal):
        raise ValueError("money is a plain number, with no quotes or currency")
    amount = Decimal(value)
    if not (amount.is_finite() and 0 < amount <= MOST_MONEY and amount == round(amount, 2)):
        raise ValueError(f"money runs from 0.01 to {MOST_MONEY:,}, with at most two decimals")
    return amount


def _rising(ends: list[Decimal]) -> list[Decimal]:
    if ends[0] > ends[1]:
        raise ValueError(f"the least comes first; did you mean [{ends[1]}, {ends[0]}]?")
    return ends


_TWO = Field(min_length=2, max_length=2)
Name = Annotated[
    str,
    Field(pattern=r"^(?=.{1,40}$)[^\W\d_]\w*([ '-]\w+)*\Z"),
    otherwise("a name starts with a letter, and has at most 40 letters, digits and spaces"),
]
Seller = Annotated[
    str, Field(pattern=r"^[^\W\d_]{2,20}\Z"), otherwise("a name is one word of 2 to 20 letters")
]
Sellers = Annotated[
    list[Seller], _TWO, otherwise('should be two names, ours and its rival\'s, such as ["Astrid", "Bo"]')
]
Amount = Annotated[
    int, Field(ge=1, le=MOST_AMOUNT), otherwise(f"should be a whole number from 1 to {MOST_AMOUNT:,}")
]
Money = Annotated[Decimal, BeforeValidator(_money)]
Range = Annotated[
    list[Money],
    _TWO,
    AfterValidator(_rising),
    otherwise("should be the least and the most, such as [120, 180]"),
]


class _Good(Table):
    unit: Annotated[Name, AfterValidator(_unit)] = "each"
    cost: Range
    worth: Range | None = None


class _Flavouring(Table):
    least: Amount
    most: Amount

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.least > self.most:
            raise ValueError("least should not be more than most")
        return self


class _Recipe(Table):
    singular: Name | None = None
    plural: Name | None = None
    words: Annotated[list[Name], otherwise('should be a list, such as ["pot", "pots"]')] = Field([])
    ingredients: dict[str, Amount]
    flavourings: dict[str, _Flavouring] = Field({})
    worth: Range | None = None
    bonus: Range | None = None


class _ShopFile(Table):
    version: object = None
    currency: Annotated[str, BeforeValidator(_currency)] = Shop.currency
    budget: Money | None = None
    sellers: Sellers = Field(list(Shop.sellers))
    goods: dict[Name, _Good] = Field({})
    recipes: dict[Name, _Recipe] = Field({})


def load_shop(path: Path) -> Shop:
    """Raises SourceError."""
    file = TomlFile(path)
    _check_whole(file, file.validated(_ShopFile))
    return Shop.from_table(file.root)


def _check_whole(file: TomlFile, shop: _ShopFile) -> None:
    taken = {"human": "the buyer"}

    def claim(keys: Keys, words: Iterable[str], owner: str) -> None:
        for word in {word.lower().replace("_", " ") for word in words}:
            if word in taken:
                file.refuse(keys, f'"{word}" already stands for {taken[word]}')
            taken[word] = owner

    if not 0 < len(shop.goods) <= MOST_GOODS:
        file.refuse(["goods"], f"a shop has from 1 to {MOST_GOODS} goods, each under [goods.NAME]")
    if len(shop.recipes) > MOST_RECIPES:
        file.refuse(["recipes"], f"a shop has at most {MOST_RECIPES} recipes")
    for name in shop.sellers:
        claim(["sellers"], [name], "a seller")
    for name in shop.goods:
        claim(["goods", name], [name], f"the good {name}")
    for name, recipe in shop.recipes.items():
        keys, words = ["recipes", name], recipe.words or filter(None, [recipe.singular, recipe.plural])
        claim(keys, [name, *words], f"the recipe {name}")
        if not recipe.ingredients:
            file.refuse([*keys, "ingredients"], "a recipe needs at least one")
        file.check_known([*keys, "ingredients"], shop.goods, "good")
        file.check_known([*keys, "flavourings"], shop.goods, "good")
        for good in recipe.flavourings.keys() & recipe.ingredients:
            file.refuse([*keys, "flavourings", good], "it is an ingredient of this recipe already")
