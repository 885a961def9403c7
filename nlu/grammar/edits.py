"""The commands that change an order: each good, dish and bare amount, with the verb that reaches it."""

from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from itertools import count

from nlu.commands import Amount, Edit, Goods, Price, Verb
from nlu.grammar.dishes import find_dishes
from nlu.grammar.items import Item
from nlu.grammar.loose_amounts import find_loose_amounts, measured
from nlu.grammar.orders import base_amount
from nlu.grammar.verbs import Account
from nlu.grammar.words import MARKS, NUMBERS, OWNING, word_class

_TO_AMOUNT = word_class("to_amount")
_AMOUNTS = ("NUMBER", "COUNT", "MEASURE")


def find_edits(prices: dict[int, Price], account: Account) -> list[Edit]:
    """Each kind takes only the words that the kinds before it have left."""
    return [
        *find_dishes(account),
        *_goods(account),
        *_pointers(account),
        *find_loose_amounts(prices, account),
        *account.loose_scaling(),
    ]


def _goods(account: Account) -> Iterator[Goods]:
    tags, same = account.tags, account.compared
    for item in account.evidence.outline.items:
        if not item.on_sale or item.at in account.used:
            continue
        at = item.at
        verb, factor = _verb_of(item, at in same, account)
        if verb is None:
            account.mentioned[at] = item.good
            continue
        account.used.add(at)
        if item.count is None or (verb is Verb.SET and tags[at + 1] == "to"):
            _take_nearby_amount(item, verb, account)
            verb = Verb.SET if verb is Verb.ADD and item.count and tags[at + 1] == "to" else verb
            verb = Verb.REMOVE if item.count == 0 else verb
        elif item.negated and (right := _correction(at, tags)):
            verb = Verb.SET
            item.take_amount(account.tokens[right])
            account.used.add(right)
        amount = base_amount(item, account.stock)
        yield Goods(
            Verb.SET if factor and amount and at not in same else verb,
            item.good,
            amount or factor,
            measured=bool(item.unit),
            unclear_unit=item.unit if amount is None and item.count is not None else None,
            same_amount=at in same and not amount,
            definite=tags[at - 1] in OWNING,
            taken=at in account.taken,
            each=tags[at + 1 + (tags[at + 1] in ("in", "for", "on"))] in ("each", "apiece", "per"),
            **account.evidence.place(at, at + 1),
        )


def _pointers(account: Account) -> Iterator[Amount]:
    """ "The former" and "the last item", with the amount that their clause gives."""
    evidence = account.evidence
    for cue in evidence.found("pointer"):
        clause = evidence.clause_at[cue.start]
        verb, _ = account.verb_at(cue.end - 1, True)
        numbers = (at for at in range(clause.start, clause.end) if account.tags[at] in _AMOUNTS)
        at = min(set(numbers) - account.used, key=lambda at: abs(at - cue.start + 1), default=0)
        account.used.update((at, *range(cue.start, cue.end)))
        token, place = account.tokens[at], 1 if cue.has("first") else -1
        if token.tag == "MEASURE":
            amount = Amount(verb or Verb.SET, None, measured(token, account.stock))
        else:
            amount = Amount(verb or Verb.SET, token.value if at else None)
        if at or verb in (Verb.REMOVE, Verb.ONLY):
            yield replace(amount, place=place, **evidence.place(cue.start, cue.end))


def _verb_of(item: Item, same: bool, account: Account) -> tuple[Verb | None, Decimal | None]:
    replaces = account.tags[item.at + 1] in ("instead", "rather")
    verb, factor = account.verb_at(item.at, item.count is not None or item.negated or same or replaces)
    # The verb of "too many eggs, take four off" stands by the amount.
    if item.amount_start > account.tokens[item.at + 1].start:
        late = (
            at for at, token in enumerate(account.tokens) if token.text and token.start == item.amount_start
        )
        by_amount = account.verb_at(at, True)[0] if (at := next(late, 0)) > item.at else None
        verb = (
            by_amount
            if by_amount and (by_amount is not Verb.ORDER or verb is None) and verb is not Verb.NEXT
            else verb
        )
    if verb is None or verb is Verb.OWN:
        return verb, factor
    if item.negated:
        return None if item.good in account.wanted else Verb.REMOVE, factor
    return verb if item.at in account.standing else None, factor


def _correction(at: int, tags: list[str]) -> int | None:
    """Where the right amount stands in "not 8 eggs, just 3"."""
    at = next(at for at in count(at + 1) if tags[at] not in (",", "-", "but", "just", "only"))
    return at if tags[at] in (*NUMBERS, "MEASURE") and tags[at + 1] in (*MARKS, "please") else None


def _take_nearby_amount(item: Item, verb: Verb, account: Account) -> None:
    """As in "bump the flour up to 3", "cut the eggs by 2" and "make it 5 on the eggs"."""
    at = item.at + 1
    link = {Verb.SET: ["on"], Verb.REMOVE: ["off", "from"]}.get(verb, [])
    if (
        account.tags[at - 3] in link
        and account.tags[at - 2] == "the"
        and account.tags[at - 4] in (*NUMBERS, "MEASURE")
    ):
        item.take_amount(account.tokens[at - 4])
        account.used.add(at - 4)
        return
    at += account.tags[at] in ("up", "down") and account.tags[at + 1] == "from"
    if account.tags[at] == "from" and account.tags[at + 2] in _TO_AMOUNT:
        account.used.add(at + 1)
        at += 2
    while account.tags[at] in _TO_AMOUNT:
        at += 1
    if at > item.at + 1 and account.tags[at] in (*NUMBERS, "MEASURE") and account.tags[at - 1] != "at":
        item.take_amount(account.tokens[at])
        account.used.add(at)
