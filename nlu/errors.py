"""Errors that name a mistake in what the reader was given."""

from collections.abc import Iterable
from difflib import get_close_matches
from pathlib import Path


class UserError(Exception):
    """Something for the user to put right. A command prints the message, with no traceback."""


class ModelError(UserError):
    """A model folder is missing, damaged or of a format that this release cannot load."""


class TextTooLongError(UserError, ValueError):
    """A message is longer than `MAX_TEXT_LENGTH`."""


class PatternError(UserError):
    """A pattern file has a mistake. The message names the file and the line."""


class RuleError(PatternError):
    """A rule or a phrase does not compile."""

    def __init__(self, heading: str, problem: str) -> None:
        super().__init__(f"{heading}: {problem}")
        self.heading = heading


class SourceError(UserError):
    """A file that cannot be used, with the line at fault where there is one."""

    def __init__(self, path: Path | str, problem: str, line: int | None = None) -> None:
        super().__init__(path, problem, line)
        self.path = path
        self.problem = problem
        self.line = line

    def __str__(self) -> str:
        place = self.path if self.line is None else f"{self.path}, line {self.line}"
        return f"{place}: {self.problem}"


def near_miss(name: str, choices: Iterable[str], cutoff: float = 0.8) -> str | None:
    """The choice that `name` is most like, whatever its capitals, if they are at least `cutoff` alike."""
    folded = {choice.casefold(): choice for choice in sorted(choices)}
    return next((folded[close] for close in get_close_matches(name.casefold(), folded, 1, cutoff)), None)


def suggestion(mistake: str, choices: Iterable[str]) -> str:
    """The end of an error message that names what was probably meant, or nothing."""
    close = near_miss(mistake, choices, 0.6)
    return f"; did you mean {close}?" if close else ""
