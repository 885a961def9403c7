"""What a user added to a b1cb792 sources folder is in force. No shipped reader follows their slang."""

import json
from pathlib import Path

import pytest

from agent.seller.voice_lines import VoiceLines
from nlu import wire
from nlu.reader import Reader
from tests.agent.seller.shop import Shop, kind
from tests.training.samples import run

STORED = Path(__file__).with_name("b1cb792")
SOURCES = STORED / "sources"
ORDER = {"egg": 4, "flour": 2}
QUOTE = 10


class Obliging:
    """It takes the buyer's price, so a reply shows what price was heard."""

    def quote(self, situation):
        return situation.buyer_price or QUOTE


@pytest.fixture(scope="module", params=["as trained then", "trained now"])
def model(request, tmp_path_factory):
    if request.param == "as trained then":
        return STORED / "model"
    out = tmp_path_factory.mktemp("released") / "model"
    result = run("train", "--from", SOURCES, "--out", out)
    assert result.exit_code == 0, result.output
    assert "Not carried over" not in result.output
    return out


@pytest.fixture(scope="module")
def own_reader(model):
    return Reader.load(model)


@pytest.fixture
def after_quote(own_reader):
    voice = VoiceLines(replies={"parking": ("Behind the shop.",)})
    shop = Shop(own_reader, strategy=Obliging(), voice=voice)
    quote = shop.ask("4 eggs and 2 cups of flour").bid
    assert (quote.quantity, quote.price) == (ORDER, QUOTE)
    return shop.ask


@pytest.mark.parametrize(
    ("text", "sells"),
    [
        pytest.param("ring the gong", True, id="own commit, with an own phrase"),
        pytest.param("ring the gong?", False, id="own commit, asked"),
        pytest.param("I accept, kind sir", False, id="own modifier"),
        pytest.param("the kettle is on", True, id="corrected to a yes"),
        pytest.param("sounds good", False, id="corrected to a remark"),
        pytest.param("I accept", True, id="shipped yes"),
        pytest.param("I accept if you deliver", False, id="shipped modifier"),
    ],
)
def test_what_counts_as_a_yes(own_reader, after_quote, text, sells):
    assert (own_reader.read(text).bid.type == "AcceptOffer") is sells
    assert (kind(after_quote(text)) == "Accept") is sells


@pytest.mark.parametrize(
    ("text", "goods"),
    [
        pytest.param("mothball the flour", {"egg": 4}, id="own verb"),
        pytest.param("shamrock it", {"egg": 12, "flour": 6}, id="own pattern under a shipped heading"),
        pytest.param("triple it", {"egg": 12, "flour": 6}, id="shipped pattern under that heading"),
        pytest.param("add 2 eggs", {"egg": 6, "flour": 2}, id="shipped verb"),
    ],
)
def test_what_edits_the_order(after_quote, text, goods):
    reply = after_quote(text)
    assert (kind(reply), reply.bid.quantity) == ("SellOffer", goods)


def test_an_own_price_signal_makes_a_sum_a_step_down(own_reader, after_quote):
    assert own_reader.read("3 dollars south").bid.price is None
    bid = after_quote("3 dollars south").bid
    assert (bid.quantity, bid.price) == (ORDER, QUOTE - 3)


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        pytest.param("how is the sand?", "10 minutes", id="own rule that says a topic"),
        pytest.param("Where can I park my car?", "Behind the shop.", id="own topic"),
        pytest.param("sing me the song", "blueberries", id="own example of a shipped topic"),
    ],
)
def test_what_is_answered(after_quote, text, answer):
    assert answer in after_quote(text).text


@pytest.mark.parametrize(
    ("text", "goods", "price"),
    [
        pytest.param("2 cups of beurre for $3", {"butter": 2}, 3, id="own good"),
        pytest.param("the usual for a Tuesday", {"egg": 3, "milk": 2}, 2, id="correction"),
        pytest.param("2 clutches of eggs for $9", {"egg": 14}, 9, id="word from a correction"),
    ],
)
def test_what_is_offered(own_reader, text, goods, price):
    expected = {"type": "BuyOffer", "price": {"value": price, "unit": "USD"}, "quantity": goods}
    assert wire.bid(own_reader.read(text).bid) == expected


def test_the_seller_quotes_for_a_corrected_order(own_reader):
    assert Shop(own_reader).ask("the usual for a Tuesday").bid.quantity == {"egg": 3, "milk": 2}


def test_the_dialogues_pass_in_their_shop_and_voice(model):
    files = ["--shop", SOURCES / "shop.toml", "--voice", SOURCES / "voice.toml", "--model", model]
    report = json.loads(run("evaluate", SOURCES / "dialogues.jsonl", *files, "--json").stdout)["dialogues"]
    assert (report["misses"], report["right"]) == ([], 3)
