"""From a message's tokens to its bid."""

from collections.abc import Mapping
from decimal import Decimal
from operator import attrgetter

from nlu.grammar.acts import Act, decide
from nlu.grammar.evidence import Evidence
from nlu.grammar.items import Item, Outline, outline_of
from nlu.grammar.measures import join_measures
from nlu.grammar.orders import base_amount, settle_amounts
from nlu.grammar.prices import Price, find_prices
from nlu.grammar.rules import RULES
from nlu.grammar.totals import Terms, rate_item, rate_size, settle_terms
from nlu.intents import intents_for
from nlu.pipeline import Message
from nlu.reading import MAX_AMOUNT, Bid, BidType, GoodMention, MeasureMention, PriceMention, Reading
from nlu.stock import Stock

_TYPES = {
    Act.OFFER: (BidType.BUY_OFFER, BidType.SELL_OFFER),
    Act.REQUEST: (BidType.BUY_REQUEST, BidType.SELL_REQUEST),
    Act.ACCEPT: (BidType.ACCEPT_OFFER,) * 2,
    Act.REJECT: (BidType.REJECT_OFFER,) * 2,
    Act.INFORM: (BidType.INFORMATION,) * 2,
    Act.NOT_UNDERSTOOD: (BidType.NOT_UNDERSTOOD,) * 2,
}
_WITH_TERMS = (Act.OFFER, Act.REQUEST, Act.ACCEPT)


def draw_reading(message: Message, role: str, scores: Mapping[str, float], rules_decide: bool) -> Reading:
    """`scores` are the classifier's. Unless `rules_decide`, the reading's intents are those alone."""
    stock, selling = message.stock, role.strip().lower() == "seller"
    outline = outline_of(join_measures(message.tokens, stock), stock)
    cues = RULES.find(outline.tags, "seller" if selling else "buyer")
    counts = settle_amounts(outline, cues, stock)
    prices = find_prices(outline, cues, counts, selling, scores)
    terms = settle_terms(outline, cues, prices, stock, selling)
    decision = decide(Evidence(outline.tags, cues, prices, terms, scores))
    kind = _TYPES[decision.act][selling]
    goods = [_good(item, stock) for item in terms.items + terms.negated if item.on_sale]
    if terms.negated:
        goods.sort(key=attrgetter("start"))
    return Reading(
        text=message.text,
        bid=_bid(kind, terms, goods, message.text) if decision.act in _WITH_TERMS else Bid(kind),
        intents=intents_for(decision, scores, rules_decide),
        entities=tuple(message.entities),
        goods=tuple(goods),
        prices=tuple([_price(price, outline, stock) for price in prices]),
        plain_text=" ".join(message.words),
        hedged=decision.hedged,
        unsure=decision.unsure,
        rules=tuple({cue.rule.heading: 0 for found in cues.values() for cue in found}),
        measures=_measures(outline, counts, stock) if "MEASURE" in outline.tags else (),
    )


def _bid(kind: BidType, terms: Terms, goods: list[GoodMention], text: str) -> Bid:
    quantity: dict[str, Decimal] = {}
    unclear: dict[str, str] = {}
    missing: dict[str, None] = {}
    for mention in goods:
        if mention.negated:
            continue
        total = mention.amount and quantity.get(mention.good, 0) + mention.amount
        if total and total <= MAX_AMOUNT:
            quantity[mention.good] = total
        elif mention.unclear_unit:
            unclear[mention.good] = mention.unclear_unit
        else:
            missing[mention.good] = None
    for good in (*missing, *unclear):
        quantity.pop(good, None)
    unknown = {text[item.start : item.end]: None for item in terms.items if not item.on_sale}
    # "I'll take the eggs" leaves nothing to ask.
    asks = () if kind is BidType.ACCEPT_OFFER else tuple(missing)
    return Bid(kind, quantity, terms.price, tuple(unknown), asks, unclear)


def _good(item: Item, stock: Stock) -> GoodMention:
    amount = base_amount(item, stock)
    unclear = item.unit if amount is None and item.count is not None else None
    usable = amount if amount and amount <= MAX_AMOUNT else None
    return GoodMention(item.good, item.start, item.end, usable, item.negated, unclear)


def _measures(outline: Outline, counts: set[int], stock: Stock) -> tuple[MeasureMention, ...]:
    mentions = []
    for at, token in enumerate(outline.tokens):
        if token.tag == "MEASURE" and not (at in counts and outline.items):
            items = (Item(good, True, 0, 0, at, token.value, token.unit) for good in stock.base_units)
            amounts = {item.good: base_amount(item, stock) for item in items}
            usable = {good: amount for good, amount in amounts.items() if amount and amount <= MAX_AMOUNT}
            mentions.append(MeasureMention(token.start, token.end, usable))
    return tuple(mentions)


def _price(price: Price, outline: Outline, stock: Stock) -> PriceMention:
    token = price.token
    if not token.unit:
        return PriceMention(price.money, price.role, token.start, token.end)
    item = rate_item(price, outline)
    if item and item.on_sale:
        size = rate_size(price, item, stock)
        return PriceMention(price.money, price.role, token.start, token.end, True, item.good, size)
    size = Decimal(12 if token.unit == "dozen" else 1)
    return PriceMention(price.money, price.role, token.start, token.end, True, None, size)
