"""The user's own examples: a case file that `train --from` and `evaluate` both read."""

import json
import os
import shlex
import subprocess
from collections.abc import Mapping
from pathlib import Path

from platformdirs import user_data_path

from agent.market.game import UNITS
from agent.market.practice.errors import PracticeError
from agent.seller.protocol import Message
from nlu.errors import SourceError
from nlu.lexicon import shipped_lexicon
from nlu.reading import WITH_TERMS, Bid, BidType
from nlu.textfiles import read_text, write_lines
from nlu.wire import json_number

MAX_FILE_BYTES = 5_000_000
_PRICED = (BidType.BUY_OFFER, BidType.SELL_OFFER)
_UNPRICED = (BidType.BUY_REQUEST, BidType.SELL_REQUEST)


def default_examples_path() -> Path:
    return user_data_path("humaine-agent", appauthor=False) / "examples.jsonl"


def command_line(*arguments: str) -> str:
    quote = subprocess.list2cmdline if os.name == "nt" else shlex.join
    return quote(["humaine-agent", *arguments])


def commands_for(path: Path, served: Path | None = None) -> dict[str, str]:
    onto = ("--onto", str(served)) if served else ()
    out = "my-corrected-model" if served else "my-model"
    return {
        "train": command_line("train", "--from", str(path), *onto, "--out", out),
        "evaluate": command_line("evaluate", str(path), "--model", out),
    }


def saved_correction(path: Path, message: Message) -> dict[str, object] | None:
    """The correction of these words in the shape of a bid, unless there is none that the page could show."""
    try:
        cases = [json.loads(line) for line in _read_lines(path) if _is_case_for(line, message)]
    except OSError:
        return None  # saving will say why
    case = cases[-1] if cases else {}
    match case.get("types"):
        case [str(kind), *_] | str(kind):
            price = {"value": case.get("price"), "unit": case.get("currency", "USD")}
            kind = BidType.INFORMATION.value if kind == "Other" else kind
            return {"type": kind, "quantity": case.get("quantity"), "price": price}
    return None


def save_correction(path: Path, message: Message, right: Bid, units: Mapping[str, str] = UNITS) -> int:
    """Add a case, in place of any earlier one for the same words. Returns how many the file now holds.

    `units` are those of the round's goods.
    """
    right = right if right.type in WITH_TERMS else Bid(right.type)
    bid_type, quantity, price = right.type, right.quantity, right.price
    if unknown := set(quantity) - set(units):
        raise PracticeError(f"The market does not sell {min(unknown)}.")
    if bid_type.startswith("Sell" if message.role == "buyer" else "Buy"):
        raise PracticeError(f"A {message.role}'s message cannot be a {bid_type}.")
    if bid_type in _PRICED and price is None:
        raise PracticeError("An offer needs a price. Without one, it is a request.")
    if bid_type in _UNPRICED and price is not None:
        raise PracticeError("A request has no price. With one, it is an offer.")
    case: dict[str, object] = {
        "text": message.text,
        "role": message.role,
        "types": [bid_type.value],
        "quantity": {good: json_number(amount) for good, amount in quantity.items()},
        "price": None if price is None else json_number(price.value),
    }
    if price and price.unit != "USD":
        case["currency"] = price.unit
    shipped = shipped_lexicon()
    if units != {name: good.unit for name, good in shipped.goods.items()}:
        case["catalogue"] = dict(units)
    if message.role == "buyer" and message.addressee and message.addressee not in shipped.names:
        case["names"] = [message.addressee]
    try:
        lines = [line for line in _read_lines(path) if not _is_case_for(line, message)]
        lines.append(json.dumps(case, ensure_ascii=False))
        write_lines(path, lines)
    except OSError as error:
        raise PracticeError(f"Cannot save to {path}: {error.strerror}.") from error
    return sum(line.lstrip().startswith("{") for line in lines)


def _read_lines(path: Path) -> list[str]:
    if not path.exists():
        return []
    if path.stat().st_size > MAX_FILE_BYTES:
        raise PracticeError(f"{path} is over {MAX_FILE_BYTES // 1_000_000} MB: move it, and start another.")
    try:
        text = read_text(path).rstrip("\n")
    except SourceError as error:
        raise PracticeError(f"Cannot save to {error}.") from None
    return text.split("\n") if text else []


def _is_case_for(line: str, message: Message) -> bool:
    try:
        case = json.loads(line)
    except (ValueError, RecursionError):
        return False  # not ours to judge, so it is kept
    return isinstance(case, dict) and (case.get("text"), case.get("role", "buyer")) == (
        message.text,
        message.role,
    )
