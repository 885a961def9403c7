"""Pairs each good with its amount, which leaves the outline that the rule files are matched against."""

from dataclasses import dataclass
from decimal import Decimal
from itertools import pairwise

from nlu.amounts.measures import ARTICLES, DOZEN
from nlu.lexicon.glossary import EACH, Glossary
from nlu.words.classes import (
    AFTER_PRICE,
    DESCRIPTIONS,
    EVERYDAY,
    FUNCTION_WORDS,
    NOT_GOODS,
    is_descriptive,
    word_class,
)
from nlu.words.tokens import MARGIN, ONE, Token

YEARS = range(1950, 2040)
_PLACES = Decimal("1e-6")
_GOODS = ("GOOD", "UNSOLD")
_AMOUNTS = ("NUMBER", "MEASURE")
_SERVINGS = frozenset({"order", "orders", "serving", "servings", "portion", "portions", "plate", "plates"})
_BAKED = word_class("baked")
_ASKING = word_class("wanting") - {"have", "got", "take", "like"}
_BEFORE_COUNT = _ASKING | {
    "take",
    "have",
    "like",
    "it",
    "that",
    "just",
    "only",
    "to",
    ",",
    ".",
    "?",
    "no",
    "actually",
}
_AFTER_COUNT = frozenset(
    {"of", "more", "x", "am", "pm", "o", "by", "other", "different", "offer", "way", "day"}
)
_OFFERING = frozenset(
    {
        "take",
        "do",
        "pay",
        "offer",
        "about",
        "accept",
        "go",
        "asking",
        "does",
        "would",
        "will",
        "for",
        "to",
        "but",
    }
)
_PLAIN_WORDS = (EVERYDAY | FUNCTION_WORDS) - {"NUMBER"}
_ON_TOP = frozenset({"another", "more", "extra", "further", "additional"})
_LINKS = frozenset({"further", "more", "less", "fewer", "x", "*", "of", "each", "both", "worth", ")"})
_OWNERS = frozenset({"the", "your", "those", "these", "that", "them", "ur", "this"})
_DEFINITE = ("the", "your", "my", "those", "these")
_TELLING = _ON_TOP | {"same", "equal", "other"}
_KINDS_OF = frozenset({"extract", "essence", "flavoring", "flavouring"})
_LABEL_MARKS = frozenset({":", "=", "x", "*", "(", "times", "quantity"})
_BEFORE_LATE_AMOUNT = _LABEL_MARKS | {"-", ",", "about", "around", "maybe", "say", "please", "just"}


@dataclass(slots=True)
class Item:
    """One naming of a good. `count` is in `unit`, or in base units when that is empty."""

    good: str
    on_sale: bool
    start: int
    end: int
    at: int  # its position in the outline
    count: Decimal | None = None
    unit: str = ""
    negated: bool = False
    kind: str = ""  # the words that describe it: "brown"
    amount_start: int = -1  # where its amount stands in the text

    def take_amount(self, amount: Token) -> None:
        self.amount_start = amount.start
        self.count = amount.value if amount.tag not in ARTICLES else ONE
        self.unit = amount.unit or (EACH if amount.form == DOZEN else "")


@dataclass(slots=True)
class Outline:
    """A message with each good and its amount as one ITEM, or as a GOOD when it has none."""

    tokens: list[Token]
    tags: list[str]
    items: list[Item]

    @property
    def names_goods(self) -> bool:
        """Whether it is about goods at all: a "coffee table" is not."""
        return any(item.on_sale or item.count for item in self.items)


def base_amount(item: Item, glossary: Glossary) -> Decimal | None:
    """An item's amount in base units, or None when it has none or its unit needs a guess."""
    if item.count is None or not item.on_sale:
        return None
    if not item.unit or (item.unit == EACH and not glossary.is_counted(item.good)):
        amount = item.count
    elif (size := glossary.in_base_units(item.good, item.unit)) is not None:
        amount = item.count * size
    else:
        return None
    return Decimal(int(amount)) if amount == int(amount) else amount.quantize(_PLACES).normalize()


