"""A user's own policy: loading it, and saying where it went wrong."""

import inspect

from agent.simulation.loader import ScenarioError
from agent.simulation.policies import Policy
from agent.user_code import load_class, with_place
from exchange import HandlerError


def load_policy(spec: str) -> type[Policy]:
    try:
        kind = load_class(spec, "my_policy:Donor")
    except Exception as error:
        raise ScenarioError(f"cannot load policy {spec!r}: {describe_failure(error)}") from error
    if not (isinstance(kind, type) and issubclass(kind, Policy)):
        raise ScenarioError(f"policy {spec!r} must be a subclass of agent.simulation.policies.Policy")
    if inspect.isabstract(kind):
        raise ScenarioError(f"policy {spec!r} has no method {min(kind.__abstractmethods__)}")
    return kind


def describe_failure(error: BaseException) -> str:
    return with_place(error.errors[0] if isinstance(error, HandlerError) else error)
