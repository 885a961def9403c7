"""Options and error reporting that the commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NoReturn

import typer

from nlu.textfiles import printable

if TYPE_CHECKING:
    from nlu.reader import Reader

ModelOption = Annotated[
    Path | None,
    typer.Option("--model", metavar="DIR", help="A model folder made by `train`. Default: the shipped one."),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON instead of tables.")]
StrategyOption = Annotated[
    str | None, typer.Option("--strategy", metavar="MODULE:CLASS", help="Your own pricing strategy.")
]


def fail(problem: object) -> NoReturn:
    """Stop over a mistake in the user's input, with no traceback."""
    typer.echo("\n".join(map(printable, f"Error: {problem}".split("\n"))), err=True)
    raise typer.Exit(2)


def load_reader(model: Path | None) -> "Reader":
    from nlu.errors import ModelError
    from nlu.reader import Reader

    try:
        return Reader.load(model)
    except ModelError as error:
        fail(error)
