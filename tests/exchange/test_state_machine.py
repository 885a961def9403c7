"""Random play against a model that shares no code with the core, not even the transition table."""

import json
from collections import Counter
from dataclasses import dataclass
from fractions import Fraction

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

import exchange as x

PARTIES, KEYS, START, TIMEOUT = ["a", "b", "c"], ["wood", "coin"], 5, 3
parties = st.sampled_from(PARTIES)
bundles = st.dictionaries(st.sampled_from(KEYS), st.sampled_from([1, 2, 4, 5, 0.1, 0]), max_size=2)
picks = st.integers(0, 30)
rarely = st.sampled_from([False] * 4 + [True])


class Breakable(dict):
    """Checks nothing itself, so only the core keeps it from going negative."""

    breaks = False
    quantity = dict.get

    def set_quantity(self, key, amount):
        self[key] = amount
        if self.breaks:
            self.breaks = False
            raise OSError


@dataclass
class Deal:
    gives: dict
    turn: str | None
    tick: int

    def other(self, party):
        return next(each for each in self.gives if each != party)


def exact(bundle):
    return {key: Fraction(str(amount)) for key, amount in bundle.items() if amount}


class Play(RuleBasedStateMachine):
    @initialize(deferred=st.booleans())
    def start(self, deferred):
        self.deferred, self.tick = deferred, 0
        self.holdings = {party: Breakable(dict.fromkeys(KEYS, START)) for party in PARTIES}
        self.system = x.ExchangeSystem(TIMEOUT, deferred)
        for party, held in self.holdings.items():
            self.system.add_party(party, held)
        self.events = []
        self.system.subscribe(self.events.append)
        self.balances = {party: dict.fromkeys(KEYS, Fraction(START)) for party in PARTIES}
        self.open, self.ended = {}, {}

    def covers(self, party, goods):
        return all(self.balances[party][key] >= amount for key, amount in goods.items())

    def is_fair_offer(self, party, offer, ask):
        return bool(exact(offer) or exact(ask)) and self.covers(party, exact(offer))

    def is_overdue(self, deal):
        return deal.turn is not None and self.tick - deal.tick > TIMEOUT

    def pick(self, number):
        name = list(self.open)[number % len(self.open)]
        return name, self.open[name]

    def attempt(self, legal, call, *arguments):
        if legal:
            return call(*arguments, self.tick)
        with pytest.raises(x.Refusal):
            call(*arguments, self.tick)
        return None

    def end(self, name, status):
        del self.open[name]
        self.ended[name] = status

    def settle(self, name, broken=None):
        deal = self.open[name]
        if broken in deal.gives or not all(self.covers(*side) for side in deal.gives.items()):
            return self.end(name, "FAILED")
        for party, goods in deal.gives.items():
            for key, amount in goods.items():
                self.balances[party][key] -= amount
                self.balances[deal.other(party)][key] += amount
        return self.end(name, "COMPLETED")

    @rule(by=parties, to=parties, offer=bundles, ask=bundles)
    def propose(self, by, to, offer, ask):
        legal = by != to and self.is_fair_offer(by, offer, ask)
        if made := self.attempt(legal, self.system.propose, by, x.ProposeExchangeAction(to, offer, ask)):
            assert made.negotiation_id not in {**self.open, **self.ended}
            self.open[made.negotiation_id] = Deal({by: exact(offer), to: exact(ask)}, to, self.tick)

    @precondition(lambda self: self.open)
    @rule(number=picks, anyone=parties, barges_in=rarely, broken=st.sampled_from([None] * 6 + PARTIES))
    def accept(self, number, anyone, barges_in, broken):
        name, deal = self.pick(number)
        by = anyone if barges_in else deal.turn or anyone
        legal = by == deal.turn and not self.is_overdue(deal)
        for party, held in self.holdings.items():
            held.breaks = party == broken
        if self.attempt(legal, self.system.respond, by, x.RespondToOfferAction(name, "accept")):
            deal.turn, deal.tick = None, self.tick
            if not self.deferred:
                self.settle(name, broken)
        for held in self.holdings.values():
            held.breaks = False

    @precondition(lambda self: self.open)
    @rule(number=picks, by=parties, offer=bundles, ask=bundles)
    def counter(self, number, by, offer, ask):
        name, deal = self.pick(number)
        legal = by == deal.turn and not self.is_overdue(deal) and self.is_fair_offer(by, offer, ask)
        if self.attempt(legal, self.system.respond, by, x.RespondToOfferAction(name, "counter", offer, ask)):
            self.open[name] = Deal({by: exact(offer), deal.other(by): exact(ask)}, deal.other(by), self.tick)

    @precondition(lambda self: self.open)
    @rule(number=picks, by=parties, withdraws=st.booleans())
    def walk_away(self, number, by, withdraws):
        name, deal = self.pick(number)
        legal = (
            deal.turn and not self.is_overdue(deal) and by in deal.gives and (by != deal.turn) == withdraws
        )
        reject = (self.system.respond, by, x.RespondToOfferAction(name, "reject"))
        if self.attempt(legal, *((self.system.withdraw, by, name) if withdraws else reject)):
            self.end(name, "REJECTED")

    @precondition(lambda self: self.open and self.deferred)
    @rule(number=picks, refuses=rarely)
    def rule_on(self, number, refuses):
        name, deal = self.pick(number)
        if refuses and self.attempt(deal.turn is None, self.system.refuse, name, "no"):
            self.end(name, "FAILED")
        elif self.attempt(deal.turn is None, self.system.confirm, name):
            self.settle(name)

    @precondition(lambda self: self.ended)
    @rule(number=picks, by=parties)
    def repeat(self, number, by):
        name = list(self.ended)[number % len(self.ended)]
        self.attempt(False, self.system.respond, by, x.RespondToOfferAction(name, "accept"))
        self.attempt(False, self.system.confirm, name)

    @precondition(lambda self: self.open)
    @rule(ticks=st.integers(0, 2), sweeps=st.booleans())
    def wait(self, ticks, sweeps):
        self.tick += ticks
        if sweeps:
            self.system.update(self.tick)
            for name in [name for name, deal in self.open.items() if self.is_overdue(deal)]:
                self.end(name, "TIMED_OUT")

    @precondition(lambda self: self.open)
    @rule()
    def save_and_restore(self):
        self.system = x.ExchangeSystem.from_dict(json.loads(json.dumps(self.system.to_dict())), self.holdings)
        self.system.subscribe(self.events.append)

    @invariant()
    def holdings_match_are_conserved_and_never_negative(self):
        assert {
            p: {k: Fraction(v) for k, v in held.items()} for p, held in self.holdings.items()
        } == self.balances
        for key in KEYS:
            amounts = [held[key] for held in self.holdings.values()]
            assert sum(amounts) == START * len(PARTIES)
            assert min(amounts) >= 0

    @invariant()
    def each_deal_ends_once(self):
        endings = [e.negotiation for e in self.events if not e.negotiation.status.is_open]
        assert Counter((each.negotiation_id, each.status) for each in endings) == Counter(self.ended.items())

    @invariant()
    def components_hold_exactly_the_open_deals(self):
        for party in PARTIES:
            active = self.system.component(party).active_negotiations
            assert {n: (exact(d.gives(party)), d.awaiting) for n, d in active.items()} == {
                n: (d.gives[party], d.turn) for n, d in self.open.items() if party in d.gives
            }

    def teardown(self):
        if not hasattr(self, "system"):
            return
        for name, deal in self.open.items():
            if deal.turn is None:
                self.system.confirm(name, self.tick)
        self.system.update(self.tick + TIMEOUT + 1)
        assert self.system.open_negotiations == ()
        assert not any(self.system.component(party).active_negotiations for party in PARTIES)
        assert not self.system._book.deadlines._deadline


TestPlay = Play.TestCase
TestPlay.settings = settings(max_examples=150, stateful_step_count=60)
