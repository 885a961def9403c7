import copy

import pytest

from exchange import ExchangeSystem, Negotiation, ProposeExchangeAction, RespondToOfferAction, Unlimited
from exchange.history import LONGEST_COPIED, extended


def haggle(counters):
    system = ExchangeSystem(None)
    for party in ("ada", "ben"):
        system.add_party(party, Unlimited())
    snapshots = [deal := system.propose("ada", ProposeExchangeAction("ben", {"wood": 1}, {"coin": 1}), 0)]
    for tick in range(1, counters + 1):
        counter = RespondToOfferAction(deal.negotiation_id, "counter", {"coin": tick})
        snapshots.append(deal := system.respond(deal.awaiting, counter, tick))
    return snapshots


def test_every_snapshot_keeps_its_own_history_and_acts_as_a_tuple():
    snapshots = haggle(LONGEST_COPIED + 20)
    whole = tuple(snapshots[-1].history)
    assert [entry.tick for entry in whole] == list(range(len(snapshots)))
    for length, deal in enumerate(snapshots, 1):
        history, expected = deal.history, whole[:length]
        assert history == expected == copy.copy(history)
        assert history != whole[: length - 1]
        assert (deal.revision, history[-1], history[::-3]) == (length, expected[-1], expected[::-3])
        assert whole[:1] + history + whole[:1] == whole[:1] + expected + whole[:1]
        with pytest.raises(IndexError):
            history[length]
    deal = snapshots[-5]
    assert Negotiation.from_dict(deal.to_dict()) == deal
    assert repr(deal.history) == repr(whole[:-4])


def test_two_continuations_of_one_history_do_not_mix():
    start = extended(tuple(range(LONGEST_COPIED)), "both")
    first, second = extended(start, "first"), extended(start, "second")
    assert (start[-1], first[-2:], second[-2:]) == ("both", ("both", "first"), ("both", "second"))
    assert hash(first) == hash(tuple(first))
