"""All that the server knows of the practice market, which it loads only if it serves one."""

from collections.abc import Callable
from functools import partial, update_wrapper
from typing import TYPE_CHECKING

from quart import Blueprint

from agent.journal.practice import PracticeJournal
from agent.market.web import practice_blueprint
from agent.seller.strategy import Strategy
from agent.server.host import Host
from agent.server.timed_strategy import TimedStrategy

if TYPE_CHECKING:  # The settings carry these from the command line to the market.
    from agent.market.practice.study import Study as Study
    from agent.market.remote.visitor import Visitor as Visitor


def practice_routes(host: Host) -> Blueprint:
    settings, parts = host.settings, host.settings.parts
    return practice_blueprint(
        host.reader,
        strategy=_timed(parts.strategy) if parts.strategy else None,
        polite=settings.polite,
        examples=settings.examples,
        visitor=settings.visitor,
        store=PracticeJournal(host.journal),
        study=settings.study,
        shop=parts.shop,
        voice=parts.voice,
        train_command=settings.train_command,
    )


def _timed(make: Callable[[], Strategy]) -> Callable[[], Strategy]:
    """It keeps the strategy's name, which a saved test gives."""
    return update_wrapper(partial(TimedStrategy, make), make, updated=())
