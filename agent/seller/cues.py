"""Finds the cues of `phrases/` in a message: phrases whose meaning depends on the conversation.

Each cue lists regular expressions, matched as whole words against the message in lower case, with examples
that must match and counterexamples that must not.
"""

import re
import tomllib
from importlib.resources import files
from typing import Any

from nlu.reading import Reading

CUE_TABLE: dict[str, dict[str, Any]] = {
    cue: row
    for topic in ("orders", "deals", "talk")
    for cue, row in tomllib.loads(
        files(__package__).joinpath(f"phrases/{topic}.toml").read_text(encoding="utf-8")
    ).items()
}
_compiled: dict[str, re.Pattern[str]] = {}


def _pattern(cue: str) -> re.Pattern[str]:
    # Compiled on first use, which keeps them out of the server's start-up time.
    if cue not in _compiled:
        _compiled[cue] = re.compile(rf"(?<![\w'])(?:{'|'.join(CUE_TABLE[cue]['patterns'])})(?![a-z'])")
    return _compiled[cue]


def has_cue(text: str, cue: str) -> bool:
    return _pattern(cue).search(text) is not None


def tidy(text: str) -> str:
    """Raw text in the form that the cues are written for."""
    return " ".join(text.lower().replace("’", "'").split())


class Cues:
    """The cues in one message, as typed or as the reader mended it."""

    def __init__(self, reading: Reading) -> None:
        self._texts = {tidy(reading.text), reading.plain_text}
        self._found: dict[str, bool] = {}

    def __contains__(self, cue: str) -> bool:
        if cue not in self._found:
            self._found[cue] = any(has_cue(text, cue) for text in self._texts)
        return self._found[cue]
