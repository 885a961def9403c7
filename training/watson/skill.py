"""A skill or workspace export."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pydantic import ConfigDict

from nlu.classifier.scorer import NOT_UNDERSTOOD
from nlu.errors import SourceError
from nlu.files.text import tidy
from nlu.watson.dialog import Dialog
from training.examples import Material, make_example
from training.jsonfiles import Located, read_documents, validated
from training.watson.dialog import read_dialog
from training.watson.entities import EntityCollector

# Keys that say nothing about how a skill reads or replies.
_BOOKKEEPING = frozenset(
    {"name", "description", "metadata", "status", "created", "updated", "learning_opt_out", "type", "valid"}
    | {"skill_id", "workspace_id", "assistant_id", "counts"}
)


class _Mention(Located):
    entity: str
    location: tuple[int, int]


class _Sentence(Located):
    text: str
    mentions: tuple[_Mention, ...] = ()


class _Intent(Located):
    intent: str
    description: str = ""
    examples: tuple[_Sentence, ...] = ()


class _Value(Located):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    value: str
    synonyms: tuple[str, ...] = ()
    patterns: tuple[str, ...] = ()
    metadata: Any = None


class _Entity(Located):
    entity: str
    fuzzy_match: bool | None = None
    values: tuple[_Value, ...] = ()


class _Skill(Located):
    model_config = ConfigDict(extra="allow")

    language: str = "en"
    intents: tuple[_Intent, ...] = ()
    entities: tuple[_Entity, ...] = ()
    counterexamples: tuple[_Sentence, ...] = ()
    dialog_nodes: tuple[Any, ...] = ()


def read_skill(path: Path) -> Material:
    """Raises SourceError."""
    material = Material(from_watson=True)
    collector = EntityCollector(path)
    skills = [validated(_Skill, found, path) for found in _workspaces(read_documents(path))]
    if not skills:
        raise SourceError(path, 'not a Watson skill, which has "intents" or "entities"')
    for skill in skills:
        for entity in skill.entities:
            name = tidy(entity.entity)
            collector.declare(name, entity.line, entity.fuzzy_match)
            for value in entity.values:
                collector.add(name, value.value, value.synonyms, value.patterns, value.line)
        groups = [(intent.intent, intent.examples) for intent in skill.intents]
        for intent, sentences in [*groups, (NOT_UNDERSTOOD, skill.counterexamples)]:
            for sentence in sentences:
                material.examples.append(make_example(sentence.text, intent, path, sentence.line))
                _add_mentions(sentence, collector, path)
        dialog, lost = read_dialog(skill.dialog_nodes)
        material.dialog = Dialog.joined([material.dialog, dialog])
        material.left_out += [f"{path}: {what}" for what in (*_left_out(skill), *lost)]
    material.lexicon = collector.lexicon()
    material.left_out += collector.left_out
    return material


def _workspaces(data: Any) -> Iterator[dict[str, Any]]:
    """An export is a workspace, a skill around one, or an assistant around several skills."""
    if isinstance(data, list):
        for entry in data:
            yield from _workspaces(entry)
    elif isinstance(data, dict):
        if "intents" in data or "entities" in data:
            yield data
        for wrapper in ("workspace", "assistant_skills"):
            yield from _workspaces(data.get(wrapper))


def _add_mentions(sentence: _Sentence, collector: EntityCollector, path: Path) -> None:
    for mention in sentence.mentions:
        start, end = mention.location
        if not 0 <= start < end <= len(sentence.text):
            raise SourceError(path, f"the mention at [{start}, {end}] is outside its example", mention.line)
        if not collector.knows(mention.entity, words := tidy(sentence.text[start:end])):
            collector.add(mention.entity, words, [], [], mention.line)


def _left_out(skill: _Skill) -> Iterator[str]:
    for key, value in (skill.model_extra or {}).items():
        if value and key not in _BOOKKEEPING:
            if isinstance(value, dict):
                yield f"{key} ({', '.join(value)})"
            else:
                yield f"{key} ({len(value)})" if isinstance(value, list) else key
    if not skill.language.lower().startswith("en"):
        yield f"language {skill.language}: numbers, money and plurals are read as English"
    if described := sum(bool(intent.description) for intent in skill.intents):
        yield f"descriptions of intents ({described})"
    for intent in skill.intents:
        if not intent.examples:
            yield f"#{intent.intent}: it has no examples"
    sentences = (sentence for intent in skill.intents for sentence in intent.examples)
    for name in sorted({mention.entity for sentence in sentences for mention in sentence.mentions}):
        yield f"spotting new values of @{name} from context: its mentions are kept as values"
    for entity in skill.entities:
        if any(value.metadata for value in entity.values):
            yield f"metadata on values of @{entity.entity}"
