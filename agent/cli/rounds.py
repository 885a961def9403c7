"""`humaine-agent rounds`."""

import json
import re
import time
from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import typer

from agent.cli.common import JsonOption, fail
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
            _show_transcripts(_select(load, which, limit), as_json)
        elif as_json or limit is not None:
            _show_list(load(limit), as_json)
        else:
            found = load(PAGE + 1)
            _show_list(found[-PAGE:], as_json)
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
            _warn(error)
    return results


def _load(
    journal: Path | None, study: str | None, newest: int | None, starting: str = ""
) -> list["PastRound"]:
    from agent.server.journal.history import past_rounds
    from agent.server.journal.spare import spares_of

    def read(path: Path) -> list["PastRound"]:
        for spare in spares_of(path):
            _warn(f"what waits in {spare} is not in the journal yet.")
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
        count = write_tables(folder, found, _warn)
    except TableError as error:
        fail(error)
    typer.echo(printable(f"Wrote {count} round{'' if count == 1 else 's'} to {folder}."))


def _warn(problem: object) -> None:
    typer.echo(printable(f"Warning: {problem}"), err=True)


def _practice(past: "PastRound") -> dict[str, Any] | None:
    from agent.market.practice.entry import StoreError
    from agent.server.journal.export import practice_summary
    from agent.server.journal.practice import entry_of

    try:
        entry = entry_of(past.row)
    except StoreError as error:
        _warn(error)
        return None
    return json.loads(json.dumps(practice_summary(entry), default=float)) if entry else None


def _summary(past: "PastRound") -> dict[str, Any]:
    row, practice = past.row, _practice(past)
    return {
        "id": row.id[:8],
        "roundId": row.round_id,
        "name": row.name,
        "port": None if practice else row.port,
        **({"practice": practice} if practice else {}),
        "created": time.strftime("%Y-%m-%d %H:%M", time.localtime(row.created)),
        "sales": past.count("booked"),
        "unconfirmed": past.count("unconfirmed"),
        "revenue": float(row.revenue),
        "profit": float(row.profit),
        "deals": [
            {"status": deal.status, "quantity": json.loads(deal.quantity), "price": float(deal.price)}
            for deal in past.deals
        ],
    }


def _label(summary: dict[str, Any]) -> str:
    if practice := summary.get("practice"):
        return f"{practice['study']}/{practice['participant']}" if practice["study"] else "practice"
    return str(summary["roundId"] or "-")[:8]


def _show_list(found: list["PastRound"], as_json: bool) -> None:
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    summaries = [_summary(past) for past in found]
    if as_json or not summaries:
        typer.echo(json.dumps(summaries, indent=2) if as_json else "No rounds have been journalled yet.")
        return
    table = Table("Id", "roundId", "When", "Seller", box=None, pad_edge=False)
    for heading in ("Sales", "Unconfirmed", "Profit"):
        table.add_column(heading, justify="right")
    for each in summaries:
        cells = each["id"], _label(each), each["created"], each["name"]
        numbers = each["sales"], each["unconfirmed"], f"{each['profit']:.2f}"
        table.add_row(*(Text(printable(str(cell))) for cell in (*cells, *numbers)))
    Console().print(table)


def _show_transcripts(found: list["PastRound"], as_json: bool) -> None:
    from agent.server.journal.history import transcript

    shown = [(_summary(past), past.row.created, transcript(past)) for past in found]
    if as_json:
        rounds_shown = [
            {**summary, "messages": [{**asdict(m), "bid": json.loads(m.bid or "null")} for m in lines]}
            for summary, _, lines in shown
        ]
        typer.echo(json.dumps(rounds_shown, indent=2))
        return
    for summary, began, lines in shown:
        heading = (
            "Round {id} as {name}, {created}: {sales} sold, {unconfirmed} unconfirmed, profit {profit:.2f}"
        )
        typer.echo(printable(heading.format_map(summary)))
        if practice := summary.get("practice"):
            about = "seed {seed}, {status}; score {buyer_value:.2f}; rival {rival}, profit {rival_profit:.2f}"
            typer.echo(printable(f"{_label(summary)}: {about.format_map(practice)}"))
        for line in lines:
            kind = json.loads(line.bid or "{}").get("type")
            notes = "; ".join(filter(None, (kind, "unsure" if line.unsure else "", line.note)))
            said = "(not delivered)" if line.event == "refused" else line.text
            typer.echo(printable(f"{line.at - began:7.1f}s  {line.speaker}: {said}  [{notes}]"))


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

    try:
        saved = read_text(path) if path.exists() and path.stat().st_size else ""
        lines = [line for line in saved.split("\n") if line.strip()]
        known = {json.loads(line)["text"] for line in lines}
        cases = (case for case in unsure_cases(found) if case["text"] not in known and _can_train(case, path))
        new = [json.dumps(case, ensure_ascii=False) for case in cases]
        if new:
            write_lines(path, [*lines, *new])
    except SourceError as error:
        fail(error)
    except OSError as error:
        fail(f"cannot write {path}: {error.strerror}")
    except (ValueError, KeyError, TypeError):
        fail(f"{path} is not a case file, so it was left as it is")
    advice = f" Correct their labels, then run: humaine-agent train --from {path} --out DIR" if new else ""
    typer.echo(f"Added {len(new)} unsure message{'' if len(new) == 1 else 's'} to {path}.{advice}")
