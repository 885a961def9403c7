"""Writes a message and its conversation down for the network: tersely, since every word costs time."""

from bisect import bisect
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nlu.lexicon.glossary import EACH
from nlu.mentions import FIGURES, Mentions, Number
from nlu.scene import Question, Source, Thing
from nlu.words.tokens import Token

# What the exact steps know of a word, which the network is told beside the word itself.
MARKS = (
    *("message", "selling", "asked", "said", *Source),
    *("good", "dish", "unsold", "unit", "name", "us", "flavour", "ingredient"),
    *("ordered", "spoken", "wanting", "same unit", "first listed", "last listed"),
    *("number", "measure", "money", "rate", "broken", "counts", "an amount"),
    *("far under", "well under", "under", "just under", "our price", "over"),
    *("their bid", "over their bid", "lot price", "rival price"),
)
_MARK_AT = {mark: at for at, mark in enumerate(MARKS)}
_UNDER = {0.25: "far under", 0.5: "well under", 0.8: "under", 1: "just under"}
_DISTANCES = (-8, -4, -2, -1, 0, 2, 3, 5, 9)
PAIR_MARKS = 12 + len(_DISTANCES) + 1
POOLS = 4
_PAUSES = (",", ".", "?", "and", "but")
_NAMED = ("GOOD", "RECIPE", *FIGURES)
MOST_PIECES = 320  # a longer message is not read, so that no pass takes long
_HEADINGS = {Source.LOT: "bundle", Source.TIP: "suggested", Source.GUESS: "meant", Source.RIVAL: "celia"}
_QUESTIONS = {
    Question.AMOUNT: "how many",
    Question.NUMBER: "count or price",
    Question.BUDGET: "how much money",
    Question.WHOSE: "me ?",
    Question.CHANGE: "change what",
}

Pieces = Callable[[str], Sequence[int]]
Arrays = dict[str, NDArray[Any]]


@dataclass(slots=True)
class _Word:
    text: str
    marks: list[str]
    at: int | None = None  # among the message's tokens
    thing: Thing | None = None  # that it names in the conversation
    number: Number | None = None


@dataclass(slots=True)
class _Writer:
    """`aliases` respell goods and units, which lets training show one line in many shops."""

    mentions: Mentions
    aliases: Mapping[str, str]
    _spoken: set[str] = field(init=False)
    _units: set[str] = field(init=False)

    def __post_init__(self) -> None:
        tokens = self.mentions.tokens
        self._spoken = {thing.name for thing in self.mentions.named.values()}
        self._units = {token.unit for token in tokens if token.tag == "MEASURE"}
        self._units |= {token.name for token in tokens if token.tag == "UNIT"}

    def words(self) -> Iterator[_Word]:
        mentions, scene = self.mentions, self.mentions.scene
        numbers = mentions.spoken_numbers
        side = "selling" if scene.selling else "message"
        yield _Word("[CLS]", [side], number=mentions.numbers[0])
        for at, token in enumerate(mentions.tokens):
            text, marks = self._figure(token, numbers[at]) if at in numbers else self._term(token, at)
            yield _Word(text, [side, *marks], at, number=numbers.get(at))
        yield _Word("[SEP]", [side])
        for source in Source:
            if scene.orders.get(source):
                yield from self._order(source)
        if scene.asked or scene.said:
            yield from self._last_line()

    def _name(self, name: str) -> str:
        return self.aliases.get(name) or name.replace("_", " ").lower()

    def _term(self, token: Token, at: int) -> tuple[str, list[str]]:
        if thing := self.mentions.named.get(at):
            named = token.tag in ("GOOD", "RECIPE")
            return self._name(thing.name) if named else token.text, self._standing(thing)
        if token.tag == "NAME":
            return ("watson", ["name", "us"]) if self.mentions.is_listener(token) else ("celia", ["name"])
        if token.tag == "UNIT":
            return self.aliases.get(token.name, token.text), ["unit"]
        return token.text, ["unsold"] if token.tag in ("UNSOLD", "RECIPE") else []

    def _standing(self, thing: Thing) -> list[str]:
        scene = self.mentions.scene
        recipes = [scene.recipes[each.name] for each in self.mentions.things if each.dish]
        facts = {
            "dish" if thing.dish else "good": True,
            "ordered": any(thing.name in (each.name, each.flavour) for each in scene.order),
            "spoken": thing.name in self._spoken,
            "wanting": thing.name in scene.about,
            "flavour": any(thing.name in recipe.flavours for recipe in recipes),
            "ingredient": any(thing.name in recipe.ingredients for recipe in recipes),
            "same unit": self.mentions.glossary.base_units.get(thing.name) in self._units,
        }
        return [mark for mark, holds in facts.items() if holds]

    def _figure(self, token: Token, number: Number) -> tuple[str, list[str]]:
        scene, value = self.mentions.scene, token.value
        rate = token.tag != "MEASURE" and bool(token.unit)
        facts = {
            token.tag.lower(): True,
            "rate": rate,
            "broken": bool(value % 1),
            "counts": number.thing is not None,
            "an amount": value in scene.order.values(),
        }
        marks = [mark for mark, holds in facts.items() if holds]
        if token.tag == "MEASURE":
            head = token.text.rpartition(" ")[0]
            return f"{head} {self.aliases[token.unit]}" if token.unit in self.aliases else token.text, marks
        text = "$" if token.tag == "MONEY" else token.text
        per = "each" if token.unit == EACH else f"per {token.unit}"
        return f"{text} {per}" if rate else text, marks + self._compared(value)

    def _compared(self, value: Decimal) -> list[str]:
        scene = self.mentions.scene
        facts = {
            "their bid": value == scene.bid,
            "over their bid": scene.bid is not None and value > scene.bid,
            "lot price": value == scene.prices.get(Source.LOT),
            "rival price": value == scene.prices.get(Source.RIVAL),
        }
        if ours := scene.prices.get(Source.ORDER):
            under = (mark for share, mark in _UNDER.items() if value / ours < share)
            facts[next(under, "our price" if value == ours else "over")] = True
        return [mark for mark, holds in facts.items() if holds]

    def _order(self, source: Source) -> Iterator[_Word]:
        scene = self.mentions.scene
        order = scene.orders[source]
        totals = scene.totals(order)
        yield _Word(_HEADINGS.get(source, source), [source])
        for place, (thing, amount) in enumerate(order.items(), 1):
            count = f"{amount.normalize():f}" if thing.dish or thing.name in totals else "no"
            yield _Word(count, [source, "number"], number=Number(abs(amount), None, source, thing))
            if thing.flavour:
                flavour = Thing(thing.flavour)
                yield _Word(self._name(thing.flavour), [source, *self._standing(flavour)], thing=flavour)
            ends = {"first listed": place == 1, "last listed": place == len(order)}
            marks = [source, *self._standing(thing), *(mark for mark, holds in ends.items() if holds)]
            yield _Word(self._name(thing.name), marks, thing=thing)
        if price := scene.prices.get(source):
            yield _Word("$", [source, "money", *self._compared(price)])

    def _last_line(self) -> Iterator[_Word]:
        scene = self.mentions.scene
        side = "asked" if scene.asked else "said"
        yield _Word(_QUESTIONS[scene.asked] if scene.asked else scene.said.replace("_", " "), [side])
        for name in scene.about:
            thing = Thing(name, name in scene.recipes)
            yield _Word(self._name(name), [side, *self._standing(thing)], thing=thing)
        if scene.number is not None:
            yield _Word(f"{scene.number:f}", [side, "number"], number=self.mentions.numbers[-1])


