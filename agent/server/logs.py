"""The console log: one line for each thing heard, read and said."""

import logging
import sys

from agent.seller.phrasing import number
from nlu.reading import Bid

log = logging.getLogger("agent.server")


def start_logging() -> None:
    """Log to standard error, unless the host program has set logging up itself."""
    ours = logging.getLogger("agent")
    if not ours.hasHandlers():
        handler = logging.StreamHandler(sys.stderr)
        handler.setFormatter(logging.Formatter("%(asctime)s %(message)s", "%H:%M:%S"))
        ours.addHandler(handler)
        ours.setLevel(logging.INFO)


def summarise(bid: Bid) -> str:
    goods = ", ".join(f"{number(amount)} {good}" for good, amount in bid.quantity.items())
    price = f"for {number(bid.price.value)} {bid.price.unit}" if bid.price else ""
    return " ".join(part for part in (bid.type.value, goods, price) if part)
