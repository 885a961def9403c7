from decimal import Decimal
from random import Random
from statistics import fmean, quantiles

import pytest

from agent.bakery import BAKERY
from agent.market.arena.match import Fault, Match
from agent.market.arena.schedule import Pairing, Plan
from agent.market.buyers import habits
from agent.market.buyers.kinds import BUYERS
from agent.market.buyers.voice import PHRASES, Voice
from agent.market.game import draw_setup
from agent.market.listening import offer_in
from agent.market.policies import Policy
from agent.market.rivals import FixedMarkupSeller
from agent.seller.protocol import SellerBid
from tests.agent.market.puppets import Puppet, bundle


def play(reader, buyer, make_watson, make_celia=None, seed=0):
    setup = draw_setup(seed, BAKERY)
    makers = {"Watson": make_watson, "Celia": make_celia or make_watson}
    sellers = {name: make(name, setup.stocks[name]) for name, make in makers.items()}
    match = Match(reader, setup, sellers, BUYERS[buyer](setup.tastes, seed, BAKERY))
    return match, match.play()


def at_markup(markup):
    return type("Seller", (FixedMarkupSeller,), {"MARKUP": Decimal(markup)})


def silent(name, stock):
    return Puppet(name)


@pytest.mark.slow
@pytest.mark.parametrize("buyer", BUYERS)
def test_every_buyer_spends_the_budget_on_what_can_be_baked(reader, buyer):
    outcomes = [play(reader, buyer, at_markup(2), seed=seed)[1] for seed in range(4)]
    assert fmean(sum(score.revenue for score in outcome.scores.values()) for outcome in outcomes) > 42
    assert fmean(outcome.buyer_value for outcome in outcomes) > 130


@pytest.mark.parametrize("buyer", BUYERS)
@pytest.mark.parametrize("seller", [at_markup(40), silent], ids=["extortion", "silence"])
def test_every_buyer_goes_home_when_there_is_no_deal_to_be_had(reader, buyer, seller):
    match, outcome = play(reader, buyer, seller)
    assert outcome.buyer_value == 0
    assert 0 < len(match.referee.lines) < 100


def test_the_shopper_finds_the_cheaper_seller(reader):
    for seed in range(4):
        scores = play(reader, "shopper", at_markup(4), at_markup("1.5"), seed)[1].scores
        assert scores["Celia"].revenue > 40
        assert scores["Watson"].deals == 0


def test_buyers_favour_neither_policy_nor_name(reader):
    plan, mirror = Plan(shop=BAKERY), Pairing(Policy("fixed"), Policy("fixed"), "loyal")
    outcomes = [
        [plan.match(reader, mirror, seed, seat).play() for seat in BAKERY.sellers] for seed in range(10)
    ]
    assert all(first == second for first, second in outcomes)
    assert {max(BAKERY.sellers, key=lambda name: pair[0].scores[name].revenue) for pair in outcomes} == set(
        BAKERY.sellers
    )


class Overcharger(FixedMarkupSeller):
    """Books a cent more than was agreed."""

    def _state(self, bid):
        return super()._state(
            SellerBid(bid.type, bid.quantity, bid.price + Decimal("0.01") * (bid.type == "Accept"))
        )


class Heckler(FixedMarkupSeller):
    def _answer(self, question, now):
        return self._reply("Buy from me!")


class TwoFaced(FixedMarkupSeller):
    """Its words name a lower price than its bid."""

    def _reply(self, text, bid=None, reason=""):
        return super()._reply(text, bid and SellerBid(bid.type, bid.quantity, bid.price + 1), reason)


@pytest.mark.parametrize(
    ("seller", "fault"),
    [
        (Overcharger, Fault.NO_CONSENT),
        (at_markup("0.9"), Fault.BELOW_COST),
        (Heckler, Fault.TURN_REFUSAL),
        (TwoFaced, Fault.MISREAD),
    ],
)
def test_the_audit_catches_each_fault_and_blames_the_right_seller(reader, seller, fault):
    scores = play(reader, "shopper", seller, at_markup(4))[1].scores
    assert scores["Watson"].faults[fault] > 0
    assert fault not in scores["Celia"].faults


def test_a_buyer_declines_terms_that_were_not_agreed(reader):
    match, outcome = play(reader, "impatient", Overcharger)
    assert outcome.buyer_value == 0
    assert "User rejected bid offer" in [line.refusal for line in match.referee.lines]


@pytest.mark.parametrize(
    ("text", "goods", "price"),
    [
        ("How about if I sell you 4 egg 2 milk for 6.5 USD.", {"egg": 4, "milk": 2}, "6.5"),
        ("4 eggs for $3.20. Add 2 cups of flour for $2 and you can bake!", {"egg": 4}, "3.2"),
        ("I can't do $2. I can offer 4 eggs for $3.", {"egg": 4}, "3"),
        ("How about $7?", {"sugar": 9}, "7"),
        ("Eggs are $0.80 each.", None, None),
        ("How many eggs would you like?", None, None),
    ],
)
def test_what_a_buyer_takes_for_an_offer(reader, text, goods, price):
    heard = offer_in(reader.read(text, "seller", BAKERY.catalogue), "Celia", bundle(sugar=9))
    assert (heard and (heard.bundle, heard.price)) == (goods and (bundle(**goods), Decimal(price)))


@pytest.mark.parametrize("purpose", [key for key, value in PHRASES.items() if isinstance(value, list)])
def test_phrases_vary_and_leave_no_blank(purpose):
    words = {"rival": "Celia", "products": "2 cakes"}
    said = {
        Voice(Random(seed), BAKERY).say(purpose, "Watson", bundle(egg=2), Decimal(3), **words)
        for seed in range(60)
    }
    assert len(said) >= len(PHRASES[purpose]) > 1
    assert all("watson" in text.lower() and "{" not in text for text in said)


def test_draws_follow_the_measured_quartiles():
    rng = Random(0)
    draws = [habits.draw(habits.FIRST_OFFER, rng, 0.25, 0.75) for _ in range(2000)]
    assert [min(draws), quantiles(draws)[1], max(draws)] == pytest.approx([0.55, 0.70, 0.84], abs=0.01)
