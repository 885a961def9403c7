"""`@entity` and `@entity:value` in an example, written out as sentences that a person could say."""

import re
from collections.abc import Sequence

from nlu.lexicon.entries import Lexicon

MAX_SENTENCES = 6

_REFERENCE = re.compile(
    r"(?<![\w@])@\{?(?P<entity>\w+(?:[.-]\w+)*)\}?(?::(?:\((?P<phrase>[^)]+)\)|(?P<word>\w+(?:-\w+)*)))?"
)
_SYSTEM_ENTITIES = {
    "sys-number": ["3"],
    "sys-currency": ["$5"],
    "sys-percentage": ["20%", "ten percent"],
    "sys-date": ["tomorrow", "Monday", "March 3", "today"],
    "sys-time": ["3 pm", "noon", "10:30"],
    "sys-location": ["Lisbon", "New York"],
    "sys-person": ["Maria", "John Smith"],
}


class References:
    def __init__(self, lexicon: Lexicon) -> None:
        self._spellings: dict[tuple[str, str | None], Sequence[str]] = {
            (entity, None): spellings for entity, spellings in _SYSTEM_ENTITIES.items()
        }
        # The classifier sees every good or name as the same placeholder, so one of them stands for all.
        self._spellings["good", None] = list(lexicon.goods)[:1]
        self._spellings["avatarName", None] = list(lexicon.names)[:1]
        for entity, entry in lexicon.entities.items():
            values = {
                name: [*([] if value.patterns else [name]), *value.synonyms]
                for name, value in entry.values.items()
            }
            self._spellings |= {(entity, name): spellings for name, spellings in values.items()}
            self._spellings[entity, None] = [spelling for each in values.values() for spelling in each]

    def _options(self, reference: re.Match[str]) -> Sequence[str]:
        entity, value = reference["entity"], reference["phrase"] or reference["word"]
        if value and (entity, None) in self._spellings:
            return self._spellings.get((entity, value), [value])
        return self._spellings.get((entity, None), [])

    def unresolved(self, text: str) -> list[str]:
        """References to entities that are unknown or have only patterns. They stay as written."""
        return [reference[0] for reference in _REFERENCE.finditer(text) if not self._options(reference)]

    def expand(self, text: str) -> list[str]:
        """The text with its references filled in, by spellings spread over each entity's values."""
        most = max((len(self._options(reference)) for reference in _REFERENCE.finditer(text)), default=0)
        count = min(most, MAX_SENTENCES)
        return [self._fill(text, turn, count) for turn in range(count)] or [text]

    def _fill(self, text: str, turn: int, count: int) -> str:
        def spelling(reference: re.Match[str]) -> str:
            options = self._options(reference) or [reference[0]]
            # The offset lets different examples show different spellings.
            return options[(turn * len(options) // count + reference.start() + len(text)) % len(options)]

        return _REFERENCE.sub(spelling, text)
