import time
from dataclasses import replace
from decimal import Decimal
from functools import cache
from pathlib import Path
from random import Random

import pytest

from agent import bakery
from agent.bakery import BAKERY
from agent.custom.shops import load_shop
from agent.market.arena.match import Fault
from agent.market.arena.schedule import Pairing, Plan
from agent.market.baking import best_bake
from agent.market.game import draw_setup
from agent.market.policies import Policy
from agent.market.turns import addressee_of
from agent.seller.platform import WHOLE_GOODS
from agent.seller.shop import Shop
from nlu.errors import SourceError
from tests.agent.market.shopfront import Buyer, command, serving, tables
from tests.agent.seller.shop import Shop as Counter
from tests.agent.server.stand_in import utility

TEA_FILE = Path(__file__).with_name("tea.toml")
TEA = load_shop(TEA_FILE)
HARDWARE = Shop.from_table(
    {"goods": {"rope": {"unit": "metre", "cost": [1, 2]}, "hammer": {"cost": [4, 9], "worth": [50, 60]}}}
)
CEREMONY = "2 tins of matcha and 1 teapot"


def test_the_bakery_is_a_shop_file_like_any_other():
    assert load_shop(Path(bakery.__file__).with_suffix(".toml")) == BAKERY
    assert BAKERY.units == WHOLE_GOODS
    assert replace(BAKERY, budget=None).market_budget == BAKERY.budget


@pytest.mark.parametrize(
    ("old", "new", "line", "words"),
    [
        ("budget", "budgit", 3, "did you mean budget?"),
        ("budget = 2000", 'budget = "2000 kr"', 3, "plain number"),
        ("budget = 2000", "budget = nan", 3, "from 0.01"),
        ("version = 1", "version = 2", 1, "version 1"),
        ('"SEK"', '"sek"', 2, "did you mean SEK?"),
        ('"SEK"', '"euros"', 2, "did you mean EUR?"),
        ('"SEK"', "“SEK”", 2, "curly quote"),
        ('"Bo"', '"astrid"', 4, "already stands for a seller"),
        (', "Bo"', "", 4, "two names"),
        ('"tin"', '"cupp"', 7, "did you mean cup?"),
        ("cost = [90, 150]", "Cost = [90, 150]", 12, "did you mean cost?"),
        ("cost = [90, 150]", "", 10, "cost is missing"),
        ("[90, 150]", "[150, 90]", 12, "did you mean [90, 150]?"),
        ("[90, 150]", "[0, 150]", 12, "from 0.01"),
        ("goods.teapot", 'goods."<b>"', 10, "starts with a letter"),
        ("matcha = 2", "macha = 2", 18, "did you mean matcha?"),
        ("matcha = 2", "matcha = 1.5", 18, "whole number"),
        ('"ceremony", ', '"teapot", ', 14, "already stands for the good teapot"),
        ("[90, 150]", "90", 12, "the least and the most"),
        ("[90, 150]", '[90, "150"]', 12, "plain number"),
        ('"Bo"', '"B0"', 4, "one word of 2 to 20 letters"),
        ("{ matcha = 2, teapot = 1 }", "2", 18, "a { table }"),
        ("recipes.ceremony", "recipe.ceremony", 14, "did you mean recipes?"),
        pytest.param("2000", "[" * 5000 + "]" * 5000, None, "nested too deeply", id="deep"),
    ],
)
def test_a_mistake_is_told_with_its_line(tmp_path, old, new, line, words):
    path = tmp_path / "shop.toml"
    path.write_text(TEA_FILE.read_text().replace(old, new), encoding="utf-8")
    with pytest.raises(SourceError) as caught:
        load_shop(path)
    assert (caught.value.line, words in caught.value.problem) == (line, True), caught.value


def test_split_accents_and_no_break_spaces_read_like_plain_text(tmp_path):
    path = tmp_path / "shop.toml"
    path.write_text('[goods."cafe\u0301\u00a0beans"]\ncost\u00a0= [1, 2]', encoding="utf-8")
    assert list(load_shop(path).goods) == ["caf\u00e9 beans"]


def test_a_shop_may_have_a_unit_and_a_currency_of_its_own(tmp_path, reader):
    path = tmp_path / "shop.toml"
    path.write_text('currency = "GLD"\n[goods.yarn]\nunit = "skein"\ncost = [1, 2]', encoding="utf-16")
    bid = reader.read("2 skeins of yarn for 7 GLD", "buyer", load_shop(path).catalogue).bid
    assert (bid.quantity, bid.price.value, bid.price.unit) == ({"yarn": 2}, 7, "GLD")


@pytest.mark.parametrize("seed", range(40))
def test_the_score_is_the_optimum_in_any_shop(seed):
    rng, goods = Random(seed), "abcde"
    recipes = {}
    for name in ("w", "x", "y", "z")[: rng.randint(1, 4)]:
        order = rng.sample(goods, 4)
        recipes[name] = {
            "ingredients": {good: rng.randint(1, 3) for good in order[: rng.randint(1, 2)]},
            "flavourings": {g: {"least": rng.randint(1, 2), "most": 2} for g in order[rng.randint(2, 4) :]},
        }
    shop = Shop.from_table({"goods": {good: {"cost": [1, 2]} for good in goods}, "recipes": recipes})
    tastes, items = draw_setup(seed, shop).tastes, []
    for name, product in shop.products.items():
        items.append((product.ingredients, tastes[name].worth))
        for good, limits in product.flavourings.items():
            ends = dict(
                reversed([*zip((limits.least, limits.most), tastes[name].bonuses[good], strict=True)])
            )
            items += [({**product.ingredients, good: n}, tastes[name].worth + b) for n, b in ends.items()]

    @cache
    def search(left):
        rests = (([n - uses.get(g, 0) for g, n in zip(goods, left, strict=True)], v) for uses, v in items)
        return max((value + search(tuple(rest)) for rest, value in rests if min(rest) >= 0), default=0)

    held = tuple(rng.randint(0, 5) for _ in goods)
    assert best_bake(dict(zip(goods, map(Decimal, held), strict=True)), tastes, shop).value == search(held)


