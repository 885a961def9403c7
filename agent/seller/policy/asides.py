"""What may be said beyond the answer: warnings, which always are, and asides, of which one is at most."""

from collections.abc import Iterator
from dataclasses import replace

from agent.seller.acts import Act, Line
from agent.seller.basket import Bake, Basket, combined, fullest
from agent.seller.conversation import Amounts, Terms
from agent.seller.moves import Audience, Bid, Moves, Pushback, Request, ShortBudget
from agent.seller.policy import advice, baking
from agent.seller.round_view import RoundView

_LOST_AFTER = 4  # turns since our offer
_SIGNS_OF_BEING_LOST = {"", "no_answer", "novice"}
_NO_TIME_FOR_A_LOT = {"novice", "occasion", "misunderstood"}
_MOST_LOTS = 2  # between one purchase and the next: more would be nagging
# Lines after which there is nothing to add.
_LAST_WORDS = (
    "farewell", "stand_aside", "stall", "decline", "thanks", "short_budget", "awaiting_confirmation",
    "not_you", "rules", "how_to_buy", "validity", "all_need",
)  # fmt: skip


def with_warnings(act: Act, moves: Moves, view: RoundView) -> Act:
    conversation, waiting = view.conversation, view.conversation.waiting
    if isinstance(offer := act.terms, Terms) and not act.refuses:
        unsafe = [good for good in conversation.shared.cannot_have if good in offer.bundle]
        if unsafe and "has_unwanted" not in conversation.told:
            warning = Line("has_unwanted", {"good": view.voice.in_general(unsafe)})
            act = replace(act.followed_by(warning), told=(*act.told, warning.key))
        if _rounds_up(offer, moves, view):
            act = act.led_by(Line("rounded_up"))
    if conversation.owed_budget_news and not (isinstance(moves.business, ShortBudget) or view.selling):
        act = act.led_by(Line("short_budget"))
    if isinstance(waiting, Amounts) and not (waiting.enquiry or hands_over(act, view)):
        return act.followed_by(view.voice.amounts_line("still_need_amounts", waiting.goods))
    return act


def hands_over(act: Act, view: RoundView) -> bool:
    return bool(act.terms or act.waiting or view.voice.asks(act.lines[-1]))


def _rounds_up(offer: Terms, moves: Moves, view: RoundView) -> bool:
    """Whether an offer has more of a good than was asked for, and the buyer has yet to be told why."""
    bundle = view.bundle
    asked, earlier = view.conversation.basket.as_asked(view.stock), moves.before.basket.as_asked(view.stock)

    def was_told(good: str) -> bool:
        quoted = any(quote.bundle.get(good) == bundle[good] for quote in view.context.quotes)
        return quoted and earlier.get(good) == asked[good]

    return offer.bundle == bundle and any(
        asked[good] < bundle[good] and not was_told(good) for good in bundle
    )


def candidates(act: Act, lot: Terms | None, moves: Moves, view: RoundView) -> Iterator[Act]:
    """The best first. `lot` is the strategy's other one."""
    if lot and isinstance(act.terms, Terms) and _lot_helps(lot, moves, view):
        yield Act(_lot_line(lot, act.terms, view), "", lot=lot, told=("lot",))
    if act.idea or view.voice.asks(act.lines[-1]):
        return
    if view.selling:
        yield from _recollections(view)
        yield from _next_purchases(view) if not act.after else ()
    elif isinstance(act.terms, Terms):
        yield from _beside_an_offer(act, act.terms, moves, view)
    elif act.main.key == "farewell" and view.pantry:
        yield from _for_the_person(view)
    elif not (act.refuses or act.lines[-1].key in _LAST_WORDS or any(talk.reply for talk in moves.talk)):
        yield from _back_to_business(moves, view)


def _lot_helps(lot: Terms, moves: Moves, view: RoundView) -> bool:
    """In return for a better price, or unasked until the buyer has once passed it over."""
    conversation, move = view.conversation, moves.business
    topics = {talk.topic for talk in moves.talk}
    if lot.price > view.budget_left or not lot.bundle.keys().isdisjoint(conversation.shared.cannot_have):
        return False
    if "bulk" in topics:
        return True
    knows_their_mind = conversation.shared.person or conversation.shared.wants_little
    if len(conversation.lots) >= _MOST_LOTS or topics & _NO_TIME_FOR_A_LOT or knows_their_mind:
        return False
    return isinstance(move, Bid | Pushback) or "lot" not in conversation.told or bool(view.rival.offer)


