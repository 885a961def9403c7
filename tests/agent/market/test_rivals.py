from decimal import Decimal

import pytest

from agent.bakery import BAKERY
from agent.market.game import Setup, draw_setup
from agent.market.policies import Policy
from agent.market.referee import Referee
from agent.seller.platform import Rules
from agent.seller.protocol import OfferType
from tests.agent.market.puppets import Puppet, accept, offer

STOCK = BAKERY.market_stock(dict.fromkeys(BAKERY.units, Decimal(1)))


class Table:
    """The policy plays Watson, with every good costing 1."""

    def __init__(self, reader, policy, seed=0):
        self.celia = Puppet("Celia")
        sellers = {"Watson": Policy(policy).seat("Watson", STOCK, seed), "Celia": self.celia}
        setup = Setup(dict.fromkeys(sellers, STOCK), draw_setup(0, BAKERY).tastes, BAKERY)
        self.referee = Referee(reader, setup, sellers, duration=600)

    def say(self, text, celia_says=None):
        referee = self.referee
        first = referee.say(text).number
        if celia_says:
            self.celia.plan(referee.now + 0.1, celia_says)
        referee.advance(referee.now + 3)
        for number in list(referee.confirmations):
            referee.confirm(number, agreed=True)
        referee.advance(referee.now + 1)
        return next((line for line in referee.lines[first:] if line.message.speaker == "Watson"), None)


def test_the_sample_opens_at_two_to_three_times_cost(reader):
    lines = [
        Table(reader, "sample", seed).say("Watson, I want 4 eggs and 6 cups of milk") for seed in range(40)
    ]
    prices = [line.bid.price for line in lines]
    assert 20 <= min(prices) < 22 < 28 < max(prices) <= 30
    assert lines[0].message.text == f"How about if I sell you 4 egg 6 milk for {float(prices[0]):g} USD."


@pytest.mark.parametrize(
    ("price", "answer"), [(31, OfferType.ACCEPT), (4, OfferType.REJECT), (6, OfferType.SELL_OFFER)]
)
def test_the_sample_answers_a_price_by_its_markup(reader, price, answer):
    assert Table(reader, "sample").say(f"Watson, I'll give you ${price} for 10 eggs").bid.type is answer


def test_the_samples_ceiling_falls_over_the_round(reader):
    for seed in range(10):
        table = Table(reader, "sample", seed)
        table.referee.advance(590)
        assert 12 <= table.say("Watson, I'll give you $6 for 10 eggs").bid.price <= Decimal("15.25")


def test_the_sample_has_the_samples_faults(reader):
    table = Table(reader, "sample")
    assert table.say("Celia, I want 2 eggs") is None
    table.say("Watson, I want 2 eggs")
    assert table.say("I accept") is None
    assert table.say("Watson, how about $3?").refusal == "no items included in bid offer"
    assert any(
        (line := carried.say("Watson, I'll give you $6 for 10 cups of flour")).is_sale and line.bid.price < 10
        for seed in range(10)
        if (carried := Table(reader, "sample", seed)).say("Watson, I want 1 egg")
    )


def test_the_fixed_markup_never_moves(reader):
    table = Table(reader, "fixed")
    assert table.say("Watson, I want 5 eggs").bid == offer(10, egg=5)
    assert table.say("Watson, how about $9?").bid == offer(10, egg=5)
    assert table.say("Celia, I want 5 eggs", "I can offer you 5 eggs for $12.") is None
    assert table.say("I accept") is None
    assert table.say("Watson, I accept your offer of 5 eggs for $8").bid == offer(10, egg=5)
    assert table.say("Watson, I accept").bid == accept(10, egg=5)


def test_the_undercutter_goes_five_percent_under_down_to_its_floor(reader):
    table = Table(reader, "undercutter")
    line = table.say("Celia, I want 10 eggs", "How about if I sell you 10 egg for 20 USD.")
    assert (line.bid, line.refusal) == (offer(19, egg=10), None)
    assert table.say("Celia, I want 10 eggs", "I can offer you 10 eggs for $5.").bid == offer(11, egg=10)
    assert table.say("Celia, I accept") is None


