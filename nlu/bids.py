"""From a message's tokens to its reading: the bid, and the commands that it rests on."""

from collections.abc import Mapping
from decimal import Decimal
from operator import attrgetter

from nlu.commands import Agree, Amount, Command, Edit, Modifier, Say
from nlu.commands import Price as Proposal
from nlu.grammar.acts import SURE, Act, decide
from nlu.grammar.agreement import find_agreement
from nlu.grammar.clauses import TopicFinder
from nlu.grammar.evidence import Evidence
from nlu.grammar.items import Item, Outline, outline_of
from nlu.grammar.loose_amounts import measured
from nlu.grammar.measures import join_measures
from nlu.grammar.orders import base_amount, settle_amounts
from nlu.grammar.patter import without_patter
from nlu.grammar.prices import Price, find_prices
from nlu.grammar.speech import draw_commands
from nlu.grammar.totals import Terms, rate_of, settle_terms
from nlu.intents import BUILT_IN, intents_for
from nlu.reading import (
    MAX_AMOUNT,
    WITH_TERMS,
    Bid,
    BidType,
    GoodMention,
    Intent,
    MeasureMention,
    PriceMention,
    Reading,
)
from nlu.stock import Stock
from nlu.tokenizer import Message

_TYPES = {
    Act.OFFER: (BidType.BUY_OFFER, BidType.SELL_OFFER),
    Act.REQUEST: (BidType.BUY_REQUEST, BidType.SELL_REQUEST),
    Act.ACCEPT: (BidType.ACCEPT_OFFER,) * 2,
    Act.REJECT: (BidType.REJECT_OFFER,) * 2,
    Act.INFORM: (BidType.INFORMATION,) * 2,
    Act.NOT_UNDERSTOOD: (BidType.NOT_UNDERSTOOD,) * 2,
}
_WITHHELD = {Act.REJECT: Modifier.NEGATED, Act.INFORM: Modifier.DOUBTED, Act.NOT_UNDERSTOOD: Modifier.DOUBTED}


def outline_message(message: Message) -> Outline:
    return outline_of(join_measures(message.tokens, message.stock), message.stock)


def draw_reading(
    message: Message, role: str, scores: Mapping[str, float], find_topic: TopicFinder, rules_decide: bool
) -> Reading:
    """`scores` are the intent classifier's. Unless `rules_decide`, the reading's intents are those alone."""
    stock, selling = message.stock, role.strip().lower() == "seller"
    tokens = without_patter(message.tokens) if selling else message.tokens
    outline = outline_of(join_measures(tokens, stock), stock)
    cues = message.grammar.rules.find(outline.tags, "seller" if selling else "buyer")
    counts = settle_amounts(outline, cues, stock)
    prices = find_prices(outline, cues, counts, selling, scores, stock.currency)
    terms = settle_terms(outline, cues, prices, stock, selling)
    evidence = Evidence(outline, cues, counts, prices, terms, scores, find_topic)
    agree = find_agreement(evidence)
    decision = decide(evidence, agree)
    intents = intents_for(decision, scores, rules_decide)
    kind = _TYPES[decision.act][selling]
    goods = [_good(item, stock) for item in terms.items + terms.negated if item.on_sale]
    if terms.negated:
        goods.sort(key=attrgetter("start"))
    bid = _bid(kind, terms, goods, message.text) if kind in WITH_TERMS else Bid(kind)
    measures = _measures(outline, counts, stock) if "MEASURE" in outline.tags else ()
    if agree:
        agree.whole = decision.act is Act.ACCEPT
    commands = draw_commands(evidence, agree, stock, message.text)  # last, as it may complete the items
    _withhold(commands, decision.act)
    return Reading(
        text=message.text,
        bid=bid,
        intents=intents,
        entities=tuple(message.entities),
        goods=tuple(goods),
        prices=tuple([_price(price, outline, stock) for price in prices]),
        plain_text=" ".join(message.words),
        hedged=decision.hedged,
        unsure=decision.unsure,
        rules=tuple({cue.rule.heading: 0 for found in cues.values() for cue in found}),
        measures=measures,
        commands=(*commands, *_whole_message(intents, decision.act, len(message.text))),
    )


def _withhold(commands: list[Command], act: Act) -> None:
    """Nothing in a message that is read as a refusal can close a deal, nor any terms in mere talk."""
    if modifier := _WITHHELD.get(act):
        for command in (*commands, *(c.or_price for c in commands if isinstance(c, Amount) and c.or_price)):
            if isinstance(command, Edit | Proposal) or (isinstance(command, Agree) and act is Act.REJECT):
                command.modifiers |= {modifier}


def _whole_message(intents: tuple[Intent, ...], act: Act, length: int) -> list[Command]:
    """A user's own intent is a topic too, and so is a refusal, whichever clause holds it."""
    if intents and intents[0].name not in BUILT_IN and intents[0].confidence >= SURE:
        return [Say(intents[0].name, end=length)]
    return [Say("refuse", unsure=True, end=length)] if act is Act.REJECT else []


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
    return tuple(
        MeasureMention(token.start, token.end, measured(token, stock))
        for at, token in enumerate(outline.tokens)
        if token.tag == "MEASURE" and not (at in counts and outline.items)
    )


def _price(price: Price, outline: Outline, stock: Stock) -> PriceMention:
    token = price.token
    if not token.unit:
        return PriceMention(price.money, price.role, token.start, token.end)
    return PriceMention(
        price.money, price.role, token.start, token.end, True, *rate_of(price, outline, stock)
    )
