"""Answers the moves that are about a price: requests, offers, refusals and acceptances."""

from dataclasses import replace
from decimal import Decimal

from agent.seller.acts import Act, Line
from agent.seller.consent import Doubt, ask_consent
from agent.seller.conversation import Purse, Terms, Verdict
from agent.seller.deals import Consent
from agent.seller.moves import Audience, Bid, Moves, Pushback, Request, ShortBudget, Yes
from agent.seller.policy import advice
from agent.seller.round_view import RoundView
from agent.seller.safety import CENT, SafeQuote, lowest_price

# Measured against our price rather than our cost, which a refusal would otherwise give away.
DERISORY_SHARE = Decimal("0.2")
_STEPS = {Decimal("0.06"): "small_step", Decimal("0.15"): "fair_step"}  # under this share of our price
_LATE = 0.8  # of the round
_IN_FLIGHT = Act(Line("awaiting_confirmation"), "an Accept that may have arrived is never sent again")


def answer_price(
    move: Bid | Request | Pushback, moves: Moves, view: RoundView, must_answer: bool
) -> Act | None:
    bundle, audience = view.bundle, moves.audience
    if bundle in view.context.unconfirmed and not view.conversation.another:
        return _IN_FLIGHT if must_answer else None
    if isinstance(move, Request) and (move.budget is not None or move.trim):
        return advice.within(
            view.conversation.basket, view.budget_left if move.budget is None else move.budget, view
        )
    if isinstance(move, Bid) and move.doubt and move.price > view.budget_left and not view.own_price(bundle):
        move = Request()  # A doubtful sum that they could not even pay was hardly meant as an offer.
    offered = move.price if isinstance(move, Bid) else None
    # Giving way when the buyer leans on the rival would be bidding against ourselves.
    pushed = isinstance(move, Pushback) and audience is not Audience.RIVAL
    quote = view.quote(bundle, offered, pushed_back=pushed and view.own_price(bundle) is not None)
    if quote is None:
        if offered and must_answer:
            return Act(Line("refuse"), "the strategy declined", Terms(bundle, offered), refuses=True)
        return advice.DECLINED if must_answer else None
    if isinstance(move, Bid) and move.price >= quote.price:
        return _agree(move, moves, quote, view)
    ours, rivals = view.own_price(bundle), view.rival.price_for(bundle)
    beats_rival = rivals is not None and quote.price < rivals
    nags = rivals is None and audience is Audience.RIVAL and quote.price == ours
    if not must_answer and (nags or (rivals is not None and not beats_rival)):
        return None
    if offered and must_answer and ours and _is_derisory_again(quote, view):
        return Act(Line("refuse"), "a second offer far under my price", Terms(bundle, offered), refuses=True)
    lot = quote.lot
    leads_already = must_answer and ours and rivals and ours < rivals
    if isinstance(move, Request) and ours and (leads_already or not beats_rival):
        quote = SafeQuote(ours, "standing by my quote")  # A question moves no price.
    if isinstance(move, Request) and move.edited and not beats_rival:
        quote = replace(quote, lot=None)  # A buyer who is building a basket is better served by a tip.
    act = advice.quoted(_offer_line(move, moves, quote.price, ours, beats_rival, view), bundle, quote, view)
    if any(talk.topic == "bulk" for talk in moves.talk):
        act = replace(act, lot=lot)
    return _with_notes(act, move, quote.price, view)


def _agree(bid: Bid, moves: Moves, quote: SafeQuote, view: RoundView) -> Act:
    bundle, ours = view.bundle, view.own_price(view.bundle)
    verdict = view.just_sold(Terms(bundle, bid.price)) or _gate(bid, moves, view)
    if isinstance(verdict, Consent):
        price = verdict.terms.price
        key = "no_need" if price < bid.price else "confirm" if price == ours else "accept"
        return Act(Line(key), "the offer meets my price", verdict)
    # A buyer who offers all that we ask gives us no reason to ask less.
    meets_ours = ours is not None and ours <= bid.price
    at_our_price = Terms(bundle, ours if ours and meets_ours else quote.price)
    rivals = view.rival.price_for(bundle)
    if moves.audience is Audience.RIVAL:
        fits = bid.price <= min(view.budget_left, ours or bid.price)
        return Act(
            Line("step_in"),
            "I would take the price that the rival was offered",
            Terms(bundle, bid.price) if fits else at_our_price,
        )
    if meets_ours:
        return Act(Line("check"), f"no sale yet, as {verdict.reason}", at_our_price)
    if rivals is not None and quote.price < rivals <= bid.price:
        return Act(Line("undercut"), quote.reason, at_our_price)
    return Act(Line("meet"), f"the price suits me, but {verdict.reason}", Terms(bundle, bid.price))


def _gate(move: Yes | Bid, moves: Moves, view: RoundView) -> Consent | Doubt:
    return ask_consent(move, view.bundle, moves.before, view.deals.under_way(view.buyer), view.context)


def _is_derisory_again(quote: SafeQuote, view: RoundView) -> bool:
    bids = view.context.bids_for(view.bundle)
    return len(bids) > 1 and max(bids[-2:]) < quote.price * DERISORY_SHARE


