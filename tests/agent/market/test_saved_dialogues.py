import json
from functools import partial
from pathlib import Path
from random import Random

import pytest

from agent.bakery import BAKERY
from agent.custom.shops import load_shop
from agent.market.game import draw_setup
from agent.market.practice import dialogue
from agent.market.practice.dialogue import as_dialogue
from agent.market.practice.recording import ClosedRound, Recording, reopen
from agent.market.practice.round import PracticeRound, Settings, acceptance
from agent.market.practice.sellers import RIVALS
from agent.rehearsal.scoring import rehearse
from agent.seller.platform import DECLINED
from nlu.model import DEFAULT_MODEL
from nlu.reader import Reader
from tests.agent.market.shopfront import Buyer, command, serving
from tests.agent.market.test_practice import Clock, say
from tests.effort import scaled
from tests.training.samples import write
from training.build import correct_model
from training.cases import Case
from training.corrections import material_of
from training.dialogues import read_dialogues
from training.teaching import CorrectedReader

TEA = Path(__file__).with_name("tea.toml")
LINES = [
    *("3 ounces of chocolate please", "4 eggs and 2 cups of flour", "enough for 9 cakes", "add 2 eggs"),
    *("how about $1.50?", "$3", "I'll pay $6", "too expensive", "can you beat that?", "deal", "4", "thanks"),
]


class FourDollars:
    def quote(self, situation):
        return 4


def turns(practice):
    return json.loads(as_dialogue(practice))["turns"]


def replayed(reader, practice, folder):
    path = folder / "dialogues.jsonl"
    path.write_text(as_dialogue(practice), "utf-8")
    (performance,) = rehearse(reader, {path: read_dialogues(path)}, shop=BAKERY).performances
    return performance


def evaluated(folder, saved, *flags):
    path = folder / "dialogues.jsonl"
    path.write_text(saved, "utf-8")
    return command("evaluate", path, "--fail-under", 1, *flags)


def haggled(reader, rival, seed):
    """By a buyer who interrupts, dawdles, leaves deals waiting, and saves at any moment."""
    clock, chance = Clock(), Random(f"{rival} {seed}")
    settings = Settings(chance.choice([60, 300, 1800]), rival, seed)
    practice = PracticeRound(reader, settings, clock=clock, polite=chance.random() < 0.2, shop=BAKERY)
    say(practice, clock, LINES[seed % 2])
    for _ in range(8):
        if practice.referee.ended:
            break
        if practice.confirmations and chance.random() < 0.7:
            practice.confirm(practice.confirmations[0].number, agreed=chance.random() < 0.7)
        elif practice.offers and chance.random() < 0.3:
            practice.say(acceptance(*chance.choice(sorted(practice.offers.items())), practice.shop))
        else:
            practice.say(chance.choice(["", "Watson, ", "Celia, "]) + chance.choice(LINES))
        clock.sleep(chance.choice([0.05, 1.5, 3, 6, settings.duration / 3]) * chance.random())
        practice.catch_up()
    return practice


@pytest.mark.parametrize("seed", range(scaled(20)))
@pytest.mark.parametrize("rival", RIVALS)
def test_any_saved_round_passes_and_is_answered_in_the_very_same_words(reader, rival, seed, tmp_path):
    practice = haggled(reader, rival, seed)
    performance = replayed(reader, practice, tmp_path)
    said = [
        f"Watson: {each.reply.text}  [{each.reply.reason}]"
        for line in practice.tape.lines
        for each in line.answers
    ]
    again = [line for line in performance.transcript if line.startswith("Watson: ")]
    assert (performance.faults, again[: len(said)]) == ([], said)
    heard = {line.message.text for line in practice.referee.lines if line.message.speaker == "Watson"}
    assert heard <= {line.removeprefix("Watson: ").rpartition("  [")[0] for line in again}


def test_the_rival_who_spoke_first_does_so_again(reader, tmp_path):
    clock = Clock()
    practice = PracticeRound(reader, Settings(300, "fixed", 3), clock=clock, shop=BAKERY)
    for text in ("3 ounces of chocolate please", "Watson, how about $1.50?"):
        say(practice, clock, text)
    performance = replayed(reader, practice, tmp_path)
    speakers = [line.partition(":")[0] for line in performance.transcript]
    assert (performance.faults, speakers[:4]) == ([], ["Human", "Celia", "Watson", "Human"])


