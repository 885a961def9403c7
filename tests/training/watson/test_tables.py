import pytest

from nlu.errors import SourceError
from tests.training.samples import write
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


ENTITIES = 'pet,dog, hound,puppy\npet,cat\ncode,zip,"/\\d{4,5}/"\n'


@pytest.mark.parametrize(
    "text",
    [
        ENTITIES,
        "Entity,Value,Synonyms\n" + ENTITIES,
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
    assert entities["code"].values["zip"].patterns == (r"\d{4,5}",)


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
        ("code,zip,/\\d{4,5}/\ncode,pin,/x/\n", "line 1: a /pattern/ is split"),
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
