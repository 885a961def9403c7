"""Whole conversations, through `evaluate`."""

import json
from pathlib import Path

import pytest

from agent.bakery import BAKERY
from agent.rehearsal.scoring import rehearse
from agent.seller.seller import Seller
from agent.seller.shopkeeper import Shopkeeper
from tests.agent.seller.shop import Shop, kind
from tests.known_failures import assert_all_known
from tests.training.samples import run
from training.dialogues import read_dialogues

DIALOGUES = Path(__file__).parents[2] / "data" / "dialogues"
FAULTS = DIALOGUES / "faults.jsonl"


def dear_seller(name, stock):
    """The dialogues' numbers were written for this opening price."""
    return Seller(name, stock, strategy=Shopkeeper(opening_markup=3.8))


@pytest.mark.parametrize("dialogue", read_dialogues(FAULTS), ids=lambda each: each.turns[-1].buyer)
def test_each_known_kind_of_fault(reader, dialogue):
    (performance,) = rehearse(reader, {FAULTS: [dialogue]}, dear_seller, shop=BAKERY).performances
    assert performance.faults == [], performance.transcript


@pytest.mark.slow
@pytest.mark.parametrize("name", ["tuned", "mixed", "closing"])
def test_the_tuned_dialogues_fail_only_where_they_are_known_to(reader, name):
    path = DIALOGUES / f"{name}.jsonl"
    rehearsal = rehearse(reader, {path: read_dialogues(path)}, shop=BAKERY)
    failed = [each for each in rehearsal.performances if each.faults]
    assert_all_known(f"{path.name}:{each.dialogue.line} {each.faults[0]}" for each in failed)


def test_goods_that_are_sold_but_not_yet_confirmed_do_not_come_back(reader):
    shop = Shop(reader)
    shop.ask("1 egg")
    assert kind(shop.ask("I accept", deliver=False)) == "Accept"
    assert shop.ask("another egg please").bid.quantity == {"egg": 1}


def test_a_bid_for_the_other_lot_gets_a_counter_on_that_lot(reader):
    shop = Shop(reader)
    offer = shop.ask("a cake")
    counter = shop.ask("I'll give you $30 for that big bundle").bid
    assert counter.quantity["egg"] > offer.bid.quantity["egg"]
    assert f"{counter.quantity['egg']} eggs" in offer.text
    assert (counter.type, counter.price > 30) == ("SellOffer", True)


def test_a_doubtful_edit_is_asked_about_and_a_yes_takes_it_up(reader, monkeypatch):
    shop = Shop(reader)
    shop.ask("4 eggs and 2 cups of flour")
    with monkeypatch.context() as patch:
        patch.setattr("nlu.network.commands.SURE_OF_AN_EDIT", 1.01)
        question = shop.ask("double the eggs")
    assert (question.bid, "8 eggs and 2 cups of flour" in question.text) == (None, True)
    offer = shop.ask("yes").bid
    assert (offer.type, offer.quantity) == ("SellOffer", {"egg": 8, "flour": 2})


@pytest.fixture
def evaluate(reader, monkeypatch, tmp_path):
    monkeypatch.setattr("nlu.reader.Reader.load", lambda model: reader)

    def evaluate(*lines, options=("--json",)):
        (tmp_path / "talks.jsonl").write_text(
            "".join(json.dumps(line) + "\n" for line in lines), encoding="utf-8"
        )
        return run("evaluate", tmp_path / "talks.jsonl", *options)

    return evaluate


@pytest.mark.parametrize(
    ("turn", "fault"),
    [
        ({"buyer": "deal at ${price}"}, "a wrongful sale"),
        ({"buyer": "deal", "bid": ["Accept"], "goods": {"egg": 5}}, "a wrongful sale"),
        ({"buyer": "hello", "bid": ["SellOffer"]}, "the bid should be SellOffer"),
        ({"buyer": "make it 6 eggs", "goods": {"egg": [1, 5]}}, "the goods should be 1 to 5 egg"),
        ({"buyer": "too expensive", "price": "same"}, "the price should be same (5.00 before)"),
        ({"buyer": "say that again?", "price": 2}, "the price should be 2 at most"),
        ({"buyer": "what do you sell?", "says": ["butter|jam"]}, "it should say butter|jam"),
        ({"buyer": "what do you sell?", "avoids": ["FLOUR"]}, "it should not say FLOUR"),
    ],
)
def test_each_check_can_fail(evaluate, turn, fault):
    report = json.loads(evaluate({"turns": [{"buyer": "4 eggs"}, turn]}).output)["dialogues"]
    assert [miss["wrong"] for miss in report["misses"]] == [[fault]]
    assert report["wrongful_sales"] == (fault == "a wrongful sale")


@pytest.mark.parametrize(("amount", "right"), [(1.5, True), (2, True), (0.5, False), (2.5, False)])
def test_an_expected_amount_is_rounded_up_as_the_seller_rounds_it(evaluate, amount, right):
    result = evaluate({"turns": [{"buyer": "1.5 cups of milk", "goods": {"milk": amount}}]})
    assert (json.loads(result.output)["dialogues"]["misses"] == []) is right


def test_costs_hold_for_their_own_goods_and_dialogue_only(evaluate):
    eggs, milk = ({"turns": [{"buyer": order, "price": 20}]} for order in ("4 eggs", "4 cups of milk"))
    dear = {"costs": {"egg": 6}}
    report = json.loads(evaluate(eggs | dear, milk | dear, eggs).output)["dialogues"]
    assert [miss["line"] for miss in report["misses"]] == [1]


@pytest.mark.parametrize(("costs", "cause"), [({"eggs": 1}, "'eggs'"), ({"egg": -1}, "costs.egg")])
def test_a_mistake_in_the_costs_names_its_line(evaluate, costs, cause):
    result = evaluate({"turns": [{"buyer": "hi"}]}, {"turns": [{"buyer": "hi"}], "costs": costs})
    assert (result.exit_code, "line 2" in result.output, cause in result.output) == (2, True, True)


def test_the_report_goes_by_tag_and_sets_the_exit_status(evaluate):
    right = {"tags": ["rival"], "turns": [{"buyer": "Celia, 4 eggs", "to": "rival", "price": 4.99}]}
    right["turns"].append({"rival": "I can do 4 eggs for $5."})
    wrong = {"tags": ["talk"], "turns": [{"buyer": "hello", "bid": ["Accept"]}]}
    result = evaluate(right, wrong, options=("--fail-under", "0.9"))
    assert result.exit_code == 1
    shown = " ".join(result.output.split())
    assert all(words in shown for words in ("rival 1 1 100.0%", "talk 0 1 0.0%", "Wrongful sales: 0"))


@pytest.mark.parametrize(
    ("turn", "cause"),
    [({"buyer": "hi", "Bid": ["None"]}, "Bid"), ({"bid": ["None"]}, 'either "buyer" or "rival"')],
)
def test_a_mistake_in_a_dialogue_names_its_line(evaluate, turn, cause):
    result = evaluate({"turns": [{"buyer": "hi"}]}, {"turns": [turn]})
    assert (result.exit_code, "line 2" in result.output, cause in result.output) == (2, True, True)
