"""The host's own facts about a round, and the round as the journal stores it."""

import json
import uuid
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from pydantic import TypeAdapter

from agent.server import clock
from agent.server.arrivals import Arrivals
from agent.server.journal.store import DealRow, RoundRow
from agent.server.wire import DEFAULT_ENVIRONMENT, Json
from nlu.wire import json_number

if TYPE_CHECKING:
    from agent.seller.seller import Seller

LONGEST_WARM_UP = 3600.0
CONFIRMATION_GRACE = 120.0  # after the end, for word of an Accept that was still open


@dataclass(slots=True)
class Record:
    round_id: str | int | None
    name: str
    id: str = field(default_factory=lambda: uuid.uuid4().hex)
    created: float = field(default_factory=clock.now)
    started: float | None = None
    deadline: float | None = None  # brought forward by `/endRound`
    ended: bool = False
    start_stamp: str | None = None  # tells a repeated `/startRound` from a restart
    environment: str | int = DEFAULT_ENVIRONMENT
    speakers: dict[str, str] = field(default_factory=dict)  # name -> role
    arrivals: Arrivals = field(default_factory=Arrivals)


_RECORD = TypeAdapter(Record)


def live_until(record: Record, seller: "Seller | None") -> float:
    """After this the round needs no resuming."""
    if record.deadline is None:
        return record.created + LONGEST_WARM_UP
    return record.deadline + (CONFIRMATION_GRACE if seller and seller.awaits_confirmation else 0)


def to_rows(
    record: Record, port: int, utility: Json | None, seller: "Seller | None"
) -> tuple[RoundRow, list[DealRow]]:
    result = seller.takings() if seller else None
    row = RoundRow(
        id=record.id,
        port=port,
        round_id=None if record.round_id is None else str(record.round_id),
        name=record.name,
        created=record.created,
        live_until=live_until(record, seller),
        revenue=str(result.revenue if result else 0),
        profit=str(result.profit if result else 0),
        utility=json.dumps(utility) if utility else None,
        state=json.dumps(
            {"host": _RECORD.dump_python(record), "seller": seller.to_dict() if seller else None}
        ),
    )
    by_status = {"booked": result.sales, "unconfirmed": result.unconfirmed} if result else {}
    return row, [
        DealRow(record.id, status, json.dumps(deal.bundle, default=json_number), str(deal.price))
        for status, deals in by_status.items()
        for deal in deals
    ]


def from_row(row: RoundRow) -> tuple[Record, Json | None, Json | None]:
    """The record, the utility and the seller's saved state."""
    state = json.loads(row.state)
    return _RECORD.validate_python(state["host"]), json.loads(row.utility or "null"), state["seller"]
