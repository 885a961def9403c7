"""Pattern entities, from a Watson CSV to the routes and to `compare`."""

import json

import jsonschema
import pytest
import regex

from agent.server.app import build_app
from agent.server.host import Host
from agent.server.openapi import document
from agent.server.settings import Settings
from nlu.reader import Reader
from tests.training.samples import entities_in, run, write
from training.watson.patterns import has_nested_repeats, python_pattern

ENTITIES = r"""contact,phone,/(\+1 )?(\d{3})-(\d{4})/
contact,site,/([a-z]+)\.([a-z]{2,6})([\/\w \.-]*)*$/
contact,endless,/(q|qq)+z$/
"""
INTENTS = "call me,reach\nring me up,reach\nbye now,leave\nsee you,leave\n"


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("patterns")
    write(folder / "skill/entities.csv", ENTITIES)
    write(folder / "skill/intents.csv", INTENTS)
    result = run("train", "--from", folder / "skill", "--out", folder / "model")
    assert result.exit_code == 0, result.output
    return folder / "model", " ".join(result.stdout.split())


@pytest.mark.parametrize(
    ("pattern", "nested"),
    [
        *((p, True) for p in ("(a*)*", r"(\w+\s?)+$", "(?:x|[a-z]+)*", "((a+)b?){2,}", "(?P<n>a+?)+")),
        *(
            (p, False)
            for p in (r"\d+(,\d+)*", "(a+)?", "(a{2})+", "(a*)*+", r"\(a+\)+", "[(a+)]+", "(a+b+)c*")
        ),
    ],
)
def test_a_repeat_of_a_repeat_is_told_from_harmless_nesting(pattern, nested):
    assert has_nested_repeats(pattern) is nested


@pytest.mark.parametrize(
    ("java", "text"), [(r"\p{IsHan}+", "汉字"), (r"[\p{Lu}\d]\p{L}+", "Été"), (r"\p{Punct}+", "$+[`~")]
)
def test_javas_unicode_classes_are_carried(java, text):
    assert regex.fullmatch(python_pattern(java), text)


def test_training_warns_of_nested_repeats_and_keeps_the_pattern(trained):
    model, report = trained
    assert report.count("repeats a repeat") == 1
    assert entities_in(Reader.load(model), "see shop.example") == [("contact", "site", "shop.example")]


async def test_groups_are_served_and_a_pattern_that_never_ends_costs_only_itself(trained):
    text = f"call 555-0199 or shop.example {'q' * 200}!z!"
    host = Host(Settings(journal="off", practice=False), lambda: Reader.load(trained[0]))
    async with build_app(host).test_app() as running:
        for route, body, shape in (
            ("/classifyMessage", {"text": text}, "Classification"),
            ("/v2/assistants/a/message", {"input": {"text": text}}, "V2Reply"),
        ):
            reply = await (await running.test_client().post(route, json=body)).get_json()
            jsonschema.validate(reply, {"$ref": f"#/components/schemas/{shape}", **document()})
            (phone,) = [
                each for each in reply.get("output", reply)["entities"] if each["entity"] == "contact"
            ]
            assert phone["groups"] == [
                {"group": "group_0", "location": [5, 13]},
                {"group": "group_2", "location": [5, 8]},
                {"group": "group_3", "location": [9, 13]},
            ]


@pytest.mark.parametrize(
    ("typed", "spans", "agrees"),
    [
        ("call 555-0199", [], True),
        ("call 555-0199", [[5, 13], [-1, -1], [5, 8], [9, 13]], True),
        ("cal 555-0199", [[5, 13], [-1, -1], [5, 8], [9, 13]], True),
        ("call 555-0199", [[5, 13], [5, 9], [9, 13]], False),
    ],
)
def test_compare_holds_groups_to_watsons(trained, tmp_path, typed, spans, agrees):
    groups = [{"group": f"group_{n}", "location": span} for n, span in enumerate(spans)]
    entity = {"entity": "contact", "value": "phone", "location": [5, 13], "groups": groups}
    answer = {"input": {"text": "call 555-0199", "original_text": typed}, "entities": [entity]}
    result = run("compare", write(tmp_path / "log.json", answer), "--model", trained[0], "--json")
    assert json.loads(result.stdout)["entities"]["by_type"]["contact"]["recall"]["count"] == agrees


@pytest.mark.parametrize("form", ["{}", "[{}]", "[^{}]", "[{}-]"])
@pytest.mark.parametrize("shorthand", [r"\w", r"\d", r"\s", r"\W", r"\D", r"\S"])
def test_shorthand_classes_are_ascii_as_in_java(form, shorthand):
    java, text = form.format(shorthand), "".join(map(chr, range(0x700))) + "\u2003卵🥚"
    assert regex.findall(python_pattern(java), text) == regex.findall(java, text, regex.ASCII)


def test_what_java_reads_as_unicode_stays_so():
    assert regex.findall(python_pattern(r"\p{L}+ [\w-.]+"), "né a-b.é") == ["né a-b."]
