"""Reads a scenario from TOML text, and names the place of any fault."""

import tomllib
import unicodedata
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from importlib.resources import files
from operator import attrgetter
from typing import Any

from pydantic import BaseModel, ValidationError

from agent.simulation.changes import Change, apply_change, label
from agent.simulation.policies import POLICIES, Policy
from agent.simulation.scenario import MAX_AGENTS, MAX_KEYS, MAX_TURNS, Group, Scenario, WantSpec
from agent.simulation.trader import INFORMATION, SOCIAL, TRUST
from agent.simulation.values import Spread, suggest
from nlu.errors import SourceError, UserError
from nlu.files.toml import parse_toml

MAX_CHARACTERS = 200_000
SHIPPED = ("barter", "market", "auction", "ultimatum", "trust", "dilemma")

_TABLE_AT_DEPTH: dict[int, type[BaseModel]] = {1: Scenario, 3: Group}
_EXPECTED = {
    "int_type": "must be a whole number",
    "bool_type": "must be true or false",
    "string_type": "must be text in quotes",
    "list_type": "must be a list in [brackets]",
    "dict_type": "must be a table",
    "model_type": "must be a table",
    "missing": "is missing",
}


class ScenarioError(UserError):
    """A scenario cannot be run. The message names the file, the line and the setting."""


class _Fault(Exception):
    def __init__(self, place: Sequence[str], problem: str) -> None:
        self.place = place
        self.problem = problem


def shipped_text(name: str) -> str:
    if name not in SHIPPED:
        raise ScenarioError(f"there is no shipped scenario {name!r}; {suggest(name, SHIPPED)}")
    return (files("agent.simulation") / "scenarios" / f"{name}.toml").read_text(encoding="utf-8")


def load_scenario(
    text: str,
    source: str = "scenario",
    policies: Mapping[str, type[Policy]] | None = None,
    changes: Sequence[Change] = (),
) -> Scenario:
    """`source` is what messages call the text, `policies` adds your own, and `changes` override the text."""
    if len(text) > MAX_CHARACTERS:
        raise ScenarioError(f"{source}: longer than the limit of {MAX_CHARACTERS:,} characters")
    # Composed, so that a name matches itself however its accents were typed.
    text = unicodedata.normalize("NFC", text.removeprefix("\ufeff"))
    if not text.strip():
        raise ScenarioError(
            f"{source}: the file is empty; `humaine-agent simulate --show` prints one to start from"
        )
    try:
        data = parse_toml(text, source)
        for change in changes:
            apply_change(data, change)
        try:
            scenario = Scenario.model_validate(data, context={"policies": {**POLICIES, **(policies or {})}})
        except ValidationError as error:
            raise _explain(error) from None
        _check_size(scenario)
        for name, group in scenario.agents.items():
            _check_keys(scenario, name, group)
            _check_policy(scenario, name, group)
    except _Fault as fault:
        if changes:
            where = f"{source} with {label(changes)}"
        else:
            line = _line_of(text, fault.place)
            where = source if line is None else f"{source}, line {line}"
        raise ScenarioError(f"{where}: {_printable('.'.join(fault.place))}: {fault.problem}") from None
    except SourceError as error:
        raise ScenarioError(str(error)) from None
    except (RecursionError, ValueError, ArithmeticError):
        raise ScenarioError(f"{source}: a value is nested too deeply or has too many digits") from None
    return scenario


def _printable(text: str) -> str:
    return text if text.isprintable() else repr(text)


def _explain(
    error: ValidationError, within: Sequence[str] = (), model: type[BaseModel] | None = None
) -> _Fault:
    # A misspelt setting is also a missing one, and the spelling is the cause.
    first = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
    place = [str(part) for part in first["loc"] if isinstance(part, str) and part != "[key]"]
    if first["type"] == "extra_forbidden":
        fields = (model or _TABLE_AT_DEPTH.get(len(place), WantSpec)).model_fields
        problem = f"no such setting; {suggest(place[-1], fields)}"
    else:
        message = first["msg"].removeprefix("Value error, ").replace("Input should be", "must be")
        problem = _EXPECTED.get(first["type"], message)
        if first["type"] in ("int_type", "bool_type") and isinstance(first["input"], str):
            problem += ", without quotes"
    return _Fault([*within, *place], problem)


