"""What to buy next: tips beside an offer, and offers that fit a sum of money."""

from dataclasses import replace
from decimal import Decimal

from agent.seller.acts import Act, Line
from agent.seller.basket import Bake, Basket, Goods, combined
from agent.seller.conversation import Purse, Terms
from agent.seller.moves import MAX_AMOUNT
from agent.seller.pricing import Desk
from agent.seller.recipes import Recipe
from agent.seller.safety import SafeQuote

_MOST_LOTS = 2  # between one purchase and the next: more would be nagging
DECLINED = Act(Line("decline"), "the strategy declined")


def best_recipe(desk: Desk) -> Recipe | None:
    """The one that is worth most to a buyer for what it takes."""

    def outlay(recipe: Recipe) -> Decimal:
        return desk.stock.cost_of(recipe.bundle(1)) / sum(recipe.worth or (1,))

    welcome = [each for each in desk.stock.recipes.values() if each.name not in desk.conversation.unwelcome]
    return min(welcome or desk.stock.recipes.values(), key=outlay, default=None)


def lacking(goods: Goods, desk: Desk, bakes: tuple[Bake, ...] = ()) -> tuple[Bake, Goods] | None:
    """What `goods` lack for the bake asked about, or else for the one that they come nearest to."""
    stock = desk.stock
    wanted = bakes or [Bake(name, max(1, supported(recipe, goods))) for name, recipe in stock.recipes.items()]
    gaps = [(bake, combined(stock.recipes[bake.recipe].bundle(bake.count), goods, -1)) for bake in wanted]
    meant = {bake.recipe for bake in desk.conversation.purpose}

    def distance(gap: tuple[Bake, Goods]) -> tuple[bool, bool, int, int]:
        unused = len(goods.keys() - stock.recipes[gap[0].recipe].ingredients.keys())
        return bool(gap[1]), gap[0].recipe not in meant, len(gap[1]) + unused, len(gap[1])

    return min(gaps, key=distance, default=None)


