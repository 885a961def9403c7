"""Answers the moves that are about a price: requests, offers, refusals and acceptances."""

from dataclasses import replace
from decimal import Decimal

from agent.seller import baking, phrasing
from agent.seller.acts import Act, Line
from agent.seller.audience import Audience
from agent.seller.ledger import buyer_of, terms_of
from agent.seller.memory import Terms
from agent.seller.move import Move
from agent.seller.pricing import Pricer
from agent.seller.protocol import OfferType, SellerBid, Stock
from agent.seller.safety import CENT, SafeQuote, lowest_price

# Measured against our price rather than our cost, which a refusal would otherwise give away.
DERISORY_SHARE = Decimal("0.2")
JUST_SOLD = 2  # seconds in which the same offer again may be one message delivered twice


def offer(key: str, terms: Terms, reason: str, kind: OfferType = OfferType.SELL_OFFER) -> Act:
    return Act(Line(key), reason, SellerBid(kind, terms.bundle, terms.price))


def answer_price(move: Move, pricer: Pricer, now: float, *, must_answer: bool) -> Act | None:
    quote = pricer.quote(move, now)
    if quote is None:
        if not must_answer:
            return None
        if move.price:
            return offer("refuse", Terms(move.bundle, move.price), "the strategy declined", OfferType.REJECT)
        return Act(Line("decline"), "the strategy declined")
    if move.price is not None and move.price >= quote.price:
        return _agree(move, move.price, quote, pricer, now)
    ours, rivals = pricer.own_price(move.buyer, move.bundle), pricer.rival_price(move.bundle)
    beats_rival = rivals is not None and quote.price < rivals
    if not must_answer and rivals is not None and not beats_rival:
        return None
    if not must_answer and rivals is None and move.audience is Audience.RIVAL and quote.price == ours:
        return None  # Saying it again would only nag.
    if move.price and must_answer and ours and _is_derisory_again(move, quote, pricer):
        reason = "a second offer far under my price"
        return offer("refuse", Terms(move.bundle, move.price), reason, OfferType.REJECT)
    act = offer(
        _offer_key(move, quote.price, ours, beats_rival), Terms(move.bundle, quote.price), quote.reason
    )
    if act.main.key == "recipe_quote":
        act = replace(act, main=Line("recipe_quote", {"bakes": phrasing.join(map(_named, move.bakes))}))
    return _with_notes(act, move, quote.price, pricer, first=ours is None)


def _named(bake: baking.Bake) -> str:
    return f"a {bake.recipe.singular}" if bake.count == 1 else f"{bake.count} {bake.recipe.plural}"


def _agree(move: Move, price: Decimal, quote: SafeQuote, pricer: Pricer, now: float) -> Act:
    terms, ledger = Terms(move.bundle, price), pricer.ledger
    recent = [sale for sale in ledger.sales[-1:] if now - sale.last_update_tick <= JUST_SOLD + 1]
    ours = pricer.own_price(move.buyer, move.bundle)
    repeated = any(terms_of(deal) == terms for deal in (*ledger.unconfirmed, *recent))
    if move.consents and move.audience is not Audience.RIVAL and not repeated:
        key = "confirm" if price == ours else "accept"
        return offer(key, terms, "the offer meets my price", OfferType.ACCEPT)
    if ours is not None and ours <= price and move.audience is not Audience.RIVAL:
        return offer("check", Terms(move.bundle, quote.price), "the buyer has not agreed to my offer")
    if ours is not None and ours < price:
        return offer("step_in", Terms(move.bundle, quote.price), "my own offer is lower than the price named")
    if move.audience is Audience.RIVAL:
        terms = terms if price <= pricer.budget_left else Terms(move.bundle, quote.price)
        return offer("step_in", terms, "I would take the price that the rival was offered")
    rivals = pricer.rival_price(move.bundle)
    if rivals is not None and quote.price < rivals <= price:
        return offer("undercut", Terms(move.bundle, quote.price), quote.reason)
    return offer("meet", terms, "the price suits me, but the buyer has not agreed to these exact terms")


def _is_derisory_again(move: Move, quote: SafeQuote, pricer: Pricer) -> bool:
    bids = pricer.ledger.buyer_prices(move.buyer, move.bundle)
    return len(bids) > 1 and max(bids[-2:]) < quote.price * DERISORY_SHARE


def _offer_key(move: Move, price: Decimal, ours: Decimal | None, beats_rival: bool) -> str:
    if beats_rival and (ours is None or move.audience is not Audience.US):
        return "already_lower" if price == ours else "undercut"
    if move.audience is Audience.RIVAL:
        return "step_in"
    if ours is None and move.price is not None:
        return "first_counter"
    if ours is None:
        plain = "rest" if move.unknown_goods else "revised" if move.edits else "quote"
        return "recipe_quote" if move.bakes else plain
    if price < ours:
        return "part_way" if move.splits else "concede" if move.price is None else "counter"
    if move.price is None and not move.pushed_back:
        return "restate"
    return "already_lower" if beats_rival else "hold"


