"""A comparison as one HTML file that needs nothing else."""

from pathlib import Path

from jinja2 import Environment, StrictUndefined

from nlu.errors import SourceError
from training.compare import wording
from training.compare.agreement import Comparison

TEMPLATE = Path(__file__).parent / "page.html"


def write_page(comparison: Comparison, path: Path) -> None:
    """Raises SourceError."""
    if any(path.resolve() == source.resolve() for source in {row.recording.path for row in comparison.rows}):
        raise SourceError(path, "this is one of the fixtures; give --html another name")
    environment = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    template = environment.from_string(TEMPLATE.read_text(encoding="utf-8"))
    page = template.render(comparison=comparison, wording=wording, names=wording.short_names(comparison))
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(page, encoding="utf-8", errors="replace")
    except OSError as error:
        raise SourceError(path, f"cannot be written ({error.strerror})") from error
