"""What a voice file holds, and the voices that are shipped."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Self

from agent.seller.platform import MAX_WORDS
from nlu.reading import OwnReply

VOICES = {path.stem: path for path in sorted(Path(__file__).with_name("voices").glob("*.toml"))}


@dataclass(frozen=True, slots=True)
class VoiceLines:
    """Wordings that replace the plain ones, by the line's key, and replies by intent or topic."""

    lines: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    replies: Mapping[str, tuple[str, ...]] = field(default_factory=dict)

    def or_skills(self, reply: OwnReply | None) -> Self:
        """With a Watson skill's reply, unless there is one to that intent already."""
        if reply is None:
            return self
        short = (text for text in reply.wordings if len(text.split()) <= MAX_WORDS)
        wordings = tuple(text.replace("{", "{{").replace("}", "}}") for text in short)
        return replace(self, replies={reply.intent: wordings, **self.replies}) if wordings else self


def wordings_in(table: Mapping[str, list[str]]) -> dict[str, tuple[str, ...]]:
    return {key: tuple(wordings) for key, wordings in table.items()}


@cache
def shipped_voice(name: str) -> VoiceLines:
    """It is not read back here, since the tests do that."""
    return VoiceLines(wordings_in(tomllib.loads(VOICES[name].read_text(encoding="utf-8"))["lines"]))
