"""Draws a message's commands from the evidence, and says what is left unexplained."""

from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from operator import attrgetter

from nlu.commands import (
    Agree,
    Command,
    Dish,
    Modifier,
    Name,
    NameUse,
    Price,
    PriceRole,
    Say,
    Unexplained,
    Unstocked,
)
from nlu.grammar import prices as grammar
from nlu.grammar import topics
from nlu.grammar.clauses import SURE_OF_TOPIC, Clause
from nlu.grammar.edits import find_edits
from nlu.grammar.evidence import Evidence
from nlu.grammar.totals import rate_of
from nlu.grammar.verbs import Account
from nlu.grammar.words import EVERYDAY, FUNCTION_WORDS, MARKS, word_class
from nlu.stock import Stock
from nlu.tokens import MARGIN

_GUESS = 0.25  # under this confidence a clause has no topic
_NEGATORS = word_class("negator")
_FIGURES = frozenset({"NUMBER", "COUNT", "MEASURE", "MONEY", "UNREADABLE", "half", "DIGITS", "FRACTION"})
_AMAZED = word_class("amazed")
_OFFERS = MARKS | {"offer", "price", "deal", "quote", "bid", "GOOD", "ITEM"}
_OTHER_THINGS = word_class("not_goods")
_USES = (NameUse.DISMISSED, NameUse.CHOSEN, NameUse.DISCUSSED, NameUse.THANKED)


def draw_commands(evidence: Evidence, agree: Agree | None, stock: Stock, text: str) -> list[Command]:
    strays = _strays(evidence) if evidence.prices and not evidence.terms.items else set()
    prices = {price.at: _price(evidence, price, agree, stock, strays) for price in evidence.prices}
    account = Account(evidence, stock)
    commands: list[Command] = [*find_edits(prices, account), *_names(evidence), *_shares(evidence)]
    sums = [p for at, p in prices.items() if at not in account.used and _is_a_sum(p, evidence.clause_at[at])]
    commands += _on_offer(sums, evidence)
    commands += [say for clause in evidence.clauses if (say := _say(evidence, clause, account))]
    commands += [agree] if agree else []
    commands += [
        Unstocked(text[item.start : item.end], **evidence.place(item.at, item.at + 1))
        for item in evidence.terms.items
        if not item.on_sale and not evidence.clause_at[item.at].is_about(*topics.PERSONAL)
    ]
    unsold = {item.at for item in evidence.outline.items if not item.on_sale}
    accounted = account.used | prices.keys() | unsold | evidence.covered("share", "terms")
    commands += _unexplained(evidence, accounted, agree)
    return sorted(commands, key=attrgetter("start"))


def _is_a_sum(price: Price, clause: Clause) -> bool:
    """Not so the "two" of "may I buy from you two?", nor the "5" of "add 3, so that I have 5"."""
    recounts = price.role is PriceRole.BUDGET and clause.topic in ("add", "remove", "change")
    return bool(price.currency) or not (recounts or clause.is_about(*topics.ON_THE_GAME))


def _on_offer(prices: list[Price], evidence: Evidence) -> list[Price]:
    """Of several proposed prices, the one total that the message comes to."""
    total = evidence.terms.price
    offers = [price for price in prices if price.role is PriceRole.PROPOSED]
    if not offers or total is None:
        return prices
    offer = next((price for price in reversed(offers) if price.value == total.value), offers[-1])
    if any(item.count for item in evidence.terms.items):
        modifiers = frozenset().union(*(price.modifiers for price in offers))
        offer = replace(offer, value=total.value, per=None, good=None, modifiers=modifiers)
    return [*(price for price in prices if price.role is not PriceRole.PROPOSED), offer]


def _price(
    evidence: Evidence, price: grammar.Price, agree: Agree | None, stock: Stock, strays: set[int]
) -> Price:
    at, token, clause = price.at, price.token, evidence.clause_at[price.at]
    # The "not" of "I won't go above 6" and the "if" of "deal, if you do 6" are how the price is put.
    idiom = range(price.cue.start, price.cue.end) if price.cue and price.explicit else range(0)
    scopes = [
        scope
        for scope in evidence.modifying(at, at + 1)
        if (scope.marks != Modifier.ASKED or scope.trigger.stop > clause.end)
        and scope.trigger.start not in idiom
        and not (scope.marks == Modifier.CONDITIONAL and clause.start <= scope.trigger.start < at and agree)
        and not (scope.trigger.stop <= clause.start and scope.marks == Modifier.NEGATED)
        and (scope.cue is not None or scope.marks == Modifier.DELAYED)
    ]
    place = evidence.place(at, at + 1, scopes)
    role, signal = price.role, price.cue.rule.signal if price.cue else ""
    if role is PriceRole.PROPOSED and not any(item.count for item in evidence.terms.items):
        # What the buyer has, or asks how to spend, is not yet an offer to pay it.
        for_them = evidence.tags[at + 1] == "for" and evidence.tags[at + 2] in ("it", "them", "those", "em")
        role = (
            PriceRole.BUDGET
            if (signal == "budget" and not for_them) or clause.is_about(*topics.OF_THE_PURSE)
            else role
        )
    asides = clause.is_about(*topics.ASIDES)
    if asides or (not evidence.terms.items and _has_stray_words(evidence, clause, idiom, strays)):
        place["modifiers"] |= {Modifier.DOUBTED}
    good, per = rate_of(price, evidence.outline, stock) if token.unit else (None, None)
    return Price(
        role,
        token.value,
        token.name if token.tag == "MONEY" else None,
        per or Decimal(0) if token.unit else None,
        good,
        put_forward=price.cue is not None and price.cue.has("paying"),
        queried=clause.question,
        alone=evidence.rest() in ([token.tag], ["here", "is", token.tag])
        and _AMAZED.isdisjoint(evidence.tags),
        **place,
    )


