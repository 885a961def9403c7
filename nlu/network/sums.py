"""The prices in a message, from the role that the network gives each number."""

from dataclasses import replace
from decimal import Decimal
from typing import NamedTuple

from nlu.amounts.items import base_amount
from nlu.amounts.totals import rate_of, total_of
from nlu.commands import Commands, Goods, Price, PriceRole, Start, Verb
from nlu.labels import Role
from nlu.lexicon.glossary import EACH
from nlu.mentions import Mentions, Number
from nlu.words.tokens import Token

_ROLES = {
    Role.LESS: PriceRole.LESS,
    Role.MORE: PriceRole.MORE,
    Role.QUOTED: PriceRole.QUOTED,
    Role.REFUSED: PriceRole.REFUSED,
    Role.BUDGET: PriceRole.BUDGET,
    Role.WORTH: PriceRole.WORTH,
}


class Figure(NamedTuple):
    """A number that the speaker said, with the chance of each role."""

    number: Number
    token: Token
    chances: dict[Role, float]

    @property
    def offered(self) -> float:
        return self.chances[Role.OFFER] + self.chances[Role.EACH]

    @property
    def is_unwritten_rate(self) -> bool:
        """An offer that seems to be for each unit, although the speaker did not say so."""
        is_rate = self.role is Role.OFFER and self.chances[Role.EACH] > self.chances[Role.OFFER]
        return is_rate and not self.token.unit

    @property
    def role(self) -> Role:
        """OFFER stands for a rate too."""
        chances = self.chances | {Role.OFFER: self.offered, Role.EACH: 0}
        return max(chances, key=chances.__getitem__)


def figures_in(mentions: Mentions, roles: list[dict[Role, float]]) -> list[Figure]:
    figures = []
    for number, chances in zip(mentions.numbers, roles, strict=True):
        if number.tag:
            if mentions.listed and number.tag == "MONEY":  # A seller's sum is never without a role.
                chances = chances | {Role.OFFER: chances[Role.OFFER] + chances[Role.NONE], Role.NONE: 0}
            asked_about = Token("NUMBER", "", 0, 0, value=number.value)
            token = asked_about if number.at is None else mentions.tokens[number.at]
            # A measure's unit would be taken for that of a rate.
            figures.append(
                Figure(number, replace(token, unit="") if token.tag == "MEASURE" else token, chances)
            )
    return figures


def prices_of(figures: list[Figure], edits: Commands, mentions: Mentions) -> list[Price]:
    """All that is offered comes last, as one price."""
    prices, offers = [], []
    for figure in figures:
        token, role = figure.token, figure.role
        if role is Role.OFFER:
            offers.append(replace(token, unit=EACH) if figure.is_unwritten_rate else token)
        elif role is Role.PERCENT:
            share = token.value / 100 if token.value >= 1 else token.value
            prices.append(replace(price_of(PriceRole.LESS, token, mentions), value=share, share=True))
        elif role is not Role.NONE:
            prices.append(price_of(_ROLES[role], token, mentions))
    return [*prices, _offer(offers, edits, mentions)] if offers else prices


def price_of(role: PriceRole, token: Token, mentions: Mentions) -> Price:
    currencies = (each.name for each in (token, *mentions.tokens) if each.tag == "MONEY")
    price = Price(role, token.value, next(currencies, None), start=token.start, end=token.end)
    if token.unit:
        price.good, per = rate_of(token, mentions.items, mentions.glossary)
        price.per = per or Decimal(0)
    return price


def _offer(offers: list[Token], edits: Commands, mentions: Mentions) -> Price:
    """A rate for an order that the message only edits is left for the seller to multiply."""
    price, wanted = price_of(PriceRole.PROPOSED, offers[-1], mentions), []
    for edit in Goods.among(edits):
        items = [item for item in mentions.items if item.good == edit.good]
        if edit.amount and edit.verb is not Verb.REMOVE and items:
            stated = (item for item in items if base_amount(item, mentions.glossary) == edit.amount)
            wanted.append(next(stated, replace(items[0], count=edit.amount, unit="")))
    is_whole = Start.among(edits) or not mentions.scene.order or not offers[-1].unit
    total = total_of(offers, wanted, mentions.items, mentions.glossary) if is_whole else None
    return price if total is None else replace(price, value=total, per=None, good=None)
