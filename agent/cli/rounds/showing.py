"""Past rounds as a list, as transcripts or as CSV tables."""

import json
import time
from pathlib import Path
from typing import Any

import typer
from rich.console import Console
from rich.table import Table
from rich.text import Text

from agent.cli.common import fail, tell
from agent.journal.export import practice_summary, write_tables
from agent.journal.history import PastRound, transcript
from agent.journal.practice import entry_of
from agent.market.practice.entry import StoreError
from agent.tables import TableError
from nlu.files.text import printable


def warn(problem: object) -> None:
    tell(printable(f"Warning: {problem}"))


def _practice(past: PastRound) -> dict[str, Any] | None:
    try:
        entry = entry_of(past.row)
    except StoreError as error:
        warn(error)
        return None
    return json.loads(json.dumps(practice_summary(entry), default=float)) if entry else None


def _summary(past: PastRound) -> dict[str, Any]:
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


def show_list(found: list[PastRound], as_json: bool) -> None:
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


def show_transcripts(found: list[PastRound], as_json: bool) -> None:
    shown = [(_summary(past), past.row.created, transcript(past)) for past in found]
    if as_json:
        rounds_shown = [
            {**summary, "messages": [{**m._asdict(), "bid": json.loads(m.bid or "null")} for m in lines]}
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


def write_csv(found: list[PastRound], folder: Path) -> None:
    if not found:
        fail("no rounds have been journalled yet")
    try:
        count = write_tables(folder, found, warn)
    except TableError as error:
        fail(error)
    typer.echo(printable(f"Wrote {count} round{'' if count == 1 else 's'} to {folder}."))