def _check_size(scenario: Scenario) -> None:
    groups = scenario.agents
    count = sum(group.count for group in groups.values())
    if count > MAX_AGENTS:
        raise _Fault(["agents"], f"there are {count:,}, and the limit is {MAX_AGENTS:,}")
    if count * scenario.ticks > MAX_TURNS:
        raise _Fault(
            ["ticks"], f"agents times ticks is {count * scenario.ticks:,}; the limit is {MAX_TURNS:,}"
        )
    players = sum(group.count for group in groups.values() if group.policy.kind.meets_everyone)
    if (turns := players * count * scenario.ticks) > MAX_TURNS:
        raise _Fault(["ticks"], f"players times agents times ticks is {turns:,}; the limit is {MAX_TURNS:,}")
    if len({key for group in groups.values() for key in (*group.holdings, *group.wants)}) > MAX_KEYS:
        raise _Fault(["agents"], f"they hold and want more than the limit of {MAX_KEYS} different things")
    if sum(groups[name].count for name in scenario.trading_groups) < 2:
        raise _Fault(["agents"], "at least two must trade")
    taken: set[str] = set()
    for name, group in groups.items():
        if clash := taken.intersection(group.names(name)):
            raise _Fault(["agents", name], f"two agents would be called {min(clash)!r}")
        taken.update(group.names(name))


def _check_keys(scenario: Scenario, name: str, group: Group) -> None:
    for key, spread in group.holdings.items():
        place = ["agents", name, "holdings", key]
        if key.startswith(SOCIAL) or key in ("social", "information"):
            raise _Fault(place, "cannot be held: only goods and facts (information.FACT) can")
        is_0_or_1 = all(type(end) is int and end <= 1 for end in (spread.low, spread.high))
        if key.startswith(INFORMATION) and not is_0_or_1:
            raise _Fault(place, "a fact is 1 (known), 0 (not known) or [0, 1]")
    held = scenario.held_keys
    for key in group.wants:
        if key not in held and not key.startswith(SOCIAL):
            raise _Fault(["agents", name, "wants", key], f"nobody holds it; {suggest(key, [*held, TRUST])}")
    for partner in group.partners or ():
        if partner not in scenario.agents:
            problem = f"no agents are called {partner!r}; {suggest(partner, scenario.agents)}"
            raise _Fault(["agents", name, "partners"], problem)


def _check_policy(scenario: Scenario, name: str, group: Group) -> None:
    place, policy = ["agents", name, "policy"], group.policy
    needs_money = policy.kind.uses_money or "money" in scenario.model_fields_set
    if needs_money and scenario.money not in scenario.goods:
        problem = f"nobody holds the money, {scenario.money!r}: set `money` to one of the goods"
        raise _Fault(["money"] if "money" in scenario.model_fields_set else place, problem)
    settings = dict(policy.settings)
    for key, value in settings.items():
        if isinstance(value, list) and not any(isinstance(item, str) for item in value):
            try:
                settings[key] = Spread.parse(value)
            except ValueError as error:
                raise _Fault([*place, key], str(error)) from None
    policy.settings = settings
    context = {"goods": scenario.goods, "groups": scenario.trading_groups}
    try:
        for end in ("low", "high"):
            policy.build(attrgetter(end), context)
    except ValidationError as error:
        raise _explain(error, place, policy.kind) from None


def _line_of(text: str, place: Sequence[str]) -> int | None:
    """tomllib keeps no positions, so find the shortest start of the file that has as much of `place`."""
    lines = text.split("\n")
    parts = ".".join(place).split(".")[:12]

    def reached(count: int) -> int:
        # A cut inside a value of several lines does not parse; go on to that value's end.
        for end in range(count, min(count + 30, len(lines)) + 1):
            try:
                return _depth(tomllib.loads("\n".join(lines[:end]) + "\n"), parts)
            except tomllib.TOMLDecodeError:
                continue
        return 0

    depth = reached(len(lines))
    return bisect_left(range(len(lines) + 1), depth, key=reached) if depth else None


def _depth(table: Any, parts: Sequence[str]) -> int:
    """How many of `parts` lead into `table`, where a quoted key may stand for several."""
    if not isinstance(table, dict):
        return 0
    keys = {size: ".".join(parts[:size]) for size in range(1, len(parts) + 1)}
    return max(
        (size + _depth(table[key], parts[size:]) for size, key in keys.items() if key in table), default=0
    )
