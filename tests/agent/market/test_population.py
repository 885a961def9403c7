from dataclasses import asdict, replace
from decimal import Decimal
from itertools import takewhile
from statistics import fmean, median

import pytest

from agent.bakery import BAKERY
from agent.market.arena.schedule import Pairing, Plan
from agent.market.buyers.deciders import Canvasser, Decider
from agent.market.buyers.kinds import PARTS
from agent.market.buyers.person import Person
from agent.market.buyers.planning import Wish
from agent.market.buyers.population import GROUPS, ORDINARY, draw_traits
from agent.market.buyers.suggestions import suggestions_in
from agent.market.game import Taste, draw_setup
from agent.market.listening import offer_in
from agent.market.policies import Policy
from agent.seller.protocol import OfferType, SellerBid
from nlu.reading import BidType
from tests.agent.market.puppets import bundle

LIST = bundle(egg=2, flour=4, milk=4)  # two batches of pancakes, worth 40
ASKED = "2 eggs, 4 cups of flour and 4 cups of milk"
DOUBLE = "4 eggs, 8 cups of flour and 8 cups of milk"
BERRIES = "2 packets of blueberries"  # worth 6 with the list
TASTES = {
    name: Taste(Decimal(20), dict.fromkeys(taste.bonuses, (Decimal(3), Decimal(6))))
    for name, taste in draw_setup(0, BAKERY).tastes.items()
}
# Sees every cent, takes no offence, and chooses between the first quotes.
PLAIN = replace(
    draw_traits("noisy", 0),
    indifference=0.0,
    snap_choice=1.0,
    asks_again=0,
    counters=0,
    curiosity=0.0,
    limit=0.75,
    real_concession=0.0,
)


class Visit:
    """One list. Each seller says its next line whenever the buyer has spoken, until the buyer accepts."""

    def __init__(self, reader, watson, celia, seed=0, budget=50, kind=Person, **traits):
        self.person = person = kind(TASTES, seed, replace(PLAIN, **traits), reader, BAKERY)
        person.budget, person.PRICE_FIRST_CHANCE = Decimal(budget), 0
        person._next_wish = iter([Wish(LIST, {}), None]).__next__
        self.said, self.deal = [], None
        scripts, offers = {"Watson": iter(watson), "Celia": iter(celia)}, {}
        for text in person.shop():
            self.said.append(text)
            if not person._wanted:
                continue  # a greeting
            agreed = [terms for terms in person._consents.values() if terms.seller]
            if agreed and (agreed[0] == offers.get(agreed[0].seller) or agreed[0].bundle != LIST):
                self.deal = agreed[0]
                return
            for name, script in scripts.items():
                if line := next(script, None):
                    offers[name] = person.hear(name, reader.read(line, "seller", BAKERY.catalogue))


def quote(price, goods=ASKED):
    return f"I can offer you {goods} for ${price}."


def named_in(reading):
    return next((entity.value for entity in reading.entities if entity.entity == "avatarName"), None)


def share_won(reader, watson, celia, **traits):
    deals = [Visit(reader, watson, celia, seed, **traits).deal for seed in range(40)]
    return fmean(deal is not None and deal.seller == "Watson" for deal in deals)


def test_the_parts_share_no_group():
    assert not set(PARTS["tuning"]) & set(PARTS["held-out"])
    assert not set(PARTS["classic"]) & set(PARTS["population"])


@pytest.mark.parametrize("group", GROUPS)
def test_people_differ_within_their_groups_ranges(group):
    people = [asdict(draw_traits(group, seed)) for seed in range(30)]
    assert people[0] == asdict(draw_traits(group, 0))
    for trait, (low, high) in {**ORDINARY, **GROUPS[group]}.items():
        values = {person[trait] for person in people}
        assert low <= min(values) <= max(values) <= high
        assert len(values) > 1 or low == high


@pytest.mark.slow
@pytest.mark.parametrize("group", GROUPS)
def test_every_group_buys_from_fair_sellers_and_favours_no_policy(reader, group):
    mirror = Pairing(Policy("fixed"), Policy("fixed"), group)
    pairs = [
        [Plan(shop=BAKERY).match(reader, mirror, seed, seat).play() for seat in BAKERY.sellers]
        for seed in range(3)
    ]
    assert all(first == second for first, second in pairs)
    assert fmean(sum(score.revenue for score in first.scores.values()) for first, _ in pairs) > 30


