"""The default strategy, and what any strategy may add to a price."""

import re
from dataclasses import replace
from decimal import Decimal

import pytest

from agent.market.buyers.suggestions import suggestions_in
from agent.market.listening import offer_in
from agent.seller.estimates import paid_markup, rival_markup
from agent.seller.shopkeeper import Shopkeeper, sayable
from agent.seller.strategy import Alternative, Event, Quote, Situation
from agent.seller.wording import WORDINGS
from tests.agent.seller.shop import BAKERY, COSTS, Shop, kind

EGGS = {"egg": Decimal(20)}
PLAIN = Situation(EGGS, 8.0, unit_costs={good: float(cost) for good, cost in COSTS.items()})
PANCAKES = "2 eggs, 4 cups of flour and 4 cups of milk"


def quote(**known):
    return Shopkeeper().quote(replace(PLAIN, **known))


def contest(ours, rivals, winner):
    sale = Event(winner, EGGS, ours if winner == "us" else rivals, sold=True)
    return Event("rival", EGGS, rivals), Event("us", EGGS, ours), sale


def lot_of(shop):
    return shop.seller.to_dict()["memory"]["conversations"]["Human"]["lots"][-1]


class Saying:
    def __init__(self, answer):
        self.answer, self.seen = answer, []

    def quote(self, situation):
        self.seen.append(situation)
        return self.answer


@pytest.mark.parametrize(("price", "said"), [(0.87, 0.87), (1.99, 1.95), (4.7, 4.7), (8.18, 8), (23.9, 23.5)])
def test_prices_are_ones_that_people_say(price, said):
    assert sayable(price) == said


def test_a_lowball_earns_no_more_than_a_fair_offer():
    lowball, low, fair = (quote(own_price=24, buyer_price=bid).price for bid in (2, 12, 18))
    assert 24 * 0.97 >= lowball >= low >= fair > 18


def test_a_buyer_who_has_not_moved_gets_no_token_step():
    assert quote(own_price=24, buyer_price=12, previous_buyer_price=12).price == 24


def test_a_bid_that_was_put_to_the_rival_is_not_followed_down():
    price = quote(addressed=False, buyer_price=14, rival_price=20, rival_undercuts=1).price
    assert 17 <= price <= 20 * 0.97


def test_it_cuts_deeper_for_a_buyer_who_passed_over_a_lower_price():
    won, lost = (quote(rival_price=20, history=contest(19, 20, by) * 2).price for by in ("us", "rival"))
    assert lost < won * 0.95


def test_it_opens_nearer_to_a_cheap_rival_but_not_to_one_that_only_undercut_it():
    cheap = contest(15, 16, "us")
    assert (rival_markup(replace(PLAIN, history=cheap)), paid_markup(replace(PLAIN, history=cheap))) == (
        2,
        15 / 8,
    )
    assert 16 < quote(history=cheap).price < quote().price
    assert rival_markup(replace(PLAIN, history=(Event("us", EGGS, 17), Event("rival", EGGS, 16)))) is None


def test_a_bulk_lot_stands_beside_the_order_and_uses_the_budget(shop):
    offer, lot = shop.ask(PANCAKES), lot_of(shop)
    assert offer.bid.quantity == {"egg": 2, "flour": 4, "milk": 4}
    assert 45 < Decimal(lot["price"]) < 50
    assert lot["price"] in offer.text
    assert Decimal(lot["price"]) / int(lot["bundle"]["egg"]) < offer.bid.price / 2
    assert shop.ask("deal").bid.quantity == offer.bid.quantity


def test_only_two_lots_are_named_between_purchases(shop):
    replies = [shop.ask(text) for text in (PANCAKES, "too expensive", "still too expensive")]
    assert [reply.text.count("$") for reply in replies] == [2, 2, 1]


@pytest.mark.parametrize("choice", ["deal at ${price}", "yes, the bigger one please", "the second one"])
def test_a_lot_is_sold_only_after_it_has_been_offered_alone(shop, choice):
    shop.ask(PANCAKES)
    lot = lot_of(shop)
    assert kind(shop.ask(choice.format_map(lot))) == "SellOffer"
    sale = shop.ask("deal")
    assert (kind(sale), sale.bid.quantity["egg"]) == ("Accept", int(lot["bundle"]["egg"]))
    assert sale.bid.price <= Decimal(lot["price"])


@pytest.mark.parametrize("count", range(1, 12))
@pytest.mark.parametrize("bakes", ["batches of pancakes", "cakes"])
def test_no_reply_names_one_price_for_two_lots(shop, count, bakes):
    for text in (f"enough for {count} {bakes}", "too expensive"):
        prices = re.findall(r"\$[\d.]+\d", shop.ask(text).text)
        assert len(prices) == len(set(prices)) > 0


