"""A practice round as a dialogue test, which expects of our seller what it did."""

import json
import re
from collections.abc import Iterator
from decimal import Decimal
from itertools import islice, pairwise
from typing import Any

from agent.market.practice.entry import bid_json
from agent.market.practice.round import PracticeRound
from agent.market.referee import Line, Referee
from agent.seller.protocol import OfferType

MAX_TURNS = 500  # all that a dialogue may have
_NUMBER = re.compile(r"(?<![\d.,])\d*\.?\d+(?![.,]?\d)")


def as_dialogue(practice: PracticeRound) -> str:
    """One line of a dialogue file, or nothing if the buyer has not spoken.

    It holds our seller's costs, so it must never be sent to a study's participant.
    """
    turns = list(islice(_turns(practice.referee), MAX_TURNS))
    costs = {
        good: float(cost) for good, cost in practice.setup.stocks[practice.shop.sellers[0]].costs.items()
    }
    dialogue = {"tags": ["practice"], "costs": costs, "turns": turns}
    return json.dumps(dialogue, ensure_ascii=False) + "\n" if turns else ""


def _turns(referee: Referee) -> Iterator[dict[str, Any]]:
    lines, quote = referee.lines, None
    ours, rival = referee.shop.sellers
    to = {ours: "seller", rival: "rival", None: "all"}
    our_name = re.compile(rf"^@?{re.escape(ours)}[\s,:;.!-]+(?=\S)", re.IGNORECASE)
    openings = [line.number for line in lines if line.message.role == "buyer"]
    for first, end in pairwise([*openings, len(lines)]):
        asked, *answers = lines[first:end]
        turn: dict[str, Any] = {
            "buyer": our_name.sub("", _with_placeholder(asked, quote)),
            "to": to[asked.message.addressee],
        }
        reply = next((line for line in answers if line.message.speaker == ours), None)
        waited = (lines[end].time if end < len(lines) else referee.now) - asked.time
        # A seller that was given no time to answer has not chosen silence.
        if reply or waited >= referee.rules.addressed_window:
            turn["bid"] = [reply.bid.type.value if reply and reply.bid else "None"]
        if reply and reply.bid and reply.bid.type is not OfferType.REJECT:
            turn["goods"], quote = bid_json(reply.bid)["quantity"], reply.bid.price
        if reply and reply.refusal:
            turn["refused"] = reply.refusal
        yield turn
        for line in answers:
            if line.message.speaker == rival and line.refusal is None:
                yield {"rival": line.message.text}


def _with_placeholder(line: Line, quote: Decimal | None) -> str:
    """With a quote of $4, the 4 of "4 eggs" stays."""
    reading = line.reading
    money = [range(each.start, each.end) for each in reading.entities if each.entity == "sys-currency"]

    def replaced(number: re.Match[str]) -> str:
        value = Decimal(number[0])
        is_money = any(number.start() in span for span in money)
        is_bare_price = (
            "." in number[0] or (reading.bid.price is not None and reading.bid.price.value == value)
        ) and value not in reading.bid.quantity.values()
        return "{price}" if value == quote and (is_money or is_bare_price) else number[0]

    return _NUMBER.sub(replaced, line.message.text)
