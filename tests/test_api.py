import re
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import exchange

PAGE = (Path(__file__).parents[1] / "docs" / "api.md").read_text(encoding="utf-8")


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


def test_every_name_on_the_page_is_there():
    assert len(documented()) > 70
    assert [path for path in documented() if find(path) is None] == []


def test_spacy_finds_the_registered_names_with_no_import_of_ours(tmp_path):
    factories = ["humaine_terms", "humaine_amounts", "intent_classifier", "sentence_encoder"]
    script = (
        "import spacy; nlp = spacy.blank('en'); spacy.registry.tokenizers.get('humaine.Tokenizer.v1');"
        f"print([name for name in {factories} if not nlp.has_factory(name)])"
    )
    assert subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True).strip() == "[]"
