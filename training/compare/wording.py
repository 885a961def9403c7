"""The words and the JSON of a comparison, which the terminal and the page share."""

from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import pairwise
from pathlib import Path
from typing import Any

from nlu import wire
from nlu.reading import Bid, Entity
from training.compare.agreement import Comparison, Row, Share, Side, captures

JSON_FORMAT = 1


def percent(share: Share) -> str:
    return "-" if share.rate is None else f"{share.rate:.1%}"


def fraction(share: Share) -> str:
    return f"{share.count:,} of {share.total:,}"


def provenance(comparison: Comparison) -> str:
    total, written = len(comparison.rows), comparison.written
    counted = f"{total:,} Watson answer{'' if total == 1 else 's'}"
    if not written:
        return f"{counted}."
    which = "all" if written == total else f"{written:,} of them"
    return f"{counted}, {which} written from Watson's documented behaviour and not recorded."


def counted_apart(comparison: Comparison) -> Iterator[str]:
    def listed(counts: Mapping[str, int]) -> str:
        return ", ".join(f"{name} ({count})" for name, count in counts.items())

    if comparison.lacking_intents:
        yield f"Intents that the model lacks: {listed(comparison.lacking_intents)}"
    if comparison.lacking_entities:
        yield f"Entities that the model lacks: {listed(comparison.lacking_entities)}"
    if (empty := comparison.no_intent).total:
        yield f"Texts that Watson gave no intent: {empty.total} (the model gives none for {empty.count})"
    if comparison.intent_only:
        yield f"Compared by intent only (an entity has no usable location or value): {comparison.intent_only}"
    if comparison.skipped:
        yield f"Skipped entries: {listed(comparison.skipped)}"


def short_names(comparison: Comparison) -> dict[Path, str]:
    """Each file's name, with only as many of its folders as tell it from the others."""
    paths = {row.recording.path for row in comparison.rows}
    names: dict[Path, str] = {}
    for depth in range(1, max((len(path.parts) for path in paths), default=0) + 1):
        endings = Counter(path.parts[-depth:] for path in paths)
        for path in paths - names.keys():
            if endings[path.parts[-depth:]] == 1:
                names[path] = str(Path(*path.parts[-depth:]))
    return names


def place(row: Row, names: Mapping[Path, str]) -> str:
    return f"{names[row.recording.path]}, line {row.recording.line}"


def describe_intent(side: Side) -> str:
    return f"{side.intent.name} {side.intent.confidence:.2f}" if side.intent else "none"


def describe_entity(entity: Entity) -> str:
    value = f"{entity.value} {entity.unit}" if entity.unit else entity.value
    groups = "".join(f", group {list(span)}" for span in captures(entity))
    return f"{entity.entity} = {value} [{entity.start}, {entity.end}]{groups}"


def describe_bid(bid: Bid | None) -> str:
    if bid is None:
        return "not compared"
    goods = ", ".join(f"{wire.json_number(amount)} {good}" for good, amount in bid.quantity.items())
    price = f"for {wire.json_number(bid.price.value)} {bid.price.unit}" if bid.price else ""
    doubts = [
        *(f"unclear unit: {unit} of {good}" for good, unit in bid.unclear_units.items()),
        *(f"no amount: {good}" for good in bid.missing_amounts),
        *(f"not on sale: {good}" for good in bid.unknown_goods),
    ]
    return " ".join(filter(None, (bid.type.value, goods, price, *(f"({doubt})" for doubt in doubts))))


def pieces(text: str, side: Side) -> Iterator[tuple[str, list[Entity]]]:
    """The text cut at every entity's edge, each piece with the entities that cover it."""
    edges = {0, len(text), *(edge for entity in side.entities for edge in (entity.start, entity.end))}
    for start, end in pairwise(sorted(edges)):
        yield text[start:end], [each for each in side.entities if each.start <= start and end <= each.end]


def to_json(comparison: Comparison) -> dict[str, Any]:
    def share(share: Share) -> dict[str, Any]:
        return {"count": share.count, "total": share.total, "rate": share.rate}

    def entities(name: str | None) -> dict[str, Any]:
        return {"precision": share(comparison.precision(name)), "recall": share(comparison.recall(name))}

    return {
        "format": JSON_FORMAT,
        "rows": len(comparison.rows),
        "written_rows": comparison.written,
        "intent_only_rows": comparison.intent_only,
        "skipped": comparison.skipped,
        "top_intent": share(comparison.top_intent),
        "no_intent": share(comparison.no_intent),
        "entities": entities(None) | {"by_type": {name: entities(name) for name in comparison.entity_types}},
        "bid": share(comparison.bid),
        "lacking": {"intents": comparison.lacking_intents, "entities": comparison.lacking_entities},
        "disagreements": [
            {
                "file": str(row.recording.path),
                "line": row.recording.line,
                "text": row.recording.text,
                "role": row.recording.role,
                "differs_in": row.differences,
                "watson": _side_json(row.watson),
                "ours": _side_json(row.ours),
            }
            for row in comparison.disagreements
        ],
    }


def _side_json(side: Side) -> dict[str, Any]:
    return {
        "intent": side.intent and {"intent": side.intent.name, "confidence": side.intent.confidence},
        "unmatched_entities": [
            {
                "entity": each.entity,
                "location": [each.start, each.end],
                "value": each.value,
                "unit": each.unit,
                "groups": captures(each),
            }
            for each in side.unmatched
        ],
        "bid": side.bid and wire.bid(side.bid),
    }
