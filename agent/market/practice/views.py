"""A practice round as JSON. Costs and profits appear only once it has ended."""

import json
from dataclasses import asdict
from decimal import Decimal
from itertools import accumulate, pairwise
from typing import Any

from agent.bakery import BAKERY
from agent.market.baking import Bake
from agent.market.game import Tastes, to_cents
from agent.market.practice.entry import Ending
from agent.market.practice.examples import addition, openings
from agent.market.practice.notes import note_on
from agent.market.practice.round import PracticeRound, acceptance
from agent.market.referee import Line
from agent.seller.phrasing import counted_as, in_general, plural, quantity
from agent.seller.protocol import OfferType, SellerBid
from agent.seller.recipes import Recipe
from agent.seller.shop import Shop
from nlu import wire
from nlu.commands import Amount
from nlu.reading import CORRECTED, Reading

Json = dict[str, Any]
_LINES_IN_TRANSIT = 8
TRANSCRIPT_VERSION = 1


def state(practice: PracticeRound, lines_seen: int = 0) -> Json:
    referee, shop = practice.referee, practice.shop
    pantry = referee.ledger.pantry
    deals = [
        {"number": held.number, "seller": held.seller, **_bid(held.bid, shop)}
        for held in practice.confirmations
    ]
    return {
        "revision": practice.revision,
        "settings": asdict(practice.settings),
        "secondsLeft": round(practice.seconds_left, 2),
        "waiting": not referee.quiet,
        "budget": float(referee.ledger.budget),
        "fullBudget": float(shop.market_budget),
        "shop": shop_view(shop),
        "lines": [
            line_view(line, shop, practice.followed.get(line.number))
            | {"note": note_on(line, referee.duration, shop)}
            for line in referee.lines[lines_seen:]
        ],
        # A line is shown as soon as it is said, and our seller hears it a moment later.
        "followed": {
            number: _commands(reading)
            for number, reading in practice.followed.items()
            if lines_seen - _LINES_IN_TRANSIT <= number < lines_seen
        },
        "offers": {
            seller: {**_bid(offer, shop), "acceptance": acceptance(seller, offer, shop)}
            for seller, offer in practice.offers.items()
        },
        "confirmations": deals,
        "pantry": [
            {
                "good": good,
                "name": in_general(good, unit),
                "countedAs": counted_as(good, unit),
                "label": in_general(good, unit) + ("" if unit == "each" else f" ({plural(unit)})"),
                "amount": float(pantry.get(good, 0)),
                "shown": quantity(pantry.get(good, Decimal(0))),
            }
            for good, unit in shop.units.items()
        ],
        "recipes": [_recipe(recipe, practice) for recipe in shop.products.values()],
        "value": float(practice.bake.value),
        "results": results(practice) if referee.ended else None,
        "interrupted": practice.ending is Ending.INTERRUPTED,
    }


def shop_view(shop: Shop) -> Json:
    return {
        "sellers": shop.sellers,
        "currency": shop.currency,
        "budget": float(shop.market_budget),
        "goods": list(shop.goods),
        "bakery": shop == BAKERY,
        "goal": goal(shop),
        "openings": openings(shop),
        "addition": addition(shop),
    }


def goal(shop: Shop) -> str:
    """What the buyer's score is."""
    if shop == BAKERY:
        return "what you can bake"
    return "what you can make" if shop.recipes else "what your goods are worth"


def participant_state(practice: PracticeRound, lines_seen: int = 0) -> Json:
    """What a buyer on the platform could know. Others in a study play the same seed, so costs stay hidden."""
    full = state(practice, lines_seen)
    lines = [
        {key: line[key] for key in ("number", "time", "speaker", "role", "note", "sale")}
        | {key: None if line["note"] else line[key] for key in ("text", "offer")}
        for line in full["lines"]
    ]
    shown = full["results"] and full["results"] | {"sellers": []}
    return full | {
        "settings": {"duration": practice.settings.duration},
        "lines": lines,
        "followed": {},
        "results": shown,
    }


def line_view(line: Line, shop: Shop, followed: Reading | None = None) -> Json:
    """`followed` is the line as our seller read it, in its conversation."""
    return {
        **_record(line, shop),
        "number": line.number,
        "offer": line.bid and _bid(line.bid, shop),
        "pieces": _pieces(line.reading),
        "intents": [{"name": each.name, "confidence": each.confidence} for each in line.reading.intents],
        **_commands(followed or line.reading),
        "readGoods": shop.describe(line.reading.bid.quantity),
    }


