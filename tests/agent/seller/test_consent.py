from decimal import Decimal

import pytest

from tests.agent.seller.shop import Shop, kind


@pytest.mark.parametrize(
    "text", ["I accept", "ok", "deal, {price} it is", "I'll take the 4 eggs for {price}"]
)
def test_an_acceptance_is_confirmed_on_the_standing_terms(shop, text):
    offer = shop.ask("4 eggs please").bid
    reply = shop.ask(text.format(price=f"${offer.price}"))
    assert (kind(reply), reply.bid.quantity, reply.bid.price) == ("Accept", offer.quantity, offer.price)
    assert shop.seller.takings().revenue == offer.price


@pytest.mark.parametrize(
    "order",
    [
        "four eggs, four cups flour, two cups milk, two cups sugar and six oz chocolate",
        "1 egg, 2 cups of flour, 2 cups of milk and 3 packets of blueberries",
        "7 vanilla",
    ],
)
def test_an_order_of_any_length_taken_at_our_price_is_sold(shop, order):
    offer = shop.ask(f"how much for {order}?").bid
    sale = shop.ask(f"I'll take {order} for ${offer.price}.")
    assert (kind(sale), sale.bid.quantity, sale.bid.price) == ("Accept", offer.quantity, offer.price)


@pytest.mark.parametrize(
    "text",
    [
        "I accept, 4 eggs for $2",
        "I accept, 4 eggs for $20",
        "I accept if you deliver",
        "should I accept?",
        "I guess I might take it",
        "deal, as long as they're fresh",
    ],
)
def test_a_misquoted_or_doubtful_acceptance_gets_the_offer_restated(shop, text):
    offer = shop.ask("4 eggs please").bid
    assert shop.ask(text).bid == offer
    assert shop.seller.takings().sales == []


@pytest.mark.parametrize(
    "text",
    [
        "I accept, 6 eggs",
        "deal, and add a cup of milk",
        "I can't accept that",
        "maybe $20",
        "$20 if you throw in a cup of milk",
        "$20 for 4 eggs and a loaf of bread",
        "$20 for 4 eggs and some milk",
        "Celia wants $20",
        "€20",
        "I've only got $5.90 to spend",
        "Celia will do it for $5.70, can you go lower?",
        "the other guy does them for $5.70",
        "can you beat $5.70?",
    ],
)
def test_nothing_else_is_a_sale(shop, text):
    shop.ask("4 eggs please")
    assert kind(shop.ask(text)) != "Accept"


def test_a_good_offer_is_accepted_at_the_buyers_price(shop):
    reply = shop.ask("I'll give you $9 for 4 eggs")
    assert (kind(reply), reply.bid.price) == ("Accept", 9)


def test_a_mere_ok_answers_our_last_line_not_an_older_offer(shop):
    shop.ask("4 eggs please")
    shop.ask("what do you sell?")
    assert kind(shop.ask("ok")) == "SellOffer"


def test_a_sale_is_made_once(shop):
    shop.ask("4 eggs please")
    assert [kind(shop.ask("I accept")) for _ in range(3)] == ["Accept", None, None]


@pytest.mark.parametrize("second", ["and 4 more eggs for $9", "I'll give you $9 for another 4 eggs"])
def test_asking_for_another_allows_one_more_sale_and_no_more(shop, second):
    for text in ("$9 for 4 eggs", second):
        assert kind(shop.ask(text, deliver=False)) == "Accept"
        shop.now += 5
    assert [kind(shop.ask(text)) for text in ("I accept your offer of 4 eggs for $9", "yes")] == [None, None]


def test_an_accept_still_open_is_not_sent_again(shop):
    assert kind(shop.ask("$9 for 4 eggs", deliver=False)) == "Accept"
    assert kind(shop.ask("I accept")) is None
    assert [kind(shop.ask(text)) for text in ("$9 for 4 eggs", "I said I accept 4 eggs for $9", "yes")] == [
        None
    ] * 3
    assert len(shop.seller.takings().unconfirmed) == 1
    assert kind(shop.ask("and another 4 eggs please")) == "SellOffer"


@pytest.mark.parametrize("rivals", [None, "I can do 9 eggs for $9."])
def test_a_bid_that_the_rival_could_take_too_is_met_with_an_offer(shop, rivals):
    if rivals:
        shop.ask("4 eggs please")
        shop.rival(rivals, after=2.1)
    shop.buyer("I'll pay $5" if rivals else "I'll pay $5 for 4 eggs")
    offer = shop.reply()
    assert (kind(offer), offer.bid.price) == ("SellOffer", 5)
    shop.buyer("yes")
    sale = shop.reply()
    assert (kind(sale), sale.bid.price) == ("Accept", 5)


@pytest.mark.parametrize("text", ["I'll pay $5", "I accept 4 eggs for $5.25"])
def test_an_unnamed_bid_that_only_answers_our_offer_still_sells(shop, text):
    assert shop.ask("4 eggs please").bid.price == Decimal("5.25")
    shop.buyer(text)
    assert kind(shop.reply()) == "Accept"


