"""The strict grammar. It answers only when one rule accounts for every word, and no context could matter."""

from dataclasses import replace

from nlu.amounts.items import base_amount, looks_like_money
from nlu.commands import Agree, Command, Goods, Price, PriceRole, Start, Verb
from nlu.grammar.rules import Cues
from nlu.mentions import Mentions
from nlu.scene import Scene, Source, Thing
from nlu.words.tokens import MARGIN

_ORDINALS = ("a third", "a fourth", "a fifth")  # "A fourth packet" is not a quarter of one.
_IN_QUESTION = (Source.ORDER, Source.GUESS)


def read_strictly(mentions: Mentions, cues: Cues) -> list[Command] | None:
    end = len(mentions.outline.tags) - MARGIN
    for signal, read in _READERS.items():
        whole = any(cue.start == MARGIN and cue.end >= end for cue in cues.get(signal, ()))
        if whole and (commands := read(mentions)) is not None:
            return commands
    return None


def _yes(mentions: Mentions) -> list[Command] | None:
    """With no price, goods or a count must be just those on offer: "I'll take 4" may well be an edit."""
    scene, goods = mentions.scene, _goods(mentions, Verb.ORDER)
    tags, numbers = mentions.outline.tags, mentions.spoken_numbers.values()
    if goods is None:
        return None
    agree, offered = Agree(firm=True, end=mentions.tokens[-1].end), scene.totals(scene.order)
    same_goods = {each.good: each.amount for each in goods} == offered
    kept = [replace(each, verb=Verb.KEEP) for each in goods]
    if "take" in tags and (goods or numbers):
        same_count = not goods and [*offered.values()] == [each.value for each in numbers]
        return [agree, *kept] if offered and (same_goods or same_count) and not scene.asked else None
    if (prices := _prices(mentions, bare=True)) is None:
        return None
    if goods and scene.order:
        return [agree, *kept, *prices] if same_goods else [agree, Start(), *goods, *prices]
    return [agree, *goods, *prices]


def _amounts(mentions: Mentions) -> list[Command] | None:
    """One amount for each good that we asked about, in the order asked."""
    goods, numbers = mentions.scene.wanting, mentions.spoken_numbers
    if len(goods) != len(numbers) or any(map(looks_like_money, mentions.tokens)):
        return None
    answers: list[Command] = []
    for good, (at, number) in zip(goods, numbers.items(), strict=True):
        amount = mentions.amount(number, Thing(good))
        unclear = mentions.tokens[at].unit if amount is None else None
        answers.append(Goods(Verb.ADD, good, amount, unclear, inferred=True))
    return answers


def _order(mentions: Mentions) -> list[Command] | None:
    scene, goods, prices = mentions.scene, _goods(mentions, Verb.ORDER), _prices(mentions)
    if goods is None or prices is None:
        return None
    if _awaits_an_answer(scene):
        # A list of all the goods in question comes to the same, be it a new order or a change.
        asked_about = {good for source in _IN_QUESTION for good in scene.totals(scene.orders.get(source, {}))}
        is_whole = len(goods) > 1 and scene.order and asked_about <= {each.good for each in goods}
        return [Start(), *goods, *prices] if is_whole and not scene.wanting else None
    if not goods:
        return None if any(_may_refer(price, scene) for price in prices) else [*prices]
    if not scene.order:
        return [*goods, *prices]
    if mentions.is_question and any(price.value == scene.prices.get(Source.ORDER) for price in prices):
        return None  # "$10 for 4 eggs??" may only echo our offer.
    # With no price of its own, a good that the order has already may only be changing it.
    may_edit = len(goods) == 1 and goods[0].good in scene.totals(scene.order)
    may_flavour = any(each.good in recipe.flavours for each in goods for recipe in scene.recipes.values())
    has_dishes = any(thing.dish for thing in scene.order)
    return None if (may_edit or (may_flavour and has_dishes)) and not prices else [Start(), *goods, *prices]


def _addition(mentions: Mentions) -> list[Command] | None:
    goods = _goods(mentions, Verb.ADD)
    return [*goods] if goods and not _awaits_an_answer(mentions.scene) else None


_READERS = {"plain_yes": _yes, "plain_amounts": _amounts, "plain_order": _order, "plain_addition": _addition}


def _awaits_an_answer(scene: Scene) -> bool:
    offers_the_next = Source.TIP in scene.orders and not scene.order
    return bool(scene.asked) or Source.GUESS in scene.orders or offers_the_next


def _may_refer(price: Price, scene: Scene) -> bool:
    """A lone sum that was said before may be an echo or another lot's, as may a higher one."""
    return price.value > scene.prices.get(Source.ORDER, price.value) or price.value in scene.prices.values()


def _goods(mentions: Mentions, verb: Verb) -> list[Goods] | None:
    items = mentions.items
    amounts = {item.good: base_amount(item, mentions.glossary) for item in items}
    counts_on = mentions.scene.order and any(token.text.startswith(_ORDINALS) for token in mentions.tokens)
    if len(amounts) < len(items) or not all(amounts.values()) or counts_on:
        return None
    return [Goods(verb, item.good, amounts[item.good], start=item.start, end=item.end) for item in items]


def _prices(mentions: Mentions, bare: bool = False) -> list[Price] | None:
    """Unless `bare`, a number must look like money to be a price."""
    prices = []
    for token in (each for each in mentions.outline.tokens if each.tag in ("MONEY", "NUMBER")):
        currency = token.name if token.tag == "MONEY" else None
        if token.unit or not (bare or currency or looks_like_money(token)):
            return None
        price = Price(PriceRole.PROPOSED, token.value, currency, start=token.start, end=token.end)
        prices.append(replace(price, put_forward=True))
    return prices
