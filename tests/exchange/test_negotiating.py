import copy
import pickle
from decimal import Decimal, localcontext

import numpy as np
import pytest

from exchange import TRANSITIONS, Inventory, Move, NotAParticipant, Refusal, Status, Unlimited
from tests.exchange.world import World


def test_a_proposal_is_recorded_with_both_parties_and_the_receiver_is_told():
    world = World()
    deal = world.propose(tick=3)
    assert (deal.initiator_id, deal.receiver_id, deal.awaiting) == ("ada", "ben", "ben")
    assert (deal.offer, deal.ask, deal.status, deal.last_update_tick) == (
        {"wood": 4},
        {"stone": 3},
        "PENDING",
        3,
    )
    assert world.active("ada") == world.active("ben") == {"n1": deal}
    assert world.active("cy") == {}
    assert [(e.name, e.recipients, e.tick) for e in world.events] == [("exchange_proposed", ("ben",), 3)]
    assert world.system.component("ben").awaiting_response() == [deal]
    assert world.system.component("ada").awaiting_response() == []
    assert world.holdings["ada"] == {"wood": 10}


def test_acceptance_moves_both_sides_and_clears_the_components():
    world = World()
    deal = world.deal()
    assert (deal.status, deal.awaiting) == (Status.COMPLETED, None)
    assert world.holdings["ada"] == {"wood": 6, "stone": 3}
    assert world.holdings["ben"] == {"wood": 4, "stone": 3}
    assert world.active("ada") == world.active("ben") == {}
    assert [(e.negotiation.status, e.recipients) for e in world.events[1:]] == [
        ("ACCEPTED", ("ada",)),
        ("COMPLETED", ("ada", "ben")),
    ]


def test_a_counter_is_from_the_counterers_side_and_the_record_from_the_initiators():
    world = World()
    world.propose()
    deal = world.respond("counter", {"stone": 2}, {"wood": 5}, tick=1)
    assert (deal.offer, deal.ask, deal.awaiting, deal.revision) == ({"wood": 5}, {"stone": 2}, "ada", 2)
    assert deal.gives("ben") == deal.gets("ada") == {"stone": 2}
    assert [(h.proposer_id, h.tick, h.gives("ada")) for h in deal.history] == [
        ("ada", 0, {"wood": 4}),
        ("ben", 1, {"wood": 5}),
    ]
    world.respond("accept", by="ada", tick=2, revision=2)
    assert world.holdings["ada"] == {"wood": 5, "stone": 2}


@pytest.mark.parametrize(
    ("terms", "offer", "ask"),
    [
        (({"stone": 1}, None), {"wood": 4}, {"stone": 1}),
        ((None, {"wood": 9}), {"wood": 9}, {"stone": 3}),
        (({}, None), {"wood": 4}, {}),
    ],
)
def test_a_side_left_out_of_a_counter_stays(terms, offer, ask):
    world = World()
    world.propose()
    deal = world.respond("counter", *terms)
    assert (deal.offer, deal.ask) == (offer, ask)


@pytest.mark.parametrize("status", [Status.PENDING, Status.COUNTERED, Status.ACCEPTED])
@pytest.mark.parametrize("move", Move)
def test_the_system_allows_exactly_the_moves_in_the_table(status, move):
    world = World(deferred_settlement=True, settlement_timeout_ticks=5)
    system, waiting, answering = world.system, "ada", "ben"
    world.propose()
    if status is Status.COUNTERED:
        world.respond("counter", {"stone": 1})
        waiting, answering = answering, waiting
    elif status is Status.ACCEPTED:
        world.respond("accept")
    make = {
        Move.COUNTER: lambda: world.respond("counter", {}, by=answering),
        Move.ACCEPT: lambda: world.respond("accept", by=answering),
        Move.REJECT: lambda: world.respond("reject", by=answering),
        Move.WITHDRAW: lambda: system.withdraw(waiting, "n1", 0),
        Move.SETTLE: lambda: system.confirm("n1", 0),
        Move.FAIL: lambda: system.refuse("n1", "no", 0),
        Move.LEAVE: lambda: system.remove_party("ada", 0)[0],
        Move.EXPIRE: lambda: system.update(6)[0],
    }[move]
    seen = len(world.events)
    if (status, move) in TRANSITIONS:
        after = make()
        assert after.status is TRANSITIONS[status, move]
        assert [event.negotiation for event in world.events[seen:]] == [after]
        assert bool(world.active("ben")) == after.status.is_open
    else:
        with pytest.raises(Refusal):
            make()
        assert system.get("n1").status is status


def test_rejection_and_withdrawal_are_told_apart():
    world = World()
    world.propose()
    world.propose()
    assert world.respond("reject").reason == "rejected"
    assert world.system.withdraw("ada", "n2", 0).reason == "withdrawn"
    assert [(e.name, e.recipients) for e in world.events[2:]] == [
        ("exchange_rejected", ("ada",)),
        ("exchange_withdrawn", ("ben",)),
    ]


