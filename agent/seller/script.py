"""What a voice file holds."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Self

from agent.seller.turns import MAX_WORDS
from nlu.reading import OwnReply


@dataclass(frozen=True, slots=True)
class Script:
    """Wordings that replace the shipped ones, by the line's key, and replies by intent or topic."""

    lines: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    replies: Mapping[str, tuple[str, ...]] = field(default_factory=dict)

    def or_skills(self, reply: OwnReply | None) -> Self:
        """With a Watson skill's reply, unless there is one to that intent already."""
        if reply is None:
            return self
        short = (text for text in reply.wordings if len(text.split()) <= MAX_WORDS)
        wordings = tuple(text.replace("{", "{{").replace("}", "}}") for text in short)
        return replace(self, replies={reply.intent: wordings, **self.replies}) if wordings else self
