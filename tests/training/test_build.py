import json
import subprocess
import sys
from pathlib import Path

import pytest

from nlu.catalogue import Catalogue, Good
from nlu.reader import Reader
from nlu.reading import BidType
from tests.training.samples import SKILL, entities_in, run, shipping, top_intent, write
from training import build
from training.build import train_model
from training.errors import TrainingError


def contents(folder):
    return {file.relative_to(folder): file.read_bytes() for file in folder.rglob("*") if file.is_file()}


@pytest.fixture(scope="module")
def skill(tmp_path_factory):
    return write(tmp_path_factory.mktemp("skill") / "skill.json", SKILL)


@pytest.fixture(scope="module")
def library_model(skill):
    train_model([skill], skill.with_name("model"))
    return skill.with_name("model")


@pytest.fixture(scope="module")
def library(library_model):
    return Reader.load(library_model)


def test_a_skill_gives_its_own_intents(library):
    assert top_intent(library, "could you renew this for me") == "renew"
    assert top_intent(library, "what time do you open") == "opening_hours"
    for text in ("I accept", "no deal", "I will give you $5 for 3 eggs"):
        assert {intent.name for intent in library.read(text).intents} <= {
            "renew",
            "opening_hours",
            "find_book",
        }


def test_a_skill_gives_its_own_entities(library):
    assert entities_in(library, "Watson, card LIB-1234 wants 2 on horticultre, and eggs") == [
        ("card", "number", "LIB-1234"),
        ("sys-number", "1234", "1234"),
        ("sys-number", "2", "2"),
        ("topic", "gardening", "horticultre"),
    ]


@pytest.mark.parametrize("text", ["sing me a sea shanty", "zebras gallop quickly", "kjhg fdsq"])
def test_off_topic_text_has_no_confident_intent(library, text):
    assert all(intent.confidence <= 0.2 for intent in library.read(text).intents)


@pytest.mark.slow
def test_spacy_loads_a_model_with_no_import_of_ours(library_model, tmp_path):
    code = (
        "import spacy, sys; cats = spacy.load(sys.argv[1])('renew it').cats; print(max(cats, key=cats.get))"
    )
    done = subprocess.run(
        [sys.executable, "-c", code, library_model], capture_output=True, text=True, cwd=tmp_path
    )
    assert done.stdout == "renew\n", done.stderr


def test_the_same_seed_gives_the_same_bytes(skill, library_model, tmp_path):
    train_model([skill], tmp_path / "same")
    train_model([skill], tmp_path / "other", seed=1)
    assert contents(tmp_path / "same") == contents(library_model) != contents(tmp_path / "other")


def test_the_report_names_what_needs_attention(skill, tmp_path):
    extra = write(tmp_path / "complain.txt", "Renew my book!\n[bold]too loud[/bold]")
    twin = write(tmp_path / "Opening-Hours.txt", "are you shut")
    result = run("train", "--from", skill, "--from", extra, "--from", twin, "--out", tmp_path / "model")
    assert "Training..." in result.stderr
    for words in (
        "Held-out accuracy",
        "complain has 2",
        f'"Renew my book!" is complain ({extra}, line 1)',
        'which wins over "renew my book" is renew',
        'dialog node "#renew": it has slots',
        "Replies from your skill's dialog: 1",
        "@sys-date",
        "Opening-Hours and opening_hours",
        "Negotiation rules: off",
    ):
        assert words in result.stdout


def test_the_report_lists_a_users_topics_and_warnings(skill, tmp_path):
    write(tmp_path / "mine/topics/fines.txt", "how much do I owe\nis there a late fee")
    write(tmp_path / "mine/topics/parking.txt", "where can I park")
    write(tmp_path / "mine/goods.toml", '[tea]\nunit = "cupp"')
    report = run("train", "--from", skill, "--from", tmp_path / "mine", "--out", tmp_path / "model").stdout
    assert "Your topics: fines (2 of your examples), parking (1 of your examples)" in report
    assert "did you mean cup?" in report


def test_a_mistake_leaves_the_old_model_whole(library_model, tmp_path):
    before = contents(library_model)
    result = run(
        "train", "--from", write(tmp_path / "goods.toml", "[tea]\nunit = cup"), "--out", library_model
    )
    assert (result.exit_code, contents(library_model)) == (2, before)
    assert "goods.toml, line 2" in result.stderr


