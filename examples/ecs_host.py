"""The exchange core inside an entity-component host, with a tick loop and an event bus.

Run as `python examples/ecs_host.py`. `TradeSystem` is the adapter, and runs unchanged under ARLA. All that
follows it stands in for your host.
"""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, fields
from typing import Any

from exchange import (
    ComponentHoldings,
    Event,
    ExchangeSystem,
    Negotiation,
    ProposeExchangeAction,
    Refusal,
    RespondToOfferAction,
    Status,
)

Message = dict[str, Any]
EXCHANGE_ENTITY = "exchange"


class NamedComponents(Mapping[str, object]):
    """An entity's components under the names that keys use. Looked up afresh, as a host may replace one."""

    def __init__(self, state: Any, entity_id: str, types: Mapping[str, type]) -> None:
        self._state, self._entity_id, self._types = state, entity_id, types

    def __getitem__(self, name: str) -> object:
        return self._state.get_component(self._entity_id, self._types[name])

    def __iter__(self) -> Iterator[str]:
        return iter(self._types)

    def __len__(self) -> int:
        return len(self._types)


@dataclass
class ExchangeComponent:
    """Puts the core's state into the host's snapshots. Restore it as `ExchangeComponent(data)`."""

    saved: Message | None = None
    core: ExchangeSystem | None = None

    def to_dict(self) -> Message:
        return self.core.to_dict() if self.core else self.saved or {}

    def validate(self, entity_id: str) -> tuple[bool, list[str]]:
        return True, []


class TradeSystem:
    """Actions come in from the bus, outcomes and events go out to it, and each tick drives the timeouts.

    An entity trades while it has every component in `holdings`. `outcome` is the host's class for the
    result of an action.
    """

    def __init__(
        self,
        simulation_state: Any,
        config: Any = None,
        cognitive_scaffold: Any = None,
        *,
        holdings: Mapping[str, type],
        outcome: Callable[[bool, str, float, Message], object],
        timeout_ticks: int = 10,
    ) -> None:
        self.simulation_state, self.event_bus = simulation_state, simulation_state.event_bus
        self._types, self._outcome = holdings, outcome
        self.core = self._open(timeout_ticks)
        self.core.subscribe(self._forward)
        self.event_bus.subscribe("execute_propose_exchange_action", self._propose)
        self.event_bus.subscribe("execute_respond_to_offer_action", self._respond)

    async def update(self, current_tick: int) -> None:
        state, core = self.simulation_state, self.core
        traders = state.get_entities_with_components(list(self._types.values()))
        for party_id in core.parties:
            if party_id not in traders:
                core.remove_party(party_id, current_tick)
        for entity_id in traders:
            if not core.has_party(entity_id):
                core.add_party(entity_id, self._holdings(entity_id))
            state.add_component(entity_id, core.component(entity_id))
        core.update(current_tick)

    def _open(self, timeout_ticks: int) -> ExchangeSystem:
        """A new core, or the one in the snapshot that the host has restored."""
        state = self.simulation_state
        if EXCHANGE_ENTITY not in state.entities:
            state.add_entity(EXCHANGE_ENTITY)
            core = ExchangeSystem(timeout_ticks)
        else:
            saved = state.get_component(EXCHANGE_ENTITY, ExchangeComponent).to_dict()
            core = ExchangeSystem.from_dict(saved, {each: self._holdings(each) for each in saved["parties"]})
        state.add_component(EXCHANGE_ENTITY, ExchangeComponent(core=core))
        return core

    def _holdings(self, entity_id: str) -> ComponentHoldings:
        return ComponentHoldings(NamedComponents(self.simulation_state, entity_id, self._types))

    def _propose(self, message: Message) -> None:
        self._execute(message, self.core.propose, ProposeExchangeAction)

    def _respond(self, message: Message) -> None:
        self._execute(message, self.core.respond, RespondToOfferAction)

    def _execute(self, message: Message, call: Callable[..., Negotiation], action: type) -> None:
        entity_id, plan, tick = (
            message["entity_id"],
            message["action_plan_component"],
            message["current_tick"],
        )
        try:
            deal = call(entity_id, action(**plan.params), tick)
            details = {"negotiation_id": deal.negotiation_id, "status": deal.status.value}
            outcome = self._outcome(deal.status is not Status.FAILED, deal.reason or "", 0.0, details)
        except Refusal as refusal:
            outcome = self._outcome(False, str(refusal), 0.0, {"refusal": type(refusal).__name__})
        result = {"action_outcome": outcome, "original_action_plan": plan}
        self.event_bus.publish(
            "action_outcome_ready", {"entity_id": entity_id, "current_tick": tick, **result}
        )

    def _forward(self, event: Event) -> None:
        self.event_bus.publish(event.name, {each.name: getattr(event, each.name) for each in fields(event)})


