"""What `train` shows in a terminal."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from unicodedata import normalize

from rich import box
from rich.console import Console
from rich.progress import Progress as Bars
from rich.progress import TaskID
from rich.table import Table

from training.build import Progress, TrainingReport
from training.curation import THIN, Contradiction
from training.examples import Example
from training.fitting import FOLDS
from training.sources import CORPUS
from training.terminal import plain, say


@contextmanager
def show_progress(console: Console) -> Iterator[Progress]:
    """Bars in a terminal, and a line for each stage in a log."""
    stages: dict[str, TaskID] = {}
    with Bars(console=console, transient=True, disable=not console.is_terminal) as bars:

        def advance(stage: str, done: int, total: int) -> None:
            if stage not in stages:
                stages[stage] = bars.add_task(stage, total=total)
                if not console.is_terminal:
                    say(console, f"{stage}...")
            bars.update(stages[stage], completed=done)

        yield advance


def print_report(report: TrainingReport, out: Path, console: Console) -> None:
    sources = report.sources
    if report.intents:
        _print_classifier(report, console)
    topics = Counter(example.intent for example in sources.topics if example.own)
    if topics:
        listed = (f"{topic} ({count} of your examples)" for topic, count in sorted(topics.items()))
        say(console, f"Your topics: {', '.join(listed)}")
    if sources.corrections:
        count = sum(map(len, sources.lexicon.corrections.values()))
        say(console, f"Corrections: {count}, each certain for its own words and numbers")
    lessons = [f"{lesson} ({lesson.place})" for lesson in report.lessons]
    _section(console, "New words from your corrections, which carry over to other messages", lessons, "bold")
    thin = [f"{score.intent} has {score.examples}" for score in report.intents if score.thin]
    _section(console, f"Thin intents (give each at least {THIN} differently worded examples)", thin)
    _section(console, "Intents with nearly the same name, which are kept apart", _namesakes(report))
    _section(console, "Examples that contradict each other", [_describe(c) for c in report.contradictions])
    _section(console, "Warnings", report.warnings)
    _section(console, "Not carried over", sources.left_out)
    say(console, f'\nWrote {out}. Use it with: humaine-agent serve --model "{out}"')


def print_json_progress(stage: str, done: int, total: int) -> None:
    print(json.dumps({"stage": stage, "done": done, "total": total}), flush=True)


def report_json(report: TrainingReport, out: Path) -> str:
    return json.dumps(
        {
            "model": str(out),
            "accuracy": report.accuracy if report.intents else None,
            "corrections": sum(map(len, report.sources.lexicon.corrections.values())),
            "words": [str(lesson) for lesson in report.lessons],
            "warnings": report.warnings,
            "left_out": report.sources.left_out,
        }
    )


def _print_classifier(report: TrainingReport, console: Console) -> None:
    sources, lexicon = report.sources, report.sources.lexicon
    table = Table("Intent", "Examples", "Accuracy", "Often taken for", box=box.SIMPLE_HEAD)
    table.columns[1].justify = table.columns[2].justify = "right"
    table.columns[0].overflow = table.columns[3].overflow = "fold"
    for score in report.intents:
        share = f"{score.right / score.examples:.0%}"
        table.add_row(plain(score.intent), f"{score.examples:,}", share, plain(score.mistaken_for or ""))
    console.print(table)
    say(
        console,
        f"Held-out accuracy: {report.accuracy:.1%} of {report.examples:,} distinct examples "
        f"(the classifier without rules, {FOLDS}-fold cross-validation)",
    )
    if not sources.extends_defaults:
        say(console, "Sources: yours alone (--extend adds the shipped ones)")
    else:
        say(console, "Sources: the shipped ones, and any of yours (--replace uses yours alone)")
    if not report.negotiation_rules:
        say(console, "Negotiation rules: off, because Offer, AcceptOffer or RejectOffer is missing")
    for title, names in (("Goods", lexicon.goods), ("Names", lexicon.names), ("Entities", lexicon.entities)):
        if names:
            say(console, f"{title}: {', '.join(names)}")


def _section(console: Console, title: str, lines: Sequence[str], style: str = "bold yellow") -> None:
    if lines:
        say(console, f"\n{title}:", style)
    for line in lines:
        say(console, f"  {line}")


def _namesakes(report: TrainingReport) -> list[str]:
    spellings: dict[str, list[str]] = {}
    for score in report.intents:
        spellings.setdefault(re.sub(r"[\W_]", "", normalize("NFKC", score.intent).casefold()), []).append(
            score.intent
        )
    return [" and ".join(names) for names in spellings.values() if len(names) > 1]


def _describe(contradiction: Contradiction) -> str:
    def quote(example: Example) -> str:
        shipped = example.path.parent == CORPUS
        place = f"shipped {example.path.name}, line {example.line}" if shipped else example.place
        return f'"{example.text}" is {example.intent} ({place})'

    link = "which wins over" if contradiction.winner else "but"
    return f"{quote(contradiction.later)},\n    {link} {quote(contradiction.earlier)}"
