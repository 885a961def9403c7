"""The agent's model together with the corrections that the page's file holds at this moment."""

import os
import shlex
import subprocess
from collections import defaultdict
from pathlib import Path

from agent.market.practice.corrections import CorrectionsFile, Saved
from agent.market.practice.errors import PracticeError
from agent.market.practice.views import Json
from nlu.errors import SourceError
from nlu.reader import Reader
from training.corrections import material_of
from training.errors import TrainingError
from training.examples import CorrectedCase
from training.teaching import CorrectedReader, folder_of, held_by

NEW_MODEL = "my-model"


class Tuition:
    """The model itself, which competition rounds read with, is never changed."""

    def __init__(self, model: Reader, file: CorrectionsFile, train_command: str | None = None) -> None:
        self.problem: str | None = None  # why the file is not in force
        self._model, self._file, self._train_command = model, file, train_command
        held = held_by(model.nlp)
        self._others = [each for each in held if not each.is_from(file.path)]
        self._trained = [each.case.to_json() for each in held if each.is_from(file.path)]
        self._saved: list[Saved] = []
        self._own: list[CorrectedCase] = []
        self._latest: CorrectedReader | None = None

    def reader(self) -> Reader:
        self.problem, self._saved, self._own = None, [], []
        try:
            self._saved = self._file.saved()
            self._own = material_of([each.case for each in self._saved], self._file.path).corrections
            return self._model if self._is_trained() else self._corrected()
        except (PracticeError, SourceError, TrainingError) as error:
            self.problem = f"Your corrections are not in force. {error}"
            return self._model

    def view(self) -> Json:
        path, untrained = self._file.path, self.reader() is not self._model
        learned = self._corrected().learned if self._saved and not self.problem else None
        words = defaultdict(list)
        for lesson in learned.lessons if learned else ():
            words[lesson.place].append(str(lesson))
        return {
            "path": str(path),
            "problem": self.problem,
            "corrections": [
                _shown(each, words[f"{path}, line {each.case.line}"]) for each in self._saved[::-1]
            ],
            "leftOut": learned.left_out if learned else [],
            "train": _training(path, folder_of(self._model), self._train_command) if untrained else None,
        }

    def _is_trained(self) -> bool:
        """A file that is not there takes nothing back, since the model may come from another machine."""
        return not self._file.path.exists() or self._trained == [each.case.to_json() for each in self._own]

    def _corrected(self) -> CorrectedReader:
        cases = self._others + self._own
        if self._latest is None or self._latest.cases != cases:
            self._latest = CorrectedReader(self._model, cases)
        return self._latest


def _shown(saved: Saved, words: list[str]) -> Json:
    case = saved.case
    when = case.only_when and str(case.only_when)
    return {"id": saved.id, "text": case.text, "bid": case.bid_json(), "when": when, "words": words}


def _training(examples: Path, model: Path | None, known: str | None) -> Json:
    """The command that puts the file into the agent's model, and the new model's name if it had none."""
    if known:
        return {"command": known, "newModel": None}
    quote = subprocess.list2cmdline if os.name == "nt" else shlex.join
    command = ["humaine-agent", "train", "--from", str(examples)]
    command += ["--onto", str(model), "--out", str(model)] if model else ["--out", NEW_MODEL]
    return {"command": quote(command), "newModel": None if model else NEW_MODEL}
