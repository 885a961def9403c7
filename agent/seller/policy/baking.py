"""Answers about baking: recipes, flavourings, and what an order holds and makes."""

from collections.abc import Iterable
from dataclasses import replace
from decimal import Decimal

from agent.seller import phrasing
from agent.seller.acts import Act, Line
from agent.seller.basket import Bake, Basket, Goods, combined, fullest
from agent.seller.conversation import Amounts
from agent.seller.moves import Talk
from agent.seller.policy import advice
from agent.seller.pricing import Desk
from agent.seller.recipes import Range


def bakes_from(goods: Goods, desk: Desk) -> str:
    return desk.voice.bakes(fullest(goods, desk.stock), figures=True)


def enough(talk: Talk, desk: Desk) -> Act | Line:
    """What the quote makes, or the purchases, or both, and what they lack."""
    quoted = {} if desk.selling else desk.bundle
    if talk.goods and quoted and not talk.bakes and talk.topic != "yield":
        return included(talk, desk)
    if (
        talk.topic == "yield"
        and len(talk.goods) == 1
        and names_a_flavouring(talk, desk)
        and not desk.pantry.keys() - {*talk.goods}
    ):
        return flavourings(talk, desk)
    at_home = desk.conversation.shared.at_home
    if at_home.keys() >= talk.given.keys() and (makes := _makes(talk.given, talk.bakes, desk)):
        return Line("that_makes", {"bakes": makes})
    stated = {good: n for good, n in talk.given.items() if good not in {*quoted, *at_home}}
    owned = stated or ({} if talk.topic == "yield" and quoted else desk.pantry)
    goods = combined(owned, quoted if talk.topic == "complete" or talk.bakes or not owned else {})
    if not goods:
        return _from_nothing(talk, desk)
    meant = talk.bakes or (desk.conversation.purpose if talk.topic == "complete" else ())
    if not (found := advice.lacking(goods, desk, meant)):
        return Line("no_answer")
    bake, gap = found
    makes = _makes(desk.with_own(goods), talk.bakes, desk)
    if not gap:
        return Line(
            "that_makes" if not talk.yes_or_no else "can_bake" if owned else "enough", {"bakes": makes}
        )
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


def _makes(goods: Goods, asked: tuple[Bake, ...], desk: Desk) -> str:
    """As many as can be of the one dish that was asked about, or else the most in all."""
    if len(asked) == 1 and (count := desk.stock.recipes[asked[0].recipe].count_from(goods)):
        return desk.voice.bakes((replace(asked[0], count=count),), figures=True)
    return bakes_from(goods, desk)


def _from_nothing(talk: Talk, desk: Desk) -> Act | Line:
    if talk.money and desk.may_offer:
        return advice.fill(Basket(talk.bakes[:1]), talk.money, desk)
    at_home, best = tuple(desk.conversation.shared.at_home), advice.best_recipe(desk)
    bakes = talk.bakes or ((Bake(best.name),) if best and at_home else ())
    rest = Basket(bakes, left_out=at_home)
    if (talk.topic == "complete" or at_home) and rest.bundle(desk.stock) and desk.may_offer:
        return advice.offer("recipe_quote", rest, desk)
    nothing, told = Line("no_sales"), ingredients(talk, desk)
    if isinstance(told, Line):
        return nothing
    return told.led_by(nothing) if talk.topic == "can_bake" and not told.terms else told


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
    meant = conversation.purpose if talk.goods or conversation.basket.bakes else ()
    if talk.goods and not (talk.bakes or meant) and desk.bundle.keys() >= {*talk.goods}:
        return included(talk, desk)
    bakes = talk.bakes or meant or tuple(Bake(name) for name in stock.recipes)
    if not talk.goods and isinstance(conversation.waiting, Amounts):
        talk = replace(talk, goods=conversation.waiting.goods)
    if not bakes:
        return Line("no_answer")
    if names_a_flavouring(talk, desk):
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


def servings(talk: Talk, desk: Desk) -> Line:
    """With no dish named, it is the one in hand, or the one that comes in batches."""
    batches = (Bake(name) for name, recipe in desk.stock.recipes.items() if " of " in recipe.singular)
    for meant in (*talk.bakes, *desk.conversation.purpose, *batches, *map(Bake, desk.stock.recipes)):
        return replace(_recipe_lines((Bake(meant.recipe),), desk)[0], key="servings")
    return Line("no_answer")


