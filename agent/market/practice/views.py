"""A practice round as JSON. Costs and profits appear only once it has ended."""

import json
from dataclasses import asdict
from decimal import Decimal
from itertools import accumulate, pairwise
from typing import Any

from agent.market.baking import Bake
from agent.market.game import BUDGET, SELLERS, UNITS, Tastes, to_cents
from agent.market.practice.entry import Ending, bid_json
from agent.market.practice.notes import note_on
from agent.market.practice.round import PracticeRound, acceptance
from agent.market.referee import Line
from agent.seller.phrasing import counted_as, describe, in_general, plural
from agent.seller.protocol import Bundle, OfferType, SellerBid
from agent.seller.recipes import RECIPES, Recipe
from nlu import wire
from nlu.commands import Amount
from nlu.reading import CORRECTED, BidType, Reading

Json = dict[str, Any]
TRANSCRIPT_VERSION = 1


def state(practice: PracticeRound, lines_seen: int = 0) -> Json:
    referee = practice.referee
    pantry = referee.ledger.pantry
    deals = [
        {"number": held.number, "seller": held.seller, **_bid(held.bid)} for held in practice.confirmations
    ]
    return {
        "revision": practice.revision,
        "settings": asdict(practice.settings),
        "secondsLeft": round(practice.seconds_left, 2),
        "waiting": not referee.quiet,
        "budget": float(referee.ledger.budget),
        "fullBudget": float(BUDGET),
        "lines": [
            line_view(line) | {"note": note_on(line, referee.duration)} for line in referee.lines[lines_seen:]
        ],
        "offers": {
            seller: {**_bid(offer), "acceptance": acceptance(seller, offer)}
            for seller, offer in practice.offers.items()
        },
        "confirmation": deals[0] if deals else None,
        "confirmations": deals,
        "pantry": [
            {
                "good": good,
                "name": in_general(good, unit),
                "countedAs": counted_as(good, unit),
                "label": in_general(good, unit) + ("" if unit == "each" else f" ({plural(unit)})"),
                "amount": float(pantry.get(good, 0)),
            }
            for good, unit in UNITS.items()
        ],
        "recipes": [_recipe(recipe, practice) for recipe in RECIPES.values()],
        "value": float(practice.bake.value),
        "results": results(practice) if referee.ended else None,
        "interrupted": practice.ending is Ending.INTERRUPTED,
    }


def participant_state(practice: PracticeRound, lines_seen: int = 0) -> Json:
    """What a buyer on the platform could know. Others in a study play the same seed, so costs stay hidden."""
    full = state(practice, lines_seen)
    lines = [
        {key: line[key] for key in ("number", "time", "speaker", "role", "note", "sale")}
        | {key: None if line["note"] else line[key] for key in ("text", "offer")}
        for line in full["lines"]
    ]
    shown = full["results"] and full["results"] | {"sellers": []}
    return full | {"settings": {"duration": practice.settings.duration}, "lines": lines, "results": shown}


def line_view(line: Line) -> Json:
    return {
        **_record(line),
        "number": line.number,
        "offer": line.bid and _bid(line.bid),
        "pieces": _pieces(line.reading),
        "intents": [{"name": each.name, "confidence": each.confidence} for each in line.reading.intents],
        "commands": [str(command) for command in line.reading.commands],
        "countOrPrice": [
            float(each.or_price.value)
            for each in line.reading.commands
            if isinstance(each, Amount) and each.or_price
        ],
        "corrected": CORRECTED in line.reading.rules,
        "readGoods": describe(line.reading.bid.quantity, UNITS),
    }


def transcript(practice: PracticeRound) -> str:
    """JSON Lines, one for each message, the refused ones included."""
    common = {"version": TRANSCRIPT_VERSION, **asdict(practice.settings)}
    records = (_record(line) | common for line in practice.referee.lines)
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


def results(practice: PracticeRound) -> Json:
    ledger, bake = practice.referee.ledger, practice.bake
    return {
        "sellers": [
            {
                "name": name,
                "profit": float(ledger.profit(name)),
                "revenue": float(ledger.revenue(name)),
                "deals": len(ledger.sales_of(name)),
                "costs": _amounts(practice.setup.stocks[name].costs),
            }
            for name in SELLERS
        ],
        "baked": _baked(bake, practice.setup.tastes),
        "leftovers": describe(bake.leftovers, UNITS),
        "prices": _prices(practice.referee.lines),
    }


