import re

import pytest

from agent.bakery import BAKERY
from agent.custom.voices import load_voice
from agent.market.arena.schedule import Pairing, Plan
from agent.market.policies import Policy
from agent.market.practice.round import PracticeRound, Settings
from agent.seller.voice_lines import VOICES, VoiceLines, shipped_voice
from agent.seller.wording import WORDINGS
from nlu.errors import SourceError
from tests.agent.market.shopfront import command
from tests.agent.market.test_practice import Clock
from tests.agent.market.test_shops import TEA
from tests.agent.seller.shop import Shop as Counter

FRIENDLY = VoiceLines(
    {"quote": ("For you, friend, I can do {goods} for {price}.",)}, {"time": ("Ask {name} later.",)}
)


@pytest.mark.slow
@pytest.mark.parametrize("name", VOICES)
@pytest.mark.parametrize("shop", [BAKERY, TEA], ids=["bakery", "tea"])
def test_a_shipped_voice_is_heard_right_in_any_shop(reader, name, shop):
    voiced = Policy(voice=load_voice(str(VOICES[name]), shop, reader))
    match = Plan(shop=shop).match(reader, Pairing(voiced, Policy("fixed"), "haggler"), 0, shop.sellers[0])
    match.play()
    assert len(voiced.voice.lines) > 30
    assert [fault for seller, fault, _ in match.faults if seller == shop.sellers[0]] == []


@pytest.mark.parametrize(
    ("table", "key", "wording", "line", "words"),
    [
        ("line", "quote", "", 1, "did you mean lines?"),
        ("lines", "qoute", "", 2, "did you mean quote?"),
        ("lines", "quote", "", 2, "should be a list"),
        ("lines", "quote", "I can do {good} for {price}.", 4, "did you mean goods?"),
        ("lines", "quote", "I can do {goods} for {price!r}.", 4, "no placeholder {price!r}"),
        ("lines", "quote", "I can do {goods} for {price.", 4, "brace"),
        ("lines", "quote", "I can do {goods}.", 4, "needs {price}"),
        ("lines", "quote", "Deal! I'm selling you {goods} for {price}.", 4, "heard as AcceptOffer"),
        ("lines", "quote", "I can do {goods} and 2 eggs for {price}.", 4, "would be heard as"),
        ("lines", "quote", "Well, " * 70 + "I can do {goods} for {price}.", 4, "100 words"),
        ("lines", "confirm", "How about {goods} for {price}?", 4, "heard as SellOffer"),
        ("lines", "thanks", "Thanks! That was {price}.", 4, "no placeholder {price}"),
        ("lines", "thanks", "Thanks\\u001b[2J", 4, "control code"),
        ("replies", "delivery", "I can deliver for $5.", 4, "has no bid"),
        ("replies", "Delivery", "No.", 2, "did you mean delivery?"),
        ("replies", "order", "No.", 2, "no such intent or topic"),
    ],
)
def test_a_bad_line_is_refused_with_its_place(reader, tmp_path, table, key, wording, line, words):
    path = tmp_path / "voice.toml"
    path.write_text(f'[{table}]\n{key} = [\n  # mine\n  "{wording}",\n]\n')
    with pytest.raises(SourceError) as caught:
        load_voice(str(path), BAKERY, reader)
    assert (caught.value.path, caught.value.line, words in caught.value.problem) == (path, line, True), (
        caught.value
    )


def test_a_misspelt_voice_gets_a_suggestion():
    result = command("play", "--voice", "pirat")
    assert (result.exit_code, "did you mean pirate?" in result.output) == (2, True)


def test_a_reply_wins_over_the_built_in_answer(reader):
    assert Counter(reader, voice=FRIENDLY).ask("how much time is left?").text.startswith("Ask Watson later.")


def turns(reader, texts, seed=0, **options):
    clock = Clock()
    practice = PracticeRound(reader, Settings(600, "ours", seed), clock=clock, **options, shop=BAKERY)
    for text in texts:
        first = len(practice.referee.lines) + 1
        practice.say(text)
        clock.sleep(6)
        practice.catch_up()
        yield {line.message.speaker: line.message.text for line in practice.referee.lines[first:]}


def test_the_rival_keeps_the_usual_voice(reader):
    ours, theirs = turns(reader, ["Watson, 2 eggs", "Celia, 3 cups of milk"], voice=FRIENDLY)
    assert ("friend" in ours["Watson"], "friend" in theirs["Celia"]) == (True, False)


def test_two_copies_do_not_say_the_same_line_in_one_turn(reader):
    texts = ["hello", "what do you sell?", "tell me a joke", "I need eggs", "thanks"]
    both = [said for seed in range(20) for said in turns(reader, texts, seed) if len(said) == 2]
    assert len(both) > 50
    assert [said for said in both if said["Watson"][:16] == said["Celia"][:16]] == []


def test_a_copy_does_not_repeat_an_answer_that_has_one_wording(reader):
    counter = Counter(reader)
    answer = counter.ask("what are the rules?").text
    counter.buyer("what are the rules?")
    counter.rival(answer)
    assert counter.reply() is None


@pytest.mark.parametrize("name", ["pirate", "butler"])
def test_a_character_has_every_line(name):
    assert WORDINGS.keys() - shipped_voice(name).lines.keys() == {"own_words"}


def test_only_the_bakerys_own_lines_speak_of_baking():
    everywhere = [WORDINGS, *(shipped_voice(name).lines for name in VOICES)]
    words = [re.sub(r"{\w+}", "", each) for lines in everywhere for line in lines.values() for each in line]
    assert [
        each for each in words if re.search(r"(?i)bak(e|ing)|apron|oven|cake|ingredient|dough", each)
    ] == []


def test_a_users_voice_is_not_given_away_by_the_usual_one(reader):
    counter = Counter(reader, voice=FRIENDLY)
    said = " ".join(
        counter.ask(text).text for text in ("hello", "2 cakes", "too dear", "deal", "thanks", "bye")
    )
    usual = {
        each
        for key, line in shipped_voice("shopkeeper").lines.items()
        for each in line
        if each not in WORDINGS[key]
    }
    assert [each for each in usual if max(re.split(r"{\w+}", each), key=len) in said] == []


def test_a_voice_with_only_the_general_line_says_that_in_place_of_the_particular_one(reader):
    counter = Counter(reader, voice=VoiceLines({"revised": ("Righto, {goods} for {price}.",)}))
    counter.ask("6 eggs and 2 cups of flour")
    assert counter.ask("take off 2 eggs").text.startswith("Righto, 4 eggs and 2 cups of flour")


def test_the_default_rival_has_a_voice_of_its_own(reader):
    practice = PracticeRound(reader, Settings(600, seed=0), clock=(clock := Clock()), shop=BAKERY)
    practice.say("Celia, 2 eggs")
    clock.sleep(1)
    practice.catch_up()
    text = practice.referee.lines[-1].message.text
    assert any(text.startswith(each.partition("{")[0]) for each in shipped_voice("trader").lines["quote"])
