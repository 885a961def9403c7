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

from nlu.lexicon.loading import shipped_lexicon
from training.build import Progress, TrainingReport
from training.curation import THIN, Contradiction, IntentScore, accuracy_of
from training.examples import Example
from training.fitting import FOLDS
from training.sources import CORPUS, Sources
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


def print_report(report: TrainingReport, console: Console) -> None:
    """About what the user gave. The shipped sources are its subject only when they are all there is."""
    sources = report.sources
    if report.intents:
        _print_scores(report.own_intents if sources.given else report.intents, sources.given, console)
        _print_sources(report, console)
    topics = Counter(example.intent for example in sources.topics if example.own)
    if topics:
        listed = (f"{topic} ({count} of your examples)" for topic, count in sorted(topics.items()))
        say(console, f"Your topics: {', '.join(listed)}")
    if sources.corrections:
        say(console, f"Corrections: {report.corrections}, each certain for its own words and numbers")
    lessons = [f"{lesson} ({lesson.place})" for lesson in report.lessons]
    _section(console, "New words from your corrections, which carry over to other messages", lessons, "bold")
    thin = [f"{score.intent} has {score.examples}" for score in report.intents if score.thin]
    _section(console, f"Thin intents (give each at least {THIN} differently worded examples)", thin)
    _section(console, "Intents with nearly the same name, which are kept apart", _namesakes(report))
    contradictions = [_describe(each) for each in report.contradictions if each.winner or not sources.given]
    _section(console, "Examples that contradict each other", contradictions)
    _section(console, "Warnings", report.warnings)
    _section(console, "Not carried over", sources.left_out)


def print_json_progress(stage: str, done: int, total: int) -> None:
    print(json.dumps({"stage": stage, "done": done, "total": total}), flush=True)


def report_json(report: TrainingReport, out: Path) -> str:
    return json.dumps(
        {
            "model": str(out),
            "accuracy": report.accuracy if report.intents else None,
            "own_accuracy": accuracy_of(report.own_intents) if report.own_intents else None,
            "corrections": report.corrections,
            "words": [str(lesson) for lesson in report.lessons],
            "warnings": report.warnings,
            "left_out": report.sources.left_out,
        }
    )


def _print_scores(scores: Sequence[IntentScore], own: bool, console: Console) -> None:
    if not scores:
        say(console, "Examples: none of your own, so the intents are the shipped ones")
        return
    table = Table(
        "Intent", "Your examples" if own else "Examples", "Accuracy", "Often taken for", box=box.SIMPLE_HEAD
    )
    table.columns[1].justify = table.columns[2].justify = "right"
    table.columns[0].overflow = table.columns[3].overflow = "fold"
    for score in scores:
        share = f"{score.right / score.examples:.0%}"
        table.add_row(plain(score.intent), f"{score.examples:,}", share, plain(score.mistaken_for or ""))
    console.print(table)
    say(
        console,
        f"Held-out accuracy: {accuracy_of(scores):.1%} of {sum(score.examples for score in scores):,} "
        f"distinct examples (the classifier without rules, {FOLDS}-fold cross-validation)",
    )


def _print_sources(report: TrainingReport, console: Console) -> None:
    sources = report.sources
    if sources.extends_defaults:
        say(console, "Sources: the shipped ones, and any of yours (--replace uses yours alone)")
    else:
        say(console, "Sources: your files alone (--extend adds the shipped ones)")
    if not report.negotiation_rules:
        say(console, "Negotiation rules: off, because Offer, AcceptOffer or RejectOffer is missing")
    for table, names in _own_terms(sources).items():
        if names:
            say(console, f"Your {table}: {', '.join(dict.fromkeys(names))}")
    if replies := sum(bool(node.responses) for node in sources.dialog.nodes):
        say(console, f"Replies from your skill's dialog: {replies}")


def _own_terms(sources: Sources) -> dict[str, list[str]]:
    """Those of the shop, and the entries of the patterns that are new or changed."""
    shop = sources.catalogue
    terms = {
        "goods": [good.name for good in shop.goods] if shop else [],
        "names": [*shop.names] if shop else [],
        "entities": [],
    }
    for table, names in terms.items():
        shipped, entries = getattr(shipped_lexicon(), table), getattr(sources.lexicon, table)
        names += [name for name, entry in entries.items() if entry != shipped.get(name)]
    return terms


def _section(console: Console, title: str, lines: Sequence[str], style: str = "bold yellow") -> None:
    if lines:
        say(console, f"\n{title}:", style)
    for line in lines:
        say(console, f"  {line}")


def _namesakes(report: TrainingReport) -> list[str]:
    spellings: dict[str, list[str]] = {}
    for score in report.intents:
        bare = re.sub(r"[\W_]", "", normalize("NFKC", score.intent).casefold())
        spellings.setdefault(bare, []).append(score.intent)
    return [" and ".join(names) for names in spellings.values() if len(names) > 1]


def _describe(contradiction: Contradiction) -> str:
    def quote(example: Example) -> str:
        shipped = example.path.parent == CORPUS
        place = f"shipped {example.path.name}, line {example.line}" if shipped else example.place
        return f'"{example.text}" is {example.intent} ({place})'

    link = "which wins over" if contradiction.winner else "but"
    return f"{quote(contradiction.later)},\n    {link} {quote(contradiction.earlier)}"