def test_near_prices_are_a_toss_up_and_far_ones_are_not(reader):
    assert share_won(reader, [quote("11.99")], [quote(12)]) == 1
    assert 0.3 < share_won(reader, [quote("11.99")], [quote(12)], indifference=0.05) < 0.7
    assert share_won(reader, [quote("11.40")], [quote(12)], indifference=0.05) == 1


@pytest.mark.parametrize(("price", "kept"), [(13, True), (14, False)])
def test_a_favourite_may_charge_a_little_more(reader, price, kept):
    visits = [Visit(reader, [quote(price)], [quote(12)], seed, loyalty=0.1) for seed in range(8)]
    assert {visit.person.favourite for visit in visits} == set(BAKERY.sellers)
    for visit in visits:
        assert (visit.deal.seller == "Watson") == (kept and visit.person.favourite == "Watson")


@pytest.mark.parametrize(
    ("asks_again", "patience", "price"), [(0, 9, 19), (1, 9, 17), (3, 9, 13), (3, 2, 15)]
)
def test_a_person_asks_again_for_as_long_as_patience_lasts(reader, asks_again, patience, price):
    watson, celia = map(quote, (20, 17, 17, 13)), map(quote, (19, 19, 15, 15))
    visit = Visit(reader, watson, celia, snap_choice=0.0, asks_again=asks_again, patience=patience)
    assert visit.deal.price == price


@pytest.mark.parametrize("kind", [Decider, Canvasser])
def test_a_second_quote_comes_too_late_for_one_who_chooses_at_once(reader, kind):
    watson, celia = [quote(13), quote(9), quote(8)], [quote(12)] * 3
    assert share_won(reader, watson, celia, kind=kind) == 0
    assert share_won(reader, watson, celia, snap_choice=0.0, asks_again=1) == 1


@pytest.mark.parametrize(
    ("group", "openings"), [("decider", {(None,)}), ("canvasser", {BAKERY.sellers, BAKERY.sellers[::-1]})]
)
def test_one_who_chooses_at_once_hears_both_and_haggles_once_with_one(reader, group, openings):
    seen, bids = set(), []
    for seed in range(6):
        match = Plan(shop=BAKERY).match(
            reader, Pairing(Policy("fixed"), Policy("fixed"), group), seed, "Watson"
        )
        match.play()
        lines = takewhile(lambda line: not line.is_sale, match.referee.lines)
        said = [line.reading for line in lines if line.message.role == "buyer"]
        questions = takewhile(lambda reading: not reading.prices, said)
        seen.add(tuple(named_in(each) for each in questions if each.goods))
        bids.append(sum(each.bid.type is BidType.BUY_OFFER for each in said))
    assert seen == openings
    assert min(bids) == median(bids) == 1  # a price past their limit draws a last offer too


def test_a_high_opening_is_held_against_a_seller(reader):
    watson, celia = [quote(29), quote("11.50")], [quote(12)]
    bargains = {"snap_choice": 0.0, "asks_again": 1}
    assert share_won(reader, watson, celia, **bargains, grudge=0.1, tolerance=3.0) == 1
    assert share_won(reader, watson, celia, **bargains, grudge=0.1, tolerance=0.5) == 0


@pytest.mark.parametrize(
    ("answer", "winner"),
    [
        (quote(11), "Watson"),
        (quote("11.90"), "Celia"),
        (f"{quote('12.10')} I'll throw in {BERRIES}.", "Watson"),
    ],
)
def test_a_token_concession_sends_a_person_away_and_a_real_extra_does_not(reader, answer, winner):
    touchy = {
        "snap_choice": 0.0,
        "asks_again": 1,
        "real_concession": 0.05,
        "walks_out": 1.0,
        "tolerance": 3.0,
    }
    assert Visit(reader, [quote("12.10"), answer], [quote(12)], **touchy).deal.seller == winner


