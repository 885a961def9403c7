import json
import os
import shutil
from importlib.metadata import version
from pathlib import Path

import pytest
from typer.testing import CliRunner

from agent.cli import build_app
from agent.custom.folder import with_folder
from agent.custom.sources import source_paths
from agent.market.practice.corrections import CorrectionsFile
from agent.market.practice.tuition import Tuition
from agent.server.settings import Settings, equipped
from nlu.reader import Reader
from tests.agent.market.shopfront import command
from tests.training.samples import SKILL, shipping, write
from training.sources import gather

TEA = Path(__file__).parents[1] / "market/tea.toml"
ONE_ROUND = ("--transcript", "Astrid", "--rival", "fixed", "--buyer", "noisy", "--duration", 20)
SHIPPED = "model shipped (until `humaine-agent train` builds model/)"

pytestmark = pytest.mark.usefixtures("empty_folder")


def run(*arguments, **options):
    result = command(*arguments, **options)
    assert result.exit_code == 0, result.output
    return result


@pytest.fixture
def teashop(thinned_corpus):
    with shipping(thinned_corpus):
        run("init", ".")
        shutil.copyfile(TEA, "shop.toml")
        yield


@pytest.fixture
def library():
    """Quick to train, since the skill replaces the shipped examples."""
    write(Path("agent.toml"), 'version = 1\nmodel = "model"')
    write(Path("examples/library.json"), SKILL)
    run("train")


def news():
    told = []
    with_folder(told.append, model=None)
    return "\n".join(told)


@pytest.mark.parametrize(
    ("arguments", "parts"),
    [
        (["parse", "hello"], f"shop shop.toml, {SHIPPED}"),
        (["parse", "hello", "--good", "kale"], SHIPPED),
        (["compare"], SHIPPED),
        (["play"], f"shop shop.toml, voice voice.toml, {SHIPPED}, strategy my_strategy:Mine"),
        (["play", "--voice", "pirate"], f"shop shop.toml, {SHIPPED}, strategy my_strategy:Mine"),
        (["arena", *ONE_ROUND], f"shop shop.toml, voice voice.toml, {SHIPPED}, strategy my_strategy:Mine"),
        (
            ["arena", *ONE_ROUND, "--seller", "my_strategy:Mine"],
            f"shop shop.toml, voice voice.toml, {SHIPPED}",
        ),
        (["arena", *ONE_ROUND, "--seller", "sample"], f"shop shop.toml, {SHIPPED}"),
    ],
    ids=lambda value: " ".join(map(str, value)) if isinstance(value, list) else "",
)
def test_a_command_says_in_one_line_what_it_takes_from_the_folder(teashop, arguments, parts):
    assert run(*arguments).stderr == f"Using agent.toml: {parts}\n"


def test_the_folders_parts_play_and_a_flag_wins(teashop):
    turn = {"buyer": "2 tins of matcha", "goods": {"matcha": 2}, "says": ["For you, friend|Just what I'd"]}
    write(Path("dialogues.jsonl"), json.dumps({"turns": [turn]}))
    check = ("evaluate", "dialogues.jsonl", "--fail-under", 100)
    assert (command(*check).exit_code, command(*check, "--voice", "pirate").exit_code) == (0, 1)


def test_parse_reads_in_the_folders_shop(teashop):
    bid = json.loads(run("parse", "--json", "2 tins of matcha for 300").stdout)["bid"]
    assert (bid["quantity"], bid["price"]) == ({"matcha": 2}, {"value": 300, "unit": "SEK"})
    assert "matcha 2, teapot 2" in run("parse", "--after", "1 ceremony $900", "add 1 teapot").stdout


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (
            'version = 1\nvoices = "pirate"',
            "agent.toml, line 2: voices: no such setting; did you mean voice?",
        ),
        ("version = 2", "reads version 1 only"),
        ("model = true", 'such as "model"'),
        ('model = ""', 'such as "model"'),
        (r'shop = "shops\tea.toml"', "write the path with /"),
        ('shop = "gone.toml"', "gone.toml: no such file"),
        ("shop = shop.toml", "line 1: not valid TOML"),
    ],
)
def test_a_mistake_in_the_file_is_named(content, cause):
    write(Path("agent.toml"), content)
    result = command("parse", "hello")
    assert (result.exit_code, cause in result.stderr) == (2, True), result.stderr


