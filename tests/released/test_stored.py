"""The model, the sources folder and the exchange save."""

import json
import subprocess
import sys
from decimal import Decimal
from pathlib import Path

import pytest
from typer.testing import CliRunner

import exchange as x
from agent.cli import build_app
from nlu import wire
from nlu.reader import Reader

HERE = Path(__file__).parent


@pytest.fixture(scope="module", params=["as trained then", "trained now"])
def own_reader(request, tmp_path_factory):
    if request.param == "as trained then":
        return Reader.load(HERE / "model")
    out = tmp_path_factory.mktemp("released") / "model"
    result = CliRunner().invoke(
        build_app(["train"]), ["train", "--from", f"{HERE}/sources", "--out", f"{out}"]
    )
    assert result.exit_code == 0, result.output
    assert "Not carried over" not in result.output
    return Reader.load(out)


def test_the_users_goods_names_and_entities_are_read(own_reader):
    reading = own_reader.read("Rosie, 2 cups of beurre for $3")
    assert wire.bid(reading.bid) == {
        "type": "BuyOffer",
        "price": {"value": 3, "unit": "USD"},
        "quantity": {"butter": 2},
    }
    assert ("avatarName", "Rosa") in [(each.entity, each.value) for each in reading.entities]
    found = [(e.entity, e.value, e.start, e.end) for e in own_reader.read("SAVE10 on a gateu").entities]
    assert {("coupon", "code", 0, 6), ("bundle", "cake", 12, 17)} <= set(found)


def test_the_users_intent_is_recognised(own_reader):
    assert own_reader.read("Is delivery included?").intents[0].name == "AskDelivery"


@pytest.mark.parametrize(
    ("text", "taught"), [("sounds good", "Information"), ("that takes the biscuit", "RejectOffer")]
)
def test_a_correction_outweighs_the_rules(own_reader, text, taught):
    reading = own_reader.read(text)
    assert (reading.intents[0], reading.bid.type) == ((taught, 1), taught)


@pytest.mark.parametrize(("text", "kind"), [("I accept", "AcceptOffer"), ("no deal", "RejectOffer")])
def test_the_negotiation_rules_still_apply(own_reader, text, kind):
    assert own_reader.read(text).bid.type == kind


@pytest.mark.slow
def test_plain_spacy_opens_the_model(tmp_path):
    script = (
        "import spacy, sys; cats = spacy.load(sys.argv[1])('Is delivery included?').cats;"
        "print(max(cats, key=cats.get))"
    )
    top = subprocess.check_output([sys.executable, "-c", script, HERE / "model"], cwd=tmp_path, text=True)
    assert top.strip() == "AskDelivery"


def test_an_exchange_save_carries_on():
    saved = json.loads((HERE / "exchange.json").read_bytes())
    system = x.ExchangeSystem.from_dict(saved["system"])
    assert [each.status for each in system.open_negotiations] == ["COUNTERED", "ACCEPTED", "PENDING"]
    assert system.respond("ada", x.RespondToOfferAction("n2", "accept"), 7).status == "ACCEPTED"
    assert [system.confirm(deal, 7).status for deal in ("n2", "n3")] == ["COMPLETED", "COMPLETED"]
    assert dict(system.holdings("ada")) == {"wood": Decimal("5.25"), "stone": 2, "coin": 5}
    assert system.holdings("bea") is system.holdings("ben")
    assert system.propose("bank", x.ProposeExchangeAction("ada", {"gold": 1}, {}), 8).negotiation_id == "n5"
    assert system.update(26) == []
    assert [each.negotiation_id for each in system.update(27)] == ["n4"]

    memory = x.SocialMemory.from_dict(saved["social"])
    assert (memory.knows("ben", "spring"), memory.trust("ben", "ada")) == (True, Decimal("0.2"))
    finished = x.Negotiation.from_dict(saved["finished"])
    assert (finished.status, finished.gives("ada")) == ("COMPLETED", {"information.spring": 1})
