import re

import pytest

from nlu.errors import SourceError
from tests.training.samples import write
from training.watson.patterns import python_pattern
from training.watson.tables import read_table

INTENTS = [("hello", "greet"), ("good day, friend", "greet"), ("see you soon", "leave"), ("bye now", "leave")]
CLEAN = 'hello,greet\n"good day, friend",greet\nsee you soon,leave\nbye now,leave\n'
SEMICOLONS = "hello;greet\ngood day, friend;greet\nsee you soon;leave\nbye now;leave\n"


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        SEMICOLONS,
        SEMICOLONS.replace(";", "\t"),
        "sep=;\n" + SEMICOLONS,
        "Example,Intent\n" + CLEAN,
        "My intents\n\n" + CLEAN,
        "My intents,\nExported on Monday,\n,\ntext,label\n" + CLEAN,
        "example,intent\n" + CLEAN.replace("see", "example,intent\nsee"),
        CLEAN.replace("\n", ",,\n,,,\n"),
        "".join(f",{line}\n" for line in CLEAN.splitlines()),
        CLEAN.replace(",greet", ", #greet "),
        CLEAN.replace('"', ""),
        "# example,intent\n" + CLEAN,
        "My intents\n# draft,,to be checked\n" + CLEAN,
        "# saved on Monday, twice\n" + CLEAN.replace("see", "# farewells\nsee"),
        "# a comment\n" + "".join(f",{line}\n" for line in CLEAN.splitlines()),
        "intent;example\n" + "".join(f"{intent};{text}\n" for text, intent in INTENTS),
        "id;text;intent\n" + "".join(f"7;{text};{intent}\n" for text, intent in INTENTS),
    ],
)
def test_intents_as_people_save_them(tmp_path, text):
    material = read_table(write(tmp_path / "export.csv", text))
    assert [(example.text, example.intent) for example in material.examples] == INTENTS


def test_a_title_is_listed_and_lines_are_kept(tmp_path):
    material = read_table(write(tmp_path / "export.csv", "My intents\n\n" + CLEAN))
    assert [example.line for example in material.examples] == [3, 4, 5, 6]
    assert "line 1: taken as a title: My intents" in material.left_out[0]


@pytest.mark.parametrize("header", ["", "example,intent\n"])
@pytest.mark.parametrize(
    ("row", "example"),
    [
        ("# 1 fan here,greet", ("# 1 fan here", "greet")),
        ("# 1 fan here, greet", ("# 1 fan here", "greet")),
        ("# 1 fan, here,greet", ("# 1 fan, here", "greet")),
        ('"# of eggs, please",count', ("# of eggs, please", "count")),
    ],
)
def test_an_example_may_start_as_a_comment_does(tmp_path, header, row, example):
    material = read_table(write(tmp_path / "export.csv", f"{header}{CLEAN}{row}\n# the end\n"))
    assert [(each.text, each.intent) for each in material.examples] == [*INTENTS, example]
    assert [note.rpartition(": taken as ")[2] for note in material.left_out] == ["a comment: # the end"]


ENTITIES = 'pet,dog, hound,puppy\npet,cat\ncode,zip,"/\\d{4,5}/"\n'


@pytest.mark.parametrize(
    "text",
    [
        ENTITIES,
        "Entity,Value,Synonyms\n" + ENTITIES,
        ENTITIES.replace('"', ""),
        ENTITIES.replace('"', "").replace(",", ";"),
        ENTITIES.replace('"', "").replace(",", ", "),
        ENTITIES.replace("4,5", '4","5'),
        "entity,value\n" + ENTITIES,
        "# pets, mostly\n" + ENTITIES + "# pet,rat\n",
        "entity,notes,value\n" + ENTITIES.replace("pet,", "pet,checked,").replace("code,", "code,,"),
        "Our pets\n" + ENTITIES,
        "@pet;dog;hound;puppy\n@pet;cat;;\n@code;zip;/\\d{4,5}/;\n",
    ],
)
def test_entities_as_people_save_them(tmp_path, text):
    entities = read_table(write(tmp_path / "export.csv", text)).lexicon.entities
    assert {name: value.synonyms for name, value in entities["pet"].values.items()} == {
        "dog": ("hound", "puppy"),
        "cat": (),
    }
    assert entities["code"].values["zip"].patterns == ("[0-9]{4,5}",)


