"""`humaine-agent compare`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from agent.cli.common import JsonOption, ModelOption, NamedParts, as_share, tell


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

    from training.compare import wording
    from training.compare.agreement import FIXTURES, compare_recordings
    from training.compare.console import print_comparison
    from training.compare.page import write_page
    from training.watson.recordings import read_log

    model = NamedParts(model=model).model
    comparison = compare_recordings(read_log(fixtures or [FIXTURES]), model)
    if html:
        write_page(comparison, html)
    if as_json:
        typer.echo(json.dumps(wording.to_json(comparison), indent=2))
    else:
        print_comparison(comparison, Console())
    if html:
        tell(f"Wrote {html}")
    if fail_under is not None and (shortfalls := comparison.shortfalls(as_share(fail_under))):
        tell(f"Failed: {'; '.join(shortfalls)}")
        raise typer.Exit(1)