@pytest.mark.parametrize(
    ("lot", "price", "offered"),
    [
        ({"egg": 5}, 11, True),
        ({"egg": 3}, 9, True),
        ({"milk": 4}, 9, True),
        ({"egg": 5}, 10, False),
        ({"egg": 5}, 9, False),
        ({"egg": 3}, 10, False),
        ({"egg": 3}, 11, False),
        ({"egg": 4}, 11, False),
        ({"milk": 4}, 10, False),
    ],
)
def test_a_lot_is_offered_only_when_neither_it_nor_the_offer_beats_the_other(reader, lot, price, offered):
    shop = Shop(reader, strategy=Saying(Quote(10, alternative=Alternative(lot, price))))
    assert shop.ask("4 eggs").text.count("$") == (2 if offered else 1)


@pytest.mark.parametrize(
    ("text", "sells"),
    [("15.00", False), ("deal at $15", False), ("deal", True), ("I accept 8 eggs for $15", True)],
)
def test_a_price_that_fits_the_offer_and_an_earlier_lot_sells_neither(reader, text, sells):
    strategy = Saying(Quote(10, alternative=Alternative({"egg": 9}, 15)))
    shop = Shop(reader, strategy=strategy)
    shop.ask("4 eggs")
    strategy.answer = 15
    assert shop.ask("make it 8 eggs").bid.price == 15
    reply = shop.ask(text)
    assert (kind(reply), reply.bid.quantity) == ("Accept" if sells else "SellOffer", {"egg": 8})


@pytest.mark.parametrize(
    "wording", [*WORDINGS["other_lot"], *WORDINGS["bigger_lot"], *WORDINGS["extra_instead"]]
)
def test_a_listener_tells_the_offer_from_the_lot(reader, wording):
    lot = wording.format(
        list="6 eggs, 12 cups of flour and 3 ounces of chocolate", sum="$48.50", bakes="6 cakes"
    )
    for line in (*WORDINGS["quote"], *WORDINGS["undercut"], *WORDINGS["concede"], *WORDINGS["counter"]):
        text = " ".join(
            [
                line.format(goods="2 eggs and 4 cups of flour", price="$15.00", why="For you", step="a bit"),
                lot,
            ]
        )
        reading = reader.read(text, "seller", BAKERY.catalogue())
        offer = offer_in(reading, "Watson", None)
        assert (offer.bundle, offer.price) == ({"egg": 2, "flour": 4}, 15), text
        assert (reading.bid.quantity, reading.bid.price.value) == (offer.bundle, 15), text
        assert [each.price for each in suggestions_in(reading, offer, reader)] == [Decimal("48.50")], text


def test_an_extra_is_offered_in_place_of_a_discount():
    order = BAKERY.recipes["pancake"].bundle(4)
    answer = quote(
        bundle=order, cost=10.4, recipes=BAKERY.recipes, own_price=20, pushed_back=True, budget_left=20.5
    )
    assert answer.price < answer.alternative.price == 20
    assert answer.alternative.bundle.keys() - order.keys() == {"blueberry"}


def test_a_strategy_sees_the_round_so_far(reader):
    shop = Shop(reader, strategy=(strategy := Saying(9)))
    shop.buyer("Celia, $7 for 5 eggs")
    shop.rival("I accept your offer. Just to confirm, I'll give you 5 egg for 7 USD.")
    shop.ask("3 cups of milk")
    shop.ask("how about $2?")
    seen = strategy.seen[-1]
    assert [(each.by, each.price, each.sold) for each in seen.history] == [
        ("buyer", 7, False),
        ("rival", 7, True),
        ("us", 9, False),
        ("buyer", 2, False),
    ]
    assert (seen.purchases, seen.unit_costs["milk"]) == ({"egg": 5}, 0.3)
    assert seen.reading.text == "Watson, how about $2?"


def test_a_strategys_lot_covers_its_cost_and_binds_the_seller(reader):
    shop = Shop(reader, strategy=Saying(Quote(30, alternative=Alternative({"egg": 20}, 1), say="All fresh.")))
    offer = shop.ask("4 cups of milk")
    assert offer.bid.quantity == {"milk": 4}
    assert "20 eggs for $8.01" in offer.text
    assert offer.text.endswith("All fresh.")
    assert kind(shop.ask("I'll give you $8.01 for 20 eggs")) == "Accept"


@pytest.mark.parametrize(
    "extras",
    [
        {"alternative": Alternative({"butter": 1}, 5)},
        {"alternative": Alternative({"egg": -1}, 5)},
        {"alternative": Alternative({"egg": 5}, float("nan"))},
        {"say": "Only $1 today!"},
        {"say": "so " * 26},
    ],
)
def test_a_faulty_lot_or_line_is_logged_and_never_said(reader, caplog, extras):
    offer = Shop(reader, strategy=Saying(Quote(30, **extras))).ask("4 eggs")
    assert offer.text == Shop(reader).ask("4 eggs").text
    assert "the strategy failed" in caplog.text
