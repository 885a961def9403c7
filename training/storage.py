"""Writes a model folder so that a failed run leaves the old one whole."""

import shutil
import tempfile
from pathlib import Path

from spacy.language import Language

from nlu.errors import ModelError
from nlu.model import load_model, read_meta
from training.errors import TrainingError

_SPACY_ENTRIES = ("config.cfg", "meta.json", "tokenizer", "vocab")


def check_destination(out: Path) -> None:
    """Only a model or an empty folder is ever replaced. Raises TrainingError."""
    if Path.cwd().is_relative_to(out.resolve()):
        raise TrainingError(f"{out}: the working folder cannot be replaced; name a new folder for the model")
    try:
        if out.exists() and (not out.is_dir() or any(out.iterdir())):
            read_meta(out)
    except (ModelError, OSError):
        raise TrainingError(f"{out}: exists and is not a model; remove it or choose another --out") from None


def write_model(nlp: Language, out: Path) -> None:
    """Write beside `out`, prove that the result loads, and only then swap it in. Raises TrainingError."""
    check_destination(out)
    target = out.resolve()
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=f".{target.name}.", dir=target.parent) as scratch:
            fresh = Path(scratch) / "new"
            nlp.to_disk(fresh)
            load_model(fresh)
            _keep_other_files(target, fresh)
            _swap(fresh, target)
    except OSError as error:
        raise TrainingError(f"{out}: the model cannot be written ({error.strerror or error})") from error


def _keep_other_files(old: Path, fresh: Path) -> None:
    """A user's notes or sources inside the old folder are not ours to delete."""
    if not (old / "meta.json").exists():
        return
    ours = {
        *_SPACY_ENTRIES,
        *read_meta(old).get("components", ()),
        *(entry.name for entry in fresh.iterdir()),
    }
    shutil.copytree(
        old, fresh, symlinks=True, dirs_exist_ok=True, ignore=lambda at, _: ours if Path(at) == old else ()
    )


def _swap(fresh: Path, target: Path) -> None:
    # No portable call exchanges two folders, so the old one waits outside the scratch folder meanwhile.
    previous = fresh.parent.with_name(f"{fresh.parent.name}.previous")
    try:
        if target.exists():
            target.rename(previous)
        fresh.rename(target)
    finally:
        if previous.exists() and not target.exists():
            previous.rename(target)
    shutil.rmtree(previous, ignore_errors=True)
