"""Recorded Watson output: the sample agent's classify replies, v1 and v2 responses, and log exports."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal, InvalidOperation
from pathlib import Path
from typing import Any

from pydantic import ConfigDict, Field
from rapidfuzz.distance import Indel

from nlu.errors import SourceError
from nlu.files.text import is_folder
from nlu.reading import MAX_TEXT_LENGTH, Entity, Intent
from training.jsonfiles import Located, read_documents, validated

_SUFFIXES = (".json", ".jsonl", ".ndjson")


@dataclass(frozen=True, slots=True)
class Recording:
    """One of Watson's answers, with spans that index the text as it was typed."""

    text: str
    role: str
    intents: Sequence[Intent]  # best first
    entities: Sequence[Entity]
    path: Path
    line: int | None = None
    written: bool = False  # made up from Watson's documentation, and not recorded
    # False when one of Watson's entities has no usable place or value. `entities` is then empty.
    has_entities: bool = True


@dataclass(frozen=True, slots=True)
class Log:
    recordings: list[Recording]
    skipped: Counter[str]  # valid entries that cannot be compared, by the reason


class _Intent(Located):
    intent: str
    confidence: float = Field(1, ge=0, le=1.001)


class _Amount(Located):
    numeric_value: Decimal | None = None
    unit: str | None = None


class _Group(Located):
    location: tuple[int, int] = (-1, -1)


class _Entity(Located):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    entity: str
    value: str
    location: tuple[int, int] | None = None
    groups: tuple[_Group, ...] = ()
    metadata: _Amount = _Amount()
    interpretation: _Amount = _Amount()


class _Input(Located):
    text: str | None = None
    original_text: str | None = None  # then `text` is the autocorrected one
    role: str | None = None


class _Result(Located):
    spelling: _Input = _Input()
    intents: list[_Intent] | None = None
    entities: list[_Entity] | None = None
    generic: Any = None


class _Answer(_Result):
    """Every format nests these few keys in its own way."""

    text: str | None = None
    role: str | None = None
    written: bool = False
    input: _Input = _Input()
    output: _Result | None = None
    request: "_Answer | None" = None
    response: "_Answer | None" = None


def read_log(paths: Sequence[Path]) -> Log:
    """Files, and each JSON file in a folder. Raises SourceError."""
    found = [
        _recording(_answer(entry, file), file)
        for path in paths
        for file in _files(path)
        for entry in _entries(read_documents(file))
    ]
    recordings = [each for each in found if isinstance(each, Recording)]
    skipped = Counter(each for each in found if isinstance(each, str))
    if not recordings:
        why = "".join(f"; {count} with {reason}" for reason, count in skipped.items())
        raise SourceError(", ".join(map(str, paths)), f"it holds no Watson output for any text{why}")
    return Log(recordings, skipped)


def _files(path: Path) -> list[Path]:
    if not is_folder(path):
        return [path]
    if files := sorted(file for file in path.glob("[!.]*") if file.suffix.lower() in _SUFFIXES):
        return files
    raise SourceError(path, "the folder has no JSON file")


def _entries(data: Any) -> Iterator[Any]:
    if isinstance(data, list):
        for entry in data:
            yield from _entries(entry)
    elif isinstance(data, dict) and isinstance(data.get("logs"), list):
        yield from data["logs"]
    else:
        yield data


def _answer(entry: Any, path: Path) -> _Answer:
    if isinstance(entry, dict) and {"dialog_nodes", "counterexamples", "workspace"} & entry.keys():
        raise SourceError(path, "this is a skill, not Watson's output; give it to `train --from`")
    return validated(_Answer, entry, path)


