"""All that happens in a run, as the rows of tidy tables."""

from collections.abc import Mapping
from decimal import Decimal

from agent.simulation.outcome import Outcome, rounded
from agent.simulation.policies import name_of
from agent.simulation.run import Simulation
from exchange import Amount, ApplySocialEffect, Event

COLUMNS = {
    "agents": ("agent", "group", "policy", "trades", "deals", "utility_before", "utility_after", "gain"),
    "values": ("agent", "kind", "key", "value"),
    "events": (
        *("event", "tick", "negotiation", "revision", "type", "actor"),
        *("proposer", "responder", "offer", "ask", "reason"),
    ),
    "terms": ("event", "giver", "taker", "key", "amount"),
    "holdings": ("tick", "agent", "key", "amount"),
}

# By table. A row has the values of that table's columns.
Records = dict[str, list[tuple[object, ...]]]


class Recorder:
    """Runs a simulation that has not yet started, and keeps its records."""

    def __init__(self, simulation: Simulation) -> None:
        self.records: Records = {name: [] for name in COLUMNS}
        self._simulation = simulation
        self._world = simulation.world
        self._held: dict[tuple[str, str], Amount] = {}

    def run(self) -> Outcome:
        simulation = self._simulation
        self._world.system.subscribe(self._add_event)
        self._add_values()
        self._add_holdings()
        while self._world.tick < simulation.scenario.ticks:
            simulation.step()
            self._add_holdings()
        outcome = simulation.outcome()
        for agent in outcome.agents:
            policy = name_of(type(simulation.policies[agent.name]))
            utilities = map(rounded, (agent.utility_before, agent.utility_after, agent.gain))
            self.records["agents"].append(
                (agent.name, agent.group, policy, agent.trades, agent.deals, *utilities)
            )
        return outcome

    def _add_values(self) -> None:
        """Before the first tick, since a policy may change its own settings."""
        simulation = self._simulation
        for name, agent in self._world.agents.items():
            kinds: dict[str, Mapping[str, object]] = {
                "holding": {key: agent.has(key) for key in simulation.scenario.agents[agent.group].holdings},
                "want": {key: want.value for key, want in agent.wants.items()},
                "decay": {key: want.decay for key, want in agent.wants.items()},
                "policy": {key: _plain(value) for key, value in simulation.policies[name]},
            }
            for kind, values in kinds.items():
                self.records["values"] += [(name, kind, *each) for each in values.items()]

    def _add_holdings(self) -> None:
        """Every agent is looked at, because a policy may also make or use up goods."""
        facts = self._simulation.scenario.facts
        for name, agent in self._world.agents.items():
            for key in (*agent.inventory, *facts, *agent.effects_received):
                amount = agent.has(key)
                if self._held.get((name, key)) != amount:
                    self._held[name, key] = amount
                    self.records["holdings"].append((self._world.tick, name, key, amount))

    def _add_event(self, event: Event) -> None:
        if isinstance(event, ApplySocialEffect):
            return  # it is among the terms of its deal
        negotiation, number = event.negotiation, len(self.records["events"]) + 1
        terms = negotiation.history[-1]
        proposer, responder = terms.proposer_id, terms.responder_id
        # A party's own move is told to the other alone.
        actor = negotiation.other(event.recipients[0]) if len(event.recipients) == 1 else None
        self.records["events"].append(
            (
                *(number, event.tick, negotiation.negotiation_id, negotiation.revision),
                *(event.name.removeprefix("exchange_"), actor, proposer, responder),
                *(_in_words(terms.offer), _in_words(terms.ask), negotiation.reason),
            )
        )
        for giver, taker in ((proposer, responder), (responder, proposer)):
            self.records["terms"] += [(number, giver, taker, *each) for each in terms.gives(giver).items()]


def _in_words(goods: Mapping[str, Amount]) -> str:
    return " + ".join(f"{amount} {key}" for key, amount in goods.items())


def _plain(setting: object) -> object:
    return setting if isinstance(setting, int | float | Decimal | None) else str(setting)