@pytest.mark.parametrize("shop", [TEA, HARDWARE], ids=["tea", "no recipes"])
@pytest.mark.parametrize(
    ("buyer", "rival"), [("planner", "ours"), ("shopper", "fixed"), ("curious", "sample")]
)
def test_buyers_buy_and_score_in_any_shop(reader, shop, buyer, rival):
    pairing, seat = Pairing(Policy(), Policy(rival), buyer), shop.sellers[0]
    match = Plan(shop=shop).match(reader, pairing, 0, seat)
    outcome = match.play()
    assert outcome.buyer_value > 0
    assert 0 < sum(score.revenue for score in outcome.scores.values()) <= shop.market_budget
    assert not outcome.scores[seat].faults.keys() & {Fault.MISREAD, Fault.BELOW_COST}
    assert {line.reading.bid.price.unit for line in match.referee.lines if line.reading.bid.price} == {
        shop.currency
    }


def test_a_short_name_is_addressed_only_as_a_whole_word():
    assert [addressee_of(text, TEA.sellers) for text in ("bo, hi", "Both of you")] == ["Bo", None]


async def test_a_round_resumes_with_its_own_shop_and_is_exported_with_it(reader, tmp_path):
    journal = tmp_path / "journal.sqlite3"
    async with serving(reader, journal, shop=TEA) as app:
        buyer = Buyer(app)
        await buyer.start(seed=1, rival="fixed")
        price = await buyer.buy("Bo", CEREMONY)
    async with serving(reader, journal) as app:
        buyer.reconnect(app)
        state = await buyer.say("Astrid, 1 teapot", lambda state: "Astrid" in state["offers"])
    assert (state["results"], state["budget"]) == (None, pytest.approx(2000 - price))
    assert 1500 <= state["value"] <= 2500
    assert state["lines"][-1]["bid"]["price"]["unit"] == "SEK"
    (row,) = tables(tmp_path / "csv", "--journal", journal)["rounds"]
    assert (row["seller"], row["currency"]) == ("Astrid", "SEK")


def test_play_follows_the_shop():
    result = command("play", "--shop", TEA_FILE, "--seed", 1, typed="Astrid, 1 teapot\n/accept astrid\ny\n")
    assert "2,000.00 SEK" in result.output
    assert "Bought 1 teapot" in result.output
    assert not any(word in result.output for word in ("$", "Watson", "Celia", "egg", "bake"))


async def test_a_competition_round_keeps_its_shop_and_its_currency(reader, tmp_path):
    journal, text = tmp_path / "journal.sqlite3", {"text": "2 eggs, and I'll pay 451"}
    async with serving(reader, journal, shop=TEA) as app:
        await app.test_client().post("/setUtility", json={**utility(), "currencyUnit": None})
        await app.test_client().post("/startRound", json={"roundDuration": 600, "timestamp": time.time()})
    async with serving(reader, journal) as app:
        resumed = await (await app.test_client().post("/extractBid", json=text)).get_json()
    async with serving(reader, "off", shop=TEA) as app:
        await app.test_client().post("/setUtility", json={**utility(), "currencyUnit": "EUR"})
        overruled = await (await app.test_client().post("/extractBid", json=text)).get_json()
    assert [resumed["price"], overruled["price"]] == [{"value": 451, "unit": unit} for unit in ("SEK", "EUR")]


@pytest.mark.parametrize(
    ("shop", "good", "currency", "budget"),
    [
        (None, "egg", "USD", 50),
        (None, "egg", "SEK", None),
        (None, "rope", "USD", None),
        (TEA, "matcha", None, 2000),
        (TEA, "matcha", "EUR", None),
        (HARDWARE, "rope", "USD", None),
    ],
)
def test_a_budget_is_assumed_only_for_the_shops_own_game(shop, good, currency, budget):
    utility = {"utility": {good: {"parameters": {"unitcost": 1}}}, "currencyUnit": currency}
    assert bakery.stock_of(utility, shop).budget == budget


def test_an_unknown_budget_gives_no_cap_warning_or_false_answer(reader):
    stock = BAKERY.round_stock(BAKERY.units, dict.fromkeys(BAKERY.units, Decimal(10)), "SEK")
    counter = Counter(reader, stock)
    assert counter.ask("2 eggs").bid.price > 50
    quote = counter.ask("make it 12 eggs")
    assert "budget" not in quote.text
    assert "left" not in quote.text
    counter.refuse(counter.ask("deal", deliver=False), "Insufficient budget")
    assert counter.reply().bid is None
    assert counter.ask("I have 200 kr left").bid.price <= 200
    counter.ask("deal")
    for text in (
        "how much money do I have left?",
        "what are the rules?",
        "what should I buy?",
        "spend the rest",
    ):
        reply = counter.ask(text)
        assert not any(word in reply.text for word in ("50.00", "Infinity", "NaN")), reply.text
        assert reply.bid is None or reply.bid.price < 1000
        counter.seller.restore(counter.seller.to_dict())
