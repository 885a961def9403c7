import re

import pytest

from nlu.errors import SourceError
from tests.training.samples import SKILL, line_with, write
from training.watson.patterns import python_pattern
from training.watson.references import References
from training.watson.skill import read_skill


def read(tmp_path, skill):
    return read_skill(write(tmp_path / "skill.json", skill))


@pytest.mark.parametrize(
    "export", [SKILL, {"workspace": SKILL}, {"assistant_skills": [{"workspace": SKILL}]}]
)
def test_intents_entities_and_counterexamples_are_carried(tmp_path, export):
    material = read(tmp_path, export)
    assert len(material.examples) == 19
    assert (material.examples[-1].text, material.examples[-1].intent) == (
        "sing me a sea shanty",
        "NotUnderstood",
    )
    topic, branch, card = material.lexicon.entities.values()
    assert (topic.fuzzy, branch.fuzzy) == (True, False)
    assert topic.values["gardening"].synonyms == ("horticulture",)
    assert card.values["number"].patterns == ("LIB-[0-9]{4}",)


def test_all_that_is_left_out_is_listed(tmp_path):
    skill = SKILL | {
        "language": "fr",
        "webhooks": [{"name": "main"}],
        "intents": [{"intent": "empty", "description": "Nothing yet"}],
        "entities": [
            {"entity": "sys-date"},
            {"entity": "word", "values": [{"value": "han", "patterns": [r"\p{javaMirrored}+"]}]},
        ],
    }
    material = read(tmp_path, skill)
    listed = "\n".join(material.left_out)
    for what in (
        "it has slots",
        "webhooks",
        "language fr",
        "#empty",
        "descriptions",
        "@sys-date",
        "javaMirrored",
    ):
        assert what in listed
    assert material.lexicon.entities["word"].values == {}


def test_a_mention_becomes_a_value_unless_it_is_one(tmp_path):
    examples = [
        {"text": f"a book on {topic}", "mentions": [{"entity": "topic", "location": [10, 10 + len(topic)]}]}
        for topic in ("Rockets", "whales")
    ]
    material = read(tmp_path, SKILL | {"intents": [{"intent": "find", "examples": examples}]})
    assert list(material.lexicon.entities["topic"].values) == ["gardening", "space travel", "whales"]


def test_goods_and_names_join_our_own_tables(tmp_path):
    goods = [
        {"value": "honey", "synonyms": ["tablespoons of honey", "cream of the hive"]},
        {"value": "milk", "synonyms": ["ounces of milk"]},
    ]
    entities = [{"entity": "good", "values": goods}, {"entity": "avatarName", "values": [{"value": "Rosa"}]}]
    lexicon = read(tmp_path, {"entities": entities}).lexicon
    assert (lexicon.goods["honey"].unit, lexicon.goods["milk"].unit) == ("tablespoon", "cup")
    assert lexicon.goods["honey"].synonyms == ("honey", "cream of the hive")
    assert (list(lexicon.names), lexicon.entities) == (["Rosa"], {})


@pytest.mark.parametrize(
    ("example", "message"),
    [
        ({"txet": "fault"}, r"intents\[0\].examples\[1\].text: Field required"),
        ({"fault": 1, "text": " "}, "is empty"),
        ({"text": "fault" * 500}, "longer than the limit"),
    ],
)
def test_a_mistake_names_its_line(tmp_path, example, message):
    with pytest.raises(SourceError, match=message) as caught:
        read(tmp_path, {"intents": [{"intent": "greet", "examples": [{"text": "hi"}, example]}]})
    assert caught.value.line == line_with(caught.value.path, "fault") - 1


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{\n"intents": [\n}', "line 3: not valid JSON"),
        ("[" * 100_000, "nested too deeply"),
        ('{"port": 1}', "not a Watson skill"),
        ("\n", "empty"),
    ],
    ids=["syntax", "depth", "other", "empty"],
)
def test_other_json_is_refused(tmp_path, text, message):
    with pytest.raises(SourceError, match=message):
        read(tmp_path, text)


@pytest.mark.parametrize(
    ("java", "matches", "misses"),
    [
        (r"(?<area>\d{3})-\k<area>", "123-123", "123-124"),
        (r"[\p{Upper}_]+\p{Digit}", "A_B1", "ab1"),
        (r"\Q1+1\E=2", "1+1=2", "11=2"),
        (r"(?<!x)\\p\z", "\\p", "p"),
    ],
)
def test_java_patterns_keep_their_meaning(java, matches, misses):
    assert re.fullmatch(python_pattern(java), matches)
    assert not re.fullmatch(python_pattern(java), misses)


def test_references_are_written_out(tmp_path):
    references = References(read(tmp_path, SKILL).lexicon)
    assert set(references.expand("@sys-number on @topic.")) == {
        f"3 on {topic}." for topic in ("gardening", "horticulture", "space travel", "rockets")
    }
    assert set(references.expand("@topic:(space travel)")) == {"space travel", "rockets"}
    assert references.expand("mail desk@topic.org") == ["mail desk@topic.org"]
    assert references.unresolved("@card, @nobody and @branch") == ["@card", "@nobody"]


@pytest.mark.parametrize(
    ("name", "examples"),
    [("weather-bot", 43), ("customer-care", 184), ("online-store", 27), ("skill-HUMAINE-agent-v2", 61)],
)
def test_real_skills(shared, name, examples):
    material = read_skill(shared / "watson/skills" / f"{name}.json")
    assert len(material.examples) == examples
    assert any(node.responses for node in material.dialog.nodes)


def test_a_skill_keeps_its_own_capitals_and_is_told_what_that_costs(tmp_path):
    material = read(tmp_path, {"entities": [{"entity": "Good", "values": [{"value": "jam"}]}]})
    assert [*material.lexicon.entities] == ["Good"]
    assert material.left_out[0].endswith("@Good as goods: the seller knows only @good")
