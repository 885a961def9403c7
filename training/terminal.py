"""Users' text in a terminal, where it must not act as markup or as control codes."""

from rich.console import Console
from rich.text import Text

from nlu.files.text import printable


def plain(text: str, style: str = "") -> Text:
    """One character for one, so that spans still fit."""
    return Text("\n".join(printable(line, " ") for line in text.split("\n")), style)


def say(console: Console, text: str, style: str = "") -> None:
    # A Windows pipe may have no way to write an emoji.
    writable = text.encode(console.encoding, errors="replace").decode(console.encoding)
    console.print(plain(writable, style), soft_wrap=True)
