"""An entity-component host, with a tick loop and an event bus, that embeds the exchange core.

Run as `python examples/ecs_host.py`. Only `TradeSystem` knows of the core; the rest stands in for your host.
"""

import asyncio
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import Any

from exchange import (
    ComponentHoldings,
    Event,
    ExchangeSystem,
    ProposeExchangeAction,
    Refusal,
    RespondToOfferAction,
)

Message = dict[str, Any]
Entities = dict[str, dict[str, Any]]


class Bus:
    def __init__(self) -> None:
        self._handlers: dict[str, list[Callable[[Message], None]]] = defaultdict(list)

    def subscribe(self, name: str, handler: Callable[[Message], None]) -> None:
        self._handlers[name].append(handler)

    def publish(self, name: str, message: Message) -> None:
        for handler in self._handlers[name]:
            handler(message)


@dataclass
class Resources:
    wood: int = 0
    stone: int = 0


class TradeSystem:
    """The adapter: actions come in from the bus, events go out to it, and each tick drives the timeouts."""

    def __init__(self, entities: Entities, bus: Bus) -> None:
        self.bus = bus
        self.core = ExchangeSystem(negotiation_timeout_ticks=2)
        for entity_id, components in entities.items():
            if "resource" in components:
                components["negotiation"] = self.core.add_party(entity_id, ComponentHoldings(components))
        self.core.subscribe(self._forward)
        bus.subscribe("execute_exchange_action", self._execute)

    async def update(self, current_tick: int) -> None:
        self.core.update(current_tick)

    def _execute(self, message: Message) -> None:
        entity_id, action, tick = message["entity_id"], message["action"], message["current_tick"]
        try:
            if isinstance(action, ProposeExchangeAction):
                self.core.propose(entity_id, action, tick)
            else:
                self.core.respond(entity_id, action, tick)
        except Refusal as refusal:
            self.bus.publish("action_refused", {"entity_id": entity_id, "refusal": refusal})

    def _forward(self, event: Event) -> None:
        self.bus.publish(event.name, {field.name: getattr(event, field.name) for field in fields(event)})


async def main() -> None:
    entities: Entities = {"ada": {"resource": Resources(wood=10)}, "ben": {"resource": Resources(stone=6)}}
    bus = Bus()
    trade = TradeSystem(entities, bus)
    bus.subscribe("action_refused", lambda m: print("refused:", m["refusal"]))
    bus.subscribe("apply_social_effect", lambda m: print(m["effect"], m["value"], "for", m["target_id"]))
    for name in ("exchange_completed", "exchange_timed_out"):
        bus.subscribe(name, lambda m: print(m["negotiation"].negotiation_id, m["negotiation"].status))

    plans = {
        0: ("ada", ProposeExchangeAction("ben", {"resource.wood": 4}, {"resource.stone": 3})),
        1: ("ben", RespondToOfferAction("n1", "counter", {"resource.stone": 2, "increase_trust": 1})),
        2: ("ada", RespondToOfferAction("n1", "accept")),
        3: ("ada", ProposeExchangeAction("ben", {"resource.wood": 50}, {"resource.stone": 1})),
        4: ("ada", ProposeExchangeAction("ben", {"resource.wood": 1}, {"resource.stone": 4})),
    }
    for tick in range(8):
        await trade.update(tick)
        if tick in plans:
            entity_id, action = plans[tick]
            message = {"entity_id": entity_id, "action": action, "current_tick": tick}
            bus.publish("execute_exchange_action", message)
    for entity_id, components in entities.items():
        print(entity_id, components["resource"])


if __name__ == "__main__":
    asyncio.run(main())
