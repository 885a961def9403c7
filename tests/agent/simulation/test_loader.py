from decimal import Decimal

import pytest

from agent.simulation.loader import ScenarioError, load_scenario
from agent.simulation.run import Simulation

GOOD = """\
ticks = 5
money = "coin"

[agents.shop]
policy = { name = "shopkeeper", good = "food.bread", price = 2.5 }
holdings = { food.bread = 4 }

[agents.buyer]
count = 2
partners = [
    "shop",
]
policy = { name = "shopper", good = "food.bread" }

[agents.buyer.holdings]
coin = [5, 9]

[agents.buyer.wants]
coin = 1
food.bread = { value = 4, decay = 0.2 }
"""


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("ticks = 5", "tiks = 5", "line 1: tiks: no such setting; did you mean 'ticks'?"),
        ("ticks = 5", "ticks = 0", "line 1: ticks: must be greater than or equal to 1"),
        ("ticks = 5", 'ticks = "5"', "line 1: ticks: must be a whole number, without quotes"),
        ("ticks = 5", "ticks = ", "line 1: not valid TOML: Invalid value at column 9"),
        ("ticks = 5", "version = 2", "line 1: version: this program reads version 1, not 2"),
        (
            "ticks = 5",
            'name = "a\\u001b[2J"',
            "line 1: name: a name cannot have the control character '\\x1b'",
        ),
        ("ticks = 5", '"a\\u001b" = 1', "line 1: 'a\\x1b': no such setting"),
        ("ticks = 5", "ticks = " + "9" * 5000, "too many digits"),
        ("ticks = 5", "ticks = " + "[" * 5000, "nested too deeply"),
        ("ticks = 5", "#" * 200_001, "limit of 200,000 characters"),
        ("ticks = 5", "ticks =\u00a05", "no-break"),
        ("ticks = 5", "```toml", "take out the ``` lines"),
        ('"coin"', "“coin”", 'use straight quotes (")'),
        ('"coin"', '"gold"', "line 2: money: nobody holds the money, 'gold'"),
        ('money = "coin"', "", "line 5: agents.shop.policy: nobody holds the money"),
        (
            '"shopkeeper"',
            '"shopkeper"',
            "line 5: agents.shop.policy: there is no policy 'shopkeper'; did you",
        ),
        ('name = "shopkeeper", ', "", "line 5: agents.shop.policy: needs a name; the choices are auctioneer"),
        (", price = 2.5", "", "line 5: agents.shop.policy.price: is missing"),
        (
            "price = 2.5",
            "prize = 2.5",
            "line 5: agents.shop.policy.prize: no such setting; did you mean 'price'",
        ),
        ("price = 2.5", "price = [0, 2]", "line 5: agents.shop.policy.price: must be more than 0"),
        (
            "price = 2.5",
            "price = [3, 2]",
            "line 5: agents.shop.policy.price: a range must start with its low",
        ),
        ('bread" }', 'bred" }', "line 13: agents.buyer.policy.good: nobody holds a good 'food.bred'"),
        ("bread = 4", "bread = -4", "line 6: agents.shop.holdings.food.bread: must be from 0 to"),
        ("food.bread = 4", '"food.bread" = nan', "line 6: agents.shop.holdings.food.bread: must be finite"),
        ("bread = 4", "bread = true", "line 6: agents.shop.holdings.food.bread: must be a number"),
        ("bread = 4", "bread = 1e-9", "at most 6 decimal places"),
        (
            "bread = 4",
            'bread = 4, "food.bread" = 5',
            "line 6: agents.shop.holdings: 'food.bread' is given twice",
        ),
        (
            "bread = 4",
            "bread = 4, social.trust = 1",
            "line 6: agents.shop.holdings.social.trust: cannot be held",
        ),
        ("bread = 4", "bread = 4, information.x = 2", "a fact is 1 (known)"),
        ("[agents.shop]", "[agents.buyer-1]\n[agents.shop]", "two agents would be called 'buyer-1'"),
        ("[agents.shop]", "[[agents.shop]]", "line 4: agents.shop: must be a table"),
        ("count = 2", "cout = 2", "line 9: agents.buyer.cout: no such setting; did you mean 'count'?"),
        ("count = 2", "count = 10000", "there are 10,001, and the limit is 10,000"),
        ("count = 2", "trades = false", "agents: at least two must trade"),
        ('"shop",', '"shops",', "line 10: agents.buyer.partners: no agents are called 'shops'"),
        ("[5, 9]", "[5, 7, 9]", "line 16: agents.buyer.holdings.coin: a range must be two numbers"),
        ("[5, 9]", '"5"', "line 16: agents.buyer.holdings.coin: must be a number without quotes"),
        ("coin = 1", "coins = 1", "line 19: agents.buyer.wants.coins: nobody holds it; did you mean 'coin'?"),
        ("decay = 0.2", "decay = 2", "line 20: agents.buyer.wants.food.bread.decay: must be from 0 to 1"),
        ("decay = 0.2", "decoy = 0.2", "line 20: agents.buyer.wants.food.bread.decoy: no such setting"),
        (GOOD, "\n", "the file is empty"),
        (GOOD, '{"agents": {}}', "looks like JSON"),
        (GOOD, "ticks = 100000\nagents.a.count = 21", "line 1: ticks: agents times ticks is 2,100,000"),
    ],
    ids=lambda value: ascii(value[:24]),
)
def test_a_fault_is_named_with_its_place(old, new, message):
    assert old in GOOD
    with pytest.raises(ScenarioError) as caught:
        load_scenario(GOOD.replace(old, new, 1), "mine.toml")
    assert str(caught.value).startswith("mine.toml")
    assert message in str(caught.value)


def test_dotted_and_quoted_keys_mean_the_same():
    quoted = GOOD.replace("food.bread =", '"food.bread" =')
    assert Simulation(load_scenario(quoted)).run() == Simulation(load_scenario(GOOD)).run()


def test_accents_match_however_they_are_composed():
    text = GOOD.replace("agents.shop", 'agents."caf\u00e9"').replace('"shop",', '"cafe\u0301",')
    assert load_scenario(text).agents["buyer"].partners == ["caf\u00e9"]


def test_a_range_gives_each_agent_its_own_exact_value_with_both_ends_included():
    text = "[agents.a]\ncount = 60\nholdings = { coin = [0.1, 0.3], egg = [1, 2] }"
    agents = Simulation(load_scenario(text)).world.agents.values()
    assert {agent.has("coin") for agent in agents} == {Decimal("0.1"), Decimal("0.2"), Decimal("0.3")}
    assert {agent.has("egg") for agent in agents} == {1, 2}
