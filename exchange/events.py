"""An event for every change to a negotiation, and their delivery."""

from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import ClassVar, TypeAlias

from exchange.amounts import Amount
from exchange.negotiation import Negotiation


class HandlerError(Exception):
    """Event handlers raised. The change stands, and every other handler was still called."""

    def __init__(self, errors: Sequence[Exception], negotiations: Sequence[Negotiation]) -> None:
        super().__init__(f"the change stands, but {len(errors)} handler call(s) raised, first {errors[0]!r}")
        self.errors = tuple(errors)
        self.negotiations = tuple(negotiations)


@dataclass(frozen=True, slots=True)
class Event:
    """`negotiation` is as the change left it, and `recipients` are the parties to be told."""

    name: ClassVar[str]
    negotiation: Negotiation
    recipients: tuple[str, ...]

    @property
    def tick(self) -> int:
        return self.negotiation.last_update_tick


class ExchangeProposed(Event):
    name = "exchange_proposed"


class ExchangeCountered(Event):
    name = "exchange_countered"


class ExchangeAccepted(Event):
    name = "exchange_accepted"


class ExchangeRejected(Event):
    name = "exchange_rejected"


class ExchangeWithdrawn(Event):
    name = "exchange_withdrawn"


class ExchangeCompleted(Event):
    name = "exchange_completed"


class ExchangeTimedOut(Event):
    name = "exchange_timed_out"


@dataclass(frozen=True, slots=True)
class ExchangeFailed(Event):
    """`error` is the refusal or the host's exception that stopped the transfer, if one did."""

    name = "exchange_failed"
    error: Exception | None = None


@dataclass(frozen=True, slots=True)
class ApplySocialEffect(Event):
    """`source_id` gave `target_id` an intangible in a deal that has completed."""

    name = "apply_social_effect"
    source_id: str
    target_id: str
    effect: str
    value: Amount


Handler: TypeAlias = Callable[[Event], object]


class Dispatcher:
    """Delivers events in the order of the changes, even when a handler makes further changes."""

    def __init__(self) -> None:
        # By the party that they listen for; None hears everything.
        self._handlers: dict[str | None, tuple[Handler, ...]] = {}
        self._queue: deque[Event] = deque()
        self._delivering = False

    def subscribe(self, handler: Handler, party_id: str | None) -> Callable[[], None]:
        if not callable(handler):
            raise TypeError(f"a handler must be callable, not {handler!r}")
        self._handlers[party_id] = (*self._handlers.get(party_id, ()), handler)
        subscribed = True

        def unsubscribe() -> None:
            nonlocal subscribed
            handlers = list(self._handlers.get(party_id, ()))
            if subscribed:
                handlers.remove(handler)
                self._handlers[party_id] = tuple(handlers)
                if not handlers:
                    del self._handlers[party_id]
            subscribed = False

        return unsubscribe

    def publish(self, events: Sequence[Event], changed: Sequence[Negotiation]) -> None:
        if not self._handlers:
            return
        self._queue.extend(events)
        if self._delivering:
            return
        errors: list[Exception] = []
        self._delivering = True
        try:
            while self._queue:
                self._deliver(self._queue.popleft(), errors)
        finally:
            self._delivering = False
        if errors:
            raise HandlerError(errors, changed) from errors[0]

    def _deliver(self, event: Event, errors: list[Exception]) -> None:
        handlers = self._handlers.get(None, ())
        for party_id in event.recipients:
            if party_id in self._handlers:
                handlers += self._handlers[party_id]
        for handler in handlers:
            try:
                handler(event)
            except Exception as error:
                errors.append(error)
