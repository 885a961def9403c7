"""The corpus's format, and what a label teaches."""

import random
from decimal import Decimal
from pathlib import Path

import numpy as np
import pytest

from nlu.commands import Unexplained
from nlu.errors import SourceError
from nlu.labels import TOPICS, Role, Stance, Whom
from nlu.network.commands import Drawing
from nlu.network.edits import UNCLEAR, Edits, likeliest
from nlu.network.session import Judgement
from nlu.orders import edited
from nlu.scene import Question, Source, Thing
from training.network.lessons import mentions_of
from training.network.targets import targets
from training.network.turns import TURNS, parse_turns, read_turns
from training.network.variations import Variations

DATA = Path(__file__).parents[2] / "data"


def turn(text):
    (only,) = parse_turns(text, "turns.txt")
    return only


def test_a_turn_has_its_conversation_and_its_label():
    read = turn(
        "@ 3 cake/vanilla, no egg $20; bid 15; rival 1 cake $6; asked sugar\n"
        "Celia, 2 cups and 18 bucks => 3 cake/vanilla, no egg, =5 sugar; offer 18; maybe; to rival; #hurry"
    )
    scene, label = read.scene, read.label
    assert scene.totals(scene.order) == {"flour": 6, "milk": 3, "sugar": 3, "vanilla": 12}
    assert (scene.prices, scene.bid) == ({Source.ORDER: 20, Source.RIVAL: 6}, 15)
    assert (scene.asked, scene.wanting) == (Question.AMOUNT, ("sugar",))
    assert label.order == {Thing("cake", True, "vanilla"): 3, Thing("egg"): -6, Thing("sugar"): 2}
    assert (label.sums, label.stance, label.whom) == (((Role.OFFER, 18),), Stance.MAYBE, Whom.RIVAL)
    assert (label.missing, label.topics) == (set(), {"hurry"})


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("@\n4 eggs => 4 eggs", "'eggs' is not one of egg,"),
        ("@\nhello => #greetings", "'greetings' is not one of"),
        ("@\nfive => offer five", "'five' is not a number"),
        ("@\na cake => 1 cake/blueberry", "'blueberry' is not one of vanilla, chocolate"),
        ("@\nno label here", "needs =>"),
        ("\n@ 4 butter\nyes => yes", "'butter' is not one of"),
    ],
)
def test_a_mistake_is_named_with_its_line(tmp_path, text, cause):
    (tmp_path / "turns.txt").write_text(text)
    with pytest.raises(SourceError, match=f"line 2: .*{cause}"):
        read_turns(tmp_path / "turns.txt")


def taught(read):
    """The commands of a network that has learned the turn by heart."""
    mentions = mentions_of(read)
    right = targets(read, mentions, {read.label.stance})
    base = int(np.argmax(right["right_bases"]))
    edits = right["right_edits"][base] / right["right_edits"][base].sum(-1, keepdims=True)
    outcome = likeliest(Edits(mentions), np.eye(UNCLEAR + 1)[base], edits)
    roles = [dict.fromkeys(Role, 0.0) | {Role.NONE: 1.0} for _ in mentions.numbers]
    stances, whom = dict.fromkeys(Stance, 0.0) | {Stance.NONE: 1.0}, dict.fromkeys(Whom, 0.0)
    judgement = Judgement(outcome, roles, stances, whom, dict.fromkeys(TOPICS, 0.0))
    return Drawing(mentions, judgement, len(read.text)).commands()


def test_the_commands_of_every_label_lead_back_to_its_order():
    """So a wrong order is the network's choice, and never the arithmetic around it."""
    turns = [each for each in read_turns(DATA / "turns" / "development.txt") if not each.label.unclear]
    out_of_reach = 0
    for each in turns:
        commands = taught(each)
        if any(unexplained.kind == "change" for unexplained in Unexplained.among(commands)):
            out_of_reach += 1
            continue
        order, missing = edited(commands, each.scene)
        wanted = each.scene.totals(each.label.order)
        assert each.scene.totals(order) == pytest.approx(wanted, abs=Decimal("0.005")), each.place
        assert set(missing) == each.label.missing, each.place
    assert out_of_reach <= len(turns) / 100


@pytest.mark.parametrize(
    "text",
    [
        "@ 3 cake/vanilla, 1 cake/chocolate, 2 cake\nno vanilla after all => 1 cake/chocolate, 5 cake",
        "@ 2 cake, 10 chocolate\nmake it 3 ounces per cake => 2 cake, 6 chocolate",
        "@ 2 cake/chocolate\nhalf the amount will do => 2 cake, 6 chocolate",
        "@ 1 cake/vanilla, 2 cake/chocolate\nthe least that counts => 3 cake, 2 vanilla, 6 chocolate",
        "@ 1 cake, 2 pancake\n2 packets of blueberries a batch => 1 cake, 2 pancake, 4 blueberry",
        "@ 12 vanilla; bought 3 cake\njust the minimum => 6 vanilla",
        "@ 18 chocolate; said recipe 3 pancake\n4 for each => 12 chocolate",
    ],
)
def test_flavours_and_their_amounts_follow_the_dishes(text):
    read = turn(text)
    assert edited(taught(read), read.scene).order == read.label.order


def test_a_varied_turn_still_leads_to_its_order():
    turns = read_turns(TURNS / "edit-verbs.txt")
    variations, chance = Variations(turns, ["no way"], mentions_of), random.Random(0)
    varied = [variations.varied(each, chance) for each in turns if is_in_reach(each)]
    in_reach = [is_in_reach(each) for each in varied if each not in turns]
    assert len(in_reach) > 500
    assert sum(in_reach) > 0.95 * len(in_reach)


def is_in_reach(read):
    return not targets(read, mentions_of(read), {read.label.stance})["right_bases"][UNCLEAR]


def test_an_amount_that_nobody_said_is_out_of_reach():
    assert [str(each) for each in taught(turn("@ 4 egg\nmore like a lot => 37 egg"))] == [
        "Unexplained(change)"
    ]


def test_no_long_held_out_line_is_in_the_corpus():
    trained = {each.text.lower() for path in TURNS.glob("*.txt") for each in read_turns(path)}
    held_out = [each for path in (DATA / "held-out" / "turns").glob("*.txt") for each in read_turns(path)]
    shared = [each.place for each in held_out if len(each.text.split()) > 10 and each.text.lower() in trained]
    assert (shared, len(held_out) > 1000) == ([], True)
