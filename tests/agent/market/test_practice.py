import json
from dataclasses import replace
from decimal import Decimal
from io import StringIO
from random import Random

import pytest
from rich.console import Console
from typer.testing import CliRunner

from agent.bakery import BAKERY
from agent.cli import build_app
from agent.market.practice import views
from agent.market.practice.errors import PracticeError
from agent.market.practice.recording import ClosedRound, Recording
from agent.market.practice.round import MAX_MESSAGES, PracticeRound, Settings, acceptance
from agent.market.practice.sellers import RIVALS, Steady, open_offer
from agent.market.practice.terminal import Terminal
from agent.market.rivals import FixedMarkupSeller
from agent.seller.platform import LAPSED
from agent.seller.strategy import Situation
from tests.agent.market.puppets import accept, bundle, offer, puppet_market

CAKE = "2 eggs, 2 cups of flour, 1 cup of milk and 1 cup of sugar"
THREE_CAKES = "6 eggs, 6 cups of flour, 3 cups of milk and 3 cups of sugar"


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
    return PracticeRound(reader, Settings(60, "fixed", 3), clock=clock, shop=BAKERY)


@pytest.fixture
def eager_watson(monkeypatch):
    """In our seller's practice seat, one that takes an open bid at once, as ours does not."""

    class Eager(FixedMarkupSeller):
        reading = buyers_bid = None

        def __init__(self, tape, name, stock, **options):
            super().__init__(name, stock)

    monkeypatch.setattr("agent.market.practice.round.TapedSeller", Eager)


def say(practice, clock, text):
    practice.say(text)
    clock.sleep(4)
    practice.catch_up()


@pytest.mark.parametrize("rival", RIVALS)
@pytest.mark.parametrize("seller", ["Watson", "Celia"])
def test_the_accept_button_buys_from_every_seller(reader, clock, rival, seller):
    practice = PracticeRound(reader, Settings(60, rival, 3), clock=clock, shop=BAKERY)
    say(practice, clock, f"{seller}, how much for {CAKE}?")
    offer = practice.offers[seller]
    say(practice, clock, acceptance(seller, offer, practice.shop))
    practice.confirm(practice.confirmations[0].number, agreed=True)
    assert practice.referee.ledger.budget == 50 - offer.price
    assert practice.bake.value == practice.setup.tastes["cake"].worth
    assert seller not in practice.offers


CHATTER = [
    "how much for 3 eggs?", "I need 2 cups of milk", "I want to bake a cake", "how about $2?",
    "too expensive", "no thanks", "I accept", "I'll give you $9 for 3 eggs", "2.5 eggs for 3 euros",
    "add 1 cup of sugar", "hello",
]  # fmt: skip


@pytest.mark.parametrize("rival", RIVALS)
def test_whatever_was_said_an_offer_on_show_can_be_taken(reader, clock, rival):
    taken = 0
    for seed in range(25):
        rng = Random(seed)
        practice = PracticeRound(reader, Settings(1800, rival, seed), clock=clock, shop=BAKERY)
        for _ in range(rng.randint(1, 5)):
            say(practice, clock, rng.choice(["", "Watson, ", "Celia, "]) + rng.choice(CHATTER))
            for held in practice.confirmations[:1]:
                practice.confirm(held.number, agreed=rng.random() < 0.5)
            clock.sleep(rng.choice([4, 4, 4, 310]))
            practice.catch_up()
        if offers := practice.offers:
            seller = rng.choice(list(offers))
            say(practice, clock, acceptance(seller, offers[seller], practice.shop))
            deals = [(held.seller, held.bid.quantity, held.bid.price) for held in practice.confirmations]
            assert deals == [(seller, offers[seller].quantity, offers[seller].price)], views.transcript(
                practice
            )
            taken += 1
    assert taken >= 8


def test_the_default_rival_quotes_for_a_cake_whatever_the_costs(reader, clock):
    for seed in range(30):
        practice = PracticeRound(reader, Settings(seed=seed), clock=clock, shop=BAKERY)
        say(practice, clock, "I'd like to bake a cake. What would the ingredients cost me?")
        assert list(practice.offers) == ["Watson", "Celia"]


def test_an_offer_that_expires_in_silence_is_news(reader, clock):
    practice = PracticeRound(reader, Settings(600, seed=3), clock=clock, shop=BAKERY)
    say(practice, clock, "Celia, how much for 3 eggs?")
    revision = practice.revision
    assert "Celia" in practice.offers
    clock.sleep(310)
    practice.catch_up()
    assert (practice.offers, practice.revision) == ({}, revision + 1)


def test_a_seller_that_cannot_be_asked_stands_by_its_last_bid(reader):
    referee, watson, _ = puppet_market(reader)
    for bid, expected in [(offer(2, egg=1), offer(2, egg=1)), (accept(2, egg=1), None)]:
        referee.say("Watson, an egg")
        watson.plan(referee.now + 0.1, bid=bid)
        referee.advance(referee.now + 3)
        for number in list(referee.confirmations):
            referee.confirm(number, agreed=True)
        assert open_offer(watson, referee.lines, referee.now) == expected