def _offer_line(
    move: Bid | Request | Pushback,
    moves: Moves,
    price: Decimal,
    ours: Decimal | None,
    beats_rival: bool,
    view: RoundView,
) -> Line:
    topics, basket = {talk.topic for talk in moves.talk}, view.conversation.basket
    if beats_rival and (ours is None or moves.audience is not Audience.US):
        return Line("already_lower" if price == ours else "undercut")
    if moves.audience is Audience.RIVAL:
        return Line("step_in")
    if "free" in topics and ours is None:
        return Line("not_free")
    if ours is None and isinstance(move, Bid):
        return Line("first_counter")
    has_new_bakes = basket.bakes and basket.bakes != moves.before.basket.bakes
    if ours is None and has_new_bakes and basket.is_by_the_recipe(view.stock):
        return Line("recipe_quote", {"bakes": view.voice.bakes(basket.bakes)})
    if ours is None and "not_stocked" in topics:
        return Line("rest")
    if ours is None and isinstance(move, Request) and move.edited:
        return Line("revised")
    if ours is None:
        return Line("plain_quote" if moves.talk else "quote")
    if price < ours:
        return _concession(move, ours, price, view)
    return Line("restate" if isinstance(move, Request) else "already_lower" if beats_rival else "hold")


def _concession(move: Bid | Request | Pushback, ours: Decimal, price: Decimal, view: RoundView) -> Line:
    """With a reason that is true, and words that fit its size."""
    if isinstance(move, Bid) and move.splits:
        return Line("part_way")
    rivals = view.rival.price_for(view.bundle)
    earlier = view.context.bids_for(view.bundle)[:-1]
    reasons = {
        "for_rival": rivals is not None and price < rivals <= ours,
        "for_budget": price <= view.budget_left < ours,
        "for_raise": isinstance(move, Bid) and earlier and move.price > max(earlier),
        "for_bid": isinstance(move, Bid) and not earlier,
        "for_time": view.memory.time_used(view.now) > _LATE,
    }
    why = next((reason for reason, holds in reasons.items() if holds), "for_custom")
    step = next((size for share, size in _STEPS.items() if 1 - price / ours < share), "big_step")
    return Line("counter" if isinstance(move, Bid) else "concede", {"why": Line(why), "step": Line(step)})


def _with_notes(act: Act, move: Bid | Request | Pushback, price: Decimal, view: RoundView) -> Act:
    context = view.context
    named = (context.rival.latest, *context.quotes, *context.lots, *context.bids)
    heard = [terms.price for terms in named if terms]
    if context.rival.latest and context.standing:
        heard.append(abs(context.standing.price - context.rival.latest.price))  # "She is $3 under you."
    if isinstance(move, Pushback) and move.claimed and all(abs(move.claimed - each) > 1 for each in heard):
        act = act.led_by(Line("unheard_claim"))
    return act.followed_by(Line("over_budget")) if price > view.budget_left else act


def answer_yes(yes: Yes, moves: Moves, view: RoundView, must_answer: bool) -> Act | None:
    standing, before = view.context.standing, moves.before
    if moves.audience is Audience.RIVAL:
        return Act(Line("stand_aside"), "the buyer chose the rival") if must_answer else None
    in_flight = view.bundle in view.context.unconfirmed if view.bundle else view.context.unconfirmed
    if in_flight and not view.conversation.another:
        return _IN_FLIGHT if must_answer else None
    if standing is None or standing.bundle != view.bundle:
        return _accepts_nothing(view) if must_answer else None
    verdict = _gate(yes, moves, view)
    if isinstance(verdict, Consent):
        return Act(Line("confirm"), "the buyer accepted my standing offer", verdict)
    if not verdict.whose or moves.audience is Audience.US:
        return Act(Line("check"), f"no sale yet, as {verdict.reason}", standing, waiting=Verdict(yes.price))
    rival = view.rival
    names_rivals_price = rival.offer is not None and yes.price == rival.offer.price != standing.price
    asked_before = isinstance(before.waiting, Verdict) and before.waiting.asked_whose and not yes.answer
    stale = before.offer_turn < rival.offer_turn
    if (names_rivals_price or stale or rival.offer is None or asked_before) and not must_answer:
        return None
    return Act(Line("whose"), verdict.reason, standing, waiting=Verdict(asked_whose=True))


def _accepts_nothing(view: RoundView) -> Act:
    reason = "no offer of mine was standing"
    if standing := view.context.standing:
        return Act(Line("check"), "my offer for the latest order never arrived", standing)
    if view.bundle and (quote := view.quote(view.bundle)):
        return Act(Line("check"), reason, Terms(view.bundle, quote.price))
    for dropped in view.conversation.earlier[-1:]:
        if view.own_price(dropped.bundle(view.stock)):
            return advice.offer("check", dropped, view)
    last = view.deals.sales[-1:]
    just_sold = any(sale.terms.bundle == view.conversation.bought.bundle(view.stock) for sale in last)
    return Act(Line("already_sold" if just_sold else "nothing_standing"), reason)


def better_offer(moves: Moves, view: RoundView) -> Act | None:
    """The rival may name a price in answer to words that asked us nothing."""
    rival, is_leaving = view.rival, any(talk.topic == "farewell" for talk in moves.talk)
    if rival.offer is None or rival.offer_turn != view.memory.turn_number or is_leaving:
        return None
    quote = view.quote(rival.offer.bundle)
    if quote is None or quote.price >= rival.offer.price:
        return None
    key = "already_lower" if quote.price == view.own_price(rival.offer.bundle) else "undercut"
    return advice.quoted(Line(key), rival.offer.bundle, quote, view)


def answer_short_budget(move: ShortBudget, view: RoundView) -> Act:
    """When our count was too high, we don't know what is left."""
    news, terms = Act(Line("short_budget"), "the orchestrator found the budget too short"), move.terms
    if move.counted > terms.price:
        return replace(news, after=(Line("ask_budget"),), waiting=Purse())
    smaller = view.shrink(terms, move.counted)
    if move.counted == terms.price and terms.price - CENT >= lowest_price(view.stock.cost_of(terms.bundle)):
        smaller = Terms(terms.bundle, terms.price - CENT)
    return Act(Line("smaller"), news.reason, smaller, before=(news.main,)) if smaller else news
