"""Watson's intent and entity CSVs, also after a trip through a spreadsheet."""

import csv
import io
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from nlu.errors import SourceError
from nlu.textfiles import read_text, tidy
from training.examples import NAME, Material, make_example
from training.watson.entities import EntityCollector

DELIMITERS = ",;\t|"
_HEADINGS = {
    "example": re.compile(
        r"(user |training )?(example|utterance|text|sentence|phrase|question|message)s?( text)?"
    ),
    "intent": re.compile(r"(intent|label|class|category)s?( name)?"),
    "entity": re.compile(r"entit(y|ies)( name)?"),
    "value": re.compile(r"(entity )?values?( name)?"),
}
_SPELLINGS_HEADING = re.compile(r"syn|pattern|alias|^\W*$", re.IGNORECASE)
_LAYOUTS = "example,intent or entity,value,synonym,..."


@dataclass(frozen=True, slots=True)
class _Row:
    line: int
    raw: Sequence[str]  # with no empty cell at the end

    def cell(self, column: int) -> str:
        return tidy(self.raw[column]) if -len(self.raw) <= column < len(self.raw) else ""

    def names(self, column: int) -> bool:
        return len(self.raw) > 1 and bool(NAME.fullmatch(self.cell(column).lstrip("#@")))


def read_table(path: Path) -> Material:
    """Either kind of CSV, told apart by its header or else by its shape. Raises SourceError."""
    delimiter, rows = _split(path, read_text(path))
    material = Material(from_watson=True)
    header = next((row for row in rows[:10] if _columns(row)), None)
    if header:
        columns = _columns(header)
        body = [row for row in rows if row.line > header.line and _columns(row) != columns]
    else:
        columns = _guess_columns(path, rows)
        label = columns.get("entity", columns.get("intent", 0))
        start = next(n for n, row in enumerate(rows) if row.names(-1 if label else 0))
        body = rows[start:]
    if not body:
        raise SourceError(path, "it has a header and no rows")
    material.left_out += [
        f"{path}, line {row.line}: taken as a title: {row.cell(0)[:60]}"
        for row in rows
        if row.line < (header or body[0]).line
    ]
    if "intent" in columns:
        _read_intents(path, body, columns, len(header.raw) if header else 2, delimiter, material)
    else:
        _read_entities(path, body, columns, header, material)
    return material


def _split(path: Path, text: str) -> tuple[str, list[_Row]]:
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
        # A cell may hold a line break, but one that holds whole rows has lost its closing quote.
        if any(
            cell.count("\n") and best in cell.partition("\n")[0][1:] and _swallows(cell, best)
            for cell in row.raw
        ):
            raise SourceError(path, 'a quotation mark (") is opened here and not closed', row.line)
    margin = min(next(n for n, cell in enumerate(row.raw) if tidy(cell)) for row in rows)
    return best, [_Row(row.line, row.raw[margin:]) for row in rows]


def _swallows(cell: str, delimiter: str) -> bool:
    cells = cell.partition("\n")[0].split(delimiter)
    return _Row(0, cells).names(-1) and not cells[-1].startswith(" ")


def _rows(path: Path, text: str, delimiter: str) -> list[_Row]:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    rows = []
    line = 1
    try:
        for cells in reader:
            while cells and not tidy(cells[-1]):
                cells.pop()
            if cells and not cells[0].startswith("# "):
                rows.append(_Row(line, cells))
            line = reader.line_num + 1
    except csv.Error as error:
        raise SourceError(
            path, f"not valid CSV ({error}); look for an unclosed quotation mark", line
        ) from None
    return rows


def _columns(row: _Row) -> dict[str, int]:
    """Where each field stands, if the row is a header."""
    columns: dict[str, int] = {}
    for column in range(len(row.raw)):
        heading = re.sub(r"[\W_]+", " ", row.cell(column).lower()).strip()
        for field, spellings in _HEADINGS.items():
            if spellings.fullmatch(heading):
                columns.setdefault(field, column)
    for pair in (("example", "intent"), ("entity", "value")):
        if all(field in columns for field in pair):
            return {field: columns[field] for field in pair}
    return {}


