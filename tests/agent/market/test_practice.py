import json
from decimal import Decimal
from io import StringIO

import pytest
from rich.console import Console
from typer.testing import CliRunner

from agent.cli import build_app
from agent.market.practice import views
from agent.market.practice.errors import PracticeError
from agent.market.practice.round import MAX_MESSAGES, PracticeRound, Settings, acceptance
from agent.market.practice.terminal import Terminal

CAKE = "2 eggs, 2 cups of flour, 1 cup of milk and 1 cup of sugar"


class Clock:
    now = 1000.0

    def __call__(self):
        return self.now

    def sleep(self, seconds):
        self.now += seconds


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def practice(reader, clock):
    return PracticeRound(reader, Settings(60, "fixed", 3), clock=clock)


def say(practice, clock, text):
    practice.say(text)
    clock.sleep(4)
    practice.catch_up()


@pytest.mark.parametrize("rival", ["sample", "fixed", "undercutter", "ours"])
@pytest.mark.parametrize("seller", ["Watson", "Celia"])
def test_the_accept_button_buys_from_every_seller(reader, clock, rival, seller):
    practice = PracticeRound(reader, Settings(60, rival, 3), clock=clock)
    say(practice, clock, f"{seller}, how much for {CAKE}?")
    offer = practice.offers[seller]
    say(practice, clock, acceptance(seller, offer))
    practice.confirm(practice.confirmation.number, agreed=True)
    assert practice.referee.ledger.budget == 50 - offer.price
    assert practice.bake.value == practice.setup.tastes["cake"].worth
    assert seller not in practice.offers


def test_costs_are_hidden_until_time_runs_out(practice, clock):
    say(practice, clock, f"How much for {CAKE}?")
    assert not {'"costs"', '"profit"'} & set(json.dumps(views.state(practice)).replace(":", " ").split())
    clock.sleep(60)
    with pytest.raises(PracticeError, match="over"):
        practice.say("Hello?")
    watson = views.state(practice)["results"]["sellers"][0]
    assert Decimal(str(watson["costs"]["egg"])) == practice.setup.stocks["Watson"].costs["egg"]


def test_the_chart_ties_a_bare_price_to_the_goods_on_the_table(practice, clock):
    say(practice, clock, "Celia, how much for 10 eggs?")
    say(practice, clock, "Celia, how about $1?")
    [point] = [point for point in views.results(practice)["prices"] if point["speaker"] == "Human"]
    assert (point["price"], point["goods"]) == (1, "10 eggs")


def test_pieces_cover_the_text_even_after_an_emoji(practice):
    practice.say("🥚🥚 Watson, 3 eggs for $2")
    pieces = views.line_view(practice.referee.lines[0])["pieces"]
    assert "".join(piece["text"] for piece in pieces) == "🥚🥚 Watson, 3 eggs for $2"
    assert [piece["text"] for piece in pieces if "entity" in piece] == ["Watson", "3", "eggs", "$2"]


def test_control_codes_never_reach_the_transcript(practice):
    practice.say(" hi\x1b[2J\n\ud800there\u2028")
    assert json.loads(views.transcript(practice))["text"] == "hi [2J there"


def test_a_round_holds_a_limited_number_of_messages(practice):
    for _ in range(MAX_MESSAGES):
        practice.say("hi")
    with pytest.raises(PracticeError, match="at most"):
        practice.say("hi")


def test_a_round_in_the_terminal(practice, clock, monkeypatch):
    typed = [f"Celia, how much for {CAKE}? [bold]", "/why", "/offers", "/accept celia", "maybe", "y"]
    monkeypatch.setattr("sys.stdin", StringIO("\n".join([*typed, "/pantry", "/nope", "/accept bob", "/end"])))
    console = Console(file=StringIO(), width=200)
    Terminal(practice, console, clock.sleep).play()
    shown = console.file.getvalue()
    for expected in [
        f"Celia: I can offer you {CAKE}",
        "sugar? [bold]",
        f"Read as: BuyRequest; {CAKE}",
        "Reason: It always asks the same markup.",
        "Please answer y or n.",
        f"Bought {CAKE}",
        f"Pantry: {CAKE}",
        "no such command",
        "Offers to accept:",
        f"Your score: ${practice.setup.tastes['cake'].worth}",
        f"${practice.referee.ledger.profit('Celia')}",
    ]:
        assert expected in shown


def play(*arguments, typed=""):
    return CliRunner().invoke(build_app(["play"]), ["play", *arguments], input=typed)


def test_play_ends_with_its_input_and_saves_a_transcript(tmp_path):
    result = play(
        "--seed", "1", "--transcript", str(tmp_path / "round.jsonl"), typed="Watson, 2 eggs please\n"
    )
    assert "Round over" in result.stdout
    lines = [json.loads(line) for line in (tmp_path / "round.jsonl").read_text("utf-8").splitlines()]
    assert [line["speaker"] for line in lines] == ["Human", "Watson"]
    assert lines[1]["bid"]["quantity"] == {"egg": 2}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--rival", "bob"], "must be one of"),
        (["--duration", "5"], "from 10 to 1800"),
        (["--seed", "-1"], "whole number"),
        (["--transcript", "."], "cannot write"),
    ],
)
def test_play_names_a_bad_option(arguments, cause):
    result = play(*arguments)
    assert result.exit_code == 2
    assert cause in result.stderr
