import json
import shutil

import pytest

from nlu.errors import ModelError
from nlu.model import DEFAULT_MODEL, FORMAT_KEY, load_model


@pytest.fixture(scope="module")
def nlp():
    return load_model()


@pytest.fixture
def copy(tmp_path):
    return shutil.copytree(DEFAULT_MODEL, tmp_path / "model")


@pytest.mark.parametrize(
    ("text", "intent"),
    [
        ("Could I get 4 cups of sugar for $3?", "Offer"),
        ("Great, I accept your offer", "AcceptOffer"),
        ("Sorry, I can't accept that", "RejectOffer"),
        ("Good morning, how are you doing?", "Information"),
        ("xkcdq zzrtp", "NotUnderstood"),
    ],
)
def test_the_classifier_alone(nlp, text, intent):
    cats = nlp(text).cats
    assert cats[intent] > 0.7
    assert sum(cats.values()) == pytest.approx(1, abs=0.002)


@pytest.mark.parametrize("text", ["", " ", "🥚", "a" * 2000])
def test_any_text_gets_every_intent(nlp, text):
    assert set(nlp(text).cats) == {*nlp.meta["intents"], "NotUnderstood"}


def test_goods_amounts_and_names_do_not_change_the_intent(nlp):
    assert nlp("Celia, 3 eggs for $2").cats == nlp("Watson, twelve blueberries for $40").cats


def test_a_missing_or_foreign_folder(tmp_path):
    with pytest.raises(ModelError, match="no such model folder"):
        load_model(tmp_path / "absent")
    with pytest.raises(ModelError, match="not a model folder"):
        load_model(tmp_path)


def test_another_format_version(copy):
    (copy / "meta.json").write_bytes(json.dumps({FORMAT_KEY: 99}).encode())
    with pytest.raises(ModelError, match="format 99"):
        load_model(copy)


@pytest.mark.parametrize(
    "name", ["meta.json", "config.cfg", "intent_classifier/weights.npz", "intent_classifier/settings.json"]
)
def test_a_file_cut_short(copy, name):
    (copy / name).write_bytes((copy / name).read_bytes()[:40])
    with pytest.raises(ModelError, match="damaged"):
        load_model(copy)
