"""What the commands share for seating an agent by its URL."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated

import typer

from agent.cli.common import fail
from agent.market.turns import Rules

if TYPE_CHECKING:
    from agent.market.remote.breaches import Breach
    from agent.market.remote.switchboard import Switchboard

ListenOption = Annotated[
    str, typer.Option(metavar="PORT", help="Where an agent at a URL sends its messages. Or HOST:PORT.")
]
RulesOption = Annotated[Rules, typer.Option(help="The orchestrator's generation.")]


@contextmanager
def switchboard_for(
    needed: bool, listen: str, on_breach: Callable[[str, "Breach"], None] | None = None
) -> Iterator["Switchboard | None"]:
    if not needed:
        yield None
        return
    from agent.market.remote.switchboard import ListenError, Switchboard

    try:
        switchboard = Switchboard(listen, on_breach)
    except ListenError as error:
        fail(error)
    with switchboard:
        typer.echo(f"Acting as the orchestrator on port {switchboard.port}.", err=True)
        yield switchboard
