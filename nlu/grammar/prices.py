"""Finds the prices in a message, and gives each its role."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise

from nlu.grammar.items import YEARS, Outline, looks_like_money
from nlu.grammar.rules import Cue, Cues
from nlu.grammar.words import EVERYDAY, word_class
from nlu.reading import Money, PriceRole
from nlu.tokens import MARGIN, Token

# Of the matches that cover one price, the highest rank decides, and among equals the one that starts nearest.
_SIGNALS = {
    "priced": (0, PriceRole.PROPOSED),
    "scorned": (1, PriceRole.REFUSED),
    "proposed": (2, PriceRole.PROPOSED),
    "quoted": (2, PriceRole.QUOTED),
    "budget": (2, PriceRole.BUDGET),
    "refused": (3, PriceRole.REFUSED),
    "limit": (4, PriceRole.PROPOSED),
    "agreed": (4, PriceRole.PROPOSED),
    "side_cost": (5, PriceRole.QUOTED),
    "less": (5, PriceRole.LESS),
    "more": (5, PriceRole.MORE),
}
# The classifier's scores that settle what no rule does: that a number is a price (less for one that is
# large, or asked), that a budget is an offer,
# and that a sum is only chatted about (more for money or a large number).
_NUMBER_IS_PRICE = {False: 0.8, True: 0.3}
_BUDGET_IS_OFFER = 0.75
_NO_OFFER = {False: 0.6, True: 0.9}

_SUMS = frozenset({"MONEY", "NUMBER"})
_RANGE_LINKS = frozenset({"-", "to", "or"})
_COMPARING = frozenset({"more", "less", "over", "under", "higher", "lower", "above", "below"})
_STILL_OFFERED = _COMPARING | word_class("insisting")
_NOT_BEFORE_PRICE = word_class("not_before_price")
_ARRIVING = word_class("arriving")
# No round gives a buyer more, so a larger budget can only be what they would pay for the thing in hand.
_LARGEST_PURSE = 100
# How many tokens after a price a refusal may still be of that price.
_REACH = 10
_BEFORE_A_VERB = frozenset({"to", "can", "could", "will", "would", "i", "you", "only"})
_THINGS = frozenset({"ITEM", "it", "them", "this", "that"})
_ON_IT = frozenset({("for", "that"), ("with", "that"), ("that", "cover"), ("that", "work"), ("that", "do")})
_WHOLE_PURSE = frozenset(
    {"total", "left", "remaining", "today", "overall", "altogether", "round", "whole", "entire"}
)
_AT_MOST = frozenset({"only", "just", "max", "maximum"})


@dataclass(slots=True)
class Price:
    token: Token
    at: int  # its position in the outline
    role: PriceRole
    currency: str
    cue: Cue | None  # the match that gave it its role

    @property
    def money(self) -> Money:
        return Money(self.token.value, self.currency)

    @property
    def explicit(self) -> bool:
        """Whether it is put forward in so many words, rather than only mentioned."""
        return self.cue is not None and self.cue.rule.signal != "priced"


def find_prices(
    outline: Outline, cues: Cues, counts: set[int], selling: bool, scores: Mapping[str, float], currency: str
) -> list[Price]:
    """`counts` are the positions of numbers that count goods, and `scores` are the classifier's."""
    tags, tokens = outline.tags, outline.tokens
    if "MONEY" not in tags and "NUMBER" not in tags:
        return []
    places = [at for at, tag in enumerate(tags) if tag in _SUMS and at not in counts]
    deciding = _deciding_cues(outline, cues)
    currency = next((tokens[at].name for at in places if tags[at] == "MONEY"), currency)
    prices: list[Price] = []
    for at in places:
        token, cue = tokens[at], deciding.get(at)
        if prices and _ends_range(prices[-1], at, outline):
            # Of "5 or 6 dollars", a buyer has offered 5 and a seller has asked 6.
            prices[-1].token = token if selling else prices[-1].token
        elif _is_price(outline, at, cued=cue is not None):
            role = _SIGNALS[cue.rule.signal if cue else "priced"][1]
            role = (
                PriceRole.MORE if token.text.startswith("another ") and role is PriceRole.PROPOSED else role
            )
            prices.append(Price(token, at, role, token.name or currency, cue))
    if not any(price.role is PriceRole.PROPOSED for price in prices):
        _find_unmarked_offer(prices, places, outline, cues, scores, currency)
    else:
        _withdraw_offers(prices, outline, cues, scores)
    return prices


