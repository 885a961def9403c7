"""What your seller charges. agent.toml names this class.

Measure it against the default: humaine-agent arena --baseline ours
"""

from agent.seller.strategy import Quote, Situation


class Mine:
    """One is made for each round. Whatever it returns, the seller never sells below cost."""

    def quote(self, situation: Situation) -> Quote:
        """The total to ask for a bundle. A buyer's offer at or above it is accepted."""
        price, reason = situation.cost * (3 - situation.time_used), "my price for this point in the round"
        if situation.own_price and (situation.pushed_back or situation.buyer_price):
            price, reason = min(price, situation.own_price * 0.95), "a step towards the buyer"
        if situation.rival_price and situation.rival_price < price:
            price, reason = situation.rival_price * 0.98, "just under the rival"
        return Quote(max(price, situation.cost * 1.3), reason)

    def answer(self, topic: str, situation: Situation) -> str | None:
        """A sentence on a topic or on an intent of your own, or None for the usual answer."""
        if topic == "specials":
            visits = sum(event.sold and event.by == "us" for event in situation.history)
            return f"Every purchase earns a stamp, and your card has {visits} so far."
        return None
