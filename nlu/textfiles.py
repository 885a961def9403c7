"""Text files as people really save them, and their text as it is safe to show."""

import codecs
import json
import os
import re
import unicodedata
from collections.abc import Iterable
from pathlib import Path

from nlu.errors import SourceError

MAX_FILE_BYTES = 50_000_000

# UTF-32 comes first because its little-endian mark begins with UTF-16's.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8"),
)
_NOT_TEXT = {
    b"PK\x03\x04": "this is a zip archive or an Excel workbook; unpack it, or save it as CSV",
    b"\xd0\xcf\x11\xe0": "this is an Office document; save it as CSV or plain text",
    b"\x1f\x8b": "this is a gzip archive; unpack it first",
    b"{\\rtf": "this is rich text (RTF); save it as plain text",
}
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
        raise SourceError(path, "binary data where text should be; save the file as UTF-8 text", line)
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
    encoding = next((name for mark, name in _MARKS if data.startswith(mark)), None) or _unmarked_utf16(data)
    if encoding is None or encoding == "utf-8":
        # Line by line, because a Windows tool may have appended to a UTF-8 file.
        lines = data.removeprefix(codecs.BOM_UTF8).splitlines(keepends=True)
        return "".join(_decode_line(path, line, number) for number, line in enumerate(lines, 1))
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        raise SourceError(path, f"damaged {encoding.upper()} text; save it again as UTF-8") from error


def _unmarked_utf16(data: bytes) -> str | None:
    """Mostly Latin text in UTF-16 has a zero in every other byte."""
    sample = data[:4096]
    for encoding, high_bytes in (("utf-16-le", sample[1::2]), ("utf-16-be", sample[::2])):
        if high_bytes.count(0) > len(sample) / 4:
            return encoding
    return None


def _decode_line(path: Path, line: bytes, number: int) -> str:
    for encoding in ("utf-8", "cp1252"):
        try:
            return line.decode(encoding)
        except UnicodeDecodeError:
            continue
    raise SourceError(path, "neither UTF-8 nor Windows-1252 text; save the file as UTF-8", number)
