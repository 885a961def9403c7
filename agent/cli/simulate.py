"""`humaine-agent simulate`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from agent.cli.common import JsonOption, fail


def simulate(
    scenario: Annotated[
        str, typer.Argument(help="A TOML file, or one of barter, market, auction, ultimatum and trust.")
    ] = "barter",
    seed: Annotated[int | None, typer.Option(metavar="N", help="Default: the scenario's own.")] = None,
    as_json: JsonOption = False,
    plot: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Save a chart: .png, .svg or .pdf.")
    ] = None,
    show: Annotated[
        bool,
        typer.Option("--show", help="Print the scenario's file, to copy and edit, instead of running it."),
    ] = False,
) -> None:
    """Run an economy or a game on the exchange core."""
    from rich.console import Console

    from agent.plotting import PlotError, new_figure, save_figure
    from agent.simulation.loader import ScenarioError, load_scenario
    from agent.simulation.plot import SIZE, draw_outcome
    from agent.simulation.report import print_report
    from agent.simulation.run import Simulation
    from nlu.errors import SourceError

    try:
        text = _read(scenario)
        loaded = load_scenario(text, scenario)
        if show:
            typer.echo(text, nl=False)
            return
        figure = None if plot is None else new_figure(plot, *SIZE)
        outcome = Simulation(loaded, seed).run()
        if as_json:
            typer.echo(json.dumps(outcome.to_dict(), indent=2))
        else:
            print_report(outcome, Console(highlight=False))
        if figure is not None and plot is not None:
            draw_outcome(outcome, figure)
            save_figure(figure, plot)
    except (PlotError, ScenarioError, SourceError) as error:
        fail(error)


def _read(scenario: str) -> str:
    from agent.simulation.loader import SHIPPED, shipped_text
    from nlu.textfiles import read_text

    path = Path(scenario)
    is_name = scenario in SHIPPED or (scenario.isalpha() and len(scenario) < 80 and not path.exists())
    return shipped_text(scenario) if is_name else read_text(path)
