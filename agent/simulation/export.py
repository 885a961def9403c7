"""The folder of tables that `--csv` writes."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from agent.simulation.records import COLUMNS, Records
from agent.simulation.sweep import Result
from agent.tables import open_table
from exchange import Status


@contextmanager
def open_tables(folder: Path, keys: Sequence[str]) -> Iterator[Callable[[Result], None]]:
    """Gives a function that adds a run to every table. `keys` are the settings that the runs change."""
    figures = (*(status.value.lower() for status in Status), "counteroffers", "gains_from_trade")
    columns = {"runs": ("scenario", "seed", *keys, *figures), **COLUMNS}
    with ExitStack() as stack:
        tables = {
            name: stack.enter_context(open_table(folder / f"{name}.csv", ("run", *names)))
            for name, names in columns.items()
        }

        def add(result: Result) -> None:
            summary = result.summary
            run = (
                *(summary.scenario, summary.seed, *(change.plain for change in summary.changes)),
                *(*summary.statuses.values(), summary.counteroffers, summary.gains_from_trade),
            )
            records: Records = {"runs": [run], **result.records}
            for name, rows in records.items():
                tables[name](dict(zip(columns[name], row, strict=True), run=summary.run) for row in rows)

        yield add
