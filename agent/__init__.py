"""The seller, its HTTP edge, the practice market and the command line."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from quart import Quart

    from agent.server.settings import Settings


def create_app(settings: "Settings | None" = None) -> "Quart":
    """The agent as an ASGI application: `hypercorn 'agent:create_app()'`."""
    from agent.server import embedded

    return embedded.create_app(settings)