def _lot_line(lot: Terms, offer: Terms, view: RoundView) -> Line:
    slots = {"list": view.voice.goods(lot.bundle), "sum": view.voice.money(lot.price)}
    if not combined(view.bundle, lot.bundle, -1) and lot.price == view.own_price(view.bundle):
        return Line("extra_instead", slots)
    bakes, fewer = fullest(lot.bundle, view.stock), fullest(offer.bundle, view.stock)
    many, few = (sum(bake.count for bake in each) for each in (bakes, fewer))
    cheaper = lot.price * view.stock.cost_of(offer.bundle) < offer.price * view.stock.cost_of(lot.bundle)
    if many > few and cheaper:
        # The buyer checks "less for each" by the dish, whatever extras come with it.
        key = "bigger_lot" if lot.price * few < offer.price * many else "lot_with_extras"
        return Line(key, slots | {"bakes": view.voice.bakes(bakes)})
    return Line("other_lot", slots)


def _beside_an_offer(act: Act, offer: Terms, moves: Moves, view: RoundView) -> Iterator[Act]:
    if moves.audience is Audience.RIVAL:
        return
    if act.main.key in ("counter", "concede") and len(view.context.quotes) > 1:
        yield Act(Line("close_now"), "")
    is_new = isinstance(moves.business, Request | Bid) and view.own_price(offer.bundle) is None
    if is_new and offer.bundle == view.bundle and view.leaves_room(offer.price):
        yield from _tips(view, most_lacking=1)


def _tips(view: RoundView, most_lacking: int) -> Iterator[Act]:
    conversation = view.conversation
    if tip := advice.tip(conversation.basket, view, most_lacking, conversation.told):
        yield Act(tip.line, "", idea=tip.goods)


def _next_purchases(view: RoundView) -> Iterator[Act]:
    """A tip, or what a list of goods comes to, or else a dish for a buyer who has none in mind."""
    conversation, has_money = view.conversation, view.budget_left >= 1
    if has_money:
        yield from _tips(view, most_lacking=3)
    makes, recipe = baking.bakes_from(view.pantry, view), advice.best_recipe(view)
    makes_more = makes and makes != baking.bakes_from(dict(conversation.pantry), view)
    if makes_more and not conversation.basket.bakes:
        yield Act(Line("have_enough", {"bakes": makes}), "")
    has_begun = any(each.ingredients.keys() & view.pantry.keys() for each in view.stock.recipes.values())
    is_news = recipe and not (has_begun or conversation.purpose or recipe.name in conversation.told)
    if recipe and is_news and view.leaves_room(view.stock.cost_of(recipe.bundle(3))):
        yield Act(Line("next_bake", {"bake": recipe.plural}), "", idea=Basket((Bake(recipe.name),)))


def _once(line: Line, view: RoundView) -> Iterator[Act]:
    if line.key not in view.conversation.told:
        yield Act(line, "", told=(line.key,))


def _for_the_person(view: RoundView) -> Iterator[Act]:
    if person := view.conversation.shared.person:
        yield from _once(Line("for_person", {"person": person}), view)


def _recollections(view: RoundView) -> Iterator[Act]:
    """What the buyer shared, brought up with a sale."""
    shared, voice = view.conversation.shared, view.voice
    if shared.cannot_have and view.pantry.keys().isdisjoint(shared.cannot_have):
        yield from _once(Line("kept_out", {"good": voice.in_general(shared.cannot_have)}), view)
    with_theirs = baking.bakes_from(view.with_own(view.pantry), view)
    if with_theirs != baking.bakes_from(view.pantry, view):
        yield from _once(
            Line("with_yours", {"good": voice.in_general(shared.at_home), "bakes": with_theirs}), view
        )
    yield from _for_the_person(view)


def _back_to_business(moves: Moves, view: RoundView) -> Iterator[Act]:
    turns_since = view.memory.turn_number - view.conversation.offer_turn
    seems_lost = turns_since == _LOST_AFTER or any(talk.topic in _SIGNS_OF_BEING_LOST for talk in moves.talk)
    if view.context.standing and seems_lost:
        yield Act(Line("offer_stands"), "")
    elif not (view.context.standing or view.pantry):
        yield Act(Line("invite"), "")
