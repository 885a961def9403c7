import pytest
import spacy

from nlu.errors import PatternError
from nlu.lexicon.entries import Lexicon
from nlu.lexicon.loading import load_lexicon
from nlu.pipeline import build_pipeline, placeholders
from nlu.reader import Reader

OWN = {
    "goods": {
        "butter": {"unit": "knob", "synonyms": ["marge"], "conversions": {"ounce": 2}},
        "egg": {"synonyms": ["oeuf"]},
    },
    "names": {"Ada": {"synonyms": ["Addy"]}},
    "currencies": {"SEK": {"synonyms": ["krona"]}},
    "spellings": {"bttr": "butter"},
    "entities": {
        "bundle": {"fuzzy": True, "values": {"cake": {"synonyms": ["victoria sponge"]}}},
        "colour": {"values": {"yellow": {}}},
        "coupon": {"values": {"code": {"patterns": [r"SAVE\d{2}"]}}},
    },
}


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pipeline")
    build_pipeline(load_lexicon().merge(Lexicon.from_json(OWN))).to_disk(folder)
    return spacy.load(folder)


def test_merging_joins_lists_and_keeps_settings_that_are_not_given():
    merged = load_lexicon().merge(Lexicon.from_json({"goods": {"flour": {"synonyms": ["meal"]}}}))
    assert merged.goods["flour"].unit == "cup"
    assert {"meal", "plain flour"} <= set(merged.goods["flour"].synonyms)
    assert Lexicon.from_json(merged.to_json()) == merged


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("goods", "[egg]\n\n[milk]\nunit = cup\n", "line 4: not valid TOML"),
        ("goods", '[egg]\nunit = "each"\n[milk]\nunits = "cup"\n', "line 4: milk.units: no such setting"),
        (
            "goods",
            '[egg]\nsynonyms = []\n[milk]\nsynonyms = "moo"\n',
            "line 4: milk.synonyms: should be a list",
        ),
        ("goods", '[egg]\n[milk]\nsynonyms = ["Egg"]\n', 'line 2: "Egg" cannot stand for both egg and milk'),
        ("units", "# cups\n[cup]\nsize = 0\n", "line 3: cup.size: Input should be greater than 0"),
        (
            "entities",
            "[a]\nvalues.b.patterns = ['(']\n",
            "line 2: a.values.b.patterns: not a regular expression",
        ),
        ("good", "", "not a pattern file; the names are goods.toml"),
    ],
)
def test_a_mistake_names_its_file_and_line(tmp_path, name, text, message):
    (tmp_path / f"{name}.toml").write_text(text, encoding="utf-8")
    with pytest.raises(PatternError) as error:
        load_lexicon(tmp_path)
    assert f"{name}.toml" in str(error.value)
    assert message in str(error.value)


def test_a_users_words_work_after_saving_and_loading(saved):
    reading = Reader(saved).read("Addy, 2 knobs of marge and 1 oz bttr, 3 oeufs for 9 krona")
    assert (reading.bid.quantity, reading.bid.price.unit) == ({"butter": 4, "egg": 3}, "SEK")
    assert reading.entities[0].value == "Ada"


def test_a_users_entities_match_by_synonym_pattern_and_misspelling(saved):
    reading = Reader(saved).read("a Victoria spnge, cakes, a lake, yellow, yelow, SAVE20")
    found = [(e.entity, reading.text[e.start : e.end], e.value, e.confidence) for e in reading.entities]
    assert [entity for entity in found if not entity[0].startswith("sys-")] == [
        ("bundle", "Victoria spnge", "cake", 0.9),
        ("bundle", "cakes", "cake", 0.9),
        ("colour", "yellow", "yellow", 1),
        ("coupon", "SAVE20", "code", 1),
    ]


def test_the_pipeline_marks_its_terms_and_masks_them_for_the_classifier(saved):
    doc = saved("Celia, I'd like two cups of mlk for $2, and a cake")
    assert [(span.label_, span.id_) for span in doc.ents] == [
        ("NAME", "Celia"),
        ("NUMBER", "2"),
        ("UNIT", "cup"),
        ("GOOD", "milk"),
        ("MONEY", "2 USD"),
        ("RECIPE", "cake"),
    ]
    assert (
        " ".join(placeholders(doc))
        == "NAME , i would like NUMBER UNIT of GOOD for MONEY , and a cake @bundle"
    )


def test_an_empty_lexicon_still_reads_numbers():
    assert [entity.value for entity in Reader(build_pipeline(Lexicon())).read("two eggs").entities] == ["2"]
