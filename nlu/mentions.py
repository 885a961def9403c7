"""What a message and its conversation name: the things whose amounts may change, and the numbers."""

from dataclasses import dataclass, field, replace
from decimal import Decimal
from typing import NamedTuple, Self

from nlu.amounts.items import Item, Outline, base_amount, outline_of
from nlu.amounts.measures import join_measures
from nlu.amounts.readbacks import abridged, read_back
from nlu.lexicon.glossary import Glossary
from nlu.scene import Question, Scene, Source, Thing
from nlu.words.classes import word_class
from nlu.words.english import word_forms
from nlu.words.tokenizer import Message
from nlu.words.tokens import MARGIN, ONE, Token

FIGURES = ("NUMBER", "MEASURE", "MONEY")
_WHAT = word_class("asking")
_ASKING = _WHAT | word_class("auxiliary")
_RELATIONS = word_class("relation")
_IN_A_LIST = frozenset({"GOOD", ",", "and", "or", "nor"})
_OWN = frozenset({"my", "our", "the"})
_BEFORE_A_CALL = ("@", "hey", "well", "yo", "oh")
_AFTER_A_CALL = (",", ":", "-", ".")
_BEFORE_DISH = 4  # how many tokens may part a count from its dish: "2 more batches of pancakes"
_MOST_IMPLIED = 14


class Number(NamedTuple):
    """One that the network may point at: in the message, in an order, or the 1 of "a" and "another"."""

    value: Decimal
    at: int | None = None  # among the message's tokens
    source: Source | None = None
    thing: Thing | None = None  # that it stands beside
    tag: str = ""  # one of FIGURES, if the buyer said it


def outline_message(message: Message) -> Outline:
    return outline_of(join_measures(message.tokens, message.glossary), message.glossary)


