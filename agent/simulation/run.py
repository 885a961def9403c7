"""Builds a scenario's agents and runs them, tick by tick."""

from collections import Counter
from functools import partial

from agent.simulation.outcome import AgentOutcome, Moment, Outcome
from agent.simulation.policies import Policy
from agent.simulation.scenario import Group, Scenario
from agent.simulation.trader import INFORMATION, NOTE, SOCIAL, Trader, Want, World
from exchange import ApplySocialEffect, Event, ExchangeCountered, Negotiation, Status


class Simulation:
    """Every agent has holdings. Only those that trade join the exchange system and get its component."""

    def __init__(self, scenario: Scenario, seed: int | None = None) -> None:
        self.scenario = scenario
        self.seed = scenario.seed if seed is None else seed
        self.world = World(scenario.timeout_ticks, scenario.money, self.seed)
        self.world.system.subscribe(self._record)
        self.policies: dict[str, Policy] = {}
        self._players: list[tuple[Trader, Policy, float]] = []
        self._goods = scenario.goods
        for name, group in scenario.agents.items():
            self.world.groups[name] = [self._create(each, name, group) for each in group.names(name)]
        self._introduce_partners()
        agents = self.world.agents
        self._keys = [*self._goods, *scenario.facts]
        self._before = {name: {key: agent.has(key) for key in self._keys} for name, agent in agents.items()}
        self._utility_before = {name: agent.utility() for name, agent in agents.items()}
        self._utility = dict(self._utility_before)
        self._gain_by_group = dict.fromkeys(scenario.trading_groups, 0.0)
        self._finished: Counter[Status] = Counter()
        self._counteroffers = 0
        self._deals: list[Negotiation] = []
        self._timeline = [Moment(0, {}, dict(self._gain_by_group))]

    def step(self) -> None:
        """One tick: idle negotiations time out, and then the traders act in a random order."""
        world = self.world
        world.tick += 1
        world.system.update(world.tick)
        world.random.shuffle(self._players)
        for trader, policy, attention in self._players:
            if world.random.random() < attention:
                policy.act(trader)
        if self._finished != self._timeline[-1].finished:
            self._timeline.append(Moment(world.tick, dict(self._finished), dict(self._gain_by_group)))

    def run(self) -> Outcome:
        while self.world.tick < self.scenario.ticks:
            self.step()
        return self.outcome()

    def outcome(self) -> Outcome:
        world = self.world
        deals = Counter(party for deal in self._deals for party in deal.parties)
        effects = sorted({key for agent in world.agents.values() for key in agent.effects_received})
        agents = [
            AgentOutcome(
                name,
                agent.group,
                world.system.has_party(name),
                deals[name],
                self._before[name] | dict.fromkeys(effects, 0),
                {key: agent.has(key) for key in (*self._keys, *effects)},
                self._utility_before[name],
                agent.utility(),
            )
            for name, agent in world.agents.items()
        ]
        statuses = self._finished + Counter(each.status for each in world.system.open_negotiations)
        return Outcome(
            self.scenario.name,
            self.seed,
            world.tick,
            world.money,
            statuses,
            self._counteroffers,
            agents,
            list(self._deals),
            list(self._timeline),
        )

    def _create(self, name: str, group_name: str, group: Group) -> Trader:
        world = self.world
        drawn = {key: spread.draw(world.random) for key, spread in group.holdings.items()}
        wants = {
            key: Want(float(want.value.draw(world.random)), float(want.decay))
            for key, want in group.wants.items()
        }
        trader = Trader(world, name, group_name, {key: drawn.get(key, 0) for key in self._goods}, wants)
        world.agents[name] = trader
        for key, known in drawn.items():
            if known and key.startswith(INFORMATION):
                world.memory.learn(name, key.removeprefix(INFORMATION))
        # Drawn either way, so that switching `trades` leaves the other agents as they were.
        policy = self.policies[name] = group.policy.draw(world.random)
        if group.trades:
            world.system.add_party(name, trader.inventory)
            world.system.subscribe(partial(policy.hear, trader), name)
            self._players.append((trader, policy, float(group.attention)))
        return trader

    def _introduce_partners(self) -> None:
        groups, trading = self.world.groups, self.scenario.trading_groups
        everyone = [agent for name in trading for agent in groups[name]]
        for name in trading:
            chosen = self.scenario.agents[name].partners
            partners = everyone if chosen is None else [each for each in everyone if each.group in chosen]
            for agent in groups[name]:
                agent.partners = partners

    def _record(self, event: Event) -> None:
        negotiation = event.negotiation
        if isinstance(event, ApplySocialEffect):
            target, key = self.world.agents[event.target_id], SOCIAL + event.effect
            if not event.effect.startswith(INFORMATION) and not key.startswith(NOTE):
                target.effects_received[key] = target.has(key) + event.value
        elif isinstance(event, ExchangeCountered):
            self._counteroffers += 1
        elif not negotiation.status.is_open:
            self._finished[negotiation.status] += 1
            if negotiation.status is Status.COMPLETED:
                self._record_deal(negotiation)

    def _record_deal(self, deal: Negotiation) -> None:
        self._deals.append(deal)
        for name in deal.parties:
            agent = self.world.agents[name]
            utility = agent.utility()
            self._gain_by_group[agent.group] += utility - self._utility[name]
            self._utility[name] = utility
