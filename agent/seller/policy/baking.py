"""Answers about baking: recipes, flavourings, and what an order holds and makes."""

from dataclasses import replace
from decimal import Decimal

from agent.seller import phrasing
from agent.seller.acts import Act, Line
from agent.seller.basket import Bake, Basket, Goods, combined
from agent.seller.conversation import Amounts
from agent.seller.moves import Talk
from agent.seller.policy import advice
from agent.seller.pricing import Desk


def bakes_from(goods: dict[str, Decimal], desk: Desk) -> str:
    counts = {name: recipe.count_from(goods) for name, recipe in desk.stock.recipes.items()}
    return phrasing.join((desk.voice.bakes((Bake(name, n),), True) for name, n in counts.items() if n), "or")


def enough(talk: Talk, desk: Desk) -> Act | Line:
    """What the quote makes, or the purchases, or both, and what they lack."""
    quoted = {} if desk.selling else desk.bundle
    if talk.goods and quoted and not talk.bakes:
        return included(talk, desk)
    owned = talk.given or ({} if talk.topic == "yield" and quoted else desk.pantry)
    both = talk.topic == "complete" or talk.bakes
    goods = combined(owned, quoted if both or not owned else {})
    if not goods:
        return _from_nothing(talk, desk)
    meant = talk.bakes or (desk.conversation.purpose if talk.topic == "complete" else ())
    if not (found := advice.lacking(goods, desk, meant)):
        return Line("no_answer")
    bake, gap = found
    makes = bakes_from(goods, desk)
    if not gap:
        return Line("can_bake" if owned else "enough", {"bakes": makes})
    slots = {
        "bake": desk.voice.bakes((bake,)),
        "good": desk.voice.in_general(gap),
        "lacking": desk.voice.goods(gap),
    }
    known = (Line("that_makes", {"bakes": makes}),) if makes else _goes_round(talk, bake, goods, gap, desk)
    if desk.may_offer and quoted and talk.topic == "complete":
        return advice.offer("with_tip", desk.conversation.basket.joined(Basket((), gap)), desk)
    if desk.may_offer and not quoted:
        return advice.offer("plain_quote", Basket((), gap), desk).led_by(*known, Line("not_enough", slots))
    return Act(
        Line("still_lacks", slots), "the goods fall short of the recipe", before=known, idea=Basket((), gap)
    )


def _from_nothing(talk: Talk, desk: Desk) -> Act | Line:
    if talk.money and desk.may_offer:
        return advice.fill(Basket(talk.bakes[:1]), talk.money, desk)
    if talk.topic == "complete" and talk.bakes and desk.may_offer:
        return advice.offer("plain_quote", Basket(talk.bakes, left_out=desk.conversation.unwelcome), desk)
    nothing, told = Line("no_sales"), ingredients(talk, desk)
    return told.led_by(*[nothing] * (talk.topic == "can_bake")) if isinstance(told, Act) else nothing


def _goes_round(talk: Talk, bake: Bake, goods: Goods, gap: Goods, desk: Desk) -> tuple[Line, ...]:
    """How many bakes the ingredients at hand would do for, were the others there."""
    made = desk.stock.recipes[bake.recipe]
    named = {good: goods[good] for good in talk.goods or goods if good in goods.keys() & made.ingredients}
    if talk.topic != "yield" or not named or gap.keys() & named:
        return ()
    served = desk.voice.bakes((Bake(bake.recipe, advice.supported(made, named)),), True)
    return (Line("goes_round", {"good": desk.voice.in_general(named), "bakes": served}),)


