"""The `humaine-agent` command. Each subcommand is the function of its name in the module of its name."""

import io
import sys
from collections.abc import Iterable
from importlib import import_module
from typing import Annotated

import typer

from agent.cli.common import reporting_mistakes

COMMANDS = (
    "serve",
    "play",
    "parse",
    "evaluate",
    "init",
    "train",
    "compare",
    "arena",
    "simulate",
    "rounds",
    "study",
    "download",
)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        typer.echo(f"humaine-agent {version('humaine-agent')}")
        raise typer.Exit


def build_app(commands: Iterable[str] = COMMANDS) -> typer.Typer:
    app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)

    @app.callback()
    def humaine_agent(
        _: Annotated[
            bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
        ] = False,
    ) -> None:
        """An offline seller agent for the HUMAINE negotiation platform."""
        if isinstance(sys.stdout, io.TextIOWrapper):
            # Redirected output on Windows has a narrow encoding, and users type anything.
            sys.stdout.reconfigure(errors="backslashreplace")

    for name in commands:
        command = getattr(import_module(f"agent.cli.{name}"), name)
        app.command(name)(reporting_mistakes()(command))
    return app


def main() -> None:
    # Importing only the command that was asked for keeps `serve` listening within a second of launch.
    asked = [name for name in sys.argv[1:2] if name in COMMANDS]
    build_app(asked or COMMANDS)(prog_name="humaine-agent")
