"""Which of the network's choices are right for a turn. Training counts every way to the right order."""

from collections.abc import Set
from decimal import Decimal

import numpy as np

from nlu.labels import TOPIC_KINDS, YESES, Role, Stance, Whom
from nlu.mentions import Mentions
from nlu.network.edits import BASES, PLAIN, POINTING, UNCLEAR, Edits, base_order, unsaid
from nlu.network.inputs import Arrays
from nlu.scene import Order, Thing
from training.network.turns import Label, Turn

_CLOSE = 5e-3  # a label may round a third


def targets(turn: Turn, mentions: Mentions, stances: Set[Stance]) -> Arrays:
    """A part that is not labelled allows every choice, and so teaches nothing."""
    label, unlabelled = turn.label, turn.unlabelled | ({"order"} if mentions.listed else set())
    whom = {label.whom, Whom.ANYONE} if mentions.called and label.whom is Whom.US else {label.whom}
    orders, roles = _orders(label, mentions), _roles(label, mentions)
    return {
        **{name: right | ("order" in unlabelled) for name, right in orders.items()},
        "right_roles": roles | ("sums" in unlabelled),
        "right_stances": _stances(stances) | ("stance" in unlabelled),
        "right_whom": np.array([each in whom or "whom" in unlabelled for each in Whom]),
        "topic_shares": np.concatenate([_shares(kind, turn) for kind in TOPIC_KINDS]),
    }


def _stances(right: Set[Stance]) -> np.ndarray:
    """Whether it is a yes at all matters most, and so is taught a second time."""
    sides = {each in YESES for each in right}
    return np.array([[each in right for each in Stance], [(each in YESES) in sides for each in Stance]])


def _shares(kind: tuple[str, ...], turn: Turn) -> np.ndarray:
    """A line's topics share their kind's chance, which is learned much faster than a yes or no for each."""
    right = [topic in turn.label.topics for topic in kind]
    right.append(not any(right) and "topics" not in turn.unlabelled)
    return np.array(right, np.float32) / max(1, sum(right))


def _orders(label: Label, mentions: Mentions) -> Arrays:
    """An order that no edits lead to is unclear, so that the seller asks instead of guessing."""
    scene, things, edits = mentions.scene, mentions.things, Edits(mentions)
    bases = np.zeros(len(BASES) + 1, bool)
    right = np.ones((len(bases), len(things), len(PLAIN) + len(POINTING) * len(mentions.numbers)), bool)
    totals = scene.totals(label.order)
    goods = {Thing(good): float(amount) for good, amount in totals.items()}
    goods |= {Thing(good): unsaid(float(totals.get(good, 0))) for good in label.missing}
    if not label.unclear and {*things} >= {*label.order, *map(Thing, label.missing)}:
        for index, base in enumerate(BASES):
            if (start := base_order(base, scene)) is not None:
                dishes = _dishes(label.order, start)
                for at, thing in enumerate(things):
                    wanted = float(dishes.get(thing, goods.get(thing, 0)))
                    right[index, at] = abs(edits.results(thing, base, start, dishes) - wanted) < _CLOSE
                bases[index] = right[index].any(1).all()
    bases[UNCLEAR] = not bases.any()
    return {"right_bases": bases, "right_edits": right}


def _dishes(order: Order, start: Order) -> Order:
    """Less chocolate in a chocolate cake is one edit, whether the label still calls the cake that or not."""
    dishes = {thing: count for thing, count in order.items() if thing.dish}
    for plain, count in list(dishes.items()):
        were = {thing: n for thing, n in start.items() if thing.name == plain.name}
        flavours = [Thing(thing.flavour) for thing in were if thing.flavour]
        goes_plain = all(thing == plain for thing in dishes if thing.name == plain.name) and not plain.flavour
        as_many = len(were) == 1 or sum(were.values()) == count
        if goes_plain and as_many and flavours and all(each in order for each in flavours):
            del dishes[plain]
            dishes |= were if len(were) > 1 else dict.fromkeys(were, count)
    return dishes


def _roles(label: Label, mentions: Mentions) -> np.ndarray:
    right = np.ones((len(mentions.numbers), len(Role)), bool)
    spoken = {index: number for index, number in enumerate(mentions.numbers) if number.tag}
    roles = {index: {Role.NONE} for index in spoken}
    taken: set[int] = set()
    for role, value in label.sums:
        values = (value, value / Decimal(100)) if role is Role.PERCENT else (value,)
        fits = [index for index, number in spoken.items() if number.value in values and index not in taken]
        if not fits and mentions.listed and role is Role.QUOTED:
            continue  # It is another lot's, which the network is not shown.
        if not fits:
            return right  # The exact grammar reads the sum otherwise, or not at all.
        bare = [index for index in fits if spoken[index].tag != "MEASURE" and not spoken[index].thing]
        meant = ([index for index in fits if spoken[index].tag == "MONEY"] or bare or fits)[-1]
        taken.add(meant)
        roles[meant] = {role}
        for repeat in set(bare) - taken:
            roles[repeat].add(role)
    for index, allowed in roles.items():
        right[index] = [role in allowed for role in Role]
    return right
