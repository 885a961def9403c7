"""Reads a buyer's message against the conversation so far, and says what the buyer wants."""

import re
from dataclasses import dataclass, field, replace
from decimal import Decimal
from enum import Enum, auto

from agent.seller.audience import Audience
from agent.seller.baking import Bake
from agent.seller.cues import Cues
from agent.seller.memory import Goods, Terms, Thread
from agent.seller.order import Order, resolve_order
from agent.seller.protocol import Stock
from agent.seller.safety import MAX_PRICE, cents_down
from nlu.reading import BidType, PriceRole, Reading

MAX_AMOUNT = Decimal(100_000)
MAX_GOODS_IN_ORDER = 14  # more would not fit the platform's 100 words
_PERCENT_OFF = re.compile(r"(\d{1,2}) ?(?:%|percent|per cent) (?:off|discount|less|cheaper|lower)")


class Want(Enum):
    PRICE = auto()  # a request, an offer or a refusal: all are answered with a price
    ACCEPT = auto()
    AMOUNTS = auto()  # an order that still lacks amounts
    UNIT_PRICES = auto()
    CATALOGUE = auto()
    ADVICE = auto()
    LEAVE = auto()
    REMARK = auto()  # answered with a set phrase
    SHORT_BUDGET = auto()  # not the buyer's own move: the orchestrator refused our Accept


@dataclass(frozen=True, slots=True)
class Move:
    want: Want
    bundle: Goods = field(default_factory=dict)
    price: Decimal | None = None
    consents: bool = False  # the buyer has agreed to exactly this bundle at this price
    pushed_back: bool = False
    doubtful: bool = False  # something like a yes, but not one that we can sell on
    remark: str = ""  # a key of the wording file
    goods: list[str] = field(default_factory=list)  # those asked about, or lacking an amount
    unclear_units: dict[str, str] = field(default_factory=dict)
    unknown_goods: tuple[str, ...] = ()
    claimed_price: Decimal | None = None  # what the buyer says that someone else asks
    stated_budget: Decimal | None = None
    bakes: list[Bake] = field(default_factory=list)
    repeat_order: bool = False
    buyer: str = "Human"
    audience: Audience = Audience.US


@dataclass(frozen=True, slots=True)
class Context:
    name: str
    thread: Thread
    stock: Stock
    standing: Terms | None  # our offer that the buyer may accept
    last_quote: Terms | None
    last_bid: Decimal | None  # the buyer's latest price for the goods on the table


def interpret(reading: Reading, context: Context) -> Move:
    """What the buyer wants. The thread's table is brought up to date."""
    thread, cues = context.thread, Cues(reading)
    if "cost_question" in cues and reading.bid.price is None and not reading.bid.quantity:
        return Move(Want.REMARK, remark="costs_are_private")
    if not thread.table and not thread.asked_amounts and context.standing:
        thread.table = dict(context.standing.bundle)
    order = resolve_order(reading, cues, thread, context.stock, _quoted(context, thread.table))
    if order and _is_too_large(order):
        return Move(Want.REMARK, remark="too_large")
    if order and order.missing:
        move = _incomplete(reading, cues, order, context)
    else:
        if order:
            thread.table, thread.asked_amounts = order.bundle, []
        move = _complete(reading, cues, order, context)
    said = {mention.role: mention.money.value for mention in reading.prices}
    return replace(
        move,
        unknown_goods=reading.bid.unknown_goods,
        claimed_price=said.get(PriceRole.QUOTED, move.claimed_price),
        stated_budget=said.get(PriceRole.BUDGET, move.stated_budget),
    )


def _is_too_large(order: Order) -> bool:
    too_many = len(order.bundle) + len(order.missing) > MAX_GOODS_IN_ORDER
    return too_many or any(amount > MAX_AMOUNT for amount in order.bundle.values())


def _quoted(context: Context, bundle: Goods) -> Decimal | None:
    quote = context.standing or context.last_quote
    return quote.price if quote and quote.bundle == bundle else None


