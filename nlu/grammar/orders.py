"""Which of the goods named are wanted, and how many: shared amounts, negations, corrections and repeats."""

from collections.abc import Iterable
from decimal import Decimal
from itertools import pairwise

from nlu.grammar.items import Item, Outline, looks_like_money
from nlu.grammar.rules import Cue, Cues, covered
from nlu.stock import EACH, Stock
from nlu.tokens import MARGIN, Token

_LIST_WORDS = frozenset({",", "and", "plus", "each", "the", "some", "of"})
_BARE_AMOUNTS = ("NUMBER", "COUNT", "MEASURE")
_PLACES = Decimal("1e-6")
# Words between a correction and its number.
_PAUSES = frozenset({",", ".", "-", ":", "just", "only", "maybe", "about", "to"})
_SAME = frozenset({"same", "equal", "likewise", "ditto"})
# Above this, "I need 200" names a price.
_LARGEST_BARE_COUNT = 48
_AFTER_COUNT = frozenset(
    {"of", "please", "each", "for", "instead", "then", "will", "would", "should", "and", "at", "is"}
)
_REPHRASING = frozenset(
    {"i", "want", "need", "give", "me", "would", "like", "will", "take", "the", "oh", "um"}
)
_NEW_THOUGHT = frozenset({".", "?", "or", "but", "so", "how", "i", "you", "the", "those", "MONEY", "NUMBER"})


def base_amount(item: Item, stock: Stock) -> Decimal | None:
    """An item's amount in base units, or None when it has none or its unit needs a guess."""
    if item.count is None or not item.on_sale:
        return None
    if not item.unit or (item.unit == EACH and not stock.is_counted(item.good)):
        amount = item.count
    elif (size := stock.in_base_units(item.good, item.unit)) is not None:
        amount = item.count * size
    else:
        return None
    return Decimal(int(amount)) if amount == int(amount) else amount.quantize(_PLACES).normalize()


def _listed_together(outline: Outline, first: Item, second: Item) -> bool:
    return _LIST_WORDS.issuperset(outline.tags[first.at + 1 : second.at])


def _share_amounts(outline: Outline) -> None:
    """As in "2 cups each of flour and sugar", "flour and sugar, 2 cups each" and "the same of sugar"."""
    tags, items = outline.tags, outline.items
    sharing = False
    for first, second in pairwise(items):
        together = _listed_together(outline, first, second)
        sharing = together and (sharing or "each" in (tags[first.at + 1], tags[second.at + 1]))
        same = second.at - first.at < 8 and not _SAME.isdisjoint(tags[first.at : second.at])
        if second.count is None and (sharing or same):
            second.count, second.unit = first.count, first.unit
    sharing = False
    for second, first in pairwise(reversed(items)):
        each = "each" in (tags[second.at + 1], tags[second.at + 2])
        sharing = _listed_together(outline, first, second) and (sharing or each)
        if first.count is None and sharing:
            first.count, first.unit = second.count, second.unit


def _follows(cues: Iterable[Cue], at: int, tags: list[str]) -> Cue | None:
    return next(
        (cue for cue in cues if 0 <= at - cue.end < 4 and _PAUSES.issuperset(tags[cue.end : at])), None
    )


def _fits(amount: Token, item: Item, stock: Stock) -> bool:
    return not (amount.unit and item.on_sale) or stock.in_base_units(item.good, amount.unit) is not None


def _attach_late_amounts(outline: Outline, cues: Cues, stock: Stock) -> set[int]:
    """Gives goods the amounts said apart from them, and returns the positions of numbers that count goods."""
    tags = outline.tags
    counts = covered(cues, "count")
    wanted = {cue.end - 1 for cue in cues.get("count", ()) if cue.has("wanted")}
    counted = set()
    earlier: list[Item] = []
    upcoming = outline.items[::-1]
    last_price = 0
    for at, tag in enumerate(tags[MARGIN:-MARGIN], MARGIN):
        if upcoming and upcoming[-1].at == at:
            item = upcoming.pop()
            earlier = [*earlier[-7:], item] if not item.negated else earlier
        if tag not in _BARE_AMOUNTS and tag != "MONEY":
            continue
        amount = outline.tokens[at]
        priced = tag == "MONEY" or (tag == "NUMBER" and (amount.unit or looks_like_money(amount)))
        if priced or (
            at in wanted and tag == "NUMBER" and amount.value > _LARGEST_BARE_COUNT and not earlier
        ):
            last_price = at
            continue
        # "Five. Five eggs" says one number twice.
        repeated = upcoming and upcoming[-1].at == at + 2 and upcoming[-1].count == amount.value
        if at in counts or (repeated and tags[at + 1] in _PAUSES and tags[at - 1] in _PAUSES):
            counted.add(at)
        if targets := _late_targets(outline, cues, at, earlier, last_price, at in wanted):
            fitting = [item for item in targets if _fits(amount, item, stock)] or targets
            each = "each" in (tags[at + 1], tags[at + 2])
            for item in fitting if each else fitting[-1:]:
                unit = item.unit if item.unit != EACH else ""
                item.take_amount(amount)
                item.unit = item.unit or unit
            counted.add(at)
        elif tag == "NUMBER" and at not in counts:
            last_price = at
    return counted


