"""`humaine-agent arena`."""

import json
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from agent.cli.common import (
    JsonOption,
    ModelOption,
    NamedParts,
    PlotOption,
    PoliteOption,
    ShopOption,
    StrategyOption,
    VoiceOption,
    fail,
    tell,
)
from agent.cli.remote import ListenOption, RulesOption, switchboard_on
from agent.market.remote import DEFAULT_LISTEN
from agent.seller.platform import Rules

if TYPE_CHECKING:
    from agent.market.arena.report import Report
    from agent.market.arena.schedule import Plan
    from agent.market.remote.switchboard import Switchboard

SELLERS_HELP = "ours, sample, fixed, undercutter, a strategy's MODULE:CLASS or an agent's URL"


def arena(
    seller: Annotated[
        str, typer.Option(metavar="NAME", help=f"The seller under test: {SELLERS_HELP}.")
    ] = "ours",
    strategy: StrategyOption = None,
    polite: PoliteOption = False,
    baseline: Annotated[
        list[str] | None,
        typer.Option(metavar="NAMES", help="Sellers to compare with, or none. Default: sample,undercutter."),
    ] = None,
    rival: Annotated[
        list[str] | None, typer.Option(metavar="NAMES", help=f"{SELLERS_HELP}. Default: all.")
    ] = None,
    buyer: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAMES",
            help="Buyers by name, or whole parts: classic, tuning, held-out or population. "
            "Default: classic,tuning.",
        ),
    ] = None,
    rounds: Annotated[
        int | None, typer.Option(max=10_000, help="For each pairing; an even number. Default: 20.")
    ] = None,
    seed: Annotated[
        int, typer.Option(min=0, help="The first seed. Each seed is played from both seats.")
    ] = 0,
    duration: Annotated[int, typer.Option(min=10, max=3600, help="Seconds in a round.")] = 600,
    rules: RulesOption = Rules.CURRENT,
    jobs: Annotated[
        int | None, typer.Option(min=1, max=61, help="Processes. Default: one for each core.")
    ] = None,
    transcript: Annotated[
        str | None,
        typer.Option(
            metavar="SEAT", help="Print one round instead, with the seller under this name, such as Celia."
        ),
    ] = None,
    as_json: JsonOption = False,
    plot: PlotOption = None,
    model: ModelOption = None,
    csv: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write a row for each round to DIR/arena.csv.")
    ] = None,
    listen: ListenOption = DEFAULT_LISTEN,
    shop: ShopOption = None,
    voice: VoiceOption = None,
) -> None:
    """Play seeded rounds against simulated buyers and rivals, and compare profits.

    With an agent's URL the clock is real, so the defaults shrink to two rounds against ours.
    """
    from rich.console import Console

    from agent.market.arena import display
    from agent.market.arena.schedule import Plan
    from agent.market.buyers.kinds import buyers_named
    from agent.market.policies import POLICY_NAMES, Policy
    from agent.market.remote.caller import looks_like_address
    from agent.plotting import new_figure, save_figure
    from agent.seller.strategy import load_strategy

    if transcript is not None and (as_json or plot or csv):
        fail("--transcript prints one round, and cannot go with --json, --plot or --csv")
    if seller.lower() == "ours":
        ignored: tuple[str, ...] = ()
    elif ":" in seller and not looks_like_address(seller):  # ours, with that strategy
        ignored = ("strategy",)
    else:
        ignored = ("voice", "strategy")
    parts = NamedParts(shop=shop, voice=voice, model=model, strategy=strategy, not_from_folder=ignored)
    try:
        live = any(map(looks_like_address, _names([seller, *(baseline or ()), *(rival or ())])))
        baselines = _names(baseline, *(() if live else ("sample", "undercutter")))
        plan = Plan(
            replace(Policy.named(seller, parts.strategy_name, polite), voice=parts.voice),
            tuple(Policy.named(name) for name in baselines if name != "none"),
            tuple(map(Policy.named, _names(rival, *(("ours",) if live else POLICY_NAMES)))),
            buyers_named(_names(buyer, *(("noisy",) if live else ("classic", "tuning")))),
            (2 if live else 20) if rounds is None else rounds,
            seed,
            duration,
            rules,
            parts.model,
            shop=parts.shop,
        )
    except ValueError as error:
        fail(error)
    for policy in (*plan.sellers, *plan.rivals):
        if policy.strategy:
            load_strategy(policy.strategy)
    figure = new_figure(plot, 2 + 2.6 * len(plan.rivals), 2 + 0.5 * len(plan.buyers)) if plot else None

    with switchboard_on(listen) if live else nullcontext() as switchboard:
        if transcript is not None:
            _print_round(plan, parts, transcript, switchboard)
            return
        report = _play(plan, jobs, csv, switchboard)
    if as_json:
        typer.echo(json.dumps(report.to_json(), indent=2))
    else:
        for table in display.tables(report):
            Console(soft_wrap=True).print(table)
    if figure and plot:
        display.draw(report, figure)
        save_figure(figure, plot)


def _names(given: list[str] | None, *default: str) -> tuple[str, ...]:
    """An option may be repeated, or hold several names between commas."""
    names = [name.strip() for option in given or default for name in option.split(",")]
    return tuple(dict.fromkeys(name if ":" in name else name.lower() for name in names))


def _play(plan: "Plan", jobs: int | None, csv: Path | None, switchboard: "Switchboard | None") -> "Report":
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    from agent.market.arena import table
    from agent.market.arena.report import summarise
    from agent.market.arena.schedule import run
    from agent.tables import open_table

    console = Console(stderr=True)
    if plan.live_rounds:
        longest = plan.live_rounds * plan.duration / 60
        tell(f"{plan.live_rounds} rounds are on the real clock: at most {longest:.0f} min.")
    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("Rounds", total=plan.total_rounds)
        with open_table(csv / table.FILE_NAME, table.COLUMNS) if csv else nullcontext() as add_rows:
            results = run(plan, jobs=jobs, progress=partial(bar.advance, task), switchboard=switchboard)
            if add_rows:
                add_rows(table.rows(plan, results))
    return summarise(plan, results)


def _print_round(plan: "Plan", parts: NamedParts, seat: str, switchboard: "Switchboard | None") -> None:
    from rich.console import Console

    from agent.market.arena.display import transcript

    sellers = plan.shop.sellers
    seat = {name.lower(): name for name in sellers}.get(seat.lower(), seat)
    if seat not in sellers:
        fail(f"--transcript takes the seller's seat: {' or '.join(sellers)}")
    pairing = plan.pairings[0]
    match = plan.match(parts.reader, pairing, plan.first_seed, seat, switchboard)
    labels = {seat: pairing.seller.label, plan.shop.other_seller(seat): pairing.rival.label}
    console = Console(soft_wrap=True)
    console.print(f"Seed {plan.first_seed}, buyer: {pairing.buyer}", highlight=False)
    for line in transcript(match, match.play(), labels):
        console.print(line)