def test_a_failed_swap_leaves_the_old_model_whole(skill, library_model, monkeypatch):
    before, rename = contents(skill.parent), Path.rename

    def refuse_the_new_model(path, target):
        if path.name == "new":
            raise PermissionError(13, "Permission denied")
        return rename(path, target)

    monkeypatch.setattr(Path, "rename", refuse_the_new_model)
    with pytest.raises(TrainingError, match="Permission denied"):
        train_model([skill], library_model, seed=1)
    assert contents(skill.parent) == before


def test_retraining_keeps_a_users_files(skill, tmp_path):
    train_model([skill], out := tmp_path / "model")
    write(out / "notes/todo.md", "mine")
    train_model([skill], out, seed=1)
    assert (out / "notes/todo.md").read_bytes() == b"mine"
    assert json.loads((out / "meta.json").read_bytes())["seed"] == 1
    assert list(tmp_path.iterdir()) == [out]


def test_a_folder_that_is_not_a_model_is_never_replaced(skill, tmp_path):
    write(tmp_path / "thesis.tex", "years of work")
    with pytest.raises(TrainingError, match="is not a model"):
        train_model([skill], tmp_path)


def test_too_little_or_too_much_is_refused(skill, tmp_path, monkeypatch):
    with pytest.raises(TrainingError, match="at least two intents"):
        train_model([write(tmp_path / "greet.txt", "hi")], tmp_path / "model", extend=False)
    monkeypatch.setattr(build, "MAX_INTENTS", 2)
    with pytest.raises(TrainingError, match="the limits are"):
        train_model([skill], tmp_path / "model")


def test_one_example_of_each_intent_is_enough(tmp_path):
    train_model(
        [write(tmp_path / "intents.csv", "good morning,greet\nsee you later,leave")], tmp_path / "model"
    )
    assert top_intent(Reader.load(tmp_path / "model"), "see you") == "leave"


class TestExtendingTheDefaults:
    """The walk-through of docs/retraining.md, with corrections."""

    @pytest.fixture(scope="class")
    @classmethod
    def bakery(cls, corpus, tmp_path_factory):
        folder = tmp_path_factory.mktemp("bakery")
        with shipping(corpus):
            run("init", folder)
        with (folder / "patterns/goods.toml").open("a", encoding="utf-8") as goods:
            goods.write('\n[butter]\nunit = "cup"\nsynonyms = ["beurre"]\n')
        page = (Path(__file__).parents[2] / "docs/retraining.md").read_text(encoding="utf-8")
        write(folder / "examples/AskDelivery.txt", page.split("```text\n")[1].partition("```")[0])
        corrections = {"the kettle is on": "AcceptOffer", "No deal": "Information"}
        lines = [
            json.dumps({"text": text, "role": "buyer", "types": [act]}) for text, act in corrections.items()
        ]
        other_goods = {
            "text": "my aunt and the kale",
            "types": ["RejectOffer"],
            "catalogue": {"kale": "bunch"},
        }
        lines.append(json.dumps(other_goods))
        write(folder / "patterns.jsonl", page.split("```jsonl\n")[1].partition("```")[0])
        write(folder / "corrections.jsonl", "\n".join(lines))
        assert run("train", "--from", folder, "--out", folder / "model").exit_code == 0
        return Reader.load(folder / "model")

    def test_the_new_good_and_its_synonym(self, bakery):
        bid = bakery.read("I'll pay $4 for 2 cups of beurre and 3 eggs").bid
        assert (bid.type, bid.quantity, bid.price.value) == (BidType.BUY_OFFER, {"butter": 2, "egg": 3}, 4)

    @pytest.mark.parametrize(
        "text",
        ["Could you deliver to my office?", "Is delivery included?", "can you ship the eggs to my house"],
    )
    def test_the_new_intent_in_new_words(self, bakery, text):
        assert top_intent(bakery, text) == "AskDelivery"

    def test_patterns_in_spacys_format(self, bakery):
        assert bakery.read("3 cackleberries and 2 cups of Tipo Uno").bid.quantity == {"egg": 3, "flour": 2}

    def test_the_shipped_intents_remain(self, bakery):
        texts = ("I accept your offer", "that is too expensive", "Can you sell me some milk?")
        assert [top_intent(bakery, text) for text in texts] == ["AcceptOffer", "RejectOffer", "Offer"]

    def test_a_correction_holds_in_a_round_with_its_own_goods(self, bakery):
        reading = bakery.read("my aunt and the kale", "buyer", Catalogue((Good("kale", "bunch"),)))
        assert (reading.bid.type, reading.intents[0].confidence) == (BidType.REJECT_OFFER, 1)

    def test_a_correction_wins(self, bakery):
        assert bakery.read("The kettle is on!").bid.type == BidType.ACCEPT_OFFER
        assert bakery.read("no deal").bid.type == BidType.INFORMATION
