"""The model folder: a spaCy pipeline whose meta.json names our format version."""

import json
import zlib
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import spacy
from spacy.language import Language

import nlu.classifier.component  # These register their factories, also in a checkout that is not installed.
import nlu.classifier.vectors  # noqa: F401
from nlu.bid_reader import BID_READER
from nlu.errors import ModelError, PatternError
from nlu.watson.dialog import Dialog

DEFAULT_MODEL = Path(__file__).parent / "default_model"
FORMAT_KEY = "humaine_format"
FORMAT_VERSION = 3
FORMATS_READ = (1, 2, 3)

_RETRAIN = "make it again with `humaine-agent train`"


def read_meta(folder: Path) -> dict[str, Any]:
    """The meta.json of one of our models, of any format version. Raises ModelError."""
    try:
        if not folder.is_dir():
            raise ModelError(f"{folder}: no such model folder; make one with `humaine-agent train --out DIR`")
        meta = json.loads((folder / "meta.json").read_bytes())
    except FileNotFoundError:
        meta = None
    except (OSError, ValueError, RecursionError) as error:
        raise ModelError(f"{folder}: meta.json is damaged ({error}); {_RETRAIN}") from error
    if not isinstance(meta, dict) or FORMAT_KEY not in meta:
        raise ModelError(f"{folder}: not a model folder; a model is what `humaine-agent train --out` writes")
    return meta


def load_model(path: Path | str | None = None) -> Language:
    """The pipeline in a model folder, by default the shipped one. Raises ModelError."""
    folder = DEFAULT_MODEL if path is None else Path(path)
    meta = read_meta(folder)
    if (version := meta[FORMAT_KEY]) not in FORMATS_READ:
        raise ModelError(
            f"{folder}: the model has format {version}, and this release reads 1 to 3; {_RETRAIN}"
        )
    try:
        Dialog.of_model(meta)
        return completed(spacy.load(folder))
    except (
        OSError,
        ValueError,
        LookupError,
        TypeError,
        ImportError,
        AttributeError,
        RecursionError,
        PatternError,
        EOFError,
        BadZipFile,
        zlib.error,
    ) as error:
        raise ModelError(f"{folder}: the model is damaged ({error}); {_RETRAIN}") from error


def completed(nlp: Language) -> Language:
    """A pipeline that ends before the bid, as one of format 1 does, gains the shipped last step."""
    if not nlp.has_pipe(BID_READER):
        nlp.add_pipe(BID_READER)
    return nlp
