"""A near miss in a user's file gets a message with a suggestion, and a hostile file no traceback."""

import json
import shutil

import pytest

from nlu.errors import SourceError
from nlu.model import DEFAULT_MODEL
from nlu.pipeline import build_pipeline
from tests.training.samples import run, write
from training.cases import read_cases
from training.sources import gather
from training.warnings import find_warnings

DEEP = "[" * 5000 + "]" * 5000


def warnings_for(*paths):
    sources = gather(paths)
    return find_warnings(sources, build_pipeline(sources.lexicon))


@pytest.mark.parametrize(
    ("name", "content", "warning"),
    [
        ("goods.toml", '[butter]\nunit = "cupp"', 'the unit "cupp" is taken as a new one; did you mean cup?'),
        ("goods.toml", "[milk]\nconversions = { ounze = 1 }", "did you mean ounce?"),
        ("goods.toml", "[choclate]", "did you mean chocolate?"),
        ("units.toml", '[gill]\nmeasures = "volum"', "did you mean volume?"),
        ("sums.toml", '[fin]\nvalue = 5\ncurrency = "usd"', "did you mean USD?"),
        ("AcceptOfer.txt", "righto", "did you mean AcceptOffer?"),
        ("topics/greetings.txt", "ahoy", "did you mean greeting?"),
        ("topics/everything.txt", "the whole shebang", "the topic everything has no effect"),
        ("rules.toml", '[terms.a]\npatterns = ["smackers"]', "in terms.a, the signal terms has no effect"),
        ("rules.toml", '[commit.a]\npatterns = ["righto"]\ntraits = ["idiom"]', "trait idiom has no effect"),
        ("phrases.toml", 'absurd = "barmy"', "no rule uses the phrase <absurd>"),
        ("entities.toml", '[code]\nvalues.any.patterns = ["(a+)+b"]', "@code:any repeats a repeat"),
        (
            "rules.mine.toml",
            '[commit.shake]\npatterns = ["shake hands"]\nexamples = ["shake hands", "shake on 2 eggs"]',
            'commit.shake does not match its example "shake on 2 eggs", which it sees as: shake on ITEM',
        ),
    ],
)
def test_a_likely_slip_is_warned_of(tmp_path, name, content, warning):
    [found] = warnings_for(write(tmp_path / name, content))
    assert warning in found


def test_the_shipped_sources_and_a_new_unit_get_no_warning(tmp_path):
    goods = '[tea]\nunit = "caddy"\n[butter]\nunit = "Cups"'
    assert warnings_for(write(tmp_path / "goods.toml", goods)) == []


@pytest.mark.parametrize(
    ("name", "content", "problem"),
    [
        ("goods.toml", '[tea]\nsynonym = ["cha"]', "no such setting; did you mean synonyms?"),
        ("entities.toml", '[a]\nvalues.b.pattern = ["c"]', "did you mean patterns?"),
        ("rules.x.toml", '[commit.a]\npatterns = ["b"]\nexample = ["b"]', "did you mean examples?"),
        ("rules.x.toml", '[commit.a]\npatterns = ["Righto"]', "write a word in lower case"),
        ("rules.x.toml", '[commit.a]\npatterns = ["i\'ll buy"]', "contractions are written out"),
        ("unsold.toml", 'good = ["ham"]', "did you mean goods?"),
        ("good.toml", "[tea]", "did you mean goods?"),
        ("sources.toml", "extends = true", "did you mean extend?"),
        ("goods.toml", f"a = {DEEP}", "nested too deeply"),
        ("sources.toml", f"a = {DEEP}", "nested too deeply"),
        ("cases.jsonl", DEEP, "nested too deeply"),
        ("rules.x.toml", f'[commit.a]\npatterns = ["{"(" * 5000}b{")" * 5000}"]', "nested too deeply"),
        ("goods.toml", '["\\u001b[2J"]\nsize = 1', r"\u001b[2J.size"),
    ],
    ids=lambda value: value[:30],
)
def test_a_mistake_is_refused_in_plain_words(tmp_path, name, content, problem):
    result = run("train", "--from", write(tmp_path / name, content), "--out", tmp_path / "model")
    assert (result.exit_code, "\x1b" in result.stderr) == (2, False)
    assert problem in result.stderr


@pytest.mark.parametrize(("key", "meant"), [("Quantity", "quantity"), ("prise", "price"), ("ROLE", "role")])
def test_a_misspelt_key_of_a_case_is_refused(tmp_path, key, meant):
    path = write(tmp_path / "cases.jsonl", json.dumps({"text": "2 eggs", "types": "BuyRequest", key: 1}))
    with pytest.raises(SourceError, match=f"line 1: .*'{key}'; did you mean {meant}"):
        read_cases(path)


def test_other_keys_of_a_case_are_ignored(tmp_path):
    extras = dict.fromkeys(["id", "name", "note", "context", "source", "rule", "speaker"], "x")
    assert read_cases(write(tmp_path / "cases.jsonl", {"text": "hi", "types": "Other", **extras}))


@pytest.mark.parametrize(
    ("name", "damage"),
    [
        ("config.cfg", lambda text: text.replace('lang = "en"', 'lang = "klingon"')),
        ("config.cfg", lambda text: text.replace('lang = "en"', 'lang = "zz"')),
        ("config.cfg", lambda text: text.replace('lang = "en"', 'lang = "char_classes"')),
        ("meta.json", lambda text: DEEP),
        ("tokenizer", lambda text: DEEP),
    ],
)
def test_a_damaged_model_is_refused(tmp_path, name, damage):
    path = shutil.copytree(DEFAULT_MODEL, tmp_path / "model") / name
    write(path, damage(path.read_text(encoding="utf-8")))
    result = run("parse", "2 eggs", "--model", tmp_path / "model")
    assert (result.exit_code, "damaged" in result.stderr) == (2, True), result.exception
