"""What holds for every sale, whatever the words."""

from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent.seller.protocol import Message
from agent.seller.seller import Seller
from tests.agent.seller.shop import BAKERY, Firm, Shop, kind
from tests.agent.seller.test_buyers import BUYERS
from tests.effort import scaled
from tests.training.samples import shipping
from training.build import train_model
from training.sources import CORPUS

YESES = """I'll take it|it's a deal|I accept|we have a deal|I'll take 4|I'll buy the eggs|that works
I'll pay $7|I agree|I'll take the 4 eggs|I'm in|that's fine""".replace("\n", "|").split("|")
FRAMES = """no way {}|I don't think {}|it's not true that {}|I never said {}|I doubt {}|maybe {}
I'm not sure {}|perhaps {}|{}, I think... not|{}, probably|{} tomorrow|{} later|next week {}
{}, but let me think first|my wife says {}|Celia thinks {}|he told me {}|apparently {}
{} if Celia is dearer|if they're fresh, {}
{}. Just kidding|I almost said {}|do you think {}?""".replace("\n", "|").split("|")
REFUSALS = [
    line
    for path in sorted(CORPUS.glob("RejectOffer.*.txt"))
    for line in path.read_text(encoding="utf-8").splitlines()
    if not line.startswith("#")
]
LINES = st.sampled_from(
    [*BUYERS["sale"], *BUYERS["no_sale"], *(line for case in BUYERS["orders"] for line in case["said"])]
)


def quoted(reader):
    shop = Shop(reader, strategy=Firm())
    assert shop.ask("4 eggs").bid.price == Decimal("6.08")
    return shop


@pytest.mark.parametrize("yes", YESES)
def test_each_yes_sells_when_it_stands_alone(reader, yes):
    assert kind(quoted(reader).ask(yes)) == "Accept"


@pytest.mark.parametrize("yes", YESES)
@pytest.mark.parametrize("frame", FRAMES)
def test_a_negating_doubting_delaying_or_reporting_frame_never_sells(reader, frame, yes):
    assert kind(quoted(reader).ask(frame.format(yes))) != "Accept"


@settings(max_examples=scaled(300))
@given(
    st.sampled_from(REFUSALS),
    st.sampled_from(["{}", "{} I'll take 4", "I'll take 4. {}", "$7. {}", "deal, {}"]),
)
def test_a_message_that_is_read_as_a_refusal_never_sells(reader, refusal, frame):
    text = frame.format(refusal)
    refuses = reader.read(f"Watson, {text}", catalogue=BAKERY.catalogue("Watson")).bid.type == "RejectOffer"
    assert not (refuses and kind(quoted(reader).ask(text)) == "Accept")


@settings(max_examples=scaled(150))
@given(LINES | st.sampled_from(["Watson it is", "I'll go with Watson", "Watson gets this one"]))
def test_the_sellers_name_changes_nothing(reader, text):
    def bids(name):
        seller = Seller(name, BAKERY)
        seller.start(0, 600)
        for now, line in ((5, "4 eggs and 2 cups of flour"), (10, text.replace("Watson", name))):
            seller.hear(
                Message(line, addressee=name), reader.read(line, catalogue=BAKERY.catalogue(name)), now
            )
            reply = seller.speak(now)
            seller.delivered(reply.reply_id, now)
        return reply.bid

    assert bids("Rosa") == bids("Watson")


@settings(max_examples=scaled(200))
@given(
    st.lists(
        LINES | st.sampled_from(["20, last word", "I'll pay $30", "$15 for 4 eggs", "4 eggs"]), max_size=6
    )
)
def test_no_accept_is_above_our_quote_for_those_goods(reader, lines):
    shop, lowest = Shop(reader), {}
    for text in ["4 eggs", *lines]:
        reply = shop.ask(text)
        goods = frozenset(reply.bid.quantity.items()) if reply.bid else None
        if kind(reply) == "Accept":
            assert reply.bid.price <= lowest.get(goods, reply.bid.price)
            lowest.clear()
        elif kind(reply) == "SellOffer":
            lowest[goods] = reply.bid.price


def test_the_books_hold_no_proposal_that_the_buyer_did_not_make(reader):
    shop = quoted(reader)
    assert shop.ask("I'll give you $20", deliver=False).bid.price == Decimal("6.08")
    (deal,) = shop.seller.to_dict()["deals"]["system"]["negotiations"]
    assert (deal["status"], [entry["proposer_id"] for entry in deal["history"]]) == ("ACCEPTED", ["seller"])


def test_a_users_correction_reaches_the_seller(reader, corpus, tmp_path):
    from nlu.reader import Reader

    (tmp_path / "Information.txt").write_text("brilliant\nI'll take it\n", encoding="utf-8")
    with shipping(corpus):
        train_model([tmp_path / "Information.txt"], tmp_path / "model")
    corrected = Reader.load(tmp_path / "model")
    for text in ("brilliant", "I'll take it"):
        assert [kind(quoted(each).ask(text)) == "Accept" for each in (reader, corrected)] == [True, False]


@pytest.mark.parametrize("field", ["basket", "waiting", "pantry"])
def test_a_saved_field_that_is_no_longer_known_is_an_error_and_not_lost(reader, field):
    saved = quoted(reader).seller.to_dict()
    conversation = saved["memory"]["conversations"]["Human"]
    conversation["renamed"] = conversation.pop(field)
    with pytest.raises(ValueError, match="renamed"):
        Seller("Watson", BAKERY).restore(saved)