def ingredients(talk: Talk, desk: Desk) -> Act | Line:
    stock, conversation = desk.stock, desk.conversation
    meant = conversation.purpose if talk.goods else ()
    if talk.goods and not (talk.bakes or meant) and desk.bundle.keys() >= {*talk.goods}:
        return included(talk, desk)
    bakes = talk.bakes or meant or tuple(Bake(name) for name in stock.recipes)
    if not talk.goods and isinstance(conversation.waiting, Amounts):
        talk = replace(talk, goods=conversation.waiting.goods)
    if not bakes:
        return Line("no_answer")
    if _names_a_flavouring(talk, desk):
        # "What does a chocolate cake need?" asks for the rest as well.
        flavours = flavourings(talk, desk)
        return (
            flavours.led_by(*_recipe_lines(talk.bakes[:1], desk)) if isinstance(flavours, Act) else flavours
        )
    if (
        len(talk.bakes) == 1
        and not talk.goods
        and desk.may_offer
        and not (conversation.basket or conversation.waiting)
    ):
        return advice.offer("recipe_quote", Basket(talk.bakes), desk)
    lines = _recipe_lines(bakes[:3], desk)
    idea = Basket(talk.bakes) if talk.bakes and not conversation.basket else None
    return Act(lines[0], "the recipe", before=_not_needed(talk, desk), after=tuple(lines[1:]), idea=idea)


def _recipe_lines(bakes: tuple[Bake, ...], desk: Desk) -> list[Line]:
    slots = ({"bake": desk.voice.bakes((b,)), "list": desk.voice.goods(b.goods(desk.stock))} for b in bakes)
    return [Line("recipe", each) for each in slots]


def flavourings(talk: Talk, desk: Desk) -> Act | Line:
    stock, pairs = desk.stock, []
    if talk.goods and not _names_a_flavouring(talk, desk):
        return ingredients(talk, desk)
    for name in [bake.recipe for bake in talk.bakes] or stock.recipes:
        recipe = stock.recipes[name]
        uses = [
            f"{limits.least} to {desk.voice.goods({good: Decimal(limits.most)})}"
            for good, limits in recipe.flavourings.items()
            if good in stock.units
        ]
        pairs += [f"{phrasing.join(uses, 'or')} for a {recipe.singular}"] * bool(uses)
    line = Line("flavourings", {"pairs": ", and ".join(pairs)}) if pairs else Line("no_answer")
    return Act(line, "the flavourings", before=_not_needed(talk, desk), after=_bonus(desk))


def _names_a_flavouring(talk: Talk, desk: Desk) -> bool:
    return any(good in recipe.flavourings for recipe in desk.stock.recipes.values() for good in talk.goods)


def _not_needed(talk: Talk, desk: Desk) -> tuple[Line, ...]:
    absent = [good for good in talk.goods if not any(bake.need(good, desk.stock) for bake in talk.bakes)]
    return (Line("not_needed", {"good": desk.voice.in_general(absent)}),) * bool(absent and talk.bakes)


def which_bake(_: Talk, desk: Desk) -> Act | Line:
    best = advice.best_recipe(desk)
    if best is None:
        return Line("catalogue")
    lines = worths(desk)
    idea = None if desk.conversation.basket else Basket((Bake(best.name),))
    return Act(Line("best_value", {"bake": best.plural}), "comparing the recipes", before=lines, idea=idea)


def included(talk: Talk, desk: Desk) -> Line:
    bundle = desk.bundle
    if not bundle:
        return Line("nothing_standing")
    absent = [good for good in talk.goods if good not in bundle]
    key = "not_included" if absent else "included" if talk.goods else "contents"
    return Line(key, {"good": desk.voice.in_general(absent), "list": desk.voice.goods(bundle)})


def worths(desk: Desk) -> tuple[Line, ...]:
    recipes = desk.stock.recipes.values()
    ranges = dict.fromkeys(recipe.worth for recipe in recipes if recipe.worth)
    names = {
        worth: phrasing.join((f"a {r.singular}" for r in recipes if r.worth == worth), "or")
        for worth in ranges
    }
    listed = phrasing.join(f"{name} is worth {low} to {high}" for (low, high), name in names.items())
    return (Line("worth", {"worths": listed}),) * bool(listed) + _bonus(desk)


def _bonus(desk: Desk) -> tuple[Line, ...]:
    ends = [end for recipe in desk.stock.recipes.values() for end in recipe.bonus or ()]
    return (Line("bonus", {"range": f"{min(ends)} to {max(ends)}"}),) if ends else ()
