"""CSV tables for `--csv`. A spreadsheet opens them without running anyone's text as a formula."""

import csv
import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from decimal import Decimal
from pathlib import Path

from nlu.errors import UserError

Row = Mapping[str, object]

# Where a formula could begin. A spreadsheet that splits on semicolons or tabs ignores our quotes, and so
# begins a cell within the text too. Some skip leading blanks, and some take the full-width signs.
_FORMULA = re.compile(r'^(?=[\t\r\n])|(?:^|(?<=[;\t\r\n]))(?=[\s\x00\u200b\ufeff"]*[=+\-@＝＋－＠])')


class TableError(UserError):
    """A table cannot be written."""


@contextmanager
def open_table(path: Path, columns: Sequence[str]) -> Iterator[Callable[[Iterable[Row]], None]]:
    """Gives a function that adds rows. A column that a row lacks is left empty.

    The folder is made at once, so enter this before the slow work. An older table is replaced only when
    the block ends without an error.
    """
    draft = path.with_name(f"{path.name}.{os.getpid()}.tmp")
    with _explained(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        # Without the byte-order mark, Excel reads the file in the system's code page.
        file = draft.open("w", encoding="utf-8-sig", errors="backslashreplace", newline="")
    writer = csv.DictWriter(file, columns, quoting=csv.QUOTE_NONNUMERIC)

    def add(rows: Iterable[Row]) -> None:
        with _explained(path):
            writer.writerows({column: _cell(value) for column, value in row.items()} for row in rows)

    try:
        add([{column: column for column in columns}])
        yield add
        with _explained(path):
            file.close()
            draft.replace(path)
    finally:
        with suppress(OSError):  # a full disk fails again here
            file.close()
        draft.unlink(missing_ok=True)


def _cell(value: object) -> object:
    if isinstance(value, bool):
        return "TRUE" if value else "FALSE"  # the spelling that Excel, R and pandas all read
    if isinstance(value, Decimal):
        return Decimal(f"{value:f}")  # 1000, not 1E+3
    if value is None or isinstance(value, int | float):
        return value
    return _FORMULA.sub("'", str(value))


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except (FileExistsError, NotADirectoryError) as error:
        raise TableError(f"cannot write {path}: {path.parent} is not a folder") from error
    except OSError as error:
        raise TableError(f"cannot write {path}: {error.strerror}") from error
