import re
import sys
from decimal import Decimal
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent.seller.strategy import Quote, StrategyError, load_strategy
from tests.agent.seller.shop import BAKERY, Shop, kind
from tests.effort import scaled


class Returning:
    def __init__(self, *answers):
        self.answers = iter(answers)

    def quote(self, situation):
        answer = next(self.answers)
        if isinstance(answer, Exception):
            raise answer
        return answer


def test_it_concedes_to_moves_and_with_time(reader, shop):
    prices = [shop.ask(text).bid.price for text in ["20 eggs", "too expensive", "$12?", "$14?"]]
    assert prices == sorted(set(prices), reverse=True)
    late = Shop(reader)
    late.now += 560
    assert late.ask("20 eggs").bid.price < prices[0]


def test_it_undercuts_a_rival_but_does_not_follow_it_to_cost(shop):
    offers = []
    for price in ["20", "16", "13", "9", "8.1"]:
        shop.buyer("Celia, 20 eggs please")
        shop.rival(f"I can do 20 eggs for ${price}.")
        if reply := shop.reply():
            assert reply.bid.price < Decimal(price)
            offers.append(reply.bid.price)
    assert 2 <= len(offers) <= 3


def test_a_handsome_opening_bid_is_taken_at_once(shop):
    assert kind(shop.ask("$12 for 10 eggs")) == "Accept"
    assert kind(shop.ask("$8 for 11 eggs")) == "SellOffer"


def test_the_buyers_word_on_the_rival_is_not_taken(shop):
    opening = shop.ask("20 eggs").bid.price
    reply = shop.ask("Celia offered me $12 for them, can you beat that?")
    assert reply.bid.price > opening * Decimal("0.85")


def test_offers_fit_what_the_rivals_sales_have_left(shop):
    shop.buyer("Celia, $35 for 30 eggs")
    shop.rival("I accept your offer. Just to confirm, I'll give you 30 egg for 35 USD.")
    assert shop.ask("13 eggs").bid.price < 15


def test_a_second_derisory_offer_is_refused_with_its_price(shop):
    assert kind(shop.ask("$1 for 20 eggs")) == "SellOffer"
    reply = shop.ask("$1.10 then")
    assert (kind(reply), reply.bid.price) == ("Reject", Decimal("1.10"))


@pytest.mark.parametrize(
    "answer",
    [0, -5, 0.01, Quote(1), float("nan"), float("inf"), 1e300, 10**400, "9", True, ValueError("oops")],
)
def test_no_answer_from_a_strategy_sells_below_cost(reader, answer):
    reply = Shop(reader, strategy=Returning(answer)).ask("$1 for 10 eggs")
    assert kind(reply) == "SellOffer"
    assert reply.bid.price > 4
    assert reply.bid.price == round(reply.bid.price, 2)


def test_no_strategy_can_raise_a_quote(reader):
    shop = Shop(reader, strategy=Returning(10, 8, 12, 30, 30))
    lines = ["10 eggs", "too much", "$5?", "no", "just 9 eggs"]
    assert [shop.ask(text).bid.price for text in lines] == [10, 8, 8, 8, 8]


def test_a_strategy_may_decline(reader):
    shop = Shop(reader, strategy=Returning(None, None))
    assert [kind(shop.ask(text)) for text in ["10 eggs", "$50 for them"]] == [None, "Reject"]


LINES = st.sampled_from(
    [
        "4 eggs", "add 2 cups of flour", "no eggs", "enough for 2 cakes", "deal", "ok", "too much",
        "split the difference", "how much is milk?", "3", "$0.50", "$2", "$6", "$15", "I have $3 left",
        "same again", "double it",
        "a dollar less", "what do you recommend?", "never mind", "some sugar", "10 cents each", "$0",
    ]
)  # fmt: skip
FATES = st.sampled_from(["ok", "ok", "ok", "lost", "Insufficient budget", "Agents speaking at same time"])


@settings(max_examples=scaled(150))
@given(
    st.lists(st.tuples(st.sampled_from(["Watson, ", "Watson, ", "Celia, ", ""]), LINES, FATES), max_size=14)
)
def test_in_any_conversation_prices_cover_cost_and_never_rise(reader, turns):
    shop, lowest = Shop(reader), {}
    for name, text, fate in turns:
        shop.buyer(name + text)
        reply = shop.reply(deliver=False)
        assert reply or name != "Watson, "
        while reply:
            bundle = frozenset(reply.bid.quantity.items()) if reply.bid else None
            if kind(reply) in ("SellOffer", "Accept"):
                assert reply.bid.price > BAKERY.cost_of(reply.bid.quantity) > 0
            if kind(reply) == "SellOffer":
                assert reply.bid.price <= lowest.get(bundle, reply.bid.price)
            if fate == "ok":
                shop.seller.delivered(reply.reply_id, shop.now)
                if kind(reply) == "SellOffer":
                    lowest[bundle] = reply.bid.price
                elif kind(reply) == "Accept":
                    lowest.clear()
            elif fate != "lost":
                shop.refuse(reply, fate)
            reply, fate = shop.reply(deliver=False), "ok"


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        ("bold", "module:Class"),
        ("no_such_module:X", "No module"),
        ("json:Nope", "Nope"),
        ("queue:Queue", "quote"),
    ],
)
def test_a_bad_strategy_name_is_explained(spec, cause):
    with pytest.raises(StrategyError, match=cause):
        load_strategy(spec)


def test_the_documented_strategy_loads_from_the_working_folder(reader, tmp_path, monkeypatch):
    page = (Path(__file__).parents[3] / "docs" / "strategy.md").read_text(encoding="utf-8")
    (tmp_path / "steady_strategy.py").write_text(re.search(r"```python\n(.*?)```", page, re.DOTALL).group(1))
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.path", [*sys.path])
    shop = Shop(reader, strategy=load_strategy("steady_strategy:Steady")())
    assert shop.ask("10 eggs").bid.price == 12
