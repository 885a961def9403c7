"""A seller's terms as programs state them: a list of goods and one sum, in a sentence of their own.

The list is read exactly, however long it is. The network is shown the rest, to say what it does.
"""

from collections.abc import Iterator

from nlu.amounts.items import Item, Outline
from nlu.words.classes import STOPS
from nlu.words.tokens import Token

_IN_A_LIST = frozenset({"ITEM", ",", "and"})
_A_CHANGE = ("more", "extra", "fewer", "less")  # "2 fewer eggs, so $5" is no offer of 2 eggs
_WARES = frozenset({"GOOD", "UNSOLD", "RECIPE"})


def _sentences(tags: list[str]) -> Iterator[range]:
    start = 0
    for at, tag in enumerate([*tags, "."]):
        if tag in STOPS:
            yield range(start, min(at + 1, len(tags)))
            start = at + 1


def read_back(outline: Outline) -> list[Item]:
    """The goods of the line's terms. It has none if another sum could be for goods too, bar an "Or ..."."""
    tags = outline.tags
    priced = [each for each in _sentences(tags) if "MONEY" in tags[each.start : each.stop]]
    if not priced or any(
        tags[each.start] != "or" and "ITEM" in tags[each.start : each.stop] for each in priced[1:]
    ):
        return []
    items = [item for item in outline.items if item.at in priced[0]]
    sums = [at for at in priced[0] if tags[at] == "MONEY"]
    if len(sums) > 1 or outline.tokens[sums[0]].unit or not items:
        return []
    listed = _IN_A_LIST.issuperset(tags[items[0].at : items[-1].at + 1])
    listed &= tags[items[0].at - 1] not in _A_CHANGE
    distinct = len({item.good for item in items}) == len(items)
    return items if listed and distinct and all(item.on_sale for item in items) else []


def abridged(tokens: list[Token], listed: list[Item]) -> list[Token]:
    """With "these" for the list, and without the tips and other lots in other sentences."""
    start = min(listed[0].amount_start, listed[0].start)
    end = listed[-1].end
    kept: list[Token] = []
    for sentence in _sentences([token.tag for token in tokens]):
        words = tokens[sentence.start : sentence.stop]
        if any(start <= token.start < end for token in words):
            kept += [token for token in words if token.start < start]
            kept += [Token("these", "these", start, end), *(token for token in words if token.start >= end)]
        elif _WARES.isdisjoint(token.tag for token in words):
            kept += words
    return kept