def test_goods_promised_twice_are_spent_once():
    world = World()
    world.propose({"wood": 8})
    world.propose({"wood": 8}, to="cy")
    assert world.respond("accept", by="cy", to="n2").status is Status.COMPLETED
    late = world.respond("accept")
    assert (late.status, late.reason) == (Status.FAILED, "'ada' holds 2 of 'wood', not 8")
    assert (world.events[-1].name, world.events[-1].recipients) == ("exchange_failed", ("ada", "ben"))
    assert world.holdings["ada"] == {"wood": 2, "stone": 3}
    assert world.holdings["ben"] == {"stone": 6}


def test_the_receiver_need_only_hold_its_side_when_it_accepts():
    world = World()
    assert world.deal(ask={"stone": 7}).status is Status.FAILED
    world.propose(ask={"stone": 7})
    world.holdings["ben"]["stone"] += 1
    assert world.respond("accept", to="n2").status is Status.COMPLETED


def test_what_a_party_gets_cannot_pay_for_what_it_gives():
    world = World({"ben": Inventory({"wood": 1})})
    assert world.deal({"wood": 10}, {"wood": 2}).status is Status.FAILED
    assert world.deal({"wood": 10}, {"wood": 1}).status is Status.COMPLETED
    assert (world.holdings["ada"], world.holdings["ben"]) == ({"wood": 1}, {"wood": 10})


def test_only_negotiations_idle_for_more_than_the_timeout_expire():
    world = World()
    world.propose(tick=2)
    world.propose(tick=0)
    world.propose(tick=0)
    world.respond("counter", {"stone": 1}, to="n3", tick=5)
    expired = {tick: [each.negotiation_id for each in world.system.update(tick)] for tick in range(5, 13)}
    assert {tick: ids for tick, ids in expired.items() if ids} == {6: ["n2"], 8: ["n1"], 11: ["n3"]}
    assert world.events[-1].recipients == ("ada", "ben")
    assert world.active("ada") == {}


def test_deadlines_hold_through_many_finished_negotiations():
    world = World(timeout=1000)
    world.propose()
    for tick in range(200):
        world.respond("reject", to=world.propose(tick=tick).negotiation_id, tick=tick)
    assert len(world.system._book.deadlines._heap) < 50
    assert [each.negotiation_id for each in world.system.update(5000)] == ["n1"]


def test_no_timeout_means_never():
    world = World(timeout=None)
    world.propose()
    assert world.system.update(10**9) == []


def test_a_deferred_deal_waits_and_is_checked_when_it_is_confirmed():
    world = World(deferred_settlement=True)
    assert [world.deal({"wood": 6}).status for _ in range(3)] == [Status.ACCEPTED] * 3
    assert world.system.update(1000) == []
    assert world.holdings["ada"] == {"wood": 10}
    refused = world.system.refuse("n3", "over budget", 1000)
    assert (refused.status, refused.reason) == (Status.FAILED, "over budget")
    assert world.system.confirm("n2", 1000).status is Status.COMPLETED
    assert world.system.confirm("n1", 1000).status is Status.FAILED
    assert world.holdings["ada"] == {"wood": 4, "stone": 3}


def test_a_party_that_leaves_takes_only_its_own_negotiations():
    world = World()
    world.propose()
    kept = world.propose(to="cy")
    assert [each.reason for each in world.system.remove_party("ben", 1)] == ["'ben' left"]
    assert world.system.parties == ("ada", "cy")
    assert world.system.open_negotiations == (kept,)


def test_unlimited_holdings_give_and_take_anything():
    world = World({"ben": Unlimited()})
    assert world.deal(ask={"gold": 10**30}).status is Status.COMPLETED
    assert world.holdings["ada"] == {"wood": 6, "gold": 10**30}


def test_sums_are_exact_whatever_the_hosts_decimal_context():
    world = World({"ada": Inventory({"coin": 0.3}), "ben": Inventory({"coin": 10**40})})
    with localcontext(prec=3):
        assert [world.deal({"coin": 0.1}, {}).status for _ in range(3)] == [Status.COMPLETED] * 3
    assert world.holdings["ada"]["coin"] == 0
    assert world.holdings["ben"]["coin"] == Decimal(f"{10**40}.3")


def test_numpy_numbers_count_as_numbers():
    assert World().propose({"wood": np.int64(2)}, {"stone": np.float64(0.1)}).ask == {"stone": Decimal("0.1")}


def test_terms_cannot_be_changed_behind_the_systems_back():
    world, offer = World(), {"wood": 4}
    deal = world.propose(offer)
    offer["wood"] = 0
    with pytest.raises(TypeError, match="read-only"):
        deal.offer["wood"] = 0
    world.active("ada").clear()
    assert world.active("ada")["n1"].offer == {"wood": 4}
    assert {pickle.loads(pickle.dumps(deal)), copy.deepcopy(deal)} == {deal}


@pytest.mark.parametrize("question", ["gives", "gets"])
def test_an_outsider_has_no_side(question):
    with pytest.raises(NotAParticipant):
        getattr(World().propose(), question)("cy")


def test_a_component_serialises_and_validates_itself():
    world = World()
    deal, component = world.propose(), world.system.component("ada")
    assert component.to_dict() == {"active_negotiations": {"n1": deal.to_dict()}}
    assert component.validate("ada") == (True, [])
    assert component.validate("ben") == (False, ["these are the negotiations of 'ada', not of 'ben'"])
