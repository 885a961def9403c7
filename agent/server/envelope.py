"""A seller's reply in the shape that `/relayMessage` takes, and which reply an echo or rejection is of."""

from collections.abc import Container, Sequence

from agent import clock
from agent.seller.protocol import Reply
from agent.server.round_record import Record
from agent.server.wire import Json

# The orchestrator hands unknown fields back. The rival sees them too, so this holds nothing private.
REPLY_ID = "replyId"


def _prefix(record: Record) -> str:
    return f"{record.id[:12]}-"


def envelope(reply: Reply, record: Record, currency: str) -> Json:
    message: Json = {
        "text": reply.text,
        "speaker": record.name,
        "role": "seller",
        "addressee": reply.addressee,
        "timeStamp": clock.iso(clock.now()),
        REPLY_ID: f"{_prefix(record)}{reply.reply_id}",
    }
    if record.round_id is None:
        message["environmentUUID"] = record.environment
    else:
        message["roundId"] = record.round_id
    return {**message, "bid": reply.bid.to_json(currency)} if reply.bid else message


def was_sent_in(record: Record, word: Json) -> bool:
    """Whether an echo or a rejection is of a reply from this round. Without our id, its time decides."""
    if isinstance(reply_id := word.get(REPLY_ID), str):
        return reply_id.startswith(_prefix(record))
    began, ended, stamp = record.started, record.deadline, word.get("timeStamp")
    if began is None or ended is None or not isinstance(stamp, str):
        return False
    return clock.iso(began) <= stamp < clock.iso(ended)


def reply_meant(
    word: Json, record: Record, currency: str, recent: Sequence[Reply], in_flight: Container[int]
) -> Reply | None:
    """The reply that an echo or a rejection is of. In doubt none is, which leaves an Accept unconfirmed."""
    if isinstance(reply_id := word.get(REPLY_ID), str):
        return next((reply for reply in recent if reply_id == f"{_prefix(record)}{reply.reply_id}"), None)
    alike = [reply for reply in recent if reply.text == word.get("text")] or [
        reply for reply in recent if reply.bid and reply.bid.to_json(currency) == word.get("bid")
    ]
    if len(alike) > 1:
        alike = [reply for reply in alike if reply.reply_id in in_flight]
    return alike[0] if len(alike) == 1 else None
