"""`humaine-agent compare`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from agent.cli.common import JsonOption, ModelOption, fail, or_folders


def compare(
    fixtures: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="[FIXTURES]...",
            help="Files or folders of Watson output: classify replies, or v1 or v2 logs. "
            "Default: shipped cases that are written, not recorded.",
        ),
    ] = None,
    model: ModelOption = None,
    as_json: JsonOption = False,
    html: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write a report with highlighted spans.")
    ] = None,
    fail_under: Annotated[
        float | None,
        typer.Option(
            min=0,
            max=100,
            metavar="SHARE",
            help="Exit with 1 if intent, entity or bid agreement is lower than this: 0.9, or 90 for 90%.",
        ),
    ] = None,
) -> None:
    """Compare a model's readings with recorded Watson output."""
    from rich.console import Console

    from nlu.errors import ModelError, SourceError
    from training.compare import wording
    from training.compare.agreement import FIXTURES, compare_recordings
    from training.compare.console import print_comparison
    from training.compare.page import write_page
    from training.watson.recordings import read_log

    (model,) = or_folders(model=model)
    try:
        log = read_log(fixtures or [FIXTURES])
        comparison = compare_recordings(log.recordings, model, log.skipped)
        if html:
            write_page(comparison, html)
    except (SourceError, ModelError) as error:
        fail(error)
    if as_json:
        typer.echo(json.dumps(wording.to_json(comparison), indent=2))
    else:
        print_comparison(comparison, Console())
    if html:
        typer.echo(f"Wrote {html}", err=True)
    if fail_under is not None and (
        shortfalls := comparison.shortfalls(fail_under / (100 if fail_under > 1 else 1))
    ):
        typer.echo(f"Failed: {'; '.join(shortfalls)}", err=True)
        raise typer.Exit(1)
