import json

import pytest

from agent.market.game import draw_setup
from agent.market.practice import dialogue
from agent.market.practice.dialogue import as_dialogue
from agent.market.practice.round import PracticeRound, Settings, acceptance
from agent.market.turns import DECLINED
from tests.agent.market.shopfront import command
from tests.agent.market.test_practice import Clock, say
from training import dialogues


class FourDollars:
    def quote(self, situation):
        return 4


def turns(practice):
    return json.loads(as_dialogue(practice))["turns"]


def shopping_trip(reader, seed):
    clock = Clock()
    practice = PracticeRound(reader, Settings(600, "fixed", seed), clock=clock, polite=True)
    for agreed in (False, True):
        say(practice, clock, "@watson: how much for 4 eggs and 2 cups of milk?")
        say(practice, clock, acceptance("Watson", practice.offers["Watson"]))
        practice.confirm(practice.confirmation.number, agreed=agreed)
        clock.sleep(1)
    say(practice, clock, "Celia, hello")
    practice.say("thanks")
    return practice


def test_each_line_becomes_a_turn(reader):
    practice, goods = shopping_trip(reader, 1), {"egg": 4, "milk": 2}
    asked = {"buyer": "how much for 4 eggs and 2 cups of milk?", "to": "seller", "bid": ["SellOffer"]}
    taken = {"buyer": "I accept your offer of 4 eggs and 2 cups of milk for ${price}.", "to": "seller"}
    taken |= {"bid": ["Accept"], "goods": goods}
    (celia,) = (line.message.text for line in practice.referee.lines if line.message.speaker == "Celia")
    assert turns(practice) == [
        asked | {"goods": goods},
        taken | {"refused": DECLINED},
        asked | {"goods": goods},
        taken,
        {"buyer": "Celia, hello", "to": "rival", "bid": ["None"]},
        {"rival": celia},
        {"buyer": "thanks", "to": "all"},
    ]


@pytest.mark.parametrize(
    ("typed", "saved"),
    [
        ("4 eggs for $4, yes", "4 eggs for ${price}, yes"),
        ("4.00 is fine", "{price} is fine"),
        ("4 dollars for 4 eggs?", "{price} dollars for 4 eggs?"),
        ("add 4 cups of milk", "add 4 cups of milk"),
        ("$14 or $4.50 or $4,000", "$14 or $4.50 or $4,000"),
    ],
)
def test_only_the_quoted_price_becomes_the_placeholder(reader, typed, saved):
    clock = Clock()
    practice = PracticeRound(reader, Settings(60, "steady", 1), clock=clock, strategy=FourDollars)
    say(practice, clock, "Watson, 4 eggs please")
    assert practice.offers["Watson"].price == 4
    say(practice, clock, f"Watson, {typed}")
    assert turns(practice)[1]["buyer"] == saved


def test_play_adds_a_line_to_a_file_whose_last_has_no_end(tmp_path):
    path = tmp_path / "dialogues.jsonl"
    path.write_text('{"turns": [{"buyer": "hello"}]}')
    for typed in ("Watson, 2 eggs please\n", ""):
        command("play", "--dialogue", path, typed=typed)
    saved = [json.loads(line)["turns"][0]["buyer"] for line in path.read_text().splitlines()]
    assert saved == ["hello", "2 eggs please"]


@pytest.mark.parametrize("seed", range(3))
def test_a_saved_round_passes_evaluate_and_fails_once_its_basket_is_changed(reader, seed, tmp_path):
    path, saved = tmp_path / "dialogues.jsonl", as_dialogue(shopping_trip(reader, seed))
    for text, status in ((saved, 0), (saved.replace('"egg": 4', '"egg": 5'), 1)):
        path.write_text(text, "utf-8")
        assert command("evaluate", path, "--fail-under", 1).exit_code == status


def test_a_saved_sale_that_hung_on_the_rounds_costs_passes_only_with_them(reader, tmp_path):
    seed = min(range(50), key=lambda seed: draw_setup(seed).stocks["Watson"].costs["flour"])
    clock = Clock()
    practice = PracticeRound(reader, Settings(600, "fixed", seed), clock=clock, polite=True)
    say(practice, clock, "Watson, 4 cups of flour please")
    say(practice, clock, f"Watson, I'll pay ${practice.offers['Watson'].price + 1} for 4 cups of flour")
    practice.confirm(practice.confirmation.number, agreed=True)
    clock.sleep(1)
    saved = json.loads(as_dialogue(practice))
    saved["turns"][0]["price"] = str(practice.referee.lines[1].bid.price)
    path = tmp_path / "dialogues.jsonl"
    for costs, status in ((saved["costs"], 0), ({}, 1)):
        path.write_text(json.dumps(saved | {"costs": costs}), "utf-8")
        assert command("evaluate", path, "--fail-under", 1).exit_code == status


def test_a_saved_round_is_never_longer_than_a_dialogue_may_be():
    assert dialogue.MAX_TURNS == dialogues.MAX_TURNS