def _deciding_cues(outline: Outline, cues: Cues) -> dict[int, Cue]:
    best: dict[int, tuple[tuple[int, int, bool], Cue]] = {}
    tags = outline.tags
    for signal, found in cues.items():
        if signal not in _SIGNALS:
            continue
        rank, role = _SIGNALS[signal]
        for cue in found:
            # Where both start together, "I can get it at the store for" says more than "I can get it for".
            weight = rank, cue.start, role is not PriceRole.PROPOSED
            if signal == "quoted" and tags[cue.start] in _SUMS:
                # What only follows a price cannot outweigh "I'll pay" before it: "I'll pay 20 when I come".
                weight = 1, cue.start, True
            elif signal == "proposed" and tags[cue.start] in _SUMS:
                # Nor can it outweigh "you asked": "you asked 24 and I said 18".
                weight = rank, 0, False
            for at in range(cue.start, cue.end):
                if tags[at] in _SUMS and (at not in best or best[at][0] < weight):
                    best[at] = weight, cue
    return {at: cue for at, (_, cue) in best.items()}


def _ends_range(start: Price, at: int, outline: Outline) -> bool:
    linked = start.at == at - 2 and outline.tags[at - 1] in _RANGE_LINKS
    return linked and start.role is PriceRole.PROPOSED and outline.tokens[at].value > start.token.value


def _is_price(outline: Outline, at: int, cued: bool) -> bool:
    token = outline.tokens[at]
    if token.tag == "MONEY":
        return not _is_idiom(outline, at)
    return bool(token.unit) or looks_like_money(token) or (cued and not _counts_something_else(outline, at))


def _is_sum(token: Token) -> bool:
    """Whether it is money, or a number too large for the counts and hours of small talk."""
    return token.tag == "MONEY" or token.value > 12


def _is_idiom(outline: Outline, at: int) -> bool:
    """Whether it is the money of "not a cent more" or "my two cents", which name no sum."""
    tags, token = outline.tags, outline.tokens[at]
    if token.text in ("two cents", "2 cents"):
        return tags[at - 1] in ("my", "your")
    single = token.text.startswith(("a ", "one ", "another ")) and token.value <= 1
    return single and "not" in tags[at - 4 : at] and (tags[at + 1] in _COMPARING or token.value < 1)


def _counts_something_else(outline: Outline, at: int) -> bool:
    """A cue may reach across other words to a bare number that is a year, a model, an age or a time."""
    tags, token = outline.tags, outline.tokens[at]
    earlier, before = tags[at - 2 : at]
    if before == "of":
        return token.value <= 12 and earlier not in ("price", "offer", "budget", "total", "instead", "think")
    if token.value <= 12 and before in ("at", "by", "around", "after", "before", "between", "and"):
        return before in ("after", "before") or not _ARRIVING.isdisjoint(tags[at - 6 : at - 1])
    return (
        before in _NOT_BEFORE_PRICE
        or (before == "-" and earlier in ("NUMBER", "COUNT"))
        or (before.islower() and before not in EVERYDAY and earlier not in _BEFORE_A_VERB)
        or (before == "you" and earlier in ("with", "of", "from", "hey", "hi", "hello", ".", ","))
        or (before in ("a", "an", "the", "from") and token.value in YEARS and token.form == "digits")
        or (
            before in ("was", "is")
            and (earlier in ("i", "she", "he") or (earlier.islower() and earlier not in EVERYDAY))
        )
        or (
            before == "about"
            and earlier in ("has", "had", "used", "weighs", "is", "was", "for")
            and not outline.names_goods
        )
        or (tags[at + 1 : at + 3] == ["out", "of"] and tags[at + 3] in ("NUMBER", "COUNT"))
    )


