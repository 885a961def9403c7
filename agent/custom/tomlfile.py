"""A user's TOML file, whose every mistake is told with its line."""

import re
import unicodedata
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any, NoReturn

from nlu.errors import SourceError, suggestion
from nlu.lexicon import line_of
from nlu.textfiles import read_text
from nlu.tomltext import parse_toml

Keys = Sequence[str]
VERSION = 1


class TomlFile:
    """Every method raises SourceError."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.text = unicodedata.normalize("NFC", read_text(path)).replace("\u00a0", " ")
        self.root = parse_toml(self.text, path)
        if (version := self.root.get("version", VERSION)) != VERSION or version is True:
            self.refuse(["version"], f"this release reads version {VERSION} only")

    def refuse(self, keys: Keys, problem: str, quoting: str = "") -> NoReturn:
        """`quoting` is a value, which in a long list may stand some lines under its key."""
        line, start = line_of(keys, self.text), re.split(r"""["'\\\x00-\x1f]""", quoting)[0]
        later = list(enumerate(self.text.splitlines(), 1))[line - 1 :]
        found = (n for words in (quoting, start) if words for n, text in later if words in text)
        raise SourceError(self.path, f"{'.'.join(keys)}: {problem}" if keys else problem, next(found, line))

    def table(
        self, keys: Keys, known: Collection[str] | None = None, kind: str = "setting", needs: Keys = ()
    ) -> dict[str, Any]:
        """The table at `keys`, which is empty if left out. It may hold only the `known` keys."""
        found = self.table(keys[:-1]).get(keys[-1], {}) if keys else self.root
        if not isinstance(found, dict):
            self.refuse(keys, "should be a [heading] with its settings below, or a { table }")
        for key in found:
            if known is not None and key not in known:
                self.refuse([*keys, key], f"no such {kind}{hint(key, known)}")
        for key in needs:
            if key not in found:
                self.refuse(keys, f"{key} is missing")
        return found


def hint(mistake: str, choices: Collection[str]) -> str:
    """What was probably meant, or else all the choices if they are few."""
    spelt = {choice.lower(): choice for choice in choices}
    close = re.sub(r"(?<=mean ).*(?=\?)", lambda found: spelt[found[0]], suggestion(mistake, spelt))
    return close or (f"; choose from {', '.join(choices)}" if 0 < len(choices) <= 12 else "")
