"""`humaine-agent init`."""

from pathlib import Path
from typing import Annotated

import typer

from agent.cli.common import fail


def init(folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new or empty folder.")]) -> None:
    """Write editable patterns and examples, with a shop, a voice, a strategy and a test."""
    from agent.custom.starter import write_starter
    from nlu.errors import SourceError
    from training.scaffold import write_sources

    try:
        write_sources(folder)
        write_starter(folder)
    except SourceError as error:
        fail(error)
    own = "--shop shop.toml --voice voice.toml --strategy my_strategy:Mine"
    typer.echo(f"Wrote {folder}, where each file explains itself. Edit them, then in that folder run:")
    typer.echo(f"  humaine-agent play {own}")
    typer.echo(f"  humaine-agent evaluate dialogues.jsonl {own}")
    typer.echo("After a change to patterns, examples or topics, train, and add --model my-model to those:")
    typer.echo(f'  humaine-agent train --from "{folder.absolute()}" --out my-model')
