"""Recognises what a buyer says besides business."""

from agent.seller.amounts import counts_something
from agent.seller.cues import Cues
from agent.seller.memory import Thread
from agent.seller.move import Move, Want
from nlu.reading import BidType, Reading

# Each is both a cue and a line of the wording file.
ASIDES = ("rude", "free", "quality", "delivery", "why_us")
_TOPICS = ("identity", "wellbeing", "joke", "stall")
_COURTESIES = ("thanks", "compliment", "greeting")


def aside(reading: Reading, cues: Cues) -> str:
    """A point that gets a word of its own, whatever else the message does."""
    return "" if reading.bid.unknown_goods else next((cue for cue in ASIDES if cue in cues), "")


def small_talk(reading: Reading, cues: Cues, thread: Thread) -> Move:
    kind = reading.bid.type
    if "undo" in cues and thread.last_purchase and not thread.table:
        return Move(Want.LEAVE, remark="undo")
    if manners := next((cue for cue in ("apology", "stand_aside") if cue in cues), None):
        return Move(Want.REMARK, remark=manners)
    if aside(reading, cues):
        return Move(Want.REMARK, remark="invite")
    if kind is BidType.REJECT_OFFER:
        thread.clear_table()
        return Move(Want.LEAVE)
    if topic := next((cue for cue in _TOPICS if cue in cues), None):
        return Move(Want.REMARK, remark=topic)
    if thread.asked_amounts and "thanks" not in cues:
        return Move(Want.AMOUNTS, goods=thread.asked_amounts)
    if thread.table and (counts_something(reading) or "unread_edit" in cues):
        return Move(Want.REMARK, remark="unclear_change")
    if kind is BidType.BUY_REQUEST:
        return Move(Want.CATALOGUE)
    question = reading.text.rstrip().endswith("?")
    fallback = "not_understood" if kind is BidType.NOT_UNDERSTOOD else "no_answer" if question else "chat"
    return Move(Want.REMARK, remark=next((cue for cue in _COURTESIES if cue in cues), fallback))
