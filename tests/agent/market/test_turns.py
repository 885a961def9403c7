import pytest

from agent.market.turns import Turn, addressee_of, bid_faults
from agent.seller.platform import Rules
from tests.agent.market.puppets import accept, offer

NOW, OLD = Rules.CURRENT, Rules.OF_2020


@pytest.mark.parametrize(
    ("rules", "addressee", "spoken", "time", "rationales"),
    [
        (NOW, "Watson", {}, 3.9, []),
        (NOW, "Watson", {}, 4.1, ["Addressee message delayed"]),
        (OLD, "Watson", {}, 1.9, []),
        (OLD, "Watson", {}, 2.1, ["Addressee message delayed"]),
        (NOW, "Watson", {"Celia": 2.1}, 2.5, ["The unaddressed agent just replied the sentence."]),
        (NOW, "Celia", {}, 1.9, ["Premature response from unaddressed agent"]),
        (NOW, "Celia", {"Celia": 0.2}, 1.9, ["Premature response from unaddressed agent"]),
        (NOW, "Celia", {}, 2.05, []),
        (NOW, "Celia", {"Celia": 0.2}, 8, []),
        (NOW, None, {}, 6, []),
        (NOW, None, {"Celia": 0.1}, 0.11, []),
        (OLD, None, {"Celia": 0.1}, 0.11, ["Agents speaking at same time"]),
        (OLD, None, {"Celia": 0.1}, 0.2, []),
        (NOW, None, {"Watson": 0.1}, 1, ["Agent speaking twice"]),
        (NOW, None, {"Watson": 0.1, "Celia": 0.5}, 1, ["Quantity of agents messages exceeded"]),
        (NOW, "Watson", {"Watson": 0.1}, 5, ["Addressee message delayed", "Agent speaking twice"]),
    ],
)
def test_timing(rules, addressee, spoken, time, rationales):
    assert Turn(rules, 0, addressee, spoken).broken_by("Watson", "Hello", time) == rationales


@pytest.mark.parametrize(
    ("text", "too_long"),
    [("a " * 99 + "a", False), ("a " * 100 + "a", True), ("a  " * 51, True), ("a\n" * 200, False)],
)
def test_words_are_counted_by_spaces(text, too_long):
    assert Turn(NOW, 0, None).broken_by("Watson", text, 1) == ["Excessive message length"] * too_long


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("Watson, hi", "Watson"),
        ("@celia hi", "Celia"),
        ("WATSON", "Watson"),
        ("Hey Watson", None),
        ("", None),
    ],
)
def test_only_a_leading_name_addresses(text, name):
    assert addressee_of(text) == name


def test_only_the_current_rules_check_bids():
    assert bid_faults(offer(0), NOW) == ["no items included in bid offer"]
    assert bid_faults(accept(1, egg=0), NOW) == []
    assert bid_faults(accept(1, egg=-1), NOW) == ["did not include valid quantity for item 'egg'"]
    assert bid_faults(offer(0), OLD) == bid_faults(offer(1, egg=1), NOW) == []
