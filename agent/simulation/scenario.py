"""What a scenario says: the tables of its file, as checked models."""

import re
from collections.abc import Callable, Mapping
from functools import cached_property
from random import Random
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field, PlainValidator, ValidationInfo, field_validator

from agent.simulation.policies import POLICIES, Policy
from agent.simulation.trader import INFORMATION, is_intangible
from agent.simulation.values import Range, Share, Spread, Table, suggest

VERSION = 1
MAX_AGENTS = 10_000
MAX_TICKS = 100_000
MAX_KEYS = 100
MAX_TURNS = 2_000_000

# What would steer a terminal, break a line or reverse the text beside it.
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def _check_name(name: str) -> str:
    if not 0 < len(name) <= 80 or name != name.strip():
        raise ValueError("a name must be 1 to 80 characters, with no space at either end")
    if control := _CONTROL.search(name):
        raise ValueError(f"a name cannot have the control character {control[0]!r}")
    return name


Name = Annotated[str, AfterValidator(_check_name)]


def _flatten(table: object, is_leaf: Callable[[Mapping[str, Any]], bool] = lambda _: False) -> object:
    """TOML reads `resource.wood = 3` as a table in a table. Join such keys again."""
    if not isinstance(table, dict):
        return table
    flat: dict[str, object] = {}
    for key, value in table.items():
        inner = _flatten(value, is_leaf) if isinstance(value, dict) and value and not is_leaf(value) else None
        entries = {f"{key}.{k}": v for k, v in inner.items()} if isinstance(inner, dict) else {key: value}
        if repeated := flat.keys() & entries.keys():
            raise ValueError(f"{min(repeated)!r} is given twice")
        flat |= entries
    return flat


class WantSpec(Table):
    value: Range
    decay: Share = 0


def _as_want(value: object) -> object:
    return value if isinstance(value, dict) else {"value": value}


def _is_want(table: Mapping[str, Any]) -> bool:
    return any(name in table for name in WantSpec.model_fields)


class PolicySpec:
    """A policy's class and its settings, among which a range gives each agent its own value."""

    def __init__(self, kind: type[Policy], settings: Mapping[str, Any]) -> None:
        self.kind = kind
        self.settings = settings

    @classmethod
    def parse(cls, value: object, info: ValidationInfo) -> "PolicySpec":
        policies = (info.context or {}).get("policies", POLICIES)
        settings = dict(value) if isinstance(value, dict) else {"name": value}
        name = settings.pop("name", None)
        if not isinstance(name, str):
            raise ValueError(f"needs a name; {suggest('', policies)}")
        if name not in policies:
            raise ValueError(f"there is no policy {name!r}; {suggest(name, policies)}")
        return cls(policies[name], settings)

    def build(self, pick: Callable[[Spread], object], context: object = None) -> Policy:
        settings = {key: pick(v) if isinstance(v, Spread) else v for key, v in self.settings.items()}
        return self.kind.model_validate(settings, context=context)

    def draw(self, random: Random) -> Policy:
        return self.build(lambda spread: spread.draw(random))


class Group(Table):
    """`count` agents of one kind."""

    count: int = Field(1, ge=1, le=MAX_AGENTS)
    trades: bool = True
    attention: Share = 1
    partners: list[str] | None = None
    holdings: Annotated[dict[Name, Range], BeforeValidator(lambda table: _flatten(table))] = Field({})
    wants: Annotated[
        dict[Name, Annotated[WantSpec, BeforeValidator(_as_want)]],
        BeforeValidator(lambda table: _flatten(table, _is_want)),
    ] = Field({})
    policy: Annotated[PolicySpec, PlainValidator(PolicySpec.parse)] = PolicySpec(POLICIES["taker"], {})

    def names(self, group_name: str) -> list[str]:
        return [group_name] if self.count == 1 else [f"{group_name}-{n + 1}" for n in range(self.count)]


class Scenario(Table):
    version: int = VERSION
    name: Name = "Scenario"
    ticks: int = Field(100, ge=1, le=MAX_TICKS)
    timeout_ticks: int = Field(5, ge=1, le=MAX_TICKS)
    seed: int = 0
    money: Name = "money"
    agents: dict[Name, Group]

    @field_validator("version")
    @classmethod
    def _check_version(cls, version: int) -> int:
        if version != VERSION:
            raise ValueError(f"this program reads version {VERSION}, not {version}")
        return version

    @cached_property
    def held_keys(self) -> list[str]:
        return list(dict.fromkeys(key for group in self.agents.values() for key in group.holdings))

    @cached_property
    def goods(self) -> list[str]:
        return [key for key in self.held_keys if not is_intangible(key)]

    @cached_property
    def facts(self) -> list[str]:
        return [key for key in self.held_keys if key.startswith(INFORMATION)]

    @cached_property
    def trading_groups(self) -> list[str]:
        return [name for name, group in self.agents.items() if group.trades]
