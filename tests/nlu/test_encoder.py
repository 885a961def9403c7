import shutil

import numpy as np
import pytest

from nlu.classifier.own_encoder import Encoder, SentenceEncoder
from nlu.errors import ModelError
from nlu.reader import Reader
from tests.training.samples import SKILL, run, top_intent, write
from training.hub import SUGGESTED_ENCODER, find_encoder

# Words that mean the same and share no letters, so that only the encoder can connect them.
MEANINGS = {"[UNK]": [0, 0, 0.1], "dog": [1, 0, 0], "puppy": [1, 0, 0], "car": [0, 1, 0], "bus": [0, 1, 0]}


def varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def message(*fields):
    """Protocol-buffer bytes from (field number, value) pairs, which spares the tests the onnx package."""
    return b"".join(
        varint(key << 3) + varint(value)
        if isinstance(value, int)
        else varint(key << 3 | 2) + varint(len(value)) + value
        for key, value in fields
    )


def lookup_network():
    """An ONNX model of one Gather node, which looks each token up in MEANINGS."""

    def declare(name, element_type):
        return message((1, name), (2, message((1, message((1, element_type))))))

    table = np.array(list(MEANINGS.values()), "<f4")
    graph = message(
        (1, message((1, b"table"), (1, b"input_ids"), (2, b"vectors"), (4, b"Gather"))),
        (2, b"lookup"),
        (5, message((1, len(table)), (1, 3), (2, 1), (8, b"table"), (9, table.tobytes()))),
        (11, declare(b"input_ids", 7)),
        (12, declare(b"vectors", 1)),
    )
    return message((1, 8), (7, graph), (8, message((2, 13))))


@pytest.fixture
def folder(tmp_path):
    vocabulary = {word: number for number, word in enumerate(MEANINGS)}
    model = {"type": "WordLevel", "vocab": vocabulary, "unk_token": "[UNK]"}
    spec = {"version": "1.0", "added_tokens": [], "pre_tokenizer": {"type": "Whitespace"}, "model": model}
    write(tmp_path / "encoder/tokenizer.json", spec)
    (tmp_path / "encoder/model.onnx").write_bytes(lookup_network())
    return tmp_path / "encoder"


def test_a_vector_is_the_mean_of_the_tokens_at_length_one(folder):
    assert Encoder(folder).encode("dog car") == pytest.approx([0.5**0.5, 0.5**0.5, 0])


@pytest.mark.parametrize(
    ("config", "direction"),
    [
        ({"pooling_mode": "cls"}, [1, 0, 0]),
        ({"pooling_mode": "max"}, [1, 1, 0]),
        ({"pooling_mode": "mean"}, [1, 2, 0]),
        ({"pooling_mode": "weightedmean"}, [1, 5, 0]),
        ({"pooling_mode": "lasttoken", "pooling_mode_cls_token": True}, [0, 1, 0]),
        ({"pooling_mode": ["mean_sqrt_len_tokens", "cls"]}, [1, 2, 0, 3**0.5, 0, 0]),
        ({"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False}, [1, 0, 0]),
        ({"pooling_mode_mean_tokens": True, "pooling_mode_max_tokens": True}, [3, 3, 0, 1, 2, 0]),
    ],
)
def test_tokens_are_pooled_as_the_folder_asks_and_still_once_saved(folder, tmp_path, config, direction):
    write(folder / "1_Pooling/config.json", config)
    Encoder(folder).copy_to(tmp_path / "saved")
    for each in (Encoder(folder), SentenceEncoder().from_disk(tmp_path / "saved").encoder):
        assert each.encode("dog car bus") == pytest.approx(direction / np.linalg.norm(direction))


@pytest.mark.parametrize(
    ("config", "vector"),
    [({"pooling_mode": "cls"}, [0.5**0.5, 0.5**0.5, 0]), ({"pooling_mode_cls_token": True}, [1, 0, 0])],
)
def test_an_older_model_keeps_the_pooling_that_it_was_trained_with(folder, tmp_path, config, vector):
    write(folder / "1_Pooling/config.json", config)
    SentenceEncoder().from_disk(folder).to_disk(tmp_path / "corrected")
    for saved in (folder, tmp_path / "corrected"):
        assert SentenceEncoder().from_disk(saved).encoder.encode("dog car") == pytest.approx(vector)


def test_an_unknown_pooling_mode_is_refused(folder):
    write(folder / "1_Pooling/config.json", {"pooling_mode": "median"})
    with pytest.raises(ModelError, match="pooling mode 'median' is none of cls, max"):
        Encoder(folder)


@pytest.mark.parametrize("text", ["", "\ud83e", "dog " * 500], ids=["empty", "surrogate", "long"])
def test_any_text_has_a_vector(folder, text):
    assert np.linalg.norm(Encoder(folder).encode(text)) == pytest.approx(1)


def test_the_encoder_is_kept_with_the_model(folder, tmp_path):
    rows = [
        f"{word} {noun},{intent}"
        for word in ("my", "a", "the")
        for noun, intent in [("dog", "pet"), ("car", "ride")]
    ]
    sources = write(tmp_path / "intents.csv", "\n".join(rows))
    assert run("train", "--from", sources, "--encoder", folder, "--out", tmp_path / "model").exit_code == 0
    shutil.rmtree(folder)
    reader = Reader.load(tmp_path / "model")
    assert [top_intent(reader, text) for text in ("my puppy", "my bus")] == ["pet", "ride"]


def test_what_is_not_an_encoder_is_explained(folder, tmp_path):
    with pytest.raises(ModelError, match="not a sentence encoder"):
        find_encoder(str(tmp_path))
    with pytest.raises(ModelError, match="neither a folder nor a Hub name"):
        find_encoder(str(tmp_path / "absent"))
    (folder / "model.onnx").write_bytes(b"cut short")
    with pytest.raises(ModelError, match="cannot be run"):
        find_encoder(str(folder))


def test_a_failed_download_is_explained(monkeypatch):
    def offline(*arguments):
        raise ConnectionError("no route")

    monkeypatch.setattr("huggingface_hub.hf_hub_download", offline)
    with pytest.raises(ModelError, match=r"cannot be downloaded \(no route\)"):
        find_encoder(SUGGESTED_ENCODER)


@pytest.mark.slow
def test_a_real_encoder_understands_new_words(tmp_path):
    skill = write(tmp_path / "skill.json", SKILL)
    result = run("train", "--from", skill, "--encoder", SUGGESTED_ENCODER, "--out", tmp_path / "model")
    if "cannot be downloaded" in result.stderr:
        pytest.skip(f"{SUGGESTED_ENCODER} cannot be downloaded here")
    reader = Reader.load(tmp_path / "model")
    assert top_intent(reader, "weekend schedule?") == "opening_hours"
    assert top_intent(reader, "recommend a thriller") == "find_book"
