"""`humaine-agent play`."""

from pathlib import Path
from typing import Annotated

import typer

from agent.cli.common import ModelOption, StrategyOption, fail, load_reader
from agent.cli.remote import ListenOption, RulesOption, visitor_at
from agent.market.remote import DEFAULT_LISTEN
from agent.market.turns import Rules


def play(
    rival: Annotated[
        str,
        typer.Option(
            metavar="NAME", help="Celia: steady, sample, fixed, undercutter, ours or an agent's URL."
        ),
    ] = "steady",
    duration: Annotated[int, typer.Option(help="Seconds in the round.")] = 300,
    seed: Annotated[
        int | None, typer.Option(help="Fixes the costs and your values. Default: random.")
    ] = None,
    strategy: StrategyOption = None,
    polite: Annotated[
        bool, typer.Option("--polite", help="Watson never answers a message meant for Celia.")
    ] = False,
    transcript: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Add the round's messages to this JSON Lines file.")
    ] = None,
    model: ModelOption = None,
    listen: ListenOption = DEFAULT_LISTEN,
    rules: RulesOption = Rules.CURRENT,
) -> None:
    """Haggle with the seller and a rival in the terminal."""
    import sys
    from contextlib import suppress

    from rich.console import Console

    from agent.market.practice import views
    from agent.market.practice.errors import PracticeError
    from agent.market.practice.round import PracticeRound, Settings
    from agent.market.practice.sellers import VISITOR
    from agent.market.practice.terminal import Terminal
    from agent.market.remote.caller import looks_like_address
    from agent.seller.strategy import StrategyError, load_strategy

    address, rival = (rival, VISITOR) if looks_like_address(rival) else (None, rival)
    try:
        settings = Settings(duration, rival) if seed is None else Settings(duration, rival, seed)
        factory = load_strategy(strategy) if strategy else None
    except (PracticeError, StrategyError) as error:
        fail(error)
    _append(transcript, "")  # find out now, not after the round, that it cannot be written
    if sys.stdin.isatty():
        with suppress(ImportError):
            import readline  # noqa: F401 (gives `input` its line editing and history)

    with visitor_at(address, listen, rules) as visitor:
        try:
            practice = PracticeRound(
                load_reader(model), settings, strategy=factory, polite=polite, visitor=visitor
            )
        except PracticeError as error:
            fail(error)
        Terminal(practice, Console()).play()
    _append(transcript, views.transcript(practice))


def _append(path: Path | None, text: str) -> None:
    if path is None:
        return
    try:
        with path.open("a", encoding="utf-8", newline="\n") as file:
            file.write(text)
    except OSError as error:
        fail(f"cannot write {path}: {error.strerror}")