@pytest.mark.parametrize(
    ("offer", "budget", "wins"),
    [
        (quote(13, f"{BERRIES}, {ASKED}"), 50, True),  # 15% more score for 8% more money
        (quote(15, f"{BERRIES}, {ASKED}"), 50, False),
        (quote("12.10", f"4 teaspoons of vanilla, {ASKED}"), 50, False),  # no use on pancakes
        (quote(23, DOUBLE), 50, True),
        (quote(25, DOUBLE), 50, False),
        (quote(20, DOUBLE), 19, False),
        # The last three dollars could not buy another batch, nor this much flavouring.
        (quote(15, f"6 packets of blueberries, {ASKED}"), 15, True),
        (quote(15, f"1 packet of blueberries, {ASKED}"), 15, False),
        (
            quote(1, "999999 eggs, 999999 cups of flour, 999999 cups of milk and 999999 oz chocolate"),
            50,
            False,
        ),
    ],
)
def test_other_goods_than_were_asked_are_judged_on_their_merits(reader, offer, budget, wins):
    assert share_won(reader, [offer], [quote(12)], budget=budget) == wins


@pytest.mark.parametrize(("budget", "wins"), [(50, False), (17, True)])
def test_money_too_little_for_another_bake_is_cheap_to_spend(reader, budget, wins):
    basket = quote(17, f"6 packets of blueberries, {ASKED}")
    assert share_won(reader, [basket], [quote(12)], budget=budget) == wins


def test_small_change_is_not_given_for_nothing(reader):
    padded = quote("12.30", f"1 tsp vanilla, {ASKED}")
    assert share_won(reader, [padded], [quote(12)], budget="12.30") == 0


def test_padding_is_sent_back(reader):
    padded = quote(16, f"4 teaspoons of vanilla, {ASKED}")
    visit = Visit(reader, [quote(12), padded, quote(12)], [quote(11)], snap_choice=0.0, asks_again=1)
    assert (visit.deal.seller, visit.deal.bundle) == ("Celia", LIST)
    alone = Visit(reader, [padded, quote(12)], [], compares=0.0)
    assert (alone.deal.bundle, alone.deal.price) == (LIST, 12)


@pytest.mark.parametrize(
    ("tip", "curiosity", "extra", "price"),
    [
        (f"Add {BERRIES} for $1.", 1.0, {"blueberry": 2}, 13),
        (f"Add {BERRIES} for $1.", 0.0, {}, 12),
        (f"Add {BERRIES} for $4.", 1.0, {}, 12),
        ("Add 4 teaspoons of vanilla for $0.10.", 1.0, {}, 12),
        (f"I'll throw in {BERRIES}.", 0.0, {"blueberry": 2}, 12),
    ],
)
def test_a_suggestion_is_taken_only_if_it_raises_the_score(reader, tip, curiosity, extra, price):
    visit = Visit(reader, [f"{quote(12)} {tip}"], [quote("12.20")], curiosity=curiosity)
    bid = SellerBid(OfferType.ACCEPT, {**LIST, **bundle(**extra)}, Decimal(price))
    assert visit.person.consents_to("Watson", bid)


@pytest.mark.parametrize(
    ("tip", "goods", "price"),
    [
        (f"With {BERRIES} it comes to $13.50.", {**LIST, **bundle(blueberry=2)}, "13.5"),
        (f"For $1.50 more, you get {BERRIES}.", {**LIST, **bundle(blueberry=2)}, "13.5"),
        (f"Or take {DOUBLE} for $22.", bundle(egg=4, flour=8, milk=8), "22"),
        (f"Or {BERRIES} plus {ASKED} for $13.", {**LIST, **bundle(blueberry=2)}, "13"),
        ("Add 1 egg, 2 cups of flour and 2 cups of milk for $5.", bundle(egg=3, flour=6, milk=6), "17"),
        (f"You could add {BERRIES}.", {**LIST, **bundle(blueberry=2)}, None),
    ],
)
def test_how_a_suggestion_is_understood(reader, tip, goods, price):
    reading = reader.read(f"{quote(12)} {tip}", "seller", BAKERY.catalogue)
    offer = offer_in(reading, "Watson", LIST)
    [suggestion] = suggestions_in(reading, offer, reader, BAKERY)
    total = price and Decimal(price)
    assert (suggestion.bundle_with(offer), suggestion.price_with(offer)) == (goods, total)