def _recording(entry: _Answer, path: Path) -> Recording | str:
    """The answer, or the reason why it cannot be compared."""
    reply = entry.response or entry
    results = [
        part for part in (reply.output, reply) if part and (part.intents, part.entities) != (None, None)
    ]
    asked = (entry.request or entry).input
    result = results[0] if results else reply
    spelling = next(
        (part for part in (result.spelling, reply.spelling, reply.input) if part.original_text), None
    )
    texts = (spelling.original_text if spelling else None, entry.text, asked.text, reply.input.text)
    text = next((text for text in texts if text is not None), None)
    has_watsons_keys = entry.request or entry.response or reply.output or reply.generic is not None
    if not (results or has_watsons_keys):
        raise SourceError(path, 'not Watson output, which has "intents" and "entities"', entry.line)
    has_input = entry.request or "input" in reply.model_fields_set
    if results and text is None and not has_input:
        raise SourceError(path, 'the text is missing (a v2 response omits it); add a "text" key', entry.line)
    if not (text and text.strip()):
        return "no text"
    if not results:
        return "neither intents nor entities"
    if len(text) > MAX_TEXT_LENGTH:
        return f"a text over {MAX_TEXT_LENGTH:,} characters"

    seen = spelling.text if spelling and spelling.text else text
    entities = _placed(result.entities or [], seen)
    intents = [Intent(each.intent, each.confidence) for each in result.intents or ()]
    return Recording(
        text=text,
        role="seller" if (entry.role or asked.role or "").lower() == "seller" else "buyer",
        intents=sorted(intents, key=lambda intent: -intent.confidence),
        entities=sorted(_as_typed(entities or [], seen, text), key=lambda entity: (entity.start, entity.end)),
        path=path,
        line=entry.line,
        written=entry.written,
        has_entities=entities is not None,
    )


def _placed(found: Sequence[_Entity], text: str) -> list[Entity] | None:
    """All of the entities or None, since a bid made of only some would mislead."""
    entities = _in_code_points([entity for entity in map(_entity, found) if entity], text)
    inside = sum(0 <= entity.start < entity.end <= len(text) for entity in entities)
    return entities if inside == len(found) else None


def _entity(found: _Entity) -> Entity | None:
    if found.location is None:
        return None
    if found.entity not in ("sys-number", "sys-currency"):
        return Entity(
            found.entity, *found.location, found.value, groups=tuple(g.location for g in found.groups)
        )
    try:
        number = Decimal(found.value)
    except InvalidOperation:
        number = found.metadata.numeric_value or found.interpretation.numeric_value or Decimal("NaN")
    if not number.is_finite() or abs(number.adjusted()) > 100:
        return None
    unit = found.metadata.unit or found.interpretation.unit
    return Entity(found.entity, *found.location, found.value, numeric_value=number, unit=unit)


def _moved(entity: Entity, move: Callable[[int, int], tuple[int, int]]) -> Entity:
    start, end = move(entity.start, entity.end)
    inside = (span for span in entity.groups if entity.start <= span[0] < span[1] <= entity.end)
    return replace(entity, start=start, end=end, groups=tuple(move(*span) for span in inside))


def _in_code_points(entities: list[Entity], text: str) -> list[Entity]:
    """IBM does not say whether an emoji counts as one character or two, so take the reading that fits."""
    positions = [index for index, char in enumerate(text) for _ in range(1 + (ord(char) > 0xFFFF))]
    positions.append(len(text))
    if len(positions) == len(text) + 1 or any(not 0 <= e.start < e.end < len(positions) for e in entities):
        return entities
    shifted = [_moved(each, lambda start, end: (positions[start], positions[end])) for each in entities]
    return max(entities, shifted, key=lambda reading: sum(_is_whole_words(each, text) for each in reading))


def _is_whole_words(entity: Entity, text: str) -> bool:
    words = text[entity.start : entity.end]
    beside = text[max(entity.start - 1, 0) : entity.start] + text[entity.end : entity.end + 1]
    return entity.end <= len(text) and words == words.strip() and not any(map(str.isalnum, beside))


def _as_typed(entities: list[Entity], corrected: str, typed: str) -> list[Entity]:
    """After autocorrection, Watson's spans index the corrected text."""
    if corrected == typed:
        return entities
    kept = {
        block.a + offset: block.b + offset
        for block in Indel.opcodes(corrected, typed).as_matching_blocks()
        for offset in range(block.size)
    }

    def move(first: int, last: int) -> tuple[int, int]:
        # A span whose first or last letter was corrected reaches to the unchanged character beside it.
        before = max((new for old, new in kept.items() if old < first), default=-1)
        after = min((new for old, new in kept.items() if old >= last), default=len(typed))
        start, end = kept.get(first, before + 1), kept.get(last - 1, after - 1) + 1
        while end < after and typed[end].isalpha():
            end += 1
        while start > before + 1 and typed[start - 1].isalpha():
            start -= 1
        return start, end

    return [_moved(entity, move) for entity in entities]