def _guess_columns(path: Path, rows: Sequence[_Row]) -> dict[str, int]:
    """A column of intents or entities is made of names, and repeats itself."""
    rows = [row for row in rows if len(row.raw) > 1]
    first, last = (sum(row.names(column) for row in rows) > len(rows) * 0.6 for column in (0, -1))
    if not first and not last:
        raise SourceError(path, f"not a Watson CSV, whose rows are {_LAYOUTS} (names take no spaces)")
    intents, entities = {"example": 0, "intent": 1}, {"entity": 0, "value": 1}
    if not first:
        return intents
    says_intents, says_entities = ("intent" in path.stem.lower()), ("entit" in path.stem.lower())
    variety = [len({row.cell(column) for row in rows}) for column in (0, -1)]
    if says_entities and not says_intents:
        return entities
    if last and (variety[1] < variety[0] or (says_intents and variety[1] == variety[0])):
        return intents
    if says_intents:
        return {"example": 1, "intent": 0}
    wide = sum(len(row.raw) > 2 for row in rows) > len(rows) / 4
    short = sum(len(row.cell(1).split()) for row in rows) < 2.5 * len(rows)
    if (short and (wide or variety[0] < variety[1])) or any(_is_pattern(row.cell(-1)) for row in rows):
        return entities
    raise SourceError(
        path,
        "cannot tell whether these are intents or entities; "
        "add a first row that names the columns: example,intent or intent,example or entity,value",
    )


def _read_intents(
    path: Path, rows: Sequence[_Row], columns: dict[str, int], width: int, delimiter: str, material: Material
) -> None:
    known = {row.cell(columns["intent"]) for row in rows if len(row.raw) <= width}
    for row in rows:
        text, intent = row.cell(columns["example"]), row.cell(columns["intent"])
        if len(row.raw) > width:
            # An example typed with an unquoted comma is clear enough when a known intent ends the row.
            if width > 2 or columns["example"] or row.cell(-1) not in known or intent in known:
                problem = (
                    f"{len(row.raw)} cells, not {width}; put an example with {delimiter!r} in quotes, "
                    f"or add a first row that names every column ({_LAYOUTS})"
                )
                raise SourceError(path, problem, row.line)
            text, intent = (delimiter + " ").join(row.raw[:-1]), row.cell(-1)
        if not intent:
            raise SourceError(path, f"{text[:60]!r} has no intent beside it", row.line)
        material.examples.append(make_example(text, intent, path, row.line))
    if width > 2:
        material.left_out.append(f"{path}: the columns other than the example and its intent")


def _is_pattern(cell: str) -> bool:
    return len(cell) > 2 and cell[0] == cell[-1] == "/"


def _read_entities(
    path: Path, rows: Sequence[_Row], columns: dict[str, int], header: _Row | None, material: Material
) -> None:
    collector = EntityCollector(path)
    not_spellings = set(columns.values())
    for column, heading in enumerate(header.raw if header else ()):
        if column not in not_spellings and not _SPELLINGS_HEADING.search(heading):
            not_spellings.add(column)
            material.left_out.append(f"{path}: the column {tidy(heading)!r}, which is not headed as synonyms")
    for row in rows:
        entity, value = row.cell(columns["entity"]).removeprefix("@"), row.cell(columns["value"])
        if not entity or not (value or entity.startswith("sys-")):
            raise SourceError(path, "a row needs both an entity and a value", row.line)
        cells = [cell.strip() for column, cell in enumerate(row.raw) if column not in not_spellings]
        patterns = [cell[1:-1] for cell in cells if _is_pattern(cell)]
        synonyms = [cell for cell in cells if not _is_pattern(cell)]
        if any(cell.startswith("/") for cell in synonyms) and any(cell.endswith("/") for cell in synonyms):
            raise SourceError(path, "a /pattern/ is split over two cells; put it in quotes", row.line)
        collector.add(entity, value, synonyms, patterns, row.line)
    material.lexicon = collector.lexicon()
    material.left_out += collector.left_out
