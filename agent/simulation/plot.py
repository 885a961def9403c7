"""Charts: an outcome's negotiations, gains, and prices or holdings; a sweep's gains."""

from collections.abc import Sequence
from statistics import fmean, stdev
from typing import TYPE_CHECKING

from agent.simulation.outcome import Outcome
from agent.simulation.sweep import Summary, by_settings, gains_by_group
from exchange import Status

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

SIZE = (14, 5.2)
# One for each colour that matplotlib has before it starts again.
MAX_SERIES = 10

_STATUS_COLOURS = {
    Status.COMPLETED: "#009e73",
    Status.REJECTED: "#e69f00",
    Status.FAILED: "#b2182b",
    Status.TIMED_OUT: "#777777",
}


def draw_outcome(outcome: Outcome, figure: "Figure") -> None:
    figure.suptitle(_literal(f"{outcome.name}, seed {outcome.seed}"), fontweight="bold")
    panels = (_negotiations, _gains, _prices if outcome.sales() else _holdings)
    for index, draw in enumerate(panels, 1):
        axes = figure.add_subplot(1, len(panels), index)
        draw(outcome, axes)
        axes.spines[["top", "right"]].set_visible(False)
        if labels := axes.get_legend_handles_labels()[1]:
            columns = 2 if max(map(len, labels)) <= 22 else 1
            axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.14), ncols=columns, frameon=False)


def draw_sweep(summaries: Sequence[Summary], figure: "Figure") -> None:
    """A cluster of bars for each group, with a bar for each combination of settings."""
    grouped = by_settings(summaries)
    shown = {name: gains_by_group(runs) for name, runs in list(grouped.items())[:MAX_SERIES]}
    groups = list(dict.fromkeys(group for gains in shown.values() for group in gains))
    axes, width = figure.add_subplot(), 0.8 / len(shown)
    for index, (name, gains) in enumerate(shown.items()):
        axes.bar(
            [groups.index(group) - 0.4 + (index + 0.5) * width for group in gains],
            [fmean(each) for each in gains.values()],
            width,
            yerr=[stdev(each) if len(each) > 1 else 0 for each in gains.values()],
            label=_literal(name, 100),
        )
    axes.set_xticks(range(len(groups)), map(_literal, groups), rotation=90 if len(groups) > MAX_SERIES else 0)
    axes.set(
        title=_title("Gains from trade", len(grouped)), ylabel="Gain per agent: mean ± standard deviation"
    )
    axes.spines[["top", "right"]].set_visible(False)
    figure.suptitle(_literal(f"{summaries[0].scenario}, {len(summaries):,} runs"), fontweight="bold")
    if len(shown) > 1:
        figure.legend(loc="outside lower center", ncols=2, frameon=False)


def _literal(text: str, longest: int = 44) -> str:
    """matplotlib reads text between dollar signs as a formula, and hides labels that start with `_`."""
    text = text if len(text) <= longest else f"{text[: longest - 1]}…"
    return (f" {text}" if text.startswith("_") else text).replace("$", r"\$")


def _title(title: str, series: int) -> str:
    return title if series <= MAX_SERIES else f"{title} (first {MAX_SERIES} of {series})"


def _over_time(outcome: Outcome, axes: "Axes", values: list[float], label: str, colour: str | None) -> None:
    ticks = [*(moment.tick for moment in outcome.timeline), outcome.ticks]
    axes.step(ticks, [*values, values[-1]], where="post", label=_literal(label), color=colour, linewidth=2)
    axes.set(xlabel="Tick", xlim=(0, outcome.ticks))
    axes.locator_params(axis="x", integer=True)


def _negotiations(outcome: Outcome, axes: "Axes") -> None:
    for status, colour in _STATUS_COLOURS.items():
        counts = [float(moment.finished.get(status, 0)) for moment in outcome.timeline]
        _over_time(outcome, axes, counts, f"{status} ({outcome.statuses[status]:,})", colour)
    axes.set(title="Finished negotiations", ylabel="Running total")
    axes.locator_params(axis="y", integer=True)


def _gains(outcome: Outcome, axes: "Axes") -> None:
    groups = {name: agents for name, agents in outcome.groups().items() if agents[0].trades}
    for name in list(groups)[:MAX_SERIES]:
        means = [moment.gain_by_group[name] / len(groups[name]) for moment in outcome.timeline]
        _over_time(outcome, axes, means, name, None)
    axes.set(title=_title("Gains from trade", len(groups)), ylabel="Mean gain in utility per agent")


def _prices(outcome: Outcome, axes: "Axes") -> None:
    all_sales = outcome.sales()
    # A group has the colour that it has among the gains.
    traders = [name for name, agents in outcome.groups().items() if agents[0].trades]
    goods = list(dict.fromkeys(sales.good for sales in all_sales))
    for sales in all_sales[:MAX_SERIES]:
        axes.scatter(
            sales.ticks,
            sales.unit_prices,
            label=_literal(f"{sales.good} from {sales.sellers}"),
            color=f"C{traders.index(sales.sellers)}",
            marker="os^Dv"[goods.index(sales.good) % 5],
            alpha=0.6,
        )
    highest = max(max(sales.unit_prices) for sales in all_sales)
    axes.set(title=_title("Prices", len(all_sales)), ylabel=_literal(f"{outcome.money} per unit"))
    axes.set(xlabel="Tick", xlim=(0, outcome.ticks), ylim=(0, 1.1 * highest or 1))
    axes.locator_params(axis="x", integer=True)


def _holdings(outcome: Outcome, axes: "Axes") -> None:
    groups = outcome.groups()
    bars = [
        (f"{_literal(name)}, {when}", 2.6 * index + row, [getattr(agent, field) for agent in agents])
        for index, (name, agents) in enumerate(list(groups.items())[:MAX_SERIES])
        for row, (when, field) in enumerate((("start", "before"), ("end", "after")))
    ]
    places = [place for _, place, _ in bars]
    left = [0.0] * len(bars)
    # Colours apart from those of the groups in the panel beside it.
    colours = ["#8dd3c7", "#bebada", "#fb8072", "#80b1d3", "#fdb462", "#b3de69", "#fccde5", "#d9d9d9"]
    for key, colour in zip(outcome.keys, [*colours, "#bc80bd", "#ffed6f"], strict=False):
        means = [fmean(float(held[key]) for held in members) for _, _, members in bars]
        axes.barh(places, means, left=left, label=_literal(key), color=colour)
        left = [start + mean for start, mean in zip(left, means, strict=True)]
    axes.set_yticks(places, [label for label, _, _ in bars])
    axes.invert_yaxis()
    title = _title("Holdings", max(len(groups), len(outcome.keys)))
    axes.set(title=title, xlabel="Mean per agent", xlim=(0, 1.05 * max(left) or 1))
