"""Each signal of docs/rules.md, as a user's own rule in words that no network has seen."""

import re
from decimal import Decimal
from pathlib import Path

import pytest

from nlu.commands import Address, Agree, Modifier, Price, Say
from nlu.following import Tools, draw_reading
from nlu.lexicon.entries import SIGNALS, TRAITS, Lexicon
from nlu.lexicon.loading import shipped_lexicon as shipped
from nlu.orders import edited
from nlu.pipeline import build_pipeline, message_of
from nlu.reader import Reader
from nlu.scene import Recipe, Scene, Source, Thing

EGG, FLOUR, MILK, CAKE = Thing("egg"), Thing("flour"), Thing("milk"), Thing("cake", dish=True)
RECIPES = {"cake": Recipe((), {"egg": 2, "flour": 2}, {})}
PRICED = [
    "less",
    "more",
    "side_cost",
    "limit",
    "agreed",
    "refused",
    "proposed",
    "quoted",
    "budget",
    "scorned",
    "priced",
]
VERBS = ["add", "remove", "set", "only", "own", "keep", "next", "removed", "unwanted", "aside", "request"]
REWORDED = ["taking", "correction", "addition", "as_much", "pointer", "enquiry", "total", "no", "courtesy"]
TALK = ["refusal", "complaint", "haggle", "greeting", "notice", "consent", "that_price", "turn", "clause"]


def word(signal):
    return f"zz{signal.replace('_', '')}"


def rule(pattern, **settings):
    return {"patterns": [pattern], **settings}


OWN = {
    **{each: {"a": rule(f"{word(each)} <price>")} for each in PRICED},
    **{each: {"a": rule(f"{word(each)} (<goods> | <dish> | <amount> | it)")} for each in VERBS},
    **{each: {"a": rule(word(each), back="clause")} for each in map(str, Modifier)},
    **{each: {"a": rule(word(each))} for each in (*TALK, *REWORDED)},
    **{each: {"a": rule(f"{word(each)} NAME")} for each in ("chosen", "dismissed", "discussed", "thanked")},
    "commit": {"a": rule("zzcommit ITEM? | never better"), "b": rule("zzmild", traits=["mild"])},
    "approval": {"a": rule("zzapproval"), "b": rule("zzanswer", traits=["answer"])},
    "scale": {each: rule(f"zz{each} (<goods> | it)", traits=[each]) for each in ("double", "triple", "half")},
    "share": {"a": rule("zzshare <amount>"), "b": rule("zzhalves", traits=["half"])},
    "count": {"a": rule("zzcount <amount>")},
    "still_wanted": {"a": rule("zzstill zzremoved ITEM")},
    "pointer": {"a": rule("zzpointer"), "b": rule("zzfirst", traits=["first"])},
    "hearsay": {"a": rule("zzhearsay", back="clause"), "b": rule("zzahead", ahead="message")},
    "topic": {
        "a": rule("zzpark", says="parking"),
        "b": rule("zzagain", says="same_again"),
        "c": rule("zzbin", says="remove"),
        "d": rule("zzmarks", marks="doubted", back="message"),
    },
    "plain_yes": {"a": rule("zzplain <plain_end>")},
    "plain_order": {"a": rule("zzplain <plain_items> <plain_end>")},
    "plain_amounts": {"a": rule("<amount> zzplain <plain_end>")},
    "plain_addition": {"a": rule("<plain_items> zzplain <plain_end>")},
}


def scene_of(order, **others):
    orders = {Source.ORDER: order} | {Source(name): each for name, each in others.items()}
    exact = {source: {thing: Decimal(n) for thing, n in each.items()} for source, each in orders.items()}
    return Scene(RECIPES, exact, {Source.ORDER: Decimal(10)})


QUOTED = scene_of({EGG: 4, FLOUR: 2}, bought={MILK: 3})


@pytest.fixture(scope="module")
def nlp():
    return build_pipeline(shipped().merge(Lexicon.from_json({"rules": OWN})))


@pytest.fixture(scope="module")
def with_network():
    return Reader(build_pipeline(shipped().merge(Lexicon.from_json({"rules": OWN}))))


class Listener:
    """Stands where the network does, and only notes what it is asked to read."""

    def __init__(self):
        self.heard = []

    def judge(self, mentions):
        self.heard.append(" ".join(token.text for token in mentions.tokens))


def read(nlp, text, scene=QUOTED, network=None):
    message = message_of(nlp(text))
    message.scene = scene
    return draw_reading(message, "buyer", {}, Tools(lambda: network, None, True))