def write(mentions: Mentions, pieces: Pieces, aliases: Mapping[str, str] | None = None) -> Arrays | None:
    """The network's inputs, or None for a message that is too long."""
    words = list(_Writer(mentions, aliases or {}).words())
    split = [pieces(word.text) for word in words]
    owners = np.repeat(np.arange(len(words)), [len(each) for each in split])
    if len(owners) > MOST_PIECES:
        return None
    marks = np.zeros((len(words), len(MARKS)), np.float32)
    for row, word in enumerate(words):
        marks[row, [_MARK_AT[mark] for mark in word.marks]] = 1
    things = [[_pools(thing, word, mentions) for word in words] for thing in mentions.things]
    numbers = [[word.number == number for word in words] for number in mentions.numbers]
    by_place = _by_place(mentions)
    pairs = [
        [_pair(thing, number, mentions, by_place) for number in mentions.numbers] for thing in mentions.things
    ]
    return {
        "pieces": np.array([piece for each in split for piece in each], np.int64),
        "marks": marks[owners],
        "things": np.array(things, np.float32).reshape(-1, len(words), POOLS)[:, owners].transpose(0, 2, 1),
        "numbers": np.array(numbers, np.float32)[:, owners],
        "pairs": np.array(pairs, np.float32).reshape(-1, len(numbers), PAIR_MARKS),
    }


def _pools(thing: Thing, word: _Word, mentions: Mentions) -> tuple[bool, ...]:
    """Whether a word names the thing in the message or in the conversation, or its recipe, or its flavour."""
    named = word.thing if word.at is None else mentions.named.get(word.at)
    if named is None:
        return (False,) * POOLS
    return (
        named == thing and word.at is not None,
        named == thing and word.at is None,
        thing.dish and named.dish and named.name == thing.name,
        named.name == thing.flavour,
    )


def _by_place(mentions: Mentions) -> list[dict[Thing, Number]]:
    """As in "eggs and flour, 4 and 2": for the things that the line names, and for those under discussion."""
    scene = mentions.scene
    counts = [each for each in mentions.spoken_numbers.values() if each.tag != "MONEY"]
    lists = (dict.fromkeys(mentions.named.values()), [*map(Thing, scene.about)] or scene.order)
    return [dict(zip(things, counts, strict=False)) for things in lists]


def _pair(
    thing: Thing, number: Number, mentions: Mentions, by_place: list[dict[Thing, Number]]
) -> list[bool]:
    amount, has = mentions.amount(number, thing), mentions.scene.order.get(thing)
    token = mentions.tokens[number.at] if number.at is not None else None
    places = [at for at, named in mentions.named.items() if named.name == (thing.flavour or thing.name)]
    nearest, between = None, None
    if number.at is not None and places:
        distance = min((number.at - at for at in places), key=abs)
        first, last = sorted((number.at, number.at - distance))
        nearest = bisect(_DISTANCES, distance)
        between = {each.tag for each in mentions.tokens[first + 1 : last]}
    return [
        *(each.get(thing) == number for each in by_place),
        *(between is not None and between.isdisjoint(tags) for tags in (_PAUSES, _NAMED)),
        number.thing == thing,
        number.thing is not None and number.thing.name == thing.name,
        number.thing is not None and number.thing.name == thing.flavour,
        number.thing is not None and number.thing.name != thing.name,
        amount is None,
        token is not None
        and token.tag in FIGURES
        and token.unit == mentions.glossary.base_units.get(thing.name),
        amount is not None and amount == has,
        amount is not None and has is not None and amount < has,
        *(nearest == distance for distance in range(len(_DISTANCES) + 1)),
    ]
