"""The exchange system: actions and the current tick go in, and snapshots and events come out."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from exchange import errors, events
from exchange.actions import ProposeExchangeAction, RespondToOfferAction, Response
from exchange.amounts import as_bundle
from exchange.book import Book, after
from exchange.holdings import Holdings, dump_holdings, load_holdings
from exchange.ledger import INTANGIBLES, EffectCheck, Ledger
from exchange.negotiation import Negotiation, NegotiationComponent, Proposal
from exchange.saved import VERSION, restoring, typed
from exchange.transitions import Move, Status

_MOVES = {response.value: Move(response.value) for response in Response}


class ExchangeSystem:
    """Negotiations between any two parties. Each method raises a `Refusal` or makes its whole change.

    A timeout of None never runs out. With `deferred_settlement`, an accepted deal waits for `confirm` or
    `refuse`. A key is intangible when its first part is in `intangibles`. Use a system from one thread.
    """

    def __init__(
        self,
        negotiation_timeout_ticks: int | None = 10,
        deferred_settlement: bool = False,
        *,
        settlement_timeout_ticks: int | None = None,
        intangibles: Iterable[str] = INTANGIBLES,
    ) -> None:
        self._deferred = bool(deferred_settlement)
        self._book = Book(negotiation_timeout_ticks, settlement_timeout_ticks)
        self._ledger = Ledger(intangibles)
        self._dispatcher = events.Dispatcher()

    @property
    def negotiation_timeout_ticks(self) -> int | None:
        return self._book.timeouts[Status.PENDING]

    @property
    def parties(self) -> tuple[str, ...]:
        return tuple(self._book.components)

    @property
    def open_negotiations(self) -> tuple[Negotiation, ...]:
        return tuple(self._book.open.values())

    def has_party(self, party_id: str) -> bool:
        return isinstance(party_id, str) and party_id in self._book.components

    def component(self, party_id: str) -> NegotiationComponent:
        try:
            return self._book.components[party_id]
        except (KeyError, TypeError):
            raise errors.UnknownParty(f"there is no party {party_id!r}: add it with add_party") from None

    def holdings(self, party_id: str) -> Holdings:
        return self._ledger.holdings[self.component(party_id).party_id]

    def get(self, negotiation_id: str) -> Negotiation:
        """The latest snapshot of an open negotiation."""
        return self._book.get(negotiation_id)

    def subscribe(self, handler: events.Handler, party_id: str | None = None) -> Callable[[], None]:
        """Hear every event, or only those for one party. Call the result to unsubscribe."""
        if party_id is not None:
            self.component(party_id)
        return self._dispatcher.subscribe(handler, party_id)

    def check_effects(self, check: EffectCheck) -> None:
        """Have `check(giver_id, effect, value)` say whether a party has an intangible to give."""
        self._ledger.effect_checks.append(check)

    def add_party(self, party_id: str, holdings: Holdings) -> NegotiationComponent:
        self._admit()
        if not isinstance(party_id, str):
            raise errors.InvalidParty(f"a party's id must be text, not {party_id!r}")
        if self.has_party(party_id):
            raise errors.DuplicateParty(f"there is already a party {party_id!r}")
        if not isinstance(holdings, Holdings) or isinstance(holdings, type):
            raise errors.InvalidParty(
                f"{party_id!r} needs holdings such as Inventory({{...}}) or Unlimited()"
            )
        self._ledger.holdings[party_id] = holdings
        return self._book.add_party(party_id)

    def remove_party(self, party_id: str, tick: int) -> list[Negotiation]:
        """Take a party out. Its open negotiations fail, and are returned."""
        self._admit(tick)
        failed = [
            self._book.record(after(each, Move.LEAVE, max(tick, each.last_update_tick), f"{party_id!r} left"))
            for each in self.component(party_id).active_negotiations.values()
        ]
        self._book.remove_party(party_id)
        del self._ledger.holdings[party_id]
        self._dispatcher.publish([events.ExchangeFailed(each, each.parties) for each in failed], failed)
        return failed

    def propose(self, initiator_id: str, action: ProposeExchangeAction, tick: int) -> Negotiation:
        self._admit(tick)
        target_id = action.target_agent_id
        if self.component(initiator_id) is self.component(target_id):
            raise errors.SelfTrade(f"{initiator_id!r} cannot trade with itself")
        offer, ask = as_bundle(action.offer, "offer"), as_bundle(action.ask, "ask")
        proposal = Proposal(initiator_id, target_id, offer, ask, tick)
        self._ledger.check_proposal(proposal)
        negotiation = self._book.start(proposal)
        self._dispatcher.publish((events.ExchangeProposed(negotiation, (target_id,)),), (negotiation,))
        return negotiation

    def respond(self, party_id: str, action: RespondToOfferAction, tick: int) -> Negotiation:
        """Accept, reject or counter. An acceptance that holdings do not cover returns FAILED."""
        move = _MOVES.get(action.response) if isinstance(action.response, str) else None
        if move is None:
            raise errors.UnknownResponse(f"{action.response!r} is not one of {', '.join(_MOVES)}")
        current = self._find(action.negotiation_id, move, tick, party_id)
        terms = current.history[-1]
        if party_id != terms.responder_id:
            raise errors.NotYourTurn(f"{current.negotiation_id} waits for {terms.responder_id!r} to answer")
        if action.revision is not None and action.revision != current.revision:
            raise errors.StaleResponse(
                f"the terms are at revision {current.revision}, not {action.revision!r}"
            )
        told = (terms.proposer_id,)
        if move is Move.COUNTER:
            counter = self._counter(terms, action, tick)
            return self._commit(events.ExchangeCountered(after(current, move, tick, counter=counter), told))
        if action.counter_offer or action.counter_ask:
            raise errors.MalformedTerms(f"counter terms go with a counter, not with {move.value!r}")
        if move is Move.REJECT:
            return self._commit(events.ExchangeRejected(after(current, move, tick, "rejected"), told))
        accepted = events.ExchangeAccepted(after(current, move, tick), told)
        return (
            self._commit(accepted) if self._deferred else self._settle(accepted.negotiation, tick, accepted)
        )

    def withdraw(self, party_id: str, negotiation_id: str, tick: int) -> Negotiation:
        """Take back terms that have not been answered. The negotiation ends as REJECTED."""
        current = self._find(negotiation_id, Move.WITHDRAW, tick, party_id)
        if party_id == current.awaiting:
            raise errors.NotYourTurn(f"the terms in {negotiation_id} are not {party_id!r}'s own: reject them")
        withdrawn = after(current, Move.WITHDRAW, tick, "withdrawn")
        return self._commit(events.ExchangeWithdrawn(withdrawn, (current.other(party_id),)))

    def confirm(self, negotiation_id: str, tick: int) -> Negotiation:
        """Settle an accepted deal: COMPLETED, or FAILED if holdings do not cover it."""
        return self._settle(self._find(negotiation_id, Move.SETTLE, tick), tick)

    def refuse(self, negotiation_id: str, reason: str, tick: int) -> Negotiation:
        """End an accepted deal as FAILED, with nothing moved."""
        failed = after(self._find(negotiation_id, Move.FAIL, tick), Move.FAIL, tick, str(reason))
        return self._commit(events.ExchangeFailed(failed, failed.parties))

    def update(self, current_tick: int) -> list[Negotiation]:
        """Time out, and return, the negotiations that have been idle for more than their timeout."""
        self._admit(current_tick)
        book = self._book
        expired = [
            book.record(after(book.open[overdue], Move.EXPIRE, current_tick, "timed out"))
            for overdue in book.deadlines.pop_overdue(current_tick)
        ]
        self._dispatcher.publish([events.ExchangeTimedOut(each, each.parties) for each in expired], expired)
        return expired

    def to_dict(self) -> dict[str, Any]:
        """JSON-ready state. Handlers, effect checks and a host's own holdings are the host's to keep."""
        self._admit()
        return {
            "version": VERSION,
            "negotiation_timeout_ticks": self.negotiation_timeout_ticks,
            "deferred_settlement": self._deferred,
            "settlement_timeout_ticks": self._book.timeouts[Status.ACCEPTED],
            "intangibles": sorted(self._ledger.intangibles),
            "issued": self._book.issued,
            "parties": dump_holdings(self._ledger.holdings),
            "negotiations": [each.to_dict() for each in self._book.open.values()],
        }

    @classmethod
    def from_dict(
        cls, data: Mapping[str, Any], holdings: Mapping[str, Holdings] | None = None
    ) -> "ExchangeSystem":
        """Restore a system. `holdings` supplies the host's own by party, and overrides saved ones."""
        with restoring("an exchange system", data):
            system = cls(
                data["negotiation_timeout_ticks"],
                typed(data, "deferred_settlement", bool),
                settlement_timeout_ticks=data["settlement_timeout_ticks"],
                intangibles=typed(data, "intangibles", list),
            )
            for party_id, held in load_holdings(data["parties"], holdings or {}).items():
                system.add_party(party_id, held)
            system._book.restore(typed(data, "issued", int), map(Negotiation.from_dict, data["negotiations"]))
            return system

    def _admit(self, tick: int = 0) -> None:
        if self._ledger.busy:
            raise errors.TransferInProgress(
                "holdings are being checked or moved: act from an event handler instead"
            )
        if type(tick) is not int:
            raise errors.InvalidTick(f"a tick must be an int, not {tick!r}")

    def _find(self, negotiation_id: str, move: Move, tick: int, *actors: str) -> Negotiation:
        self._admit(tick)
        negotiation = self._book.get(negotiation_id)
        for party_id in actors:
            if party_id not in negotiation.parties:
                raise errors.NotAParticipant(f"{party_id!r} is not a party to {negotiation_id}")
        self._book.check_move(negotiation, move, tick)
        return negotiation

    def _counter(self, terms: Proposal, action: RespondToOfferAction, tick: int) -> Proposal:
        if action.counter_offer is None and action.counter_ask is None:
            raise errors.EmptyTerms("a counter needs counter_offer, counter_ask or both")
        offer = (
            terms.ask if action.counter_offer is None else as_bundle(action.counter_offer, "counter_offer")
        )
        ask = terms.offer if action.counter_ask is None else as_bundle(action.counter_ask, "counter_ask")
        counter = Proposal(terms.responder_id, terms.proposer_id, offer, ask, tick)
        self._ledger.check_proposal(counter)
        return counter

    def _settle(self, accepted: Negotiation, tick: int, *earlier: events.Event) -> Negotiation:
        try:
            effects = self._ledger.transfer(accepted.history[-1])
        except Exception as error:
            reason = str(error) if isinstance(error, errors.Refusal) else f"{type(error).__name__}: {error}"
            failed = after(accepted, Move.FAIL, tick, reason)
            try:
                self._commit(*earlier, events.ExchangeFailed(failed, failed.parties, error))
            finally:
                # Wrong totals matter more than a handler's error.
                if isinstance(error, errors.RollbackError):
                    raise error
            return failed
        done = after(accepted, Move.SETTLE, tick)
        parties = done.parties
        applied = [events.ApplySocialEffect(done, parties, *effect) for effect in effects] if effects else ()
        # Effects come first, so that whoever hears of the completion finds them applied.
        return self._commit(*earlier, *applied, events.ExchangeCompleted(done, parties))

    def _commit(self, *changes: events.Event) -> Negotiation:
        """Record the last snapshot, and only then let handlers run."""
        negotiation = self._book.record(changes[-1].negotiation)
        self._dispatcher.publish(changes, (negotiation,))
        return negotiation