class Bus:
    def __init__(self) -> None:
        self._handlers: dict[str, list[Callable[[Message], object]]] = defaultdict(list)

    def subscribe(self, name: str, handler: Callable[[Message], object]) -> None:
        self._handlers[name].append(handler)

    def publish(self, name: str, message: Message) -> None:
        for handler in self._handlers[name]:
            handler(message)


@dataclass
class World:
    entities: dict[str, dict[type, Any]] = field(default_factory=dict)
    event_bus: Bus = field(default_factory=Bus)

    def add_entity(self, entity_id: str) -> None:
        self.entities[entity_id] = {}

    def add_component(self, entity_id: str, component: object) -> None:
        self.entities[entity_id][type(component)] = component

    def get_component(self, entity_id: str, kind: type) -> Any:
        return self.entities.get(entity_id, {}).get(kind)

    def get_entities_with_components(self, kinds: list[type]) -> list[str]:
        return [name for name, components in self.entities.items() if components.keys() >= set(kinds)]

    def act(self, entity_id: str, tick: int, action_id: str, **params: object) -> None:
        message = {"entity_id": entity_id, "action_plan_component": Plan(params), "current_tick": tick}
        self.event_bus.publish(f"execute_{action_id}_action", message)


@dataclass
class Plan:
    params: Message


@dataclass
class Outcome:
    success: bool
    message: str
    base_reward: float
    details: Message


@dataclass
class Resources:
    wood: int = 0
    stone: int = 0


async def main() -> None:
    world = World({"ada": {Resources: Resources(wood=10)}, "ben": {Resources: Resources(stone=6)}})
    trade = TradeSystem(world, holdings={"resource": Resources}, outcome=Outcome, timeout_ticks=2)

    def report_refusal(message: Message) -> None:
        if not message["action_outcome"].success:
            print("refused:", message["action_outcome"].message)

    bus = world.event_bus
    bus.subscribe("action_outcome_ready", report_refusal)
    bus.subscribe("apply_social_effect", lambda m: print(m["effect"], m["value"], "for", m["target_id"]))
    for name in ("exchange_completed", "exchange_timed_out"):
        bus.subscribe(name, lambda m: print(m["negotiation"].negotiation_id, m["negotiation"].status))

    def propose(wood: int, stone: int) -> tuple[str, str, Message]:
        terms = {"offer": {"resource.wood": wood}, "ask": {"resource.stone": stone}}
        return "ada", "propose_exchange", {"target_agent_id": "ben", **terms}

    def respond(entity_id: str, response: str, **terms: object) -> tuple[str, str, Message]:
        return entity_id, "respond_to_offer", {"negotiation_id": "n1", "response": response, **terms}

    plans = [
        propose(wood=4, stone=3),
        respond("ben", "counter", counter_offer={"resource.stone": 2, "increase_trust": 1}),
        respond("ada", "accept"),
        propose(wood=50, stone=1),
        propose(wood=1, stone=4),
    ]
    for tick in range(8):
        await trade.update(tick)
        if tick < len(plans):
            entity_id, action_id, params = plans[tick]
            world.act(entity_id, tick, action_id, **params)
    for entity_id in trade.core.parties:
        print(entity_id, world.get_component(entity_id, Resources))


if __name__ == "__main__":
    asyncio.run(main())
