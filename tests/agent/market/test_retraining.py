"""Correcting and retraining through the page's routes, beside a competition round's model."""

import asyncio
import json
from types import SimpleNamespace

import pytest

from agent.market.practice.corrections import save_correction
from agent.seller.protocol import Message
from agent.server import timed_strategy
from agent.server.app import build_app
from agent.server.host import Host
from agent.server.settings import Settings
from nlu.model import DEFAULT_MODEL
from nlu.reading import Bid, BidType
from training.cases import read_cases

RETRAINING = "/practice/retraining"
CORRECTIONS = {
    "Watson, that takes the biscuit": {"type": "RejectOffer"},
    "Watson, 4 eggs for a five spot": {"type": "BuyOffer", "quantity": {"egg": 4}, "price": 5},
    "Watson, 2 ounces of cocoa for $3": {"type": "BuyOffer", "quantity": {"chocolate": 2}, "price": 3},
}


class Page:
    def __init__(self, app):
        self.client = app.test_client()

    async def call(self, url, body=None):
        method = "GET" if body is None else "POST"
        sent = {} if body is None else {"json": body}
        response = await self.client.open(url, method=method, scope_base={"client": ("127.0.0.1", 1)}, **sent)
        return await response.get_json()

    async def say(self, text):
        """In a new round. Gives its address and the line."""
        url = f"/practice/rounds/{(await self.call('/practice/rounds', {'seed': 1}))['id']}"
        await self.call(f"{url}/messages", {"text": text})
        return url, (await self.call(url))["lines"][0]

    async def retrain(self):
        status = await self.call(RETRAINING, {})
        assert "already under way" in (await self.call(RETRAINING, {}))["error"]
        while status["state"] == "running":
            await asyncio.sleep(0.1)
            status = await self.call(RETRAINING)
        return status


@pytest.fixture
def examples(tmp_path):
    return tmp_path / "examples.jsonl"


@pytest.fixture
def serve(reader, examples):
    return lambda **more: build_app(Host(Settings(journal="off", examples=examples, **more), lambda: reader))


@pytest.mark.slow
async def test_a_type_a_price_and_a_good_are_corrected_and_learned(serve):
    async with serve().test_app() as app:
        page, misread = Page(app), []
        for text, right in CORRECTIONS.items():
            url, line = await page.say(text)
            misread.append(line["reading"])
            await page.call(f"{url}/lines/0/correction", right)
        status = await page.retrain()
        assert (status["state"], status["corrections"], len(status["words"])) == ("done", 3, 2)
        for (text, right), before in zip(CORRECTIONS.items(), misread, strict=True):
            price = {"price": {"value": right["price"], "unit": "USD"}} if "price" in right else {}
            assert (await page.say(text))[1]["reading"] == right | price != before
            competing = await page.call("/extractBid", {"text": text, "role": "buyer"})
            assert competing == before


@pytest.mark.slow
async def test_a_failed_training_says_why_and_changes_nothing(serve, examples):
    async with serve(model=DEFAULT_MODEL).test_app() as app:
        page = Page(app)
        assert "no corrections" in (await page.call(RETRAINING, {}))["error"]
        examples.write_text('{"text": "hi", "types": ["Offr"]}')
        status = await page.retrain()
        assert (status["state"], "examples.jsonl, line 1" in status["error"]) == ("failed", True)
        assert (await page.say("2 eggs"))[1]["reading"]["quantity"] == {"egg": 2}


async def test_a_saved_correction_is_given_back_and_a_remark_has_no_terms(serve):
    async with serve().test_app() as app:
        page = Page(app)
        route = f"{(await page.say('2 eggs'))[0]}/lines/0/correction"
        assert await page.call(route) == {"saved": None}
        await page.call(route, {"type": "BuyOffer", "quantity": {"egg": 3}, "price": 2, "currency": "EUR"})
        price = {"value": 2, "unit": "EUR"}
        assert (await page.call(route))["saved"] == {
            "type": "BuyOffer",
            "quantity": {"egg": 3},
            "price": price,
        }
        await page.call(route, {"type": "Information", "quantity": {"egg": 3}, "price": 2})
        saved = (await page.call(route))["saved"]
        assert (saved["quantity"], saved["price"]["value"]) == ({}, None)


def test_a_correction_from_another_shop_keeps_its_goods_and_the_name(examples):
    message = Message("Astrid, the usual", addressee="Astrid")
    save_correction(examples, message, Bid(BidType.BUY_REQUEST, {}), {"matcha": "tin"})
    assert json.loads(examples.read_text())["catalogue"] == {"matcha": "tin"}
    assert read_cases(examples)[0].catalogue.names == ("Astrid",)


async def test_a_strategy_that_never_answers_has_the_servers_deadline(serve, monkeypatch):
    def quote(_):
        while True:
            sum(range(100))

    monkeypatch.setattr(timed_strategy, "SECONDS_PER_REPLY", 0.05)
    async with serve(strategy=lambda: SimpleNamespace(quote=quote)).test_app() as app:
        page = Page(app)
        url, _ = await page.say("Watson, 2 eggs")
        state = await page.call(url)
        while len(state["lines"]) < 2:
            state = await page.call(f"{url}?revision={state['revision']}")
        assert state["lines"][1]["bid"]["quantity"] == {"egg": 2}