def shown(commands):
    return "; ".join(map(str, commands))


def test_the_page_and_these_tests_have_every_signal_and_trait():
    page = (Path(__file__).parents[2] / "docs/rules.md").read_text(encoding="utf-8")
    assert set(re.findall(r"`(\w+)`", page)) >= {*SIGNALS.split(), *TRAITS.split()}
    assert OWN.keys() == set(SIGNALS.split())


@pytest.mark.parametrize(
    ("text", "commands"),
    [
        ("ok, zzcommit!", "Agree(firm, whole)"),
        ("zzconsent, zzcourtesy", "Agree(firm, whole)"),
        ("deal, zzcourtesy", "Agree(firm, whole)"),
        ("zzplain", "Agree(firm, whole)"),
        ("never better", "Agree(firm, whole)"),
        ("zzapproval", "Agree(whole)"),
        ("zzanswer", "Agree(answer, whole)"),
        ("zzmild", "Agree(firm), doubted"),
        ("zzcommit?", "Agree(firm), asked"),
        ("zzrefusal", "Say(refuse)"),
        ("zzcomplaint", "Say(refuse)"),
        ("deal. zzrefusal", "Say(refuse)"),
        ("zzhaggle", "Say(haggle)"),
        ("zzgreeting", "Say(greeting)"),
        ("zznotice", "Say(chat)"),
        ("can I zzpark the eggs here?", "Say(parking, egg, question)"),
        ("zzrefusal. $4", "Say(refuse); Price(proposed, 4, USD)"),
        ("zzshare 10", "Price(less, 0.1, share)"),
        ("zzhalves", "Price(less, 0.5, share)"),
        ("zzless 50 cents", "Price(less, 0.5, USD)"),
        ("zzmore 1", "Price(more, 1)"),
        ("zzproposed $1 a dozen", "Price(proposed, 1, USD, 12, put forward)"),
        ("well I doubt zzproposed 5", "Price(proposed, 5)"),
        *((f"{word(each)} 5", "Price(proposed, 5, put forward)") for each in ("limit", "agreed", "priced")),
        *((f"{word(each)} $5", "Price(refused, 5, USD)") for each in ("refused", "scorned")),
        *((f"{word(each)} $5", "Price(quoted, 5, USD)") for each in ("quoted", "side_cost")),
        ("zzbudget 30", "Price(budget, 30)"),
    ],
)
def test_a_rule_needs_no_network(nlp, text, commands):
    assert shown(read(nlp, text).commands) == commands


@pytest.mark.parametrize(
    ("text", "order"),
    [
        ("zzadd 2 eggs", {EGG: 6, FLOUR: 2}),
        ("2 eggs zzplain", {EGG: 6, FLOUR: 2}),
        ("zzadd a cake", {EGG: 4, FLOUR: 2, CAKE: 1}),
        ("zzadd 3 cakes", {EGG: 4, FLOUR: 2, CAKE: 3}),
        ("zzremove an egg", {EGG: 3, FLOUR: 2}),
        *((f"{word(each)} the flour", {EGG: 4}) for each in ("remove", "own", "removed")),
        ("zzunwanted 2 eggs", {FLOUR: 2}),
        ("zzbin the flour", {EGG: 4}),
        ("zzset a dozen eggs", {EGG: 12, FLOUR: 2}),
        ("zzonly the eggs", {EGG: 4}),
        ("zzonly 2 eggs and the flour", {EGG: 2, FLOUR: 2}),
        ("zzkeep the eggs", {EGG: 4, FLOUR: 2}),
        *((f"{word(each)} a quart of milk", {EGG: 4, FLOUR: 2, MILK: 4}) for each in ("keep", "request")),
        ("zzstill zzremoved 6 eggs", {EGG: 6, FLOUR: 2}),
        *((f"{word(each)} 3 cups of milk", {MILK: 3}) for each in ("next", "plain")),
        ("zzdouble it", {EGG: 8, FLOUR: 4}),
        ("zztriple the flour", {EGG: 4, FLOUR: 6}),
        ("zzhalf the eggs, zzadd a cup of milk", {EGG: 2, FLOUR: 2, MILK: 1}),
        ("zzremove the flour. Add 2 eggs", {EGG: 6}),
        ("the eggs, zzcount 9", {EGG: 9, FLOUR: 2}),
        ("zzagain", {MILK: 3}),
        ("zzaside 3 cups of milk", {EGG: 4, FLOUR: 2}),
        ("3 cups of milk zzpast", {EGG: 4, FLOUR: 2}),
        ("why not zzremove the flour", {EGG: 4}),
        ("do not zzremove the flour", {EGG: 4, FLOUR: 2}),
        ("zzremove the flour zznegated", {EGG: 4, FLOUR: 2}),
    ],
)
def test_the_order_after_a_rule(nlp, text, order):
    assert edited(read(nlp, text).commands, QUOTED) == (order, ())


