"""A CSV's text as rows of cells, whichever delimiter it was saved with."""

import csv
import io
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from nlu.errors import SourceError
from nlu.files.text import tidy
from training.examples import NAME

DELIMITERS = ",;\t|"
# Watson takes a /pattern/ of up to 512 characters unquoted, commas and all. A quoted cell is passed over.
_QUOTED_OR_PATTERN = re.compile(
    r"""(?:^|(?<=,))\ *(?:
        "(?:[^"]|"")*+"
        | (?<!^)(?P<pattern>/(?>\\.|\[(?:\\.|[^]\\\n])*+\]|.){1,512}?/)(?=\ *(?:,|$))
    )""",
    re.MULTILINE | re.VERBOSE,
)


@dataclass(frozen=True, slots=True)
class Row:
    line: int
    raw: Sequence[str]  # with no empty cell at the end

    def cell(self, column: int) -> str:
        return tidy(self.raw[column]) if -len(self.raw) <= column < len(self.raw) else ""

    def names(self, column: int) -> bool:
        return len(self.raw) > 1 and bool(NAME.fullmatch(self.cell(column).lstrip("#@")))


def split_rows(path: Path, text: str) -> tuple[str, list[Row]]:
    """The delimiter that gives the most rows a name at one end, and the rows that are not blank."""
    delimiters = DELIMITERS
    if stated := re.match(r'"?sep=(.)"?[,;]*(?=\n)', text):
        delimiters, text = stated[1], text[stated.end() :]
    readings = {delimiter: _rows(path, text, delimiter) for delimiter in delimiters}
    best = max(readings, key=lambda key: sum(row.names(0) + row.names(-1) for row in readings[key]))
    rows = readings[best]
    if not rows:
        raise SourceError(path, "the file is empty")
    for row in rows:
        if any(_swallows_rows(cell, best) for cell in row.raw):
            raise SourceError(path, 'a quotation mark (") is opened here and not closed', row.line)
    margin = min(_margin(row) for row in [row for row in rows if not is_hashed(row)] or rows)
    return best, [replace(row, raw=row.raw[min(margin, _margin(row)) :]) for row in rows]


def is_hashed(row: Row) -> bool:
    """Whether the row begins as a comment does, which an example may do too."""
    return row.raw[0].startswith("# ")


def _margin(row: Row) -> int:
    return next(n for n, cell in enumerate(row.raw) if tidy(cell))


def _swallows_rows(cell: str, delimiter: str) -> bool:
    """A cell may hold a line break, but one that holds whole rows has lost its closing quote."""
    first_line, line_break, _ = cell.partition("\n")
    cells = first_line.split(delimiter)
    ends_in_name = Row(0, cells).names(-1) and not cells[-1].startswith(" ")
    return bool(line_break) and delimiter in first_line[1:] and ends_in_name


def _quote_pattern(match: re.Match[str]) -> str:
    return '"{}"'.format(match["pattern"].replace('"', '""')) if match["pattern"] else match[0]


def _mend_repeats(cells: list[str]) -> list[str]:
    """A spreadsheet splits the pattern /a{2,6}/ at its comma, and saves it as two cells."""
    mended = cells[:1]
    for cell in cells[1:]:
        if re.fullmatch(r"/.*\{\d+", mended[-1]) and re.match(r"\d*\}", cell):
            mended[-1] += f",{cell}"
        else:
            mended.append(cell)
    return mended


def _rows(path: Path, text: str, delimiter: str) -> list[Row]:
    # Any other delimiter inside a pattern may stand where a spreadsheet found a comma.
    if delimiter == ",":
        text = _QUOTED_OR_PATTERN.sub(_quote_pattern, text)
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    rows = []
    line = 1
    try:
        for cells in reader:
            while cells and not tidy(cells[-1]):
                cells.pop()
            if cells:
                rows.append(Row(line, _mend_repeats(cells)))
            line = reader.line_num + 1
    except csv.Error as error:
        raise SourceError(
            path, f"not valid CSV ({error}); look for an unclosed quotation mark", line
        ) from None
    return rows
