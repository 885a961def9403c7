"""Users' text in a terminal, where it must not act as markup or as control codes."""

import re

from rich.console import Console
from rich.text import Text

_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def plain(text: str, style: str = "") -> Text:
    """One character for one, so that spans still fit."""
    return Text(_CONTROL.sub(" ", text), style)


def say(console: Console, text: str, style: str = "") -> None:
    # A Windows pipe may have no way to write an emoji.
    writable = text.encode(console.encoding, errors="replace").decode(console.encoding)
    console.print(plain(writable, style), soft_wrap=True)
