"""Our referee against what the real orchestrators did with the same scripts (commits 20a32e2 and bd2d7c0)."""

import json
from collections import Counter
from pathlib import Path

import pytest

from agent.bakery import BAKERY
from agent.market.game import BUYER, draw_setup
from agent.market.referee import Referee
from agent.market.remote.seller import RemoteSeller
from agent.seller.platform import Rules
from tests.agent.market.puppets import CallLog
from tests.agent.market.replay.scripts import SCRIPTS, duration_of, relay_body, verdicts

RECORDED = {
    rules: json.loads((Path(__file__).parent / "replay" / f"{rules}.json").read_bytes()) for rules in Rules
}
# Where we differ on purpose: our verdicts, and what the buyer then pays in all. The manual gives the reasons.
UNBOOKABLE = {
    "1": 'there is no good called "eggs"',
    "4": "the amount of egg must be a number from 0 to 1,000,000,000",
}
DIFFERENCES = {
    ("confirmed after the end", Rules.CURRENT): ({}, 0),
    ("two deals overdraw", Rules.CURRENT): ({"1": "passed", "2": "Insufficient budget"}, 40),
    **{("float residue", rules): ({"1": "passed", "4": "passed"}, 50) for rules in Rules},
    **{("unbookable", rules): (UNBOOKABLE, 0) for rules in Rules},
    **{("accept to nobody", rules): ({"1": "passed"}, 3) for rules in Rules},
}


def replay(reader, name, rules):
    setup, line, now = draw_setup(0, BAKERY), CallLog(), 0.0
    sellers = {
        each: RemoteSeller(each, setup.stocks[each], rules, lambda _: line, clock=lambda: now)
        for each in BAKERY.sellers
    }
    referee = Referee(reader, setup, sellers, duration=duration_of(name), rules=rules)
    for number, (now, who, what) in enumerate(SCRIPTS[name]):
        referee.advance(now)
        if who != BUYER:
            sellers[who].receive(relay_body(number, who, what, sellers[who].round_id))
        elif isinstance(what, str):
            referee.say(what)
        elif referee.confirmations:
            referee.confirm(next(iter(referee.confirmations)), agreed=what)
        referee.advance(now)
    totals = {}
    for sale in referee.ledger.sales:
        for party in (sale.seller, BUYER):
            total = totals.setdefault(party, {"price": 0, "quantity": Counter()})
            total["price"] += float(sale.price)
            total["quantity"].update(sale.bundle)
    return {"verdicts": verdicts(line.calls), "totals": totals}


@pytest.mark.parametrize("rules", Rules)
@pytest.mark.parametrize("name", SCRIPTS)
def test_verdicts_and_totals_are_the_platforms(reader, name, rules):
    ours, real = replay(reader, name, rules), RECORDED[rules][name]
    assert (ours == real) == ((name, rules) not in DIFFERENCES)
    if ours != real:
        paid = ours["totals"].get(BUYER, {"price": 0})["price"]
        assert (ours["verdicts"], paid) == DIFFERENCES[name, rules]
