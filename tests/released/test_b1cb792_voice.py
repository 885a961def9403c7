from pathlib import Path

from agent.bakery import BAKERY
from agent.custom.voices import load_voice
from tests.agent.seller.shop import Shop

FULL = Path(__file__).with_name("b1cb792") / "full-voice.toml"


def test_a_voice_with_every_line_of_the_release_still_speaks(reader):
    voice = load_voice(str(FULL), BAKERY, reader)
    shop = Shop(reader, voice=voice)
    turns = {"6 eggs and 2 cups of flour": "quote", "take off 2 eggs": "revised", "too dear": "concede"}
    for text, key in turns.items():
        assert shop.ask(text).text.startswith(tuple(each.partition("{")[0] for each in voice.lines[key]))