@dataclass(slots=True)
class Mentions:
    tokens: list[Token]  # the message's, with measures joined
    outline: Outline
    listed: list[Item]  # the goods of a seller's terms, which are exact, and left out of `tokens`
    glossary: Glossary
    scene: Scene
    call: Token | None = field(init=False)  # the name that it opens with: "Hey Celia, ..."
    named: dict[int, Thing] = field(init=False)  # by position among the tokens
    # Flavoured dishes, plain dishes, goods: each may rest on those before.
    things: list[Thing] = field(init=False)
    numbers: list[Number] = field(init=False)
    _items: dict[int, Item] = field(init=False)  # by where their amounts start in the text

    @classmethod
    def of(cls, message: Message, scene: Scene) -> Self:
        padded = join_measures(message.tokens, message.glossary)
        outline, tokens = outline_of(padded, message.glossary), padded[MARGIN:-MARGIN]
        listed = read_back(outline) if scene.selling else []
        return cls(abridged(tokens, listed) if listed else tokens, outline, listed, message.glossary, scene)

    @property
    def items(self) -> list[Item]:
        return self.outline.items

    def __post_init__(self) -> None:
        opening = next((at for at, token in enumerate(self.tokens) if token.tag not in _BEFORE_A_CALL), 0)
        name, *rest = self.tokens[opening:] or [Token("", "", 0, 0)]
        self.call = name if name.tag == "NAME" and len(rest) > 1 and rest[0].tag in _AFTER_A_CALL else None
        if self.called:
            self.tokens = rest[1:]
        self._items = {item.amount_start: item for item in self.items if item.on_sale}
        self.named = {at: thing for at in range(len(self.tokens)) if (thing := self._thing_at(at))}
        self.things = self._candidates()
        self.numbers = [Number(ONE)]
        for at, token in enumerate(self.tokens):
            if token.tag in FIGURES:
                self.numbers.append(Number(token.value, at, thing=self._counted_by(at), tag=token.tag))
        for source, order in self.scene.orders.items():
            self.numbers += [Number(abs(amount), None, source, thing) for thing, amount in order.items()]
        if self.scene.number is not None:
            may_be_a_price = self.scene.asked is Question.NUMBER
            self.numbers.append(Number(self.scene.number, tag="NUMBER" if may_be_a_price else ""))

    @property
    def called(self) -> bool:
        """Whether it opens with the listener's name, which is then left out of `tokens`."""
        return self.call is not None and self.is_listener(self.call)

    @property
    def spoken_numbers(self) -> dict[int, Number]:
        """Those in the message itself, by position among the tokens."""
        return {number.at: number for number in self.numbers if number.at is not None}

    @property
    def is_question(self) -> bool:
        tags = [token.tag for token in self.tokens]
        return "?" in tags or not _ASKING.isdisjoint(tags[:1])

    @property
    def asks_what(self) -> bool:
        return any(token.tag in _WHAT for token in self.tokens)

    @property
    def names_one_list(self) -> bool:
        """Whether all its goods stand together, so that what is said of one is said of each."""
        places = [at for at, thing in self.named.items() if not thing.dish]
        between = self.tokens[places[0] : places[-1]] if places else []
        return all(token.tag in _IN_A_LIST for token in between)

    @property
    def person(self) -> str:
        """Whom it is for: "for my little sister" and "my sister's party" are both "your sister".

        A relation who is merely mentioned may have nothing to do with the purchase.
        """
        tags = [token.tag for token in self.tokens]
        for at, tag in enumerate(tags):
            is_meant = "for" in tags[max(0, at - 3) : at] or tags[at + 1 : at + 2] == ["'s"]
            if tag in _RELATIONS and is_meant and not _OWN.isdisjoint(tags[max(0, at - 2) : at]):
                return f"your {tag}"
        return ""

    def is_listener(self, token: Token) -> bool:
        return token.tag == "NAME" and token.name.casefold() == self.scene.listener.casefold()

    def amount(self, number: Number, thing: Thing) -> Decimal | None:
        """A number in a thing's own unit, or None when that would be a guess."""
        if number.at is None or thing.dish:
            return number.value
        token = self.tokens[number.at]
        item = self._items.get(token.start)
        if item is None:
            item = Item(thing.name, True, token.start, token.end, number.at)
            item.take_amount(token if token.tag == "MEASURE" else replace(token, unit=""))
        return base_amount(replace(item, good=thing.name), self.glossary)

    def places_of(self, thing: Thing) -> list[int]:
        return [at for at, named in self.named.items() if (named.name, named.dish) == thing[:2]]

    def _thing_at(self, at: int) -> Thing | None:
        token = self.tokens[at]
        if token.tag == "GOOD":
            return Thing(token.name)
        for name, recipe in self.scene.recipes.items():
            called = token.tag == "RECIPE" and token.name in (name, *recipe.words)
            if called or (recipe.unit and (token.unit or token.text) in word_forms(recipe.unit)):
                before = self.tokens[at - 1]
                flavoured = at > 0 and before.tag == "GOOD" and before.name in recipe.flavours
                return Thing(name, True, before.name if flavoured else None)
        return None

    def _candidates(self) -> list[Thing]:
        scene = self.scene
        known = [thing for order in scene.orders.values() for thing in order]
        known += [Thing(name, name in scene.recipes) for name in scene.about]
        known += self.named.values()
        known += map(Thing, self._implied(known))
        known += [Thing(thing.flavour) for thing in known if thing.flavour]
        goods = dict.fromkeys(thing.name for thing in known if not thing.dish)
        dishes = dict.fromkeys(thing.name for thing in known if thing.dish)
        flavoured = [
            Thing(dish, True, flavour)
            for dish in dishes
            for flavour in goods
            if flavour in scene.recipes[dish].flavours
        ]
        return [*flavoured, *(Thing(dish, True) for dish in dishes), *map(Thing, goods)]

    def _implied(self, known: list[Thing]) -> list[str]:
        """Goods that can be meant with no name: "4 ounces" of the only one sold so, or "3 of everything"."""
        units = self.glossary.base_units
        if self.scene.selling or any(item.count and not item.on_sale for item in self.items):
            return []
        if not known and any(token.tag == "NUMBER" for token in self.tokens):
            return [*units] if len(units) <= _MOST_IMPLIED else []
        spoken = {token.unit if token.tag == "MEASURE" else token.name for token in self.tokens}
        sold_so = ([good for good in units if units[good] == unit] for unit in sorted(spoken))
        return [goods[0] for goods in sold_so if len(goods) == 1]

    def _counted_by(self, at: int) -> Thing | None:
        """The thing that the exact grammar would give the number to."""
        following = []
        for later in range(at, min(at + _BEFORE_DISH + 2, len(self.tokens))):
            if later > at and self.tokens[later].tag in (*FIGURES, "for", "and", ",", "."):
                break
            if later in self.named and self.named[later].dish:
                following.append(self.named[later])
        item = self._items.get(self.tokens[at].start)
        return Thing(item.good) if item else next(reversed(following), None)
