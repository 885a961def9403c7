"""Small sources that the training tests share."""

import json
from contextlib import contextmanager
from unittest.mock import patch

from typer.testing import CliRunner

from agent.cli import build_app
from training import scaffold, sources

LIBRARY = {
    "renew": [
        "renew my book",
        "can I keep this novel another week",
        "extend my loan please",
        "I would like to renew my loan",
        "please renew the books I borrowed",
        "I accept the fine, just renew it",
    ],
    "opening_hours": [
        "when do you open",
        "what time does the @branch close",
        "are you open on Sunday",
        "opening hours please",
        "how late are you open",
        "when does the library close",
    ],
    "find_book": [
        "I am looking for a book about @topic",
        "where is the poetry shelf",
        "help me find a novel",
        "search the catalogue for @topic:(space travel)",
        "I want @sys-number books on @topic",
        "find me something to read",
    ],
}

SKILL = {
    "name": "Library desk",
    "language": "en",
    "intents": [
        {"intent": intent, "examples": [{"text": text} for text in texts]}
        for intent, texts in LIBRARY.items()
    ],
    "entities": [
        {"entity": "sys-number", "values": []},
        {"entity": "sys-date", "values": []},
        {
            "entity": "topic",
            "fuzzy_match": True,
            "values": [
                {"type": "synonyms", "value": "gardening", "synonyms": ["horticulture"]},
                {"type": "synonyms", "value": "space travel", "synonyms": ["rockets"]},
            ],
        },
        {"entity": "branch", "values": [{"type": "synonyms", "value": "harbour branch", "synonyms": []}]},
        {
            "entity": "card",
            "values": [{"type": "patterns", "value": "number", "patterns": [r"LIB-\p{Digit}{4}"]}],
        },
    ],
    "counterexamples": [{"text": "sing me a sea shanty"}],
    "dialog_nodes": [
        {"dialog_node": "Loans", "type": "frame", "conditions": "#renew"},
        {"dialog_node": "Hours", "conditions": "#opening_hours", "output": {"text": "We never close."}},
    ],
}


@contextmanager
def shipping(corpus):
    """`init` and `train` take that folder for the shipped examples."""
    with patch.object(sources, "CORPUS", corpus), patch.object(scaffold, "CORPUS", corpus):
        yield


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    text = content if isinstance(content, str) else json.dumps(content, indent=1)
    path.write_bytes(text.encode())
    return path


def line_with(path, words):
    return next(n for n, line in enumerate(path.read_text(encoding="utf-8").split("\n"), 1) if words in line)


def run(command, *arguments):
    return CliRunner().invoke(build_app([command]), [command, *map(str, arguments)])


def top_intent(reader, text):
    return reader.read(text).intents[0].name


def entities_in(reader, text):
    return [(each.entity, each.value, text[each.start : each.end]) for each in reader.read(text).entities]
