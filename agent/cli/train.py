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
            help="An ONNX sentence encoder to use in place of the network's. It is copied into the model.",
        ),
    ] = None,
    seed: Annotated[int, typer.Option(min=0, help="The same sources and seed give the same model.")] = 0,
    onto: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Only put case files' corrections into this model, or a copy."),
    ] = None,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print progress and a summary as JSON Lines.")
    ] = False,
) -> None:
    """Build a model from the shipped sources, your own, or a Watson skill."""
    from contextlib import nullcontext

    from rich.console import Console

    from nlu.errors import ModelError, PatternError, SourceError
    from training.build import correct_model, train_model
    from training.errors import TrainingError
    from training.report import print_json_progress, print_report, report_json, show_progress

    if onto and (not sources or extend is not None or encoder):
        fail("--onto needs case files after --from, and takes no --extend, --replace or --encoder")
    try:
        with nullcontext(print_json_progress) if as_json else show_progress(Console(stderr=True)) as progress:
            if onto:
                report = correct_model(onto, sources or [], out, progress)
            else:
                report = train_model(
                    sources or [], out, extend=extend, encoder=encoder, seed=seed, progress=progress
                )
    except (SourceError, TrainingError, ModelError, PatternError) as error:
        fail(error)
    if as_json:
        typer.echo(report_json(report, out))
    else:
        print_report(report, out, Console())
