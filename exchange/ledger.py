"""Checks terms against the parties' holdings, and moves goods all at once or not at all."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from decimal import Decimal
from typing import TypeAlias, cast

from exchange.amounts import Amount, add, as_number, subtract
from exchange.errors import EmptyTerms, InsufficientHoldings, RollbackError, UnknownKey
from exchange.holdings import Holdings, OpenHoldings
from exchange.negotiation import Proposal

INTANGIBLES = ("social", "information", "increase_trust")

# Given the giver's id, the effect and its value: may it be given?
EffectCheck: TypeAlias = Callable[[str, str, Amount], bool]
# Giver, taker, key or effect, and amount.
Leg: TypeAlias = tuple[str, str, str, Amount]
# Party, key, and the total before.
_Write: TypeAlias = tuple[str, str, Amount | None]


class Ledger:
    def __init__(self, intangibles: Iterable[str]) -> None:
        self.intangibles = frozenset([intangibles] if isinstance(intangibles, str) else intangibles)
        self.holdings: dict[str, Holdings] = {}
        self.effect_checks: list[EffectCheck] = []
        self.busy = False

    def check_proposal(self, terms: Proposal) -> None:
        """Every key must resolve, and the proposer must hold its side. The other may yet come by its own."""
        goods, effects = self._plan(terms, both_must_cover=False)
        if not goods and not effects:
            raise EmptyTerms("nothing would change hands: offer or ask for something")

    def transfer(self, terms: Proposal) -> list[Leg]:
        """Move both sides' goods and return the effects to apply, or raise with everything as it was."""
        goods, effects = self._plan(terms, both_must_cover=True)
        written: list[_Write] = []
        self.busy = True
        try:
            # Everything leaves before anything arrives, so that a full container can still swap.
            for giver, _, key, amount in goods:
                self._write(giver, key, subtract, amount, written)
            for _, taker, key, amount in goods:
                self._write(taker, key, add, amount, written)
        except BaseException as error:
            if unrestored := self._undo(written):
                raise RollbackError(unrestored) from error
            raise
        finally:
            self.busy = False
        return effects

    def _plan(self, terms: Proposal, both_must_cover: bool) -> tuple[list[Leg], list[Leg]]:
        """The goods to move and the effects to apply, each of them checked."""
        goods: list[Leg] = []
        effects: list[Leg] = []
        self.busy = True
        try:
            for giver, taker, side, must_cover in (
                (terms.proposer_id, terms.responder_id, terms.offer, True),
                (terms.responder_id, terms.proposer_id, terms.ask, both_must_cover),
            ):
                for key, amount in side.items():
                    if key.partition(".")[0] not in self.intangibles:
                        self._check_good(giver, taker, key, amount if must_cover else 0)
                        if amount:
                            goods.append((giver, taker, key, amount))
                    elif amount:
                        effect = key.removeprefix("social.")
                        if must_cover and not all(can(giver, effect, amount) for can in self.effect_checks):
                            raise InsufficientHoldings(f"{giver!r} has no {key!r} to give")
                        effects.append((giver, taker, effect, amount))
        finally:
            self.busy = False
        return goods, effects

    def _check_good(self, giver: str, taker: str, key: str, needed: Amount) -> None:
        held = self._held(giver, key)
        if held is None:
            raise UnknownKey(f"{giver!r} has no key {key!r}")
        if not hasattr(self.holdings[taker], "discard") and self._held(taker, key) is None:
            raise UnknownKey(f"{taker!r} has no place for {key!r}")
        # A host's NaN, which alone differs from itself, covers nothing.
        if needed and (held != held or held < needed):
            raise InsufficientHoldings(f"{giver!r} holds {held} of {key!r}, not {needed}")

    def _held(self, party_id: str, key: str) -> Amount | None:
        held = self.holdings[party_id].quantity(key)
        if held is None or type(held) is int or type(held) is Decimal:
            return held
        return as_number(held, key)

    def _write(
        self,
        party_id: str,
        key: str,
        change: Callable[[Amount, Amount], Amount],
        amount: Amount,
        written: list[_Write],
    ) -> None:
        before = self._held(party_id, key)
        # Noted first, since a component may store the value and only then raise.
        written.append((party_id, key, before))
        self.holdings[party_id].set_quantity(key, change(before or 0, amount))

    def _undo(self, written: list[_Write]) -> list[_Write]:
        """Put the old totals back, and return those that a component would not take."""
        for party_id, key, before in reversed(written):
            # What counts is whether the total is right afterwards, which is checked below.
            with suppress(Exception):
                if before is None:
                    cast(OpenHoldings, self.holdings[party_id]).discard(key)
                else:
                    self.holdings[party_id].set_quantity(key, before)
        originals = {(id(self.holdings[write[0]]), write[1]): write for write in reversed(written)}
        return [write for write in originals.values() if not self._is_restored(*write)]

    def _is_restored(self, party_id: str, key: str, before: Amount | None) -> bool:
        try:
            return self._held(party_id, key) == before
        except Exception:
            return False
