"""A comparison in a terminal: each disagreement side by side, and then the figures."""

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from training.compare import wording
from training.compare.agreement import Comparison, Row, Side
from training.terminal import plain, say


def print_comparison(comparison: Comparison, console: Console) -> None:
    names = wording.short_names(comparison)
    for row in comparison.disagreements:
        say(console, f"{wording.place(row, names)} ({row.recording.role})", "dim")
        say(console, " ".join(row.recording.text.split()), "bold")
        console.print(_difference(row))

    say(console, f"{wording.provenance(comparison)} {len(comparison.disagreements):,} with a disagreement.")
    figures = Table("Agreement", "", "", box=box.SIMPLE_HEAD)
    for name, share in comparison.headlines.items():
        figures.add_row(name, wording.percent(share), wording.fraction(share))
    entities = Table("Entity (span and value)", "Recall", "", "Precision", "", box=box.SIMPLE_HEAD)
    for name in comparison.entity_types:
        shares = (comparison.recall(name), comparison.precision(name))
        entities.add_row(
            plain(name), *(say_as(s) for s in shares for say_as in (wording.percent, wording.fraction))
        )
    for table in (figures, entities):
        for column in table.columns[1:]:
            column.justify = "right"
        console.print(table)
    for line in wording.counted_apart(comparison):
        say(console, line)


def _difference(row: Row) -> Table:
    table = Table(box=box.SIMPLE_HEAD, expand=True)
    table.add_column(width=8)
    for heading in ("Watson", "This model"):
        table.add_column(heading, ratio=1, overflow="fold")
    for aspect in row.differences:
        table.add_row(aspect, *(_cell(aspect, side, row.recording.text) for side in (row.watson, row.ours)))
    return table


def _cell(aspect: str, side: Side, text: str) -> Text:
    if aspect == "intent":
        return plain(wording.describe_intent(side))
    if aspect == "bid":
        return plain(wording.describe_bid(side.bid))
    lines = (f'"{text[each.start : each.end]}" {wording.describe_entity(each)}' for each in side.unmatched)
    return plain("\n".join(lines) or "-")