def shopping_trip(reader, seed):
    clock = Clock()
    practice = PracticeRound(reader, Settings(600, "fixed", seed), clock=clock, polite=True, shop=BAKERY)
    for agreed in (False, True):
        say(practice, clock, "@watson: how much for 4 eggs and 2 cups of milk?")
        say(practice, clock, acceptance("Watson", practice.offers["Watson"], practice.shop))
        practice.confirm(practice.confirmations[0].number, agreed=agreed)
        clock.sleep(1)
    say(practice, clock, "Celia, hello")
    practice.say("thanks")
    return practice


def test_each_line_becomes_a_turn(reader):
    practice, goods = shopping_trip(reader, 1), {"egg": 4, "milk": 2}
    asked = {"buyer": "@watson: how much for 4 eggs and 2 cups of milk?", "to": "seller"}
    taken = {
        "buyer": "Watson, I accept your offer of 4 eggs and 2 cups of milk for ${price}.",
        "to": "seller",
    }
    asked, taken = asked | {"bid": ["SellOffer"], "goods": goods}, taken | {"bid": ["Accept"], "goods": goods}
    (celia,) = (line.message.text for line in practice.referee.lines if line.message.speaker == "Celia")
    saved = turns(practice)
    assert [int(turn.pop("at")) for turn in saved] == [0, 4, 9, 13, 18, 18]
    fates = [turn.pop("fates", None) for turn in saved]
    assert [(int(each[0]["at"]), each[0].get("refused")) for each in fates[:2]] == [(0, None), (8, DECLINED)]
    hello = {"buyer": "Celia, hello", "to": "rival", "bid": ["None"]}
    assert saved == [asked, taken, asked, taken, hello, {"rival": celia}]


@pytest.mark.parametrize(
    ("typed", "saved"),
    [
        ("4 eggs for $4.00, yes", "4 eggs for ${price}, yes"),
        ("4.00 is fine", "{price} is fine"),
        ("4 dollars for 4 eggs?", "4 dollars for 4 eggs?"),
        ("add 4 cups of milk", "add 4 cups of milk"),
        ("$14.00 or $4.50 or $4.001", "$14.00 or $4.50 or $4.001"),
    ],
)
def test_only_the_quoted_price_becomes_the_placeholder(reader, typed, saved):
    clock = Clock()
    practice = PracticeRound(
        reader, Settings(60, "steady", 1), clock=clock, strategy=FourDollars, shop=BAKERY
    )
    say(practice, clock, "Watson, 4 eggs please")
    assert practice.offers["Watson"].price == 4
    say(practice, clock, f"Watson, {typed}")
    assert turns(practice)[1]["buyer"] == f"Watson, {saved}"


def test_play_adds_a_line_to_a_file_whose_last_has_no_end(tmp_path):
    path = tmp_path / "dialogues.jsonl"
    path.write_text('{"turns": [{"buyer": "hello"}]}')
    for typed in ("Watson, 2 eggs please\n", ""):
        command("play", "--dialogue", path, typed=typed)
    saved = [json.loads(line)["turns"][0]["buyer"] for line in path.read_text().splitlines()]
    assert saved == ["hello", "Watson, 2 eggs please"]


@pytest.mark.parametrize("seed", range(3))
def test_a_saved_round_passes_evaluate_and_fails_once_its_basket_is_changed(reader, seed, tmp_path):
    saved = as_dialogue(shopping_trip(reader, seed))
    assert evaluated(tmp_path, saved).exit_code == 0
    assert evaluated(tmp_path, saved.replace('"egg": 4', '"egg": 5')).exit_code == 1


def test_a_saved_sale_that_hung_on_the_rounds_costs_passes_only_with_them(reader, tmp_path):
    seed = min(range(50), key=lambda seed: draw_setup(seed, BAKERY).stocks["Watson"].costs["flour"])
    clock = Clock()
    practice = PracticeRound(reader, Settings(600, "fixed", seed), clock=clock, polite=True, shop=BAKERY)
    say(practice, clock, "Watson, 4 cups of flour please")
    say(practice, clock, f"Watson, I'll pay ${practice.offers['Watson'].price + 1} for 4 cups of flour")
    practice.confirm(practice.confirmations[0].number, agreed=True)
    clock.sleep(1)
    saved = json.loads(as_dialogue(practice))
    saved["turns"][0]["price"] = str(practice.referee.lines[1].bid.price)
    for costs, status in ((saved["costs"], 0), ({}, 1)):
        assert evaluated(tmp_path, json.dumps(saved | {"costs": costs})).exit_code == status


