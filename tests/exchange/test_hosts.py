"""A host's own components and handlers, including those that misbehave."""

from dataclasses import dataclass
from decimal import Decimal
from types import MappingProxyType, SimpleNamespace

import pytest

import exchange as x
from tests.exchange.world import World


class Faulty(x.Inventory):
    """Runs `fault` at the writes whose numbers are in `at`, before or after storing the value."""

    def __init__(self, amounts, at, fault, stores_first=False):
        super().__init__(amounts)
        self.at, self.fault, self.stores_first, self.writes = at, fault, stores_first, 0

    def set_quantity(self, key, amount):
        self.writes += 1
        if self.stores_first:
            super().set_quantity(key, amount)
        if self.writes in self.at:
            self.fault()
        super().set_quantity(key, amount)


def raising(error):
    def fault(*_):
        raise error

    return fault


@pytest.mark.parametrize("stores_first", [False, True])
@pytest.mark.parametrize("write", [1, 2, 3, 4])
@pytest.mark.parametrize("party", ["ada", "ben"])
def test_nothing_moves_when_a_component_raises_at_any_write(party, write, stores_first):
    start = {"ada": {"wood": 10, "clay": 2}, "ben": {"stone": 6, "iron": 1, "wood": 1}}
    error = OSError("disk full")
    holdings = {name: x.Inventory(held) for name, held in start.items()}
    world = World(holdings | {party: Faulty(start[party], {write}, raising(error), stores_first)})
    deal = world.deal({"wood": 4, "clay": 1, "increase_trust": 1}, {"stone": 3, "iron": 1})
    assert (deal.status, deal.reason) == ("FAILED", "OSError: disk full")
    assert {name: world.holdings[name] for name in start} == start
    assert world.names() == ["exchange_proposed", "exchange_accepted", "exchange_failed"]
    assert world.events[-1].error is error


def test_a_component_that_refuses_every_write_needs_no_undoing():
    world = World({"ben": Faulty({"stone": 6}, range(99), raising(OSError()))})
    assert world.deal().status == "FAILED"
    assert world.holdings["ada"] == {"wood": 10}


def test_a_total_that_cannot_be_put_back_is_named_even_if_a_handler_fails_too():
    world = World({"ben": Faulty({"stone": 6}, range(2, 99), raising(OSError()))})
    world.propose()
    world.system.subscribe(raising(ValueError()))
    with pytest.raises(x.RollbackError, match="ben's stone should be 6"):
        world.respond("accept")
    assert world.holdings["ada"] == {"wood": 10}
    assert (world.names()[-1], world.active("ada")) == ("exchange_failed", {})


def test_a_component_that_can_no_longer_be_read_is_not_taken_as_restored():
    def break_down():
        world.holdings["ben"].quantity = raising(OSError())
        raise OSError

    world = World({"ben": Faulty({"stone": 6}, {1}, break_down)})
    with pytest.raises(x.RollbackError):
        world.deal()


def test_an_interrupt_undoes_the_transfer_and_leaves_the_offer_open():
    world = World({"ben": Faulty({"stone": 6}, {2}, raising(KeyboardInterrupt()))})
    with pytest.raises(KeyboardInterrupt):
        world.deal()
    assert (world.holdings["ada"], world.holdings["ben"]) == ({"wood": 10}, {"stone": 6})
    assert world.respond("accept").status == "COMPLETED"


@pytest.mark.parametrize(
    "call", [lambda w: w.respond("accept"), lambda w: w.system.update(99), lambda w: w.system.to_dict()]
)
def test_a_component_cannot_call_back_in_during_a_transfer(call):
    world = World({"ben": Faulty({"stone": 6}, {1}, lambda: call(world))})
    assert world.deal().status == "FAILED"
    assert isinstance(world.events[-1].error, x.TransferInProgress)
    assert world.holdings["ada"] == {"wood": 10}


def test_a_failing_handler_stops_neither_the_deal_nor_the_other_handlers():
    world, later, error = World(), [], ValueError("bug")
    world.propose()
    world.system.subscribe(raising(error))
    world.system.subscribe(later.append)
    with pytest.raises(x.HandlerError) as caught:
        world.respond("accept")
    assert caught.value.errors == (error, error)
    assert [each.status for each in caught.value.negotiations] == ["COMPLETED"]
    assert [event.name for event in later] == ["exchange_accepted", "exchange_completed"]
    assert world.holdings["ada"] == {"wood": 6, "stone": 3}