def _incomplete(reading: Reading, cues: Cues, order: Order, context: Context) -> Move:
    thread, price = context.thread, reading.bid.price
    thread.table, thread.asked_amounts = order.bundle, order.missing
    per_unit = any(mention.per_unit for mention in reading.prices)
    usable = price and not per_unit and not order.used_number and not _is_foreign(reading, context.stock)
    thread.waiting_price = price.value if price and usable else None
    unclear = {good: unit for good, unit in reading.bid.unclear_units.items() if good in order.missing}
    asks_prices = "price_question" in cues and not order.bundle and not unclear
    return Move(
        Want.UNIT_PRICES if asks_prices else Want.AMOUNTS,
        goods=order.missing,
        unclear_units=unclear,
        remark="in_stock" if "have_question" in cues else "",
    )


def _is_foreign(reading: Reading, stock: Stock) -> bool:
    """A bare number is in the round's own currency."""
    marked = any(entity.entity == "sys-currency" for entity in reading.entities)
    price = reading.bid.price
    return price is not None and marked and price.unit != stock.currency


def _complete(reading: Reading, cues: Cues, order: Order | None, context: Context) -> Move:
    thread, bid = context.thread, reading.bid
    if _is_foreign(reading, context.stock):
        return Move(Want.REMARK, remark="other_currency")
    if order and not order.bundle:
        return Move(Want.LEAVE)
    if bid.unknown_goods and not order:
        return Move(Want.CATALOGUE)
    if "advice" in cues and not order and bid.type is not BidType.ACCEPT_OFFER:
        return Move(Want.ADVICE, stated_budget=bid.price.value if bid.price else None)
    price, exact = _price_named(reading, cues, order, context)
    if bid.type is BidType.ACCEPT_OFFER and (accepted := _acceptance(reading, cues, order, context, price)):
        return accepted
    if not order and price is None:
        return _without_terms(reading, cues, context)
    if thread.asked_amounts:
        thread.waiting_price = price
        return Move(Want.AMOUNTS, goods=thread.asked_amounts)
    if not thread.table:
        return Move(Want.REMARK, remark="price_for_what")
    hearsay = price is not None and _may_be_hearsay(reading, cues, context.name)
    if hearsay and "cheaper" in cues:
        return Move(Want.PRICE, dict(thread.table), pushed_back=True, claimed_price=price)
    seen = order is not None or context.standing is None or context.standing.bundle == thread.table
    guarded = reading.unsure or "condition" in cues or ("purse" in cues and len(reading.prices) == 1)
    plain = not (guarded or bid.unknown_goods or (order and order.inferred))
    refusing = bid.type is BidType.REJECT_OFFER or "cheaper" in cues
    return Move(
        Want.PRICE,
        dict(thread.table),
        price,
        consents=bid.type is BidType.BUY_OFFER and exact and plain and seen and not hearsay,
        pushed_back=price is None and refusing and _quoted(context, thread.table) is not None,
        bakes=order.bakes if order else [],
        repeat_order="again" in cues,
    )


def _may_be_hearsay(reading: Reading, cues: Cues, name: str) -> bool:
    """The only price in a message about someone else may well be theirs, however it is put."""
    names = {entity.value.casefold() for entity in reading.entities if entity.entity == "avatarName"}
    about_another = "third_party" in cues or (name.casefold() in names and len(names) > 1)
    return about_another and len(reading.prices) == 1


def _price_named(
    reading: Reading, cues: Cues, order: Order | None, context: Context
) -> tuple[Decimal | None, bool]:
    """The total that the buyer now proposes, and whether they said that very sum."""
    thread = context.thread
    waiting, thread.waiting_price = thread.waiting_price, None
    total, exact = _total(reading, cues, order, context)
    if total is None and order:
        total, exact = waiting, False
    if total is None or not 0 <= total <= MAX_PRICE:
        return None, False
    return cents_down(total), exact and total == cents_down(total)