@pytest.mark.parametrize("text", ["4 eggs for $6", "Celia, 4 eggs for $6", "Watson, maybe $6"])
def test_a_bid_above_our_offer_never_lowers_it(shop, text):
    offer = shop.ask("4 eggs please").bid
    for rivals in ("5.00", "4.60", "4.20"):
        shop.buyer(text)
        shop.rival(f"I can do 4 eggs for ${rivals}.")
        assert shop.reply().bid == offer


def test_an_offer_to_the_rival_is_not_ours_to_accept(shop):
    shop.buyer("Celia, I'll give you $9 for 4 eggs")
    assert kind(shop.reply()) == "SellOffer"
    shop.buyer("I'll give you $9 for 5 eggs, Celia")
    assert kind(shop.reply()) == "SellOffer"


def test_an_unnamed_acceptance_answers_the_latest_offer(shop):
    shop.ask("4 eggs please")
    shop.rival("How about if I sell you 4 egg for 4.5 USD.", after=2.1)
    shop.buyer("I accept")
    assert kind(shop.reply()) != "Accept"
    shop.ask("can you do better?")
    shop.buyer("I accept")
    assert kind(shop.reply()) == "Accept"


def test_an_unnamed_acceptance_after_we_cut_in_is_queried(shop):
    shop.buyer("Celia, 4 eggs please")
    shop.rival("How about if I sell you 4 egg for 4.5 USD.")
    offer = shop.reply().bid
    shop.buyer("deal")
    assert shop.reply().bid == offer


def test_an_unnamed_acceptance_is_not_ours_when_the_offers_crossed(shop):
    shop.buyer("4 eggs please")
    ours = shop.reply(deliver=False)
    shop.rival("How about if I sell you 4 egg for 9 USD.")
    shop.seller.delivered(ours.reply_id, shop.now)
    shop.buyer("deal")
    assert kind(shop.reply()) != "Accept"


@pytest.mark.parametrize(
    ("text", "ours"),
    [
        ("OK Watson, I accept", True),
        ("I accept your offer, watson", True),
        ("I'll take Watson's offer", True),
        ("Sorry Celia, I accept Watson's offer", True),
        ("Celia, sorry, I'll take Watson's offer", True),
        ("It's a deal Celia", False),
        ("I accept Celia's offer", False),
        ("Watson, I accept Celia's offer", False),
        ("Sorry Watson, I'll take it from Celia", False),
    ],
)
def test_a_name_anywhere_shows_who_is_meant(shop, text, ours):
    shop.ask("4 eggs please")
    shop.rival("How about if I sell you 4 egg for 4.5 USD.", after=2.1)
    shop.buyer(text)
    assert (kind(shop.reply()) == "Accept") is ours


def test_a_yes_that_crossed_an_offer_for_other_goods_is_checked(shop):
    shop.ask("4 eggs please")
    shop.ask("9 cups of flour", deliver=False)
    shop.buyer("Watson, I accept", after=0.05)
    assert kind(shop.reply()) == "SellOffer"


def test_an_idle_offer_times_out_and_is_made_again(shop):
    shop.ask("4 eggs please")
    shop.now += 310
    assert kind(shop.ask("I accept")) == "SellOffer"


def test_the_standing_offer_is_the_one_that_a_yes_would_close(shop):
    offer = shop.ask("4 eggs please").bid
    assert shop.seller.standing_offer("Human", shop.now) == offer
    assert shop.seller.standing_offer("Human", shop.now + 310) is None


@pytest.mark.parametrize("cents", range(40, 100, 5))
@pytest.mark.parametrize("line", ["can you do {} for {} dollars?", "{} at {}", "I'll pay {1} for {0}"])
def test_a_sum_that_may_be_the_total_is_never_charged_for_each_unit(shop, line, cents):
    goods, price = "2 teaspoons of vanilla", Decimal(cents) / 100
    for text in (goods, "too expensive", "still too expensive"):
        shop.ask(text)
    reply = shop.ask(line.format(goods, f"{price:.2f}"))
    assert kind(reply) != "Accept" or reply.bid.price <= price


@pytest.mark.parametrize("yes", ["just the 4 cups of milk from you, deal", "I accept the 2 eggs"])
def test_a_yes_that_counts_only_some_of_the_goods_does_not_buy_them_all(shop, yes):
    offer = shop.ask("4 cups of milk and 2 eggs")
    reply = shop.ask(yes)
    assert not (kind(reply) == "Accept" and reply.bid.quantity == offer.bid.quantity)


@pytest.mark.parametrize("line", ["could you go under 9", "get it below $9", "less than 9 dollars please"])
def test_a_bound_is_no_price_to_sell_at(reader, line):
    shop = Shop(reader)
    shop.ask("6 eggs")
    assert kind(shop.ask(line)) != "Accept"


def test_a_yes_that_is_repeated_while_the_sale_is_open_does_not_bring_back_an_earlier_order(shop):
    shop.ask("4 cups of sugar")
    shop.ask("5 cups of milk")
    assert kind(shop.ask("deal", deliver=False)) == "Accept"
    assert [kind(shop.ask(text)) for text in ("yes", "I accept")] == [None, None]