def test_a_handler_that_calls_back_in_cannot_spend_goods_twice():
    world = World()
    world.propose({"wood": 8})
    world.propose({"wood": 8}, to="cy")

    def rush(event):
        if isinstance(event, x.ExchangeAccepted) and event.negotiation.negotiation_id == "n1":
            with pytest.raises(x.NegotiationClosed):
                world.respond("accept")
            assert world.respond("accept", by="cy", to="n2").status == "FAILED"

    world.system.subscribe(rush)
    world.respond("accept")
    assert [(e.negotiation.negotiation_id, e.negotiation.status) for e in world.events[2:]] == [
        ("n1", "ACCEPTED"),
        ("n1", "COMPLETED"),
        ("n2", "ACCEPTED"),
        ("n2", "FAILED"),
    ]
    assert world.holdings["ada"]["wood"] == 2


def test_handlers_can_haggle_with_each_other_without_deepening_the_stack():
    world = World()

    def haggle(event):
        deal = event.negotiation
        if deal.awaiting:
            answer = ("accept",) if deal.revision == 2000 else ("counter", deal.gives(deal.awaiting))
            world.respond(*answer, by=deal.awaiting)

    world.system.subscribe(haggle)
    world.propose()
    assert (world.events[-1].negotiation.status, world.events[-1].negotiation.revision) == ("COMPLETED", 2000)


def test_a_party_hears_its_own_events_until_it_unsubscribes():
    world, heard = World(), []
    stop = world.system.subscribe(heard.append, "ben")
    world.propose(to="cy")
    world.deal()
    assert [event.name for event in heard] == ["exchange_proposed", "exchange_completed"]
    stop_again = world.system.subscribe(heard.append, "ben")
    stop()
    stop()
    world.propose()
    stop_again()
    world.propose()
    assert len(heard) == 3
    with pytest.raises(TypeError, match="callable"):
        world.system.subscribe("exchange_failed")


@dataclass
class Resources:
    wood: int = 0
    water: float = 0.0
    coin: Decimal = Decimal(0)
    label: str = "pack"
    sealed: bool = True
    _secret: int = 1


def component_world(ben=None):
    ada, ben = Resources(10, 1.0, Decimal(5)), Resources() if ben is None else ben
    return (
        World({name: x.ComponentHoldings({"resource": c}) for name, c in (("ada", ada), ("ben", ben))}),
        ada,
        ben,
    )


def test_keys_resolve_to_attributes_which_keep_their_types():
    world, ada, ben = component_world()
    world.deal({"resource.wood": Decimal(4), "resource.water": 0.7, "resource.coin": 2}, {})
    assert (ada, ben) == (Resources(6, 0.3, Decimal(3)), Resources(4, 0.7, Decimal(2)))
    assert [type(value) for value in (ben.wood, ben.water, ben.coin)] == [int, float, Decimal]


@pytest.mark.parametrize("ben", [{"wood": 1}, x.Inventory({"wood": 1})])
def test_keys_resolve_to_the_items_of_a_mapping(ben):
    world, _, _ = component_world(ben)
    world.deal({"resource.wood": 0.5}, {})
    assert ben == {"wood": 1.5}


def test_a_read_only_component_fails_the_deal():
    world, ada, _ = component_world(MappingProxyType({"wood": 1}))
    assert (world.deal({"resource.wood": 1}, {}).status, ada.wood) == ("FAILED", 10)


@pytest.mark.parametrize(
    "key", ["resource.gold", "tool.axe", "resource", "resource.label", "resource.sealed", "resource._secret"]
)
def test_only_public_numbers_are_keys(key):
    with pytest.raises(x.UnknownKey, match="'ada' has no key"):
        component_world()[0].propose({key: 1}, {})


def test_the_taker_needs_a_place_for_what_it_gets():
    with pytest.raises(x.UnknownKey, match="'ben' has no place"):
        component_world({})[0].propose({"resource.wood": 1}, {})


def test_a_hosts_own_interface_may_report_floats_and_nan_covers_nothing():
    held = {"wood": 0.3, "clay": float("nan")}
    world = World({"ada": SimpleNamespace(quantity=held.get, set_quantity=held.__setitem__)})
    world.deal({"wood": 0.1}, {})
    assert held["wood"] == Decimal("0.2")
    with pytest.raises(x.InsufficientHoldings):
        world.propose({"clay": 1}, {})
