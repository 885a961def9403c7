"""What a party can ask of the system. The system checks an action when it is used."""

from dataclasses import dataclass
from enum import StrEnum

from exchange.amounts import Amounts


class Response(StrEnum):
    ACCEPT = "accept"
    REJECT = "reject"
    COUNTER = "counter"


@dataclass(frozen=True, slots=True)
class ProposeExchangeAction:
    """The proposer gives `offer` and gets `ask`. One of them may be empty, for a gift or a request."""

    target_agent_id: str
    offer: Amounts
    ask: Amounts


@dataclass(frozen=True, slots=True)
class RespondToOfferAction:
    """An answer to the current terms.

    A counter is from the counterer's side: it gives `counter_offer` and gets `counter_ask`, and a side left
    as None stays as it is. With `revision`, the answer holds only for that revision of the terms.
    """

    negotiation_id: str
    response: Response | str
    counter_offer: Amounts | None = None
    counter_ask: Amounts | None = None
    revision: int | None = None
