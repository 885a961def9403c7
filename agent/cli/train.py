"""`humaine-agent train`."""

from pathlib import Path
from typing import Annotated

import typer

from agent.cli.common import fail


def train(
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where the model goes. An older one is replaced.")],
    sources: Annotated[
        list[Path] | None,
        typer.Option(
            "--from",
            metavar="PATH",
            help="A folder or file of examples, patterns, cases, or a Watson skill or CSV. May be repeated.",
        ),
    ] = None,
    extend: Annotated[
        bool | None,
        typer.Option(
            "--extend/--replace",
            help="Add to the shipped sources, or use yours alone. Default: extend, except for a copy made "
            "by `init` or a Watson skill that is not about negotiating.",
            show_default=False,
        ),
    ] = None,
    encoder: Annotated[
        str | None,
        typer.Option(
            metavar="NAME_OR_FOLDER",
            help="An ONNX sentence encoder, such as Xenova/all-MiniLM-L6-v2. Needs the `semantic` extra.",
        ),
    ] = None,
    seed: Annotated[int, typer.Option(min=0, help="The same sources and seed give the same model.")] = 0,
) -> None:
    """Build a model from the shipped sources, your own, or a Watson skill."""
    from rich.console import Console

    from nlu.errors import ModelError, PatternError, SourceError
    from training.build import train_model
    from training.errors import TrainingError
    from training.report import print_report, show_progress

    try:
        with show_progress(Console(stderr=True)) as progress:
            report = train_model(
                sources or [], out, extend=extend, encoder=encoder, seed=seed, progress=progress
            )
    except (SourceError, TrainingError, ModelError, PatternError) as error:
        fail(error)
    print_report(report, out, Console())
