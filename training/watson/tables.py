"""Watson's intent and entity CSVs, also after a trip through a spreadsheet."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import dropwhile
from pathlib import Path

from nlu.errors import SourceError
from nlu.files.text import read_text, tidy
from training.examples import Material, make_example
from training.watson.entities import EntityCollector
from training.watson.rows import Row, is_hashed, split_rows

_HEADINGS = {
    "example": re.compile(
        r"(user |training )?(example|utterance|text|sentence|phrase|question|message)s?( text)?"
    ),
    "intent": re.compile(r"(intent|label|class|category)s?( name)?"),
    "entity": re.compile(r"entit(y|ies)( name)?"),
    "value": re.compile(r"(entity )?values?( name)?"),
}
_SPELLINGS_HEADING = re.compile(r"syn|pattern|alias", re.IGNORECASE)
_LAYOUTS = "example,intent or entity,value,synonym,..."


def read_table(path: Path) -> Material:
    """Either kind of CSV, told apart by its header or else by its shape. Raises SourceError."""
    text = read_text(path)
    delimiter, rows = split_rows(path, text)
    plain = [row for row in rows if not is_hashed(row)] or rows
    header = next((row for row in plain[:10] if _columns(row)), None)
    columns = _columns(header) if header else _guess_columns(path, plain)
    comments = _comment_lines(rows, columns, text.split("\n"), delimiter)
    body = [row for row in rows if row.line not in comments]
    if header:
        body = [row for row in body if row.line > header.line and _columns(row) != columns]
    else:
        label = -1 if columns.get("intent") else 0
        body = list(dropwhile(lambda row: not row.names(label), body))
    if not body:
        raise SourceError(path, "it has a header and no rows" if header else "it has only comments")
    material = Material(from_watson=True)
    material.left_out += [
        f"{path}, line {row.line}: taken as a {'comment' if row.line in comments else 'title'}: "
        + row.cell(0)[:60]
        for row in rows
        if row.line in comments or row.line < (header or body[0]).line
    ]
    if "intent" in columns:
        _read_intents(path, body, columns, len(header.raw) if header else 2, delimiter, material)
    else:
        _read_entities(path, body, columns, header, material)
    return material


def _comment_lines(
    rows: Sequence[Row], columns: dict[str, int], lines: list[str], delimiter: str
) -> set[int]:
    """A row that starts with "# " is an example if an intent follows, as in "# of eggs?,count"."""
    hashed = [row for row in rows if is_hashed(row)]
    if columns.get("example") != 0:
        return {row.line for row in hashed}
    at = columns["intent"]
    known = {row.cell(at) for row in rows if not is_hashed(row)} - {""}

    def has_intent(row: Row) -> bool:
        is_prose = f"{delimiter} {row.cell(at)}" in lines[row.line - 1] or _columns(row)
        return (row.names(at) and not is_prose) or not known.isdisjoint(map(tidy, row.raw[1:]))

    return {row.line for row in hashed if not has_intent(row)}


def _columns(row: Row) -> dict[str, int]:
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


def _guess_columns(path: Path, rows: Sequence[Row]) -> dict[str, int]:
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
    has_patterns = any(_is_pattern(row.cell(-1)) for row in rows)
    if has_patterns or (short and (wide or variety[0] < variety[1])):
        return entities
    raise SourceError(
        path,
        "cannot tell whether these are intents or entities; "
        "add a first row that names the columns: example,intent or intent,example or entity,value",
    )


def _read_intents(
    path: Path, rows: Sequence[Row], columns: dict[str, int], width: int, delimiter: str, material: Material
) -> None:
    known = {row.cell(columns["intent"]) for row in rows if len(row.raw) <= width}
    for row in rows:
        text, intent = row.cell(columns["example"]), row.cell(columns["intent"])
        if len(row.raw) > width:
            # An example typed with an unquoted comma is clear enough when a known intent ends the row.
            is_plain_layout = width <= 2 and columns["example"] == 0
            intent_comes_last = row.cell(-1) in known and intent not in known
            if not (is_plain_layout and intent_comes_last):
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


def _spelling_columns(
    path: Path, rows: Sequence[Row], columns: dict[str, int], header: Row | None, notes: list[str]
) -> set[int]:
    """The synonyms and patterns. Watson's rows run on past any header, but so do people's remarks."""
    others = [n for n in range(max(len(row.raw) for row in rows)) if n not in columns.values()]
    if header is None:
        return set(others)
    headed = {n: header.cell(n) for n in others if re.search(r"\w", header.cell(n))}
    found = {n for n, heading in headed.items() if _SPELLINGS_HEADING.search(heading)}
    notes += [
        f"{path}: the column {headed[n]!r}, which is not headed as synonyms" for n in headed if n not in found
    ]
    guessed = []
    for column in others:
        filled = [row for row in rows if row.cell(column)]
        if column in headed or not filled:
            continue
        about = f"column {column + 1} ({filled[0].cell(column)[:40]!r} on line {filled[0].line})"
        if column - 1 in (*found, columns["value"]) and not _are_remarks(filled, column, columns):
            found.add(column)
            guessed.append(about)
        else:
            notes.append(f"{path}: {about}, which has no heading; head it 'synonyms' to keep it")
    if guessed:
        notes.append(
            f"{path}: {guessed[0]} has no heading, and is taken as synonyms, with any that run on from it"
            "; head a column 'notes' to leave it out"
        )
    return found


def _are_remarks(rows: Sequence[Row], column: int, columns: dict[str, int]) -> bool:
    """Synonyms follow one another with no gap, and each belongs to one value of an entity."""
    entity = columns["entity"]
    uses = Counter((row.cell(entity), row.cell(column)) for row in rows)
    odd = sum(not row.cell(column - 1) or uses[row.cell(entity), row.cell(column)] > 1 for row in rows)
    return odd >= len(rows) / 2


def _read_entities(
    path: Path, rows: Sequence[Row], columns: dict[str, int], header: Row | None, material: Material
) -> None:
    collector = EntityCollector(path)
    spellings = _spelling_columns(path, rows, columns, header, material.left_out)
    for row in rows:
        entity, value = row.cell(columns["entity"]).removeprefix("@"), row.cell(columns["value"])
        entity, value = collector.as_first_written(entity, value)
        if not entity or not (value or entity.startswith("sys-")):
            raise SourceError(path, "a row needs both an entity and a value", row.line)
        cells = [cell.strip() for column, cell in enumerate(row.raw) if column in spellings]
        patterns = [cell[1:-1] for cell in cells if _is_pattern(cell)]
        synonyms = [cell for cell in cells if not _is_pattern(cell)]
        if any(cell.startswith("/") for cell in synonyms) and any(cell.endswith("/") for cell in synonyms):
            raise SourceError(path, "a /pattern/ is split over two cells; put it in quotes", row.line)
        collector.add(entity, value, synonyms, patterns, row.line)
    material.lexicon = collector.lexicon()
    material.left_out += collector.left_out
