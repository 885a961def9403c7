"""Reads a message's commands against the conversation. It is pure, and sees no text."""

from agent.seller.resolve.message import resolve

__all__ = ["resolve"]
