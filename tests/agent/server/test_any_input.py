"""Whatever arrives, there is no 5xx and nothing is relayed that would break the orchestrator."""

import asyncio
import json
import logging

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from agent.server.app import build_app
from agent.server.host import Host
from agent.server.relay import Relay, RelayResult
from agent.server.settings import Settings
from tests.agent.seller.shop import COSTS
from tests.agent.server.stand_in import utility
from tests.effort import scaled

ROUTES = "setUtility startRound endRound receiveMessage receiveRejection classifyMessage extractBid".split()  # noqa: SIM905
FIELDS = st.sampled_from(
    "text speaker role addressee roundId environmentUUID roundDuration timestamp utility name "  # noqa: SIM905
    "currencyUnit bid rationale parameters unitcost unit".split()
)
WORDS = st.sampled_from(
    "eggs flour cups of for $ € 0 1 12 0.001 1/3 1/0 999999999999 1e9 half dozen each and , . deal no add "  # noqa: SIM905
    "cakes enough double same again less off <b> Watson Celia".split()
)
ANY_TEXT = st.text(st.characters(), max_size=40) | st.lists(WORDS, max_size=12).map(" ".join)
ANY_JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | ANY_TEXT,
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(FIELDS | st.text(max_size=4), inner, max_size=4)
    ),
    max_leaves=8,
)
GOODS = st.dictionaries(
    st.text(min_size=1, max_size=8),
    st.fixed_dictionaries(
        {"unit": st.text(max_size=6), "parameters": st.fixed_dictionaries({"unitcost": st.floats(0, 1e6)})}
    ),
    min_size=1,
    max_size=3,
)
QUICK = settings(max_examples=scaled(120), suppress_health_check=list(HealthCheck))


def play(reader, monkeypatch, caplog, requests):
    relayed = []

    async def send(_, message):
        relayed.append(json.loads(json.dumps(message, allow_nan=False, ensure_ascii=False).encode()))
        return RelayResult.DELIVERED, ""

    async def run():
        app = build_app(Host(Settings(journal="off", practice=False), lambda: reader))
        async with app.test_app() as running:
            client = running.test_client()
            opening = [("extractBid", {"text": ""}), ("setUtility", utility()), ("startRound", {})]
            for route, body in [*opening, *requests]:
                response = await client.post(f"/{route}", data=json.dumps(body))
                assert response.status_code < 500
                json.dumps(await response.get_json(), allow_nan=False)
                await asyncio.sleep(0.002)

    monkeypatch.setattr(Relay, "send", send)
    asyncio.run(run())
    assert [record.getMessage() for record in caplog.records if record.levelno >= logging.ERROR] == []
    for message in relayed:
        assert 0 < len(message["text"].split(" ")) <= 100
        assert not set(message["text"]) & set("<>\n")
        if bid := message.get("bid"):
            assert bid["price"]["value"] > 0
            assert min(bid["quantity"].values()) > 0
    return relayed


def from_buyer(text):
    return "receiveMessage", {"text": text, "speaker": "Human", "addressee": "Watson"}


@QUICK
@given(
    st.lists(st.tuples(st.sampled_from(ROUTES), ANY_JSON), max_size=4),
    st.dictionaries(FIELDS, ANY_JSON, max_size=2),
)
def test_any_json_on_every_route(reader, monkeypatch, caplog, requests, changes):
    nearly_valid = [
        (route, {**utility(), **from_buyer("2 eggs")[1], **changes}) for route in reversed(ROUTES)
    ]
    play(reader, monkeypatch, caplog, [*nearly_valid, *requests])


@QUICK
@given(st.lists(ANY_TEXT, min_size=1, max_size=6))
def test_any_text_gets_a_sound_answer(reader, monkeypatch, caplog, texts):
    requests = [each for text in texts for each in (from_buyer(text), ("classifyMessage", {"text": text}))]
    relayed = play(reader, monkeypatch, caplog, [from_buyer("4 eggs"), *requests])
    assert relayed
    for bid in (
        message["bid"] for message in relayed if message.get("bid", {}).get("type", "Reject") != "Reject"
    ):
        assert bid["price"]["value"] > sum(float(COSTS[good]) * n for good, n in bid["quantity"].items())


@QUICK
@given(GOODS)
def test_any_catalogue(reader, monkeypatch, caplog, goods):
    texts = ["what do you sell?", "your prices?", *(f"3 {good}" for good in goods), "deal"]
    setup = [("setUtility", {"utility": goods, "name": "Watson"}), ("startRound", {})]
    for message in play(reader, monkeypatch, caplog, [*setup, *map(from_buyer, texts)]):
        assert message.get("bid", {}).get("quantity", {}).keys() <= goods.keys()
