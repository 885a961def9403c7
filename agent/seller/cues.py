"""Finds the conversational phrases of `cues.toml` in a message."""

import re
import tomllib
from importlib.resources import files
from typing import Any

CUE_TABLE: dict[str, dict[str, Any]] = tomllib.loads(
    files(__package__).joinpath("cues.toml").read_text(encoding="utf-8")
)
_compiled: dict[str, re.Pattern[str]] = {}


def _pattern(cue: str) -> re.Pattern[str]:
    # Compiled on first use, which keeps them out of the server's start-up time.
    if cue not in _compiled:
        _compiled[cue] = re.compile(rf"(?<![\w'])(?:{'|'.join(CUE_TABLE[cue]['patterns'])})(?![a-z'])")
    return _compiled[cue]


def has_cue(text: str, *cues: str) -> bool:
    """Whether lower-case `text` holds any of the named cues."""
    return any(_pattern(cue).search(text) for cue in cues)


def tidy(text: str) -> str:
    """Raw text in the form that the cues are written for."""
    return " ".join(text.lower().replace("’", "'").split())
