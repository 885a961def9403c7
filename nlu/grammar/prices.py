"""Gives each price in a message its role."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise

from nlu.grammar.items import Outline, looks_like_money
from nlu.grammar.money import DEFAULT_CURRENCY
from nlu.grammar.rules import GRAMMAR_WORDS, Cue, Cues
from nlu.reading import Money, PriceRole
from nlu.tokens import Token

# Of the matches that cover one price, the highest rank decides, and among equals the one that starts nearest.
_SIGNALS = {
    "priced": (0, PriceRole.PROPOSED),
    "proposed": (1, PriceRole.PROPOSED),
    "quoted": (1, PriceRole.QUOTED),
    "budget": (1, PriceRole.BUDGET),
    "refused": (2, PriceRole.REFUSED),
    "limit": (3, PriceRole.PROPOSED),
    "agreed": (3, PriceRole.PROPOSED),
    "less": (4, PriceRole.LESS),
    "more": (4, PriceRole.MORE),
}
SURE_OF_OFFER = 0.8
_RANGE_LINKS = frozenset({"-", "to", "or"})


@dataclass(slots=True)
class Price:
    token: Token
    at: int  # its position in the outline
    role: PriceRole
    explicit: bool  # put forward in so many words, rather than only mentioned
    currency: str
    cue_name: str  # the rule that gave it its role, if any

    @property
    def money(self) -> Money:
        return Money(self.token.value, self.currency)


def _deciding_cues(outline: Outline, cues: Cues) -> dict[int, Cue]:
    best: dict[int, tuple[tuple[int, int, bool], Cue]] = {}
    tags = outline.tags
    for signal, (rank, role) in _SIGNALS.items():
        for cue in cues.get(signal, ()):
            # Where both start together, "I can get it at the store for" says more than "I can get it for".
            weight = rank, cue.start, role is not PriceRole.PROPOSED
            for at in range(cue.start, cue.end):
                if tags[at] in ("MONEY", "NUMBER") and (at not in best or best[at][0] < weight):
                    best[at] = weight, cue
    return {at: cue for at, (_, cue) in best.items()}


def _is_idiom(outline: Outline, at: int) -> bool:
    """ "Not a cent more" and "my two cents" name no sum."""
    tags, token = outline.tags, outline.tokens[at]
    if token.text == "two cents":
        return tags[at - 1] in ("my", "your")
    single = token.text.startswith(("a ", "one ", "another ")) and token.value <= 1
    return single and "not" in tags[at - 4 : at] and (tags[at + 1] in _COMPARING or token.value < 1)


_COMPARING = frozenset({"more", "less", "over", "under", "higher", "lower", "above", "below"})


def find_prices(outline: Outline, cues: Cues, counts: set[int], selling: bool, offering: bool) -> list[Price]:
    """A bare number is a price when a rule says so, or when the classifier finds the message `offering`."""
    tags, tokens = outline.tags, outline.tokens
    if "MONEY" not in tags and "NUMBER" not in tags:
        return []
    deciding = _deciding_cues(outline, cues)
    named = next((token.name for token in tokens if token.tag == "MONEY"), DEFAULT_CURRENCY)
    has_cued = "MONEY" in tags and all(
        cue.rule.signal in ("priced", "proposed", "limit") for cue in deciding.values()
    )
    has_cued = has_cued or any(
        cue.rule.signal in ("priced", "proposed", "limit") for cue in deciding.values()
    )
    prices: list[Price] = []
    for at, tag in enumerate(tags):
        if (
            (tag != "MONEY" and tag != "NUMBER")
            or at in counts
            or (tag == "MONEY" and _is_idiom(outline, at))
        ):
            continue
        token, cue = tokens[at], deciding.get(at)
        ends_range = bool(prices) and prices[-1].at == at - 2 and tags[at - 1] in _RANGE_LINKS
        if ends_range and prices[-1].role is PriceRole.PROPOSED and token.value > prices[-1].token.value:
            # Of "5 or 6 dollars", a buyer has offered 5 and a seller has asked 6.
            prices[-1].token = token if selling else prices[-1].token
            prices[-1].currency = token.name or prices[-1].currency
        elif (
            tag == "MONEY"
            or token.unit
            or looks_like_money(token)
            or ((cue or (offering and not outline.items and not has_cued)) and _may_be_price(outline, at))
        ):
            rank, role = _SIGNALS[cue.rule.signal if cue else "priced"]
            if token.text.startswith("another ") and role is PriceRole.PROPOSED:
                role = PriceRole.MORE
            prices.append(Price(token, at, role, rank > 0, token.name or named, cue.rule.name if cue else ""))
    return prices


def reconsider(prices: list[Price], outline: Outline, cues: Cues, scores: Mapping[str, float]) -> None:
    """Changes the role of an offered price that the rest of the message takes back, scorns or only chats about."""
    offers = [price for price in prices if price.role is PriceRole.PROPOSED]
    for price, following in pairwise(offers):
        corrected = any(price.at < cue.start < following.at for cue in cues.get("correction", ()))
        if corrected and "ITEM" not in outline.tags[price.at : following.at] and price.at + 12 > following.at:
            price.role = PriceRole.QUOTED
    if len(offers) != 1 or "commit" in cues or "consent" in cues:
        return
    price, tags = offers[0], outline.tags
    if price.explicit:
        return
    for cue in (*cues.get("refusal", ()), *cues.get("complaint", ()), *cues.get("no", ())):
        # "$3, I can't go higher" and "$3 or I'll walk" still offer it.
        if cue.start > price.at and _STILL_OFFERED.isdisjoint(tags[price.at : cue.end + 4]):
            price.role = PriceRole.REFUSED
            return
    if not any(item.count for item in outline.items) and not price.token.unit:
        if scores.get("RejectOffer", 0) >= _SURE_OF_NO_OFFER and price.at == prices[0].at:
            price.role = PriceRole.REFUSED
        elif scores.get("Information", 0) + scores.get("NotUnderstood", 0) >= _SURE_OF_NO_OFFER:
            price.role = PriceRole.QUOTED


_SURE_OF_NO_OFFER = 0.85
_STILL_OFFERED = _COMPARING | {
    "or",
    "otherwise",
    "if",
    "unless",
    "further",
    "any",
    "anymore",
    "else",
    "better",
    "final",
    "firm",
    "best",
    "lowest",
    "please",
    "because",
    "since",
}
_NOT_BEFORE_PRICE = frozenset(
    {
        "in",
        "since",
        "until",
        "till",
        "number",
        "size",
        "age",
        "model",
        "am",
        "#",
        "of",
        "all",
        "both",
        "these",
        "those",
        "top",
        "round",
    }
)


def _may_be_price(outline: Outline, at: int) -> bool:
    """A cue may reach across other words to a bare number that is a year, a model or a time."""
    tags = outline.tags
    before = tags[at - 1]
    if before == "you" and tags[at - 2] in ("with", "of", "from", "hey", "hi", "hello", ".", ","):
        return False
    if before in _NOT_BEFORE_PRICE:
        return before == "of" and tags[at - 2] in ("price", "offer", "budget", "total", "instead", "think")
    value = outline.tokens[at].value
    if value <= 12 and before in ("at", "by", "around", "after", "before"):
        return _ARRIVING.isdisjoint(tags[at - 6 : at]) and before not in ("after", "before")
    if before in ("a", "an", "the", "from") and value in _YEARS and outline.tokens[at].form == "digits":
        return False
    if tags[at + 1 : at + 3] == ["out", "of"] or (
        tags[at - 2] in ("i", "she", "he") and before in ("was", "is")
    ):
        return False
    return before in GRAMMAR_WORDS or not before.islower()


_YEARS = range(1950, 2040)
_ARRIVING = frozenset(
    {"pick", "by", "off", "there", "over", "tomorrow", "tonight", "today", "home", "work", "arrive", "leave"}
)
