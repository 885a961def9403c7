"""Reads a buyer's message against the conversation so far, and says what the buyer wants."""

from dataclasses import replace
from decimal import Decimal

from agent.seller import baking, consent, named_price, remarks
from agent.seller.audience import Audience
from agent.seller.cues import Cues
from agent.seller.memory import Thread
from agent.seller.move import MAX_AMOUNT, MAX_GOODS_IN_ORDER, Context, Move, Order, Want
from agent.seller.order import resolve_order
from agent.seller.recipes import FLAVOURINGS
from nlu.reading import BidType, PriceRole, Reading

_UNQUOTED_TERMS = ("too_large", "other_currency", "unclear_change")


def interpret(reading: Reading, context: Context) -> Move:
    """What the buyer wants. The thread's table is brought up to date."""
    thread, cues = context.thread, Cues(reading)
    if not thread.table and not thread.asked_amounts and context.standing:
        thread.table = dict(context.standing.bundle)
    move = _purse(reading, thread) or _question(reading, cues, context) or _business(reading, cues, context)
    thread.queried_price = move.price if move.want is Want.ACCEPT and not move.consents else None
    thread.in_doubt |= move.remark in _UNQUOTED_TERMS
    said = {mention.role: mention.money.value for mention in reading.prices}
    return replace(
        move,
        audience=context.audience,
        aside=remarks.aside(reading, cues) or move.aside,
        unknown_goods=reading.bid.unknown_goods,
        claimed_price=said.get(PriceRole.QUOTED, move.claimed_price),
        stated_budget=said.get(PriceRole.BUDGET, move.stated_budget),
    )


def _purse(reading: Reading, thread: Thread) -> Move | None:
    """After "how much do you have left?", a bare sum is the answer, and another yes is not."""
    asked, thread.asked_budget = thread.asked_budget, False
    if not asked or not thread.table or reading.goods:
        return None
    if reading.bid.price and len(reading.text.split()) <= 4:
        return Move(Want.PRICE, dict(thread.table), stated_budget=reading.bid.price.value)
    if reading.bid.type is BidType.ACCEPT_OFFER and not reading.prices:
        return Move(Want.REMARK, remark="ask_budget")
    return None


def _question(reading: Reading, cues: Cues, context: Context) -> Move | None:
    """Questions that may name a good without ordering it."""
    if reading.prices or reading.bid.quantity or reading.bid.type is BidType.ACCEPT_OFFER:
        return None
    if "cost_question" in cues:
        return Move(Want.REMARK, remark="costs_are_private")
    if "purse_question" in cues:
        return Move(Want.REMARK, remark="spent")
    if "total_question" in cues and not context.thread.table:
        return Move(Want.REMARK, remark="paid")
    if "order_question" in cues:
        return Move(Want.REMARK, remark="sales")
    if "flavour_question" in cues and baking.recipes_in(context.stock):
        return Move(Want.REMARK, remark="flavourings")
    table, named = context.thread.table, list(dict.fromkeys(mention.good for mention in reading.goods))
    if "rate_question" in cues and table and set(named) <= table.keys():
        return Move(Want.UNIT_PRICES, dict(table), goods=named or list(table))
    return None


def _business(reading: Reading, cues: Cues, context: Context) -> Move:
    order = resolve_order(reading, cues, context)
    if order and _is_too_large(order):
        return Move(Want.REMARK, remark="too_large")
    if "as_much_as" in cues and (filled := _for_a_sum(reading, cues, order, context)):
        return filled
    thread = context.thread
    # "And flour?" carries on from "how much is sugar?".
    just_priced = thread.only_enquired and any(good in thread.listed_prices for good in thread.asked_amounts)
    follows_on = just_priced and reading.text.rstrip().endswith("?") and len(reading.text.split()) <= 5
    if order:
        _put_on_table(order, thread)
    if order and order.missing:
        return _incomplete(reading, cues, order, context, "price_question" in cues or follows_on)
    return _complete(reading, cues, order, context)


def _for_a_sum(reading: Reading, cues: Cues, order: Order | None, context: Context) -> Move | None:
    """ "$10 worth of flour", or "how many cakes can I make with $30?"."""
    if (
        len(reading.prices) != 1
        or reading.bid.quantity
        or named_price.is_foreign(reading, cues, context.stock)
    ):
        return None
    budget = reading.prices[0].money.value
    if order is None:
        return Move(Want.ADVICE, stated_budget=budget)
    one = dict.fromkeys(order.missing, Decimal(1)) or order.bundle
    return Move(Want.FILL, one, stated_budget=budget, bakes=order.bakes) if one else None


def _is_too_large(order: Order) -> bool:
    too_many = len(order.bundle) + len(order.missing) > MAX_GOODS_IN_ORDER
    return too_many or any(amount > MAX_AMOUNT for amount in order.bundle.values())


def _put_on_table(order: Order, thread: Thread) -> None:
    if order.bakes:
        thread.bakes = {bake.recipe.name: bake.count for bake in order.bakes}
        thread.count_assumed = not any(bake.counted for bake in order.bakes)
    elif any(order.bundle.get(g) != n for g, n in thread.table.items() if g not in FLAVOURINGS):
        thread.bakes = {}
    dropped = {good: n for good, n in thread.table.items() if good not in order.bundle}
    thread.set_aside.update(dropped)
    if order.edits:
        thread.suggested.update(dropped)  # A good that the buyer has just taken out is no tip to give.
    thread.table, thread.asked_amounts = order.bundle, order.missing


