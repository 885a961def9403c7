"""Text files as people really save them, and their text as it is safe to show."""

import json
import os
import re
import unicodedata
from collections.abc import Iterable
from pathlib import Path

from nlu.errors import SourceError

MAX_FILE_BYTES = 50_000_000

_NOT_TEXT = {
    b"PK\x03\x04": "this is a zip archive or an Excel workbook; unpack it, or save it as CSV",
    b"\xd0\xcf\x11\xe0": "this is an Office document; save it as CSV or plain text",
    b"\x1f\x8b": "this is a gzip archive; unpack it first",
    b"{\\rtf": "this is rich text (RTF); save it as plain text",
}
_BINARY = "binary data where text should be; save the file as UTF-8 text"
_LINE_END = re.compile(r"\r*\n|\r")
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1a\x1c-\x1f]")


def read_text(path: Path) -> str:
    """The file's text with "\\n" line ends and no byte-order mark. Raises SourceError."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise SourceError(path, _explain(path, error)) from error
    if len(data) > MAX_FILE_BYTES:
        raise SourceError(path, f"larger than the limit of {MAX_FILE_BYTES // 1_000_000} MB; split it")
    for signature, problem in _NOT_TEXT.items():
        if data.startswith(signature):
            raise SourceError(path, problem)
    # Files that were joined have a mark at each seam; old Windows tools end a file with Ctrl-Z.
    text = _LINE_END.sub("\n", _decode(path, data)).replace("\n\ufeff", "\n")
    text = text.lstrip("\ufeff").rstrip("\x1a\x00")
    if control := _CONTROL.search(text):
        line = text.count("\n", 0, control.start()) + 1
        raise SourceError(path, _BINARY, line)
    return text


def write_lines(path: Path, lines: Iterable[str]) -> None:
    """Replace a file, keeping its mode. A full disk or a crash leaves the old one whole. Raises OSError."""
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f"{path.name}.{os.getpid()}.tmp")
    try:
        draft.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8", newline="\n")
        if path.exists():
            draft.chmod(path.stat().st_mode)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def printable(text: str, stand_in: str | None = None) -> str:
    """Someone else's text for a terminal: each line break or control code is escaped, or is `stand_in`."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else stand_in or json.dumps(c)[1:-1] for c in text)


def is_folder(path: Path) -> bool:
    """False also for a name that the system refuses, which is then explained when it is opened."""
    try:
        return path.is_dir()
    except OSError:
        return False


def tidy(text: str) -> str:
    """One cell or line in composed form, with single plain spaces and no invisible marks."""
    visible = text.replace("\u200b", "").replace("\ufeff", "")
    return " ".join(unicodedata.normalize("NFC", visible).split())


def _explain(path: Path, error: OSError) -> str:
    if isinstance(error, FileNotFoundError):
        return "no such file"
    return "this is a folder, not a file" if is_folder(path) else f"cannot be read ({error.strerror})"


def _decode(path: Path, data: bytes) -> str:
    import chardet  # Its models take 37 MB, which an agent that reads no file of the user's is spared.

    # With DOS and mainframe code pages among the candidates, short files are too often taken for those.
    eras = chardet.EncodingEra.MODERN_WEB | chardet.EncodingEra.LEGACY_MAC
    encoding = chardet.detect(data, encoding_era=eras, max_bytes=MAX_FILE_BYTES, prefer_superset=True)[
        "encoding"
    ]
    if encoding is None:
        raise SourceError(path, _BINARY)
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        raise SourceError(path, f"damaged {encoding.upper()} text; save it again as UTF-8") from error
