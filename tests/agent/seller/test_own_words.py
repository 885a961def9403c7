"""What a strategy says for itself: a `say` line beside its offer, and its answers."""

import time

import pytest

from agent.seller.strategy import Quote
from agent.seller.voice_lines import VoiceLines
from agent.server.timed_strategy import TimedStrategy
from tests.agent.seller.shop import Shop


class Talking:
    def __init__(self, say="", answer=None):
        self.say, self.line = say, answer

    def quote(self, situation):
        return Quote(7, say=self.say)

    def answer(self, topic, situation):
        return self.line(topic, situation) if callable(self.line) else self.line


@pytest.mark.parametrize(
    ("say", "is_said"),
    [
        ("That includes your 5% discount.", True),
        ("We close at 6.", True),
        ("Or I can do 2 eggs for $1.", False),
        ("I can do it for five dollars.", False),
        ("word " * 26, False),
        ("bell\a", False),
        (5, False),
    ],
)
def test_a_line_is_said_unless_it_could_be_heard_as_terms_and_the_price_stands_either_way(
    reader, say, is_said
):
    reply = Shop(reader, strategy=Talking(say)).ask("4 eggs")
    assert (reply.bid.price, reply.text.endswith(str(say).strip())) == (7, is_said), reply.text


def test_an_answer_is_worked_out_from_the_situation_and_stands_alone(reader):
    def answer(topic, situation):
        return f"You have earned {situation.purchases.get('egg', 0)} stamps." if topic == "specials" else None

    shop = Shop(reader, strategy=Talking(answer=answer), voice=VoiceLines(replies={"specials": ("None.",)}))
    shop.ask("4 eggs"), shop.ask("deal")
    assert shop.ask("any specials today? And do you deliver?").text == "You have earned 4 stamps."
    assert "minutes" in shop.ask("how much time is left?").text


@pytest.mark.parametrize("answer", [None, "I can deliver for $5.", 5, lambda *_: 1 / 0])
def test_with_no_usable_answer_the_voices_is_given(reader, answer):
    shop = Shop(
        reader, strategy=Talking(answer=answer), voice=VoiceLines(replies={"delivery": ("On foot.",)})
    )
    assert shop.ask("do you deliver?").text == "On foot."


def test_an_answer_is_under_the_strategys_deadline(reader, monkeypatch):
    def dawdle(*_):
        while True:
            time.sleep(0.01)

    monkeypatch.setattr("agent.server.timed_strategy.SECONDS_PER_REPLY", 0.2)
    shop = Shop(reader, strategy=TimedStrategy(lambda: Talking(answer=dawdle)))
    assert "minutes" in shop.ask("how much time is left?").text
