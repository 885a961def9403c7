"""How a reply is put together: what it says first, what it leaves out, and what it remembers."""

import re
from collections import Counter
from decimal import Decimal

import pytest

from agent.seller.basket import Bake, fullest
from agent.seller.strategy import Quote
from agent.seller.voice_lines import VoiceLines
from agent.seller.wording import WORDINGS
from nlu.commands import Goods, proposals_in
from tests.agent.seller.shop import BAKERY, Firm, Shop, kind

PLAIN = VoiceLines({"joke": ("Ha.",)})  # any voice of a user's falls back on the plain lines


@pytest.fixture
def shop(reader):
    return Shop(reader, voice=PLAIN)


def last(shop, conversation):
    *_, reply = map(shop.ask, conversation.split(" / "))
    return reply


def says(key, text):
    patterns = (".+".join(map(re.escape, re.split(r"{\w+}", wording))) for wording in WORDINGS[key])
    return any(re.search(pattern, text, re.I) for pattern in patterns)


@pytest.mark.parametrize(
    ("conversation", "change"),
    [
        ("6 eggs and 2 cups of flour / take off 2 eggs", "Two fewer eggs"),
        ("6 eggs, 2 cups of flour and a cup of milk / drop the flour", "No flour"),
        ("2 cakes / make it 3 cakes", "One more cake"),
        ("2 cakes / add 6 ounces of chocolate", "Six extra ounces of chocolate"),
    ],
)
def test_an_edit_is_answered_with_what_changed(shop, conversation, change):
    reply = last(shop, conversation)
    assert reply.text.startswith(change), reply.text
    assert f"${reply.bid.price}" in reply.text
    assert "cups of" not in reply.text


@pytest.mark.parametrize(
    ("order", "name"),
    [
        ("2 cakes", "the two cakes"),
        ("6 eggs and 8 cups of flour", "the eggs and flour"),
        ("9 eggs", "the 9 eggs"),
    ],
)
def test_a_move_in_price_names_the_order_briefly_and_the_sale_lists_it(shop, order, name):
    offer, _, cut, sale = (shop.ask(text) for text in (order, "too expensive", "still too much", "deal"))
    assert cut.bid.price < offer.bid.price
    assert name in cut.text
    assert kind(sale) == "Accept"
    assert shop.reader.read(sale.text, "seller").bid.quantity == offer.bid.quantity


@pytest.mark.parametrize(
    "conversation",
    [
        "2 cakes / too expensive / still too much",
        "2 cakes / make it 3 cakes",
        "6 eggs and 2 cups of flour / take off 2 eggs",
        "6 eggs, 2 cups of flour and a cup of milk / drop the flour",
        "2 cakes / add 6 ounces of chocolate",
    ],
)
def test_a_rival_who_reads_the_chat_has_the_terms_of_a_short_offer(reader, conversation):
    speaker, listener = Shop(reader), Shop(reader)
    for text in conversation.split(" / "):
        reply = speaker.ask(text)
        listener.buyer(f"Celia, {text}")
        listener.rival(reply.text)
    heard = listener.seller.to_dict()["memory"]["rival"]["offer"]
    assert {good: Decimal(n) for good, n in heard["bundle"].items()} == reply.bid.quantity
    assert Decimal(heard["price"]) == reply.bid.price


@pytest.mark.parametrize(
    ("conversation", "said", "unsaid"),
    [
        ("2 cakes / deal / how do I bake them now?", "after the round.*2 cakes", r"\$50"),
        ("2 cakes / deal / what are the rules?", r"\$(?!50)\d\d", r"\$50"),
        ("I'm allergic to milk / what should I buy?", "every recipe here needs milk", r"\$"),
        ("can I return stuff if I get it wrong?", "^No, sales are final", "harm"),
        ("a cake / is that a good price? I have no idea what things cost", "score you 15 to 30", "cups"),
        ("what's a batch? how many pancakes is that", "batch of pancakes", r"\bcake|sugar"),
        ("2 cakes / how much vanilla would they need?", "vanilla for a cake", "blueberr|chocolate"),
        ("2 cakes / is that enough for a cake?", "^Yes", r"\$"),
        ("a cake and 3 batches of pancakes / deal / what can I bake?", "^That.*1 cake and 3 batches", " or "),
        ("4 eggs / add 2 cups of milk. Is there a minimum order?", "^There's no minimum.*milk", "follow"),
        ("hello! what goes into a cake?", "2 eggs", "pancake"),
    ],
)
def test_the_question_that_was_asked_is_answered_from_the_round_as_it_stands(
    shop, conversation, said, unsaid
):
    text = last(shop, conversation).text
    assert re.search(said, text), text
    assert not re.search(unsaid, text), text


def test_an_offer_beside_other_goods_is_listed_in_full(shop):
    shop.ask("2 cakes")
    assert re.search("4 eggs.* Or", shop.ask("too expensive").text)
    shop.rival("I can do 9 eggs for $4.")
    assert "4 eggs" in shop.ask("still too much").text


