"""Each shipped scenario behaves as the theory of its kind says it should."""

import re
from collections import Counter
from decimal import Decimal
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent.simulation.loader import SHIPPED, load_scenario, shipped_text
from agent.simulation.policies import POLICIES, Prisoner
from agent.simulation.run import Simulation
from exchange import Status

MANUAL = (Path(__file__).resolve().parents[3] / "docs" / "simulate.md").read_text(encoding="utf-8")
seeds = pytest.mark.parametrize("seed", range(5))


def run(name, seed, old="", new=""):
    text = shipped_text(name)
    assert old in text
    simulation = Simulation(load_scenario(text.replace(old, new)), seed)
    return simulation.world, simulation.run()


def assert_conserved(world, outcome):
    for key in world.agents[outcome.agents[0].name].inventory:
        assert sum(a.before[key] for a in outcome.agents) == sum(a.after[key] for a in outcome.agents)
        assert min(agent.after[key] for agent in outcome.agents) >= 0


@pytest.mark.parametrize("name", SHIPPED)
def test_a_run_is_repeatable_and_its_books_balance(name):
    world, outcome = run(name, 1)
    assert outcome == run(name, 1)[1]
    assert outcome.deals != run(name, -1)[1].deals
    assert_conserved(world, outcome)
    assert outcome.statuses.total() == world.system.to_dict()["issued"]
    assert outcome.statuses[Status.COMPLETED] == len(outcome.deals) > 0
    assert sum(outcome.timeline[-1].gain_by_group.values()) == pytest.approx(outcome.gains_from_trade)


@seeds
def test_barter_leaves_every_trader_better_off_and_the_hermit_alone(seed):
    world, outcome = run("barter", seed)
    *traders, hermit = outcome.agents
    assert all(agent.gain > 0 and sum(map(bool, agent.after.values())) >= 3 for agent in traders)
    assert (hermit.after, hermit.gain, world.system.has_party("hermit")) == (hermit.before, 0, False)
    assert outcome.counteroffers and outcome.statuses[Status.REJECTED] and outcome.statuses[Status.TIMED_OUT]


@seeds
def test_the_market_sells_only_at_posted_prices_until_no_loaf_is_worth_buying(seed):
    world, outcome = run("market", seed, "ticks = 25", "ticks = 60")
    assert {s.sellers: set(s.unit_prices) for s in outcome.sales()} == {"stall": {2.5}, "bakery": {3.2}}
    assert world.agents["stall"].has("food.bread") == 0
    price = {"money.coin": Decimal("3.20")}
    for household in world.groups["household"]:
        assert not household.can_give(price) or household.gain(price, {"food.bread": 1}) <= 0


@seeds
def test_each_lot_goes_to_the_keenest_bidder_at_the_second_value_within_an_increment(seed):
    world, outcome = run("auction", seed)
    values = {agent.name: agent.wants["art.painting"].value for agent in world.groups["collector"]}
    assert len(outcome.deals) == 3
    for deal in outcome.deals:
        winner, price = values.pop(deal.initiator_id), deal.offer["money.coin"]
        assert max(values.values()) - 4 <= price < winner
        assert price < max(values.values()) + 4


def test_nothing_is_sold_below_the_reserve():
    assert run("auction", 0, "reserve = 40", "reserve = 150")[1].deals == []


def test_a_bid_that_times_out_is_made_again():
    _, outcome = run("auction", 0, "increment = 4 }", "increment = 30, wait = 20 }")
    assert outcome.deals == []
    assert outcome.statuses[Status.TIMED_OUT] > 1


@seeds
def test_an_ultimatum_splits_the_pie_or_pays_nobody(seed):
    _, outcome = run("ultimatum", seed)
    agreed = 6 * 25 - outcome.statuses[Status.REJECTED]
    assert 0 < agreed < 6 * 25
    assert outcome.gains_from_trade == 10 * agreed
    assert outcome.groups()["bank"][0].gain == 0


