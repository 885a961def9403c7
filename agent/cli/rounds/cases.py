"""Exports the messages that the reader was unsure of, as cases labelled with its best guess."""

import json
from pathlib import Path
from typing import Any

import typer

from agent.bakery import BAKERY, stock_of
from agent.cli.common import fail
from agent.journal.history import PastRound, transcript
from agent.journal.store import MessageRow, RoundRow
from nlu.errors import SourceError
from nlu.files.text import read_text, write_lines
from training.cases import Case, read_cases
from training.examples import make_example


def add_cases(found: list[PastRound], path: Path) -> None:
    """Messages already in the file keep the labels that the user gave them."""
    unsure = {line.text: _case(line, past.row) for past in found for line in transcript(past) if line.unsure}
    try:
        saved = read_text(path) if path.exists() and path.stat().st_size else ""
        known = {case.text for case in read_cases(path, may_be_empty=True)} if saved else set()
        cases = (case for text, case in unsure.items() if text not in known and _can_train(case, path))
        new = [json.dumps(case, ensure_ascii=False) for case in cases]
        if new:
            write_lines(path, [*filter(None, [saved.rstrip()]), *new])
    except SourceError as error:
        fail(f"{error}. It is not a case file, so it was left as it is")
    except OSError as error:
        fail(f"cannot write {path}: {error.strerror}")
    advice = f" Correct their labels, then run: humaine-agent train --from {path} --out DIR" if new else ""
    typer.echo(f"Added {len(new)} unsure message{'' if len(new) == 1 else 's'} to {path}.{advice}")


def _case(line: MessageRow, row: RoundRow) -> dict[str, Any]:
    bid = json.loads(line.bid or "{}")
    price = bid.get("price") or {}
    case = {
        "text": line.text,
        "role": line.role,
        "types": [bid["type"]],
        "quantity": bid.get("quantity") or {},
        "price": price.get("value"),
    }
    if price.get("unit", "USD") != "USD":
        case["currency"] = price["unit"]
    # A case is read with the platform's usual goods unless it names others.
    if (units := _units_in(row)) != BAKERY.units:
        case["catalogue"] = units
    return case


def _units_in(row: RoundRow) -> object:
    if row.utility:
        return stock_of(json.loads(row.utility)).units
    stocks = json.loads(row.state).get("practice", {}).get("setup", {}).get("stocks", {})
    return next((stock["units"] for stock in stocks.values()), BAKERY.units)


def _can_train(case: dict[str, Any], path: Path) -> bool:
    """By the checks of `train` itself, since one line that it refuses would cost the whole file."""
    try:
        make_example(Case.model_validate(case).text, case["types"][0], path, None)
    except (SourceError, ValueError):
        return False
    return True