def test_a_bare_train_builds_the_model_that_commands_then_use(library):
    result = run("parse", "renew my book")
    assert (result.stderr, "renew 1.00" in result.stdout) == ("Using agent.toml: model model\n", True)


def test_a_source_that_is_new_edited_or_gone_is_newer_until_the_next_training(library):
    skill = Path("examples/library.json")
    skill.write_bytes(skill.read_bytes().replace(b"\n", b"\r\n"))
    os.utime(skill, (4e9, 4e9))
    write(Path("examples/.library.json.swp"), "an editor's")
    assert "newer" not in news()
    for change in (
        lambda path: write(path, "hello there"),
        lambda path: write(path, "good morning"),
        Path.unlink,
    ):
        change(Path("examples/greet.txt"))
        assert "the sources are newer than the model (examples/greet.txt)" in news()
        run("train", "--out", "elsewhere")
        assert "newer" in news()
        run("train")
        assert "newer" not in news()


def test_a_model_built_from_other_files_lacks_the_folders_sources(library):
    run("train", "--from", write(Path("other.json"), SKILL))
    assert "newer than the model (examples/library.json)" in news()
    run("train", "--from", ".")
    assert "newer" not in news()


def test_what_else_gathers_in_the_folder_is_not_trained_on(library):
    for name in ("appSettings.json", "round.jsonl", "results/arena.csv", "notes.txt", "venv/lib/any.json"):
        write(Path(name), "{")
    assert "newer" not in news()
    assert "Passing over round.jsonl. To train" in run("train").stderr
    assert json.loads(Path("model/meta.json").read_bytes())["intents"] == [
        "find_book",
        "opening_hours",
        "renew",
    ]


def test_the_folder_can_still_be_named_as_sources(teashop):
    write(Path("appSettings.json"), {"name": "Astrid"})
    assert gather([Path()]).left_out == []


@pytest.mark.parametrize("settings", [None, "version = 1"])
def test_train_needs_to_know_where_the_model_goes(settings):
    if settings:
        write(Path("agent.toml"), settings)
    result = command("train")
    assert (result.exit_code, "--out DIR" in result.stderr) == (2, True)


@pytest.mark.slow
def test_the_report_is_about_the_users_goods_and_examples(teashop):
    asked = [
        "is the matcha organic",
        "was your matcha sprayed",
        "any pesticides?",
        "organic or not",
        "is it eco",
    ]
    write(Path("examples/AskOrganic.txt"), "\n".join(asked))
    report = run("train").stdout
    assert "Your goods: matcha, teapot" in report and "of 5 distinct examples" in report
    assert [word for word in ("egg", "Celia", "RejectOffer ", "contradict") if word in report] == []
    assert "AskOrganic 1.00" in run("parse", "is the teapot organic").stdout


def test_the_version_is_printed():
    assert CliRunner().invoke(build_app(["init"]), ["--version"]).output.split() == [
        "humaine-agent",
        version("humaine-agent"),
    ]


def test_the_pages_corrections_are_among_the_folders_sources(teashop):
    settings = equipped(Settings(), print)
    write(settings.examples, '{"text": "the usual", "types": ["Information"]}')
    assert settings.examples.name in map(str, source_paths())
    assert Tuition(Reader.load(), CorrectionsFile(settings.examples), settings.train_command).view()[
        "train"
    ] == {
        "command": "humaine-agent train",
        "newModel": None,
    }