def _is_content(token: Token) -> bool:
    return token.tag.islower() and token.tag not in EVERYDAY and len(token.tag) > 1


def _is_amount(token: Token) -> bool:
    return token.tag == "MEASURE" or (token.tag == "NUMBER" and not token.unit and token.form != "spoken")


def _amount_before(tokens: list[Token], good: int) -> int | None:
    """Where the amount stands in "3 large eggs" or "2 cups of your finest flour"."""
    at = good - 1
    while is_descriptive(tokens[at]) or (
        tokens[at].tag in (",", "and") and _between_descriptions(tokens, at)
    ):
        at -= 1
    # A number that may be a price or a time is further from its good than a measure is.
    words = sum(token.tag not in DESCRIPTIONS for token in tokens[at + 1 : good])
    if words > (4 if "MEASURE" in (tokens[at].tag, tokens[at - 1].tag) else 2):
        return None
    at -= tokens[at].tag == "of" and tokens[at - 1].tag in _SERVINGS
    at -= tokens[at].tag in _SERVINGS
    owned = tokens[at].tag in _OWNERS
    if owned and tokens[at - 1].tag != "of":
        return None
    at -= owned
    while tokens[at].tag in _LINKS or (tokens[at].tag == ":" and tokens[at - 1].tag == "each"):
        at -= 1
    if tokens[at].tag == "-" and tokens[at - 2].tag in (".", ","):
        at -= 1
    token = tokens[at]
    if token.tag in ARTICLES:
        plain = all(between.tag not in ("of", "little", "good", "great") for between in tokens[at:good])
        return (
            at
            if plain and not _is_content(tokens[good + 1]) and tokens[good + 1].tag not in ("price", "of")
            else None
        )
    if (
        tokens[at - 1].tag in ("in", "since")
        and token.value in YEARS
        and tokens[at - 2].tag not in ("interested", "throw")
    ):
        return None
    return at if _is_amount(token) and not (owned and token.form == "fraction") else None


def _between_descriptions(tokens: list[Token], at: int) -> bool:
    return tokens[at - 1].tag in DESCRIPTIONS and tokens[at + 1].tag in DESCRIPTIONS


def _amount_after(tokens: list[Token], after: int, depth: int = 0) -> int | None:
    """Where the amount stands in "flour: 4 cups" or "eggs x3", unless it belongs to the next good."""
    at = after
    while at < after + 3 and tokens[at].tag in _BEFORE_LATE_AMOUNT:
        at += 1
    amount = tokens[at]
    if not _is_amount(amount) or amount.form == "pronoun":
        return None
    labelled = tokens[after].tag in _LABEL_MARKS
    if amount.tag == "NUMBER" and not labelled and looks_like_money(amount):
        return None
    following = next((n for n in range(at + 1, at + 6) if tokens[n].tag in _GOODS), None)
    if following is None or _amount_before(tokens, following) != at:
        return None if _is_content(tokens[at + 1]) or tokens[at + 1].tag in NOT_GOODS else at
    # In "eggs 3 milk 2" every good has its amount after it; in "eggs, 2 cups of milk" the eggs have none.
    if following == at + 1 and depth < 12 and _amount_after(tokens, following + 1, depth + 1) is not None:
        return at
    return None


def looks_like_money(number: Token) -> bool:
    """Written as "3.80" or said as "three eighty"."""
    return number.form == "spoken" or (number.form == "digits" and number.text[-3:-2] in (".", ","))


