"""The plain part of a Watson skill's dialog: the first node whose condition holds gives its text."""

import logging
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field

from nlu.commands import Say
from nlu.reading import MAX_TEXT_LENGTH, BidType, OwnReply, ReadBy, Reading
from nlu.wire import CONFIDENCE_FLOOR

DIALOG_KEY = "dialog"  # in a model's meta.json
TRUE, WELCOME, IRRELEVANT = "true", "welcome", "irrelevant"

log = logging.getLogger(__name__)


class _Stored(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)


class Condition(_Stored):
    """A part that is text is `#intent`, `@entity`, `@entity:value` or one of the words above."""

    needs: Literal["all", "any", "none"]
    parts: tuple["str | Condition", ...]

    def holds(self, facts: set[str]) -> bool:
        met = [part in facts if isinstance(part, str) else part.holds(facts) for part in self.parts]
        return {"all": all(met), "any": any(met), "none": not any(met)}[self.needs]


class Node(_Stored):
    """One whose text was not carried over has no responses, and still keeps later nodes from answering."""

    condition: Condition
    responses: tuple[Annotated[tuple[str, ...], Field(min_length=1)], ...] = ()  # each with its variations

    def wordings(self) -> Iterable[str]:
        """Each is all the responses in one line, as sentences that another may follow."""
        for turn in range(max(map(len, self.responses), default=0)):
            texts = (" ".join(each[turn % len(each)].split()) for each in self.responses)
            yield " ".join(f"{text}." if text[-1:].isalnum() else text for text in texts)


class Dialog(_Stored):
    nodes: tuple[Node, ...] = ()

    @classmethod
    def of_model(cls, meta: Mapping[str, Any]) -> Self:
        """Raises ValueError."""
        return cls.model_validate(meta.get(DIALOG_KEY, {}))

    @classmethod
    def joined(cls, dialogs: Sequence["Dialog"]) -> Self:
        """A later skill's nodes come first, but its `anything_else` must not hide the earlier skills."""
        kept = [dialog.nodes for dialog in reversed(dialogs) if dialog.nodes]
        nodes = [node for each in kept for node in each]
        if len(kept) > 1:
            nodes.sort(key=lambda node: node.condition.holds({TRUE}))
        return cls(nodes=tuple(nodes))

    def to_json(self) -> dict[str, Any]:
        return self.model_dump(mode="json")

    def replies(self, reading: Reading) -> tuple[str, ...]:
        """Nothing is kept between messages, so a response always has its first variation."""
        best = reading.intents[0] if reading.intents else None
        if not reading.text.strip():
            about = WELCOME
        else:
            about = f"#{best.name}" if best and best.confidence > CONFIDENCE_FLOOR else IRRELEVANT
        node = self._first({about, *_entities(reading)})
        return tuple(variations[0] for variations in node.responses) if node else ()

    def own_reply(self, reading: Reading, read_back: Callable[[str], Reading]) -> OwnReply | None:
        """Only from a node that needs the intent: a seller has better answers than `anything_else`."""
        entities = _entities(reading)
        for intent in (say.topic for say in Say.among(reading.commands)):
            node = self._first({f"#{intent}", *entities})
            if node and not node.condition.holds(entities):
                wordings = (text for text in node.wordings() if len(text) <= MAX_TEXT_LENGTH)
                if harmless := tuple(text for text in wordings if _is_harmless(read_back(text), intent)):
                    return OwnReply(intent, harmless)
        return None

    def _first(self, facts: set[str]) -> Node | None:
        return next((node for node in self.nodes if node.condition.holds(facts)), None)


def entity_fact(entity: str, value: str | None = None) -> str:
    return f"@{entity}" if value is None else f"@{entity}:{value.casefold()}"


def _entities(reading: Reading) -> set[str]:
    return {
        TRUE,
        *(entity_fact(each.entity, value) for each in reading.entities for value in (None, each.value)),
    }


def _is_harmless(heard: Reading, intent: str) -> bool:
    """Whether nobody would take a seller's line for terms or a sale. With no network, any figure might be."""
    figures = ("sys-currency", "sys-number") if heard.read_by is ReadBy.NOTHING else ("sys-currency",)
    bid = heard.bid
    if (
        bid.price
        or bid.quantity
        or bid.type is BidType.ACCEPT_OFFER
        or any(e.entity in figures for e in heard.entities)
    ):
        log.warning("the seller does not say the skill's reply to %s, as it would be heard as terms", intent)
        return False
    return True
