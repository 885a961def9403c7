"""A stored copy of the shipped rules and topics is told from what its user added."""

from pathlib import Path

import pytest

from nlu.grammar.rules import grammar_of
from nlu.lexicon.loading import shipped_lexicon
from nlu.model import load_model
from nlu.pipeline import build_pipeline
from nlu.reader import Reader
from nlu.reading import ReadBy
from tests.training.samples import write
from training.sources import gather
from training.warnings import find_warnings

STORED = Path(__file__).with_name("b1cb792")
OWN = {
    "commit.ring_the_bell",
    "negated.kind_sir",
    "remove.mothball",
    "less.south",
    "topic.sand",
    "scale.triple",
}


def own_rules(lexicon):
    return {rule.heading: rule for rule in grammar_of(lexicon).rules.rules if rule.own}


@pytest.fixture(scope="module")
def sources():
    return gather([STORED / "sources"])


def test_a_model_and_its_sources_have_todays_rules_and_the_users(sources):
    for lexicon in (sources.lexicon, load_model(STORED / "model").tokenizer.lexicon):
        assert own_rules(lexicon).keys() == OWN
        assert own_rules(lexicon)["scale.triple"].patterns == ("shamrock",)
        assert grammar_of(lexicon).rules.rules[len(OWN) :] == grammar_of(shipped_lexicon()).rules.rules
    assert sources.lexicon.phrases.keys() == {"our_bell"}


def test_only_the_added_topic_examples_are_the_users(sources):
    assert {each.intent for each in sources.topics if each.own} == {"parking", "catalogue"}


def test_only_the_users_idle_traits_are_warned_of(sources):
    warnings = find_warnings(sources, build_pipeline(sources.lexicon))
    assert warnings == [
        f"in {each}, the trait plain has no effect; remove it" for each in ("scale.triple", "topic.sand")
    ]


def test_an_own_phrase_with_an_everyday_name_leaves_the_strict_grammar_alone(tmp_path):
    phrases = "\n".join(f'{name} = "if you can"' for name in ("call", "items", "polite", "end"))
    reader = Reader(build_pipeline(gather([write(tmp_path / "phrases.toml", phrases)]).lexicon))
    assert {reader.read(text).read_by for text in ("deal", "4 eggs for $3")} == {ReadBy.GRAMMAR}


def test_a_pattern_under_a_released_heading_has_its_settings(tmp_path):
    path = write(tmp_path / "rules.toml", '[scale.triple]\npatterns = ["shamrock"]')
    assert own_rules(gather([path]).lexicon)["scale.triple"].traits == ("triple",)


@pytest.mark.parametrize(("old", "new"), [('"clause"', '"sentence"'), ("treble", "thrice")])
def test_a_released_rule_that_was_changed_is_the_users(tmp_path, old, new):
    text = (STORED / "sources/patterns/rules.edits.toml").read_text(encoding="utf-8")
    path = write(tmp_path / "rules.toml", text.replace(old, new))
    assert len(own_rules(gather([path]).lexicon)["scale.triple"].patterns) == 2