def _baked(bake: Bake, tastes: Tastes) -> list[Json]:
    rows = [
        (name, _count(RECIPES[name], count), float(count * tastes[name].worth))
        for name, count in bake.counts.items()
        if count
    ]
    for each in bake.toppings:
        amount = describe({each.good: Decimal(each.amount)}, UNITS)
        rows.append((each.good, f"{amount} in {_count(RECIPES[each.product], each.count)}", each.value))
    # Running totals are rounded rather than rows, so that the rows add up to the score.
    totals = [to_cents(total) for total in accumulate((value for _, _, value in rows), initial=0.0)]
    totals[-1] = bake.value
    return [
        {"icon": icon, "text": text, "value": float(after - before)}
        for (icon, text, _), (before, after) in zip(rows, pairwise(totals), strict=True)
    ]


def _record(line: Line) -> Json:
    return {
        "time": round(line.time, 2),
        **asdict(line.message),
        "bid": line.bid and bid_json(line.bid),
        "reading": wire.bid(line.reading.bid),
        "reason": line.reason or None,
        "refusal": line.refusal,
        "sale": line.is_sale,
    }


def _bid(bid: SellerBid) -> Json:
    items = [{"good": good, "text": describe({good: n}, UNITS)} for good, n in bid.quantity.items()]
    return {"goods": describe(bid.quantity, UNITS), "items": items, "price": float(bid.price)}


def _amounts(bundle: Bundle) -> dict[str, int | float]:
    return {good: wire.json_number(amount) for good, amount in bundle.items()}


def _count(recipe: Recipe, count: int) -> str:
    return f"{count} {recipe.singular if count == 1 else recipe.plural}"


def _pieces(reading: Reading) -> list[Json]:
    """The text cut at its entities, because a browser counts characters differently. The outer one wins."""
    pieces: list[Json] = []
    position = 0
    for entity in sorted(reading.entities, key=lambda each: (each.start, -each.end)):
        if entity.start >= position:
            text = reading.text[entity.start : entity.end]
            pieces.append({"text": reading.text[position : entity.start]})
            pieces.append({"text": text, "entity": entity.entity, "value": entity.value})
            position = entity.end
    return [piece for piece in [*pieces, {"text": reading.text[position:]}] if piece["text"]]


def _recipe(recipe: Recipe, practice: PracticeRound) -> Json:
    taste, bake = practice.setup.tastes[recipe.name], practice.bake
    short = {good: n - bake.leftovers.get(good, 0) for good, n in recipe.bundle(1).items()}
    return {
        "name": recipe.name,
        "title": recipe.singular.capitalize(),
        "worth": float(taste.worth),
        "ingredients": describe(recipe.bundle(1), UNITS),
        "count": bake.counts[recipe.name],
        "missing": describe({good: n for good, n in short.items() if n > 0}, UNITS),
        "flavourings": [
            {
                "good": good,
                "text": f"{limits.least}–{limits.most} {counted_as(good, UNITS[good])}",
                "bonus": [float(bonus) for bonus in taste.bonuses[good]],
            }
            for good, limits in recipe.flavourings.items()
        ],
    }


def _prices(lines: list[Line]) -> list[Json]:
    """Every price put forward. A buyer's bare price is for the goods last named."""
    points = []
    goods: Bundle = {}
    for line in lines:
        said = line.reading.bid
        if line.message.role == "buyer":
            goods = said.quantity or goods
            price = said.price.value if said.price and said.type is BidType.BUY_OFFER else None
        elif line.bid and line.bid.type is not OfferType.REJECT and line.refusal is None:
            goods, price = line.bid.quantity, line.bid.price
        else:
            continue
        if price is not None:
            points.append(
                {
                    "time": round(line.time, 2),
                    "speaker": line.message.speaker,
                    "price": float(price),
                    "goods": describe(dict(sorted(goods.items())), UNITS),
                    "sale": line.is_sale,
                }
            )
    return points
