"""A user's own examples of topics win, and what they did not teach is left to the network."""

from pathlib import Path

import pytest
import spacy

from nlu.bid_reader import BID_READER
from nlu.commands import Goods, Say
from nlu.model import DEFAULT_MODEL
from nlu.reader import Reader
from tests.training.samples import shipping, write
from training.build import correct_model, train_model

PAGE = (Path(__file__).parents[2] / "docs/rules.md").read_text(encoding="utf-8")
OWN = {
    "parking": PAGE.split("```text\n")[1].partition("```")[0] + "Can I leave 4 eggs in the car park?",
    "catalogue": "sing me the song\nsing me your song\ngive us the song",
    "yes": "the kettle is on",
    "refuse": "the kettle is off",
    "hedge": "touch wood",
    "remove": "mothball the flour",
}


@pytest.fixture(scope="module")
def model(thinned_corpus, tmp_path_factory):
    folder = tmp_path_factory.mktemp("topics")
    for topic, text in OWN.items():
        write(folder / f"topics/{topic}.txt", text)
    write(folder / "rules.toml", '[haggle.park]\npatterns = ["park the price"]')
    with shipping(thinned_corpus):
        train_model([folder], folder / "model")
    return folder / "model"


@pytest.fixture(scope="module")
def taught(model):
    return Reader.load(model)


def topics(reading):
    return [say.topic for say in Say.among(reading.commands)]


@pytest.mark.parametrize(
    ("text", "topic"),
    [
        ("Where can I park my car?", "parking"),
        ("Watson, is there any parking?", "parking"),
        ("sing me the song", "catalogue"),
        ("sing us the song", "catalogue"),
        ("The kettle is off.", "refuse"),
    ],
)
def test_an_example_and_its_like(taught, text, topic):
    assert topics(taught.read(text)) == [topic]


def test_goods_are_ordered_only_outside_the_topics_clause(taught):
    assert not Goods.among(taught.read("could I leave 6 eggs in your car park?").commands)
    reading = taught.read("3 cups of milk please and where can I park?")
    assert (reading.bid.quantity, topics(reading)) == ({"milk": 3}, ["parking"])


def test_a_rule_wins_over_a_topic(taught):
    assert {"haggle", "parking"} & {*topics(taught.read("where can I park the price?"))} == {"haggle"}


def test_a_stance_or_an_edit_counts_word_for_word(taught):
    assert taught.read("The kettle is on!").bid.type == "AcceptOffer"
    assert taught.read("the kettle is on?").bid.type != "AcceptOffer"
    assert taught.read("I accept, touch wood").bid.type != "AcceptOffer"
    assert [str(each) for each in taught.read("mothball the milk").commands] == [
        "Goods(remove, milk, inferred)"
    ]


@pytest.mark.parametrize("text", ["what do you sell?", "yes please", "my feet hurt", "4 eggs, $3"])
def test_other_wording_is_left_alone(taught, text):
    assert not [rule for rule in taught.read(text).rules if rule.startswith("topics/")]


def test_topics_survive_a_correction_and_bytes(model, tmp_path):
    cases = write(tmp_path / "cases.jsonl", '{"text": "righto", "types": ["AcceptOffer"]}')
    correct_model(model, [cases], tmp_path / "model")
    nlp = spacy.load(tmp_path / "model")
    copy = spacy.util.get_lang_class("en").from_config(nlp.config).from_bytes(nlp.to_bytes())
    assert topics(Reader(copy).read("Where can I park?")) == ["parking"]


def test_the_shipped_model_stores_no_topics():
    assert not (DEFAULT_MODEL / BID_READER).exists()
