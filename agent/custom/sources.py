"""What an agent's folder is trained from, and whether that has changed since its model was built."""

import json
import re
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path

from nlu.errors import SourceError

CORRECTIONS = Path("corrections.jsonl")
# By name, since transcripts, tables and settings gather in the same folder and look much the same.
_SOURCE = re.compile(r"patterns|examples|topics|sources\.toml|corrections\.jsonl|skill.*\.json")
_LIKE_A_SOURCE = re.compile(r"(?!appSettings|assistantParams|dialogues)[^.].*\.(json|jsonl|csv)")
_RECORD = "trained-from.json"  # in the model's folder
_RECORD_VERSION = 1


def source_paths() -> list[Path]:
    return [entry for entry in _entries(Path()) if _SOURCE.fullmatch(entry.name) and any(_files(entry))]


def passed_over() -> list[str]:
    """Files that their owner may take for sources."""
    names = (entry.name for entry in _entries(Path()))
    return [name for name in names if _LIKE_A_SOURCE.fullmatch(name) and not _SOURCE.fullmatch(name)]


def checksums(within: Sequence[Path]) -> dict[str, int]:
    """Of the sources in those places. Not times, which a copy or a checkout changes, as it may line ends."""
    every = (file for path in source_paths() for file in _files(path))
    files = [file for file in every if any(file.absolute().is_relative_to(p.absolute()) for p in within)]
    try:
        return {file.as_posix(): zlib.crc32(file.read_bytes().replace(b"\r", b"")) for file in files}
    except OSError as error:
        raise SourceError(error.filename, f"cannot be read ({error.strerror})") from error


def record(model: Path, trained_from: dict[str, int]) -> None:
    try:
        (model / _RECORD).write_bytes(
            json.dumps({"version": _RECORD_VERSION, "files": trained_from}).encode()
        )
    except OSError as error:
        raise SourceError(model / _RECORD, f"cannot be written ({error.strerror})") from error


def changed_since(model: Path) -> list[str]:
    """The sources that are new, edited or gone. None are known to be for a model that was built elsewhere."""
    try:
        then = dict(json.loads((model / _RECORD).read_bytes())["files"])
        now = checksums([Path()])
    except (OSError, ValueError, LookupError, TypeError, SourceError):
        return []  # A reminder must not keep the agent from starting.
    return sorted(name for name in then | now if then.get(name) != now.get(name))


def _entries(folder: Path) -> list[Path]:
    """Without what editors and Python leave behind."""
    entries = sorted(folder.glob("*"), key=lambda entry: entry.name)
    return [entry for entry in entries if not re.match(r"\.|~\$|__|.*~$", entry.name)]


def _files(path: Path) -> Iterator[Path]:
    if path.is_file():
        yield path
    for entry in _entries(path):
        yield from _files(entry)
