import pytest
from typer.testing import CliRunner

from agent.cli import build_app
from nlu.commands import Agree, Say


@pytest.mark.parametrize(
    ("text", "commands"),
    [
        ("deal! now how about 3 milk?", ["Agree(firm)", "Goods(next, milk, 3), asked"]),
        ("what if I skip the pancakes", ["Dish(remove, pancake, aside), asked, conditional, doubted"]),
        ("2 more eggs and no flour", ["Goods(add, egg, 2)", "Goods(remove, flour), negated"]),
        ("let's go with 2", ["Amount(set, 2, Price(proposed, 2))"]),
        ("deal, 7 widgets", ["Agree(firm, whole)", "Unexplained(number)"]),
    ],
)
def test_a_message_is_a_list_of_commands(reader, text, commands):
    assert [str(each) for each in reader.read(text).commands if not isinstance(each, Say)] == commands


@pytest.mark.parametrize(
    ("text", "modifier"),
    [
        ("there's no way that I'll take it", "negated"),
        ("deal if they're fresh", "conditional"),
        ("I doubt I'll buy the eggs", "doubted"),
        ("tomorrow I'll take it", "delayed"),
        ("I was about to say it's a deal", "past"),
        ("my wife says it's a deal", "hearsay"),
        ("it's a deal, right?", "asked"),
    ],
)
def test_a_modifier_is_attached_to_the_yes_that_it_reaches(reader, text, modifier):
    (agree,) = (each for each in reader.read(text).commands if isinstance(each, Agree))
    assert modifier in agree.modifiers


@pytest.mark.parametrize(
    "text", ["I wasn't sure, but it's a deal", "Deal. I'll bake tonight, if I have time"]
)
def test_a_modifier_ends_where_its_reach_does(reader, text):
    (agree,) = (each for each in reader.read(text).commands if isinstance(each, Agree))
    assert not agree.modifiers


def test_each_clause_has_its_topic_and_its_words(reader):
    text = "Hello there. How is my score worked out?"
    said = [(each.topic, text[each.start : each.end].strip()) for each in reader.read(text).commands]
    assert said == [("greeting", "Hello there."), ("scoring", "How is my score worked out?")]


def test_parse_explains_the_commands():
    output = CliRunner().invoke(build_app(["parse"]), ["parse", "--explain", "maybe add 2 eggs"]).output
    assert 'Goods(add, egg, 2), doubted  "eggs"' in output
