"""Tells one state of the corpus from another."""

import hashlib
from collections.abc import Iterable
from pathlib import Path

from training.network.turns import TURNS


def digest(files: Iterable[Path]) -> str:
    """Of their names and text, whatever line ends a checkout has given them."""
    found = sorted((file.name, file.read_text(encoding="utf-8")) for file in files)
    return hashlib.sha256(ascii(found).encode()).hexdigest()


def turns_digest(folder: Path = TURNS) -> str:
    return digest(folder.glob("*.txt"))
