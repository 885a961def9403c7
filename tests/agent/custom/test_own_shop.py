import os
import re
import shlex
from pathlib import Path

import pytest

from agent.bakery import BAKERY
from agent.custom.voices import load_voice
from agent.seller.wording import WORDINGS
from tests.agent.market.shopfront import command

PAGE = Path(__file__).parents[3] / "docs" / "your-own-shop.md"


pytestmark = pytest.mark.usefixtures("empty_folder")


def run(line, typed=""):
    result = command(*shlex.split(line)[1:], typed=typed)
    assert result.exit_code == 0, result.output
    return result.output


@pytest.mark.slow
def test_the_page_builds_a_shop_from_nothing_to_a_round():
    typed, output = "Astrid, 2 tins of matcha and a teapot\n/accept astrid\ny\n", ""
    for prose, kind, block in re.findall(r"(.*?)```(\w+)\n(.*?)```", PAGE.read_text(encoding="utf-8"), re.S):
        if kind != "sh":
            Path(re.search(r"(?:Replace|Write) `(.*?)`", prose)[1]).write_text(block, encoding="utf-8")
        for line in block.splitlines() if kind == "sh" else ():
            if line.startswith("cd "):
                os.chdir(line[3:])
            else:
                output = run(line, typed)
    assert re.search("Astrid: (The kettle is on|Let the thought steep)", output)
    assert "Bought 2 tins of matcha and 1 teapot" in output
    assert re.search(r"Your score: [12],\d{3}\.\d\d SEK", output)


def test_what_init_writes_passes_its_own_test(reader):
    advice = run("humaine-agent init mine")
    os.chdir("mine")
    assert "(3 of 3" in run(re.search("humaine-agent evaluate.*", advice)[0])
    voice = Path("voice.toml")
    voice.write_text(re.sub(r"(?m)^# (?=\w+ = \[)", "", voice.read_text(encoding="utf-8")), encoding="utf-8")
    assert load_voice("voice.toml", BAKERY, reader).lines.keys() == WORDINGS.keys()
