"""`humaine-agent play`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from agent.cli.common import (
    JournalOption,
    ModelOption,
    NamedParts,
    PoliteOption,
    ShopOption,
    StrategyOption,
    VoiceOption,
    fail,
)
from agent.cli.remote import ListenOption, RulesOption, visitor_at
from agent.market.remote import DEFAULT_LISTEN
from agent.seller.platform import Rules

if TYPE_CHECKING:
    from agent.market.practice.round import PracticeRound


def play(
    rival: Annotated[
        str,
        typer.Option(
            metavar="NAME", help="The rival: steady, sample, fixed, undercutter, ours or an agent's URL."
        ),
    ] = "steady",
    duration: Annotated[int, typer.Option(help="Seconds in the round.")] = 300,
    seed: Annotated[
        int | None, typer.Option(help="Fixes the costs and your values. Default: random.")
    ] = None,
    strategy: StrategyOption = None,
    polite: PoliteOption = False,
    transcript: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Add the round's messages to this JSON Lines file.")
    ] = None,
    model: ModelOption = None,
    listen: ListenOption = DEFAULT_LISTEN,
    rules: RulesOption = Rules.CURRENT,
    dialogue: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Add the round to this file of tests for `evaluate`.")
    ] = None,
    journal: JournalOption = None,
    shop: ShopOption = None,
    voice: VoiceOption = None,
) -> None:
    """Haggle with the seller and a rival in the terminal."""
    import sys
    import uuid
    from contextlib import ExitStack, closing, suppress
    from functools import partial

    from rich.console import Console

    from agent.journal.practice import BlockingJournal
    from agent.journal.store import default_path
    from agent.market.practice import views
    from agent.market.practice.dialogue import as_dialogue
    from agent.market.practice.recording import Recording
    from agent.market.practice.round import PracticeRound, Settings
    from agent.market.practice.sellers import VISITOR
    from agent.market.practice.terminal import Terminal
    from agent.market.remote.caller import looks_like_address
    from agent.server.signals import on_stop_signal

    parts = NamedParts(shop=shop, voice=voice, model=model, strategy=strategy)
    address, rival = (rival, VISITOR) if looks_like_address(rival) else (None, rival)
    settings = Settings(duration, rival) if seed is None else Settings(duration, rival, seed)
    factory, own_shop = parts.strategy, parts.shop
    if journal and Path(journal).is_dir():
        fail(f"--journal takes a file, and {journal} is a folder")
    for path in (transcript, dialogue):
        _append(path, "")  # find out now, not after the round, that it cannot be written
    if sys.stdin.isatty():
        with suppress(ImportError):
            import readline  # noqa: F401 (gives `input` its line editing and history)

    reader, script = parts.reader, parts.voice
    with visitor_at(address, listen, rules) as visitor, ExitStack() as stack:
        practice = PracticeRound(
            reader, settings, strategy=factory, polite=polite, visitor=visitor, shop=own_shop, voice=script
        )
        if journal != "off":
            kept = stack.enter_context(closing(BlockingJournal(Path(journal or default_path("play")))))
            Recording(uuid.uuid4().hex, practice, kept.save).begin()
        with on_stop_signal(partial(_interrupt, practice)):
            try:
                Terminal(practice, Console()).play()
            finally:  # Once the terminal has been closed, printing fails.
                practice.end()
                _append(transcript, views.transcript(practice))
                _append(dialogue, as_dialogue(practice))


def _interrupt(practice: "PracticeRound") -> None:
    """Once the round is over there is only saving left, which a second signal must not cut short."""
    if not practice.referee.ended:
        raise KeyboardInterrupt


def _append(path: Path | None, text: str) -> None:
    if path is None:
        return
    try:
        if text and path.is_file() and path.read_bytes()[-1:] not in b"\r\n":
            text = f"\n{text}"  # An editor may have dropped the last line's end.
        with path.open("a", encoding="utf-8", newline="\n") as file:
            file.write(text)
    except OSError as error:
        fail(f"cannot write {path}: {error.strerror}")
