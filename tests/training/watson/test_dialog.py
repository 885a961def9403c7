"""A skill's dialog nodes, from the export to `generic` and to the seller's mouth."""

from decimal import Decimal

import pytest

from agent.seller.protocol import Message, Stock
from agent.seller.seller import Seller
from agent.seller.voice_lines import VoiceLines
from agent.server.app import build_app
from agent.server.host import Host
from agent.server.settings import Settings
from nlu import wire
from nlu.reader import Reader
from nlu.reading import Bid, BidType, Entity, Intent, Reading
from nlu.watson.dialog import Dialog
from tests.training.samples import SKILL, write
from training.build import correct_model, train_model
from training.watson.conditions import parse_condition
from training.watson.dialog import read_dialog

SORRY = "Sorry?"


def node(conditions, text=None, **more):
    return {"conditions": conditions, "output": {"text": text}, **more}


def in_order(*nodes, parent=None):
    """Chained as an export chains them, and listed backwards."""
    names = [each.get("dialog_node", f"{parent}.{at}") for at, each in enumerate(nodes)]
    chained = zip(nodes, names, [None, *names], strict=False)
    return [
        each | {"dialog_node": name, "previous_sibling": before, "parent": parent}
        for each, name, before in chained
    ][::-1]


def replies(nodes, intent="a", *entities, confidence=0.9, text="words"):
    dialog = nodes if isinstance(nodes, Dialog) else read_dialog(nodes)[0]
    found = tuple(Entity(name, 0, 1, value) for name, value in entities)
    return dialog.replies(Reading(text, Bid(BidType.INFORMATION), (Intent(intent, confidence),), found))


@pytest.mark.parametrize(
    ("condition", "holds"),
    [
        *((text, True) for text in ("#a", " True ", "anything_else", "@city", "@city:(new york)", "!#b")),
        *(
            (text, False)
            for text in ("#b", "false", "welcome", "irrelevant", "@city:paris", "@day", "!@city")
        ),
        ("#b && @day || @city", True),
        ("#b && (@day || @city)", False),
        ("#a AND not (@day OR #b)", True),
    ],
)
def test_a_plain_condition(condition, holds):
    assert bool(replies([node(condition, "Yes")], "a", ("city", "New York"))) is holds


@pytest.mark.parametrize(
    "condition",
    [
        *("", "$vip", "#a && $vip", "!@sys-date", "@sys-number > 3", "@city.literal", "input.text == 'a'"),
        *("#a &&", "#a #b", "(#a", "()", "!" * 2000 + "#a", "(" * 900 + "#a" + ")" * 900),
    ],
    ids=lambda text: text[:20],
)
def test_any_other_condition_is_not_carried_over(condition):
    assert parse_condition(condition) is None


def test_the_first_node_in_watsons_order_answers():
    nodes = in_order(
        node("welcome", "Hello"),
        node("#a", "Switched off", disabled=True),
        node("#a && $vip", "Sir"),
        node("#a && @city", "There"),
        node("#a", "Here"),
        node("#b", "Booked", type="frame"),
        node("anything_else", SORRY),
        node("#c", "Never reached"),
    )
    assert (replies(nodes, "a", ("city", "Oslo")), replies(nodes, "a")) == (("There",), ("Here",))
    assert replies(nodes, "c") == replies(nodes, "a", confidence=0.2) == (SORRY,)
    assert (replies(nodes, "a", text=" "), replies(nodes, "b")) == (("Hello",), ())


def test_folders_and_conditional_responses_answer_and_children_wait():
    skipping = {"behavior": "skip_user_input"}
    nodes = [
        *in_order(
            node("!@day", type="folder", dialog_node="talk"),
            node("#b", dialog_node="where", next_step=skipping),
            node("#c", "Shall I?", dialog_node="ask"),
        ),
        *in_order(node("#a", "Hi"), parent="talk"),
        *in_order(
            node("true", "Main Street"), node("@city", "Far", type="response_condition"), parent="where"
        ),
        *in_order(node("true", "Done"), parent="ask"),
    ]
    assert (replies(nodes, "a"), replies(nodes, "a", ("day", "Monday"))) == (("Hi",), ())
    assert (replies(nodes, "b"), replies(nodes, "b", ("city", "Oslo"))) == (("Main Street",), ("Far",))
    assert replies(nodes, "c") == ("Shall I?",)
    assert read_dialog(nodes)[1] == ['dialog node "#c": its child nodes (1)']


def text_of(*variations, **more):
    return {"response_type": "text", "values": [{"text": text} for text in variations], **more}


@pytest.mark.parametrize(
    ("output", "said", "lost"),
    [
        ({"text": ["One", "Two"]}, ("One", "Two"), ""),
        ({"text": {"values": ["One", "Two"]}}, ("One",), ""),
        ({"generic": [text_of("One", "Uno"), text_of("Two")], "text": "One"}, ("One", "Two"), ""),
        ({"generic": [text_of("One", "Two", selection_policy="multiline")]}, ("One", "Two"), ""),
        ({"text": r"Mail a@b.org or \@us: \$fee is $5"}, ("Mail a@b.org or @us: $fee is $5",), ""),
        ({"generic": [{"response_type": "image"}, text_of("One")]}, ("One",), "its image response"),
        ({"generic": [text_of("Hi $name", "Hi")]}, ("Hi",), "a variable"),
        ({"generic": [text_of("It is:"), text_of("<? now() ?>")]}, (), "an expression"),
        ({"text": "Closed on @holiday"}, (), "an expression"),
        ({"text": 5}, (), "a form that is not known"),
    ],
)
def test_text_is_carried_over_and_the_rest_is_listed(output, said, lost):
    nodes = [{"conditions": "#a", "output": output}]
    listed = "".join(read_dialog(nodes)[1])
    assert (replies(nodes), lost in listed, bool(listed)) == (said, True, bool(lost))