def _incomplete(reading: Reading, cues: Cues, order: Order, context: Context, about_price: bool) -> Move:
    thread, price = context.thread, reading.bid.price
    per_unit = any(mention.per_unit for mention in reading.prices)
    usable = not (per_unit or order.used_number or named_price.is_foreign(reading, cues, context.stock))
    thread.waiting_price = price.value if price and usable else None
    unclear = {good: unit for good, unit in reading.bid.unclear_units.items() if good in order.missing}
    asks_prices = about_price and not unclear and (not order.bundle or "rate_question" in cues)
    thread.only_enquired = asks_prices or "have_question" in cues
    return Move(
        Want.UNIT_PRICES if asks_prices else Want.AMOUNTS,
        goods=order.missing,
        unclear_units=unclear,
        remark="in_stock" if "have_question" in cues else "",
    )


def _complete(reading: Reading, cues: Cues, order: Order | None, context: Context) -> Move:
    thread, bid = context.thread, reading.bid
    if named_price.is_foreign(reading, cues, context.stock):
        return Move(Want.REMARK, remark="other_currency")
    if order and not order.bundle:
        return Move(Want.LEAVE)
    if bid.unknown_goods and not order:
        return Move(Want.CATALOGUE)
    if "advice" in cues and not order and bid.type is not BidType.ACCEPT_OFFER:
        return Move(Want.ADVICE, dict(thread.table), stated_budget=bid.price.value if bid.price else None)
    price, exact = named_price.price_named(reading, cues, order, context)
    if accepted := consent.acceptance(reading, cues, order, context, price):
        return accepted
    if not order and price is None:
        return _without_terms(reading, cues, context)
    if thread.asked_amounts:
        thread.waiting_price = price
        return Move(Want.AMOUNTS, goods=thread.asked_amounts)
    if not thread.table and "purse" in cues:
        return Move(Want.ADVICE, stated_budget=price)
    if not thread.table:
        return Move(Want.REMARK, remark="price_for_what")
    return _bid(reading, cues, order, context, price, exact)


def _bid(
    reading: Reading, cues: Cues, order: Order | None, context: Context, price: Decimal | None, exact: bool
) -> Move:
    table = dict(context.thread.table)
    if price is not None and "cheaper" in cues and consent.may_be_hearsay(reading, cues, context.name):
        return Move(Want.PRICE, table, pushed_back=_presses_us(context), claimed_price=price)
    if price is not None and not order and "purse" in cues and "paying" not in cues:
        return Move(Want.PRICE, table, stated_budget=price)
    refusing = "cheaper" in cues or (reading.bid.type is BidType.REJECT_OFFER and not (order and order.edits))
    return Move(
        Want.PRICE,
        table,
        price,
        consents=price is not None and exact and consent.is_firm_offer(reading, cues, order, context, price),
        pushed_back=price is None and refusing and context.table_price is not None and _presses_us(context),
        splits=price is not None and "split" in cues,
        edits=bool(order and order.edits),
        aside="enough" if order and order.suffices else "",
        bakes=order.bakes if order else [],
        repeat_order="again" in cues or "same_price" in cues,
    )


def _presses_us(context: Context) -> bool:
    """Giving way when the buyer leans on the rival would be bidding against ourselves."""
    return context.audience is not Audience.RIVAL


def _is_fresh(context: Context) -> bool:
    """Whether our last line was our first offer for the goods on the table."""
    quotes = sum(quote.bundle == context.thread.table for quote in context.quotes)
    return context.standing is not None and context.thread.last_said_offer and quotes == 1


def _without_terms(reading: Reading, cues: Cues, context: Context) -> Move:
    thread, kind = context.thread, reading.bid.type
    table = {} if thread.asked_amounts else dict(thread.table)
    roles = {mention.role for mention in reading.prices}
    haggling = any(cue in cues for cue in ("cheaper", "split", "walking")) or PriceRole.QUOTED in roles
    asks_again = any(cue in cues for cue in ("repeat", "price_question", "again", "meant_you"))
    if "thats_all" in cues and "leave" not in cues and table and not haggling and _is_fresh(context):
        return Move(Want.ACCEPT, table)  # It may end the list rather than the visit, so we ask once.
    if ("leave" in cues or "thats_all" in cues) and not haggling and not (table and "repeat" in cues):
        thread.clear_table()
        return Move(Want.LEAVE, remark="undo" if "undo" in cues and not table else "")
    turns_down = kind is BidType.REJECT_OFFER and (thread.only_enquired or not haggling)
    if thread.asked_amounts and context.standing and turns_down:
        # "No thanks" turns down the good that we asked about, not the order before it.
        thread.table, thread.asked_amounts = dict(context.standing.bundle), []
        return Move(Want.PRICE, dict(thread.table))
    if table and "trim" in cues:
        return Move(Want.PRICE, table, trims=True)
    if table and (haggling or kind is BidType.REJECT_OFFER):
        return Move(Want.PRICE, table, pushed_back=_presses_us(context))
    if "price_list" in cues:
        return Move(Want.UNIT_PRICES, goods=list(table or context.stock.units))
    if PriceRole.BUDGET in roles:
        return Move(Want.PRICE, table) if table and "stock_question" not in cues else Move(Want.ADVICE)
    if "stock_question" in cues:
        return Move(Want.CATALOGUE)
    if context.standing and consent.sounds_like_yes(reading, cues):
        return Move(Want.ACCEPT, dict(context.standing.bundle))
    unanswered = "greeting" in cues and context.standing is None
    if table and (asks_again or unanswered or kind is BidType.BUY_REQUEST):
        return Move(Want.PRICE, table)
    if "price_question" in cues:
        return Move(Want.UNIT_PRICES, goods=list(thread.asked_amounts or context.stock.units))
    return remarks.small_talk(reading, cues, thread)