def test_a_bare_price_put_to_the_undercutter_is_for_its_own_offer(reader):
    table = Table(reader, "undercutter")
    table.say("Celia, I want 10 eggs", "I can offer you 10 eggs for $20.")
    table.celia.plan(table.referee.now + 2.5, "I can offer you 2 eggs for $5.")
    table.say("Watson, that's too expensive")
    assert table.say("Watson, how about $12?").bid == offer(19, egg=10)


@pytest.mark.parametrize("text", ["Watson, how about $3?", "Watson, that's too expensive"])
def test_the_fixed_markup_keeps_to_its_own_goods(reader, text):
    table = Table(reader, "fixed")
    table.say("Watson, I want 5 eggs")
    table.say("Celia, how much for 1 cup of milk?", "I can offer you 1 cup of milk for $4.")
    assert table.say(text).bid == offer(10, egg=5)


@pytest.mark.parametrize("policy", ["sample", "fixed", "undercutter"])
def test_only_whole_units_are_sold_and_only_for_whole_cents(reader, policy):
    table = Table(reader, policy)
    assert "only USD" in table.say("Watson, I'll give you 9 euros for 2 eggs").message.text
    assert "whole eggs" in table.say("Watson, I'll give you $9 for 2.5 eggs").message.text
    assert "whole cups" in table.say("Watson, I'll give you $9 for half a cup of milk").message.text
    table.say("Watson, how about $9?")
    table.say("Watson, I want 2 eggs")
    table.say("Watson, I accept your offer of 2 eggs for 4 euros")
    assert table.referee.ledger.sales == []
    assert table.say("Watson, I'll give you $9.559 for 2 cups of milk").bid == accept("9.55", milk=2)


@pytest.mark.parametrize("policy", ["fixed", "undercutter"])
@pytest.mark.parametrize("text", ["I'll pay $48", "Watson, I'll pay $48", "I'll pay $48 for 4 eggs"])
def test_a_bid_above_the_quote_gets_the_quote_again(reader, policy, text):
    table = Table(reader, policy)
    quote = table.say("I want 4 eggs").bid
    assert table.say(text).bid == quote
    assert table.say(f"Watson, I'll pay ${quote.price}").bid == accept(quote.price, egg=4)


def test_a_bare_sum_buys_nothing_that_was_never_quoted(reader):
    table = Table(reader, "fixed")
    assert table.say("Celia, I want 4 eggs", "I can do 4 eggs for $9. Or take 30 eggs for $48.") is None
    assert table.say("I'll pay $48").bid == offer(8, egg=4)


@pytest.mark.parametrize("rules", Rules)
@pytest.mark.parametrize("yes", ["yes", "I accept", "deal at $6", "I'll pay 6 dollars for 4 eggs"])
def test_two_of_our_sellers_never_both_take_an_open_bid(reader, rules, yes):
    for seed in range(8):
        setup = draw_setup(seed, BAKERY)
        sellers = {name: Policy().seat(name, stock, seed, rules) for name, stock in setup.stocks.items()}
        referee = Referee(reader, setup, sellers, duration=600, rules=rules, seed=seed)
        for most, text in enumerate(["I'll pay 6 dollars for 4 eggs", yes]):
            referee.say(text)
            referee.advance(referee.now + 6)
            assert len(referee.confirmations) + len(referee.ledger.sales) <= most
        if yes in ("yes", "I accept"):
            assert referee.confirmations or referee.ledger.sales


def test_a_policy_names_what_is_wrong():
    with pytest.raises(ValueError, match="choose sample, fixed"):
        Policy("smaple")
    with pytest.raises(ValueError, match="apply to our seller"):
        Policy("sample", polite=True)
