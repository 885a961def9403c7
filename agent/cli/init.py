"""`humaine-agent init`."""

from pathlib import Path
from typing import Annotated

import typer


def init(folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new or empty folder.")]) -> None:
    """Write a folder that is a whole agent: a shop, a voice, a strategy, examples and a test."""
    from agent.custom.starter import write_starter
    from training.scaffold import write_sources

    write_sources(folder)
    write_starter(folder)
    typer.echo(f"Wrote {folder}, where each file explains itself. Edit them, then in that folder run:")
    typer.echo("  humaine-agent play")
    typer.echo("  humaine-agent evaluate dialogues.jsonl")
    typer.echo("  humaine-agent serve")
    typer.echo("After a change to patterns, examples or topics:")
    typer.echo("  humaine-agent train")
