"""A seller's reply in the shape that `/relayMessage` takes."""

from agent.seller.protocol import Reply, SellerBid
from agent.server import clock
from agent.server.round_record import Record
from agent.server.wire import Json
from nlu.wire import json_number


def wire_bid(bid: SellerBid, currency: str) -> Json:
    return {
        "type": bid.type.value,
        "quantity": {good: json_number(amount) for good, amount in bid.quantity.items()},
        "price": {"unit": currency, "value": json_number(bid.price)},
    }


def envelope(reply: Reply, record: Record, currency: str) -> Json:
    message: Json = {
        "text": reply.text,
        "speaker": record.name,
        "role": "seller",
        "addressee": reply.addressee,
        "timeStamp": clock.iso(clock.now()),
    }
    if record.round_id is None:
        message["environmentUUID"] = record.environment
    else:
        message["roundId"] = record.round_id
    return {**message, "bid": wire_bid(reply.bid, currency)} if reply.bid else message
