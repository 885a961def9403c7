"""The orders that a message could lead to. The network only chooses among them, and never writes a number.

An order starts from a base, such as the open order or the last purchase. Each thing then takes one edit.
"""

from collections import defaultdict
from dataclasses import dataclass
from decimal import Decimal
from itertools import cycle, islice
from math import isnan
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nlu.commands import Verb
from nlu.mentions import Mentions
from nlu.orders import carried, joined
from nlu.scene import Order, Scene, Source, Thing

Floats = NDArray[np.float64]

# The orders that each base joins. After the last comes one more choice: that the message is unclear.
BASES: tuple[tuple[Source, ...], ...] = (
    (),
    *((source,) for source in Source),
    *((Source.ORDER, other) for other in (Source.TIP, Source.BOUGHT, Source.RIVAL)),
    (Source.BEFORE, Source.ORDER),
)
UNCLEAR = len(BASES)
# The edits that need no number, and then those that point at one, with the verb that each comes to.
PLAIN = {
    "keep": Verb.KEEP,
    "drop": Verb.REMOVE,
    "as it was": Verb.KEEP,
    "not said": Verb.SET,
    "more, not said": Verb.ADD,
    "all its amounts together, or the rest of the dishes": Verb.ADD,
    "the least for its dishes": Verb.SET,
    "double": Verb.SCALE,
    "triple": Verb.SCALE,
    "quadruple": Verb.SCALE,
    "half": Verb.SCALE,
}
POINTING = {
    "set": Verb.SET,
    "add": Verb.ADD,
    "take off": Verb.REMOVE,
    "times": Verb.SCALE,
    "divide": Verb.SCALE,
    "half of": Verb.SET,
    "twice": Verb.SET,
    "for so many dishes, or the rest of them": Verb.SET,
    "more for so many dishes": Verb.ADD,
    "more for each dish": Verb.ADD,
    "for each dish": Verb.SET,
    "the least for so many dishes": Verb.SET,
}
_FACTORS = (2, 3, 4)
PLACES = 6
_LEAST_BASE = 0.01  # a base this unlikely cannot change the outcome


def unsaid(amount: float) -> float:
    """Stands for an amount that is still to be said, on top of this one."""
    return -1 - amount


def base_order(base: tuple[Source, ...], scene: Scene) -> Order | None:
    """None when the conversation lacks one of its parts."""
    return joined(base, scene) if {*base} <= {*scene.orders, Source.ORDER} else None