def _unlisted_good(tokens: list[Token], at: int, outline: list[Token]) -> int | None:
    """The end of a noun that is asked for as goods are, although no list has it: "I want 3 widgets"."""
    before = tokens[at - 1]
    if before.tag == "of":
        asked = tokens[at - 2].tag == "MEASURE"
    elif before.tag in _AMOUNTS or before.tag in ("some", "any"):
        lead = outline[-2].tag
        listed = lead in ("and", ",", "plus") and "ITEM" in (outline[-3].tag, outline[-4].tag)
        leads_list = tokens[at + 1].tag in ("and", ",") and tokens[at + 3].tag in (*_GOODS, "of")
        asked = (
            listed or lead in _ASKING or leads_list or (lead in ("have", "like") and outline[-3].tag != "i")
        )
    else:
        asked = before.tag in ("sell", "stock", "carry") and tokens[at - 2].tag == "you"
    if not asked:
        return None
    end = at + 1 + _is_content(tokens[at + 1])
    rest = tokens[end : end + 4]
    described = next((token.tag for token in rest if token.tag not in DESCRIPTIONS), ".")
    return end if described in FUNCTION_WORDS and described != "of" else None


def _good_ending(tokens: list[Token], at: int, outline: list[Token]) -> tuple[int, bool] | None:
    """Where a good that starts here ends, and whether it is on sale."""
    token, following = tokens[at], tokens[at + 1]
    if token.tag not in _GOODS:
        end = _unlisted_good(tokens, at, outline) if _is_content(token) else None
        return (end, False) if end else None
    idiom = (
        token.tag == "UNSOLD" and tokens[at - 1].tag in ("is", "are", "go") and following.tag in (".", ",")
    )
    if following.tag in _BAKED or idiom:
        return None
    if following.tag == "UNSOLD" and not token.text.endswith("s"):
        return at + 2, False
    return at + 1 + (following.tag in _KINDS_OF), token.tag == "GOOD"


def _bare_tag(tokens: list[Token], at: int) -> str:
    """A number that no good has taken is a COUNT unless it could be a price."""
    number, following = tokens[at], tokens[at + 1]
    if number.text == "one":
        counts = tokens[at - 1].tag in _BEFORE_COUNT and following.tag in AFTER_PRICE
        return "COUNT" if counts else "one"
    if number.form == "fraction" and number.value > 1 and tokens[at - 1].tag in ("for", "pay", "you"):
        return "NUMBER" if following.tag in AFTER_PRICE else "COUNT"
    if number.form in ("dozen", "couple", "fraction"):
        return "half" if number.text == "half" else "COUNT"
    if following.tag in ("am", "pm") and tokens[at + 2].tag != "i":
        return "COUNT"
    if following.tag in ("in", "a") and tokens[at + 2].tag in ("the", "stock", "day"):
        return "COUNT"
    word = following.tag
    if word in AFTER_PRICE or number.unit:
        return "NUMBER"
    if word in NOT_GOODS or word in DESCRIPTIONS or word in _AFTER_COUNT or not word.islower():
        return "COUNT"
    # A word that the grammar knows is no noun. One that it does not know may be "50 delivered".
    offered = word.endswith("ed") or (tokens[at - 1].tag in _OFFERING and not word.endswith("s"))
    return "NUMBER" if word in EVERYDAY or (offered and number.value > 12) else "COUNT"


def _as_description(token: Token, following: Token, glossary: Glossary) -> Token:
    """The chicken of "two chicken burritos" only describes them. "Rice flour" is another good."""
    describes = token.tag == "UNSOLD" and following.tag == "GOOD" and not token.text.endswith("s")
    return token.retagged("graded") if describes and glossary.is_counted(following.name) else token


def outline_of(tokens: list[Token], glossary: Glossary) -> Outline:
    result: list[Token] = []
    items: list[Item] = []
    if any(token.tag == "UNSOLD" for token in tokens):
        tokens = [
            _as_description(token, following, glossary)
            for token, following in pairwise([*tokens, tokens[-1]])
        ]
    done = free_from = 0
    for at, token in enumerate(tokens[MARGIN:-MARGIN], MARGIN):
        if token.tag in _PLAIN_WORDS or at < done:
            continue
        result += tokens[done:at]
        done = at + 1
        if token.tag == "NUMBER":
            tag = _bare_tag(tokens, at)
            result.append(token if tag == "NUMBER" else token.retagged(tag))
        elif ending := _good_ending(tokens, at, result):
            end, on_sale = ending
            item = Item(token.name, on_sale, token.start, tokens[end - 1].end, len(result))
            before = _amount_before(tokens, at)
            if before is not None and before >= free_from:
                del result[before - at :]
                _infer_unit(item, tokens, before, at, items, glossary)
                done = _add_with_amount_before(item, tokens, range(before, at), end, result, glossary)
            else:
                if (
                    tokens[at - 2].tag in _DEFINITE
                    and is_descriptive(tokens[at - 1])
                    and at - 1 >= free_from
                    and tokens[at - 1].tag not in _TELLING
                ):
                    del result[-1]  # "the wretched eggs" are the eggs
                    item.at -= 1
                done = _add_with_amount_after(item, tokens, at, end, result)
            items.append(item)
            free_from = done
        else:
            result.append(token.retagged("flavoured") if token.tag in _GOODS else token)
    result += tokens[done:]
    return Outline(result, [token.tag for token in result], items)