@pytest.mark.parametrize(
    "patterns",
    [
        ["[a-z]{2,6}"],
        [r"\d{1,3}(,\d{3})*", "x{2,}"],
        ["yes, please|no,,thanks"],
        ['a,"b"'],
        [r"[^/,]+\/,x"],
        [r"\d[.,/]\d,"],
        ["a;b|c;d|e"],
    ],
    ids=str,
)
def test_a_pattern_needs_no_quotes_for_its_commas(tmp_path, patterns):
    cells = ", ".join(f"/{pattern}/" for pattern in patterns)
    text = f'code,one,{cells},alias\ncode,two,"either,/or/,both",/x/\n'
    one, two = read_table(write(tmp_path / "export.csv", text)).lexicon.entities["code"].values.values()
    assert (list(one.patterns), one.synonyms) == ([*map(python_pattern, patterns)], ("alias",))
    assert (two.patterns, two.synonyms) == (("x",), ("either,/or/,both",))


def test_names_that_differ_only_in_capitals_are_one_name(tmp_path):
    text = "Good,jam\ngood,Egg,ovum\nAVATARNAME,Rosa\npet,dog,hound\nPet,Dog,puppy\nSys-Number,\n"
    material = read_table(write(tmp_path / "entities.csv", text))
    lexicon = material.lexicon
    assert ([*lexicon.goods], [*lexicon.names], [*lexicon.entities]) == (["jam", "egg"], ["Rosa"], ["pet"])
    assert lexicon.entities["pet"].values["dog"].synonyms == ("hound", "puppy")
    assert material.left_out[0].endswith("the capitals of @Good: it is taken as @good")


@pytest.mark.parametrize(
    ("text", "synonyms", "note"),
    [
        (
            "entity,value,synonym\npet,dog,hound,ok\npet,cat,puss,ok",
            ["hound", "puss"],
            "column 4 .* to keep it",
        ),
        ("entity,value,synonym\npet,dog,hound,ask Bo\npet,cat,,new", ["hound"], "column 4 .* to keep it"),
        ("entity,value,synonym,notes\npet,dog,hound,a,b\npet,cat,,c,d", ["hound"], "column 5 .* to keep it"),
        (",entity,value,synonym\n0,pet,dog,hound\n1,pet,cat", ["hound"], "column 1 .* to keep it"),
        ("entity,value\npet,dog,hound,pup\npet,cat", ["hound", "pup"], "column 3 .* taken as synonyms"),
    ],
)
def test_a_column_with_no_heading_is_never_used_or_dropped_in_silence(tmp_path, text, synonyms, note):
    material = read_table(write(tmp_path / "export.csv", text))
    assert [
        each for value in material.lexicon.entities["pet"].values.values() for each in value.synonyms
    ] == synonyms
    assert re.search(note, material.left_out[-1])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ("example,intent\n", "header and no rows"),
        (CLEAN + "nothing beside me\n", "line 5: .* has no intent"),
        (CLEAN + "so long,take leave\n", "line 5: 'take leave' is not an intent's name"),
        (CLEAN + "so long,leave,checked\n", "line 5: 3 cells"),
        (CLEAN + '"so long,leave\nciao,leave\n', "line 5: a quotation mark"),
        ("hello,greet\nbye,leave\n", "cannot tell whether these are intents or entities"),
        ("one line of prose\nand another\n", "not a Watson CSV"),
        ("pet,dog,hound\npet,,puppy\n", "line 2: a row needs both"),
        ("code;zip;/yes;no/\ncode;pin;/x/\n", "line 1: a /pattern/ is split"),
    ],
)
def test_a_mistake_names_its_line_and_cause(tmp_path, text, message):
    with pytest.raises(SourceError, match=message):
        read_table(write(tmp_path / "export.csv", text))


def test_the_file_name_settles_a_doubt(tmp_path):
    text = "hello,greet\nbye,leave\n"
    assert [each.intent for each in read_table(write(tmp_path / "intents.csv", text)).examples] == [
        "greet",
        "leave",
    ]
    assert list(read_table(write(tmp_path / "entities.csv", text)).lexicon.entities) == ["hello", "bye"]


@pytest.mark.parametrize(("name", "examples", "entities"), [("intents", 2520, 0), ("entities", 0, 10)])
def test_real_exports_under_any_name(shared, tmp_path, name, examples, entities):
    (path := tmp_path / "export.csv").write_bytes((shared / "watson/skills" / f"{name}.csv").read_bytes())
    material = read_table(path)
    assert (len(material.examples), len(material.lexicon.entities)) == (examples, entities)
