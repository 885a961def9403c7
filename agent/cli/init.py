"""`humaine-agent init`."""

from pathlib import Path
from typing import Annotated

import typer

from agent.cli.common import fail


def init(folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new or empty folder.")]) -> None:
    """Write an editable copy of the patterns and example sentences."""
    from nlu.errors import SourceError
    from training.scaffold import write_sources

    try:
        write_sources(folder)
    except SourceError as error:
        fail(error)
    typer.echo(f"Wrote {folder / 'patterns'} and {folder / 'examples'}. Edit them, then run:")
    typer.echo(f'  humaine-agent train --from "{folder}" --out my-model')
