"""An outcome or a sweep as tables for the terminal. Names from the scenario are `Text`, never markup."""

from collections.abc import Sequence
from statistics import fmean, stdev

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from agent.simulation.outcome import AgentOutcome, Outcome
from agent.simulation.sweep import Summary, by_settings, gains_by_group
from exchange import Amount, Status

MAX_ROWS = 24

Rows = dict[str, list[AgentOutcome]]


def print_report(outcome: Outcome, console: Console) -> None:
    traders = [agent for agent in outcome.agents if agent.trades]
    heading = (
        f"{len(traders)} of {len(outcome.agents)} agents trade, {outcome.ticks} ticks, seed {outcome.seed}"
    )
    console.print(Text.assemble((outcome.name, "bold"), f": {heading}"), "", _statuses(outcome), sep="\n")
    by_agent = len(outcome.agents) <= MAX_ROWS
    rows = {agent.name: [agent] for agent in outcome.agents} if by_agent else outcome.groups()
    who = "Agent" if by_agent else "Group (totals)"
    for table in (*_holdings(outcome, who, rows, console.width), _gains(who, rows), _prices(outcome)):
        if table.row_count:
            console.print("", table)
    better = sum(round(agent.gain, 6) > 0 for agent in traders)
    worse = sum(round(agent.gain, 6) < 0 for agent in traders)
    summary = f"Of {len(traders)} traders, {better} are better off and {worse} worse off."
    console.print(Text(f"\nGains from trade: {outcome.gains_from_trade:z,.2f}. {summary}"))


def print_sweep(summaries: Sequence[Summary], console: Console) -> None:
    grouped = by_settings(summaries)
    seeds = len(summaries) // len(grouped)
    spread = " Figures are means ± standard deviations over the seeds." if seeds > 1 else ""
    heading = f": {len(summaries):,} runs, {seeds:,} for each combination of settings.{spread}"
    console.print(Text.assemble((summaries[0].scenario, "bold"), heading))
    labels = ["Settings"] if len(grouped) > 1 else []
    totals = _table("Each run", labels, ["Deals", "Rejected", "Timed out", "Gains from trade"])
    groups = _table("Each agent", [*labels, "Group"], ["Gain"])
    for name, runs in grouped.items():
        statuses = (Status.COMPLETED, Status.REJECTED, Status.TIMED_OUT)
        counts = (_mean([run.statuses[status] for run in runs], 1) for status in statuses)
        first = [Text(name) for _ in labels]
        totals.add_row(*first, *counts, _mean([run.gains_from_trade for run in runs], 2))
        for group, gains in gains_by_group(runs).items():
            groups.add_row(*first, Text(group), _mean(gains, 2))
            first = [Text() for _ in labels]
        groups.add_section()
    console.print("", totals, "", groups)


def _mean(values: Sequence[float], places: int) -> str:
    mean = f"{fmean(values):z,.{places}f}"
    return f"{mean} ± {stdev(values):,.{places}f}" if len(values) > 1 else mean


def _table(title: str, labels: Sequence[str], figures: Sequence[str]) -> Table:
    table = Table(title=Text(title, "bold"), title_justify="left", box=box.SIMPLE_HEAD, show_edge=False)
    for header in labels:
        table.add_column(Text(header), overflow="fold")
    for header in figures:
        table.add_column(Text(header), justify="right", overflow="fold")
    return table


def _statuses(outcome: Outcome) -> Table:
    table = _table("Negotiations", ["Status"], ["Count", "Share"])
    total = outcome.statuses.total()
    for status in sorted(Status, key=lambda each: (each.is_open, each is not Status.COMPLETED)):
        count = outcome.statuses[status]
        if count or not status.is_open:
            label = f"{status} (still open)" if status.is_open else status.value
            table.add_row(label, f"{count:,}", f"{count / total:.0%}" if total else "-")
    table.add_row("All", f"{total:,}", "", style="bold")
    table.add_row("Counteroffers", f"{outcome.counteroffers:,}", "")
    return table


def _holdings(outcome: Outcome, who: str, rows: Rows, width: int) -> list[Table]:
    """As many tables as it takes for no figure to be cut."""
    columns = {key: [_change(agents, key) for agents in rows.values()] for key in outcome.keys}
    pages: list[list[str]] = []
    room = 0
    for key, cells in columns.items():
        needed = max(map(len, [key, *cells])) + 3
        if needed > room:
            pages.append([])
            room = width - max(map(len, [who, *rows])) - 2
        pages[-1].append(key)
        room -= needed
    tables = [_table("Holdings, start -> end", [who], keys) for keys in pages]
    for table, keys in zip(tables, pages, strict=True):
        for row, name in enumerate(rows):
            table.add_row(Text(name), *(columns[key][row] for key in keys))
    return tables


def _change(agents: Sequence[AgentOutcome], key: str) -> str:
    before: Amount = sum(agent.before[key] for agent in agents)
    after: Amount = sum(agent.after[key] for agent in agents)
    return f"{before:,}" if before == after else f"{before:,} -> {after:,}"


def _gains(who: str, rows: Rows) -> Table:
    table = _table("Gains from trade", [who], ["Deals", "Utility at start", "At end", "Gain"])
    for name, agents in rows.items():
        before = sum(agent.utility_before for agent in agents)
        after = sum(agent.utility_after for agent in agents)
        deals = f"{sum(agent.deals for agent in agents):,}" if agents[0].trades else "does not trade"
        table.add_row(Text(name), deals, f"{before:,.2f}", f"{after:,.2f}", f"{after - before:+z,.2f}")
    return table


def _prices(outcome: Outcome) -> Table:
    title = f"Unit prices in {outcome.money}"
    table = _table(title, ["Good", "Sold by"], ["Deals", "Lowest", "Mean", "Highest"])
    for sales in outcome.sales():
        figures = (f"{summary(sales.unit_prices):,.2f}" for summary in (min, fmean, max))
        table.add_row(Text(sales.good), Text(sales.sellers), f"{len(sales.ticks):,}", *figures)
    return table
