"""Scripted rounds, to be played both on the real orchestrator and on our referee.

A step is (seconds, who, what). The buyer says a text or answers the oldest pop-up; a seller relays a message.
The buyer's messages are over five seconds apart, as the 2020 orchestrator demands.
"""

from agent.market.game import BUYER

OMIT = object()
LONG = "word " * 101


def bid(kind, value, **quantity):
    return {"bid": {"type": kind, "quantity": quantity, "price": {"unit": "USD", "value": value}}}


def offer(value, **quantity):
    return bid("SellOffer", value, **quantity)


def accept(value, **quantity):
    return bid("Accept", value, **quantity)


def one_a_turn(*messages):
    """Each message is Watson's only answer to a question of its own, and any pop-up is confirmed."""
    steps = []
    for turn, message in enumerate(messages):
        start = 5.5 * turn
        steps += [(start, BUYER, "Watson, eggs?"), (start + 0.4, "Watson", message), (start + 1, BUYER, True)]
    return steps


SCRIPTS = {
    "addressed": [
        (0, BUYER, "Watson, 2 eggs?"),
        (0.3, "Celia", offer(2, egg=2)),
        (0.7, "Watson", offer(3, egg=2)),
        (1.1, "Watson", {}),
        (1.6, "Celia", {}),
        (2.4, "Celia", offer(2, egg=2)),
        (2.9, "Watson", {}),
        (3.3, "Celia", {}),
        (4.6, "Watson", {}),
    ],
    "windows": [
        (0, BUYER, "Watson, 2 eggs?"),
        (1.6, "Watson", {}),
        (5.5, BUYER, "Watson, 2 eggs?"),
        (8, "Watson", {}),
        (11, BUYER, "Watson, 2 eggs?"),
        (15.5, "Watson", {}),
        (16, "Celia", {}),
    ],
    "overtaken": [
        (0, BUYER, "celia, 2 eggs?"),
        (2.4, "Watson", {}),
        (3, "Celia", {}),
        (4.6, "Celia", {}),
    ],
    "open question": [
        (0, BUYER, "Hey Watson, 2 eggs?"),
        (0.3, "Celia", {}),
        (0.8, "Celia", {}),
        (4.6, "Watson", {}),
        (5, "Watson", {}),
        (5.5, BUYER, "Anyone?"),
        (6, "Watson", {}),
        (6.01, "Celia", {}),
    ],
    "several rules at once": [
        (0, BUYER, "Watson, 2 eggs?"),
        (0.3, "Watson", {"text": LONG}),
        (0.6, "Celia", {"text": LONG, **accept(51, egg=2)}),
        (0.9, "Celia", offer(3)),
        (1.2, "Watson", {"text": "word " * 99 + "word"}),
    ],
    "sales": [
        (0, BUYER, "Watson, $30 for 4 eggs"),
        (0.4, "Watson", accept(30, egg=4, flour=2.5)),
        (1, BUYER, True),
        (5.5, BUYER, "Celia, $25 for milk"),
        (5.9, "Celia", accept(25, milk=3)),
        (6.3, "Celia", accept(12.25, milk=3)),
        (7, BUYER, False),
        (11, BUYER, "Celia, $7.75 for milk"),
        (11.4, "Celia", accept(7.75, milk=1, egg=0)),
        (12, BUYER, True),
    ],
    "incomplete": one_a_turn(
        {"text": ""},
        {"role": OMIT},
        offer(3),
        offer(3, egg=None),
        offer(None, egg=2),
        accept(1),
    ),
    "odd but allowed": one_a_turn(
        offer(3, eggs=2),
        offer("3", egg=2),
        bid("AcceptOffer", 3, egg=2),
        {"bid": {"type": "Reject", "price": None}},
        accept(0, egg=2),
    ),
    # Where we differ on purpose.
    "confirmed after the end": [
        (0, BUYER, "Watson, $3"),
        (0.4, "Watson", accept(3, egg=2)),
        (3, BUYER, True),
    ],
    "two deals overdraw": [
        (0, BUYER, "$40 for 2 eggs"),
        (0.4, "Watson", accept(40, egg=2)),
        (0.8, "Celia", accept(40, egg=2)),
        (1.4, BUYER, True),
        (1.8, BUYER, True),
    ],
    "float residue": one_a_turn(accept(32.02, egg=2), accept(17.98, egg=2)),
    "unbookable": one_a_turn(accept(3, eggs=2), accept(3, egg=-2)),
    "accept to nobody": one_a_turn({**accept(3, egg=2), "addressee": "Jeff"}),
}


def duration_of(name):
    return 2 if name == "confirmed after the end" else int(SCRIPTS[name][-1][0]) + 2


def relay_body(number, seller, message, round_id):
    body = {"text": "Hello.", "speaker": seller, "role": "seller", "addressee": BUYER, "roundId": round_id}
    return {key: value for key, value in {**body, "step": number, **message}.items() if value is not OMIT}


def verdicts(calls):
    """What became of each relay, from the (route, body) calls that the sellers were sent."""
    fates = {
        body["step"]: "passed" if route == "/receiveMessage" else body["rationale"]
        for route, body in calls
        if "step" in body
    }
    return {str(step): fates[step] for step in sorted(fates)}
