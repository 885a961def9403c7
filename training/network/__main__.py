"""`make network`: fits the network to the corpus, writes it, and scores it on the development turns."""

import time
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console

from nlu.errors import ModelError, SourceError
from nlu.network.download import DEFAULT_ENCODER, EncoderFiles
from nlu.network.shipped import TRAINED, shipped_network
from nlu.reader import Reader
from training.network.corpus import digest, turns_digest
from training.network.export import export
from training.network.fitting import fit
from training.network.lessons import CORPUS
from training.network.report import TurnReport
from training.network.scoring import follow
from training.network.turns import read_turns

ROOT = Path(__file__).parents[2]
CHECKPOINTS = ROOT / ".checkpoints"
DEVELOPMENT = ROOT / "tests" / "data" / "turns" / "development.txt"
EPOCHS = 7


def checkpoint_for(encoder: str, epochs: int, seed: int, corpus: str) -> Path:
    """Named for all that a run depends on, so that only the same run resumes it."""
    code = [*Path(__file__).parent.glob("*.py"), *TRAINED.parent.glob("*.py")]
    rest = digest([*CORPUS.rglob("*.txt"), *code])
    return CHECKPOINTS / f"{encoder.rpartition('/')[2]}-{epochs}-{seed}-{corpus[:12]}-{rest[:12]}.pt"


def main(
    epochs: Annotated[int, typer.Option(min=1, help="Passes over the corpus.")] = EPOCHS,
    seed: Annotated[int, typer.Option(min=0)] = 0,
    encoder: Annotated[
        str, typer.Option(help="One of those in nlu/network/encoders.toml.")
    ] = DEFAULT_ENCODER,
    out: Annotated[
        Path, typer.Option(metavar="DIR", help="Default: the shipped network's folder.")
    ] = TRAINED,
) -> None:
    """An interrupted run goes on from its last whole epoch."""
    console, began, corpus = Console(), time.monotonic(), turns_digest()
    checkpoint = checkpoint_for(encoder, epochs, seed, corpus)
    try:
        # What can fail does so before the hour of fitting.
        development, pretrained = read_turns(DEVELOPMENT), EncoderFiles.named(encoder).fetch()
        for folder in (out, CHECKPOINTS):
            folder.mkdir(parents=True, exist_ok=True)
        if checkpoint.exists():
            console.print(f"Resuming {checkpoint}", markup=False)
        for fitted, loss in fit(pretrained, checkpoint, epochs, seed):
            network = fitted
            console.print(f"Loss {loss:.4f} after {(time.monotonic() - began) / 60:.1f} minutes")
    except (ModelError, SourceError, OSError) as error:
        raise SystemExit(f"Error: {error}") from None
    export(network, out, {"encoder": encoder, "epochs": epochs, "seed": seed, "corpus": corpus})
    checkpoint.unlink()
    console.print(f"Wrote {out}. On the development turns:", markup=False)
    shipped_network.folder = out
    TurnReport(follow(Reader.load(), development)).show_scores(console)


if __name__ == "__main__":
    typer.run(main)
