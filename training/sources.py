"""Gathers the shipped sources and a user's files into one lexicon and one list of examples."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path

from nlu.catalogue import Catalogue
from nlu.classifier.scorer import NOT_UNDERSTOOD
from nlu.errors import RuleError, SourceError, suggestion
from nlu.files.text import is_folder, read_text
from nlu.files.toml import line_of, parse_toml
from nlu.grammar.rules import grammar_of
from nlu.lexicon.entries import Lexicon
from nlu.lexicon.loading import load_pattern_file, shipped_lexicon
from nlu.lexicon.phrasebook import without_shipped_rules
from nlu.watson.dialog import Dialog
from training.corrections import read_corrections
from training.examples import CorrectedCase, Example, Material, read_sentences
from training.ruler import read_ruler
from training.watson.references import References
from training.watson.skill import read_skill
from training.watson.tables import read_table

CORPUS = Path(__file__).parent / "corpus"
TOPICS = CORPUS / "topics"
# The files in which a released sources folder has its copies of these files' sentences.
_MOVED_FROM = {
    "limits.txt": ("units.txt", "rules.txt", "availability.txt"),
    "how_to_bake.txt": ("rules.txt",),
    "rivalry.txt": ("identity.txt", "rules.txt"),
    "good_price.txt": ("advice.txt",),
    "which_bake.txt": ("advice.txt",),
}
SETTINGS_FILE = "sources.toml"
SOURCES_FORMAT = 2
_FORMATS_READ = (1, 2)
NEGOTIATION_INTENTS = frozenset({"Offer", "AcceptOffer", "RejectOffer"})

# Numbers and money are read in any skill, so these stand in for any that a replacement lacks.
_GENERAL_TABLES = ("units", "currencies", "spellings", "recipes", "homophones")
# An agent's settings, and what `init` writes beside the sources, also under names such as tea-shop.toml.
_SELLERS_FILE = re.compile(
    r"agent\.toml|(appSettings|assistantParams)\.json|[^.]*((shop|voice)[^.]*\.toml|dialogues[^.]*\.jsonl|\.py)"
)
_PROSE_FILE = re.compile(r"(readme|licen[cs]e|notice|requirements)\b", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Sources:
    lexicon: Lexicon
    examples: Sequence[Example]
    extends_defaults: bool
    left_out: Sequence[str]
    topics: Sequence[Example] = ()
    corrections: Sequence[CorrectedCase] = ()
    dialog: Dialog = field(default_factory=Dialog)
    given: bool = True  # False for the shipped sources alone
    catalogue: Catalogue | None = None  # of the shop that the user's examples are said in


def gather(
    paths: Sequence[Path] = (), extend: bool | None = None, catalogue: Catalogue | None = None
) -> Sources:
    """Read files and folders in order. With `extend` unset, their kind decides it. Raises SourceError."""
    files = [file for path in paths for file in _files(path)]
    settings = [file for file in files if file.name == SETTINGS_FILE]
    materials = [_read(file, named=file in paths) for file in files if file not in settings]
    stated = [_read_settings(file) for file in settings]
    if extend is None:
        extend = all(stated) if stated else not _is_another_skill(materials)

    corpus = [_read(file, named=False) for file in _files(CORPUS)]
    examples = _combined([m.examples for m in corpus], [m.examples for m in materials], extend)
    given = _combined([m.topics for m in corpus], [m.topics for m in materials], extend=False)
    topics = [*chain.from_iterable(m.topics for m in corpus), *(each for each in given if each.own)]
    left_out = [note for material in materials for note in material.left_out]
    lexicon = _base_lexicon(extend, materials)
    for material in materials:
        lexicon = _without_claimed(lexicon, material.lexicon, left_out).merge(material.lexicon)
    lexicon = without_shipped_rules(lexicon)
    left_out += _unresolved_references(materials, lexicon)
    _check_rules(lexicon, files)
    corrections = [case for material in materials for case in material.corrections]
    dialog = Dialog.joined([material.dialog for material in materials])
    examples, topics = _said_in(catalogue, examples), _said_in(catalogue, topics)
    return Sources(lexicon, examples, extend, left_out, topics, corrections, dialog, bool(paths), catalogue)


def _combined(shipped: list[list[Example]], given: list[list[Example]], extend: bool) -> list[Example]:
    unchanged = {(example.text, example.path.name) for file in shipped for example in file}
    unchanged |= {(text, old) for text, name in unchanged for old in _MOVED_FROM.get(name, ())}
    examples = [replace(e, own=(e.text, e.path.name) not in unchanged) for file in given for e in file]
    return [*chain.from_iterable(shipped if extend else ()), *examples]


def _said_in(catalogue: Catalogue | None, examples: list[Example]) -> list[Example]:
    """The classifier must see a shop's goods in the user's examples as it will in a round."""
    return [replace(e, catalogue=catalogue) if e.own and not e.catalogue else e for e in examples]


def _check_rules(lexicon: Lexicon, files: list[Path]) -> None:
    """A rule may use the phrases of any file, so it compiles only once all have been read."""
    try:
        grammar_of(lexicon)
    except RuleError as error:
        heading = re.compile(rf"^\[?{re.escape(error.heading)}\b", re.MULTILINE)
        for file in reversed(files):
            if file.suffix == ".toml" and heading.search(text := read_text(file)):
                raise SourceError(file, str(error), line_of(error.heading.split("."), text)) from None
        raise SourceError("the shipped rules", str(error)) from None


def _files(path: Path) -> list[Path]:
    if not is_folder(path):
        return [path]
    if _is_model(path):
        raise SourceError(path, "this is a trained model; give --from the files that it was made from")
    files = [file for file in _walk(path, set()) if not _SELLERS_FILE.fullmatch(file.name)]
    if not any(file.suffix.lower() in _READERS for file in files):
        raise SourceError(path, f"the folder has no {_KINDS} file")
    return files


def _is_model(folder: Path) -> bool:
    return (folder / "meta.json").is_file() and (folder / "config.cfg").is_file()


def _walk(folder: Path, visited: set[Path]) -> Iterator[Path]:
    visited.add(folder.resolve())
    try:
        entries = sorted(folder.iterdir(), key=lambda entry: entry.name)  # the same order on every system
    except OSError as error:
        raise SourceError(folder, f"cannot be read ({error.strerror})") from error
    for entry in entries:
        if entry.name.startswith((".", "~$", "__")):
            continue
        if not entry.is_dir():
            yield entry
        elif not _is_model(entry) and entry.resolve() not in visited:
            yield from _walk(entry, visited)


def _read_patterns(path: Path) -> Material:
    return Material(lexicon=load_pattern_file(path))


def _read_txt(path: Path) -> Material:
    if path.parent.name == TOPICS.name:
        sentences = read_sentences(path)
        return Material(topics=sentences.examples, left_out=sentences.left_out)
    # Excel saves "Unicode Text" as a tab-separated .txt.
    return read_table(path) if re.search("intents|entities", path.stem.lower()) else read_sentences(path)


def _read_json(path: Path) -> Material:
    is_case_file = re.match(r'[\s\[]*\{[^\[]*"types"\s*:', read_text(path))
    return read_corrections(path) if is_case_file else read_skill(path)


def _read_json_lines(path: Path) -> Material:
    is_ruler_file = re.match(r'\s*\{[^\n]*"pattern"\s*:', read_text(path))
    return read_ruler(path) if is_ruler_file else read_corrections(path)


_READERS = {
    ".txt": _read_txt,
    ".toml": _read_patterns,
    ".json": _read_json,
    ".csv": read_table,
    ".tsv": read_table,
    ".jsonl": _read_json_lines,
    ".ndjson": _read_json_lines,
}
_KINDS = ".txt (examples), .toml (patterns), .json or .csv (from Watson) or .jsonl (cases, ruler patterns)"


def _read(path: Path, named: bool) -> Material:
    """A file that was named must be usable. One that merely lies in a folder is listed and passed over."""
    reader = _READERS.get(path.suffix.lower())
    if reader and (named or not _PROSE_FILE.match(path.name)):
        return reader(path)
    if named:
        raise SourceError(path, f"no such folder, and not a {_KINDS} file")
    return Material(left_out=[f"{path}: not a kind of file that training reads"])


def _read_settings(path: Path) -> bool:
    """Whether the folder extends the shipped sources."""
    settings = parse_toml(read_text(path), path)
    if (version := settings.pop("format", SOURCES_FORMAT)) not in _FORMATS_READ:
        raise SourceError(path, f"the folder has format {version}, and this release reads 1 and 2")
    extend = settings.pop("extend", True)
    if settings or not isinstance(extend, bool):
        hint = suggestion(next(iter(settings), ""), ["extend", "format"])
        raise SourceError(path, f"the only setting is `extend = true` or `extend = false`{hint}")
    return extend


def _is_another_skill(materials: Sequence[Material]) -> bool:
    """Watson files with several intents, where nothing is about negotiating."""
    watson = {example.intent for each in materials if each.from_watson for example in each.examples}
    every = {example.intent for each in materials for example in each.examples}
    return len(watson - {NOT_UNDERSTOOD}) > 1 and not every & NEGOTIATION_INTENTS


def _base_lexicon(extend: bool, materials: Iterable[Material]) -> Lexicon:
    shipped = shipped_lexicon()
    if extend:
        return without_shipped_rules(shipped)
    given = {table for material in materials for table in material.lexicon.model_fields_set}
    tables = shipped.to_json()
    return Lexicon.from_json({name: tables[name] for name in _GENERAL_TABLES if name not in given})


def _without_claimed(earlier: Lexicon, later: Lexicon, left_out: list[str]) -> Lexicon:
    """A spelling stands for one entry, so a later file takes it from an earlier one."""
    tables = earlier.to_json()
    for table in ("goods", "units", "names", "currencies"):
        claims = {
            spelling.casefold(): name
            for name, entry in getattr(later, table).items()
            for spelling in (name, *entry.synonyms)
        }
        for name, entry in list(tables.get(table, {}).items()):
            if (heir := claims.get(name.casefold(), name)) != name:
                left_out.append(f'the entry "{name}" of {table}: that word now stands for "{heir}"')
                del tables[table][name]
            elif "synonyms" in entry:
                entry["synonyms"] = [s for s in entry["synonyms"] if claims.get(s.casefold(), name) == name]
    return Lexicon.from_json(tables)


def _unresolved_references(materials: Iterable[Material], lexicon: Lexicon) -> list[str]:
    references = References(lexicon)
    first_uses: dict[str, Example] = {}
    for material in materials:
        for example in material.examples if material.from_watson else ():
            for reference in references.unresolved(example.text):
                first_uses.setdefault(reference, example)
    return [
        f"{example.place}: {reference} has no values to stand for, so it is read as written"
        for reference, example in first_uses.items()
    ]