def _total(
    reading: Reading, cues: Cues, order: Order | None, context: Context
) -> tuple[Decimal | None, bool]:
    table, price = context.thread.table, reading.bid.price
    ours, theirs = _quoted(context, table), context.last_bid
    proposed = [mention for mention in reading.prices if mention.role is PriceRole.PROPOSED]
    if proposed and proposed[-1].per_unit and dict(reading.bid.quantity) != table:
        rate = proposed[-1]
        if len(table) != 1 or rate.good not in (None, *table) or not rate.per_amount:
            return None, False
        return rate.money.value * sum(table.values()) / rate.per_amount, order is None
    if price and not (order and order.used_number):
        marked = any(entity.entity == "sys-currency" for entity in reading.entities)
        # "Make it 3" may be three eggs as well as three dollars.
        could_be_amount = "change" in cues and not marked and price.value % 1 == 0 and len(table) == 1
        return price.value, not could_be_amount
    for mention in reading.prices:
        if mention.role is PriceRole.LESS and ours is not None:
            return ours - mention.money.value, False
        if mention.role is PriceRole.MORE and theirs is not None:
            return theirs + mention.money.value, False
    if ours is not None and (percent := _PERCENT_OFF.search(reading.text.lower())):
        return ours * (100 - int(percent.group(1))) / 100, False
    if "split" in cues and ours is not None and theirs is not None:
        return (ours + theirs) / 2, False
    return None, False


def _acceptance(
    reading: Reading, cues: Cues, order: Order | None, context: Context, price: Decimal | None
) -> Move | None:
    """A yes to our standing offer, or to nothing of ours; None when it comes with other goods."""
    thread, standing = context.thread, context.standing
    if standing is None:
        return None if order else Move(Want.ACCEPT, dict(thread.table), price, doubtful=True)
    if (order and order.bundle != standing.bundle) or "split" in cues:
        return None
    # A mere "ok" answers our last line, which need not have been the offer.
    answers_offer = thread.last_said_offer or "firm_yes" in cues or price is not None
    foreign_terms = bool(reading.bid.unknown_goods) or (thread.asked_amounts and not order)
    sure = not (reading.unsure or reading.hedged or foreign_terms) and answers_offer
    other_price = price is None and any(m.role is not PriceRole.REFUSED for m in reading.prices)
    agreed = sure and price in (None, standing.price) and not other_price
    return Move(Want.ACCEPT, dict(standing.bundle), price, consents=agreed, doubtful=not agreed)


def _without_terms(reading: Reading, cues: Cues, context: Context) -> Move:
    thread, kind = context.thread, reading.bid.type
    table = {} if thread.asked_amounts else dict(thread.table)
    haggling = "cheaper" in cues or "split" in cues or any(m.role is PriceRole.QUOTED for m in reading.prices)
    if "leave" in cues and not haggling:
        thread.table, thread.asked_amounts = {}, []
        return Move(Want.LEAVE)
    if table and (haggling or kind is BidType.REJECT_OFFER):
        return Move(Want.PRICE, table, pushed_back=True)
    if "price_list" in cues:
        return Move(Want.UNIT_PRICES, goods=list(table or context.stock.units))
    if "stock_question" in cues:
        return Move(Want.CATALOGUE)
    if (reading.hedged or "firm_yes" in cues) and context.standing and "stall" not in cues:
        return Move(Want.ACCEPT, dict(context.standing.bundle), doubtful=True)
    has_budget = any(mention.role is PriceRole.BUDGET for mention in reading.prices)
    if table and ("repeat" in cues or "again" in cues or has_budget or kind is BidType.BUY_REQUEST):
        return Move(Want.PRICE, table)
    if has_budget:
        return Move(Want.ADVICE)
    if "price_question" in cues:
        return Move(Want.UNIT_PRICES, goods=list(thread.asked_amounts or context.stock.units))
    return _small_talk(kind, cues, thread)


def _small_talk(kind: BidType, cues: Cues, thread: Thread) -> Move:
    if kind is BidType.REJECT_OFFER:
        thread.table, thread.asked_amounts = {}, []
        return Move(Want.LEAVE)
    for cue in ("identity", "wellbeing", "stall"):
        if cue in cues:
            return Move(Want.REMARK, remark=cue)
    if thread.asked_amounts and "thanks" not in cues:
        return Move(Want.AMOUNTS, goods=thread.asked_amounts)
    if kind is BidType.BUY_REQUEST:
        return Move(Want.CATALOGUE)
    fallback = "not_understood" if kind is BidType.NOT_UNDERSTOOD else "chat"
    return Move(Want.REMARK, remark=next((cue for cue in ("thanks", "greeting") if cue in cues), fallback))
