"""A correction is kept to as much of its conversation as it leaned on, and no more."""

from decimal import Decimal

import pytest

from nlu.reading import Bid, BidType, Money
from nlu.scene import Question, Scene, Source, Thing
from nlu.taught.occasion import occasion_of


def quoted(price=5, source=Source.ORDER, **goods):
    order = {Thing(good): Decimal(amount) for good, amount in goods.items()}
    return Scene(orders={source: order}, prices={source: Decimal(price)})


def right(price=None, **goods):
    return Bid(BidType.BUY_OFFER, goods, price and Money(Decimal(price)))


EGGS = quoted(egg=6)
ASKED = Scene(asked=Question.AMOUNT, about=("egg",))


@pytest.mark.parametrize(
    ("text", "bid", "scene", "alike", "unlike"),
    [
        ("4", right(egg=4), EGGS, quoted(9, egg=10), quoted(flour=6)),
        ("4", right(egg=4), ASKED, ASKED, Scene(asked=Question.AMOUNT, about=("milk",))),
        ("4", right(4), EGGS, quoted(9, egg=10), ASKED),
        ("double it", right(egg=12), EGGS, quoted(9, egg=6), quoted(egg=2)),
        ("a shade under", right(4), EGGS, quoted(egg=7), quoted(9, egg=6)),
        (
            "hers",
            right(egg=2),
            quoted(5, Source.RIVAL, egg=2),
            quoted(3, Source.RIVAL, egg=2),
            quoted(5, Source.RIVAL, milk=2),
        ),
        ("whatever", right(), ASKED, ASKED, EGGS),
    ],
)
def test_what_leans_on_the_conversation_holds_only_in_one_like_it(reader, text, bid, scene, alike, unlike):
    occasion = occasion_of(reader.read(text, scene=scene), bid)
    assert [occasion.holds_in(each) for each in (scene, alike, occasion.scene(), unlike)] == [
        True,
        True,
        True,
        False,
    ]


@pytest.mark.parametrize(
    ("text", "bid"),
    [
        ("a carton of eggs", right(egg=12)),
        ("4 eggs for a lincoln", right(5, egg=4)),
        ("2 ounces of cocoa", right(chocolate=2)),
        ("the usual", right(9, egg=3, milk=1)),
        ("that takes the biscuit", Bid(BidType.REJECT_OFFER)),
        ("$4 and that's final", right(4)),
    ],
)
def test_words_that_stand_alone_have_no_occasion(reader, text, bid):
    assert occasion_of(reader.read(text, scene=EGGS), bid) is None
