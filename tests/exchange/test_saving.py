import json
from decimal import Decimal

import pytest

import exchange as x
from tests.exchange.world import World


def through_json(thing):
    return json.loads(json.dumps(thing.to_dict(), sort_keys=True))


def saved_world():
    world = World({"ada": x.Inventory({"wood": Decimal("10.50")}), "cy": x.Unlimited()})
    world.propose({"wood": 0.1})
    world.respond("counter", {"stone": 1}, tick=2)
    return world


def test_a_restored_system_carries_on():
    world = saved_world()
    system = x.ExchangeSystem.from_dict(through_json(world.system))
    assert system.get("n1") == world.system.get("n1")
    assert repr(system.holdings("ada")) == "Inventory({'wood': Decimal('10.50')})"
    assert isinstance(system.holdings("cy"), x.Unlimited)
    assert system.propose("ada", x.ProposeExchangeAction("cy", {}, {"gold": 1}), 5).negotiation_id == "n2"
    assert system.update(7) == []
    assert [each.negotiation_id for each in system.update(8)] == ["n1"]


def test_a_hosts_own_holdings_come_from_the_host():
    own = x.ComponentHoldings({})
    data = through_json(World({"cy": own}).system)
    with pytest.raises(x.InvalidState, match="'cy' has the host's own holdings"):
        x.ExchangeSystem.from_dict(data)
    system = x.ExchangeSystem.from_dict(data, {"cy": own, "ada": (purse := x.Inventory())})
    assert system.holdings("cy") is own
    assert system.holdings("ada") is purse


def test_a_common_purse_is_restored_once():
    purse = x.Inventory({"wood": 10})
    system = x.ExchangeSystem.from_dict(through_json(World({"ben": purse, "abe": purse}).system))
    assert system.holdings("abe") is system.holdings("ben")


def test_a_finished_negotiation_can_be_kept_on_its_own():
    deal = saved_world().respond("reject", by="ada", tick=3)
    assert x.Negotiation.from_dict(through_json(deal)) == deal


@pytest.mark.parametrize(
    ("path", "value", "message"),
    [
        ("version", 2, "it is version 2"),
        ("issued", 0, "never issued"),
        ("issued", -1, "zero or more"),
        ("issued", True, "must be int"),
        ("negotiation_timeout_ticks", "5", "timeout"),
        ("parties", {}, "'ada' is missing"),
        ("parties", None, "cannot restore"),
        ("parties/ada/amounts/wood", "lots", "not a number"),
        ("parties/ada/amounts/wood", -1, "zero or more"),
        ("negotiations/0/status", "COMPLETED", "only open"),
        ("negotiations/0/status", "PENDING", "at revision 2"),
        ("negotiations/0/status", "MAYBE", "MAYBE"),
        ("negotiations/0/offer", {"wood": 9}, "disagree"),
        ("negotiations/0/history", [], "must start with"),
        ("negotiations/0/history/1/proposer_id", "cy", "take turns"),
        ("negotiations/0/last_update_tick", 1, "backwards"),
    ],
)
def test_damaged_state_is_refused_with_its_cause(path, value, message):
    data = place = through_json(saved_world().system)
    *steps, last = (int(step) if step.isdigit() else step for step in path.split("/"))
    for step in steps:
        place = place[step]
    place[last] = value
    with pytest.raises(x.InvalidState, match=message):
        x.ExchangeSystem.from_dict(data)
