"""A user's exact corrections. Each decides the bid and the commands of its own words, and of no others."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from decimal import Decimal
from operator import attrgetter

from nlu.commands import (
    Agree,
    Amount,
    Command,
    Dish,
    Goods,
    Name,
    Price,
    PriceRole,
    Say,
    Unexplained,
    Unstocked,
    Verb,
)
from nlu.lexicon import Correction
from nlu.reading import CORRECTED, WITH_TERMS, Bid, BidType, GoodMention, Money, PriceMention, Reading
from nlu.stock import Stock
from nlu.tokenizer import Message
from nlu.tokens import MARGIN, TOO_MANY

_LEADING, _TRAILING = ("@", ",", ":", "-", "."), (".", ",")
_SPOKEN_OF = ("'s", "is", "was", "has", "had", "wants", "said", "says", "offers", "offered", "asks", "asked")
_TAKING_OUT = (Verb.REMOVE, Verb.OWN)
_ASSENTING = frozenset({"yes", "ack", "meant_you", "take_tip"})
_DECLINING = frozenset({"refuse", "walk_away", "leave", "finished"})
_ORDERING = frozenset({"order", "offer", "add", "remove", "change", "only", "everything", "same_again"})
_BARGAINING = frozenset({"haggle", "split", "trim", "spend_rest", "start_over", "undo"})
# For each kind of message: the topics and the sums that would say otherwise, and its topic if none is left.
_TERMS = (_DECLINING | {"yes"}, frozenset[PriceRole](), "order")
_STANCES = {
    BidType.REJECT_OFFER: (_ASSENTING | _ORDERING, {PriceRole.PROPOSED, PriceRole.MORE}, "refuse"),
    BidType.INFORMATION: (
        _DECLINING | _ORDERING | _BARGAINING | (_ASSENTING - {"ack"}),
        set(PriceRole) - {PriceRole.BUDGET},
        "chat",
    ),
}


def correction_key(message: Message, role: str) -> str:
    """The mended words and numbers, without a name in front or a full stop behind. Empty for no words."""
    tokens = message.tokens[MARGIN:-MARGIN]
    while tokens and tokens[-1].tag in _TRAILING:
        tokens = tokens[:-1]
    opening = [token.tag for token in tokens[:2]]
    if opening[:1] == ["NAME"] or opening == ["@", "NAME"]:
        rest = after = tokens[opening.index("NAME") + 1 :]
        while rest and rest[0].tag in _LEADING:
            rest = rest[1:]
        # "Celia wants $9" and "Celia's price" speak of her, and do not call her.
        tokens = rest if rest and after[0].tag not in _SPOKEN_OF else tokens
    if not tokens or tokens[0].tag == TOO_MANY:
        return ""
    words = " ".join("." if token.tag == "." else token.text for token in tokens)
    return f"{role.strip().lower()}: {words}"


def correction_for(message: Message, role: str) -> Correction | None:
    corrections = message.stock.lexicon.corrections
    return corrections.get(correction_key(message, role)) if corrections else None


def corrected(reading: Reading, right: Correction, stock: Stock) -> Reading:
    """`reading` was drawn with the right intent. What it already has right stays as the rules found it."""
    length, commands = len(reading.text), _with_stance(reading, right.type)
    if right.type not in WITH_TERMS:
        reading = reading._replace(bid=Bid(right.type))
    else:
        price = Money(right.price, right.currency) if right.price is not None else None
        if price is None and right.type in (BidType.BUY_OFFER, BidType.SELL_OFFER):
            price = reading.bid.price  # the case gives its type alone
        commands = list(_with_price(commands, reading.bid.price, price, length))
        if price != reading.bid.price:
            others = [each for each in reading.prices if each.role is not PriceRole.PROPOSED]
            offered = [PriceMention(price, PriceRole.PROPOSED, 0, length)] if price else []
            reading = reading._replace(prices=(*others, *offered))
        reading = reading._replace(bid=replace(reading.bid, type=right.type, price=price))
        wanted = list(_in_this_round(right, stock, length))
        if right.quantity is not None and not _orders(reading.bid.quantity, wanted):
            commands = _with_goods(commands, wanted)
            reading = _naming(reading, commands)
    commands.sort(key=attrgetter("start"))
    return reading._replace(commands=tuple(commands), rules=(CORRECTED, *reading.rules))


def _with_stance(reading: Reading, kind: BidType) -> list[Command]:
    """Without whatever would make the message another kind, and with nothing left unexplained."""
    whole = len(reading.text)
    if kind is BidType.NOT_UNDERSTOOD:
        return [*(each for each in reading.commands if isinstance(each, Name)), Say("", end=whole)]
    topics, sums, topic = _STANCES.get(kind, _TERMS)
    accepting = kind is BidType.ACCEPT_OFFER
    commands: list[Command] = []
    for each in reading.commands:
        if isinstance(each, Say):
            fits = not accepting and each.topic not in topics
        elif isinstance(each, Price):
            fits = each.role is PriceRole.PROPOSED if accepting else each.role not in sums
        elif isinstance(each, Goods | Dish | Amount):
            fits, each = kind in WITH_TERMS, replace(each, taken=each.taken and accepting)
        else:
            fits = not isinstance(each, Unexplained) and (accepting or not isinstance(each, Agree))
        commands += [each] * fits
    if kind is BidType.REJECT_OFFER or all(isinstance(each, Name) for each in commands):
        commands = [each for each in commands if not (isinstance(each, Say) and each.topic == topic)]
        commands.append(Say(topic, end=whole))
    return commands


def _with_price(
    commands: list[Command], read: Money | None, right: Money | None, length: int
) -> Iterator[Command]:
    """A number that could be a count or a price is now one of them."""
    stated = False
    for each in commands:
        if isinstance(each, Amount) and each.or_price:
            if right is None or each.or_price.value != right.value:
                yield replace(each, or_price=None)
        elif not isinstance(each, Price):
            yield each
        elif each.role is PriceRole.PROPOSED:
            if right and right == read:
                stated = True
                yield each
        elif right is None or (
            each.role not in (PriceRole.LESS, PriceRole.MORE) and each.value != right.value
        ):
            yield each
    if right and not stated:
        yield Price(PriceRole.PROPOSED, right.value, right.unit, put_forward=True, end=length)


def _in_this_round(right: Correction, stock: Stock, length: int) -> Iterator[Goods | Unstocked]:
    """A later round may sell a good under another name, in another unit, or not at all."""
    for good, amount in (right.quantity or {}).items():
        name = (stock.sold_as or {}).get(good, good)
        if stock.sold_as is not None and name not in stock.base_units:
            yield Unstocked(good, end=length)
            continue
        unit = stock.unit_named(right.units.get(good, ""))
        size = stock.in_base_units(name, unit) if good in right.units else 1
        yield Goods(
            Verb.ORDER, name, (size and size * amount) or None, True, None if size else unit, end=length
        )


def _orders(quantity: Mapping[str, Decimal], wanted: list[Goods | Unstocked]) -> bool:
    return len(quantity) == len(wanted) and all(
        isinstance(each, Goods) and each.amount and quantity.get(each.good) == each.amount for each in wanted
    )


def _with_goods(commands: list[Command], wanted: list[Goods | Unstocked]) -> list[Command]:
    """A good that was named keeps its verb, so that "a few more eggs" still adds to the order."""
    named = {e.good: e for e in commands if isinstance(e, Goods) and e.verb not in (*_TAKING_OUT, Verb.SCALE)}
    goods = {each.good for each in wanted if isinstance(each, Goods)}
    renamed = not goods <= named.keys()  # so some other word of the message was misread
    loose = next((each.verb for each in commands if isinstance(each, Amount)), Verb.ORDER)
    kept: list[Command] = []
    for each in commands:
        if isinstance(each, Goods):
            stays = each.good not in goods and (each.verb in _TAKING_OUT or not (each.amount or renamed))
        else:
            stays = not isinstance(each, Amount | Dish) and not (renamed and isinstance(each, Unstocked))
        kept += [each] * stays
    for each in wanted:
        if isinstance(each, Goods) and (said := named.get(each.good)):
            each = replace(each, verb=said.verb, start=said.start, end=said.end)
        elif isinstance(each, Goods) and loose in (Verb.ADD, Verb.SET, Verb.ONLY):
            each = replace(each, verb=loose)
        kept.append(each)
    return kept


def _naming(reading: Reading, commands: list[Command]) -> Reading:
    """The reading with the goods of these commands."""
    goods = [
        GoodMention(e.good, e.start, e.end, e.amount, e.verb in _TAKING_OUT, e.unclear_unit)
        for e in commands
        if isinstance(e, Goods)
    ]
    wanted = [each for each in goods if not each.negated]
    bid = replace(
        reading.bid,
        quantity={each.good: each.amount for each in wanted if each.amount},
        unknown_goods=tuple(each.name for each in commands if isinstance(each, Unstocked)),
        missing_amounts=tuple(each.good for each in wanted if not each.amount and not each.unclear_unit),
        unclear_units={each.good: each.unclear_unit for each in wanted if each.unclear_unit},
    )
    return reading._replace(bid=bid, goods=tuple(goods), measures=())
