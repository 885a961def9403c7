"""Leaves out the baking talk with which a seller follows a bid: "Sold! ... A cake also needs 2 eggs"."""

from itertools import pairwise

from nlu.grammar.words import STOPS
from nlu.tokens import MARGIN, Token


def without_patter(tokens: list[Token]) -> list[Token]:
    """Padded tokens. The talk starts at a dish or a good with no amount, and only a price interrupts it."""
    ends = [at + 1 for at, token in enumerate(tokens[:-MARGIN]) if at >= MARGIN and token.tag in STOPS]
    kept, has_bid, talking = tokens[:MARGIN], False, False
    for start, end in pairwise([MARGIN, *ends, len(tokens) - MARGIN]):
        tags = {token.tag for token in tokens[start:end]}
        talking |= has_bid and ("RECIPE" in tags or ("GOOD" in tags and "NUMBER" not in tags))
        if not talking or "MONEY" in tags:
            kept += tokens[start:end]
        has_bid = has_bid or {"GOOD", "MONEY"} <= tags
    return kept + tokens[-MARGIN:]
