"""The arena's report as tables and a chart, and one round as a transcript."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby
from typing import TYPE_CHECKING

from rich import box
from rich.console import RenderableType
from rich.table import Column, Table
from rich.text import Text

from agent.market.arena.intervals import Estimate
from agent.market.arena.match import Fault, Match, RoundResult
from agent.market.arena.report import ALL, Comparison, Incident, Report, Row
from nlu.files.text import printable

if TYPE_CHECKING:
    from matplotlib.figure import Figure

BREACHES_SHOWN = 3  # of those that are alike
FAULT_NAMES = {
    Fault.BELOW_COST: "Sale below cost",
    Fault.NO_CONSENT: "Accept without consent",
    Fault.TURN_REFUSAL: "Turn-rule refusal",
    Fault.BUDGET_REFUSAL: "Budget refusal",
    Fault.EMPTY_BID: "Empty bid",
    Fault.MISREAD: "Offer misread",
}


def tables(report: Report) -> Iterator[RenderableType]:
    yield Text(
        f"{report.seller}: means of {report.rounds:,} rounds a pairing, "
        f"in {report.currency}, with 95% intervals",
        "bold",
    )
    yield _pairings(report)
    for baseline, comparisons in groupby(report.comparisons, lambda each: each.baseline):
        yield Text(f"{report.seller} against {baseline} in the same seat", "bold")
        yield _comparisons(list(comparisons))
    if report.worst_groups:
        yield Text(f"{report.seller}: the mean over all buyers, and the worst group", "bold")
        yield _worst_groups(report)
    yield Text(f"Audit of {report.rows[-1].rounds:,} rounds each", "bold")
    yield _audit(report)
    for example in report.examples:
        yield Text(
            f"First {FAULT_NAMES[Fault(example.fault)].lower()}: --rival {example.rival} "
            f"--buyer {example.buyer} --seed {example.seed} --transcript {example.seat}",
            "dim",
        )
    for warning, count in report.warnings.items():
        yield Text(f"Warning ({count:,} times): {warning}", "yellow")
    for agent in report.agents:
        yield from _breaches(agent, [each for each in report.breaches if each.agent == agent])


def _breaches(agent: str, incidents: list[Incident]) -> Iterator[Text]:
    yield Text(f"Breaches of the protocol by {agent}: {len(incidents) or 'none'}", "bold")
    alike = defaultdict(list)
    for each in incidents:
        alike[each.kind, each.detail].append(each)
    for (kind, detail), group in alike.items():
        yield Text(printable(f"  {len(group):,} x {kind}: {detail}"), "red")
        for each in group[:BREACHES_SHOWN]:
            where = f"{each.buyer}, seed {each.seed}, as {each.seat}, at {each.time:.1f} s"
            yield Text(printable(f"    {where}: {each.message}"), "dim")
        if len(group) > BREACHES_SHOWN:
            yield Text("    --json lists the rest", "dim")


def _table(labels: list[str], figures: list[str]) -> Table:
    columns = [Column(name, overflow="fold") for name in labels]
    columns += [Column(name, justify="right", overflow="fold") for name in figures]
    return Table(*columns, box=box.SIMPLE_HEAD, padding=(0, 1, 0, 0))


def _add(table: Table, row: Row | Comparison, *cells: str | Text) -> None:
    total = row.buyer == ALL
    table.add_row(Text(row.rival), row.buyer, *cells, style="bold" if total else None, end_section=total)


def _pairings(report: Report) -> Table:
    figures = ["Profit", "Rival's\nprofit", "Deal\nshare", "Buyer\nvalue", "Turn\nrefusals"]
    table = _table(["Rival", "Buyer"], figures)
    for row in report.rows:
        if row.seller == report.seller:
            share = "-" if row.deal_share is None else f"{row.deal_share:.0%}"
            profits = _interval(row.profit), f"{row.rival_profit:.2f}"
            _add(table, row, *profits, share, f"{row.buyer_value:.0f}", str(row.faults[Fault.TURN_REFUSAL]))
    return table


def _comparisons(comparisons: list[Comparison]) -> Table:
    table = _table(["Rival", "Buyer"], ["Profit", "Baseline", "Difference", "Ratio"])
    for each in comparisons:
        gap = each.difference
        colour = "green" if (gap.low or 0) > 0 else "red" if (gap.high or 0) < 0 else ""
        profits = f"{each.profit:.2f}", f"{each.baseline_profit:.2f}"
        _add(table, each, *profits, Text(_interval(gap, "+"), colour), _interval(each.ratio))
    return table


def _worst_groups(report: Report) -> Table:
    table = _table(["Figure", "Rival"], ["Mean", "Worst", "Group"])
    for each in report.worst_groups:
        figure = f"Ratio to {each.baseline}" if each.baseline else "Profit"
        cells = Text(figure), Text(each.rival), _interval(each.mean), _interval(each.worst), each.buyer
        table.add_row(*cells, style="bold" if each.rival == ALL else None, end_section=each.rival == ALL)
    return table


def _audit(report: Report) -> Table:
    totals = {row.seller: row for row in report.rows}  # a seller's last row spans all of its rounds
    table = _table([""], [])
    for seller in totals:
        table.add_column(Text(seller), justify="right")
    for fault, name in FAULT_NAMES.items():
        table.add_row(name, *(f"{row.faults[fault]:,}" for row in totals.values()))
    return table


def _interval(estimate: Estimate | None, sign: str = "") -> str:
    if estimate is None:
        return "-"
    margin = "" if estimate.high is None else f" ± {estimate.high - estimate.value:.2f}"
    return f"{estimate.value:{sign}.2f}{margin}"


def transcript(match: Match, outcome: RoundResult, labels: dict[str, str]) -> Iterator[Text]:
    for line in match.referee.lines:
        message = line.message
        style = "bold" if message.role == "buyer" else "dim" if line.refusal is not None else ""
        yield Text(f"{line.time:6.1f}  {message.speaker:<7} {printable(message.text, ' ')}", style)
        notes = [(line.reason, "dim"), (line.refusal and f"Refused: {line.refusal}", "yellow")]
        notes += [(FAULT_NAMES[fault], "red") for _, fault, number in match.faults if number == line.number]
        notes += [("Sale booked", "green")] if line.is_sale else []
        yield from (Text(f"{'':16}[{note}]", colour) for note, colour in notes if note)
    yield Text()
    for name, score in outcome.scores.items():
        yield Text(f"{name} ({labels[name]}): profit {score.profit:.2f} on sales of {score.revenue:.2f}")
    yield Text(f"Buyer: value {outcome.buyer_value:.2f}, with {match.referee.ledger.budget:.2f} unspent")
    for name, score in outcome.scores.items():
        for each in score.breaches:
            yield Text(printable(f"{each.time:6.1f}  {name} {each}"), "red")


def draw(report: Report, figure: "Figure") -> None:
    """One panel for each rival: every seller's profit with each buyer."""
    rows = [row for row in report.rows if ALL not in (row.rival, row.buyer)]
    sellers, rivals, buyers = (
        list(dict.fromkeys(getattr(row, key) for row in rows)) for key in ("seller", "rival", "buyer")
    )
    panels = figure.subplots(1, len(rivals), sharex=True, sharey=True, squeeze=False)[0]
    height = 0.8 / len(sellers)
    for panel, rival in zip(panels, rivals, strict=True):
        for index, seller in enumerate(sellers):
            profits = [row.profit for row in rows if (row.seller, row.rival) == (seller, rival)]
            panel.barh(
                [place + (index + 0.5) * height - 0.4 for place in range(len(buyers))],
                [profit.value for profit in profits],
                height,
                xerr=[0 if profit.high is None else profit.high - profit.value for profit in profits],
                label=seller,
                error_kw={"linewidth": 0.8},
            )
        panel.set_title(f"Rival: {rival}")
        panel.spines[["top", "right"]].set_visible(False)
    panels[0].set_yticks(range(len(buyers)), buyers)
    panels[0].invert_yaxis()
    figure.supxlabel(
        f"Profit per round in {report.currency}, with 95% intervals ({report.rounds:,} rounds a bar)"
    )
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside upper center", ncols=len(sellers))