@pytest.mark.parametrize("minimum", [1, 4])
def test_proposers_learn_the_least_that_responders_take(minimum):
    _, outcome = run("ultimatum", 0, "minimum = [2, 5]", f"minimum = {minimum}")
    assert {s.sellers: set(s.unit_prices) for s in outcome.sales()} == {
        "proposer": {10},
        "responder": {minimum},
    }


@seeds
def test_each_fact_learnt_is_paid_for_in_trust(seed):
    world, outcome = run("trust", seed)
    paid = Counter()
    for deal in outcome.deals:
        [fact] = deal.ask
        assert world.memory.knows(deal.initiator_id, fact.removeprefix("information."))
        paid[deal.parties] += deal.offer["social.increase_trust"]
    assert {pair: world.memory.trust(*pair) for pair in paid} == paid
    facts = [key for key in outcome.keys if key.startswith("information.")]
    assert (
        sum(a.after[key] - a.before[key] for a in outcome.agents for key in facts) == len(outcome.deals) > 10
    )
    assert world.memory.facts("stranger") == []


def test_gains_are_the_change_in_utility():
    text = """
    [agents.shop]
    policy = { name = "shopkeeper", good = "egg", price = 3 }
    holdings = { egg = 9 }
    wants = { money = 1, egg = 1 }
    [agents.cook]
    policy = { name = "shopper", good = "egg" }
    holdings = { money = 20 }
    wants = { money = 1, egg = { value = 8, decay = 0.5 } }
    """
    shop, cook = Simulation(load_scenario(text)).run().agents
    # Eggs are worth 8, 4 and then 2 to the cook, who so buys two.
    assert (cook.after, cook.gain, shop.gain) == ({"egg": 2, "money": 14}, 6, 4)


SETTINGS = {
    "shopkeeper": 'good = "egg", price = [0.5, 2]',
    "shopper": 'good = "egg"',
    "auctioneer": 'good = "egg", wait = [0, 2], reserve = [0, 2]',
    "bidder": 'good = "egg"',
    "proposer": 'token = "egg", bank = "g0", pie = 3, share = [0, 4]',
    "responder": "minimum = [0, 2]",
    "confidant": "price = [0, 3]",
    "banker": "rounds = 2, noise = 0.2",
    **{name: 'bank = "g0"' for name, policy in POLICIES.items() if issubclass(policy, Prisoner)},
}


@settings(max_examples=150)
@given(st.lists(st.sampled_from(list(POLICIES)), min_size=1, max_size=4), st.integers(0, 999))
def test_any_mix_of_policies_runs_without_a_refusal(policies, seed):
    text = "ticks = 15\ntimeout_ticks = 2\n" + "".join(
        f"""
        [agents.g{number}]
        count = 2
        attention = 0.8
        policy = {{ {", ".join(filter(None, [f'name = "{name}"', SETTINGS.get(name)]))} }}
        holdings = {{ egg = [0, 3], money = [0.0, 6.0], information.ford = [0, 1] }}
        wants.egg = {{ value = [0, 5], decay = 0.3 }}
        wants.money = [0, 2]
        wants.information.ford = 2
        """
        for number, name in enumerate(policies)
    )
    simulation = Simulation(load_scenario(text), seed)
    assert_conserved(simulation.world, simulation.run())


def test_the_manuals_scenario_runs():
    [scenario] = re.findall(r"```toml\n(.*?)```", MANUAL, re.DOTALL)
    assert Simulation(load_scenario(scenario)).run().deals


def test_the_manual_has_every_setting_and_all_that_me_offers():
    for name, policy in POLICIES.items():
        [row] = re.findall(rf"^\| `{name}` .*", MANUAL, re.MULTILINE)
        own = policy.model_fields.keys() - Prisoner.model_fields.keys()
        assert [field for field in own if f"`{field}`" not in row] == []
    me = Simulation(load_scenario("agents.a.count = 2")).world.agents["a-1"]
    names = [*(f"me.{name}" for name in dir(me)), *(f"me.world.{name}" for name in dir(me.world))]
    assert [name for name in names if "._" not in name and not re.search(rf"`{name}\b", MANUAL)] == []
