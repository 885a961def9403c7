"""Puts an act into words, from `wording.toml` and the user's voice. It decides nothing."""

import random
import re
import tomllib
from collections.abc import Iterable, Sequence
from decimal import Decimal
from importlib.resources import files

from agent.seller import phrasing
from agent.seller.acts import Act, Line
from agent.seller.basket import Bake, Basket
from agent.seller.protocol import Bundle, Stock
from agent.seller.recipes import RECIPES
from agent.seller.script import Script
from agent.seller.turns import MAX_WORDS


def _shipped(name: str) -> dict[str, list[str]]:
    return tomllib.loads(files(__package__).joinpath(name).read_text(encoding="utf-8"))


WORDINGS = _shipped("wording.toml")
_ELSEWHERE = WORDINGS | _shipped("wording.elsewhere.toml")
_REPLY = "reply to "
_GOODS_LISTED = 12


class Voice:
    """`recent` holds the wording last used for each line, and is kept up to date.

    So as not to sound like a copy of itself across the market, it avoids the wordings in what it has `heard`
    in this turn. Where both may speak at once, each keeps to its own `half` (0 or 1) of the wordings.
    """

    def __init__(
        self,
        name: str,
        stock: Stock,
        recent: dict[str, int],
        script: Script | None = None,
        *,
        heard: str = "",
        half: int | None = None,
    ) -> None:
        self._stock = stock
        self._recent = recent
        self._script = script or Script()
        self._shipped = WORDINGS if stock.recipes.keys() & RECIPES.keys() else _ELSEWHERE
        self._heard, self._half = heard.lower(), half
        goods = [phrasing.in_general(good, unit) for good, unit in stock.units.items()]
        listed = [*goods[:_GOODS_LISTED], "more"] if len(goods) > _GOODS_LISTED else goods
        self.slots = {
            "name": phrasing.plain_name(name),
            "stock": phrasing.join(listed),
            "currency": phrasing.plain_name(stock.currency),
        }

    def say(self, act: Act, chance: random.Random, *, brief: bool = False) -> str:
        slots = dict(self.slots)
        if act.bid:
            slots["goods"] = self.goods(act.bid.quantity)
            slots["price"] = self.money(act.bid.price)
        parts = [self._word(line, slots, chance) for line in (*act.before, act.main, *act.after)]
        # The last notes matter least.
        texts = (" ".join(parts[:end]) for end in range(len(parts), len(act.before), -1) if not brief)
        return next((text for text in texts if not is_too_long(text)), parts[len(act.before)])

    def _word(self, line: Line, slots: dict[str, str], chance: random.Random) -> str:
        wordings = self._wordings(line.key)

        def drawbacks(index: int) -> tuple[bool, bool, bool]:
            theirs = self._half is not None and index % 2 != self._half
            return self._was_heard(wordings[index]), index == self._recent.get(line.key), theirs

        ranks = [drawbacks(index) for index in range(len(wordings))]
        self._recent[line.key] = chance.choice([at for at, rank in enumerate(ranks) if rank == min(ranks)])
        text = wordings[self._recent[line.key]].format_map({**slots, **line.slots})
        return text[:1].upper() + text[1:]

    def _wordings(self, key: str) -> Sequence[str]:
        if key.startswith(_REPLY):
            return self._script.replies[key.removeprefix(_REPLY)]
        return self._script.lines.get(key) or self._shipped[key]

    def _was_heard(self, wording: str) -> bool:
        return bool(self._heard) and all(part in self._heard for part in re.split(r"{\w+}", wording.lower()))

    def would_echo(self, act: Act) -> bool:
        """Whether the rival has just said this, and there is no other way to put it."""
        return all(map(self._was_heard, self._wordings(act.main.key)))

    def reply_to(self, topic: str) -> Line | None:
        """The user's own, which wins over any other answer."""
        return Line(_REPLY + topic) if topic in self._script.replies else None

    def has(self, key: str) -> bool:
        return key in WORDINGS

    def asks(self, line: Line) -> bool:
        """Whether a line hands the turn back by itself."""
        return all("?" in wording for wording in self._wordings(line.key))

    def money(self, value: Decimal) -> str:
        return phrasing.money(value, self._stock.currency)

    def goods(self, bundle: Bundle) -> str:
        return phrasing.describe(bundle, self._stock.units)

    def in_general(self, goods: Iterable[str]) -> str:
        return phrasing.join(phrasing.in_general(good, self._stock.units[good]) for good in goods)

    def bakes(self, bakes: Iterable[Bake], figures: bool = False) -> str:
        """ "A chocolate cake and 2 batches of pancakes", or with `figures` "1 cake"."""
        names = []
        for bake in bakes:
            recipe = self._stock.recipes[bake.recipe]
            *lead, noun = (recipe.singular if bake.count == 1 else recipe.plural).rpartition(" of ")
            name = f"{''.join(lead)}{phrasing.plain_name(bake.flavour or '')} {noun}".split()
            article = "an" if name[0][0] in "aeiou" else "a"
            names.append(" ".join([article if bake.count == 1 and not figures else str(bake.count), *name]))
        return phrasing.join(names)

    def subjects(self, basket: Basket) -> str:
        """What a basket is about, with no amount that could be read as part of an offer."""
        recipes = dict.fromkeys(self._stock.recipes[bake.recipe].plural for bake in basket.bakes)
        return phrasing.join(recipes) or self.in_general(basket.extras)

    def rates(self, prices: Bundle) -> str:
        units = self._stock.units
        each = {good: phrasing.counted_as(good, units[good], many=False) for good in prices}
        return phrasing.join(f"{self.money(price)} per {each[good]}" for good, price in prices.items())

    def sold_by(self, good: str) -> str:
        return f"{self.in_general([good])} by the {self._unit(good)}"

    def amounts_line(self, key: str, goods: Iterable[str], about: str | None = None) -> Line:
        things = phrasing.join(phrasing.counted_as(good, self._stock.units[good]) for good in goods)
        slots = {"good": self.in_general([about]), "unit": self._unit(about)} if about else {}
        return Line(key, {"things": things, **slots})

    def _unit(self, good: str) -> str:
        unit = self._stock.units[good]
        return "piece" if phrasing.is_counted_singly(unit) else phrasing.plain_name(unit)


def is_too_long(text: str) -> bool:
    """As the orchestrator counts."""
    return len(text.split(" ")) > MAX_WORDS
