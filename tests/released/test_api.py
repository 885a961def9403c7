import json
import re
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest

import exchange
from tests.released.signatures import breaks, describe

PINNED = json.loads(Path(__file__).with_name("signatures.json").read_bytes())
PAGE = (Path(__file__).parents[2] / "docs" / "api.md").read_text(encoding="utf-8")


def documented():
    rows = re.findall(r"^\| `([\w.]+)` \| (.+?) \|", PAGE, re.MULTILINE)
    return {
        f"{module}:{name}"
        for module, names in rows
        for name in (exchange.__all__ if module == "exchange" else re.findall(r"`(\w+)`", names))
    }


def find(path):
    module, name = path.split(":")
    return getattr(import_module(module), name)


def test_programs_written_against_the_release_keep_working():
    assert [
        f"{path}: {why}" for path, old in PINNED.items() for why in breaks(old, describe(find(path)))
    ] == []


def test_the_page_lists_every_released_name_and_none_that_is_missing():
    assert documented() >= PINNED.keys()
    assert [path for path in documented() if find(path) is None] == []


def test_spacy_finds_the_registered_names_with_no_import_of_ours(tmp_path):
    factories = ["humaine_terms", "humaine_amounts", "intent_classifier", "sentence_encoder"]
    script = (
        "import spacy; nlp = spacy.blank('en'); spacy.registry.tokenizers.get('humaine.Tokenizer.v1');"
        f"print([name for name in {factories} if not nlp.has_factory(name)])"
    )
    assert subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True).strip() == "[]"


@pytest.mark.parametrize(
    ("later", "compatible"),
    [
        (lambda a, b=1, *, c=2: 0, True),
        (lambda a, b=1, d=3, *, e=4, c=2: 0, True),
        (lambda a=0, b=1, c=2: 0, True),
        (lambda a, *, c=2: 0, False),
        (lambda a, b=1: 0, False),
        (lambda z, b=1, *, c=2: 0, False),
        (lambda a, d=3, b=1, *, c=2: 0, False),
        (lambda a, b, *, c=2: 0, False),
        (lambda a, *, b=1, c=2: 0, False),
        (lambda a, b=1, *, c=2, d: 0, False),
    ],
)
def test_only_additions_with_defaults_pass(later, compatible):
    assert (not list(breaks(describe(lambda a, b=1, *, c=2: 0), describe(later)))) is compatible


def test_a_lost_member_and_a_grown_protocol_are_caught():
    protocol = PINNED["agent.seller.strategy:Strategy"]
    assert list(breaks(protocol, {"members": {"ask": {}}})) == ["quote: removed", "ask: added to a protocol"]