class Edits:
    """The amount that each edit would give a thing. For a good it is the total, with the dishes' share."""

    def __init__(self, mentions: Mentions) -> None:
        self.scene, self.things = mentions.scene, mentions.things
        # A sum of money counts nothing, and so leaves an amount unsaid.
        self._amounts = {
            thing: np.array(
                [None if n.tag == "MONEY" else mentions.amount(n, thing) for n in mentions.numbers], float
            )
            for thing in self.things
        }
        if any(token.tag == "MONEY" and token.unit for token in mentions.tokens):
            # The "an" of "50 cents an egg" orders no egg.
            for good in {item.good for item in mentions.items if item.on_sale and item.count is None}:
                if Thing(good) in self._amounts and Thing(good) not in self.scene.order:
                    self._amounts[Thing(good)][0] = np.nan
        self._sums, self.stated = {}, {}
        for thing, amounts in self._amounts.items():
            own = [number.at is not None and number.thing == thing for number in mentions.numbers]
            if sum(own) == 1 and not (thing.dish or np.isnan(amounts[own][0])):
                self.stated[thing] = round(float(amounts[own][0]), PLACES)
            self._sums[thing] = amounts[own].sum() if sum(own) > 1 else np.nan
        self._open = self.scene.totals(self.scene.order)
        spoken = [thing for thing in (*mentions.named.values(), *self.things) if thing.dish]
        self._recipes = [self.scene.recipes[each.name] for each in spoken] or [*self.scene.recipes.values()]

    def _served(self, good: str, dishes: Order) -> float:
        """How many dishes a good is for: those of the order, or else those talked of, or just bought."""
        scene = self.scene
        talked_of = {Thing(name, True): scene.number for name in scene.about if scene.number}
        for order in (dishes, talked_of, scene.orders.get(Source.BOUGHT, {})):
            takers = [each for each in order if each.dish and order[each] and each.name in scene.recipes]
            takers = [each for each in takers if scene.recipes[each.name].need(good)]
            if takers:
                return float(sum(order[each] for each in [t for t in takers if t.flavour == good] or takers))
        return float(sum(dishes.values()) or np.nan)

    def results(self, thing: Thing, base: tuple[Source, ...], start: Order, dishes: Order) -> Floats:
        """In the order of the network's scores. `dishes` are those of the new order, so far as settled."""
        n, scene = self._amounts[thing], self.scene
        now = float(start.get(thing, 0))
        if thing.dish:
            was, none = float(scene.order.get(thing, 0)), np.full_like(n, np.nan)
            kinds = [each for each in self.things if each.dish and each.name == thing.name]
            had = float(sum(start.get(each, 0) for each in kinds))
            settled = float(sum(dishes.get(each, 0) for each in kinds[: kinds.index(thing)]))
            plain = [now, 0, was, np.nan, np.nan, max(0, had - settled), np.nan]
            by_recipe = [none if thing.flavour else n - settled, none, none, none, none]
        else:
            now = float(carried(thing.name, start, dishes, scene))
            waits = thing.name in scene.wanting and Source.ORDER in base
            was = float(self._open.get(thing.name, 0))
            plain = [unsaid(now) if waits else now, 0, was, unsaid(0), unsaid(now), now + self._sums[thing]]
            recipe = next((each for each in self._recipes if each.need(thing.name)), None)
            need = recipe.need(thing.name) if recipe else np.nan
            least = recipe.least.get(thing.name, need) if recipe else np.nan
            served = self._served(thing.name, dishes)
            plain.append(least * (1 if isnan(served) else served))
            by_recipe = [n * need, now + n * need, now + n * served, n * served, n * least]
        divided = now / np.where(n > 0, n, np.nan)
        pointing = np.maximum(
            np.stack([n, now + n, now - n, now * n, divided, n / 2, 2 * n, *by_recipe], 1), 0
        )
        if not thing.dish:
            adds = [verb in (Verb.ADD, Verb.REMOVE) for verb in POINTING.values()]
            pointing = np.where(np.isnan(pointing), np.where(adds, unsaid(now), unsaid(0)), pointing)
        # "A double batch" is two.
        scaled = np.multiply(now or float(thing.dish and not start), _FACTORS)
        results = np.concatenate([plain, scaled, [now / 2], pointing.ravel()])
        return np.asarray(np.ceil(results) if thing.dish else results.round(PLACES))


class Change(NamedTuple):
    """What becomes of one thing. An amount under 0 is `unsaid`."""

    verb: Verb
    kept: float  # the amount that it would have with no edit
    amount: float


@dataclass(slots=True)
class NewOrder:
    base: tuple[Source, ...]
    changes: dict[Thing, Change]
    chance: float


def likeliest(edits: Edits, bases: Floats, chances: Floats) -> NewOrder | None:
    """`bases` are the chances of the bases, and `chances` those of each thing's edits. None is "unclear"."""
    outcomes: dict[tuple[float, ...], NewOrder] = {}
    for index in np.argsort(-bases):
        if index == UNCLEAR or bases[index] < _LEAST_BASE:
            continue
        if (start := base_order(BASES[index], edits.scene)) is not None:
            changes, chance = _best_changes(edits, BASES[index], start, chances)
            amounts = tuple(change.amount for change in changes.values())
            outcomes.setdefault(amounts, NewOrder(BASES[index], changes, 0)).chance += chance * bases[index]
    best = max(outcomes.values(), key=lambda outcome: outcome.chance, default=None)
    return best if best and best.chance >= bases[UNCLEAR] else None


def _best_changes(
    edits: Edits, base: tuple[Source, ...], start: Order, chances: Floats
) -> tuple[dict[Thing, Change], float]:
    dishes: dict[Thing, Decimal] = {}
    changes, together = {}, 1.0
    for thing, own in zip(edits.things, chances, strict=True):
        results = edits.results(thing, base, start, dishes)
        kept = results[0]
        if (
            thing in edits.stated and not start
        ):  # With no order to change, an amount that is said is not unsaid.
            results = np.where(results < 0, edits.stated[thing], results)
        # Several edits may give one amount, and then vote together.
        votes: defaultdict[float, float] = defaultdict(float)
        for result, chance in zip(results.tolist(), own.tolist(), strict=True):
            if not isnan(result):
                votes[result] += chance
        best = max(votes, key=votes.__getitem__)
        verbs = [*PLAIN.values(), *islice(cycle(POINTING.values()), len(results) - len(PLAIN))]
        changes[thing] = Change(verbs[np.argmax(np.where(results == best, own, -1))], kept, best)
        together *= votes[best]
        if thing.dish:
            dishes[thing] = Decimal(best)
    return changes, together
