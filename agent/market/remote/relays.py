"""The body of an agent's `/relayMessage`, checked and turned into what the referee takes.

What the platform refuses is refused with its rationale. What would crash it or spoil its books is refused
with a rationale of ours. Whatever else is wrong is noted, and the message goes on.
"""

from dataclasses import dataclass, field
from decimal import Decimal
from typing import Annotated, NoReturn

from pydantic import BaseModel, Field, ValidationError

from agent.bakery import BAKERY
from agent.market.game import BUYER, CENT
from agent.market.remote.breaches import Kind, quoted
from agent.market.remote.caller import Json
from agent.seller.platform import NO_AMOUNT, NO_PRICE, TOO_LONG, Rules
from agent.seller.protocol import Bundle, OfferType, SellerBid, Stock
from nlu.reading import MAX_TEXT_LENGTH

LARGEST = 10**9  # amount or price
Number = Annotated[float, Field(strict=True, ge=0, le=LARGEST)]


class RefusedError(Exception):
    def __init__(self, kind: Kind, detail: str, rationale: str | None) -> None:
        super().__init__(detail)
        self.kind = kind
        self.rationale = rationale


class _Price(BaseModel):
    value: Number
    unit: object = None


class _Terms(BaseModel):
    quantity: dict[str, Number]
    price: _Price


class _UnusableBidError(Exception):
    """The platform lets this bid through, but it cannot be booked."""


@dataclass(slots=True)
class Checker:
    """For one relay. `notes` gathers the breaches that do not stop it."""

    name: str
    stock: Stock
    rules: Rules
    round_id: str
    sold: Bundle  # by this seller so far
    notes: list[tuple[Kind, str]] = field(default_factory=list)

    def check(self, body: Json) -> tuple[str, SellerBid | None]:
        """The text and the bid. Raises `RefusedError`."""
        if self.rules is Rules.CURRENT and body.get("roundId") != self.round_id:
            _refuse(Kind.MALFORMED, "roundId must be the one that /setUtility gave")
        if body.get("speaker") != self.name:
            _refuse(Kind.MALFORMED, f"speaker must be {self.name}, the name that /setUtility gave")
        if "now" in body:
            self.notes.append((Kind.MALFORMED, "a field called now overrides the platform's clock"))
        bid, text = self._bid(body), body.get("text")
        if not isinstance(text, str) or not text:
            raise RefusedError(Kind.MALFORMED, "text must be a string that is not empty", None)
        if body.get("role") != "seller":
            raise RefusedError(Kind.MALFORMED, "role must be seller", None)
        if len(text) > MAX_TEXT_LENGTH:
            raise RefusedError(Kind.TURN_RULE, TOO_LONG, TOO_LONG)
        # Control codes could drive a terminal, and a lone surrogate cannot be saved.
        return "".join(c if c.isprintable() or c == "\n" else " " for c in text), bid

    def _bid(self, body: Json) -> SellerBid | None:
        bid = body.get("bid")
        if bid is None:
            return None
        if not isinstance(bid, dict) or bid.get("type") not in list(OfferType):
            self.notes.append((Kind.BAD_BID, f"a bid's type must be one of {', '.join(OfferType)}"))
            return None
        kind = OfferType(bid["type"])
        if kind is OfferType.REJECT:
            if bid.get("price") is None:
                self.notes.append((Kind.BAD_BID, "the platform's page hides a Reject that has no price"))
            return SellerBid(kind, {}, Decimal(0))
        if kind is OfferType.ACCEPT and body.get("addressee") != BUYER:
            self.notes.append((Kind.MALFORMED, f"an Accept not addressed to {BUYER} gives the buyer nothing"))
        if self.rules is Rules.CURRENT and (rationale := _missing_from(bid)):
            _refuse(Kind.BAD_BID, rationale)
        try:
            return self._terms(kind, bid)
        except _UnusableBidError as error:
            if kind is OfferType.ACCEPT:
                _refuse(Kind.BAD_BID, str(error))
            self.notes.append((Kind.BAD_BID, str(error)))
            return None

    def _terms(self, kind: OfferType, bid: Json) -> SellerBid:
        try:
            terms = _Terms.model_validate(bid)
        except ValidationError as error:
            raise _UnusableBidError(_fault_at(error.errors()[0]["loc"])) from None
        if unknown := [good for good in terms.quantity if good not in self.stock.units]:
            raise _UnusableBidError(f"there is no good called {quoted(unknown[0][:40])}")
        bundle = {good: _exact(amount) for good, amount in terms.quantity.items()}
        most = max(
            BAKERY.most_units, int((self.stock.budget or 0) / max(CENT, min(self.stock.costs.values())))
        )
        if kind is OfferType.ACCEPT and any(n + self.sold.get(g, 0) > most for g, n in bundle.items()):
            raise _UnusableBidError(f"a seller may sell at most {most} of a good in a round")
        if terms.price.unit != self.stock.currency:
            self.notes.append((Kind.BAD_BID, f"a price's unit must be {self.stock.currency}"))
        return SellerBid(kind, bundle, _exact(terms.price.value))


def _missing_from(bid: Json) -> str | None:
    """The current orchestrator's rationale. A bid with no goods at all is left to the referee."""
    quantity, price = bid.get("quantity"), bid.get("price")
    if not isinstance(price, dict) or price.get("value") is None:
        return NO_PRICE
    missing = (good for good, n in quantity.items() if n is None) if isinstance(quantity, dict) else ()
    return next((NO_AMOUNT.format(good[:40]) for good in missing), None)


def _fault_at(place: tuple[int | str, ...]) -> str:
    if len(place) == 1:
        return "a bid's quantity and price must be objects"
    name = "a price's value" if place[0] == "price" else f"the amount of {str(place[1])[:40]}"
    return f"{name} must be a number from 0 to {LARGEST:,}"


def _exact(number: float) -> Decimal:
    return Decimal(repr(abs(round(number, 6))).removesuffix(".0"))


def _refuse(kind: Kind, detail: str) -> NoReturn:
    raise RefusedError(kind, detail, detail)
