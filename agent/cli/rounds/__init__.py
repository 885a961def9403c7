"""`humaine-agent rounds`."""

import json
import re
from pathlib import Path
from typing import Annotated

import typer

from agent.cli.common import JsonOption, fail

PAGE = 50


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
    from agent.cli.rounds.journals import Journals
    from agent.cli.rounds.showing import show_list, show_transcripts, write_csv
    from agent.journal.history import HistoryError

    journals = Journals(journal, study)
    try:
        if prune is not None:
            if which or export or csv or study or limit is not None:
                fail("--prune goes by age alone, so it takes no ROUND, --export, --csv, --study or --limit")
            deleted = journals.prune(_seconds(prune))
            said = f"Deleted {deleted} round{'' if deleted == 1 else 's'}."
            typer.echo(json.dumps({"deleted": deleted}) if as_json else said)
        elif csv:
            if export or as_json:
                fail("--csv cannot go with --export or --json")
            write_csv(journals.select(which, limit), csv)
        elif export:
            from agent.cli.rounds.cases import add_cases

            add_cases(journals.select(which, limit), export)
        elif which:
            show_transcripts(journals.select(which, limit), as_json)
        elif as_json or limit is not None:
            show_list(journals.rounds(limit), as_json)
        else:
            found = journals.rounds(PAGE + 1)
            show_list(found[-PAGE:], as_json)
            if len(found) > PAGE:
                typer.echo(f"These are the newest {PAGE}. `--limit N` lists more, and `--limit 0` all.")
    except HistoryError as error:
        fail(error)


def _seconds(age: str) -> float:
    if not (parts := re.fullmatch(r"(\d+(?:\.\d+)?) ?(h|hours?|d|days?|w|weeks?)", age.strip().lower())):
        fail(f"--prune takes an age in hours, days or weeks, such as 12h, 30d or 8w, not {age!r}")
    return float(parts[1]) * 3600 * {"h": 1, "d": 24, "w": 168}[parts[2][0]]