def _add_with_amount_before(
    item: Item, tokens: list[Token], lead: range, end: int, outline: list[Token], glossary: Glossary
) -> int:
    """Adds an item to the outline, and returns the position after it. "More" and "each" stay in it."""
    good, inferred = tokens[lead.stop], item.unit
    words = [token.tag for token in tokens[lead.start : lead.stop]]
    item.take_amount(tokens[lead.start])
    if not item.unit and tokens[end].tag == "UNIT":
        item.unit, end = tokens[end].name, end + 1
    item.unit = item.unit or inferred
    item.kind = " ".join(
        [token.text for token in tokens[lead.start + 1 : lead.stop + 1] if token.tag != "of"]
    )
    restated = tokens[lead.start].restated
    exact = restated is not None and restated.unit == glossary.base_units.get(item.good)
    if item.unit and item.on_sale and (exact or glossary.in_base_units(item.good, item.unit) is None):
        end = _take_usable_measure(item, restated, tokens, end, glossary)
    if not _ON_TOP.isdisjoint(words) or _is_extra(tokens[lead.start]):
        outline.append(good.retagged("extra"))
    if not {"less", "fewer"}.isdisjoint([*words, *tokens[lead.start].text.split()[:2]]):
        outline.append(good.retagged("fewer"))
    item.at = len(outline)
    outline.append(good.retagged("ITEM"))
    if "each" in words or "both" in words:
        outline.append(good.retagged("each"))
    return end


def _take_usable_measure(
    item: Item, restated: Token | None, tokens: list[Token], end: int, glossary: Glossary
) -> int:
    """The measure that needs no conversion, where two are given: "250 g (2 cups)", "2 bars, 3 oz each"."""
    later = (
        tokens[end + 1] if tokens[end].tag in ("(", ",") and tokens[end + 2].tag in (")", "each") else None
    )
    for measure in (restated, later):
        if (
            measure
            and measure.tag == "MEASURE"
            and glossary.in_base_units(item.good, measure.unit) is not None
        ):
            each = measure is later and tokens[end + 2].tag == "each"
            item.count, item.unit = measure.value * (item.count or ONE if each else ONE), measure.unit
            return end + 3 if measure is later else end
    return end


def _add_with_amount_after(item: Item, tokens: list[Token], at: int, end: int, outline: list[Token]) -> int:
    after = _amount_after(tokens, end)
    outline.append(tokens[at].retagged("GOOD" if after is None else "ITEM"))
    if after is None:
        return end
    item.take_amount(tokens[after])
    return after + 1 + (tokens[after + 1].tag in (")", "x"))


def _infer_unit(
    item: Item, tokens: list[Token], amount: int, good: int, items: list[Item], glossary: Glossary
) -> None:
    """Supplies the second unit of "2 pints of milk and 3 of sugar"."""
    if items and item.on_sale and not item.unit and good == amount + 2 and tokens[amount + 1].tag == "of":
        unit = items[-1].unit
        if unit and unit != EACH and not glossary.is_counted(item.good):
            item.unit = unit


def _is_extra(amount: Token) -> bool:
    """A measure holds the words inside it: "2 more cups", "an extra teaspoon"."""
    return not _ON_TOP.isdisjoint(amount.text.split())
