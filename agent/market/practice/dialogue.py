"""A practice round as a dialogue test, which expects of our seller what it did."""

import json
import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import Any

from agent.market.practice.round import PracticeRound
from agent.market.practice.tape import Heard, Spoken
from agent.seller.protocol import OfferType
from agent.seller.shop import Shop
from nlu.reader import Reader
from training.dialogues import FORMAT, MAX_TURNS
from training.teaching import CorrectedReader, folder_of, held_by, model_of

_NUMBER = re.compile(r"(?<![\d.,])\d*\.\d+(?![.,]?\d)")
_DIGITS = 6  # of a time, which decides who speaks first and what the price has come down to


def as_dialogue(practice: PracticeRound) -> str:
    """One line of a dialogue file, or nothing if no line of the buyer's has had its answer.

    It holds our seller's costs, so it must never be sent to a study's participant.
    """
    tape, shop = practice.tape, practice.shop
    model = model_of(tape.reader)
    folder = folder_of(model)
    costs = practice.setup.stocks[shop.sellers[0]].costs
    dialogue = {
        "format": FORMAT,
        "tags": ["practice"],
        "shop": {"sellers": shop.sellers, "currency": shop.currency, "goods": shop.units},
        "model": folder and str(folder),
        "strategy": tape.strategy,
        "duration": practice.settings.duration,
        **tape.seller,
        "costs": {good: float(cost) for good, cost in costs.items()},
        "turns": list(_turns(_answered(tape.lines), shop, model)),
    }
    return json.dumps(_given(dialogue), ensure_ascii=False) + "\n" if dialogue["turns"] else ""


def _answered(lines: Sequence[Heard]) -> Sequence[Heard]:
    """As many whole turns as a dialogue may have, less any at the end that the seller had yet to answer."""
    end = len(lines)
    for at in reversed(range(len(lines))):
        line = lines[at]
        if line.message.role == "buyer":
            if end <= MAX_TURNS and (line.answers or not line.still_due):
                return lines[:end]
            end = at
    return []


def _turns(lines: Sequence[Heard], shop: Shop, reader: Reader) -> Iterator[dict[str, Any]]:
    ours, rival = shop.sellers
    to, quote = {ours: "seller", rival: "rival", None: "all"}, None
    for line in lines:
        turn: dict[str, Any] = {"at": round(line.time, _DIGITS)}
        if line.reader is not reader:
            reader = line.reader
            cases = reader.cases if isinstance(reader, CorrectedReader) else held_by(reader.nlp)
            turn["corrections"] = [each.case.to_json() for each in cases]
        if line.message.role != "buyer":
            yield turn | {"rival": line.message.text}
            continue
        turn |= {"buyer": _with_placeholder(line.message.text, quote), "to": to[line.message.addressee]}
        yield turn | _checks(line) | _given({"fates": [*map(_fate, line.answers)] or None})
        for bid in (each.reply.bid for each in line.answers):
            if bid and bid.type is not OfferType.REJECT:
                quote = bid.price


def _checks(line: Heard) -> dict[str, Any]:
    if line.still_due and not line.answers:  # A seller that was given no time has not chosen silence.
        return {}
    if not line.answers or (bid := line.answers[0].reply.bid) is None:
        return {"bid": ["None"]}
    goods = None if bid.type is OfferType.REJECT else bid.to_json()["quantity"]
    return _given({"bid": [bid.type.value], "goods": goods})


def _fate(spoken: Spoken) -> dict[str, Any]:
    return _given({"at": spoken.settled and round(spoken.settled, _DIGITS), "refused": spoken.refusal})


def _with_placeholder(text: str, quote: Decimal | None) -> str:
    """Only where `evaluate` would write the same characters back, since "4" and "4.00" may read apart."""
    return _NUMBER.sub(lambda number: "{price}" if number[0] == str(quote) else number[0], text)


def _given(values: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in values.items() if value is not None}
