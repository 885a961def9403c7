"""Example sentences, and what one file of any kind contributes to a model."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from nlu.catalogue import Catalogue
from nlu.errors import SourceError
from nlu.files.text import read_text, tidy
from nlu.lexicon.entries import Correction, Lexicon
from nlu.reading import MAX_TEXT_LENGTH
from nlu.watson.dialog import Dialog
from training.cases import Case

# Watson's own rule for the name of an intent or entity.
NAME = re.compile(r"\w[\w.-]{0,127}")


@dataclass(frozen=True, slots=True)
class Example:
    text: str
    intent: str
    path: Path
    line: int | None = None
    own: bool = False  # the user's, as against shipped or an unchanged copy of a shipped one
    catalogue: Catalogue | None = None  # the goods of the round that it was said in, if they are special
    exact: bool = False  # from a correction, which is certain only for its own words and numbers

    @property
    def place(self) -> str:
        return str(self.path) if self.line is None else f"{self.path}, line {self.line}"


@dataclass(frozen=True, slots=True)
class CorrectedCase:
    case: Case
    right: Correction
    example: Example

    @property
    def text(self) -> str:
        """As it was sent, line breaks and all."""
        return self.case.text

    @property
    def catalogue(self) -> Catalogue | None:
        return self.example.catalogue

    @property
    def place(self) -> str:
        return self.example.place

    def is_from(self, file: Path) -> bool:
        return self.example.path.resolve() == file.resolve()


@dataclass(slots=True)
class Material:
    examples: list[Example] = field(default_factory=list)
    lexicon: Lexicon = field(default_factory=Lexicon)
    left_out: list[str] = field(default_factory=list)  # whatever the file has and the model will not
    from_watson: bool = False
    topics: list[Example] = field(default_factory=list)  # examples of clauses, each with its topic as intent
    corrections: list[CorrectedCase] = field(default_factory=list)
    dialog: Dialog = field(default_factory=Dialog)


def make_example(text: str, intent: str, path: Path, line: int | None) -> Example:
    """A checked example. Raises SourceError."""
    text, intent = tidy(text), tidy(intent).removeprefix("#")
    if not NAME.fullmatch(intent):
        raise SourceError(
            path, f"{intent[:60]!r} is not an intent's name: use letters, digits, _ . or -", line
        )
    if not text:
        raise SourceError(path, f"an example of {intent} is empty", line)
    if len(text) > MAX_TEXT_LENGTH:
        raise SourceError(path, f"an example is longer than the limit of {MAX_TEXT_LENGTH} characters", line)
    return Example(text.encode(errors="replace").decode(), intent, path, line)


def read_sentences(path: Path) -> Material:
    """INTENT.txt or INTENT.TOPIC.txt: one sentence a line, with `#` before a comment."""
    intent = path.name.partition(".")[0]
    if not NAME.fullmatch(intent):
        raise SourceError(path, "name the file after its intent, with no spaces, as in AskRecipe.txt")
    lines = enumerate(map(tidy, read_text(path).split("\n")), 1)
    examples = [make_example(text, intent, path, line) for line, text in lines if text and text[0] != "#"]
    return Material(examples, left_out=[] if examples else [f"{path}: it has no examples"])
