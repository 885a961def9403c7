"""Past rounds as tidy tables, joined by `round`. Competition rounds and practice rounds share the columns."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack
from decimal import Decimal
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from agent import clock
from agent.bakery import stock_of
from agent.journal.history import PastRound, transcript
from agent.journal.practice import entry_of, status_of
from agent.journal.store import MessageRow
from agent.market.practice.entry import Entry, StoreError
from agent.seller import phrasing
from agent.seller.protocol import Bundle, Stock
from agent.seller.shop import Shop
from agent.tables import Row, open_table

_SHOP = TypeAdapter(Shop)
_TAKINGS = ("sales", "revenue", "profit")
COLUMNS = {
    "rounds": (
        *("kind", "study", "number", "round_id", "seller", "rival", "seed", "started", "duration", "played"),
        *("status", "restarts", "buyer_messages", "currency", *_TAKINGS, "unconfirmed"),
        *(f"rival_{each}" for each in _TAKINGS),
        *("buyer_spent", "buyer_value"),
    ),
    "messages": (
        *("line", "time", "speaker", "role", "addressee", "text"),
        *("bid", "goods", "price", "currency", "reason", "refusal", "unsure"),
    ),
    "deals": ("deal", "time", "seller", "status", "goods", "price", "cost", "profit"),
    "items": ("deal", "good", "amount"),
    "costs": ("seller", "good", "unit", "cost"),
    "values": ("product", "worth", "flavouring", "least_bonus", "most_bonus"),
}

Rows = Iterator[tuple[str, Row]]  # each with the name of its table


def write_tables(folder: Path, rounds: Iterable[PastRound], warn: Callable[[str], None]) -> int:
    """Says how many rounds were written. One that is damaged is left out whole."""
    count = 0
    with ExitStack() as stack:
        add = {
            name: stack.enter_context(open_table(folder / f"{name}.csv", ("round", "participant", *columns)))
            for name, columns in COLUMNS.items()
        }
        for past in rounds:
            try:
                entry = entry_of(past.row)
                rows = list(_practice(entry) if entry else _competition(past))
            except (StoreError, AttributeError, ValueError, LookupError, TypeError, ArithmeticError):
                warn(f"round {past.row.id[:8]} is damaged or is from a newer release, and was left out")
                continue
            participant = entry and entry.enrolment and entry.enrolment.participant
            for name, row in rows:
                add[name]([{"round": past.row.id, "participant": participant, **row}])
            count += 1
    return count


def practice_summary(entry: Entry) -> Row:
    who, (ours, rival) = entry.enrolment, entry.setup.shop.sellers
    return {
        "participant": who and who.participant,
        "kind": "practice",
        "study": who and who.design.name,
        "number": who and who.number,
        "seller": ours,
        "rival": entry.rival,
        "seed": entry.seed,
        "started": clock.iso(entry.started),
        "duration": entry.duration,
        "played": round(entry.played, 2),
        "status": status_of(entry),
        "restarts": entry.restarts,
        "buyer_messages": sum(line.message.role == "buyer" for line in entry.lines),
        "currency": entry.setup.stocks[ours].currency,
        **{each: getattr(entry.takings[ours], each) for each in _TAKINGS},
        "unconfirmed": 0,
        **{f"rival_{each}": getattr(entry.takings[rival], each) for each in _TAKINGS},
        "buyer_spent": sum(each.revenue for each in entry.takings.values()),
        "buyer_value": entry.buyer_score,
    }


def _practice(entry: Entry) -> Rows:
    stocks = entry.setup.stocks
    yield "rounds", practice_summary(entry)
    for number, line in enumerate(entry.lines, 1):
        said = line.message
        bid = line.reading if said.role == "buyer" else line.sent(entry.setup.shop.currency)
        where = {"line": number, "time": round(line.time, 2), "addressee": said.addressee}
        notes = {"reason": line.reason, "refusal": line.refusal, "unsure": line.unsure}
        yield (
            "messages",
            {**where, "speaker": said.speaker, "role": said.role, "text": said.text, **_bid(bid), **notes},
        )
    sales = ((line, line.sale) for line in entry.lines if line.sale)
    for number, (line, sale) in enumerate(sales, 1):
        seller = line.message.speaker
        about = {"time": round(line.time, 2), "seller": seller, "status": "booked"}
        yield from _deal(number, about, sale.quantity, sale.price, stocks[seller])
    for seller, stock in stocks.items():
        yield from _costs(seller, stock)
    for product, taste in entry.setup.tastes.items():
        if not taste.bonuses:
            yield "values", {"product": product, "worth": taste.worth}
        for good, (least, most) in taste.bonuses.items():
            bonus = {"flavouring": good, "least_bonus": least, "most_bonus": most}
            yield "values", {"product": product, "worth": taste.worth, **bonus}


def _competition(past: PastRound) -> Rows:
    """A seller knows neither its rival's books nor the buyer's values."""
    row, lines = past.row, transcript(past)
    host = json.loads(row.state)["host"]
    started, deadline = host.get("started"), host.get("deadline")
    own_shop = _SHOP.validate_python(host["shop"]) if host.get("shop") else None
    stock = stock_of(json.loads(row.utility), own_shop) if row.utility else None
    running = bool(started and deadline and deadline > clock.now())
    summary = {
        "kind": "competition",
        "round_id": row.round_id,
        "seller": row.name,
        "started": started and clock.iso(started),
        "played": round(min(deadline, clock.now()) - started, 2) if started and deadline else None,
        "status": "running" if running else "ended" if started else "not started",
        "buyer_messages": sum(line.role == "buyer" for line in lines),
        "currency": stock and stock.currency,
        "sales": past.count("booked"),
        "revenue": Decimal(row.revenue),
        "profit": Decimal(row.profit),
        "unconfirmed": past.count("unconfirmed"),
    }
    yield "rounds", summary
    yield from (("messages", each) for each in _messages(lines, started or row.created))
    for number, deal in enumerate(past.deals, 1):
        goods = json.loads(deal.quantity, parse_float=Decimal, parse_int=Decimal)
        yield from _deal(
            number, {"seller": row.name, "status": deal.status}, goods, Decimal(deal.price), stock
        )
    if stock:
        yield from _costs(row.name, stock)


def _messages(lines: Iterable[MessageRow], started: float) -> list[Row]:
    """The journal has a refusal as an event of its own. Here it goes on the row of the reply."""
    rows: list[dict[str, object]] = []
    standing: dict[str, list[dict[str, object]]] = {}  # our replies, by text
    for line in lines:
        if line.event == "refused" and standing.get(line.text):
            standing[line.text].pop()["refusal"] = line.note
            continue
        rows.append(
            {
                "line": len(rows) + 1,
                "time": round(line.at - started, 2),
                "speaker": line.speaker,
                "role": line.role,
                "text": line.text,
                **_bid(json.loads(line.bid or "null")),
                "refusal" if line.event == "refused" else "reason": line.note,
                "unsure": bool(line.unsure),
            }
        )
        if line.event == "said":
            standing.setdefault(line.text, []).append(rows[-1])
    return [*rows]


def _bid(bid: Mapping[str, Any] | None) -> Row:
    if not bid:
        return {}
    price, goods = bid.get("price") or {}, _listed(bid.get("quantity") or {})
    return {"bid": bid["type"], "goods": goods, "price": price.get("value"), "currency": price.get("unit")}


def _deal(number: int, about: Row, goods: Bundle, price: Decimal, stock: Stock | None) -> Rows:
    cost = stock.cost_of(goods) if stock and goods.keys() <= stock.costs.keys() else None
    money = {"price": price, "cost": cost, "profit": None if cost is None else price - cost}
    yield "deals", {"deal": number, **about, "goods": _listed(goods), **money}
    for good, amount in goods.items():
        yield "items", {"deal": number, "good": good, "amount": amount}


def _costs(seller: str, stock: Stock) -> Rows:
    for good, cost in stock.costs.items():
        yield "costs", {"seller": seller, "good": good, "unit": stock.units[good], "cost": cost}


def _listed(goods: Mapping[str, Decimal | float]) -> str:
    return "; ".join(f"{good}={phrasing.number(Decimal(str(amount)))}" for good, amount in goods.items())
