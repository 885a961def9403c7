"""A user's own intents are trained with the encoder that the network already has."""

import json

import pytest

from nlu.classifier.vectors import PRETRAINED_VECTORS
from nlu.errors import ModelError
from nlu.network.session import Network
from nlu.network.shipped import TRAINED, SharedNetwork
from nlu.reader import Reader
from tests.training.samples import run, shipping, top_intent, write

ROWS = "\n".join(
    f"{word} {noun},{intent}"
    for word in ("my", "a", "the")
    for noun, intent in [("dog", "pet"), ("car", "ride")]
)
PARKING = ["where can I park", "is there a car park", "can I leave my car outside", "do you have parking"]


def trained(tmp_path, *options):
    done = run("train", *options, "--out", tmp_path / "model")
    assert done.exit_code == 0, done.output
    return Reader.load(tmp_path / "model")


def do_without(monkeypatch):
    (missing := SharedNetwork(TRAINED)).do_without()
    for module in ("training.encoding", "nlu.classifier.vectors", "nlu.bid_reader"):
        monkeypatch.setattr(f"{module}.shipped_network", missing)


def test_words_that_no_example_has_are_understood_and_nothing_is_copied(tmp_path, monkeypatch):
    reader = trained(tmp_path, "--from", write(tmp_path / "intents.csv", ROWS), "--replace")
    assert [top_intent(reader, text) for text in ("some puppy", "some vehicle")] == ["pet", "ride"]
    assert sum(file.stat().st_size for file in (tmp_path / "model").rglob("*")) < 10**6
    do_without(monkeypatch)
    assert top_intent(Reader.load(tmp_path / "model"), "that dog") == "pet"


def test_without_the_encoder_it_trains_on_n_grams(tmp_path, monkeypatch):
    do_without(monkeypatch)
    reader = trained(tmp_path, "--from", write(tmp_path / "intents.csv", ROWS), "--replace")
    assert (top_intent(reader, "that dog"), reader.nlp.has_pipe(PRETRAINED_VECTORS)) == ("pet", False)


def test_a_model_that_was_trained_on_another_encoder_is_refused(tmp_path):
    encoder = (
        trained(tmp_path, "--from", write(tmp_path / "intents.csv", ROWS))
        .nlp.get_pipe(PRETRAINED_VECTORS)
        .encoder
    )
    config = tmp_path / "model" / "config.cfg"
    config.write_text(config.read_text().replace(encoder, "someone/else"))
    with pytest.raises(ModelError, match="trained on someone/else"):
        Reader.load(tmp_path / "model")


def test_corrections_go_onto_such_a_model(tmp_path):
    trained(tmp_path / "base", "--from", write(tmp_path / "intents.csv", ROWS), "--replace")
    cases = write(tmp_path / "cases.jsonl", json.dumps({"text": "aye aye", "types": ["AcceptOffer"]}))
    reader = trained(tmp_path, "--from", cases, "--onto", tmp_path / "base" / "model")
    assert top_intent(reader, "some puppy") == "pet"


def test_extending_encodes_few_shipped_examples_and_leaves_their_intents_to_n_grams(
    tmp_path, corpus, monkeypatch
):
    encoded, encode = [], Network.encode
    monkeypatch.setattr(Network, "encode", lambda self, text: encoded.append(text) or encode(self, text))
    with shipping(corpus):
        reader = trained(
            tmp_path, "--from", write(tmp_path / "AskParking.txt", "\n".join(PARKING)), "--extend"
        )
    shipped = sum(len(file.read_bytes().splitlines()) for file in corpus.glob("*.txt"))
    assert set(PARKING) < set(encoded)
    assert len(encoded) < shipped / 10
    weights = reader.nlp.get_pipe("intent_classifier").scorer.weights
    assert [
        label for label, column in zip(weights.labels, weights.sentence.T, strict=True) if column.any()
    ] == ["AskParking"]
    assert top_intent(reader, "where do I leave the car") == "AskParking"
    assert top_intent(reader, "4 eggs for $2") == "Offer"
