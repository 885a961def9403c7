"""A user's exact corrections. Each decides the bid and the commands of its own words, and of no others."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from nlu.commands import (
    Address,
    Agree,
    Command,
    Edit,
    Goods,
    Price,
    PriceRole,
    Say,
    Start,
    Unstocked,
    Verb,
    offer_in,
)
from nlu.lexicon.entries import Correction
from nlu.lexicon.glossary import Glossary
from nlu.mentions import Mentions
from nlu.reading import WITH_TERMS, BidType
from nlu.scene import Scene, Thing
from nlu.taught.occasion import discussed_in
from nlu.words.classes import EVERYDAY, FUNCTION_WORDS
from nlu.words.tokenizer import Message
from nlu.words.tokens import MARGIN, TOO_MANY

_LEADING, _TRAILING = ("@", ",", ":", "-", "."), (".", ",")
_SPOKEN_OF = ("'s", "is", "was", "has", "had", "wants", "said", "says", "offers", "offered", "asks", "asked")
# Topics that move a deal along, which mere talk does not.
_BARGAINING = frozenset({"refuse", "walk_away", "leave", "finished", "haggle", "split", "trim", "spend_rest"})
_ASKING = ("haggle", "split", "trim", "spend_rest", "bulk", "price", "availability", "quote")
_TAUGHT = {"Offer": BidType.BUY_REQUEST} | {kind.value: kind for kind in BidType}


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


def correction_for(message: Message, role: str, scores: Mapping[str, float]) -> Correction | None:
    """A user's own example of an intent, which alone scores exactly 1, corrects the type as well."""
    corrections = message.glossary.lexicon.corrections
    for correction in reversed(corrections.get(correction_key(message, role), ()) if corrections else ()):
        if _applies(correction, message):
            return correction
    taught = (_TAUGHT.get(intent) for intent, score in scores.items() if score == 1)
    return next((Correction(type=kind) for kind in taught if kind), None)


def _applies(correction: Correction, message: Message) -> bool:
    """Even one that names no occasion never turns "make it 4" from the goods under discussion to others."""
    scene = message.scene or Scene()
    if correction.only_when:
        return correction.only_when.holds_in(scene)
    discussed, tags = set(discussed_in(scene)), {token.tag for token in message.tokens}
    words = {tag for tag in tags if tag.islower()} - EVERYDAY - FUNCTION_WORDS
    is_bare_count = "NUMBER" in tags and not words and tags.isdisjoint(("GOOD", "UNSOLD", "RECIPE"))
    return not (is_bare_count and discussed) or discussed.issuperset(correction.quantity or ())


def corrected(commands: list[Command], right: Correction, mentions: Mentions) -> list[Command]:
    """What was read rightly stays as it was read, but is no longer in doubt."""
    kept: list[Command] = [*Address.among(commands)]
    if right.type is BidType.REJECT_OFFER:
        return [*kept, Say("refuse")]
    talk = [say for say in Say.among(commands) if say.topic not in _BARGAINING]
    if right.type not in WITH_TERMS:
        budgets = [price for price in Price.among(commands) if price.role is PriceRole.BUDGET]
        return (
            [*kept, Say("")]
            if right.type is BidType.NOT_UNDERSTOOD
            else [*kept, *budgets, *(talk or [Say("")])]
        )
    kept += [*_edits(commands, right, mentions), *_prices(commands, right)]
    if right.type is BidType.ACCEPT_OFFER:
        kept.append(Agree(firm=True))
    else:
        # Where no terms were read, other talk was the misreading.
        termed = offer_in(commands) or any(isinstance(each, Edit) for each in commands)
        says = [say for say in Say.among(commands) if say.topic not in ("refuse", "leave", "")]
        kept += [say for say in says if termed or say.topic in _ASKING]
    return [replace(each, modifiers=frozenset()) for each in kept]


def _prices(commands: list[Command], right: Correction) -> list[Price]:
    """A case with no `quantity` gives its type alone, and leaves the price as it was read."""
    read = offer_in(commands)
    others = [price for price in Price.among(commands) if price is not read and price.value != right.price]
    if right.price is not None:
        price = Price(PriceRole.PROPOSED, right.price, right.currency, put_forward=True)
        if read and read.value == right.price:
            price.start, price.end = read.start, read.end
        return [*others, price]
    offers = right.type in (BidType.BUY_OFFER, BidType.SELL_OFFER)
    untold = right.quantity is None and "price" not in right.model_fields_set
    return [*others, read] if read and (offers or untold) else others


def _edits(commands: list[Command], right: Correction, mentions: Mentions) -> list[Command]:
    """A good that was named keeps its verb, so that "a few more eggs" still adds to the order."""
    read: list[Command] = [each for each in commands if isinstance(each, Edit | Unstocked)]
    named = {each.good: each for each in Goods.among(read) if each.verb not in (Verb.REMOVE, Verb.SCALE)}
    amounts = {good: each.amount for good, each in named.items() if each.amount}
    wanted = list(_in_this_round(right, mentions.glossary))
    if right.quantity is None or amounts == {each.good: each.amount for each in Goods.among(wanted)}:
        return read
    goods = Goods.among(wanted)
    for each in goods:
        if said := named.get(each.good):
            each.verb, each.start, each.end = (
                Verb.SET if said.verb is Verb.KEEP else said.verb,
                said.start,
                said.end,
            )
    unrelated = not any(Thing(each.good) in mentions.scene.order or each.verb is Verb.ADD for each in goods)
    starts = Start.among(read) or ([Start()] if goods and unrelated and not named else [])
    removals = [
        e for e in Goods.among(read) if e.verb is Verb.REMOVE and e.end and e.good not in right.quantity
    ]
    return [*starts, *removals, *wanted]


def _in_this_round(right: Correction, glossary: Glossary) -> Iterator[Command]:
    """A later round may sell a good under another name, in another unit, or not at all."""
    for good, amount in (right.quantity or {}).items():
        name = (glossary.sold_as or {}).get(good, good)
        if glossary.sold_as is not None and name not in glossary.base_units:
            yield Unstocked(good)
            continue
        unit = glossary.unit_named(right.units.get(good, ""))
        size = glossary.in_base_units(name, unit) if good in right.units else 1
        yield Goods(Verb.ORDER, name, (size and size * amount) or None, None if size else unit)
