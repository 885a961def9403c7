"""Checks terms against the parties' holdings, and moves goods all at once or not at all."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import TypeAlias, cast

from exchange.amounts import Amount, Bundle, add, as_number, subtract
from exchange.errors import EmptyTerms, InsufficientHoldings, RollbackError, UnknownKey
from exchange.holdings import Holdings, OpenHoldings
from exchange.negotiation import Proposal

INTANGIBLES = ("social", "information", "increase_trust")

# Given the giver's id, the effect and its value: may it be given?
EffectCheck: TypeAlias = Callable[[str, str, Amount], bool]
_Write: TypeAlias = tuple[str, str, Amount | None]


def _sides(terms: Proposal) -> tuple[tuple[str, str, Bundle], ...]:
    """Giver, taker and goods, in each direction."""
    return (
        (terms.proposer_id, terms.responder_id, terms.offer),
        (terms.responder_id, terms.proposer_id, terms.ask),
    )


def _effect(key: str) -> str:
    return key.removeprefix("social.")


class Ledger:
    def __init__(self, intangibles: Iterable[str]) -> None:
        self.intangibles = frozenset([intangibles] if isinstance(intangibles, str) else intangibles)
        self.holdings: dict[str, Holdings] = {}
        self.effect_checks: list[EffectCheck] = []
        self.busy = False

    def check_proposal(self, terms: Proposal) -> None:
        """Every key must resolve, and the proposer must hold its side. The other may yet come by its own."""
        if not any(terms.offer.values()) and not any(terms.ask.values()):
            raise EmptyTerms("nothing would change hands: offer or ask for something")
        self._check(terms.proposer_id, terms.responder_id, terms.offer, must_cover=True)
        self._check(terms.responder_id, terms.proposer_id, terms.ask, must_cover=False)

    def transfer(self, terms: Proposal) -> None:
        """Move both sides, or raise with everything as it was."""
        written: list[_Write] = []
        sides = _sides(terms)
        self.busy = True
        try:
            for giver, taker, goods in sides:
                self._check(giver, taker, goods, must_cover=True)
            # Everything leaves before anything arrives, so that a full container can still swap.
            for giver, _, goods in sides:
                self._write(giver, goods, subtract, written)
            for _, taker, goods in sides:
                self._write(taker, goods, add, written)
        except BaseException as error:
            if unrestored := self._undo(written):
                raise RollbackError(unrestored) from error
            raise
        finally:
            self.busy = False

    def effects(self, terms: Proposal) -> Iterator[tuple[str, str, str, Amount]]:
        """Source, target, effect and value of each intangible."""
        for giver, taker, goods in _sides(terms):
            for key, amount in goods.items():
                if amount and key.partition(".")[0] in self.intangibles:
                    yield giver, taker, _effect(key), amount

    def _held(self, party_id: str, key: str) -> Amount | None:
        held = self.holdings[party_id].quantity(key)
        return held if held is None or type(held) is int else as_number(held, key)

    def _check(self, giver: str, taker: str, goods: Bundle, must_cover: bool) -> None:
        for key, amount in goods.items():
            if key.partition(".")[0] in self.intangibles:
                if must_cover and not all(check(giver, _effect(key), amount) for check in self.effect_checks):
                    raise InsufficientHoldings(f"{giver!r} has no {key!r} to give")
                continue
            held = self._held(giver, key)
            if held is None:
                raise UnknownKey(f"{giver!r} has no key {key!r}")
            if self._held(taker, key) is None and not hasattr(self.holdings[taker], "discard"):
                raise UnknownKey(f"{taker!r} has no place for {key!r}")
            # A host's NaN, which alone differs from itself, covers nothing.
            if must_cover and (held != held or held < amount):
                raise InsufficientHoldings(f"{giver!r} holds {held} of {key!r}, not {amount}")

    def _write(
        self, party_id: str, goods: Bundle, change: Callable[[Amount, Amount], Amount], written: list[_Write]
    ) -> None:
        for key, amount in goods.items():
            if amount and key.partition(".")[0] not in self.intangibles:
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
