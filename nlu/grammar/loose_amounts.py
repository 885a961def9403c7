"""Reads the numbers and measures that stand by no good: "make it 6", "2 more cups"."""

from collections.abc import Iterator
from decimal import Decimal

from nlu.commands import Amount, Price, Verb
from nlu.grammar.items import Item, looks_like_money
from nlu.grammar.orders import base_amount
from nlu.grammar.verbs import Account
from nlu.grammar.words import NUMBERS, word_class
from nlu.reading import MAX_AMOUNT
from nlu.stock import Stock
from nlu.tokens import Token

_AFTER_AMOUNT = word_class("after_amount")
_AMOUNTS = frozenset({*NUMBERS, "MEASURE"})
_AFTER_ONE = ("more", "less", "fewer", "extra", "of")
_PAYING = word_class("paying")


def find_loose_amounts(prices: dict[int, Price], account: Account) -> Iterator[Amount]:
    evidence, tags = account.evidence, account.tags
    has_goods = any(item.count for item in evidence.terms.items)
    attached = {item.amount_start for item in evidence.outline.items}
    for at, tag in enumerate(tags):
        if tag not in _AMOUNTS or at in account.used:
            continue
        token, price = account.tokens[at], prices.get(at)
        if (at in evidence.counts and has_goods) or token.start in attached:
            account.used.add(at)
        elif _stands_alone(at, account) and (price is None or _may_count(at, price, account)):
            verb, _ = account.verb_at(at, True)
            if verb is not None and not _is_told_in_passing(at, verb, price, account):
                account.used.add(at)
                yield _amount(at, verb, price, account)


def _stands_alone(at: int, account: Account) -> bool:
    """Whether a number counts no noun of its own, as that of "2 minutes" does."""
    following = account.tags[at + 1]
    pronoun = account.tokens[at].form == "pronoun" or (
        account.tags[at] == "one" and following not in _AFTER_ONE
    )
    if pronoun and account.tags[at - 1] == "another":
        return True
    known = account.tags[at - 1] in ("-", "all", "the", "other") and at not in account.taken
    if pronoun or (known and account.tags[at] != "MEASURE"):
        return False
    following = next(
        tag for tag in account.tags[at + 1 :] if tag not in ("more", "extra", "of", "less", "fewer")
    )
    return account.tags[at] in ("NUMBER", "MEASURE") or following in _AFTER_AMOUNT


def _is_told_in_passing(at: int, verb: Verb, price: Price | None, account: Account) -> bool:
    """Neither "I'm home at 6" nor "she has just turned 6" counts goods."""
    clause, bare = account.evidence.clause_at[at], verb is Verb.ORDER and price is None
    timed = bare and account.tags[at - 1] in ("at", "around", "by") and not clause.is_about("order")
    return timed or clause.is_about("occasion")


def _may_count(at: int, price: Price, account: Account) -> bool:
    """Whether a number that the grammar took for a price could be an amount all the same."""
    clause = account.evidence.clause_at[at]
    corrects = (
        account.tags[at - 1] in ("meant", "said") and "ITEM" not in account.tags[clause.start : clause.end]
    )
    has_goods = not corrects and any(item.count for item in account.evidence.terms.items)
    paid = not _PAYING.isdisjoint(account.tags[at - 2 : at]) or account.tags[at - 2 : at] == ["give", "you"]
    for_them = account.tags[at - 1] in ("for", "at") and account.tags[at - 2] in (
        "GOOD",
        "RECIPE",
        "it",
        "them",
    )
    return not (
        has_goods or paid or for_them or price.per is not None or looks_like_money(account.tokens[at])
    )


def _amount(at: int, verb: Verb, price: Price | None, account: Account) -> Amount:
    token, after = account.tokens[at], account.tags[at + 1 : at + 4]
    place = account.evidence.place(at, at + 1)
    each = not {"each", "apiece", "everything"}.isdisjoint(after) or "both" in after
    each = each or not {"both", "each"}.isdisjoint(account.tags[at - 3 : at])
    if token.tag == "MEASURE":
        verb = Verb.ADD if not {"more", "another", "extra"}.isdisjoint(token.text.split()) else verb
        verb = Verb.REMOVE if not {"less", "fewer"}.isdisjoint(token.text.split()[:2]) else verb
        return Amount(verb, None, measured(token, account.stock), each, taken=at in account.taken, **place)
    if after[0] in ("times", "x") or account.tags[at - 1] in ("times", "x") or (token.value < 1 and each):
        return Amount(Verb.SCALE, token.value, **place)
    lots = "of" in after[:2] and not each
    return Amount(verb, token.value, {}, each, lots, None if lots else price, at in account.taken, **place)


def measured(token: Token, stock: Stock) -> dict[str, Decimal]:
    """A measure with no good, in the base units of each good that it converts to."""
    items = (Item(good, True, 0, 0, 0, token.value, token.unit) for good in stock.base_units)
    amounts = {item.good: base_amount(item, stock) for item in items}
    return {good: amount for good, amount in amounts.items() if amount and amount <= MAX_AMOUNT}
