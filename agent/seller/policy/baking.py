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
from agent.seller.recipes import Range
from agent.seller.round_view import RoundView


def bakes_from(goods: Goods, view: RoundView) -> str:
    return view.voice.bakes(fullest(goods, view.stock), figures=True)


def enough(talk: Talk, view: RoundView) -> Act | Line:
    """What the quote makes, or the purchases, or both, what they lack, and how far a flavouring goes."""
    quoted, flavours = {} if view.selling else view.bundle, view.stock.flavourings
    if talk.money and talk.bakes and view.may_offer:
        return advice.fill(Basket(talk.bakes[:1]), talk.money, view)
    if talk.goods and quoted and not talk.bakes and talk.topic != "yield":
        return included(talk, view)
    named = (*view.pantry, *quoted, *talk.goods)
    asks_about_them = talk.topic == "yield" or (talk.goods and talk.topic == "can_bake")
    if named and asks_about_them and flavours.issuperset(named):
        return flavourings(replace(talk, goods=talk.goods or named, yes_or_no=False), view)
    answer = _enough_ingredients(talk, quoted, view)
    act = Act(answer, "what the goods make") if isinstance(answer, Line) else answer
    return act.followed_by(*flavoured(talk, view)) if talk.goods or not act.terms else act


def flavoured(talk: Talk, view: RoundView) -> tuple[Line, ...]:
    """How many bakes can have the least that counts, of each flavouring that is bought or quoted."""
    at_hand, lines = combined(view.pantry, {} if view.selling else view.bundle), []
    counted = (bake for bake in talk.bakes if bake.count > 1)
    made = {bake.recipe: bake.count for bake in (*fullest(at_hand, view.stock), *counted)}
    meant = (*(bake.recipe for bake in (*talk.bakes, *view.conversation.purpose)), *made, *view.stock.recipes)
    for good in (good for good in at_hand if good in talk.goods or not talk.goods):
        for name in meant:
            limits = view.stock.recipes[name].flavourings.get(good)
            if limits and (count := int(at_hand[good] // limits.least)):
                bakes = view.voice.bakes((Bake(name, min(count, made.get(name, count))),), figures=True)
                lines.append(Line("goes_round", {"good": view.voice.in_general([good]), "bakes": bakes}))
                break
    return tuple(lines[:2])


def _spare(goods: Goods, made: tuple[Bake, ...], view: RoundView) -> Goods:
    """The ingredients that are left over when the goods have made those bakes."""
    left = combined(goods, Basket(made).bundle(view.stock), -1)
    return {good: amount for good, amount in left.items() if good not in view.stock.flavourings}


def _enough_ingredients(talk: Talk, quoted: Goods, view: RoundView) -> Act | Line:
    at_home = view.conversation.shared.at_home
    if at_home.keys() >= talk.given.keys() and (makes := _makes(talk.given, talk.bakes, view)):
        return Line("that_makes", {"bakes": makes})
    stated = {good: n for good, n in talk.given.items() if good not in {*quoted, *at_home}}
    owned = stated or ({} if talk.topic == "yield" and quoted else view.pantry)
    goods = combined(owned, quoted if talk.topic == "complete" or talk.bakes or not owned else {})
    if not goods:
        return _from_nothing(talk, view)
    meant = talk.bakes or (view.conversation.purpose if talk.topic == "complete" else ())
    if not (found := advice.lacking(goods, view, meant)):
        return Line("no_answer")
    bake, gap = found
    made = fullest(goods, view.stock)
    spare, makes = _spare(goods, made, view), _makes(view.with_own(goods), talk.bakes, view)
    # What makes one dish is spoken for, so another, or one more, must come from what is spare.
    is_another = (gap or view.conversation.bought.bakes) and all(each.recipe != bake.recipe for each in made)
    is_one_more = spare and talk.topic == "complete" and not (gap or quoted)
    if made and (is_another or is_one_more):
        bake, gap = advice.lacking(spare, view, meant) or found
        makes = view.voice.bakes(made, figures=True)
    if not gap:
        # With no dish named, the question may be "is anything missing?", to which a yes would be false.
        key = "that_makes" if not (talk.yes_or_no and talk.bakes) else "can_bake" if owned else "enough"
        over = (Line("spare", {"list": view.voice.goods(spare)}),) if spare and not talk.bakes else ()
        return Act(Line(key, {"bakes": makes}), "what the goods make", after=over)
    slots = {
        "bake": view.voice.bakes((bake,)),
        "good": view.voice.in_general(gap),
        "lacking": view.voice.goods(gap),
    }
    known = (Line("that_makes", {"bakes": makes}),) if makes else _goes_round(talk, bake, goods, gap, view)
    if view.may_offer and quoted and talk.topic == "complete":
        return advice.offer("with_tip", view.conversation.basket.joined(Basket((), gap)), view)
    if view.may_offer and not quoted:
        return advice.offer("plain_quote", Basket((), gap), view).led_by(*known, Line("not_enough", slots))
    return Act(
        Line("still_lacks", slots), "the goods fall short of the recipe", before=known, idea=Basket((), gap)
    )


def _makes(goods: Goods, asked: tuple[Bake, ...], view: RoundView) -> str:
    """As many as can be of the one dish that was asked about, or else the most in all."""
    if len(asked) == 1 and (count := view.stock.recipes[asked[0].recipe].count_from(goods)):
        return view.voice.bakes((replace(asked[0], count=count),), figures=True)
    return bakes_from(goods, view)


def _from_nothing(talk: Talk, view: RoundView) -> Act | Line:
    if talk.money and view.may_offer:
        return advice.advise(talk.money, view)
    at_home, best = tuple(view.conversation.shared.at_home), advice.best_recipe(view)
    bakes = talk.bakes or ((Bake(best.name),) if best and at_home else ())
    rest = Basket(bakes, left_out=at_home)
    if (talk.topic == "complete" or at_home) and rest.bundle(view.stock) and view.may_offer:
        return advice.offer("recipe_quote", rest, view)
    nothing, told = Line("no_sales"), ingredients(talk, view)
    if isinstance(told, Line):
        return nothing
    return told.led_by(nothing) if talk.topic == "can_bake" and not told.terms else told


def _goes_round(talk: Talk, bake: Bake, goods: Goods, gap: Goods, view: RoundView) -> tuple[Line, ...]:
    """How many bakes the ingredients at hand would do for, were the others there."""
    made = view.stock.recipes[bake.recipe]
    named = {good: goods[good] for good in talk.goods or goods if good in goods.keys() & made.ingredients}
    if talk.topic != "yield" or not named or gap.keys() & named:
        return ()
    served = view.voice.bakes((Bake(bake.recipe, advice.supported(made, named)),), True)
    return (Line("goes_round", {"good": view.voice.in_general(named), "bakes": served}),)


def ingredients(talk: Talk, view: RoundView) -> Act | Line:
    stock, conversation = view.stock, view.conversation
    meant = conversation.purpose if talk.goods or conversation.basket.bakes else ()
    if talk.goods and not (talk.bakes or meant) and view.bundle.keys() >= {*talk.goods}:
        return included(talk, view)
    in_mind = talk.bakes or meant or conversation.idea.bakes
    bakes = in_mind or tuple(Bake(name) for name in stock.recipes)
    if not talk.goods and isinstance(conversation.waiting, Amounts):
        talk = replace(talk, goods=conversation.waiting.goods)
    if not bakes:
        return Line("no_answer")
    if names_a_flavouring(talk, view):
        # "What does a chocolate cake need?" asks for the rest as well.
        flavours = flavourings(talk, view)
        return (
            flavours.led_by(*_recipe_lines(talk.bakes[:1], view)) if isinstance(flavours, Act) else flavours
        )
    names_one_dish = len(talk.bakes) == 1 and not talk.goods
    if names_one_dish and view.may_offer and not (conversation.basket or conversation.waiting):
        return advice.offer("recipe_quote", Basket(talk.bakes), view)
    lines = _recipe_lines(bakes[:3], view)
    idea = Basket(talk.bakes) if talk.bakes and not conversation.basket else None
    needless = _not_needed(replace(talk, bakes=in_mind), view)
    return Act(lines[0], "the recipe", before=needless, after=tuple(lines[1:]), idea=idea)


def _recipe_lines(bakes: tuple[Bake, ...], view: RoundView) -> list[Line]:
    slots = ({"bake": view.voice.bakes((b,)), "list": view.voice.goods(b.goods(view.stock))} for b in bakes)
    return [Line("recipe", each) for each in slots]


def servings(talk: Talk, view: RoundView) -> Line:
    """With no dish named, it is the one in hand, or the one that comes in batches."""
    batches = (Bake(name) for name, recipe in view.stock.recipes.items() if recipe.measure)
    for meant in (*talk.bakes, *view.conversation.purpose, *batches, *map(Bake, view.stock.recipes)):
        return replace(_recipe_lines((Bake(meant.recipe),), view)[0], key="servings")
    return Line("no_answer")


def flavourings(talk: Talk, view: RoundView) -> Act | Line:
    """For the dish in hand and the flavouring asked about, and never one that the buyer cannot have."""
    if talk.goods and not names_a_flavouring(talk, view):
        return ingredients(talk, view)
    stock, conversation = view.stock, view.conversation
    allowed = [good for good in stock.units if good not in conversation.shared.cannot_have]
    asked = [good for good in talk.goods or stock.flavourings & view.bundle.keys() if good in allowed]
    meant = [bake.recipe for bake in talk.bakes or conversation.purpose]
    pairs = (
        _pairs(meant, asked, view)
        or _pairs(meant if talk.bakes else (), allowed, view)
        or _pairs(stock.recipes, asked, view)
        or _pairs(meant or stock.recipes, allowed, view)
    )
    if not pairs:
        return Line("no_answer")
    known = (*_not_needed(talk, view), *(flavoured(talk, view) if view.pantry or asked else ()))
    act = Act(Line("flavourings", {"pairs": pairs}), "the flavourings", before=known)
    if (extra := bonus(view)) and (talk.topic == "scoring" or extra.key not in conversation.told):
        return replace(act.followed_by(extra), told=(extra.key,))
    return act


def bonus(view: RoundView) -> Line | None:
    ends = [end for recipe in view.stock.recipes.values() for end in recipe.bonus or ()]
    return Line("bonus", {"range": f"{min(ends)} to {max(ends)}"}) if ends else None


def _pairs(recipes: Iterable[str], goods: list[str], view: RoundView) -> str:
    pairs = []
    for name in dict.fromkeys(recipes):
        uses = [
            f"{limits.least} to {view.voice.goods({good: Decimal(limits.most)})}"
            for good, limits in view.stock.recipes[name].flavourings.items()
            if good in goods
        ]
        if uses:
            pairs.append(f"{phrasing.join(uses, 'or')} for {view.voice.bakes((Bake(name),))}")
    return ", and ".join(pairs)


def names_a_flavouring(talk: Talk, view: RoundView) -> bool:
    return not view.stock.flavourings.isdisjoint(talk.goods)


def _not_needed(talk: Talk, view: RoundView) -> tuple[Line, ...]:
    absent = [good for good in talk.goods if not any(bake.need(good, view.stock) for bake in talk.bakes)]
    return (Line("not_needed", {"good": view.voice.in_general(absent)}),) if absent and talk.bakes else ()


def which_bake(_: Talk, view: RoundView) -> Act:
    if (best := advice.best_recipe(view)) is None:
        return advice.no_recipe_suits(view)
    idea = None if view.conversation.basket else Basket((Bake(best.name),))
    act = Act(Line("best_value", {"bake": best.plural}), "comparing the recipes", idea=idea)
    worth = worths(view) if view.may_offer else None
    return act.followed_by(worth) if worth else act


def included(talk: Talk, view: RoundView) -> Line:
    bundle = view.bundle
    if not bundle:
        return Line("nothing_standing")
    absent = [good for good in talk.goods if good not in bundle]
    key = "not_included" if absent else "included" if talk.goods and talk.yes_or_no else "contents"
    return Line(key, {"good": view.voice.in_general(absent), "list": view.voice.goods(bundle)})


def worths(view: RoundView) -> Line | None:
    names: dict[Range, list[str]] = {}
    for recipe in view.stock.recipes.values():
        if recipe.worth:
            names.setdefault(recipe.worth, []).append(view.voice.bakes((Bake(recipe.name),)))
    listed = (
        f"{phrasing.join(each, 'or')} is worth {low} to {high} points" for (low, high), each in names.items()
    )
    return Line("worth", {"worths": phrasing.join(listed)}) if names else None


def score_of(goods: Goods, view: RoundView) -> Line | None:
    """None unless they make something of a known worth."""
    bakes = fullest(goods, view.stock)
    worths = [(bake.count, view.stock.recipes[bake.recipe].worth) for bake in bakes]
    low, high = (sum(count * worth[end] for count, worth in worths if worth) for end in (0, 1))
    return (
        Line("scores_you", {"bakes": view.voice.bakes(bakes), "range": f"{low} to {high}"}) if high else None
    )


def value_of_the_order(view: RoundView) -> Line:
    """Together with what the buyer has bought, if it makes nothing alone."""
    together = combined(view.pantry, view.bundle)
    if score := score_of(view.bundle, view) or score_of(together, view):
        return score
    bake, gap = advice.lacking(together, view) or (None, {})
    if bake is None or not gap:
        return Line("why_price")
    return Line("scores_nothing", {"bake": view.voice.bakes((bake,)), "good": view.voice.in_general(gap)})
