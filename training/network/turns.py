"""Reads files of turns. Their format is described in training/turns/README.md."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import cached_property
from pathlib import Path

from nlu.catalogue import Catalogue, Good
from nlu.errors import SourceError
from nlu.files.text import read_text
from nlu.labels import TOPICS, Role, Stance, Whom
from nlu.reading import MAX_TEXT_LENGTH
from nlu.scene import Order, Question, Recipe, Scene, Source, Thing

TURNS = Path(__file__).parents[1] / "turns"
ARROW = " => "
PARTS = ("order", "sums", "stance", "whom", "topics")
_BAKERY = """
shop: egg, flour (cup), sugar (cup), milk (cup), chocolate (ounce), vanilla (teaspoon), blueberry (packet)
recipe: cake = 2 egg, 2 flour, 1 milk, 1 sugar; flavours 2-4 vanilla, 3-6 chocolate
recipe: pancake (batch) = 1 egg, 2 flour, 2 milk; flavours 1-3 blueberry, 3-6 chocolate
"""
_NUMBER = r"\d+(?:\.\d+)?"
_RANGE = re.compile(r"(\d+)-(\d+)")
_ENTRY = re.compile(rf"(\?|no|[-=]?{_NUMBER}) ([^/]+)(?:/(.+))?")


@dataclass(frozen=True)
class Shop:
    units: Mapping[str, str]
    recipes: Mapping[str, Recipe] = field(default_factory=dict)

    @cached_property
    def catalogue(self) -> Catalogue:
        goods = tuple(Good(name, unit) for name, unit in self.units.items())
        return Catalogue(goods, ("Watson", "Celia"), tuple(self.recipes))


@dataclass(frozen=True, slots=True)
class Label:
    """What must follow a line."""

    order: Order
    missing: frozenset[str] = frozenset()  # goods that are wanted in an amount not said
    unclear: bool = False
    sums: tuple[tuple[Role, Decimal], ...] = ()
    stance: Stance = Stance.NONE
    whom: Whom = Whom.ANYONE
    topics: frozenset[str] = frozenset()


@dataclass(frozen=True, slots=True)
class Turn:
    shop: Shop
    scene: Scene
    text: str
    label: Label
    place: str  # the file and line
    unlabelled: frozenset[str] = frozenset()  # the parts of the label that are not known


def _pieces(text: str, separator: str) -> list[str]:
    return [piece.strip() for piece in text.split(separator) if piece.strip()]


def _number(text: str) -> Decimal:
    if not re.fullmatch(rf"\$?{_NUMBER}", text):
        raise ValueError(f"{text!r} is not a number")
    return Decimal(text.removeprefix("$"))


def _with_unit(text: str) -> tuple[str, str]:
    name, _, unit = text.removesuffix(")").partition(" (")
    return name, unit


def _known(name: str, *tables: Mapping[str, object]) -> str:
    if not any(name in table for table in tables):
        raise ValueError(f"{name!r} is not one of {', '.join(name for table in tables for name in table)}")
    return name


def _order(text: str, shop: Shop) -> tuple[Order, frozenset[str]]:
    """The order, and the goods that lack an amount."""
    order: dict[Thing, Decimal] = {}
    missing, in_all = set(), {}
    for entry in _pieces(text, ","):
        if not (match := _ENTRY.fullmatch(entry)):
            raise ValueError(f"{entry!r} is not an amount and a good")
        amount, name, flavour = match.groups()
        if _known(name, shop.units, shop.recipes) in shop.recipes:
            thing = Thing(name, True, flavour and _known(flavour, shop.recipes[name].flavours))
            order[thing] = order.get(thing, 0) + _number(amount)
        elif flavour:
            raise ValueError(f"{name!r} is no dish, and so has no flavour")
        elif amount == "?":
            missing.add(name)
        elif amount == "no" or amount[0] == "=":
            in_all[name] = Decimal(0 if amount == "no" else amount[1:])
        else:
            order[Thing(name)] = order.get(Thing(name), 0) + Decimal(amount)
    totals = Scene(shop.recipes).totals(order)
    order |= {Thing(good): amount - totals.get(good, 0) for good, amount in in_all.items()}
    return {thing: amount for thing, amount in order.items() if amount}, frozenset(missing)


def _with_part(scene: Scene, part: str, shop: Shop) -> Scene:
    word, _, rest = part.partition(" ")
    if word == "seller":
        return replace(scene, selling=True)
    if word == "bid":
        return replace(scene, bid=_number(rest))
    if word == "said":
        topic, _, things = rest.partition(" ")
        if (counted := _ENTRY.fullmatch(things)) is not None:
            scene, things = replace(scene, number=_number(counted[1])), counted[2]
        about = tuple(_known(name, shop.units, shop.recipes) for name in _pieces(things, ","))
        return replace(scene, said=_known(topic, dict.fromkeys(TOPICS)), about=about)
    if word == "asked":
        kind, _, number = rest.partition(" ")
        if kind in list(Question):
            return replace(scene, asked=Question(kind), number=_number(number) if number else None)
        goods = tuple(_known(name, shop.units) for name in _pieces(rest, ","))
        return replace(scene, asked=Question.AMOUNT, about=goods)
    source, terms = (Source(word), rest) if word in list(Source) else (Source.ORDER, part)
    goods_text, _, price = terms.partition(" $")
    prices = {**scene.prices, source: _number(price)} if price else scene.prices
    return replace(scene, orders={**scene.orders, source: _order(goods_text, shop)[0]}, prices=prices)


def parse_scene(text: str, shop: Shop) -> Scene:
    scene = Scene(shop.recipes)
    for part in _pieces(text, ";"):
        scene = _with_part(scene, part, shop)
    return scene


def parse_label(text: str, scene: Scene, shop: Shop) -> Label:
    label = Label(scene.order, frozenset(scene.wanting))
    for part in _pieces(text.replace("#", ";#"), ";"):
        word, _, rest = part.partition(" ")
        if part[0] == "#":
            topic = _known(part.strip("#, "), dict.fromkeys(TOPICS))
            label = replace(label, topics=label.topics | {topic})
        elif part in list(Stance):
            label = replace(label, stance=Stance(part))
        elif word in list(Role):
            label = replace(label, sums=(*label.sums, (Role(word), _number(rest))))
        elif word == "to":
            label = replace(label, whom=Whom(rest))
        elif part == "unclear":
            label = replace(label, unclear=True)
        elif part == "empty" or part in scene.orders:
            order = {} if part == "empty" else scene.orders[Source(part)]
            label = replace(label, order=order, missing=frozenset())
        elif part != "-":
            order, missing = _order(part, shop)
            label = replace(label, order=order, missing=missing)
    return label


def _with_heading(shop: Shop, line: str) -> Shop:
    """The shop after a `shop:` or `recipe:` line."""
    kind, _, rest = line.partition(": ")
    if kind == "shop" and rest == "bakery":
        return BAKERY
    if kind == "shop":
        return Shop({name: unit or "each" for name, unit in map(_with_unit, _pieces(rest, ","))})
    if kind != "recipe":
        raise ValueError(f"a turn needs {ARROW.strip()} between the line and what must follow")
    named, _, needs = rest.partition(" = ")
    name, unit = _with_unit(named)
    needs, _, ranges = needs.partition("; flavours ")
    ingredients, most, least = (
        {thing.name: int(amount) for thing, amount in _order(text, shop)[0].items()}
        for text in (needs, _RANGE.sub(r"\2", ranges), _RANGE.sub(r"\1", ranges))
    )
    return replace(shop, recipes={**shop.recipes, name: Recipe((name,), ingredients, most, unit, least)})


def _bakery() -> Shop:
    shop = Shop({})
    for line in _pieces(_BAKERY, "\n"):
        shop = _with_heading(shop, line)
    return shop


BAKERY = _bakery()


def parse_turns(text: str, name: str) -> Iterator[Turn | SourceError]:
    """Each turn, or what is wrong with its line."""
    shop: Shop = BAKERY
    scene: Scene | None = Scene(shop.recipes)
    unlabelled = frozenset[str]()
    for number, line in enumerate(map(str.strip, text.splitlines()), 1):
        try:
            if ARROW in line:
                said, _, label = line.rpartition(ARROW)
                if len(said) > MAX_TEXT_LENGTH:
                    raise ValueError(f"a line may have at most {MAX_TEXT_LENGTH:,} characters")
                if scene:
                    yield Turn(
                        shop, scene, said, parse_label(label, scene, shop), f"{name}:{number}", unlabelled
                    )
            elif line.startswith("unlabelled:"):
                unlabelled = frozenset(_known(part, dict.fromkeys(PARTS)) for part in line.split()[1:])
            elif line.startswith("@"):
                scene = None  # so that a mistake here is reported once
                scene = parse_scene(line[1:], shop)
            elif line and not line.startswith("#"):
                shop = _with_heading(shop, line)
                scene = Scene(shop.recipes)
        except ValueError as error:
            yield SourceError(name, str(error), number)


def holds_turns(path: Path) -> bool:
    """A file of JSON Lines may be called .txt too. Raises SourceError."""
    return path.suffix.lower() == ".txt" and not read_text(path).lstrip().startswith("{")


def read_turns(path: Path) -> list[Turn]:
    """Raises SourceError."""
    turns = []
    for turn in parse_turns(read_text(path), str(path)):
        if isinstance(turn, SourceError):
            raise turn
        turns.append(turn)
    if not turns:
        raise SourceError(path, f"it has no turns, such as: make it 6 eggs{ARROW}6 egg")
    return turns
