"""A user's own policy: loading it, and saying where it went wrong."""

import inspect
import sys
import traceback
from importlib import import_module
from pathlib import Path

from agent.simulation.loader import ScenarioError
from agent.simulation.policies import Policy
from exchange import HandlerError

_OURS = ("agent", "exchange", "pydantic", *sys.stdlib_module_names)


def load_policy(spec: str) -> type[Policy]:
    """The class named by `module:Class`. The module may be installed or lie in the working folder."""
    module, _, name = spec.rpartition(":")
    if not module or not name:
        raise ScenarioError(f"policy {spec!r} must be written module:Class, such as my_policy:Donor")
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    try:
        kind = getattr(import_module(module.removesuffix(".py")), name)
    except Exception as error:
        raise ScenarioError(f"cannot load policy {spec!r}: {describe_failure(error)}") from error
    if not (isinstance(kind, type) and issubclass(kind, Policy)):
        raise ScenarioError(f"policy {spec!r} must be a subclass of agent.simulation.policies.Policy")
    if inspect.isabstract(kind):
        raise ScenarioError(f"policy {spec!r} has no method {min(kind.__abstractmethods__)}")
    return kind


def describe_failure(error: BaseException) -> str:
    """The error, with the last line of the user's code that led to it."""
    if isinstance(error, HandlerError):
        error = error.errors[0]
    places = [
        f" ({frame.f_code.co_filename}, line {line})"
        for frame, line in traceback.walk_tb(error.__traceback__)
        if frame.f_globals.get("__name__", "").partition(".")[0] not in _OURS
    ]
    return f"{type(error).__name__}: {error}{places[-1] if places else ''}"
