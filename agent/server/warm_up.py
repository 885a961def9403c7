"""Loads what is too slow for start-up, on a thread, while the server is already answering."""

import gc
from decimal import Decimal
from pathlib import Path
from typing import TYPE_CHECKING

from agent.seller.protocol import Message, Stock
from nlu.network.shipped import shipped_network

if TYPE_CHECKING:
    from nlu.reader import Reader


def load_warm_reader(model: Path | None) -> "Reader":
    from nlu.reader import Reader

    shipped_network.waits_for_download = False
    reader = Reader.load(model)
    _rehearse(reader)
    # The model lives for ever, and each full collection that walked it would stall play for 100 ms.
    gc.collect()
    gc.freeze()
    return reader


def _rehearse(reader: "Reader") -> None:
    """Patterns are compiled on first use, which must not be the buyer's first message."""
    from agent.seller.seller import Seller

    stock = Stock({"egg": "each"}, {"egg": Decimal(1)})
    seller = Seller("Watson", stock)
    seller.start(0, 60)
    for now, text in enumerate(("hello", "2 eggs for $3", "add 2 eggs", "too much", "deal")):
        seller.hear(
            Message(text, addressee="Watson"), reader.read(text, "buyer", stock.catalogue("Watson")), now
        )
        seller.speak(now)
