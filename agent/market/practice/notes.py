"""What the buyer is told in place of a seller's line that the referee refused."""

from agent.market import turns
from agent.market.practice.examples import sample_offer
from agent.market.referee import Line
from agent.seller import platform
from agent.seller.shop import Shop


def note_on(line: Line, duration: float, shop: Shop) -> str | None:
    if line.refusal is None:
        return None
    seller, rationales = line.message.speaker, line.refusal.split(", ")
    if platform.LAPSED in rationales:
        return "No sale: time ran out." if line.time >= duration else "No sale: you ended the round."
    if platform.DECLINED in rationales:
        return f"No sale: you declined {seller}'s deal."
    if line.bid and platform.OVER_BUDGET in rationales:
        return f"No sale: {shop.money(line.bid.price)} is more than you have left. Try a smaller order."
    if turns.bid_faults(line.bid, platform.Rules.CURRENT):
        return f"{seller} missed which goods you meant. Try naming them: “{seller}, {sample_offer(shop)}”."
    if platform.TOO_LONG in rationales:
        return f"{seller}'s answer was too long to send. Try asking for fewer goods at once."
    return f"{seller} spoke out of turn, so it was not sent. For an answer, try starting with “{seller}”."
