"""One scenario, run for each seed and each combination of settings."""

from collections.abc import Generator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import product
from math import prod
from statistics import fmean
from typing import Any, NamedTuple

from agent.simulation.changes import MAX_RUNS, Change, label
from agent.simulation.loader import ScenarioError, load_scenario
from agent.simulation.outcome import Outcome, rounded
from agent.simulation.policies import Policy
from agent.simulation.records import Recorder, Records
from agent.simulation.run import Simulation
from agent.simulation.scenario import Scenario
from agent.simulation.user_policy import describe_failure
from agent.simulation.values import suggest
from agent.workers import cores, map_in_order
from exchange import Status

VERSION = 1
MAX_COMBINATIONS = 1000


@dataclass(frozen=True)
class Summary:
    """What is kept of each run, however many there are."""

    run: int
    scenario: str
    changes: tuple[Change, ...]
    seed: int
    statuses: dict[Status, int]
    counteroffers: int
    gains_from_trade: float
    mean_gain_by_group: dict[str, float]

    def to_dict(self) -> dict[str, Any]:
        return {
            "run": self.run,
            "scenario": self.scenario,
            "seed": self.seed,
            "settings": {change.key: change.plain for change in self.changes},
            "negotiations": {status.value: count for status, count in self.statuses.items()},
            "counteroffers": self.counteroffers,
            "gains_from_trade": self.gains_from_trade,
            "mean_gain_by_group": self.mean_gain_by_group,
        }


class Result(NamedTuple):
    summary: Summary
    records: Records  # empty unless asked for
    outcome: Outcome | None  # only of a lone run


@dataclass(frozen=True)
class Sweep:
    """`choices` has the values to try for each setting. A seed of None is the scenario's own."""

    text: str
    source: str = "scenario"
    policies: Mapping[str, type[Policy]] = field(default_factory=dict)
    choices: Sequence[Sequence[Change]] = ()
    seeds: Sequence[int | None] = (None,)

    def __len__(self) -> int:
        return prod(map(len, self.choices)) * len(self.seeds)

    @property
    def keys(self) -> list[str]:
        return [values[0].key for values in self.choices]

    def check(self) -> None:
        """Raises ScenarioError for any combination that cannot run, so that no time is lost on the others."""
        self._check_size()
        plain, used = self.scenario(()), set()
        for changes in product(*self.choices):
            scenario = self.scenario(changes)
            used |= {group.policy.kind for group in scenario.agents.values()}
            # A slip in a name would otherwise quietly add a group or a good.
            for known, now in ((plain.agents, scenario.agents), (plain.held_keys, scenario.held_keys)):
                if new := [name for name in now if name not in known]:
                    problem = f"{self.source} has no {new[0]!r}; {suggest(new[0], known)}"
                    raise ScenarioError(f"--set {label(changes)}: {problem}")
        if unused := [name for name, kind in self.policies.items() if kind not in used]:
            raise ScenarioError(
                f"no agent has the policy {unused[0]!r}: name it in the scenario, "
                f"or add --set agents.{list(plain.agents)[-1]}.policy={unused[0]}"
            )

    def scenario(self, changes: Sequence[Change]) -> Scenario:
        return load_scenario(self.text, self.source, self.policies, changes)

    def run(self, *, jobs: int | None = None, record: bool = False) -> Generator[Result, None, None]:
        """The results come in order, and do not depend on `jobs`."""
        tasks = enumerate(product(product(*self.choices), self.seeds), 1)
        # Without the lists of values and seeds, which would be sent to a worker with every task.
        bare = Sweep(self.text, self.source, self.policies)
        play = partial(bare._play, record=record, keep_outcome=len(self) == 1)
        return map_in_order(play, tasks, min(jobs or cores(), len(self)))

    def _check_size(self) -> None:
        if repeated := [key for key in self.keys if self.keys.count(key) > 1]:
            raise ScenarioError(f"--set {repeated[0]} is given twice: put its values between commas")
        if "seed" in self.keys:
            raise ScenarioError("give seeds with --seed or --seeds, not with --set")
        if prod(map(len, self.choices)) > MAX_COMBINATIONS or len(self) > MAX_RUNS:
            raise ScenarioError(
                f"a sweep is limited to {MAX_COMBINATIONS:,} combinations of settings and {MAX_RUNS:,} runs"
            )

    def _play(
        self, task: tuple[int, tuple[tuple[Change, ...], int | None]], *, record: bool, keep_outcome: bool
    ) -> Result:
        number, (changes, seed) = task
        scenario = self.scenario(changes)
        try:
            simulation = Simulation(scenario, seed)
            recorder = Recorder(simulation)
            outcome = recorder.run() if record else simulation.run()
        except Exception as error:  # a user's policy can raise anything, and not all of it can be pickled
            which = ", ".join([f"seed {scenario.seed if seed is None else seed}", *map(str, changes)])
            raise ScenarioError(f"the run with {which} stopped: {describe_failure(error)}") from error
        groups = outcome.groups()
        summary = Summary(
            number,
            outcome.name,
            changes,
            outcome.seed,
            {status: outcome.statuses[status] for status in Status},
            outcome.counteroffers,
            rounded(outcome.gains_from_trade),
            {name: rounded(fmean(each.gain for each in groups[name])) for name in scenario.trading_groups},
        )
        return Result(summary, recorder.records, outcome if keep_outcome else None)


def by_settings(summaries: Sequence[Summary]) -> dict[str, list[Summary]]:
    """The runs of each combination, under the settings in which it differs from the others."""
    columns = zip(*(summary.changes for summary in summaries), strict=True)
    varied = {column[0].key for column in columns if len({change.text for change in column}) > 1}
    grouped: dict[str, list[Summary]] = {}
    for summary in summaries:
        name = ", ".join(str(each).removeprefix("agents.") for each in summary.changes if each.key in varied)
        grouped.setdefault(name, []).append(summary)
    return grouped


def gains_by_group(runs: Sequence[Summary]) -> dict[str, list[float]]:
    return {group: [run.mean_gain_by_group[group] for run in runs] for group in runs[0].mean_gain_by_group}


def to_dict(summaries: Sequence[Summary]) -> dict[str, Any]:
    return {"version": VERSION, "runs": [summary.to_dict() for summary in summaries]}
