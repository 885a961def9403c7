"""The practice market in a browser."""

from agent.market.web.routes import practice_blueprint

__all__ = ["practice_blueprint"]
