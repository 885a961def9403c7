"""Intent accuracy on HWU64's few-shot splits, through `humaine-agent train`, against Watson's.

    python -m benchmarks.hwu64 DATA [--encoder Xenova/all-MiniLM-L6-v2]

DATA is the `data` folder of github.com/AutoFAQ/Intent-Recognition-SaaS-Evaluation, which also publishes
Watson's figures. The text and labels are by Liu, Eshghi, Swietojanski and Rieser (2019), CC BY 4.0.
"""

import csv
import io
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import fmean
from typing import Annotated

import typer

from agent.cli.common import fail
from nlu.errors import SourceError
from nlu.files.text import read_text
from nlu.reader import Reader
from nlu.wire import CONFIDENCE_FLOOR

WATSON = {"small": 0.776, "large": 0.855}
COMMAND = (sys.executable, "-c", "from agent.cli import main; main()")


def read_split(path: Path) -> list[tuple[str, str]]:
    """Each row's text and intent."""
    try:
        return [(row[-1], row[0]) for row in csv.reader(io.StringIO(read_text(path))) if row]
    except SourceError as error:
        fail(error)


def train(examples: list[tuple[str, str]], encoder: str | None, folder: Path) -> Reader:
    with (folder / "intents.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(examples)
    options = [
        "--from",
        file.name,
        "--out",
        str(folder / "model"),
        *(["--encoder", encoder] if encoder else []),
    ]
    done = subprocess.run([*COMMAND, "train", *options], capture_output=True, text=True, errors="replace")
    if done.returncode:
        fail(f"training failed:\n{done.stderr}")
    return Reader.load(folder / "model")


def main(
    data: Annotated[Path, typer.Argument(help="The folder of hwu_small_train.csv and the other three.")],
    encoder: Annotated[str | None, typer.Option(help="Also train with this sentence encoder.")] = None,
    small: Annotated[bool, typer.Option("--small", help="Leave out the large split.")] = False,
) -> None:
    """Exits with 1 when a figure is behind Watson's."""
    print("split  encoder  accuracy  Watson  of Watson's  above 0.2  mean confidence  training  a message")
    missed = False
    for split in ["small"] if small else WATSON:
        watson = WATSON[split]
        examples, tests = (read_split(data / f"hwu_{split}_{part}.csv") for part in ("train", "test"))
        for choice in dict.fromkeys((None, encoder)):
            with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
                started = time.perf_counter()
                reader = train(examples, choice, Path(folder))
                trained = time.perf_counter()
                answers = [(reader.read(text).intents[0], intent) for text, intent in tests]
                each = (time.perf_counter() - trained) / len(tests)
            accuracy = fmean(best.name == intent for best, intent in answers)
            sure = fmean(
                best.name == intent and best.confidence > CONFIDENCE_FLOOR for best, intent in answers
            )
            confidence = fmean(best.confidence for best, _ in answers)
            missed |= accuracy < watson
            print(
                f"{split:5}  {'named' if choice else 'default':7}  {accuracy:8.3f}  {watson:6.3f}"
                f"  {accuracy / watson:11.2f}  {sure:9.3f}  {confidence:15.3f}"
                f"  {trained - started:6.1f} s  {each * 1000:6.2f} ms"
            )
    raise typer.Exit(int(missed))


if __name__ == "__main__":
    typer.run(main)
