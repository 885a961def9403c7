"""The model as a spaCy user meets it, after a plain `spacy.load`."""

import pickle
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from spacy import displacy
from spacy.tokens import DocBin

from nlu import wire
from nlu.lexicon.entries import Lexicon
from nlu.lexicon.loading import shipped_lexicon
from nlu.model import DEFAULT_MODEL
from nlu.pipeline import build_pipeline
from nlu.reader import Reader

TEXT = "Celia's  got <b>two cups</b> of all-purpose flour & 3 EGGS; I'd pay €4,50"
ORDER = "I'd like 5 eggs for $2"
BID = {"type": "BuyOffer", "price": {"value": 2, "unit": "USD"}, "quantity": {"egg": 5}}


@pytest.fixture(scope="module")
def nlp():
    return spacy.load(DEFAULT_MODEL)


@given(
    st.text(st.sampled_from("ab I'2.5$-  \n\"<>&;é🥚"), max_size=30) | st.sampled_from([TEXT, "idk gimme"])
)
def test_the_doc_is_the_text_as_typed(nlp, text):
    assert nlp(text).text == text


def test_entities_stand_at_their_true_offsets_and_can_be_drawn(nlp):
    doc = nlp(TEXT)
    assert [(TEXT[span.start_char : span.end_char], span.label_, span.id_) for span in doc.ents] == [
        ("Celia", "NAME", "Celia"),
        ("two", "NUMBER", "2"),
        ("cups", "UNIT", "cup"),
        ("all-purpose flour", "GOOD", "flour"),
        ("3", "NUMBER", "3"),
        ("EGGS", "GOOD", "egg"),
        ("€4,50", "MONEY", "4.50 EUR"),
    ]
    assert displacy.render(doc, style="ent").count("<mark") == len(doc.ents)


def test_norm_holds_the_mended_words(nlp):
    assert [token.norm_ for token in nlp("Gimme 2 egs, I'll pay €2")] == [
        "give",
        "me",
        "2",
        "eggs",
        ",",
        "i",
        "will",
        "pay",
        "€",
        "2",
    ]


def test_the_doc_has_the_json_of_both_routes(nlp, reader):
    doc = nlp(ORDER)
    assert (doc._.bid, doc._.classification) == (BID, wire.classification(reader.read(ORDER)))


def test_the_role_is_set_on_the_doc(nlp):
    doc = nlp.make_doc("5 eggs for $2")
    doc._.role = "seller"
    assert nlp(doc)._.bid["type"] == "SellOffer"


@pytest.mark.parametrize(
    ("label", "pattern", "value", "text", "quantity"),
    [
        ("GOOD", "cackleberries", "egg", "3 Cackleberries", {"egg": 3}),
        ("GOOD", "cocoa", "chocolate", "2 ounces of cocoa", {"chocolate": 2}),
        ("GOOD", [{"LOWER": "moo"}, {"LOWER": "juice"}], "milk", "2 cups of Moo juice", {"milk": 2}),
        ("GOOD", "butter", "butter", "3 butter", {"butter": 3}),
        ("UNIT", "tumblers", "pint", "2 tumblers of milk", {"milk": 4}),
    ],
)
def test_a_pattern_added_to_the_ruler_changes_the_bid(label, pattern, value, text, quantity):
    nlp = spacy.load(DEFAULT_MODEL)
    assert nlp(text)._.bid.get("quantity") != quantity
    nlp.get_pipe("entity_ruler").add_patterns([{"label": label, "pattern": pattern, "id": value}])
    assert nlp(text)._.bid["quantity"] == Reader(nlp).read(text).bid.quantity == quantity


def test_docs_are_stored_with_their_bids_and_can_be_read_again(nlp):
    data = DocBin(store_user_data=True, docs=[nlp(ORDER)]).to_bytes()
    (doc,) = DocBin(store_user_data=True).from_bytes(data).get_docs(nlp.vocab)
    assert (doc._.bid, len(doc.ents)) == (BID, 3)
    assert nlp(doc)._.bid == BID


def test_two_processes(nlp):
    docs = nlp.pipe([f"{count} eggs" for count in range(1, 9)], n_process=2, batch_size=2)
    assert [doc._.bid["quantity"]["egg"] for doc in docs] == list(range(1, 9))


def test_the_pipeline_survives_bytes_and_pickling(nlp):
    copy = spacy.util.get_lang_class("en").from_config(nlp.config).from_bytes(nlp.to_bytes())
    assert copy(ORDER)._.bid == pickle.loads(pickle.dumps(nlp))(ORDER)._.bid == BID


@pytest.mark.slow
def test_spacy_package_makes_a_package_that_reads(tmp_path):
    subprocess.run(
        [sys.executable, "-m", "spacy", "package", DEFAULT_MODEL, tmp_path, "--build", "none"], check=True
    )
    (folder,) = tmp_path.iterdir()
    shutil.copy(folder / "meta.json", folder / "en_humaine_reader")  # as its setup.py does
    code = f"import en_humaine_reader; assert en_humaine_reader.load()({ORDER!r})._.bid == {BID}"
    subprocess.run([sys.executable, "-c", code], cwd=folder, check=True)


def test_the_models_spacy_range_is_the_projects(nlp):
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text(encoding="utf-8"))
    assert f"spacy{nlp.meta['spacy_version']}" in project["project"]["dependencies"]


def test_a_word_added_to_a_rule_changes_no_spelling_and_no_price(reader):
    rule = {"rules": {"commit": {"own": {"patterns": ["^ (widgets | bargaining) galore"]}}}}
    own = Reader(build_pipeline(shipped_lexicon().merge(Lexicon.from_json(rule))))
    assert own.read("widgets galore").bid.type == "AcceptOffer"
    for text in ("I can do 3 widgets", "2 widgetz", "stop bargainin"):
        assert (own.read(text).plain_text, own.read(text).prices) == (reader.read(text).plain_text, ())