@pytest.mark.parametrize("rival", ["sample", "fixed", "undercutter"])
def test_two_acceptances_are_shown_together_and_one_is_bought(eager_watson, reader, clock, rival):
    practice = PracticeRound(reader, Settings(60, rival, 3), clock=clock, shop=BAKERY)
    practice.say("I'll give you $9 for 2 eggs")
    while not practice.confirmations:
        assert not practice.referee.ended
        clock.sleep(0.02)
        practice.catch_up()
    watson, celia = practice.confirmations
    practice.confirm(celia.number, agreed=True)
    with pytest.raises(PracticeError, match="not waiting"):
        practice.confirm(watson.number, agreed=True)
    assert [(sale.seller, sale.price) for sale in practice.referee.ledger.sales] == [("Celia", 9)]


@pytest.mark.parametrize(
    ("wait", "note"), [(60, "No sale: time ran out."), (1, "No sale: you ended the round.")]
)
def test_a_deal_left_open_is_in_the_chat_and_the_transcript(practice, clock, wait, note):
    say(practice, clock, "Celia, I'll give you $9 for 2 eggs")
    clock.sleep(wait)
    practice.end()
    assert views.state(practice)["lines"][-1]["note"] == note
    last = json.loads(views.transcript(practice).splitlines()[-1])
    assert (last["bid"]["type"], last["sale"], last["refusal"]) == ("Accept", False, LAPSED)


def test_the_rows_of_the_best_bake_add_up_to_the_score(reader):
    pantry = bundle(egg=6, flour=8, milk=7, sugar=2, chocolate=9, vanilla=3, blueberry=2)
    for seed in range(60):
        practice = PracticeRound(reader, Settings(60, "fixed", seed), shop=BAKERY)
        practice.referee.ledger.book("Celia", pantry, Decimal(1))
        rows = views.results(practice)["baked"]
        assert sum(Decimal(str(row["value"])) for row in rows) == practice.bake.value
        for row, topping in zip(reversed(rows), reversed(practice.bake.toppings), strict=False):
            assert row["value"] == pytest.approx(topping.value, abs=0.0101)


@pytest.mark.parametrize(
    ("said", "price"),
    [
        ({}, 28),
        ({"rival_price": 20}, 19),
        ({"rival_price": 10}, 15),
        ({"own_price": 24, "rival_price": 16}, 24),
        ({"own_price": 24, "buyer_price": 18}, 22),
        ({"own_price": 24, "buyer_price": 1}, 21),
        ({"own_price": 24, "buyer_price": 23}, 23),
        ({"own_price": 20, "pushed_back": True}, 19),
        ({"own_price": 15, "pushed_back": True}, 15),
        ({"own_price": 15, "buyer_price": 14.9}, 15),
    ],
)
def test_the_steady_rivals_prices(said, price):
    assert Steady().quote(Situation({}, cost=10, **said)).price == pytest.approx(price)


def test_costs_are_hidden_until_time_runs_out(practice, clock):
    say(practice, clock, f"How much for {CAKE}?")
    assert not {'"costs"', '"profit"'} & set(json.dumps(views.state(practice)).replace(":", " ").split())
    clock.sleep(60)
    with pytest.raises(PracticeError, match="over"):
        practice.say("Hello?")
    watson = views.state(practice)["results"]["sellers"][0]
    assert Decimal(str(watson["costs"]["egg"])) == practice.setup.stocks["Watson"].costs["egg"]


@pytest.mark.parametrize(
    ("lines", "plotted"),
    [
        (["Celia, how much for 10 eggs?", "Celia, how about $1?"], [(1, "10 eggs")]),
        (["Watson, 3 cakes for $18"], [(18, THREE_CAKES)]),
        (["Watson, 10 eggs", "Watson, 30 cents each"], [(3, "10 eggs")]),
        (["Watson, 4 eggs for €20"], []),
        (["Watson, 4 eggs for $1", "Watson, 9 eggs", "Watson, 4 eggs for $1"], [(1, "4 eggs")] * 2),
    ],
)
def test_the_chart_has_the_buyers_bids_as_the_seller_understood_them(reader, practice, clock, lines, plotted):
    recording = Recording("id", practice, lambda *_: None).begin()
    for line in lines:
        say(practice, clock, line)
    practice.end()
    version_1 = replace(recording.entry, bids=None, version=1)
    for each in (practice, ClosedRound(reader, recording.entry), ClosedRound(reader, version_1)):
        points = [point for point in views.results(each)["prices"] if point["speaker"] == "Human"]
        assert [(point["price"], point["goods"]) for point in points] == plotted


def test_pieces_cover_the_text_even_after_an_emoji(practice):
    practice.say("🥚🥚 Watson, 3 eggs for $2")
    pieces = views.line_view(practice.referee.lines[0], practice.shop)["pieces"]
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


def test_the_terminal_offers_a_choice_and_tells_of_a_deal_left_open(
    eager_watson, practice, clock, monkeypatch
):
    typed = ["I'll give you $9 for 2 eggs", "y", "celia", "Celia, I'll give you $8 for 1 egg"]
    monkeypatch.setattr("sys.stdin", StringIO("\n".join(typed)))
    console = Console(file=StringIO(), width=200)
    Terminal(practice, console, clock.sleep).play()
    for expected in [
        "Both accepted: choose one",
        "answer watson, celia or n",
        "No sale: you ended the round",
    ]:
        assert expected in console.file.getvalue()
    assert [sale.seller for sale in practice.referee.ledger.sales] == ["Celia"]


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
