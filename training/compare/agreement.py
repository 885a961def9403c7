"""Sets each of Watson's answers beside ours, and counts where they agree."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import Any

from nlu.model import DEFAULT_MODEL, read_meta
from nlu.reader import Reader
from nlu.reading import Bid, BidType, Entity, Intent, Money
from nlu.wire import CONFIDENCE_FLOOR
from training.watson.recordings import Log, Recording

FIXTURES = Path(__file__).parent / "written.jsonl"

_PLAIN_ACTS = {act.value: act for act in (BidType.ACCEPT_OFFER, BidType.REJECT_OFFER, BidType.INFORMATION)}


@dataclass(frozen=True, slots=True)
class Share:
    count: int
    total: int

    @property
    def rate(self) -> float | None:
        return self.count / self.total if self.total else None


@dataclass(frozen=True, slots=True)
class Side:
    """One reader's answer, cut down to what both readers can be held to."""

    intent: Intent | None
    entities: Sequence[Entity]
    bid: Bid | None
    unmatched: Sequence[Entity]  # those of `entities` that the other side lacks

    @property
    def intent_name(self) -> str | None:
        return self.intent.name if self.intent else None


@dataclass(frozen=True, slots=True)
class Row:
    recording: Recording
    watson: Side
    ours: Side
    intent_known: bool  # Watson gave an intent, and the model has it

    @property
    def differences(self) -> list[str]:
        """An intent that the model lacks is no disagreement, since it could not have been given."""
        comparable = self.intent_known or self.watson.intent is None
        checks = {
            "intent": comparable and self.watson.intent_name != self.ours.intent_name,
            "entities": bool(self.watson.unmatched or self.ours.unmatched),
            "bid": self.ours.bid is not None and self.watson.bid != _terms(self.ours.bid),
        }
        return [name for name, differs in checks.items() if differs]


@dataclass(frozen=True, slots=True)
class Comparison:
    rows: Sequence[Row]
    lacking_intents: Mapping[str, int]
    lacking_entities: Mapping[str, int]
    skipped: Mapping[str, int]

    @property
    def disagreements(self) -> list[Row]:
        return [row for row in self.rows if row.differences]

    @property
    def written(self) -> int:
        return sum(row.recording.written for row in self.rows)

    @property
    def intent_only(self) -> int:
        return sum(not row.recording.has_entities for row in self.rows)

    @property
    def top_intent(self) -> Share:
        return _agreeing("intent", [row for row in self.rows if row.intent_known])

    @property
    def no_intent(self) -> Share:
        """Of the texts that Watson gave no intent, those that we give none either."""
        return _agreeing("intent", [row for row in self.rows if row.watson.intent is None])

    @property
    def bid(self) -> Share:
        return _agreeing("bid", [row for row in self.rows if row.watson.bid is not None])

    @property
    def entity_types(self) -> list[str]:
        sides = (side for row in self.rows for side in (row.watson, row.ours))
        return sorted({entity.entity for side in sides for entity in side.entities})

    def recall(self, entity_type: str | None = None) -> Share:
        """Watson's entities that we find too, with the same span and value."""
        return _matched([row.watson for row in self.rows], entity_type)

    def precision(self, entity_type: str | None = None) -> Share:
        return _matched([row.ours for row in self.rows], entity_type)

    @property
    def headlines(self) -> dict[str, Share]:
        return {
            "Top intent": self.top_intent,
            "Entity recall": self.recall(),
            "Entity precision": self.precision(),
            "Bid": self.bid,
        }

    def shortfalls(self, least: float) -> list[str]:
        """The headline figures that are under `least`. A comparison of nothing does not pass either."""
        rates = {name: share.rate for name, share in self.headlines.items() if share.rate is not None}
        if not rates:
            return ["the model has none of these intents or entities, so nothing was compared"]
        return [
            f"{name.lower()} {rate:.1%} is under {least:.1%}" for name, rate in rates.items() if rate < least
        ]


def _agreeing(aspect: str, rows: Sequence[Row]) -> Share:
    return Share(sum(aspect not in row.differences for row in rows), len(rows))


def _matched(sides: Sequence[Side], entity_type: str | None) -> Share:
    total = sum(entity_type in (None, each.entity) for side in sides for each in side.entities)
    missed = sum(entity_type in (None, each.entity) for side in sides for each in side.unmatched)
    return Share(total - missed, total)


