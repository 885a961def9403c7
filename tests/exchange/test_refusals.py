from decimal import Decimal

import pytest

import exchange as x
from tests.exchange.world import World

BAD_AMOUNTS = [
    (x.NegativeAmount, [-1, -0.5, Decimal("-0.01")]),
    (x.NonFiniteAmount, [float("nan"), float("inf"), Decimal("-Infinity"), Decimal("sNaN")]),
    (x.NonNumericAmount, ["3", None, True, [1], 1j]),
    (x.AmountOutOfRange, [10**100, -(10**101), 1e300, Decimal("1e-999999999"), Decimal("0." + "1" * 101)]),
]

# n1 is pending and waits for ben, n2 is accepted, n3 was rejected; all moved last at tick 1.
REFUSALS = [
    (x.SelfTrade, lambda w: w.propose(to="ada")),
    (x.UnknownParty, lambda w: w.propose(to="zed")),
    (x.UnknownParty, lambda w: w.propose(by=["ada"])),
    (x.UnknownParty, lambda w: w.system.subscribe(print, "zed")),
    (x.UnknownParty, lambda w: w.system.remove_party("zed", 1)),
    (x.DuplicateParty, lambda w: w.system.add_party("ada", x.Unlimited())),
    (x.InvalidParty, lambda w: w.system.add_party(7, x.Unlimited())),
    (x.InvalidParty, lambda w: w.system.add_party("zed", {"wood": 1})),
    (x.InvalidParty, lambda w: w.system.add_party("zed", x.Unlimited)),
    (x.NotAParticipant, lambda w: w.respond("accept", by="cy", tick=1)),
    (x.NotAParticipant, lambda w: w.respond("accept", by=None, tick=1)),
    (x.NotAParticipant, lambda w: w.system.withdraw("cy", "n1", 1)),
    (x.NotYourTurn, lambda w: w.respond("accept", by="ada", tick=1)),
    (x.NotYourTurn, lambda w: w.system.withdraw("ben", "n1", 1)),
    (x.UnknownNegotiation, lambda w: w.respond("accept", to="n4")),
    (x.UnknownNegotiation, lambda w: w.respond("accept", to="n03")),
    (x.UnknownNegotiation, lambda w: w.respond("accept", to=["n1"])),
    (x.NegotiationClosed, lambda w: w.respond("accept", to="n3", tick=1)),
    (x.NegotiationClosed, lambda w: w.system.confirm("n3", 1)),
    (x.NegotiationExpired, lambda w: w.respond("accept", tick=7)),
    (x.NegotiationExpired, lambda w: w.system.confirm("n2", 22)),
    (x.StaleResponse, lambda w: w.respond("accept", tick=1, revision=2)),
    (x.AlreadyAccepted, lambda w: w.respond("accept", to="n2", tick=1)),
    (x.AlreadyAccepted, lambda w: w.system.withdraw("ada", "n2", 1)),
    (x.NotAccepted, lambda w: w.system.confirm("n1", 1)),
    (x.NotAccepted, lambda w: w.system.refuse("n1", "no", 1)),
    (x.UnknownResponse, lambda w: w.respond("withdraw", tick=1)),
    (x.UnknownResponse, lambda w: w.respond(["accept"], tick=1)),
    (x.MalformedTerms, lambda w: w.respond("accept", {"stone": 1}, tick=1)),
    (x.MalformedTerms, lambda w: w.propose([("wood", 1)])),
    (x.MalformedTerms, lambda w: w.propose({1: 1})),
    (x.EmptyTerms, lambda w: w.propose({}, {})),
    (x.EmptyTerms, lambda w: w.propose({"wood": 0, "increase_trust": 0}, {"stone": 0})),
    (x.EmptyTerms, lambda w: w.respond("counter", tick=1)),
    (x.UnknownKey, lambda w: w.propose({"gold": 1})),
    (x.UnknownKey, lambda w: w.propose(ask={"gold": 1})),
    (x.InsufficientHoldings, lambda w: w.propose({"wood": 11})),
    (x.InsufficientHoldings, lambda w: w.respond("counter", {"stone": 7}, tick=1)),
    (x.InvalidTick, lambda w: w.respond("accept", tick=0)),
    (x.InvalidTick, lambda w: w.propose(tick=1.5)),
    (x.InvalidTick, lambda w: w.system.update(True)),
    (x.InvalidTick, lambda w: x.ExchangeSystem(-1)),
]


def assert_refused(refusal, act):
    world = World(deferred_settlement=True, settlement_timeout_ticks=20)
    for _ in range(3):
        world.propose(tick=1)
    world.respond("accept", to="n2", tick=1)
    world.respond("reject", to="n3", tick=1)
    before = world.system.to_dict(), list(world.events), world.active("ada"), world.active("ben")
    with pytest.raises(x.Refusal) as caught:
        act(world)
    assert type(caught.value) is refusal
    assert (world.system.to_dict(), world.events, world.active("ada"), world.active("ben")) == before


@pytest.mark.parametrize(("refusal", "act"), REFUSALS)
def test_each_mistake_has_its_own_refusal_and_changes_nothing(refusal, act):
    assert_refused(refusal, act)


@pytest.mark.parametrize(("refusal", "amount"), [(kind, each) for kind, bad in BAD_AMOUNTS for each in bad])
def test_a_bad_amount_is_refused_wherever_it_is_given(refusal, amount):
    assert_refused(refusal, lambda w: w.propose({"wood": amount}))
    assert_refused(refusal, lambda w: w.propose(ask={"social.increase_trust": amount}))
    assert_refused(refusal, lambda w: w.respond("counter", {"stone": amount}, tick=1))
    assert_refused(refusal, lambda w: w.respond("counter", None, {"wood": amount}, tick=1))
    assert_refused(refusal, lambda w: w.holdings["ada"].set_quantity("wood", amount))
    assert_refused(refusal, lambda w: x.Inventory({"wood": amount}))
