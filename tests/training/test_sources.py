import json

import pytest

from nlu.errors import SourceError
from nlu.lexicon.loading import load_lexicon
from tests.training.samples import SKILL, run, write
from training.sources import gather


def own(sources):
    return [(example.text, example.intent) for example in sources.examples if example.own]


def test_an_unedited_copy_is_the_shipped_sources(tmp_path):
    assert run("init", tmp_path / "copy").exit_code == 0
    copy, shipped = gather([tmp_path / "copy"]), gather()
    assert [each.text for each in copy.examples] == [each.text for each in shipped.examples]
    assert (copy.lexicon, own(copy), copy.left_out) == (shipped.lexicon, [], [])


@pytest.mark.slow
def test_what_is_deleted_from_a_copy_is_gone(tmp_path):
    run("init", tmp_path)
    write(tmp_path / "patterns/goods.toml", "[tea]")
    assert list(gather([tmp_path]).lexicon.goods) == ["tea"]
    assert "egg" in gather([tmp_path], extend=True).lexicon.goods


def test_init_overwrites_nothing(tmp_path):
    write(tmp_path / "notes.txt", "mine")
    result = run("init", tmp_path)
    assert (result.exit_code, [entry.name for entry in tmp_path.iterdir()]) == (2, ["notes.txt"])


def test_a_folder_of_additions_extends_the_defaults(tmp_path):
    write(tmp_path / "AskHours.shop.txt", "# a comment\n\n when do you open \n")
    write(tmp_path / "deeper/goods.toml", '[egg]\nsynonyms = ["ovum"]')
    write(tmp_path / "README.txt", "About these files")
    write(tmp_path / ".git/HEAD.txt", "hidden")
    sources = gather([tmp_path])
    assert own(sources) == [("when do you open", "AskHours")]
    assert "ovum" in sources.lexicon.goods["egg"].synonyms and "milk" in sources.lexicon.goods
    assert sources.left_out == [f"{tmp_path / 'README.txt'}: not a kind of file that training reads"]


def test_another_skill_replaces_the_defaults_but_keeps_money(tmp_path):
    sources = gather([write(tmp_path / "skill.json", SKILL)])
    assert (sources.extends_defaults, sources.lexicon.goods, len(sources.examples)) == (False, {}, 19)
    assert sources.lexicon.currencies == load_lexicon().currencies


@pytest.mark.parametrize(
    "rows", ["sell me tea,Offer\nmy last word,MinOffer\n", "when do you open,AskHours\n"]
)
def test_a_negotiating_skill_or_one_intent_extends_them(tmp_path, rows):
    path = write(tmp_path / "intents.csv", rows)
    assert gather([path]).extends_defaults
    assert not gather([path], extend=False).extends_defaults


@pytest.mark.parametrize("name", ["corrections.jsonl", "corrections.json"])
def test_cases_teach_their_intents(tmp_path, name):
    types = ["BuyOffer", "SellRequest", "AcceptOffer", "Other", "NotUnderstood"]
    lines = [
        json.dumps({"text": f"text {n}", "role": "buyer", "types": [t], "price": 2})
        for n, t in enumerate(types)
    ]
    sources = gather([write(tmp_path / name, "\n".join(lines))])
    assert [intent for _, intent in own(sources)] == [
        "Offer",
        "Offer",
        "AcceptOffer",
        "Information",
        "NotUnderstood",
    ]
    assert sources.extends_defaults and "its goods and price, as Information has none" in sources.left_out[0]


def test_a_later_file_takes_a_word_from_a_shipped_entry(tmp_path):
    sources = gather(
        [write(tmp_path / "goods.toml", '[raspberry]\nsynonyms = ["berry"]\n[eggs]\nsynonyms = ["egg"]')]
    )
    assert "berry" not in sources.lexicon.goods["blueberry"].synonyms
    assert "egg" not in sources.lexicon.goods and 'now stands for "eggs"' in sources.left_out[0]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("goods.toml", '[tea]\n\nsynonym = ["chai"]', r"goods.toml, line 3: tea.synonym: no such setting"),
        ("goods.toml", "[tea]\nunit = “cup”", "line 2: .*curly quote"),
        ("Ask hours.txt", "when", "name the file after its intent"),
        ("Offer.txt", "fine\n" + "long " * 500, "line 2: an example is longer"),
        ("sources.toml", "format = 3", "format 3"),
        ("sources.toml", 'extend = "no"', "the only setting"),
        ("skill.docx", "", "not a .txt"),
    ],
)
def test_a_mistake_names_its_file(tmp_path, name, text, message):
    with pytest.raises(SourceError, match=message):
        gather([write(tmp_path / name, text)])


def test_an_empty_or_missing_folder_is_a_mistake(tmp_path):
    with pytest.raises(SourceError, match="the folder has no"):
        gather([tmp_path])
    with pytest.raises(SourceError, match="no such folder"):
        gather([tmp_path / "absent"])