def _commands(reading: Reading) -> Json:
    return {
        "commands": [str(command) for command in reading.commands],
        "countOrPrice": [
            float(each.or_price.value) for each in Amount.among(reading.commands) if each.or_price
        ],
        "corrected": CORRECTED in reading.rules,
        "readBy": reading.account + (", in the conversation" if reading.scene else ""),
    }


def transcript(practice: PracticeRound) -> str:
    """JSON Lines, one for each message, the refused ones included."""
    common = {"version": TRANSCRIPT_VERSION, **asdict(practice.settings)}
    records = (_record(line, practice.shop) | common for line in practice.referee.lines)
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


def results(practice: PracticeRound) -> Json:
    ledger, bake, shop = practice.referee.ledger, practice.bake, practice.shop
    return {
        "sellers": [
            {
                "name": name,
                "profit": float(ledger.profit(name)),
                "revenue": float(ledger.revenue(name)),
                "deals": len(ledger.sales_of(name)),
                "costs": {good: wire.json_number(n) for good, n in practice.setup.stocks[name].costs.items()},
            }
            for name in shop.sellers
        ],
        "baked": _baked(bake, practice.setup.tastes, shop),
        "leftovers": shop.describe(bake.leftovers),
        "prices": _prices(practice),
    }


def _baked(bake: Bake, tastes: Tastes, shop: Shop) -> list[Json]:
    rows = [
        (name, _count(shop.products[name], count), float(count * tastes[name].worth))
        for name, count in bake.counts.items()
        if count
    ]
    for each in bake.toppings:
        amount = shop.describe({each.good: Decimal(each.amount)})
        rows.append((each.good, f"{amount} in {_count(shop.products[each.product], each.count)}", each.value))
    # Running totals are rounded rather than rows, so that the rows add up to the score.
    totals = [to_cents(total) for total in accumulate((value for _, _, value in rows), initial=0.0)]
    totals[-1] = bake.value
    return [
        {"icon": icon, "text": text, "value": float(after - before)}
        for (icon, text, _), (before, after) in zip(rows, pairwise(totals), strict=True)
    ]


def _record(line: Line, shop: Shop) -> Json:
    return {
        "time": round(line.time, 2),
        **asdict(line.message),
        "bid": line.bid and line.bid.to_json(shop.currency),
        "reading": wire.bid(line.reading.bid),
        "reason": line.reason or None,
        "refusal": line.refusal,
        "sale": line.is_sale,
    }


def _bid(bid: SellerBid, shop: Shop) -> Json:
    items = [{"good": good, "text": shop.describe({good: n})} for good, n in bid.quantity.items()]
    return {"goods": shop.describe(bid.quantity), "items": items, "price": float(bid.price)}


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
    taste, bake, shop = practice.setup.tastes[recipe.name], practice.bake, practice.shop
    short = {good: n - bake.leftovers.get(good, 0) for good, n in recipe.bundle(1).items()}
    return {
        "name": recipe.name,
        "title": recipe.singular[0].upper() + recipe.singular[1:],
        "made": recipe.name in shop.recipes,  # or else a good that scores by itself
        "worth": float(taste.worth),
        "ingredients": shop.describe(recipe.bundle(1)),
        "count": bake.counts[recipe.name],
        "missing": shop.describe({good: n for good, n in short.items() if n > 0}),
        "flavourings": [
            {
                "good": good,
                "text": f"{limits.least}–{limits.most} {counted_as(good, shop.units[good])}",
                "bonus": [float(bonus) for bonus in taste.bonuses[good]],
            }
            for good, limits in recipe.flavourings.items()
        ],
    }


def _prices(practice: PracticeRound) -> list[Json]:
    """Every price put forward: the sellers' as they bid them, and the buyer's as our seller understood."""
    points, buyers = [], {bid.line: bid for bid in practice.bids}
    for line in practice.referee.lines:
        is_offer = line.bid and line.bid.type is not OfferType.REJECT and line.refusal is None
        if bid := line.bid if is_offer else buyers.get(line.number):
            points.append(
                {
                    "time": round(line.time, 2),
                    "speaker": line.message.speaker,
                    "price": float(bid.price),
                    "goods": practice.shop.describe(dict(sorted(bid.quantity.items()))),
                    "sale": line.is_sale,
                }
            )
    return points
