import pytest

from agent.simulation.loader import ScenarioError, load_scenario, shipped_text
from agent.simulation.policies import Prisoner
from agent.simulation.run import Simulation
from exchange import Status


class Alternator(Prisoner):
    def cooperates(self, mine, theirs, random):
        return len(mine) % 2 == 1


def match(one, other, bank="", extra="", seed=0, ticks=21):
    text = f"""
    ticks = {ticks}
    agents.bank = {{ policy = {{ name = "banker", rounds = 10{bank} }}, holdings.money = 100 }}
    agents.one = {{ policy = {one}, wants.money = 1 }}
    agents.other = {{ policy = {other}, wants.money = 1{extra} }}
    """
    return Simulation(load_scenario(text, policies={"alternator": Alternator}), seed)


def payoffs(simulation):
    return tuple(agent.gain for agent in simulation.run().agents[1:])


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("one", "other", "expected"),
    [
        ("cooperator", "cooperator", (30, 30)),
        ("defector", "defector", (10, 10)),
        ("cooperator", "defector", (0, 50)),
        ("tit_for_tat", "defector", (9, 14)),
        ("tit_for_tat", "grudger", (30, 30)),
        ("tit_for_tat", "alternator", (25, 25)),
        ("tit_for_two_tats", "defector", (8, 18)),
        ("tit_for_two_tats", "alternator", (15, 40)),
        ("grudger", "alternator", (29, 9)),
        ("pavlov", "defector", (5, 30)),
        ("pavlov", "alternator", (23, 23)),
    ],
)
def test_ten_rounds_pay_what_is_known(one, other, expected, seed):
    assert payoffs(match(repr(one), repr(other), seed=seed)) == expected


@pytest.mark.parametrize(
    ("one", "bank", "expected"),
    [
        ('"cooperator"', ", temptation = 7.5, sucker = 1", (10, 75)),
        ('"cooperator"', ", noise = 1", (50, 0)),
        ('"cooperator"', ", temptation = 30", (0, 90)),  # the bank runs dry
        ('{ name = "tit_for_tat", forgiveness = 1 }', "", (0, 50)),
        ('{ name = "gambler", chance = 0 }', "", (10, 10)),
    ],
)
def test_settings_change_the_payoffs(one, bank, expected):
    assert payoffs(match(one, '"defector"', bank)) == expected


def test_a_player_hears_and_sees_nothing_until_it_has_moved_too():
    simulation = match('"defector"', '"tit_for_tat"', extra=", attention = 0")
    heard = []
    simulation.world.system.subscribe(heard.append, "other")
    outcome = simulation.run()
    assert outcome.statuses[Status.TIMED_OUT] > 0
    assert (heard, outcome.deals) == ([], [])
    assert all(agent.before == agent.after for agent in outcome.agents)


def test_a_slow_player_plays_the_same_match():
    simulation = match('"tit_for_tat"', '"defector"', extra=", attention = 0.7", ticks=100)
    assert payoffs(simulation) == (9, 14)


def test_the_shipped_tournament_without_its_gambler_has_the_known_scores():
    outcome = Simulation(load_scenario(shipped_text("dilemma").split("[agents.gambler]")[0])).run()
    # Each nice policy gets 4 x 150 from the others, and the rest against the defector.
    assert {agent.name: agent.gain for agent in outcome.agents[1:]} == {
        "cooperator": 600 + 0,
        "tit_for_tat": 600 + 49,
        "tit_for_two_tats": 600 + 48,
        "grudger": 600 + 49,
        "pavlov": 600 + 25,
        "defector": 250 + 54 + 58 + 54 + 150,
    }
    assert outcome.statuses == {Status.COMPLETED: 6 * 5 * 50}


def test_a_tournament_too_large_to_finish_is_refused():
    with pytest.raises(ScenarioError, match="players times agents times ticks"):
        match('"defector"', '"defector"', extra=", count = 1000")
