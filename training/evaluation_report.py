"""An evaluation as tables in a terminal."""

import json

from rich import box
from rich.console import Console
from rich.table import Column, Table

from training.cases import TYPES
from training.evaluation import CaseResult, Evaluation, Score
from training.terminal import plain, say


def show_evaluation(evaluation: Evaluation, console: Console) -> None:
    """The misses come first, so that the summary is what stays on the screen."""
    for miss in evaluation.misses:
        _show_miss(miss, console)
    if evaluation.by_tag:
        console.print(score_table("Tag", dict(sorted(evaluation.by_tag.items()))))
    if len(evaluation.by_file) > 1:
        console.print(score_table("File", evaluation.by_file))
    console.print(_confusion_table(evaluation))
    score = evaluation.score
    say(console, summary("Exact bids", score), "bold")
    false = evaluation.false_acceptances
    say(console, f"False acceptances: {false} ({false / score.total:.1%})", "bold red" if false else "")


def _show_miss(miss: CaseResult, console: Console) -> None:
    shown = miss.to_json()
    fault, style = f"wrong {' and '.join(miss.faults)}", "bold"
    if miss.false_acceptance:
        fault, style = "FALSE ACCEPTANCE", "bold red"
    say(console, f"{miss.file}, line {miss.case.line}: {fault}", style)
    for label, key in ((miss.case.role, "text"), ("expected", "expected"), ("read", "read")):
        say(console, f"  {label:<9}{json.dumps(shown[key], ensure_ascii=False)}")


def summary(name: str, score: Score) -> str:
    return f"{name}: {score.right} of {score.total}, {score.accuracy:.1%} (95% interval {_interval(score)})"


def _interval(score: Score) -> str:
    return "{:.1%} to {:.1%}".format(*score.interval)


def score_table(
    heading: str, scores: dict[str, Score], columns: tuple[str, ...] = ("Right", "Cases", "Accuracy")
) -> Table:
    figures = (Column(column, justify="right", no_wrap=True) for column in (*columns, "95% interval"))
    table = Table(Column(heading, overflow="fold"), *figures, box=box.SIMPLE_HEAD)
    for name, score in scores.items():
        table.add_row(
            plain(name), str(score.right), str(score.total), f"{score.accuracy:.1%}", _interval(score)
        )
    return table


def _confusion_table(evaluation: Evaluation) -> Table:
    confusion = evaluation.confusion
    read = [kind for kind in TYPES if any(row[kind] for row in confusion.values())]
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, padding=(0, 1, 0, 0))
    table.add_column("Expected \\\nread as", no_wrap=True)
    for kind in read:
        # Two lines, so that every type fits in 80 columns.
        heading = kind.replace("Offer", "\nOffer").replace("Request", "\nRequest").replace("Not", "Not\n")
        table.add_column(heading, justify="right", overflow="fold")
    for kind in TYPES:
        if kind in confusion:
            table.add_row(kind, *(str(confusion[kind][column] or ".") for column in read))
    return table
