"""`humaine-agent rounds`."""

import json
import re
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import typer

from agent.cli.common import JsonOption, fail
from agent.cli.rounds_shown import show_list, show_transcripts, warn
from nlu.errors import SourceError
from nlu.textfiles import printable, read_text, write_lines

if TYPE_CHECKING:
    from agent.server.journal.history import PastRound

PAGE = 50

Result = TypeVar("Result")


def rounds(
    which: Annotated[
        str | None,
        typer.Argument(
            metavar="[ROUND]", help="Show a transcript: the start of an id or roundId, or `last`."
        ),
    ] = None,
    journal: Annotated[
        Path | None, typer.Option(metavar="PATH", help="Default: every journal in your state folder.")
    ] = None,
    export: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Add the messages that the agent was unsure of to this case file."),
    ] = None,
    limit: Annotated[
        int | None,
        typer.Option(
            min=0,
            max=10**9,
            metavar="N",
            help=f"Only the newest N; 0 for all. Default: {PAGE} in the table, else all.",
        ),
    ] = None,
    prune: Annotated[
        str | None,
        typer.Option(
            metavar="AGE", help="Delete the rounds that ended longer ago than this, such as 30d or 12h."
        ),
    ] = None,
    as_json: JsonOption = False,
    csv: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write tables of rounds, messages and deals here.")
    ] = None,
    study: Annotated[str | None, typer.Option(metavar="NAME", help="Only the rounds of this study.")] = None,
) -> None:
    """List past rounds with their profit, show a transcript, or export tables or doubtful messages."""
    from agent.server.journal.history import HistoryError

    load = partial(_load, journal, study)
    try:
        if prune is not None:
            if which or export or csv or study or limit is not None:
                fail("--prune goes by age alone, so it takes no ROUND, --export, --csv, --study or --limit")
            _prune(journal, _seconds(prune), as_json)
        elif csv:
            if export or as_json:
                fail("--csv cannot go with --export or --json")
            _write_tables(_select(load, which, limit), csv)
        elif export:
            _export(_select(load, which, limit), export)
        elif which:
            show_transcripts(_select(load, which, limit), as_json)
        elif as_json or limit is not None:
            show_list(load(limit), as_json)
        else:
            found = load(PAGE + 1)
            show_list(found[-PAGE:], as_json)
            if len(found) > PAGE:
                typer.echo(f"These are the newest {PAGE}. `--limit N` lists more, and `--limit 0` all.")
    except HistoryError as error:
        fail(error)


def _each_journal(journal: Path | None, action: Callable[[Path], Result]) -> dict[Path, Result]:
    """Of the default journals, one that fails does not hide the others."""
    from agent.server.journal.history import HistoryError, default_journals

    results = {}
    for path in [journal] if journal else default_journals():
        try:
            results[path] = action(path)
        except HistoryError as error:
            if journal:
                raise
            warn(error)
    return results


def _load(
    journal: Path | None, study: str | None, newest: int | None, starting: str = ""
) -> list["PastRound"]:
    from agent.server.journal.history import past_rounds
    from agent.server.journal.spare import spares_of

    def read(path: Path) -> list["PastRound"]:
        for spare in spares_of(path):
            warn(f"what waits in {spare} is not in the journal yet.")
        return past_rounds(path, newest=newest, starting=starting, study=study)

    found = [past for rounds in _each_journal(journal, read).values() for past in rounds]
    if study is not None and not found and not starting:
        fail(f"no round is of the study {study!r}. If it was given --journal, give that here too")
    return sorted(found, key=lambda past: past.row.created)[-(newest or 0) :]


def _select(
    load: Callable[..., list["PastRound"]], which: str | None, newest: int | None
) -> list["PastRound"]:
    if which is None:
        return load(newest)
    alike = load(None, printable(which))
    chosen = (
        [past for past in alike if past.row.round_id == which]
        or (load(1) if which == "last" else [])
        or alike
    )
    return chosen[-(newest or 0) :] or fail(f"no round matches {which!r}; `humaine-agent rounds` lists them")


def _seconds(age: str) -> float:
    if not (parts := re.fullmatch(r"(\d+(?:\.\d+)?) ?(h|hours?|d|days?|w|weeks?)", age.strip().lower())):
        fail(f"--prune takes an age in hours, days or weeks, such as 12h, 30d or 8w, not {age!r}")
    return float(parts[1]) * 3600 * {"h": 1, "d": 24, "w": 168}[parts[2][0]]


def _prune(journal: Path | None, age: float, as_json: bool) -> None:
    from agent.server.journal.history import prune

    deleted = sum(_each_journal(journal, lambda path: prune(path, time.time() - age)).values())
    said = f"Deleted {deleted} round{'' if deleted == 1 else 's'}."
    typer.echo(json.dumps({"deleted": deleted}) if as_json else said)


def _write_tables(found: list["PastRound"], folder: Path) -> None:
    from agent.server.journal.export import write_tables
    from agent.tables import TableError

    if not found:
        fail("no rounds have been journalled yet")
    try:
        count = write_tables(folder, found, warn)
    except TableError as error:
        fail(error)
    typer.echo(printable(f"Wrote {count} round{'' if count == 1 else 's'} to {folder}."))


def _can_train(case: dict[str, Any], path: Path) -> bool:
    """By the checks of `train` itself, since one line that it refuses would cost the whole file."""
    from training.cases import Case
    from training.examples import make_example

    try:
        make_example(Case.model_validate(case).text, case["types"][0], path, None)
    except (SourceError, ValueError):
        return False
    return True


def _export(found: list["PastRound"], path: Path) -> None:
    """Messages already in the file keep the labels that the user gave them."""
    from agent.server.journal.history import unsure_cases
    from training.cases import read_cases

    try:
        saved = read_text(path) if path.exists() and path.stat().st_size else ""
        known = {case.text for case in read_cases(path, may_be_empty=True)} if saved else set()
        cases = (case for case in unsure_cases(found) if case["text"] not in known and _can_train(case, path))
        new = [json.dumps(case, ensure_ascii=False) for case in cases]
        if new:
            write_lines(path, [*filter(None, [saved.rstrip()]), *new])
    except SourceError as error:
        fail(f"{error}. It is not a case file, so it was left as it is")
    except OSError as error:
        fail(f"cannot write {path}: {error.strerror}")
    advice = f" Correct their labels, then run: humaine-agent train --from {path} --out DIR" if new else ""
    typer.echo(f"Added {len(new)} unsure message{'' if len(new) == 1 else 's'} to {path}.{advice}")
