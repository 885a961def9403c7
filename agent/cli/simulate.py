"""`humaine-agent simulate`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from agent.cli.common import JsonOption, PlotOption, fail

if TYPE_CHECKING:
    from agent.simulation.outcome import Outcome
    from agent.simulation.sweep import Summary, Sweep


def simulate(
    scenario: Annotated[
        str,
        typer.Argument(help="A TOML file, or one of barter, market, auction, ultimatum, trust and dilemma."),
    ] = "barter",
    seed: Annotated[int | None, typer.Option(metavar="N", help="Default: the scenario's own.")] = None,
    as_json: JsonOption = False,
    plot: PlotOption = None,
    show: Annotated[
        bool,
        typer.Option("--show", help="Print the scenario's file, to copy and edit, instead of running it."),
    ] = False,
    seeds: Annotated[
        str | None, typer.Option(metavar="RANGE", help="Run once for each seed: 0-99, or 1,5,10-12.")
    ] = None,
    settings: Annotated[
        list[str] | None,
        typer.Option(
            "--set",
            metavar="KEY=VALUE[,VALUE]",
            help="Change a setting, or try several values. May be repeated.",
        ),
    ] = None,
    policy: Annotated[
        list[str] | None,
        typer.Option(metavar="MODULE:CLASS", help="Your own policy, for the scenario or --set to name."),
    ] = None,
    csv: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write all that happens as tables in this folder.")
    ] = None,
    jobs: Annotated[
        int | None, typer.Option(min=1, help="Processes for a sweep. Default: one for each core.")
    ] = None,
) -> None:
    """Run an economy or a game on the exchange core."""
    from rich.console import Console

    from agent.plotting import new_figure, save_figure
    from agent.simulation.changes import parse_changes, parse_seeds
    from agent.simulation.plot import SIZE, draw_outcome, draw_sweep
    from agent.simulation.policies import name_of
    from agent.simulation.report import print_report, print_sweep
    from agent.simulation.sweep import Sweep, to_dict
    from agent.simulation.user_policy import load_policy

    if seed is not None and seeds is not None:
        fail("give --seed or --seeds, not both")
    if show and (settings or csv):
        fail("--show prints the file as it is, and cannot go with --set or --csv")
    choices = [parse_changes(option) for option in settings or ()]
    chosen_seeds = [seed] if seeds is None else parse_seeds(seeds)
    policies = {name_of(kind): kind for kind in map(load_policy, policy or ())}
    sweep = Sweep(_read(scenario), scenario, policies, choices, chosen_seeds)
    sweep.check()
    if show:
        typer.echo(sweep.text, nl=False)
        return
    figure = None if plot is None else new_figure(plot, *SIZE)
    summaries, outcome = _run(sweep, csv, jobs)
    if as_json:
        # `--seeds` always gives the same shape, so that a script need not count them.
        report = outcome.to_dict() if outcome and seeds is None else to_dict(summaries)
        typer.echo(json.dumps(report, indent=2))
    elif outcome:
        print_report(outcome, Console(highlight=False))
    else:
        print_sweep(summaries, Console(highlight=False))
    if figure is not None and plot is not None:
        if outcome:
            draw_outcome(outcome, figure)
        else:
            draw_sweep(summaries, figure)
        save_figure(figure, plot)


def _run(sweep: "Sweep", csv: Path | None, jobs: int | None) -> tuple[list["Summary"], "Outcome | None"]:
    """Every run's summary, and the whole outcome if there is just one."""
    from contextlib import closing, nullcontext

    from rich.console import Console
    from rich.progress import track

    from agent.simulation.export import open_tables

    summaries, console = [], Console(stderr=True)
    quiet = len(sweep) == 1 or not console.is_terminal
    with (
        open_tables(csv, sweep.keys) if csv else nullcontext() as add,
        closing(sweep.run(jobs=jobs, record=csv is not None)) as results,
    ):
        for result in track(results, "Runs", len(sweep), console=console, transient=True, disable=quiet):
            summaries.append(result.summary)
            if add:
                add(result)
    return summaries, result.outcome


def _read(scenario: str) -> str:
    from agent.simulation.loader import SHIPPED, shipped_text
    from nlu.files.text import read_text

    path = Path(scenario)
    is_name = scenario in SHIPPED or (scenario.isalpha() and len(scenario) < 80 and not path.exists())
    return shipped_text(scenario) if is_name else read_text(path)
