"""Stands between the policy, which sees no words, and a strategy, which may both read and say them."""

import logging
from dataclasses import dataclass, replace
from decimal import Decimal

from agent.seller import phrasing
from agent.seller.protocol import Stock
from agent.seller.readback import PLAIN_OFFER, ReadBack
from agent.seller.strategy import Quote, Situation, Strategy, answer_of
from nlu.reading import Reading

MOST_WORDS_SAID = 25
MOST_WORDS_ANSWERED = 50
_SOME_PRICE = Decimal("12.50")

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Informed:
    """`reading` is of the buyer's newest line. A line of the strategy's that fails its check is left out."""

    strategy: Strategy
    reading: Reading | None
    stock: Stock

    def quote(self, situation: Situation) -> Quote | float | Decimal | None:
        quote = self.strategy.quote(replace(situation, reading=self.reading))
        if isinstance(quote, Quote) and quote.say:
            return replace(quote, say=self._checked(quote.say, MOST_WORDS_SAID))
        return quote

    def answer(self, topic: str, situation: Situation) -> str:
        """Empty if the strategy has none of its own."""
        try:
            line = answer_of(self.strategy, topic, replace(situation, reading=self.reading))
        except Exception as error:  # A user's strategy must not cost the turn.
            log.error("the strategy failed, so the usual answer is given: %r", error)
            return ""
        return "" if line is None else self._checked(line, MOST_WORDS_ANSWERED)

    def _checked(self, line: object, most_words: int) -> str:
        text = " ".join(str(line).split())
        if not isinstance(line, str) or not text.isprintable():
            fault: str | None = f"it must be plain text, unlike {line!r}"
        elif text.count(" ") >= most_words or len(text) > 20 * most_words:
            fault = f"it may have {most_words} words"
        else:
            fault = self._intrudes(text)
        if fault:
            log.error("a line of the strategy's is left out: %s", fault)
        return "" if fault else text

    def _intrudes(self, text: str) -> str | None:
        if self.reading is None or self.reading.reread is None:
            return "there is no reader to check its figures with" if any(map(str.isdigit, text)) else None
        goods = phrasing.describe({next(iter(self.stock.units)): Decimal(4)}, self.stock.units)
        offer = PLAIN_OFFER.format(goods=goods, price=phrasing.money(_SOME_PRICE, self.stock.currency))
        return ReadBack(self.reading.reread.sellers_line, self.stock).intrudes(text, offer)
