"""What to buy next: tips beside an offer, and offers that fit a sum of money."""

from dataclasses import replace
from decimal import Decimal
from typing import NamedTuple

from agent.seller.acts import Act, Line
from agent.seller.basket import Bake, Basket, Goods, combined
from agent.seller.conversation import Purse, Terms
from agent.seller.moves import MAX_AMOUNT
from agent.seller.recipes import Recipe
from agent.seller.round_view import RoundView
from agent.seller.safety import SafeQuote

DECLINED = Act(Line("decline"), "the strategy declined")


class Tip(NamedTuple):
    line: Line
    goods: Basket


def best_recipe(view: RoundView) -> Recipe | None:
    """Of those that the buyer can have, the one that is worth most for what they must buy."""
    conversation = view.conversation

    def drawbacks(recipe: Recipe) -> tuple[bool, Decimal]:
        to_buy = Basket((Bake(recipe.name),), left_out=tuple(conversation.shared.at_home))
        outlay = view.stock.cost_of(to_buy.bundle(view.stock)) / sum(recipe.worth or (1,))
        return recipe.name in conversation.unwelcome, outlay

    recipes = view.stock.recipes.values()
    safe = (each for each in recipes if each.ingredients.keys().isdisjoint(conversation.shared.cannot_have))
    return min(safe, key=drawbacks, default=None)


def no_recipe_suits(view: RoundView) -> Act:
    recipes, cannot_have = view.stock.recipes.values(), view.conversation.shared.cannot_have
    if needed := [good for good in cannot_have if any(good in recipe.ingredients for recipe in recipes)]:
        goods = view.voice.in_general(needed, "or")
        return Act(Line("all_need", {"good": goods}), "each recipe has something that the buyer cannot have")
    return Act(Line("catalogue"), "I know no recipe for these goods")


def lacking(goods: Goods, view: RoundView, bakes: tuple[Bake, ...] = ()) -> tuple[Bake, Goods] | None:
    """What `goods` and those at home lack for the bake asked about, or else for the nearest one."""
    stock, at_hand = view.stock, view.with_own(goods)
    wanted = bakes or [Bake(name, max(1, supported(recipe, goods))) for name, recipe in stock.recipes.items()]
    gaps = [(bake, combined(stock.recipes[bake.recipe].bundle(bake.count), at_hand, -1)) for bake in wanted]
    meant = {bake.recipe for bake in view.conversation.purpose}

    def distance(gap: tuple[Bake, Goods]) -> tuple[bool, bool, int, int]:
        unused = len(goods.keys() - stock.recipes[gap[0].recipe].ingredients.keys())
        return bool(gap[1]), gap[0].recipe not in meant, len(gap[1]) + unused, len(gap[1])

    return min(gaps, key=distance, default=None)


