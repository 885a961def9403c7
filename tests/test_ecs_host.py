"""The example adapter, on what a real host does to it."""

import json

import pytest

from examples.ecs_host import EXCHANGE_ENTITY, ExchangeComponent, Outcome, Resources, TradeSystem, World
from exchange import NegotiationComponent


def market():
    return World({"ada": {Resources: Resources(wood=10)}, "ben": {Resources: Resources(stone=6)}, "cy": {}})


async def adapt(world):
    """The adapter, and a list that collects the outcomes of actions."""
    trade, outcomes = TradeSystem(world, holdings={"resource": Resources}, outcome=Outcome), []
    world.event_bus.subscribe("action_outcome_ready", lambda m: outcomes.append(m["action_outcome"]))
    await trade.update(0)
    return trade, outcomes


def propose(world, target="ben"):
    terms = {"offer": {"resource.wood": 4}, "ask": {"resource.stone": 3}}
    world.act("ada", 1, "propose_exchange", target_agent_id=target, **terms)


def accept(world):
    world.act("ben", 1, "respond_to_offer", negotiation_id="n1", response="accept")


async def test_entities_join_and_leave_between_ticks():
    world = market()
    trade, outcomes = await adapt(world)
    propose(world, "cy")
    propose(world)
    world.add_component("cy", Resources())
    del world.entities["ben"]
    await trade.update(1)
    propose(world, "cy")
    assert [outcome.success for outcome in outcomes] == [False, True, True]
    assert list(world.get_component("ada", NegotiationComponent).active_negotiations) == ["n2"]


@pytest.mark.parametrize(
    ("wood", "success", "left"), [(5, True, Resources(1, 3)), (3, False, Resources(3, 0))]
)
async def test_a_replaced_component_is_the_one_that_pays(wood, success, left):
    world = market()
    _, outcomes = await adapt(world)
    propose(world)
    world.add_component("ada", Resources(wood=wood))
    accept(world)
    assert (outcomes[-1].success, world.get_component("ada", Resources)) == (success, left)


async def test_an_open_negotiation_survives_a_snapshot():
    world, restored = market(), market()
    await adapt(world)
    propose(world)
    saved = json.loads(json.dumps(world.get_component(EXCHANGE_ENTITY, ExchangeComponent).to_dict()))
    restored.entities[EXCHANGE_ENTITY] = {ExchangeComponent: ExchangeComponent(saved)}
    await adapt(restored)
    accept(restored)
    assert restored.get_component("ben", Resources) == Resources(wood=4, stone=3)
