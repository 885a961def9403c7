"""What the commands share for seating an agent by its URL."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated

import typer

from agent.cli.common import fail
from agent.market.remote import DEFAULT_LISTEN
from agent.seller.platform import Rules
from nlu.files.text import printable

if TYPE_CHECKING:
    from agent.market.remote.breaches import Breach
    from agent.market.remote.switchboard import Switchboard
    from agent.market.remote.visitor import Visitor

ListenOption = Annotated[
    str, typer.Option(metavar="PORT", help="Where an agent at a URL sends its messages. Or HOST:PORT.")
]
RulesOption = Annotated[Rules, typer.Option(help="Which version of the platform's turn rules to play by.")]


@contextmanager
def switchboard_on(
    listen: str, on_breach: Callable[[str, "Breach"], None] | None = None
) -> Iterator["Switchboard"]:
    from agent.market.remote.switchboard import Switchboard

    with Switchboard(listen, on_breach) as switchboard:
        typer.echo(f"Acting as the orchestrator on port {switchboard.port}.", err=True)
        yield switchboard


@contextmanager
def visitor_at(address: str | None, listen: str, rules: Rules) -> Iterator["Visitor | None"]:
    """The rival for a person to play against. Its breaches are printed as they happen."""
    if address is None:
        if rules is not Rules.CURRENT or listen != DEFAULT_LISTEN:
            fail("--rules and --listen are for a rival at a URL: add --rival URL")
        yield None
        return
    from agent.market.remote.caller import agent_url
    from agent.market.remote.visitor import Visitor

    def report(url: str, breach: "Breach") -> None:
        typer.echo(printable(f"{url} {breach}"), err=True)

    try:
        url = agent_url(address)
    except ValueError as error:
        fail(error)
    with switchboard_on(listen, report) as switchboard:
        yield Visitor(url, switchboard, rules)