def _with_notes(act: Act, move: Move, price: Decimal, pricer: Pricer, *, first: bool) -> Act:
    thread, rival = pricer.memory.thread(move.buyer), pricer.memory.rival
    heard = {terms.price for terms in (rival.latest, *pricer.ledger.own_quotes(move.buyer)) if terms}
    heard.update(pricer.ledger.buyer_prices(move.buyer, move.bundle))
    if move.claimed_price is not None and all(abs(move.claimed_price - each) > 1 for each in heard):
        act = replace(act, before=(Line("unheard_claim"),))
    if price > pricer.budget_left:
        return replace(act, after=(Line("over_budget"),))
    idea = baking.suggest(move.bundle, thread.pantry, pricer.stock)
    if not first or idea is None or move.audience is Audience.RIVAL or not leaves_room(price, pricer):
        return act
    told = idea.goods.keys() <= thread.suggested.keys()
    return replace(act, after=() if told else (tip(idea, pricer.stock),), suggested=idea.goods)


def leaves_room(price: Decimal, pricer: Pricer) -> bool:
    """Whether enough of the budget would remain to pay for an extra."""
    return price * 5 <= pricer.budget_left * 4


def tip(idea: baking.Suggestion, stock: Stock) -> Line:
    (good,) = idea.goods
    slots = {"good": phrasing.in_general(good, stock.units[good]), "bake": f"a {idea.recipe.singular}"}
    return Line("flavouring" if idea.is_flavouring else "lacks_ingredient", slots)


def answer_acceptance(move: Move, pricer: Pricer, now: float, *, must_answer: bool) -> Act | None:
    standing = pricer.ledger.standing_offer(move.buyer)
    if move.audience is Audience.RIVAL:
        return Act(Line("stand_aside"), "the buyer chose the rival") if must_answer else None
    if standing is None or standing.bundle != move.bundle:
        return _accepts_nothing(move, pricer, now) if must_answer else None
    if move.audience is Audience.ANYONE and not _answers_our_offer(move, standing, pricer):
        rival = pricer.memory.rival.offer
        names_rivals_price = rival is not None and move.price == rival.price != standing.price
        stale = pricer.memory.thread(move.buyer).offer_turn < pricer.memory.rival.offer_turn
        asked_before = pricer.memory.thread(move.buyer).asked_whose and not move.yes.answers_question
        if (names_rivals_price or stale or rival is None or asked_before) and not must_answer:
            return None
        return offer("whose", standing, "the acceptance names nobody and may be meant for the rival")
    if move.consents:
        return offer("confirm", standing, "the buyer accepted my standing offer", OfferType.ACCEPT)
    return offer("check", standing, "the acceptance was conditional, doubtful or on other terms")


def _answers_our_offer(move: Move, standing: Terms, pricer: Pricer) -> bool:
    thread, rival = pricer.memory.thread(move.buyer), pricer.memory.rival
    if move.price == standing.price and not (rival.offer and rival.offer.price == move.price):
        return True
    if move.yes.names_goods and rival.offer and rival.offer.bundle.keys() != standing.bundle.keys():
        return True
    if rival.offered_last or thread.barged_in:
        return False
    if rival.spoke_last and not move.yes.firm:
        return False  # It may answer the rival's question.
    cheaper = standing.price < (pricer.rival_price(standing.bundle) or 0)
    if thread.asked_whose:
        # "I accept" once more is no answer to "did you mean me?": the rival may just have missed it.
        return move.yes.answers_question or cheaper or rival.offer is None
    return cheaper or rival.offer is None or rival.offer_turn != thread.offer_turn


def _accepts_nothing(move: Move, pricer: Pricer, now: float) -> Act | None:
    ledger = pricer.ledger
    if any(buyer_of(deal) == move.buyer for deal in ledger.unconfirmed):
        return Act(Line("awaiting_confirmation"), "an Accept that may have arrived is never sent again")
    if move.bundle and (quote := pricer.quote(replace(move, price=None), now)):
        return offer("check", Terms(move.bundle, quote.price), "no offer of mine was standing")
    sold = any(buyer_of(sale) == move.buyer for sale in ledger.sales[-1:])
    just_sold = sold and terms_of(ledger.sales[-1]).bundle == pricer.memory.thread(move.buyer).last_purchase
    return Act(Line("already_sold" if just_sold else "nothing_standing"), "no offer of mine was standing")


def answer_short_budget(move: Move, pricer: Pricer) -> Act:
    """`stated_budget` is our count before the refusal: when that was too high, we don't know what is left."""
    reason, budget, price = "the orchestrator found the budget too short", move.stated_budget, move.price
    if budget is None or price is None or budget > price:
        return Act(Line("short_budget"), reason, after=(Line("ask_budget"),))
    smaller = pricer.shrink(Terms(move.bundle, price), budget)
    if budget == price and price - CENT >= lowest_price(pricer.stock.cost_of(move.bundle)):
        smaller = Terms(move.bundle, price - CENT)
    if smaller is None:
        return Act(Line("short_budget"), reason)
    price = min(smaller.price, pricer.own_price(move.buyer, smaller.bundle) or smaller.price)
    return replace(offer("smaller", Terms(smaller.bundle, price), reason), before=(Line("short_budget"),))