def compare_recordings(log: Log, model: Path | None = None) -> Comparison:
    """Raises ModelError."""
    reader = Reader.load(model)
    meta = read_meta(model or DEFAULT_MODEL)
    rows = [_row(recording, reader, meta) for recording in log.recordings]
    intents = (row.watson.intent.name for row in rows if row.watson.intent and not row.intent_known)
    found = (entity.entity for each in log.recordings for entity in each.entities)
    entities = (name for name in found if name not in meta["entities"])
    return Comparison(rows, *(dict(Counter(each).most_common()) for each in (intents, entities, log.skipped)))


def _row(recording: Recording, reader: Reader, meta: Mapping[str, Any]) -> Row:
    reading = reader.read(recording.text, recording.role)
    types = meta["entities"] if recording.has_entities else ()
    theirs, ours = (_comparable(each.entities, types) for each in (recording, reading))
    intent = _top(recording.intents)
    known = intent is not None and intent.name in meta["intents"]
    bid = None
    if intent and known and recording.has_entities and meta["negotiation_rules"]:
        bid = sample_agent_bid(intent.name, theirs, recording.role)
    watson = Side(intent, theirs, bid, _unmatched(theirs, ours))
    our_side = Side(_top(reading.intents), ours, reading.bid if bid else None, _unmatched(ours, theirs))
    return Row(recording, watson, our_side, known)


def _top(intents: Sequence[Intent]) -> Intent | None:
    return intents[0] if intents and intents[0].confidence > CONFIDENCE_FLOOR else None


def _comparable(entities: Sequence[Entity], types: Collection[str]) -> list[Entity]:
    """Watson reported the number inside an amount of money until late 2020, and then stopped."""
    money = [each for each in entities if each.entity == "sys-currency"]
    return [
        each
        for each in entities
        if each.entity in types
        and not (each.entity == "sys-number" and any(m.start <= each.start < m.end for m in money))
    ]


def _unmatched(entities: Iterable[Entity], others: Sequence[Entity]) -> list[Entity]:
    return [entity for entity in entities if not any(_same(entity, other) for other in others)]


def captures(entity: Entity) -> list[tuple[int, int]]:
    """The groups that hold some of the entity's text, after the one that is all of it."""
    return [(start, end) for start, end in entity.groups[1:] if entity.start <= start < end <= entity.end]


def _same(first: Entity, second: Entity) -> bool:
    if (first.entity, first.start, first.end) != (second.entity, second.start, second.end):
        return False
    if first.groups and second.groups and captures(first) != captures(second):
        return False
    if first.numeric_value is None or second.numeric_value is None:
        return first.value == second.value
    same_unit = first.unit == second.unit or None in (first.unit, second.unit)
    return same_unit and float(first.numeric_value) == float(second.numeric_value)


def sample_agent_bid(intent: str, entities: Iterable[Entity], role: str) -> Bid | None:
    """The sample agent's rule: each good takes the number before it, and the last money named is the price.

    With no money, the first number left over is. An intent that the sample skill lacks has no bid.
    """
    if intent != "Offer":
        return Bid(_PLAIN_ACTS[intent]) if intent in _PLAIN_ACTS else None
    quantity: dict[str, Decimal] = {}
    spare: list[Decimal] = []
    price = None
    number_waits = False
    for entity in entities:
        if entity.entity == "sys-currency" and entity.numeric_value is not None:
            price = Money(entity.numeric_value, entity.unit or "USD")
        elif entity.numeric_value is not None:
            spare.append(entity.numeric_value)
            number_waits = True
        elif entity.entity == "good" and number_waits:
            quantity[entity.value] = spare.pop()
            number_waits = False
    price = price or (Money(spare[0]) if spare else None)
    side = "Sell" if role == "seller" else "Buy"
    return Bid(BidType(side + ("Offer" if price else "Request")), quantity, price)


def _terms(bid: Bid) -> Bid:
    """Our bid without what the sample agent never reports, such as the terms that an acceptance restates."""
    return Bid(bid.type) if bid.type in _PLAIN_ACTS.values() else Bid(bid.type, bid.quantity, bid.price)