def test_a_long_round_is_cut_after_a_whole_turn(reader, monkeypatch):
    monkeypatch.setattr(dialogue, "MAX_TURNS", 5)
    assert len(turns(shopping_trip(reader, 1))) == 4


def test_it_says_which_shop_it_needs(reader, tmp_path):
    clock = Clock()
    practice = PracticeRound(reader, Settings(60, "fixed", 1), clock=clock, shop=load_shop(TEA))
    say(practice, clock, "2 tins of matcha")
    refused = evaluated(tmp_path, as_dialogue(practice))
    assert (refused.exit_code, "Astrid and Bo sell matcha, teapot for SEK" in refused.stderr) == (2, True)
    assert evaluated(tmp_path, as_dialogue(practice), "--shop", TEA).exit_code == 0


async def test_a_failure_names_the_model_and_the_strategy_that_it_was_saved_with(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    usual = '{"text": "the usual", "types": "BuyRequest", "quantity": {"egg": 7}}'
    correct_model(DEFAULT_MODEL, [write(tmp_path / "own.jsonl", usual)], Path("mine"))
    async with serving(Reader.load(Path("mine")), "off", strategy=FourDollars) as app:
        buyer = Buyer(app)
        await buyer.start(rival="fixed")
        await buyer.say("Watson, the usual", lambda state: state["offers"])
        saved = await (await buyer.client.get(f"{buyer.url}/dialogue")).get_data(as_text=True)
    (miss,) = json.loads(evaluated(tmp_path, saved, "--json").stdout)["dialogues"]["misses"]
    assert miss["saved_with"] == f"--model mine --strategy {__name__}:FourDollars"
    assert evaluated(tmp_path, saved, *miss["saved_with"].split()).exit_code == 0


def test_a_correction_made_in_mid_round_comes_into_force_at_the_same_turn(reader, tmp_path):
    clock, case = Clock(), Case(text="2 eggs", types="BuyRequest", quantity={"egg": 24})
    practice = PracticeRound(reader, Settings(60, "fixed", 1), clock=clock, shop=BAKERY)
    say(practice, clock, "Watson, 2 eggs")
    practice.say("Watson, 2 eggs", CorrectedReader(reader, material_of([case], tmp_path).corrections))
    clock.sleep(4)
    practice.catch_up()
    assert [turn["goods"] for turn in turns(practice) if "buyer" in turn] == [{"egg": 2}, {"egg": 24}]
    assert replayed(reader, practice, tmp_path).faults == []


def test_a_round_from_the_journal_is_saved_too(reader, tmp_path):
    practice, entries = shopping_trip(reader, 1), []
    practice.end()
    Recording("id", practice, lambda entry, _: entries.append(entry)).begin()

    new_round = partial(PracticeRound, polite=True)
    assert as_dialogue(reopen(entries[-1], reader, new_round, None).practice) == as_dialogue(practice)
    from_transcript = ClosedRound(reader, entries[-1])
    assert [turn["bid"] for turn in turns(from_transcript)[:4]] == [["SellOffer"], ["Accept"]] * 2
    assert replayed(reader, from_transcript, tmp_path).faults == []


@pytest.mark.parametrize(
    ("given", "problem"),
    [
        ([{"buyer": "hi", "at": 9}, {"buyer": "hi", "at": 3}], "must not go back"),
        ([{"buyer": "hi", "fates": [{"at": 1}]}], '"fates" needs "at"'),
        ([{"buyer": "hi", "at": 1, "fates": [{"refuse": "no"}]}], "fates[0].refuse"),
    ],
)
def test_a_mistake_in_the_times_is_named(tmp_path, given, problem):
    result = evaluated(tmp_path, json.dumps({"turns": given}))
    assert (result.exit_code, problem in result.stderr) == (2, True)