def _strays(evidence: Evidence) -> set[int]:
    plain = evidence.covered("priced", "limit", "proposed", "total", "terms") | evidence.agreeable
    return {
        at for at, word in enumerate(evidence.tags) if word.islower() and word not in FUNCTION_WORDS
    } - plain


def _has_stray_words(evidence: Evidence, clause: Clause, idiom: range, strays: set[int]) -> bool:
    """Any other word in a price's clause may change what it means: "I'll pay 12 in gold"."""
    after = range(max(clause.start, idiom.start), clause.end)
    if any(evidence.tags[at] in ("NAME", "under", "below") for at in idiom if at in after):
        return True
    return bool(strays) and not strays.isdisjoint(after)


def _shares(evidence: Evidence) -> Iterator[Price]:
    """ "10% off" and "half price"."""
    for cue in evidence.found("share")[:1]:
        figures = (token for token in evidence.outline.tokens[cue.start : cue.end] if token.tag in _FIGURES)
        share = Decimal("0.5") if cue.has("half") else next((token.value / 100 for token in figures), None)
        if share and share < 1:
            yield Price(PriceRole.LESS, share, share=True, **evidence.place(cue.start, cue.end))


def _say(evidence: Evidence, clause: Clause, account: Account) -> Say | None:
    worth_it = clause.confidence == 1 or clause.is_about(*topics.COURTEOUS)
    asks = clause.question and not clause.is_about("yes", "hedge") and clause.confidence >= SURE_OF_TOPIC
    if not clause.topic or (clause.bare and not (worth_it or asks)):
        return None
    mentioned = [account.mentioned[at] for at in range(clause.start, clause.end) if at in account.mentioned]
    dishes = [each for each in mentioned if isinstance(each, Dish)]
    goods = [
        *(each for each in mentioned if isinstance(each, str)),
        *(d.flavour for d in dishes if d.flavour),
    ]
    return Say(
        clause.topic if clause.confidence >= _GUESS else "",
        tuple(dict.fromkeys(goods)),
        tuple(dict.fromkeys(dish.name for dish in dishes if dish.name)),
        next((dish.count for dish in dishes if dish.count), None),
        clause.question,
        clause.confidence < SURE_OF_TOPIC,
        clause.elliptic,
        **evidence.place(clause.start, clause.end, []),
    )


def _names(evidence: Evidence) -> Iterator[Name]:
    tags, tokens = evidence.tags, evidence.outline.tokens
    for at, tag in enumerate(tags[MARGIN:-MARGIN], MARGIN):
        if tag == "NAME":
            use = next((use for use in _USES if at in evidence.covered(use)), NameUse.CALLED)
            use = (
                NameUse.DISCUSSED
                if use is NameUse.CHOSEN and evidence.clause_at[at].is_about("both_sellers")
                else use
            )
            yield Name(use, tokens[at].name, **evidence.place(at, at + 1, []))
        elif tag not in EVERYDAY and tag.islower():
            clause = evidence.clause_at[at]
            called = evidence.rest(clause.start, clause.end) == [tag] and len(evidence.clauses) > 1
            owns_the_offer = tags[at + 1] == "'s" and (tags[at + 2] in _OFFERS or clause.is_about("yes"))
            if owns_the_offer or tags[at - 1] in ("from", "with"):
                yield Name(NameUse.CHOSEN, None, **evidence.place(at, at + 1, []))
            elif called and not clause.is_about("yes", "ack", "approve", "thanks", "greeting", "compliment"):
                yield Name(NameUse.CALLED, None, **evidence.place(at, at + 1, []))


def _unexplained(evidence: Evidence, used: set[int], agree: Agree | None) -> Iterator[Unexplained]:
    """A clause with a topic explains its goods and its "not", but only a noun explains a number."""
    tags = evidence.tags
    for at, tag in enumerate(tags[MARGIN:-MARGIN], MARGIN):
        if at in used or at in evidence.agreeable or tag in MARKS:
            continue
        clause = evidence.clause_at[at]
        # A firm yes has the last word over what was said before it.
        behind = agree is not None and agree.firm and evidence.outline.tokens[at].start < agree.start
        understood = behind or (clause.confidence >= SURE_OF_TOPIC and clause.topic != "ack")
        if (
            tag in _FIGURES
            and tags[at + 1] not in _OTHER_THINGS
            and not (behind and tag == "COUNT" and tags[at + 1].islower() and tags[at + 1] not in EVERYDAY)
            and evidence.outline.tokens[at].form != "pronoun"
        ):
            yield Unexplained("number", **evidence.place(at, at + 1, []))
        elif tag in ("GOOD", "ITEM") and not (understood or (tag == "GOOD" and clause.question)):
            yield Unexplained("good", **evidence.place(at, at + 1, []))
        elif tag in _NEGATORS and not understood and not _is_in_a_rule(evidence, at):
            yield Unexplained("negation", **evidence.place(at, at + 1, []))


def _is_in_a_rule(evidence: Evidence, at: int) -> bool:
    return at in evidence.covered("limit", "refused", "refusal", "no", "removed", "unwanted", "correction")
