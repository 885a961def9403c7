"""Carries out a message's edits. Importing this does not load spaCy."""

from decimal import Decimal
from math import ceil
from typing import NamedTuple

from nlu.commands import Commands, Dish, Goods, Start, Verb
from nlu.scene import Order, Scene, Source, Thing

_ZERO = Decimal(0)


class Edited(NamedTuple):
    order: Order
    missing: tuple[str, ...]  # goods that are wanted, in an amount that is still to be said


def joined(sources: tuple[Source, ...], scene: Scene) -> Order:
    """Those orders as one. An earlier form of the open order adds only what that lacks."""
    order: dict[Thing, Decimal] = {}
    for source in sources:
        for thing, amount in scene.orders.get(source, {}).items():
            order[thing] = amount if Source.BEFORE in sources else order.get(thing, 0) + amount
    return order


def carried(good: str, start: Order, dishes: Order, scene: Scene) -> Decimal:
    """A good's total once the dishes have changed. One that was left out stays out."""
    extra = start.get(Thing(good), _ZERO)
    if extra < 0 and good not in scene.totals(start):
        return _ZERO
    return max(_ZERO, extra + scene.totals(dishes).get(good, _ZERO))


def _changed(now: Decimal, verb: Verb, amount: Decimal | None) -> Decimal:
    if amount is None:
        return now if verb in (Verb.KEEP, Verb.ADD) else _ZERO
    results = {Verb.ADD: now + amount, Verb.REMOVE: now - amount, Verb.SCALE: now * amount, Verb.KEEP: now}
    return max(_ZERO, results.get(verb, amount))


def edited(commands: Commands, scene: Scene) -> Edited:
    sources = next((each.sources for each in Start.among(commands)), (Source.ORDER,))
    start = joined(sources, scene)
    dishes = {thing: count for thing, count in start.items() if thing.dish}
    for dish in Dish.among(commands):
        thing = Thing(dish.name, True, dish.flavour)
        dishes[thing] = Decimal(ceil(_changed(dishes.get(thing, _ZERO), dish.verb, dish.count)))
    edits = Goods.among(commands)
    goods = [*(thing.name for thing in start if not thing.dish), *(edit.good for edit in edits)]
    totals = {good: carried(good, start, dishes, scene) for good in goods}
    missing = dict.fromkeys(scene.wanting if Source.ORDER in sources else ())
    for edit in edits:
        totals[edit.good] = _changed(totals[edit.good], edit.verb, edit.amount)
        if edit.amount is None and edit.verb in (Verb.ORDER, Verb.SET, Verb.ADD):
            missing[edit.good] = None
        elif edit.verb is not Verb.KEEP:
            missing.pop(edit.good, None)
    # With less of its flavour, a dish is a plain one and that amount, which is easier to read back.
    lessened = {good for good, amount in scene.totals(dishes).items() if totals.get(good, amount) < amount}
    for thing in [each for each in dishes if each.flavour in lessened]:
        plain = Thing(thing.name, True)
        dishes[plain] = dishes.get(plain, _ZERO) + dishes.pop(thing)
    made = scene.totals(dishes)
    order = dishes | {Thing(good): total - made.get(good, 0) for good, total in totals.items()}
    return Edited({thing: order[thing] for thing in (*start, *order) if order.get(thing)}, tuple(missing))