def supported(recipe: Recipe, goods: Goods) -> int:
    """How many the goods at hand would go round, were the absent ones there."""
    counts = (int(goods[good] // need) for good, need in recipe.ingredients.items() if good in goods)
    return min(filter(None, counts), default=0)


def _tip(
    basket: Basket, desk: Desk, most_lacking: int, unwelcome: tuple[str, ...]
) -> tuple[Line, Basket] | None:
    """A flavouring for what this basket makes, or else the ingredients that it lacks."""
    stock, bundle = desk.stock, basket.bundle(desk.stock)
    goods = combined(desk.conversation.pantry, bundle)
    if not (found := lacking(goods, desk, tuple(replace(bake, flavour=None) for bake in basket.bakes[:1]))):
        return None
    bake, gap = found
    recipe = stock.recipes[bake.recipe]
    if (
        not recipe.ingredients.keys() & (bundle or goods).keys()
        or len(gap) > most_lacking
        or gap.keys() & bundle.keys()
    ):
        return None
    if not gap and not recipe.flavourings.keys() & goods.keys():
        flavours = [good for good in recipe.flavourings if good in stock.costs and good not in unwelcome]
        told = (
            any(good in desk.conversation.told for good in recipe.flavourings)
            and unwelcome != desk.conversation.unwelcome
        )
        gap = {flavours[0]: bake.need(flavours[0], stock)} if flavours and not told else {}
    if not gap or gap.keys() & set(unwelcome):
        return None
    slots = {"good": desk.voice.in_general(gap), "bake": f"a {recipe.singular}"}
    return Line(
        "lacks_ingredient" if gap.keys() & recipe.ingredients.keys() else "flavouring", slots
    ), Basket((), gap)


def quoted(line: Line, bundle: Goods, quote: SafeQuote, desk: Desk) -> Act:
    """An offer with what the strategy adds to it. Another lot is named only beside a new price."""
    act, lot = Act(line, quote.reason, Terms(bundle, quote.price)), quote.lot
    welcome = len(desk.conversation.lots) < _MOST_LOTS and quote.price != desk.own_price(bundle)
    if lot and welcome and lot.price <= desk.budget_left:
        grows = not combined(bundle, lot.bundle, -1)
        key = "extra_instead" if grows and lot.price == desk.own_price(bundle) else "other_lot"
        slots = {"list": desk.voice.goods(lot.bundle), "sum": desk.voice.money(lot.price)}
        act = replace(act.followed_by(Line(key, slots)), lot=lot)
        act = act if desk.conversation.lots else act.followed_by(Line("how_to_choose"))
    return act.followed_by(Line("own_words", {"words": quote.say})) if quote.say else act


def with_tip(act: Act, desk: Desk) -> Act:
    conversation = desk.conversation
    tip = _tip(conversation.basket, desk, 1, (*conversation.unwelcome, *conversation.told))
    return replace(act, after=(*act.after, tip[0]), idea=tip[1]) if tip else act


def after_sale(act: Act, desk: Desk) -> Act:
    conversation = desk.conversation
    if act.after or desk.budget_left < 1:
        return act
    tip = _tip(conversation.basket, desk, 3, (*conversation.unwelcome, *conversation.told))
    if tip:
        return replace(act, after=(tip[0],), idea=tip[1])
    recipe = best_recipe(desk)
    if (
        recipe is None
        or recipe.name in conversation.told
        or not desk.leaves_room(desk.stock.cost_of(recipe.bundle(3)))
    ):
        return act
    return replace(
        act, after=(Line("next_bake", {"bake": recipe.plural}),), idea=Basket((Bake(recipe.name),))
    )


def advise(money: Decimal | None, desk: Desk) -> Act:
    """The order with what it lacks, or what the pantry lacks, or the best bake for the money."""
    basket, conversation = desk.conversation.basket, desk.conversation
    tip = _tip(basket, desk, 3, conversation.unwelcome) if money is None else None
    ours = desk.own_price(desk.bundle)
    if tip and (ours is None or desk.leaves_room(ours)):
        return offer("with_tip" if basket else "plain_quote", basket.joined(tip[1]), desk).led_by(tip[0])
    if basket and money is None:
        return offer("basket_full" if tip else "basket_fine", basket, desk)
    if (recipe := best_recipe(desk)) is None:
        return Act(Line("catalogue"), "I know no recipe for these goods")
    lot = Basket((Bake(recipe.name),))
    spends_the_rest = conversation.pantry and desk.stock.budget is not None
    act = fill(lot, money, desk) if money or spends_the_rest else offer("recipe_quote", lot, desk)
    return act.led_by(Line("best_value", {"bake": recipe.plural})) if act.terms else act


def offer(key: str, basket: Basket, desk: Desk) -> Act:
    bundle = basket.bundle(desk.stock)
    if (quote := desk.quote(bundle)) is None:
        return DECLINED
    line = Line(key, {"bakes": desk.voice.bakes(basket.bakes)})
    return Act(line, quote.reason, Terms(bundle, desk.own_price(bundle) or quote.price), basket=basket)


def fill(lot: Basket, money: Decimal | None, desk: Desk) -> Act:
    """Offers a lot as many times over as the money buys, or once."""
    if not money and desk.stock.budget is None:
        return Act(Line("ask_budget"), "I do not know the budget", waiting=Purse())
    if not lot:
        return advise(money or desk.budget_left, desk)
    money, bundle = min(money or desk.budget_left, desk.budget_left), lot.bundle(desk.stock)
    if (one := desk.quote(bundle)) is None:
        return DECLINED
    count = max(1, int(min(money // one.price, MAX_AMOUNT // max(bundle.values()))))
    return within(lot.scaled(Decimal(count), desk.stock), money, desk)


def within(basket: Basket, money: Decimal, desk: Desk) -> Act:
    """A budget that the buyer only claims moves us no more than an offer of that sum would."""
    act = offer("recipe_quote" if basket.bakes else "plain_quote", basket, desk)
    if not isinstance(act.terms, Terms) or act.terms.price <= money:
        return act
    bundle = act.terms.bundle
    if (quote := desk.quote(bundle, money)) is None:
        return DECLINED
    terms = Terms(bundle, quote.price)
    if fitted := terms if quote.price <= money else desk.shrink(terms, money):
        return Act(Line("smaller"), "fitted to the stated budget", fitted, basket=basket)
    return Act(Line("plain_quote"), quote.reason, terms, after=(Line("over_budget"),), basket=basket)
