"""A reading in the JSON shapes of the HUMAINE agent API. Importing this does not load spaCy."""

from decimal import Decimal
from typing import Any

from nlu.reading import Bid, Entity, Reading

# Watson's own mark for "not understood".
CONFIDENCE_FLOOR = 0.2


def json_number(value: Decimal) -> int | float:
    return int(value) if value == value.to_integral_value() else float(value)


def classification(reading: Reading) -> dict[str, Any]:
    """What Watson puts in `output`."""
    understood = reading.intents and reading.intents[0].confidence > CONFIDENCE_FLOOR
    reply = f"I read that as {reading.intents[0].name}." if understood else "I didn't understand."
    return {
        "generic": [{"response_type": "text", "text": text} for text in reading.replies or [reply]],
        "intents": [{"intent": intent.name, "confidence": intent.confidence} for intent in reading.intents],
        "entities": [_entity(entity) for entity in reading.entities],
    }


def _entity(entity: Entity) -> dict[str, Any]:
    shape: dict[str, Any] = {
        "entity": entity.entity,
        "location": [entity.start, entity.end],
        "value": entity.value,
        "confidence": entity.confidence,
    }
    if entity.groups:
        spans = enumerate(entity.groups)
        shape["groups"] = [
            {"group": f"group_{n}", "location": list(span)} for n, span in spans if span[0] >= 0
        ]
    if entity.numeric_value is not None:
        shape["metadata"] = {"numeric_value": json_number(entity.numeric_value)}
        if entity.unit:
            shape["metadata"]["unit"] = entity.unit
    return shape


def bid(bid: Bid) -> dict[str, Any]:
    """Offers and requests always have a `quantity`; every other key appears only when it applies."""
    kind = bid.type.value
    shape: dict[str, Any] = {"type": kind}
    if bid.price:
        shape["price"] = {"value": json_number(bid.price.value), "unit": bid.price.unit}
    if bid.quantity or kind.startswith(("Buy", "Sell")):
        shape["quantity"] = {good: json_number(amount) for good, amount in bid.quantity.items()}
    if bid.unknown_goods:
        shape["unknownGoods"] = list(bid.unknown_goods)
    if bid.missing_amounts:
        shape["missingAmounts"] = list(bid.missing_amounts)
    if bid.unclear_units:
        shape["unclearUnits"] = dict(bid.unclear_units)
    return shape
