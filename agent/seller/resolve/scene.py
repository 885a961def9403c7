"""The conversation as the reader is shown it, and the reader's orders as baskets."""

from decimal import Decimal

from agent.seller.basket import Bake, Basket, combined
from agent.seller.conversation import Amounts, Choice, Clarity, Conversation, Guess, Purse, Verdict
from agent.seller.moves import Context
from agent.seller.protocol import Stock
from nlu.scene import Order, Question, Recipe, Scene, Source, Thing

_QUESTIONS = {Choice: Question.NUMBER, Purse: Question.BUDGET, Clarity: Question.CHANGE}


def open_basket(conversation: Conversation, context: Context) -> Basket:
    """An offer of ours that the buyer never asked for is an open order too."""
    if conversation.basket or context.standing is None or isinstance(conversation.waiting, Amounts):
        return conversation.basket
    return conversation.basket_for(context.standing.bundle, context.stock)


def order_of(basket: Basket, stock: Stock) -> Order:
    made = Basket(basket.bakes).as_asked(stock)
    order = {Thing(bake.recipe, True, bake.flavour): Decimal(bake.count) for bake in basket.bakes}
    order |= {Thing(good): amount for good, amount in basket.extras.items()}
    return order | {Thing(good): -made[good] for good in basket.left_out if good in made}


def basket_of(order: Order, scene: Scene) -> Basket:
    bakes = tuple(Bake(thing.name, int(count), thing.flavour) for thing, count in order.items() if thing.dish)
    goods, totals = {thing.name: n for thing, n in order.items() if not thing.dish}, scene.totals(order)
    extras = {good: amount for good, amount in goods.items() if good in totals}
    return Basket(bakes, extras, tuple(good for good in goods if good not in totals)) if totals else Basket()


def recipes_of(stock: Stock) -> dict[str, Recipe]:
    return {
        name: Recipe(
            recipe.names,
            recipe.ingredients,
            {good: limits.most for good, limits in recipe.flavourings.items() if good in stock.costs},
            recipe.measure,
            {good: limits.least for good, limits in recipe.flavourings.items()},
        )
        for name, recipe in stock.recipes.items()
    }


def _last_line(conversation: Conversation) -> tuple[Question | None, str, tuple[str, ...]]:
    """What we have just asked, or else the topic that we answered on, and the things that it was about."""
    match conversation.waiting:
        case Amounts(goods=goods, enquiry=False):
            return Question.AMOUNT, "", goods
        case Amounts(goods=goods) if not conversation.topic:
            return None, "price", goods
        case Verdict(asked_whose=True):
            return Question.WHOSE, "", ()
        case Choice() | Purse() | Clarity() as waiting:
            return _QUESTIONS[type(waiting)], "", ()
    about = conversation.focus or tuple(dict.fromkeys(bake.recipe for bake in conversation.purpose))
    buys_piecemeal = conversation.bought and not (conversation.basket or conversation.bought.bakes)
    if buys_piecemeal and conversation.purpose and not conversation.topic:
        return None, "recipe", (conversation.purpose[0].recipe,)  # for "now the flour for those cakes"
    return None, conversation.topic, about if conversation.topic else ()


def _last_number(conversation: Conversation, said: str, about: tuple[str, ...]) -> Decimal | None:
    """The one that we asked about, or how many of a dish we have just given the needs of."""
    if isinstance(conversation.waiting, Choice | Clarity):
        return conversation.waiting.number
    counts = {(bake.recipe,): bake.count for bake in conversation.purpose if bake.count > 1}
    return Decimal(counts[about]) if said == "recipe" and about in counts else None


def scene_of(conversation: Conversation, context: Context, listener: str) -> Scene:
    stock, waiting, rivals = context.stock, conversation.waiting, context.rival.offer
    basket, bought = open_basket(conversation, context), conversation.bought
    tip = conversation.idea if basket else conversation.queued or conversation.idea
    past = conversation.earlier
    if basket and basket.bundle(stock) in context.unconfirmed:
        # To the buyer it is bought already, although they have yet to see what we said with the sale.
        # A yes can then only be about that sale, so no other order is in view.
        basket, bought, tip, past = Basket(), basket, Basket(), ()
    if not basket and isinstance(waiting, Amounts) and not waiting.enquiry:
        basket = conversation.queued
    earlier = [each for each in past if each != basket]
    lot = next((each for each in reversed(conversation.lots) if each.bundle != basket.bundle(stock)), None)
    first = earlier[0] if earlier and earlier[0] != earlier[-1] else None
    if not (basket or first or context.unconfirmed):
        first = Basket((), combined(conversation.pantry, bought.bundle(stock), -1))
    baskets = {
        Source.ORDER: basket,
        Source.LOT: lot and conversation.basket_for(lot.bundle, stock),
        Source.BEFORE: earlier[-1] if earlier else None,
        Source.FIRST: first,
        Source.BOUGHT: bought,
        Source.RIVAL: rivals and conversation.basket_for(rivals.bundle, stock),
        Source.TIP: tip,
        Source.GUESS: waiting.basket if isinstance(waiting, Guess) else None,
    }
    prices = {
        Source.ORDER: context.quoted(basket),
        Source.LOT: lot and lot.price,
        Source.RIVAL: rivals and rivals.price,
    }
    asked, said, about = _last_line(conversation)
    return Scene(
        recipes_of(stock),
        {source: order_of(each, stock) for source, each in baskets.items() if each},
        {source: price for source, price in prices.items() if price},
        context.bid(basket),
        asked,
        said,
        about,
        _last_number(conversation, said, about),
        listener,
    )
