"""A user's TOML file, whose every mistake is told with its line."""

import re
import unicodedata
from collections.abc import Collection, Sequence
from functools import reduce
from pathlib import Path
from typing import NoReturn, TypeVar

from pydantic import (
    BaseModel,
    ConfigDict,
    ValidationError,
    ValidatorFunctionWrapHandler,
    WrapValidator,
    model_validator,
)
from pydantic_core import PydanticCustomError

from nlu.errors import SourceError, suggestion
from nlu.files.text import read_text
from nlu.files.toml import line_of, parse_toml

Keys = Sequence[str]
VERSION = 1


class Table(BaseModel):
    """A table of settings. A validator tells a mistake by raising ValueError."""

    model_config = ConfigDict(strict=True, regex_engine="python-re", defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _has_only_its_settings(cls, table: object) -> object:
        for key in table if isinstance(table, dict) else ():
            if key not in cls.model_fields:
                raise PydanticCustomError(
                    "unknown", "no such setting{hint}", {"key": key, "hint": hint(key, cls.model_fields)}
                )
        return table


Shape = TypeVar("Shape", bound=Table)


def otherwise(problem: str) -> WrapValidator:
    """Tells a value of the wrong shape in these words, rather than in Pydantic's."""

    def check(value: object, validate: ValidatorFunctionWrapHandler) -> object:
        try:
            return validate(value)
        except ValidationError as error:
            if error.errors()[0]["type"] == "value_error":
                raise
            raise ValueError(problem) from None

    return WrapValidator(check)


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

    def validated(self, shape: type[Shape]) -> Shape:
        try:
            return shape.model_validate(self.root)
        except ValidationError as error:
            self.refuse(*_mistake_in(error))

    def check_known(self, keys: Keys, known: Collection[str], kind: str) -> None:
        """That a table, if it is there, has no other names than these."""
        table = reduce(lambda outer, key: outer.get(key, {}), keys, self.root)
        for name in table if isinstance(table, dict) else ():
            if name not in known:
                self.refuse([*keys, name], f"no such {kind}{hint(name, known)}")


def _mistake_in(error: ValidationError) -> tuple[Keys, str]:
    first = error.errors()[0]
    keys = [key for key in first["loc"] if isinstance(key, str) and key != "[key]"]
    problem = first["msg"].removeprefix("Value error, ")
    match first["type"]:
        case "unknown":
            keys.append(first["ctx"]["key"])
        case "missing":
            problem = f"{keys.pop()} is missing"
        case "model_type" | "dict_type":
            problem = "should be a [heading] with its settings below, or a { table }"
    return keys, problem


def hint(mistake: str, choices: Collection[str]) -> str:
    """What was probably meant, or else all the choices if they are few."""
    listed = f"; choose from {', '.join(choices)}" if 0 < len(choices) <= 12 else ""
    return suggestion(mistake, choices) or listed
