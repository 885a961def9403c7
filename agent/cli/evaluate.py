import json
from pathlib import Path
from typing import Annotated

import typer

from agent.cli.common import JsonOption, ModelOption, fail, load_reader


def evaluate(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Case files: see docs/reading.md.")],
    model: ModelOption = None,
    as_json: JsonOption = False,
    fail_under: Annotated[
        float | None,
        typer.Option(metavar="SHARE", help="Exit with status 1 below this accuracy, given as 0.9 or as 90."),
    ] = None,
) -> None:
    """Score the reader on messages whose right bids are known."""
    from rich.console import Console

    from nlu.errors import SourceError
    from training.cases import read_cases
    from training.evaluation import evaluate_cases
    from training.evaluation_report import show_evaluation

    if fail_under is not None and not 0 <= fail_under <= 100:
        fail(f"--fail-under should be a share (0.9) or a percentage (90), not {fail_under:g}")
    try:
        cases = {path: read_cases(path) for path in files}
    except SourceError as error:
        fail(error)
    evaluation = evaluate_cases(load_reader(model), cases)
    if as_json:
        typer.echo(json.dumps(evaluation.to_json(), indent=2))
    else:
        show_evaluation(evaluation, Console())
    least = (fail_under or 0) / (100 if fail_under and fail_under > 1 else 1)
    if (accuracy := evaluation.score.accuracy) < least:
        typer.echo(f"Accuracy {accuracy:.1%} is under {least:.1%}.", err=True)
        raise typer.Exit(1)
