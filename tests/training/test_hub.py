"""The Hub's client is replaced, so nothing here uses the network."""

import pytest
from huggingface_hub import errors

from nlu.errors import ModelError
from training import hub


@pytest.fixture
def find(monkeypatch, tmp_path):
    def find(files, otherwise):
        def download(name, file):
            if file not in files:
                raise otherwise("no connection")
            return str(tmp_path / file)

        monkeypatch.setattr("huggingface_hub.hf_hub_download", download)
        monkeypatch.setattr(hub, "Encoder", lambda folder: folder)
        return hub.find_encoder(hub.SUGGESTED_ENCODER)

    return find


def test_weights_that_cannot_be_fetched_are_told_from_weights_that_do_not_exist(find):
    with pytest.raises(ModelError, match=r"cannot be downloaded \(no connection\)"):
        find(["tokenizer.json"], errors.LocalEntryNotFoundError)
    with pytest.raises(ModelError, match="has no ONNX weights"):
        find(["tokenizer.json"], errors.EntryNotFoundError)


@pytest.mark.parametrize("weights", ["onnx/model.onnx", "model.onnx"])
def test_a_cached_encoder_needs_no_connection(find, tmp_path, weights):
    assert find(["tokenizer.json", weights], errors.LocalEntryNotFoundError) == tmp_path
