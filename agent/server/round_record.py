"""The host's own facts about a round, and the round as the journal stores it."""

import json
import uuid
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import repeat
from typing import TYPE_CHECKING, cast

from pydantic import TypeAdapter

from agent import clock
from agent.journal.store import DealRow, RoundRow, shared_start
from agent.seller.shop import Shop
from agent.server.arrivals import Arrivals, Call
from agent.server.wire import DEFAULT_ENVIRONMENT, Json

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
    start_call: Call = field(default_factory=Call)
    end_call: Call | None = None
    environment: str | int = DEFAULT_ENVIRONMENT
    speakers: dict[str, str] = field(default_factory=dict)  # name -> role
    arrivals: Arrivals = field(default_factory=Arrivals)
    hears_back: bool = False  # whether a reply of this round is known to have got through
    revision: int = 0  # counts saves, so that an older copy never replaces a newer one
    shop: Shop | None = None  # None for the bakery
    launch_id: str | None = None  # the agent's `--roundId`
    old_costs: bool = False  # an earlier round had the same, so this round's own may be yet to come
    next_utility: Json | None = None  # a copy that came mid-round, for the start that may follow it

    @property
    def key(self) -> str | None:
        return None if self.round_id is None else str(self.round_id)

    def live_until(self, awaits_confirmation: bool) -> float:
        """After this the round needs no resuming."""
        if self.deadline is None:
            return self.created + LONGEST_WARM_UP
        return self.deadline + CONFIRMATION_GRACE if awaits_confirmation else self.deadline


_RECORD = TypeAdapter(Record)
_COMPACT = json.JSONEncoder(check_circular=False, separators=(",", ":"), default=str)  # a shop has Decimals


class Rows:
    """Makes one round's rows. A deal's row is made once, however many saves follow."""

    def __init__(self, record: Record, port: int) -> None:
        self._record, self._port = record, port
        self._deals: Sequence[object] = ()
        self._rows: list[DealRow] = []

    def make(self, utility: Json | None, seller: "Seller | None") -> tuple[RoundRow, list[DealRow]]:
        record, result = self._record, seller.takings() if seller else None
        record.revision += 1
        row = RoundRow(
            id=record.id,
            port=self._port,
            round_id=record.key,
            name=record.name,
            created=record.created,
            live_until=record.live_until(bool(result and result.unconfirmed)),
            revenue=str(result.revenue if result else 0),
            profit=str(result.profit if result else 0),
            utility=json.dumps(utility) if utility else None,
            state=_COMPACT.encode(
                {"host": _RECORD.dump_python(record), "seller": seller.to_dict() if seller else None}
            ),
        )
        if result:
            deals = [*zip(repeat("booked"), result.sales), *zip(repeat("unconfirmed"), result.unconfirmed)]
            kept = shared_start(self._deals, deals)
            new = [DealRow.of(record.id, status, deal.bundle, deal.price) for status, deal in deals[kept:]]
            self._deals, self._rows = deals, self._rows[:kept] + new
        return row, self._rows


def from_row(row: RoundRow) -> tuple[Record, Json | None, Json | None]:
    """The record, the utility and the seller's saved state."""
    state = json.loads(row.state)
    return _RECORD.validate_python(state["host"]), json.loads(row.utility or "null"), state["seller"]


def launch_id(row: RoundRow) -> str | None:
    """The `--roundId` that a round was played under, or else its own id."""
    with suppress(ValueError, LookupError, TypeError):
        return cast(str | None, json.loads(row.state)["host"]["launch_id"]) or row.round_id
    return row.round_id
