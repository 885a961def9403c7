"""Watson's entity values as entries of our lexicon."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from nlu.errors import SourceError
from nlu.files.text import tidy
from nlu.lexicon.entries import Lexicon
from nlu.lexicon.loading import shipped_lexicon
from training.examples import NAME
from training.watson.patterns import python_pattern

BUILT_IN = ("sys-number", "sys-currency")
_SHOP_ENTITIES = {"good": "goods", "avatarName": "names"}  # and our table for each


def _split_unit(phrase: str) -> tuple[str | None, str]:
    """A skill lists "cups of milk" as a synonym, where we read the unit by itself and convert it."""
    measure, of, good = phrase.partition(" of ")
    singulars = {measure.casefold().removesuffix(ending) for ending in ("", "s", "es")}
    for unit, entry in shipped_lexicon().units.items():
        if of and singulars & {unit, *entry.synonyms}:
            return unit, good
    return None, phrase


class EntityCollector:
    """Gathers one file's values. `good` and `avatarName` become our goods and names."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._tables: dict[str, dict[str, Any]] = {"goods": {}, "names": {}, "entities": {}}
        self._spellings: set[tuple[str, str]] = set()
        # Keyed by the entity that a value belongs to, or by "" for an entity itself.
        self._first_written = {("", name.casefold()): name for name in (*_SHOP_ENTITIES, *BUILT_IN)}
        for entity, table in _SHOP_ENTITIES.items():
            names = getattr(shipped_lexicon(), table)
            self._first_written |= {(entity, name.casefold()): name for name in names}
        self.left_out: list[str] = []

    def lexicon(self) -> Lexicon:
        return Lexicon.from_json({name: table for name, table in self._tables.items() if table})

    def knows(self, entity: str, spelling: str) -> bool:
        return (entity, spelling.casefold()) in self._spellings

    def as_first_written(self, entity: str, value: str) -> tuple[str, str]:
        """For typed rows, where names that differ only in capitals are the same name."""

        def settle(owner: str, name: str) -> str:
            first = self._first_written.setdefault((owner, name.casefold()), name)
            if first != name:
                prefix = f"@{owner}:" if owner else "@"
                self._leave_out(f"the capitals of {prefix}{name}: it is taken as {prefix}{first}")
            return first

        entity = settle("", entity)
        return entity, settle(entity, value)

    def declare(self, entity: str, line: int | None, fuzzy: bool | None = None) -> bool:
        """Whether the entity can have values of its own, as Watson's system entities cannot."""
        if not NAME.fullmatch(entity):
            raise SourceError(
                self._path, f"{entity[:60]!r} is not an entity's name: it takes no spaces", line
            )
        if entity.startswith("sys-"):
            if entity not in BUILT_IN:
                self._leave_out(
                    f"@{entity}: of the system entities, only {' and '.join(BUILT_IN)} exist here"
                )
            return False
        if entity not in _SHOP_ENTITIES:
            for ours in _SHOP_ENTITIES:
                if entity.casefold() == ours.casefold():
                    self._leave_out(f"@{entity} as {_SHOP_ENTITIES[ours]}: the seller knows only @{ours}")
            entry = self._tables["entities"].setdefault(entity, {"values": {}})
            if fuzzy is not None:
                entry["fuzzy"] = fuzzy
        elif fuzzy is False:
            self._leave_out(f"fuzzy_match off for @{entity}: misspelt goods and names are always read")
        return True

    def add(
        self, entity: str, value: str, synonyms: Iterable[str], patterns: Iterable[str], line: int | None
    ) -> None:
        if not self.declare(entity, line):
            return
        if not (value := tidy(value)):
            raise SourceError(self._path, f"a value of @{entity} is empty", line)
        spellings = [spelling for spelling in map(tidy, synonyms) if spelling]
        self._spellings |= {(entity, spelling.casefold()) for spelling in (value, *spellings)}
        patterns = list(patterns)
        if entity == "good":
            entry = self._add_good(value, spellings)
            spellings = [_split_unit(spelling)[1] for spelling in spellings]
        elif entity == "avatarName":
            entry = self._tables["names"].setdefault(value, {})
        else:
            usable = self._translate(entity, patterns)
            if patterns and not usable and not spellings:
                return
            entry = self._tables["entities"][entity]["values"].setdefault(value, {})
            entry.setdefault("patterns", []).extend(usable)
            patterns = []
        for pattern in patterns:
            self._leave_out(f"the pattern /{pattern}/ of @{entity}: goods and names take synonyms only")
        entry["synonyms"] = list(dict.fromkeys([*entry.get("synonyms", []), *spellings]))

    def _add_good(self, name: str, spellings: Iterable[str]) -> dict[str, Any]:
        entry: dict[str, Any] = self._tables["goods"].setdefault(name, {})
        if shipped := shipped_lexicon().goods.get(name):
            entry["unit"] = shipped.unit
        elif unit := next((unit for unit, _ in map(_split_unit, spellings) if unit), None):
            entry.setdefault("unit", unit)
        return entry

    def _translate(self, entity: str, patterns: Iterable[str]) -> list[str]:
        usable = []
        for pattern in filter(None, patterns):
            try:
                usable.append(python_pattern(pattern))
            except re.error as error:
                self._leave_out(f"the pattern /{pattern}/ of @{entity}: Python cannot read it ({error.msg})")
        return usable

    def _leave_out(self, what: str) -> None:
        if (note := f"{self._path}: {what}") not in self.left_out:
            self.left_out.append(note)