def supported(recipe: Recipe, goods: Goods) -> int:
    """How many the goods at hand would go round, were the absent ones there."""
    counts = (int(goods[good] // need) for good, need in recipe.ingredients.items() if good in goods)
    return min(filter(None, counts), default=0)


def tip(basket: Basket, view: RoundView, most_lacking: int, told: tuple[str, ...] = ()) -> Tip | None:
    """A flavouring for what this basket makes, or else the ingredients that it lacks, but none `told`."""
    stock, bundle, conversation = view.stock, basket.bundle(view.stock), view.conversation
    goods, unwelcome = combined(conversation.pantry, bundle), {*conversation.unwelcome, *told}
    if not (found := lacking(goods, view, tuple(replace(bake, flavour=None) for bake in basket.bakes[:1]))):
        return None
    bake, gap = found
    recipe = stock.recipes[bake.recipe]
    is_for_it = recipe.ingredients.keys() & (bundle or goods).keys()
    if not is_for_it or len(gap) > most_lacking or gap.keys() & bundle.keys():
        return None
    if not gap and recipe.flavourings.keys().isdisjoint((*goods, *conversation.shared.at_home, *told)):
        flavours = [good for good in recipe.flavourings if good in stock.costs and good not in unwelcome]
        gap = {good: bake.need(good, stock) for good in flavours[:1]}
    if not gap or gap.keys() & unwelcome:
        return None
    key = "lacks_ingredient" if gap.keys() & recipe.ingredients.keys() else "flavouring"
    slots = {"good": view.voice.in_general(gap), "bake": view.voice.bakes((Bake(recipe.name),))}
    return Tip(Line(key, slots), Basket((), gap))


def quoted(line: Line, bundle: Goods, quote: SafeQuote, view: RoundView) -> Act:
    """An offer with what the strategy adds to it. Another lot may be named only beside a new price."""
    lot = quote.lot if quote.price != view.own_price(bundle) else None
    act = Act(line, quote.reason, Terms(bundle, quote.price), lot=lot)
    return act.followed_by(Line("own_words", {"words": quote.say})) if quote.say else act


def advise(money: Decimal | None, view: RoundView, may_add: bool = True) -> Act:
    """The order with what it lacks, or what the pantry lacks, or the best bake for the money."""
    basket, conversation = view.conversation.basket, view.conversation
    if (recipe := best_recipe(view)) is None and (view.stock.recipes or not basket):
        return no_recipe_suits(view)
    found = tip(basket, view, 3) if money is None else None
    ours = view.own_price(view.bundle)
    if found and (ours is None or view.leaves_room(ours)):
        if basket and (found.line.key == "flavouring" or not may_add):  # The order grows only if they say so.
            return replace(offer("restate", basket, view), idea=found.goods).followed_by(found.line)
        return offer("with_tip" if basket else "plain_quote", basket.joined(found.goods), view).led_by(
            found.line
        )
    if recipe is None or (basket and money is None):
        return offer("basket_full" if found else "basket_fine", basket, view)
    lot = Basket((Bake(recipe.name),), left_out=tuple(conversation.shared.at_home))
    lot = lot if lot.bundle(view.stock) else replace(lot, left_out=())
    spends_the_rest = conversation.pantry and view.stock.budget is not None
    act = fill(lot, money, view) if money or spends_the_rest else offer("recipe_quote", lot, view)
    falls_short = act.main.key == "smaller" or Line("over_budget") in act.after
    if falls_short and conversation.pantry and (extra := tip(Basket(), view, 3)):
        # Too little is left for a dish, but it may finish or flavour one.
        return within(extra.goods, min(money or view.budget_left, view.budget_left), view).led_by(extra.line)
    return act.led_by(Line("best_value", {"bake": recipe.plural})) if act.terms else act


def offer(key: str, basket: Basket, view: RoundView) -> Act:
    bundle = basket.bundle(view.stock)
    if (quote := view.quote(bundle)) is None:
        return DECLINED
    line = Line(key, {"bakes": view.voice.bakes(basket.bakes)})
    return Act(line, quote.reason, Terms(bundle, view.own_price(bundle) or quote.price), basket=basket)


def fill(lot: Basket, money: Decimal | None, view: RoundView) -> Act:
    """Offers a lot as many times over as the money buys, or once."""
    if not money and view.stock.budget is None:
        return Act(Line("ask_budget"), "I do not know the budget", waiting=Purse())
    if not lot:
        return advise(money or view.budget_left, view)
    money, bundle = min(money or view.budget_left, view.budget_left), lot.bundle(view.stock)
    if (one := view.quote(bundle)) is None:
        return DECLINED
    count = max(1, int(min(money // one.price, MAX_AMOUNT // max(bundle.values()))))
    return within(lot.scaled(Decimal(count), view.stock), money, view)


def within(basket: Basket, money: Decimal, view: RoundView) -> Act:
    """A budget that the buyer only claims moves us no more than an offer of that sum would."""
    act = offer("recipe_quote" if basket.bakes else "plain_quote", basket, view)
    if not isinstance(act.terms, Terms) or act.terms.price <= money:
        return act
    bundle = act.terms.bundle
    if (quote := view.quote(bundle, money)) is None:
        return DECLINED
    terms = Terms(bundle, quote.price)
    if fitted := terms if quote.price <= money else view.shrink(terms, money):
        return Act(Line("smaller"), "fitted to the stated budget", fitted, basket=basket)
    return Act(Line("plain_quote"), quote.reason, terms, after=(Line("over_budget"),), basket=basket)
