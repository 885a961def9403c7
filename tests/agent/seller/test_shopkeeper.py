"""The default strategy, and what any strategy may add to a price."""

import re
from dataclasses import replace
from decimal import Decimal

import pytest

from agent import bakery
from agent.market.buyers.suggestions import suggestions_in
from agent.market.listening import offer_in
from agent.seller.estimates import Estimates
from agent.seller.shopkeeper import Shopkeeper, sayable
from agent.seller.strategy import Alternative, Event, Quote, Situation
from agent.seller.wording import WORDINGS
from tests.agent.seller.shop import BAKERY, COSTS, Shop, kind

EGGS = {"egg": Decimal(20)}
PLAIN = Situation(EGGS, 8.0, budget_left=50, unit_costs={good: float(cost) for good, cost in COSTS.items()})
AT_ONCE = "us 27, rival 20, us 19, buyer 15, rival 19.5, us 18, rival 19.5 sold"
SECOND_WORD = "us 27, rival 20, us 19, buyer 15, us 18, us 18 sold"
PANCAKES = "2 eggs, 4 cups of flour and 4 cups of milk"


def quote(**known):
    return Shopkeeper().quote(replace(PLAIN, **known))


def contest(ours, rivals, winner):
    sale = Event(winner, EGGS, ours if winner == "us" else rivals, sold=True)
    return Event("rival", EGGS, rivals), Event("us", EGGS, ours), sale


def talks(script):
    """Prices in the order named, as in `rival 20, us 19, us 19 sold`."""
    steps = (step.split() for step in script.split(", "))
    return tuple(Event(by, EGGS, float(price), bool(sold)) for by, price, *sold in steps)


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
    cheap = talks("rival 16, us 15.5, rival 15.25, us 15, us 15 sold")
    known = Estimates(replace(PLAIN, history=cheap))
    assert (known.rival_markup, known.paid_markup) == (2, 15 / 8)
    assert 16 < quote(history=cheap).price < quote().price
    assert Estimates(replace(PLAIN, history=talks("us 17, rival 16"))).rival_markup is None


@pytest.mark.parametrize(
    ("script", "undercuts", "at_once"),
    [
        (AT_ONCE, 0, True),
        (AT_ONCE, 1, True),
        ("rival 20, us 19, buyer 15, us 18, us 18 sold", 0, True),
        ("rival 20, us 19, rival 18, us 19 sold", 1, True),
        (SECOND_WORD, 0, False),
        (SECOND_WORD, 1, False),
        ("rival 20, us 19, rival 18, rival 18 sold", 0, False),
        ("rival 20, us 19, rival 18, us 17, us 17 sold", 0, False),
        ("rival 20, us 19, rival 18, buyer 15, us 15 sold", 1, False),  # the cheaper seller won: no proof
        ("rival 20, us 19, buyer 12, us 18, buyer 15, us 17, us 17 sold", 0, False),
        ("us 27, us 27 sold", 0, False),
        ("rival 20, us 19", 0, False),
        (f"{SECOND_WORD}, {AT_ONCE}", 0, True),
        (f"{AT_ONCE}, {SECOND_WORD}, {SECOND_WORD}", 0, False),
    ],
)
def test_the_sales_show_whether_a_buyer_chooses_at_once(script, undercuts, at_once):
    known = Estimates(replace(PLAIN, history=talks(script), rival_undercuts=undercuts))
    assert known.chooses_at_once is at_once


def test_it_opens_under_the_going_price_only_when_it_gets_no_second_word():
    assert quote(history=talks(AT_ONCE)).price < 19.5 * 0.95
    assert quote(history=talks(SECOND_WORD)).price > 20


def test_its_openings_do_not_chase_an_undercutter_down():
    history = talks(f"{AT_ONCE}, us 16, rival 15, us 14, rival 15 sold")
    assert quote(history=history, rival_undercuts=2).price == 20


def test_a_first_quote_cuts_deeper_when_it_is_the_only_one():
    only, first = (quote(rival_price=20, history=talks(each)).price for each in (AT_ONCE, SECOND_WORD))
    assert only < first < 20


def test_a_buyer_who_chooses_at_once_earns_a_step_only_with_a_second_bid():
    haggle = {"own_price": 19, "rival_price": 20, "buyer_price": 15}
    chosen, comparing = (talks(f"{each}, rival 20, us 19, buyer 15") for each in (AT_ONCE, SECOND_WORD))
    assert quote(**haggle, history=chosen).price == 19
    assert quote(**haggle, history=chosen, previous_buyer_price=14).price < 19
    assert quote(**haggle, history=comparing).price < 19


def test_a_bid_that_passes_over_the_rivals_second_word_is_countered_not_taken():
    haggle = {"own_price": 19, "rival_price": 18, "buyer_price": 14, "rival_undercuts": 1}
    assert quote(**haggle, history=talks("rival 20, us 19, rival 18, buyer 14")).price == 17.5
    assert quote(**haggle, history=talks("us 19, rival 18, buyer 14")).price == 14


def test_a_second_refusal_gets_the_rival_beaten_whoever_the_buyer_is():
    refusal = {"rival_price": 16, "pushed_back": True, "rival_undercuts": 1}
    first = f"{AT_ONCE}, rival 20, us 19, rival 16"
    assert 16 < quote(**refusal, own_price=19, history=talks(first)).price < 19
    assert quote(**refusal, own_price=18, history=talks(f"{first}, us 18")).price < 16


@pytest.mark.parametrize(
    ("known", "price"),
    [
        ({"budget_left": 24}, 23.5),
        ({"budget_left": 16}, 27),
        ({"budget_left": 16, "rival_price": 20}, 15.5),
        ({"budget_left": 16, "own_price": 20, "pushed_back": True}, 15.5),
        ({"budget_left": 0.6, "bundle": {"egg": Decimal(1)}, "cost": 0.4}, 0.59),
        ({"budget_left": 4, "bundle": BAKERY.recipes["pancake"].bundle(1), "cost": 2.6}, 3.9),
    ],
)
def test_the_budget_pulls_a_price_far_only_when_the_order_cannot_be_trimmed(known, price):
    assert quote(recipes=BAKERY.recipes, **known).price == price


def test_an_order_far_past_the_budget_keeps_its_rate_and_is_trimmed(shop):
    whole = shop.ask("enough for 12 batches of pancakes")
    assert whole.bid.price > 3 * BAKERY.cost_of(whole.bid.quantity)
    assert any(line in whole.text for line in WORDINGS["over_budget"])
    trimmed = shop.ask("yes please, trim it").bid
    assert 3 * BAKERY.cost_of(trimmed.quantity) < trimmed.price < 50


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
def test_a_lot_that_is_chosen_is_sold_at_no_more_than_its_price(shop, choice):
    shop.ask(PANCAKES)
    lot = lot_of(shop)
    reply = shop.ask(choice.format_map(lot))
    sale = reply if kind(reply) == "Accept" else shop.ask("deal")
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
    "wording",
    [
        each
        for key in ("other_lot", "bigger_lot", "lot_with_extras", "extra_instead")
        for each in WORDINGS[key]
    ],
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
        assert [each.price for each in suggestions_in(reading, offer, reader, bakery.BAKERY)] == [
            Decimal("48.50")
        ], text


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
    ],
)
def test_a_faulty_lot_is_logged_and_never_said(reader, caplog, extras):
    offer = Shop(reader, strategy=Saying(Quote(30, **extras))).ask("4 eggs")
    assert offer.text == Shop(reader).ask("4 eggs").text
    assert "the strategy failed" in caplog.text
