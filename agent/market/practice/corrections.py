"""The user's own examples: a case file that `train --from` and `evaluate` both read."""

import json
import os
import shlex
import subprocess
from pathlib import Path

from platformdirs import user_data_path

from agent.market.game import UNITS
from agent.market.practice.errors import PracticeError
from agent.seller.protocol import Message
from nlu.errors import SourceError
from nlu.reading import Bid, BidType
from nlu.textfiles import read_text, write_lines
from nlu.wire import json_number

MAX_FILE_BYTES = 5_000_000
_PRICED = (BidType.BUY_OFFER, BidType.SELL_OFFER)
_UNPRICED = (BidType.BUY_REQUEST, BidType.SELL_REQUEST)


def default_examples_path() -> Path:
    return user_data_path("humaine-agent", appauthor=False) / "examples.jsonl"


def commands_for(path: Path) -> dict[str, str]:
    quote = subprocess.list2cmdline if os.name == "nt" else shlex.join
    return {
        "train": quote(["humaine-agent", "train", "--from", str(path), "--out", "my-model"]),
        "evaluate": quote(["humaine-agent", "evaluate", str(path), "--model", "my-model"]),
    }


def save_correction(path: Path, message: Message, right: Bid) -> int:
    """Add a case, in place of any earlier one for the same words. Returns how many the file now holds."""
    bid_type, quantity, price = right.type, right.quantity, right.price
    if unknown := set(quantity) - set(UNITS):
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
    except ValueError:
        return False  # not ours to judge, so it is kept
    return isinstance(case, dict) and (case.get("text"), case.get("role", "buyer")) == (
        message.text,
        message.role,
    )