def test_the_bakes_that_goods_make_are_counted_together():
    goods = {good: Decimal(n) for good, n in {"egg": 17, "flour": 24, "milk": 19, "sugar": 5}.items()}
    assert fullest(goods, BAKERY) == (Bake("cake", 5), Bake("pancake", 7))
    assert fullest({"egg": Decimal(9)}, BAKERY) == ()


def test_no_sentence_comes_twice_and_the_open_offer_is_not_harped_on(reader):
    shop = Shop(reader)
    lines = (
        "hello / 2 cakes / too expensive / are the eggs fresh? / how much time is left? / do you deliver? / "
        "who is Celia? / that's still too much / make it 3 cakes / tell me a joke / any cheaper? / deal / "
        "4 teaspoons of vanilla / thanks / deal / thanks"
    )
    texts = [shop.ask(line).text for line in lines.split(" / ")]
    sentences = Counter(sentence for text in texts for sentence in re.split(r"(?<=[.!?]) ", text))
    assert [sentence for sentence, times in sentences.items() if times > 1] == []
    assert sum(says("offer_stands", text) for text in texts) == 1
    assert max(len(text.split()) for text in texts if "cups of" not in text) <= 40


def test_whom_it_is_for_is_brought_up_once_with_a_sale(shop):
    assert "your daughter" in shop.ask("it's my daughter's birthday").text
    sales = [last(shop, f"{order} / deal").text for order in ("a cake", "3 cups of milk")]
    assert ["your daughter" in text for text in sales] == [True, False]


@pytest.mark.parametrize(
    "line", ["my late husband always loved vanilla", "my sister hates baking", "my boss says hello"]
)
def test_a_relation_who_is_only_mentioned_is_not_whom_it_is_for(shop, line):
    texts = [shop.ask(text).text for text in (line, "I'm baking for the grandchildren", "a cake", "deal")]
    assert set(re.findall(r"your (husband|sister|boss|grandchildren)", " ".join(texts))) == {"grandchildren"}


def test_what_the_buyer_cannot_have_is_never_suggested_and_is_pointed_out(shop):
    shop.ask("I'm allergic to vanilla")
    texts = [shop.ask(text).text for text in ("a cake", "too expensive", "what flavourings are there?")]
    assert [text for text in texts if "vanilla" in text] == []
    assert "no vanilla" in shop.ask("deal").text
    assert says("has_unwanted", shop.ask("2 teaspoons of vanilla").text)


def test_of_goods_that_a_line_treats_differently_none_is_taken_for_an_allergy(shop):
    shop.ask("she loves chocolate, but she's allergic to blueberries")
    assert "chocolate" in shop.ask("what flavourings can go in pancakes?").text


def test_the_usual_voice_says_what_changed_too(reader):
    assert "two fewer eggs" in last(Shop(reader), "6 eggs and 2 cups of flour / take off 2 eggs").text.lower()


def test_goods_at_home_are_left_out_of_the_advice(shop):
    assert "only what you buy here counts" in shop.ask("I already have eggs at home").text
    assert shop.ask("what should I buy?").bid.quantity.keys() == {"flour", "milk"}


class Cutting:
    def __init__(self, share):
        self.share = share

    def quote(self, situation):
        return Quote(44 * (1 - self.share) if situation.own_price else 44)


@pytest.mark.parametrize(("share", "size"), [(0.03, "small_step"), (0.1, "fair_step"), (0.3, "big_step")])
def test_a_concession_has_words_that_fit_its_size(reader, share, size):
    text = last(Shop(reader, voice=PLAIN, strategy=Cutting(share)), "2 cakes / too expensive").text
    assert [key for key in ("small_step", "fair_step", "big_step") if says(key, text)] == [size]


def test_a_concession_has_a_reason_that_is_true(shop):
    shop.ask("20 eggs")
    reasons = [shop.ask(text).text for text in ("too expensive", "I'll pay $13", "I'll pay $15")]
    shop.rival("I can do 20 eggs for $19.")
    reasons.append(shop.ask("can you beat that?").text)
    keys = ("for_custom", "for_bid", "for_raise", "for_rival")
    assert [[key for key in keys if says(key, text)] for text in reasons] == [[key] for key in keys]


@pytest.mark.parametrize(
    "words", ["I'll take the big one", "the bigger lot, deal", "ok, I'll buy the bundle"]
)
def test_the_other_lot_is_sold_on_any_plain_reference_to_it(shop, words):
    offer, sale = shop.ask("a cake"), shop.ask(words)
    assert kind(sale) == "Accept"
    assert sale.bid.quantity["egg"] > offer.bid.quantity["egg"]
    assert f"for ${sale.bid.price}" in offer.text


def test_the_other_lot_is_haggled_down_from_its_own_price(shop):
    asked = Decimal(re.findall(r"\$([\d.]*\d)", shop.ask("a cake").text)[-1])
    counter = shop.ask(f"I'll give you ${asked * 3 // 4} for the big one")
    assert asked * 3 // 4 < counter.bid.price < asked
    assert says("for_bid", counter.text)


