"""`humaine-agent serve`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from agent import network
from agent.cli.common import (
    AllowFromOption,
    JournalOption,
    ModelOption,
    PoliteOption,
    ShopOption,
    StrategyOption,
    VoiceOption,
    fail,
    tell,
)
from agent.cli.remote import ListenOption, RulesOption, visitor_at
from agent.market.remote import DEFAULT_LISTEN
from agent.seller.platform import Rules


def serve(
    port: Annotated[int | None, typer.Option(min=0, max=65535, help="Default: 14007.")] = None,
    host: Annotated[str | None, typer.Option(help="The address to listen on. Default: loopback.")] = None,
    name: Annotated[str | None, typer.Option(help="The name until /setUtility gives one.")] = None,
    orchestrator: Annotated[str | None, typer.Option(metavar="URL", help="Default: localhost:14010.")] = None,
    round_id: Annotated[str | None, typer.Option("--roundId", help="For requests that carry none.")] = None,
    model: ModelOption = None,
    settings: Annotated[Path | None, typer.Option(metavar="FILE", help="Default: appSettings.json.")] = None,
    strategy: StrategyOption = None,
    polite: PoliteOption = False,
    journal: JournalOption = None,
    allow_from: AllowFromOption = None,
    practice: Annotated[bool, typer.Option(help="Serve the practice market at /.")] = True,
    open_practice: Annotated[
        bool, typer.Option("--open-practice", help="Let other machines use the practice market.")
    ] = False,
    examples: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Where the practice page saves your corrections.")
    ] = None,
    rival: Annotated[
        str | None, typer.Option(metavar="URL", help="Offer this agent as a rival in the practice market.")
    ] = None,
    listen: ListenOption = DEFAULT_LISTEN,
    rules: RulesOption = Rules.CURRENT,
    shop: ShopOption = None,
    voice: VoiceOption = None,
) -> None:
    """Run the seller agent, with a practice market in the browser."""
    from agent.server.settings import equipped, load_settings

    if rival is not None and not practice:
        fail("--rival is for the practice market, so it cannot go with --no-practice")
    chosen = load_settings(
        settings,
        port=port,
        host=host,
        name=name,
        orchestrator=orchestrator,
        round_id=round_id,
        model=model,
        strategy=strategy,
        polite=polite,
        journal=journal,
        allow_from=allow_from,
        practice=practice,
        open_practice=open_practice,
        examples=examples,
        shop=shop,
        voice=voice,
    )
    sockets = network.listen(chosen.host, chosen.port)
    chosen = equipped(chosen, tell)  # with the port taken, an early call waits and is not lost
    from agent.server.launch import run

    with visitor_at(rival, listen, rules) as visitor:
        run(replace(chosen, visitor=visitor), sockets)
