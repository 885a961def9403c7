"""What can go wrong. A `Refusal` changes nothing, and a `RollbackError` follows a change."""

from collections.abc import Sequence


class Refusal(Exception):
    """A request was turned down. Nothing changed and no event was sent."""


class UnknownParty(Refusal):
    """No party has this id."""


class InvalidParty(Refusal):
    """A party's id is not text, or its holdings lack the `Holdings` methods."""


class DuplicateParty(Refusal):
    """A party already has this id."""


class SelfTrade(Refusal):
    """A party made a proposal to itself."""


class NotAParticipant(Refusal):
    """An outsider acted on a negotiation between two others."""


class NotYourTurn(Refusal):
    """A party answered its own offer, or withdrew the other's."""


class UnknownNegotiation(Refusal):
    """No negotiation ever had this id."""


class NegotiationClosed(Refusal):
    """The negotiation has finished."""


class NegotiationExpired(Refusal):
    """The negotiation has been idle for too long, though `update` has not yet removed it."""


class StaleResponse(Refusal):
    """The response names a revision of the terms other than the current one."""


class AlreadyAccepted(Refusal):
    """The deal is agreed and waits for settlement."""


class NotAccepted(Refusal):
    """Only an accepted deal can be confirmed or refused."""


class UnknownResponse(Refusal):
    """The response is none of accept, reject and counter."""


class MalformedTerms(Refusal):
    """A side is not a mapping with text keys, or counter terms came with an accept or a reject."""


class EmptyTerms(Refusal):
    """Nothing would change hands."""


class UnknownKey(Refusal):
    """The giver has no such key, or the taker has no place for it."""


class InsufficientHoldings(Refusal):
    """A party offered more than it holds."""


class InvalidAmount(Refusal):
    """The base of the four refusals over an amount."""


class NonNumericAmount(InvalidAmount):
    """An amount is not a number. Text and `bool` are not numbers."""


class NonFiniteAmount(InvalidAmount):
    """An amount is infinite or NaN."""


class NegativeAmount(InvalidAmount):
    """An amount is below zero."""


class AmountOutOfRange(InvalidAmount):
    """An amount has too many digits before or after the point."""


class InvalidTick(Refusal):
    """A tick or timeout is not an `int`, a timeout is negative, or a tick precedes the last move."""


class TransferInProgress(Refusal):
    """A host's holdings called back into the system while it was checking or moving goods."""


class InvalidState(Refusal):
    """Saved state is damaged or of another version."""


class RollbackError(Exception):
    """A transfer broke off, and a host's holdings also refused their old values. The deal is FAILED."""

    def __init__(self, unrestored: Sequence[tuple[str, str, object]]) -> None:
        places = ", ".join(f"{party}'s {key} should be {amount}" for party, key, amount in unrestored)
        super().__init__(f"a failed transfer could not be undone: {places}")
        self.unrestored = tuple(unrestored)
