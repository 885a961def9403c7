"""Charts for `--plot`. matplotlib is an optional extra, loaded only when a chart is asked for."""

from pathlib import Path
from typing import TYPE_CHECKING

from nlu.errors import UserError

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FORMATS = (".png", ".svg", ".pdf")


class PlotError(UserError):
    """A chart cannot be drawn or saved."""


def new_figure(path: Path, width: float, height: float) -> "Figure":
    """A blank figure, in inches. Call it before the slow work, so that a bad `path` is reported at once."""
    if path.suffix.lower() not in FORMATS:
        raise PlotError(f"cannot plot to {path}: the name must end in one of {', '.join(FORMATS)}")
    if not path.parent.is_dir():
        raise PlotError(f"cannot plot to {path}: there is no folder {path.parent}")
    try:
        from matplotlib.figure import Figure
    except ImportError:
        raise PlotError('--plot needs matplotlib: run pip install ".[plot]" in the checkout') from None
    return Figure(figsize=(width, height), layout="constrained")


def save_figure(figure: "Figure", path: Path) -> None:
    try:
        figure.savefig(path, dpi=144)
    except OSError as error:
        raise PlotError(f"cannot plot to {path}: {error.strerror}") from error
