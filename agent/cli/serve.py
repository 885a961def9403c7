"""`humaine-agent serve`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from agent.cli.common import ModelOption, ShopOption, StrategyOption, VoiceOption, fail, load_shop, load_voice
from agent.cli.remote import ListenOption, RulesOption, visitor_at
from agent.market.remote import DEFAULT_LISTEN
from agent.market.turns import Rules


def serve(
    port: Annotated[int | None, typer.Option(min=0, max=65535, help="Default: 14007.")] = None,
    host: Annotated[str | None, typer.Option(help="The address to listen on. Default: loopback.")] = None,
    name: Annotated[str | None, typer.Option(help="The name until /setUtility gives one.")] = None,
    orchestrator: Annotated[str | None, typer.Option(metavar="URL", help="Default: localhost:14010.")] = None,
    round_id: Annotated[str | None, typer.Option("--roundId", help="For requests that carry none.")] = None,
    model: ModelOption = None,
    settings: Annotated[Path | None, typer.Option(metavar="FILE", help="Default: appSettings.json.")] = None,
    strategy: StrategyOption = None,
    polite: Annotated[bool, typer.Option("--polite", help="Never answer a message to the rival.")] = False,
    journal: Annotated[
        str | None, typer.Option(metavar="PATH|off", help="Default: a file in your state folder.")
    ] = None,
    allow_from: Annotated[
        list[str] | None,
        typer.Option(metavar="ADDRESS", help="Answer only this address or range. Repeatable."),
    ] = None,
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
    from agent.seller.strategy import StrategyError, load_strategy
    from agent.server.errors import StartupError
    from agent.server.settings import load_settings, parse_networks
    from agent.server.sockets import listen as open_port
    from nlu.network.shipped import shipped_network

    if model is not None and not model.is_dir():
        fail(f"there is no model folder {model}. `humaine-agent train --out {model}` makes one")
    if journal and Path(journal).is_dir():
        fail(f"--journal takes a file, and {journal} is a folder")
    if rival is not None and not practice:
        fail("--rival is for the practice market, so it cannot go with --no-practice")
    try:
        chosen = load_settings(
            settings,
            port=port,
            host=host,
            name=name,
            orchestrator=orchestrator,
            round_id=round_id,
            model=model,
            strategy=load_strategy(strategy) if strategy else None,
            polite=polite,
            journal=journal if journal in (None, "off") else Path(journal or ""),
            allow_from=parse_networks(allow_from or []),
            practice=practice,
            open_practice=open_practice,
            examples=examples,
        )
        sockets = open_port(chosen.host, chosen.port)
        shipped_network.waits_for_download = False  # A voice is checked with the reader.
        own_shop = load_shop(shop)  # after the port is taken, so that an early call waits and is not lost
        chosen = replace(chosen, shop=own_shop, voice=load_voice(voice, own_shop, model))
        if name is None and chosen.shop.sellers != load_shop(None).sellers:
            chosen = replace(chosen, name=chosen.shop.sellers[0])
        from agent.server.launch import run

        with visitor_at(rival, listen, rules) as visitor:
            run(replace(chosen, visitor=visitor), sockets)
    except (StartupError, StrategyError) as error:
        fail(error)