def _find_unmarked_offer(
    prices: list[Price],
    places: list[int],
    outline: Outline,
    cues: Cues,
    scores: Mapping[str, float],
    currency: str,
) -> None:
    """With no price plainly on offer, a budget or a bare number may be."""
    # A yes must not pass over a number that may be its price.
    offer_score = 1 if "commit" in cues or "consent" in cues else scores.get("Offer", 0)
    for price in prices:
        if price.role is PriceRole.BUDGET and _budget_is_offer(price, outline, cues, scores.get("Offer", 0)):
            price.role = PriceRole.PROPOSED
            return
    taken = {price.at for price in prices}
    bare = [at for at in places if at not in taken and outline.tags[at] == "NUMBER"]
    bare = [at for at in bare if outline.tags[at - 1] not in ("at", "by") or outline.tokens[at].value > 12]
    if (
        bare
        and offer_score >= _NUMBER_IS_PRICE[_is_sum(outline.tokens[bare[-1]]) or "?" in outline.tags]
        and not outline.names_goods
        and not _counts_something_else(outline, bare[-1])
    ):
        currency = prices[0].currency if prices else currency
        prices.append(Price(outline.tokens[bare[-1]], bare[-1], PriceRole.PROPOSED, currency, None))
        prices.sort(key=lambda price: price.at)


def _budget_is_offer(price: Price, outline: Outline, cues: Cues, offer_score: float) -> bool:
    """True of "I only have $5", but not of "I have $30 in total, how much for eggs?"."""
    tags, at = outline.tags, price.at
    spent_on_it = any(pair in _ON_IT for pair in pairwise(tags[at:])) or (
        "enough" in tags[at:] and "?" in tags[at:]
    )
    for_goods = "for" in tags[at + 1 : at + 4] and not _THINGS.isdisjoint(tags[at + 2 : at + 6])
    if spent_on_it or for_goods:
        return "enquiry" not in cues
    if "enquiry" in cues or "request" in cues or not _WHOLE_PURSE.isdisjoint(tags[at - 4 : at + 4]):
        return False
    if outline.names_goods:
        return False
    haggling = "complaint" in cues or "refusal" in cues or "?" in tags[at:] or "cash" in tags[at : at + 3]
    haggling = haggling or price.token.value > _LARGEST_PURSE
    return haggling or offer_score >= _BUDGET_IS_OFFER or not _AT_MOST.isdisjoint(tags[at - 4 : at])


def _withdraw_offers(prices: list[Price], outline: Outline, cues: Cues, scores: Mapping[str, float]) -> None:
    """Changes the role of an offered price that the message takes back, scorns or only chats about."""
    tags = outline.tags
    offers = [price for price in prices if price.role is PriceRole.PROPOSED]
    corrections = {cue.start for cue in cues.get("correction", ())}
    for price, following in pairwise(offers):
        between = range(price.at, following.at)
        if (
            len(between) < 12
            and not corrections.isdisjoint(between)
            and "ITEM" not in tags[price.at : following.at]
        ):
            price.role = PriceRole.QUOTED
    price = offers[0]
    if len(offers) > 1 or price.explicit or "commit" in cues or "consent" in cues:
        return
    objections = (*cues.get("refusal", ()), *cues.get("complaint", ()), *cues.get("no", ()))
    # "$3, I can't go higher" and "$3 or I'll walk" still offer it.
    if any(
        0 < cue.start - price.at <= _REACH and _STILL_OFFERED.isdisjoint(tags[price.at : cue.end + 4])
        for cue in objections
    ):
        price.role = PriceRole.REFUSED
    elif not any(item.count for item in outline.items) and not price.token.unit:
        if (
            scores.get("RejectOffer", 0) >= _NO_OFFER[True]
            and not objections
            and "not" not in tags[price.at : price.at + 3]
        ):
            price.role = PriceRole.REFUSED
        elif scores.get("Information", 0) + scores.get("NotUnderstood", 0) >= _NO_OFFER[_is_sum(price.token)]:
            # A number and nothing else is an offer, whatever the classifier makes of so few words.
            price.role = PriceRole.QUOTED if len(tags) - 2 * MARGIN > 3 else price.role
