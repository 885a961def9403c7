"""The manual's Python examples run, and its links lead somewhere."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
PAGES = {
    page: page.read_text(encoding="utf-8")
    for pattern in ("*.md", "docs/*.md", "training/*/README.md")
    for page in sorted(ROOT.glob(pattern))
}
EXAMPLE = re.compile(r"```python\n(.*?)```", re.DOTALL)
PRINTED = re.compile(r"print\(.*\)\s+# (.*)")


def prose(page):
    return re.sub(r"```.*?```", "", PAGES[page], flags=re.DOTALL)


def anchors(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.+)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def leads_somewhere(page, link):
    path, _, anchor = link.partition("#")
    target = (page.parent / path).resolve() if path else page
    return target.exists() and (not anchor or anchor in anchors(target))


@pytest.mark.parametrize(
    "page", [page for page, text in PAGES.items() if EXAMPLE.search(text)], ids=lambda page: page.name
)
def test_the_examples_print_what_their_comments_say(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    code = "\n".join(EXAMPLE.findall(PAGES[page]))
    exec(code, {"__name__": __name__})
    assert capsys.readouterr().out.splitlines() == PRINTED.findall(code)


def test_every_relative_link_and_anchor_exists():
    links = [(page, link) for page in PAGES for link in re.findall(r"\]\((?!https?:)(.+?)\)", prose(page))]
    assert len(links) > 100
    assert [(page.name, link) for page, link in links if not leads_somewhere(page, link)] == []
