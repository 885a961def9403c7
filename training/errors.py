"""Errors that name a mistake in a user's files."""

from pathlib import Path


class SourceError(Exception):
    """A file that cannot be used, with the line at fault where there is one."""

    def __init__(self, path: Path | str, problem: str, line: int | None = None) -> None:
        super().__init__(path, problem, line)
        self.path = path
        self.problem = problem
        self.line = line

    def __str__(self) -> str:
        place = self.path if self.line is None else f"{self.path}, line {self.line}"
        return f"{place}: {self.problem}"


class TrainingError(Exception):
    """Sources that are each readable cannot be made into a model, or the model cannot be written."""