def test_a_lot_that_was_passed_over_is_not_offered_with_the_next_recipe(shop):
    first, _, second = (shop.ask(text).text for text in ("a cake", "deal", "a batch of pancakes"))
    assert (" Or" in first, " Or" in second) == (True, False)


@pytest.mark.parametrize("polite", [False, True])
def test_a_seller_who_is_named_second_answers_too_once_the_first_has_had_its_time(reader, polite):
    shop = Shop(reader, polite=polite, strategy=Firm())
    shop.buyer("Celia and Watson, how much are 4 eggs?")
    asked_at = shop.now
    shop.rival("I can do 4 eggs for $2.")
    assert kind(shop.reply()) == "SellOffer"
    assert shop.now - asked_at > 2


@pytest.mark.parametrize(("call", "answers"), [("", False), ("Celia and Watson, ", True)])
def test_the_rivals_answer_is_not_given_again(shop, call, answers):
    shop.buyer(f"{call}how many pancakes is a batch?")
    shop.rival("One batch takes 1 egg, 2 cups of flour and 2 cups of milk.")
    reply = shop.reply()
    assert (reply is not None and says("same_answer", reply.text)) if answers else reply is None


@pytest.mark.parametrize(
    ("conversation", "goods"),
    [
        ("just the flour for 3 cakes / and the sugar for them too", {"flour": 6, "sugar": 3}),
        ("milk for 2 batches of pancakes / add the eggs for those", {"milk": 4, "egg": 2}),
        ("eggs for 4 cakes / and flour for them / and the milk for them", {"egg": 8, "flour": 8, "milk": 4}),
        ("2 cups of milk and 3 cups of flour / make it 5 cups / the flour", {"milk": 2, "flour": 5}),
        ("I would like 3 cups of / milk, sent that too soon", {"milk": 3}),
        ("my son loves chocolate / I'll have five ounces", {"chocolate": 5}),
    ],
)
def test_a_number_from_an_earlier_line_is_still_in_view(shop, conversation, goods):
    assert last(shop, conversation).bid.quantity == goods


@pytest.mark.parametrize(
    ("conversation", "goods"),
    [
        ("5 cups of milk and 2 eggs / only the eggs for now / deal / now the milk", {"milk": 5}),
        ("3 eggs / deal / 4 cups of sugar / deal / my first order again, please", {"egg": 3}),
        ("the eggs for 3 cakes / deal / now the sugar for those cakes", {"sugar": 3}),
        ("5 eggs / deal / and 3 cups of milk", {"milk": 3}),
        ("2 eggs / deal. now 4 cups of sugar / what are you asking for the sugar?", {"sugar": 4}),
    ],
)
def test_the_thread_goes_on_past_a_sale(shop, conversation, goods):
    reply = last(shop, conversation)
    assert (kind(reply), reply.bid.quantity) == ("SellOffer", goods)


def test_a_larger_order_at_the_same_price_is_put_to_the_strategy_as_that_bid(reader):
    class Obliging:
        def quote(self, situation):
            return situation.buyer_price or situation.cost * 3

    shop = Shop(reader, strategy=Obliging())
    first, second = shop.ask("10 eggs"), shop.ask("add 2 more eggs for the same price")
    assert (kind(second), second.bid.quantity, second.bid.price) == (
        "SellOffer",
        {"egg": 12},
        first.bid.price,
    )


def test_a_sum_that_is_said_twice_is_not_added_up(reader):
    text = "I'll pay $8 for 6 eggs. Yes, $8."
    assert reader.read(text).bid.price.value == 8
    assert reader.read("$4 for 6 eggs and $4 for 2 cups of flour").bid.price.value == 8


def test_a_doubtful_sum_past_the_whole_budget_is_not_taken_up(shop):
    assert shop.ask("maybe $80 for 4 eggs").bid.price < 10


@pytest.mark.parametrize(
    ("conversation", "answer"),
    [
        ("4 teaspoons of vanilla / is that enough to flavour a cake?", "vanilla would do for 2 cakes"),
        ("9 ounces of chocolate / how many cakes would that chocolate do?", "would do for 3 cakes"),
        ("2 cakes / deal / should I spend the rest on chocolate, or not?", "chocolate"),
    ],
)
def test_a_question_on_a_flavouring_is_answered_about_it(shop, conversation, answer):
    assert answer in last(shop, conversation).text


def test_the_recipe_is_not_said_to_take_goods_that_are_only_added(shop):
    assert not says("recipe_quote", shop.ask("a cake and 6 more eggs").text)


@pytest.mark.parametrize(
    "line",
    ["twelve bucks? Celia says your flour is just sawdust. Nine.", "ten, and I'll name a pancake after you"],
)
def test_one_number_is_not_both_a_price_and_an_amount(shop, line):
    shop.ask("4 cups of flour and 4 cups of milk")
    shop.ask(line)
    commands = shop.seller.reading.commands
    offered = {price.value for price in proposals_in(commands)}
    assert offered.isdisjoint(goods.amount for goods in Goods.among(commands))