def test_a_damaged_chain_loses_no_node():
    loop = [node(f"#{a}", a, dialog_node=a, previous_sibling=b) for a, b in ("ab", "ba", "cz", "dz")]
    assert [replies(loop, intent) for intent in "abcd"] == [("a",), ("b",), ("c",), ("d",)]


def test_a_later_skill_wins_but_does_not_hide_an_earlier_one():
    first = in_order(node("#a", "Old"), node("#b", "Kept"), node("anything_else", "Eh?"))
    second = in_order(node("#a", "New"), node("anything_else", SORRY))
    both = Dialog.joined([read_dialog(nodes)[0] for nodes in (first, second)])
    assert [replies(both, intent) for intent in "abc"] == [("New",), ("Kept",), (SORRY,)]


HOURS = "We open at 9,\n{rain} or shine."
TERMS = ["Renewals cost $2.", "Take 3 teapots with you.", "Deal! I accept your offer.", "word " * 101]
NODES = in_order(
    node("welcome", "Welcome to the library."),
    node("#opening_hours", HOURS),
    node("#renew && @card", {"values": TERMS}),
    node("#renew", {"values": [*TERMS, "Renewed"]}),
    node("anything_else", SORRY),
)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dialog")
    train_model([write(folder / "skill.json", SKILL | {"dialog_nodes": NODES})], folder / "model")
    return folder / "model"


@pytest.fixture(scope="module")
def library(model):
    return Reader.load(model)


@pytest.mark.parametrize(
    ("text", "reply"), [("when do you open", HOURS), ("", "Welcome to the library."), ("kjhg fdsq", SORRY)]
)
async def test_every_route_has_the_reply(library, text, reply):
    client = build_app(Host(Settings(journal="off", practice=False), lambda: library)).test_client()
    generic = [{"response_type": "text", "text": reply}]
    for path in (
        "/v1/workspaces/w/message",
        "/v2/assistants/a/message",
        "/v2/assistants/a/sessions/s/message",
    ):
        response = await client.post(path, json={"input": {"text": text}})
        assert (await response.get_json())["output"]["generic"] == generic
    assert (await (await client.post("/classifyMessage", json={"text": text})).get_json())[
        "generic"
    ] == generic
    assert library.nlp(text)._.classification["generic"] == generic


def test_corrections_added_to_a_model_keep_its_replies(model, tmp_path):
    correct_model(
        model, [write(tmp_path / "c.jsonl", '{"text": "aye", "types": ["AcceptOffer"]}')], tmp_path / "m"
    )
    assert Reader.load(tmp_path / "m").read("when do you open").replies == (HOURS,)


def answer(reader, text, **options):
    stock = Stock({"teapot": "each"}, {"teapot": Decimal(1)})
    seller = Seller("Watson", stock, **options)
    seller.start(0, 60)
    seller.hear(Message(text, addressee="Watson"), reader.read(text, "buyer", stock.catalogue("Watson")), 1)
    return seller.speak(1).text


def test_the_seller_says_the_reply_to_an_own_intent_unless_its_voice_has_one(library):
    assert answer(library, "when do you open").startswith("We open at 9, {rain} or shine.")
    voice = VoiceLines(replies={"opening_hours": ("Always.",)})
    assert answer(library, "when do you open", voice=voice).startswith("Always.")


@pytest.mark.parametrize("text", ["find me something to read", "kjhg fdsq", "2 teapots please"])
def test_the_seller_never_says_anything_else(library, text):
    assert library.read(text).replies == (SORRY,)
    assert SORRY not in answer(library, text)


def test_the_seller_never_says_what_would_be_heard_as_terms(library):
    assert {answer(library, "renew my book", seed=seed).split()[0] for seed in range(8)} == {"Renewed."}
    with_card = "renew my book LIB-1234"
    assert library.read(with_card).replies == (TERMS[0],)
    assert [
        text for text in (*TERMS, "Renewed") if text[:7].lower() in answer(library, with_card).lower()
    ] == []


@pytest.mark.slow
def test_ibms_sample_skill(shared, tmp_path):
    train_model([shared / "watson/skills/customer-care.json"], tmp_path / "model")
    reader = Reader.load(tmp_path / "model")
    for text, start in {
        "thanks a lot": "You're welcome",
        "what are your hours?": "Our hours are Monday",
        "where are you located?": "We're located by Union Square",
        "hello": "Hello",
    }.items():
        assert wire.classification(reader.read(text))["generic"][0]["text"].startswith(start)
        assert any(each in answer(reader, text) for each in (start, "Hi", "No problem", "My pleasure"))
    assert "Appointments" in wire.classification(reader.read("make an appointment"))["generic"][0]["text"]