def flavourings(talk: Talk, desk: Desk) -> Act | Line:
    """For the dish in hand and the flavouring asked about, and never one that the buyer cannot have."""
    if talk.goods and not names_a_flavouring(talk, desk):
        return ingredients(talk, desk)
    stock, conversation = desk.stock, desk.conversation
    allowed = [good for good in stock.units if good not in conversation.shared.cannot_have]
    asked = [good for good in talk.goods if good in allowed]
    meant = [bake.recipe for bake in talk.bakes or conversation.purpose]
    pairs = (
        _pairs(meant, asked, desk)
        or _pairs(meant if talk.bakes else (), allowed, desk)
        or _pairs(stock.recipes, asked, desk)
        or _pairs(meant or stock.recipes, allowed, desk)
    )
    if not pairs:
        return Line("no_answer")
    act = Act(Line("flavourings", {"pairs": pairs}), "the flavourings", before=_not_needed(talk, desk))
    extra = bonus(desk)
    return act.followed_by(extra) if extra and (talk.yes_or_no or desk.voice.is_fresh(extra)) else act


def bonus(desk: Desk) -> Line | None:
    ends = [end for recipe in desk.stock.recipes.values() for end in recipe.bonus or ()]
    return Line("bonus", {"range": f"{min(ends)} to {max(ends)}"}) if ends else None


def _pairs(recipes: Iterable[str], goods: list[str], desk: Desk) -> str:
    pairs = []
    for name in dict.fromkeys(recipes):
        uses = [
            f"{limits.least} to {desk.voice.goods({good: Decimal(limits.most)})}"
            for good, limits in desk.stock.recipes[name].flavourings.items()
            if good in goods
        ]
        if uses:
            pairs.append(f"{phrasing.join(uses, 'or')} for {desk.voice.bakes((Bake(name),))}")
    return ", and ".join(pairs)


def names_a_flavouring(talk: Talk, desk: Desk) -> bool:
    return any(good in recipe.flavourings for recipe in desk.stock.recipes.values() for good in talk.goods)


def _not_needed(talk: Talk, desk: Desk) -> tuple[Line, ...]:
    absent = [good for good in talk.goods if not any(bake.need(good, desk.stock) for bake in talk.bakes)]
    return (Line("not_needed", {"good": desk.voice.in_general(absent)}),) if absent and talk.bakes else ()


def which_bake(_: Talk, desk: Desk) -> Act:
    if (best := advice.best_recipe(desk)) is None:
        return advice.no_recipe_suits(desk)
    idea = None if desk.conversation.basket else Basket((Bake(best.name),))
    act = Act(Line("best_value", {"bake": best.plural}), "comparing the recipes", idea=idea)
    worth = worths(desk) if desk.may_offer else None
    return act.followed_by(worth) if worth else act


def included(talk: Talk, desk: Desk) -> Line:
    bundle = desk.bundle
    if not bundle:
        return Line("nothing_standing")
    absent = [good for good in talk.goods if good not in bundle]
    key = "not_included" if absent else "included" if talk.goods and talk.yes_or_no else "contents"
    return Line(key, {"good": desk.voice.in_general(absent), "list": desk.voice.goods(bundle)})


def worths(desk: Desk) -> Line | None:
    names: dict[Range, list[str]] = {}
    for recipe in desk.stock.recipes.values():
        if recipe.worth:
            names.setdefault(recipe.worth, []).append(desk.voice.bakes((Bake(recipe.name),)))
    listed = (f"{phrasing.join(each, 'or')} is worth {low} to {high}" for (low, high), each in names.items())
    return Line("worth", {"worths": phrasing.join(listed)}) if names else None


def score_of(goods: Goods, desk: Desk) -> Line | None:
    """None unless they make something of a known worth."""
    bakes = fullest(goods, desk.stock)
    worths = [(bake.count, desk.stock.recipes[bake.recipe].worth) for bake in bakes]
    low, high = (sum(count * worth[end] for count, worth in worths if worth) for end in (0, 1))
    return (
        Line("scores_you", {"bakes": desk.voice.bakes(bakes), "range": f"{low} to {high}"}) if high else None
    )


def value_of_the_order(desk: Desk) -> Line:
    """Together with what the buyer has bought, if it makes nothing alone."""
    together = combined(desk.pantry, desk.bundle)
    if score := score_of(desk.bundle, desk) or score_of(together, desk):
        return score
    bake, gap = advice.lacking(together, desk) or (None, {})
    if bake is None or not gap:
        return Line("why_price")
    return Line("scores_nothing", {"bake": desk.voice.bakes((bake,)), "good": desk.voice.in_general(gap)})
