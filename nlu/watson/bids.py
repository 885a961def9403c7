"""A message's bid, which sums its commands up in the one type that the platform expects."""

from collections.abc import Mapping

from nlu.amounts.items import base_amount
from nlu.amounts.totals import rate_of
from nlu.commands import Agree, Commands, Dish, Goods, Price, PriceRole, Say, Start, Unstocked, Verb, offer_in
from nlu.mentions import Mentions
from nlu.reading import MAX_AMOUNT, WITH_TERMS, Bid, BidType, GoodMention, Money, PriceMention
from nlu.watson.intents import NONE_OF_THESE, SURE
from nlu.words.tokens import ONE, Token

# Topics that ask for terms, with the goods that they mention.
_ENQUIRING = ("price", "availability", "not_stocked", "spend_rest", "free")
_BARGAINING = ("haggle", "split", "trim")


def _price_in(commands: Commands, scores: Mapping[str, float]) -> Price | None:
    """A bid has no type for a budget, which is an offer if that is the intent: "I only have $5"."""
    budgets = (price for price in Price.among(commands) if price.role is PriceRole.BUDGET)
    haggles = {say.topic for say in Say.among(commands)} <= {
        "",
        "refuse",
        "hardship",
        "greeting",
        *_BARGAINING,
    }
    haggles = haggles and not Goods.among(commands)  # Beside an order it only says what there is to spend.
    offer = offer_in(commands) or (
        next(budgets, None) if haggles and scores.get("Offer", 0) >= SURE else None
    )
    if offer is None or offer.value > MAX_AMOUNT:
        return None
    # A rate for goods that have no total yet is no price for them.
    return None if offer.per is not None and (offer.good or _wanted(commands)) else offer


def _wanted(commands: Commands) -> list[Goods]:
    return [each for each in Goods.among(commands) if each.verb not in (Verb.REMOVE, Verb.SCALE)]


def _type_of(commands: Commands, scores: Mapping[str, float], offer: Price | None, selling: bool) -> BidType:
    topics = {say.topic for say in Say.among(commands)}
    asking = BidType.SELL_REQUEST if selling else BidType.BUY_REQUEST
    if any(not (agree.modifiers or agree.then) for agree in Agree.among(commands)):
        return BidType.ACCEPT_OFFER
    if offer:
        return BidType.SELL_OFFER if selling else BidType.BUY_OFFER
    steps = any(price.role in (PriceRole.LESS, PriceRole.MORE) for price in Price.among(commands))
    if "refuse" in topics and not steps:
        return BidType.REJECT_OFFER
    verbs = {each.verb for each in commands if isinstance(each, Goods | Dish)} - {Verb.KEEP}
    quotes_goods = selling and Price.among(commands)
    enquires = any(say.topic in ("price", "availability") and say.goods for say in Say.among(commands))
    recalls = any(each.sources for each in Start.among(commands))
    if (verbs and not quotes_goods) or steps or enquires or recalls or Unstocked.among(commands):
        return asking
    if Agree.among(commands):
        return BidType.INFORMATION
    # With no order in view an edit has no command, so the intent tells it from talk.
    likeliest = max(scores, key=scores.__getitem__, default=NONE_OF_THESE)
    bargains, sure = not topics.isdisjoint(_BARGAINING), scores.get(likeliest, 0) >= SURE
    if likeliest == "RejectOffer" and (bargains or (sure and topics <= {"", "walk_away", "leave"})):
        return BidType.REJECT_OFFER
    unplaced = Price.among(commands) or selling
    if bargains or (likeliest == "Offer" and sure and topics <= {"", *_ENQUIRING} and not unplaced):
        return asking
    understood = likeliest != NONE_OF_THESE or topics - {""} or Price.among(commands)
    return BidType.INFORMATION if understood else BidType.NOT_UNDERSTOOD


def draw_bid(
    commands: Commands, mentions: Mentions, scores: Mapping[str, float], kind: BidType | None = None
) -> Bid:
    """`scores` are the intent classifier's, and `kind` is the type where a user has said what it is."""
    offer = _price_in(commands, scores)
    kind = kind or _type_of(commands, scores, offer, mentions.scene.selling)
    if kind not in WITH_TERMS:
        return Bid(kind)
    wanted = _wanted(commands)
    quantity = {each.good: each.amount for each in wanted if each.amount and each.amount <= MAX_AMOUNT}
    unclear = {each.good: each.unclear_unit for each in wanted if each.unclear_unit}
    asked_about = [good for say in Say.among(commands) if say.topic in _ENQUIRING for good in say.goods]
    missing = dict.fromkeys([*(each.good for each in wanted), *asked_about])
    return Bid(
        kind,
        quantity,
        Money(offer.value, offer.currency or mentions.glossary.currency) if offer else None,
        tuple(dict.fromkeys(each.name for each in Unstocked.among(commands))),
        # "I'll take the eggs" leaves nothing to ask.
        ()
        if kind is BidType.ACCEPT_OFFER
        else tuple(good for good in missing if good not in quantity | unclear),
        unclear,
    )


def goods_mentioned(commands: Commands, mentions: Mentions) -> tuple[GoodMention, ...]:
    """With no order in view there is nothing to remove, so a good that the order omits is negated."""
    verbs = {each.good: each.verb for each in Goods.among(commands)}
    passed_over = Verb.REMOVE if verbs and not mentions.scene.selling else Verb.KEEP
    removed = {item.good for item in mentions.items if verbs.get(item.good, passed_over) is Verb.REMOVE}
    goods = []
    for item in (item for item in mentions.items if item.on_sale):
        amount = base_amount(item, mentions.glossary)
        unclear = item.unit if amount is None and item.count is not None else None
        usable = amount if amount and amount <= MAX_AMOUNT else None
        goods.append(GoodMention(item.good, item.start, item.end, usable, item.good in removed, unclear))
    return tuple(goods)


def prices_mentioned(commands: Commands, mentions: Mentions) -> tuple[PriceMention, ...]:
    """Each sum as it was spoken. One with no command is a part of the offer, or a seller's other lot."""
    roles = {price.start: price.role for price in (*Price.among(commands), offer_in(commands)) if price}
    otherwise = PriceRole.PROPOSED if offer_in(commands) else PriceRole.QUOTED
    sums = [token for token in mentions.outline.tokens if token.tag == "MONEY"]
    sums += [token for token in mentions.tokens if token.tag == "NUMBER" and token.start in roles]
    sums.sort(key=lambda token: token.start)
    return tuple(_mention(token, roles.get(token.start, otherwise), mentions) for token in sums)


def _mention(token: Token, role: PriceRole, mentions: Mentions) -> PriceMention:
    money = Money(token.value, token.name or mentions.glossary.currency)
    good, per = rate_of(token, mentions.items, mentions.glossary) if token.unit else (None, ONE)
    return PriceMention(money, role, token.start, token.end, bool(token.unit), good, per)
