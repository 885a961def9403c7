"""`humaine-agent rounds`."""

import json
import time
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from agent.cli.common import JsonOption, fail
from nlu.errors import SourceError
from nlu.textfiles import printable, read_text, write_lines

if TYPE_CHECKING:
    from agent.server.journal.history import PastRound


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
    as_json: JsonOption = False,
) -> None:
    """List past rounds with their profit, show a transcript, or export doubtful messages for training."""
    from agent.server.journal.history import HistoryError

    try:
        found = _select(_load(journal), which)
        if export:
            _export(found, export)
        elif which:
            _show_transcripts(found, as_json)
        else:
            _show_list(found, as_json)
    except HistoryError as error:
        fail(error)


def _load(journal: Path | None) -> list["PastRound"]:
    from agent.server.journal.history import HistoryError, default_journals, past_rounds

    found = past_rounds(journal) if journal else []
    for path in [] if journal else default_journals():
        try:
            found += past_rounds(path)
        except HistoryError as error:
            typer.echo(f"Warning: {error}", err=True)
    return sorted(found, key=lambda past: past.row.created)


def _select(found: list["PastRound"], which: str | None) -> list["PastRound"]:
    if which is None:
        return found
    chosen = (
        [past for past in found if past.row.round_id == which]
        or (found[-1:] if which == "last" else [])
        or [
            past
            for past in found
            if past.row.id.startswith(which) or (past.row.round_id or "").startswith(which)
        ]
    )
    return chosen or fail(f"no round matches {which!r}; `humaine-agent rounds` lists them")


def _summary(past: "PastRound") -> dict[str, Any]:
    row = past.row
    return {
        "id": row.id[:8],
        "roundId": row.round_id,
        "name": row.name,
        "port": row.port,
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
        cells = each["id"], (each["roundId"] or "-")[:8], each["created"], each["name"]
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
        for line in lines:
            kind = json.loads(line.bid or "{}").get("type")
            notes = "; ".join(filter(None, (kind, "unsure" if line.unsure else "", line.note)))
            said = "(not delivered)" if line.event == "refused" else line.text
            typer.echo(printable(f"{line.at - began:7.1f}s  {line.speaker}: {said}  [{notes}]"))


def _export(found: list["PastRound"], path: Path) -> None:
    """Messages already in the file keep the labels that the user gave them."""
    from agent.server.journal.history import unsure_cases

    try:
        saved = read_text(path) if path.exists() and path.stat().st_size else ""
        lines = [line for line in saved.split("\n") if line.strip()]
        known = {json.loads(line)["text"] for line in lines}
        new = [
            json.dumps(case, ensure_ascii=False) for case in unsure_cases(found) if case["text"] not in known
        ]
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
