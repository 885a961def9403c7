"""Puts an act into words, from `wording.toml`. It decides nothing."""

import random
import tomllib
from importlib.resources import files

from agent.seller import phrasing
from agent.seller.acts import Act, Line
from agent.seller.protocol import Stock
from agent.seller.turns import MAX_WORDS

WORDINGS: dict[str, list[str]] = tomllib.loads(
    files(__package__).joinpath("wording.toml").read_text(encoding="utf-8")
)
_GOODS_LISTED = 12


class Voice:
    """`recent` holds the wording last used for each line, and is kept up to date."""

    def __init__(self, name: str, stock: Stock, recent: dict[str, int]) -> None:
        self._stock = stock
        self._recent = recent
        goods = [phrasing.in_general(good, unit) for good, unit in stock.units.items()]
        listed = [*goods[:_GOODS_LISTED], "more"] if len(goods) > _GOODS_LISTED else goods
        self._slots = {
            "name": phrasing.plain_name(name),
            "stock": phrasing.join(listed),
            "currency": phrasing.plain_name(stock.currency),
        }

    def say(self, act: Act, chance: random.Random, *, brief: bool = False) -> str:
        slots = dict(self._slots)
        if act.bid:
            slots["goods"] = phrasing.describe(act.bid.quantity, self._stock.units)
            slots["price"] = phrasing.money(act.bid.price, self._stock.currency)
        parts = [self._word(line, slots, chance) for line in (*act.before, act.main, *act.after)]
        text = " ".join(parts)
        return parts[len(act.before)] if brief or is_too_long(text) else text

    def _word(self, line: Line, slots: dict[str, str], chance: random.Random) -> str:
        wordings = WORDINGS[line.key]
        fresh = [index for index in range(len(wordings)) if index != self._recent.get(line.key)]
        self._recent[line.key] = chance.choice(fresh or [0])
        return wordings[self._recent[line.key]].format_map({**slots, **line.slots})


def is_too_long(text: str) -> bool:
    """As the orchestrator counts."""
    return len(text.split(" ")) > MAX_WORDS
