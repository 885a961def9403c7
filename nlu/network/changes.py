"""The edit commands that lead from the conversation to the order that the network chose."""

from decimal import Decimal
from math import ceil

from nlu.amounts.items import Item, base_amount
from nlu.commands import Command, Dish, Goods, Start, Verb
from nlu.lexicon.glossary import Glossary
from nlu.mentions import Mentions
from nlu.network.edits import PLACES, Change, NewOrder, unsaid
from nlu.scene import Source, Thing


def exact(amount: float) -> Decimal:
    return Decimal(f"{amount:.{PLACES}f}").normalize() + 0


def edits_to(outcome: NewOrder, mentions: Mentions) -> list[Command]:
    """A thing that is named but not changed gets a `keep`."""
    edits = [edit for thing, change in outcome.changes.items() if (edit := _edit(thing, change, mentions))]
    edits.sort(key=lambda edit: edit.start)
    scene = mentions.scene
    starts_elsewhere = outcome.base != (Source.ORDER,) and (outcome.base or scene.order or scene.wanting)
    return [Start(outcome.base), *edits] if starts_elsewhere else edits


def goods_as_listed(items: list[Item], glossary: Glossary) -> list[Command]:
    """As the exact grammar pairs them with their amounts. A good that comes twice is added up."""
    goods: dict[str, Goods] = {}
    for item in items:
        amount, earlier = base_amount(item, glossary), goods.get(item.good)
        if earlier and earlier.amount:
            amount = earlier.amount + (amount or 0)
        unclear = None if amount or item.count is None else item.unit
        goods[item.good] = Goods(Verb.ORDER, item.good, amount, unclear, start=item.start, end=item.end)
    return list(goods.values())


def _verb_and_amount(change: Change) -> tuple[Verb, Decimal | None]:
    verb, kept, result = change
    had = unsaid(kept) if kept < 0 else kept
    if result == kept:
        return Verb.KEEP, exact(result) if result > 0 else None
    if result < 0:
        return Verb.ADD if unsaid(result) else Verb.ORDER, None
    if result == 0:
        return Verb.REMOVE, None
    if result != had and verb is (Verb.ADD if result > had else Verb.REMOVE):
        return verb, exact(abs(result - had))
    return Verb.SET if had else Verb.ORDER, exact(result)


def _edit(thing: Thing, change: Change, mentions: Mentions) -> Command | None:
    named = [mentions.tokens[at] for at in mentions.places_of(thing)]
    only_flavours = any(each.flavour == thing.name for each in mentions.named.values())
    if change.amount == change.kept and (only_flavours or not (named and change.amount)):
        return None
    start, end = (named[-1].start, named[-1].end) if named else (0, 0)
    verb, amount = _verb_and_amount(change)
    if thing.dish:
        return Dish(verb, thing.name, amount, thing.flavour, start=start, end=end)
    items = [item for item in mentions.items if item.good == thing.name and item.count is not None]
    units = {base_amount(item, mentions.glossary): item.unit for item in items}
    unclear = units.get(None) if change.amount < 0 else None
    inferred = bool(amount) and amount not in units
    dishes = _dishes_served(thing.name, amount, mentions) if inferred else None
    return Goods(verb, thing.name, amount, unclear, inferred, enough_for=dishes, start=start, end=end)


def _dishes_served(good: str, amount: Decimal | None, mentions: Mentions) -> tuple[str, int] | None:
    """The dish and its count, where the amount is just what those that were spoken of take."""
    scene = mentions.scene
    spoken = [number.value for number in mentions.spoken_numbers.values()]
    for name in (*(thing.name for thing in mentions.named.values()), *scene.about):
        for count in spoken or [scene.number or Decimal(1)]:
            if name in scene.recipes and amount == count * scene.recipes[name].need(good):
                return name, ceil(count)
    return None
