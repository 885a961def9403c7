"""`humaine-agent arena`."""

import json
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from agent.cli.common import (
    JsonOption,
    ModelOption,
    ShopOption,
    StrategyOption,
    VoiceOption,
    fail,
    load_reader,
    load_shop,
    load_voice,
    or_folders,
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
    polite: Annotated[
        bool, typer.Option("--polite", help="Never answer a message meant for the rival.")
    ] = False,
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
    plot: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Save a chart: .png, .svg or .pdf.")
    ] = None,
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
    from agent.plotting import PlotError, new_figure, save_figure
    from agent.seller.strategy import StrategyError, load_strategy

    if transcript is not None and (as_json or plot or csv):
        fail("--transcript prints one round, and cannot go with --json, --plot or --csv")
    if seller.lower() == "ours":
        shop, voice, model, strategy = or_folders(shop=shop, voice=voice, model=model, strategy=strategy)
    elif ":" in seller and not looks_like_address(seller):  # ours, with that strategy
        shop, voice, model = or_folders(shop=shop, voice=voice, model=model)
    else:
        shop, model = or_folders(shop=shop, model=model)
    own_shop = load_shop(shop)
    try:
        live = any(map(looks_like_address, _names([seller, *(baseline or ()), *(rival or ())])))
        baselines = _names(baseline, *(() if live else ("sample", "undercutter")))
        plan = Plan(
            replace(Policy.named(seller, strategy, polite), voice=load_voice(voice, own_shop, model)),
            tuple(Policy.named(name) for name in baselines if name != "none"),
            tuple(map(Policy.named, _names(rival, *(("ours",) if live else POLICY_NAMES)))),
            buyers_named(_names(buyer, *(("noisy",) if live else ("classic", "tuning")))),
            (2 if live else 20) if rounds is None else rounds,
            seed,
            duration,
            rules,
            model,
            shop=own_shop,
        )
        for policy in (*plan.sellers, *plan.rivals):
            if policy.strategy:
                load_strategy(policy.strategy)
        figure = new_figure(plot, 2 + 2.6 * len(plan.rivals), 2 + 0.5 * len(plan.buyers)) if plot else None
    except (ValueError, StrategyError, PlotError) as error:
        fail(error)

    with switchboard_on(listen) if live else nullcontext() as switchboard:
        if transcript is not None:
            _print_round(plan, transcript, switchboard)
            return
        report = _play(plan, jobs, csv, switchboard)
    if as_json:
        typer.echo(json.dumps(report.to_json(), indent=2))
    else:
        for table in display.tables(report):
            Console(soft_wrap=True).print(table)
    if figure and plot:
        display.draw(report, figure)
        try:
            save_figure(figure, plot)
        except PlotError as error:
            fail(error)


def _names(given: list[str] | None, *default: str) -> tuple[str, ...]:
    """An option may be repeated, or hold several names between commas."""
    names = [name.strip() for option in given or default for name in option.split(",")]
    return tuple(dict.fromkeys(name if ":" in name else name.lower() for name in names))


def _play(plan: "Plan", jobs: int | None, csv: Path | None, switchboard: "Switchboard | None") -> "Report":
    from concurrent.futures import BrokenExecutor

    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    from agent.market.arena import table
    from agent.market.arena.report import summarise
    from agent.market.arena.schedule import run
    from agent.tables import TableError, open_table
    from nlu.errors import ModelError

    console = Console(stderr=True)
    if plan.live_rounds:
        longest = plan.live_rounds * plan.duration / 60
        typer.echo(f"{plan.live_rounds} rounds are on the real clock: at most {longest:.0f} min.", err=True)
    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("Rounds", total=plan.total_rounds)
        try:
            with open_table(csv / table.FILE_NAME, table.COLUMNS) if csv else nullcontext() as add_rows:
                results = run(
                    plan,
                    jobs=jobs,
                    progress=lambda rounds: bar.advance(task, rounds),
                    switchboard=switchboard,
                )
                if add_rows:
                    add_rows(table.rows(plan, results))
            return summarise(plan, results)
        except (ModelError, TableError) as error:
            fail(error)
        except BrokenExecutor:
            fail("a worker process died, perhaps for lack of memory: try fewer with --jobs")


def _print_round(plan: "Plan", seat: str, switchboard: "Switchboard | None") -> None:
    from rich.console import Console

    from agent.market.arena.display import transcript

    sellers = plan.shop.sellers
    seat = {name.lower(): name for name in sellers}.get(seat.lower(), seat)
    if seat not in sellers:
        fail(f"--transcript takes the seller's seat: {' or '.join(sellers)}")
    pairing = plan.pairings[0]
    match = plan.match(load_reader(plan.model), pairing, plan.first_seed, seat, switchboard)
    labels = {seat: pairing.seller.label, plan.shop.other_seller(seat): pairing.rival.label}
    console = Console(soft_wrap=True)
    console.print(f"Seed {plan.first_seed}, buyer: {pairing.buyer}", highlight=False)
    for line in transcript(match, match.play(), labels):
        console.print(line)