def _late_targets(
    outline: Outline, cues: Cues, at: int, earlier: list[Item], last_price: int, wanted: bool
) -> list[Item]:
    """The goods that a bare amount may be for."""
    tags = outline.tags
    following = tags[at + 1 + (tags[at + 1] == "more")]
    stands_alone = tags[at] != "COUNT" or not following.isalpha() or following in _AFTER_COUNT
    if not earlier or not stands_alone or tags[at - 1] in ("not", "of", "than", "have"):
        return []
    if correction := _follows(cues.get("correction", ()), at, tags):
        about_price = last_price > earlier[-1].at or (last_price and tags[correction.end - 1] == "it")
        return [] if about_price and tags[at] == "NUMBER" else earlier
    more = (
        tags[at - 1] in ("another", "extra")
        or " more " in outline.tokens[at].text
        or (wanted and tags[at + 1] == "more")
    )
    if (more and tags[at + 1] not in ("for", "of")) or (tags[at - 1 : at + 1] == ["plus", "MEASURE"]):
        return [_more_of(earlier[-1], at, outline)]
    lacking = [item for item in earlier if item.count is None]
    named = earlier[-1].at >= at - 2 and tags[at - 1] == "to" and "change" in tags[at - 5 : at]
    opens_clause = tags[at - 1] in (".", "?", ",") and tags[at + 1] in (".", ",", "please", "would", "will")
    if wanted or named or tags[at] != "NUMBER" or opens_clause:
        return lacking or (earlier if wanted and tags[at + 1] not in ("more", "for") else [])
    return []


def _more_of(item: Item, at: int, outline: Outline) -> Item:
    """The good left unsaid in "2 eggs, and then another 3"."""
    token = outline.tokens[at]
    more = Item(item.good, item.on_sale, token.start, token.end, at, unit=item.unit)
    outline.items.append(more)
    outline.items.sort(key=lambda other: other.at)
    return more


def settle_amounts(outline: Outline, cues: Cues, stock: Stock) -> set[int]:
    """Completes the outline's items, and returns the positions of bare numbers that are no prices."""
    if len(outline.items) > 1:
        _share_amounts(outline)
    if negated := covered(cues, "removed", "unwanted"):
        negated -= covered(cues, "still_wanted")
    for item in outline.items:
        item.negated = item.at in negated or item.count == 0
    if "NUMBER" in outline.tags or "COUNT" in outline.tags or "MEASURE" in outline.tags:
        return _attach_late_amounts(outline, cues, stock)
    return set()


def wanted_items(items: list[Item], outline: Outline, cues: Cues) -> list[Item]:
    """The items that still stand at the end of the message. A good appears twice only to be added up."""
    if len({item.good for item in items}) == len(items) and "correction" not in cues:
        return [item for item in items if not item.negated]
    tags = outline.tags
    corrections = covered(cues, "correction")
    additions = covered(cues, "addition")
    wanted: list[Item] = []
    previous = None
    for item in items:
        repeats = [other for other in wanted if other.good == item.good] if item.on_sale else []
        since = previous.at if previous else item.at
        between = range(since + 1, item.at)
        corrected = not corrections.isdisjoint(between)
        added = not additions.isdisjoint(range(max(since + 1, item.at - 8), item.at + 3))
        if item.negated:
            if item.count is None or tags[item.at - 1] not in ("not", "of", "than"):
                wanted = _without(wanted, item, repeats)
            continue
        if repeats and item.count is None and not corrected:
            continue
        if repeats and not _adds_up(outline, repeats[-1], item, corrected, added):
            wanted = [other for other in wanted if other.good != item.good]
        elif (
            corrected and wanted and not repeats and not added and _only_corrects(tags, between, corrections)
        ):
            replaced = wanted.pop()
            if item.count is None:
                item.count, item.unit = replaced.count, replaced.unit
        if item.count is not None or not repeats:
            wanted.append(item)
        else:
            wanted += repeats
        previous = item
    return wanted


def _without(wanted: list[Item], negated: Item, repeats: list[Item]) -> list[Item]:
    last = repeats[-1] if repeats else None
    if last and last.count and negated.count and negated.count < last.count and last.unit == negated.unit:
        last.count -= negated.count
        return wanted
    return [item for item in wanted if item.good != negated.good] if repeats else wanted


def _only_corrects(tags: list[str], between: range, corrections: set[int]) -> bool:
    """Whether nothing but a correction, and perhaps "I want", stands between two different goods."""
    return all(at in corrections or tags[at] in _PAUSES or tags[at] in _REPHRASING for at in between)


def _adds_up(outline: Outline, first: Item, second: Item, corrected: bool, added: bool) -> bool:
    """Whether a good named again is wanted twice over, rather than restated or corrected."""
    if first.count is None:
        return False
    if added or corrected:
        return added
    between = outline.tags[first.at + 1 : second.at]
    other_kind = first.kind.rstrip("s") != second.kind.rstrip("s") and " " in first.kind + second.kind
    if between[-1:] == ["and"] or (other_kind and between in ([], [","], ["."])):
        return True
    purposes = between[:2] == ["for", "the"] and outline.tags[second.at + 1] in ("for", "to")
    if purposes or (":" in between and ":" in outline.tags[: first.at]):
        return True  # each for its own purpose
    in_list = between[-1:] in ([], [","], ["."]) and ("ITEM" in between or "for" in between)
    return in_list and _NEW_THOUGHT.isdisjoint(between[:-1])
