"""Describes a public name as JSON, and says what a later description has broken."""

import inspect
from dataclasses import fields, is_dataclass
from enum import Enum

OURS = ("agent.", "exchange.", "nlu.")


def parameters(function):
    """Such as ["text", "role=", "*seed="]: "=" marks a default, and "*" a keyword-only parameter."""
    marks = {"KEYWORD_ONLY": "*", "VAR_POSITIONAL": "...", "VAR_KEYWORD": "**", "POSITIONAL_ONLY": "/"}
    return [
        marks.get(each.kind.name, "") + each.name + "=" * (each.default is not each.empty)
        for each in inspect.signature(function).parameters.values()
        if each.name != "self"
    ]


def describe(thing):
    if inspect.isroutine(thing) and callable(thing):
        return {"parameters": parameters(thing)}
    if isinstance(thing, Enum):
        return {"value": thing.value}
    if not inspect.isclass(thing) or not thing.__module__.startswith(OURS):
        return {}
    own = [base for base in thing.__mro__ if base.__module__.startswith(OURS)]
    names = {name for base in own for name in vars(base) if not name.startswith(("_", "model_"))}
    names |= {field.name for field in fields(thing)} if is_dataclass(thing) else set()
    names |= {*getattr(thing, "__members__", ()), *getattr(thing, "model_fields", ())}
    found = {"members": {name: describe(getattr(thing, name, None)) for name in sorted(names)}}
    if getattr(thing, "_is_protocol", False):
        return found | {"protocol": True}
    if issubclass(thing, Exception):
        found["bases"] = [base.__name__ for base in thing.__mro__[1:-2]]
    if not issubclass(thing, Enum) and any({"__init__", "__new__"} & vars(base).keys() for base in own):
        found["parameters"] = parameters(thing)
    return found


def breaks(old, new):
    """Each way in which a program written against `old` would fail with `new`."""
    if "parameters" in old:
        yield from _broken_calls(old["parameters"], new.get("parameters", []))
    if old.get("value") != new.get("value") and "value" in old:
        yield f"the value was {old['value']!r}"
    yield from (f"no longer a {base}" for base in old.get("bases", ()) if base not in new.get("bases", ()))
    members = new.get("members", {})
    for name, member in old.get("members", {}).items():
        problems = breaks(member, members[name]) if name in members else ["removed"]
        yield from (f"{name}: {problem}" for problem in problems)
    if old.get("protocol"):
        yield from (f"{name}: added to a protocol" for name in members if name not in old["members"])


def _broken_calls(old, new):
    def name(parameter):
        return parameter.strip("*=")

    before, after = ([name(each) for each in listed if each[0] != "*"] for listed in (old, new))
    if after[: len(before)] != before:
        yield f"the positional parameters were {before}, and are {after}"
    yield from (f"{name(each)} is gone" for each in old if name(each) not in map(name, new))
    required = {name(each) for each in old if not each.endswith("=")}
    for each in new:
        if not (each.endswith("=") or each.startswith(("...", "**")) or name(each) in required):
            yield f"{name(each)} needs a default"
