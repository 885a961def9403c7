"""Chooses the act that answers a buyer's moves. It sees no text."""

from agent.seller.policy.plan import is_common_knowledge
from agent.seller.policy.reply import answer

__all__ = ["answer", "is_common_knowledge"]
