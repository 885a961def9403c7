"""A file of patterns in the format of spaCy's entity ruler, whose `id` is the value that each stands for."""

from pathlib import Path

from spacy.schemas import validate_token_pattern

from nlu.errors import SourceError
from nlu.lexicon.entries import Lexicon, RulerEntry
from training.examples import Material
from training.jsonfiles import Located, read_documents, validated

_TABLES = {"GOOD": "goods", "UNIT": "units", "NAME": "names", "CURRENCY": "currencies"}


class _Line(Located, RulerEntry):
    pass


def read_ruler(path: Path) -> Material:
    """A phrase becomes a synonym, and so gains its plural and its misspellings. Raises SourceError."""
    lexicon = Lexicon()
    for entry in (validated(_Line, found, path) for found in read_documents(path)):
        if isinstance(entry.pattern, str):
            tables = {_TABLES[entry.label]: {entry.id: {"synonyms": [entry.pattern]}}}
            lexicon = lexicon.merge(Lexicon.from_json(tables))
        elif problems := validate_token_pattern(entry.pattern):
            raise SourceError(path, f"not a token pattern: {problems[0]}", entry.line)
        else:
            ruler = [entry.model_dump(include={"label", "id", "pattern"})]
            lexicon = lexicon.merge(Lexicon.from_json({_TABLES[entry.label]: {entry.id: {}}, "ruler": ruler}))
    return Material(lexicon=lexicon)