@pytest.mark.parametrize(
    ("text", "order"), [("zzset 6", {EGG: 6}), ("zzadd 2", {EGG: 6}), ("zzremove it", {})]
)
def test_a_verb_with_no_good_is_about_an_order_of_one(nlp, text, order):
    scene = scene_of({EGG: 4})
    assert edited(read(nlp, text, scene).commands, scene).order == order
    assert edited(read(nlp, text).commands, QUOTED).order == QUOTED.order


def test_a_negated_verb_is_not_left_for_the_network_to_guess_at(nlp):
    read(nlp, "please don't zzremove the flour", network=(network := Listener()))
    assert network.heard == []


def test_terms_that_nothing_has_read_are_not_passed_over(nlp):
    assert "Unexplained(wording)" in shown(read(nlp, "zzremove the flour, and maybe 2 eggs less").commands)


def test_an_own_price_goes_with_a_plain_order(nlp):
    bid = read(nlp, "3 cups of milk zzpriced 2").bid
    assert (bid.type, bid.quantity, bid.price.value) == ("BuyOffer", {"milk": 3}, 2)


@pytest.mark.parametrize(
    ("text", "heard"),
    [
        ("zzcommit if you deliver", "i accept if you deliver"),
        ("zzcommit 5 eggs", "i accept 5 eggs"),
        ("zztaking 4 eggs", "i will take 4 eggs"),
        ("3 eggs zzcorrection 5", "3 eggs , i mean 5"),
        ("3 eggs zzaddition 2", "3 eggs plus another 2"),
        ("and zzasmuch milk", "and the same amount of milk"),
        ("drop zzpointer", "drop the last item"),
        ("drop zzfirst", "drop the first item"),
        ("zzenquiry milk", "how much for milk"),
        ("but 6 zztotal", "but 6 in total"),
        ("zzno", "no"),
        ("zzremove 2 cups of flour and tell me a joke", "and tell me a joke"),
    ],
)
def test_the_network_gets_plain_words_and_none_that_are_settled(nlp, text, heard):
    read(nlp, text, network=(network := Listener()))
    assert network.heard == [heard]


@pytest.mark.parametrize("modifier", Modifier)
def test_an_own_modifier_vetoes_a_yes_of_which_it_reaches_a_part(with_network, modifier):
    reading = with_network.read(f"I accept your offer, thank you {word(modifier)}", scene=QUOTED)
    assert reading.bid.type != "AcceptOffer"
    assert all(modifier in agree.modifiers for agree in Agree.among(reading.commands))


@pytest.mark.parametrize(
    ("text", "modifiers"),
    [
        ("$5 zzconditional", {"conditional"}),
        ("$5. zzmarks", {"doubted"}),
        ("zzahead, $5", {"hearsay"}),
        ("zzahead zzturn $5", set()),
        ("$5 zzclause zzconditional", set()),
    ],
)
def test_how_far_a_modifier_reaches(nlp, text, modifiers):
    (price,) = Price.among(read(nlp, text.replace("$5", "zzproposed $5")).commands)
    assert price.modifiers == modifiers


def test_a_yes_is_weighed_with_the_words_that_a_rule_has_settled(nlp):
    commands = read(nlp, "deal, if I can zzpark here").commands
    assert [say.topic for say in Say.among(commands)] == ["parking"]
    assert all(agree.modifiers for agree in Agree.among(commands))


def test_a_yes_at_that_price(with_network):
    (agree,) = Agree.among(with_network.read("I accept zzthatprice", scene=QUOTED).commands)
    assert agree.that_price


@pytest.mark.parametrize(
    ("text", "whom"),
    [
        ("zzchosen Watson", "us"),
        ("zzchosen Celia", "rival"),
        ("zzdismissed Celia", "us"),
        ("zzdismissed Watson", "rival"),
        ("zzdiscussed Celia", "anyone"),
        ("zzthanked Celia", "anyone"),
    ],
)
def test_whom_a_message_is_for(nlp, text, whom):
    assert [each.whom for each in Address.among(read(nlp, text).commands)] == [whom]
