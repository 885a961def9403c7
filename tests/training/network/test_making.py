"""`make network` on a few turns and one layer of the encoder. These need the `network` extra."""

import json
from multiprocessing import dummy
from types import SimpleNamespace

import numpy as np
import pytest
import typer
from safetensors.numpy import load_file, save_file
from typer.testing import CliRunner

pytest.importorskip("torch", reason="the `network` extra is not installed")

import torch

from nlu.network.download import EncoderFiles
from nlu.network.inputs import MARKS, PAIR_MARKS, POOLS
from nlu.network.pretrained import WEIGHTS_FILE, Pretrained
from nlu.network.shipped import ADAPTER_FILE, GRAPH_FILE, NOTES_FILE, TRAINED, SharedNetwork, encoder_of
from training.network import __main__ as making
from training.network import fitting, lessons
from training.network.corpus import turns_digest
from training.network.model import Network

pytestmark = pytest.mark.slow

TURNS = """
@ 4 egg, 2 flour $6.50
make it half a dozen eggs => 6 egg, 2 flour
lose the flour and I'll give you 3 => 4 egg; offer 3
looks right to me => yes
are they fresh? => #quality
"""


@pytest.fixture
def make(tmp_path, monkeypatch):
    torch.set_num_threads(1)  # The other cores have tests of their own.
    real, small = encoder_of(TRAINED).folder, tmp_path / "encoder"
    weights = load_file(real / WEIGHTS_FILE)
    small.mkdir()
    save_file(
        {k: v for k, v in weights.items() if k.startswith(("embed", "encoder.layer.0."))},
        small / WEIGHTS_FILE,
    )
    (small / "tokenizer.json").write_bytes((real / "tokenizer.json").read_bytes())
    monkeypatch.setenv("HUMAINE_ENCODER", str(small))
    monkeypatch.setattr(EncoderFiles, "lacking", lambda *_: [])
    (tmp_path / "turns.txt").write_text(TURNS)
    (corpus := tmp_path / "corpus").mkdir()
    (corpus / "time.txt").write_text("how long is left\n")
    (corpus / "RejectOffer.txt").write_text("I will not pay that much\n")
    monkeypatch.setattr(lessons, "CORPUS", corpus)
    monkeypatch.setattr(fitting, "Syllabus", lambda: lessons.Syllabus(tmp_path))
    monkeypatch.setattr(fitting, "get_context", lambda _: SimpleNamespace(Pool=lambda _: dummy.Pool(1)))
    monkeypatch.setattr(making, "CHECKPOINTS", tmp_path / "checkpoints")
    monkeypatch.setattr(making, "DEVELOPMENT", tmp_path / "turns.txt")
    network = SharedNetwork(TRAINED)
    for module in ("training.network.__main__", "nlu.bid_reader"):
        monkeypatch.setattr(f"{module}.shipped_network", network)
    (app := typer.Typer()).command()(making.main)
    return lambda out, *options: CliRunner().invoke(app, ["--out", str(tmp_path / out), *options])


def test_what_is_written_has_learned_its_turns(make, tmp_path):
    done = make("net", "--epochs", "30")
    assert "Turns with nothing wrong: 4 of 4" in done.stdout, done.output
    assert json.loads((tmp_path / "net" / NOTES_FILE).read_bytes())["corpus"] == turns_digest()
    assert list((tmp_path / "checkpoints").iterdir()) == []


def test_only_the_same_run_resumes_and_it_ends_as_if_never_stopped(make, tmp_path, monkeypatch):
    def stopped_after_an_epoch(*settings):
        yield next(fitting.fit(*settings))
        raise KeyboardInterrupt

    make("whole", "--epochs", "3")
    with monkeypatch.context() as patch:
        patch.setattr(making, "fit", stopped_after_an_epoch)
        assert make("resumed", "--epochs", "3").exit_code != 0
    assert "Resuming" not in make("other", "--epochs", "3", "--seed", "1").stdout
    assert "Resuming" in make("resumed", "--epochs", "3").stdout
    whole, resumed, other = (
        [(tmp_path / out / file).read_bytes() for file in (GRAPH_FILE, ADAPTER_FILE)]
        for out in ("whole", "resumed", "other")
    )
    assert (whole == resumed, whole == other) == (True, False)


def test_a_texts_vector_is_the_plain_encoders():
    text, folder = "where can I leave my car", encoder_of(TRAINED).folder
    pretrained = Pretrained(folder)
    pieces = pretrained.pieces(f"[CLS] {text} [SEP]")
    untrained = Network({k: torch.from_numpy(v) for k, v in load_file(folder / WEIGHTS_FILE).items()}).eval()
    torch.nn.init.zeros_(untrained.marks.weight)
    count = len(pieces)
    shapes = [(count, len(MARKS)), (1, POOLS, count), (1, count), (1, 1, PAIR_MARKS)]
    scores = untrained(
        torch.from_numpy(pretrained.vectors(pieces))[None], *(torch.ones(1, *s) for s in shapes)
    )
    plain = scores["sentence"][0].detach().numpy()
    assert SharedNetwork(TRAINED)().encode(text) @ plain / np.linalg.norm(plain) > 0.995
