"""JSON and JSON Lines whose objects remember their line, so that a mistake can be pointed at."""

import json
import re
from bisect import bisect_right
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError, model_validator

from nlu.errors import SourceError
from nlu.files.text import read_text

_BETWEEN_DOCUMENTS = re.compile(r"(?:[\s,]+|#.*)*")  # with comment lines
_STRING_OR_BRACE = re.compile(r'"[^"\\]*(?:\\.[^"\\]*)*"|[{}]')


class JsonObject(dict[str, Any]):
    line: int | None = None
    span: tuple[int, int]  # in the text


class Located(BaseModel):
    """A part of a JSON file. A null counts as absent, and keys that we have no use for are ignored."""

    line: int | None = None

    @model_validator(mode="before")
    @classmethod
    def _locate(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        given = {key: value for key, value in data.items() if value is not None}
        return given | {"line": getattr(data, "line", None)}


Shape = TypeVar("Shape", bound=Located)


def read_documents(path: Path) -> list[Any]:
    """Each JSON value in the file, however they are laid out. Raises SourceError."""
    if not (documents := _documents_in(read_text(path), path)):
        raise SourceError(path, "the file is empty")
    return documents


def entries_in(text: str, path: Path) -> list[Any]:
    """The values of a file's text, whether they follow each other or are in a list. Raises SourceError."""
    documents = _documents_in(text, path)
    return [entry for found in documents for entry in (found if isinstance(found, list) else [found])]


def _documents_in(text: str, path: Path) -> list[Any]:
    line_starts = [0, *(match.end() for match in re.finditer("\n", text))]
    objects: list[JsonObject] = []  # in the order in which they close

    def keep(pairs: dict[str, Any]) -> JsonObject:
        objects.append(JsonObject(pairs))
        return objects[-1]

    decoder = json.JSONDecoder(object_hook=keep)
    spans: list[tuple[int, int]] = []
    documents = []
    position = 0
    try:
        while (gap := _BETWEEN_DOCUMENTS.match(text, position)) and gap.end() < len(text):
            document, position = decoder.raw_decode(text, gap.end())
            documents.append(document)
            spans += _object_spans(text, gap.end(), position)
    except json.JSONDecodeError as error:
        problem = f"{error.msg.removesuffix(' at')} at column {error.colno}"
        raise SourceError(path, f"not valid JSON ({problem})", error.lineno) from None
    except (RecursionError, ValueError):
        raise SourceError(path, "the JSON is nested too deeply, or holds an enormous number") from None
    for found, span in zip(objects, spans, strict=True):
        found.line, found.span = bisect_right(line_starts, span[0]), span
    return documents


def _object_spans(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """Of the objects in valid JSON, as each closes. The decoder tells no positions."""
    opened = []
    for token in _STRING_OR_BRACE.finditer(text, start, end):
        if token[0] == "{":
            opened.append(token.start())
        elif token[0] == "}":
            yield opened.pop(), token.end()


def validated(shape: type[Shape], data: Any, path: Path) -> Shape:
    """`data` as `shape`. Raises SourceError, with the line of the innermost object at fault."""
    try:
        return shape.model_validate(data)
    except ValidationError as error:
        first = error.errors()[0]
    line = getattr(data, "line", None)
    for key in first["loc"]:
        try:
            data = data[key]
        except (LookupError, TypeError):
            break
        line = getattr(data, "line", line)
    field = "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in first["loc"]).lstrip(".")
    problem = "should be a JSON object" if first["type"] == "model_type" else first["msg"]
    raise SourceError(path, f"{field or 'an entry'}: {problem.removeprefix('Value error, ')}", line)
