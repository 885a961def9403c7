"""Corrections through the page's routes, beside the model that competition rounds read with."""

import json
import shlex
import shutil
from contextlib import asynccontextmanager
from pathlib import Path
from types import SimpleNamespace

import pytest

from agent.custom.shops import load_shop
from agent.market.practice.entry import Design
from agent.market.practice.study import Study
from agent.server import timed_strategy
from nlu.model import DEFAULT_MODEL
from nlu.reader import Reader
from tests.agent.market.shopfront import Buyer, command, serving
from training.build import correct_model

LIST = "/practice/corrections"
TEA = load_shop(Path(__file__).with_name("tea.toml"))
CORRECTIONS = {
    "Watson, that takes the biscuit": {"type": "RejectOffer"},
    "Watson, 4 eggs for a greenback": {"type": "BuyOffer", "quantity": {"egg": 4}, "price": 5},
    "Watson, 2 ounces of cocoa for $3": {"type": "BuyOffer", "quantity": {"chocolate": 2}, "price": 3},
}


def request(**quantity):
    return {"type": "BuyRequest", "quantity": quantity}


class Page(Buyer):
    async def call(self, url, body=None):
        response = await (self.client.get(url) if body is None else self.client.post(url, json=body))
        return await response.get_json()

    async def talk(self, *texts, seller="Watson"):
        """In a new round. Gives the last line and our seller's answer."""
        await self.start(seed=1, rival="fixed")
        for text in texts:
            lines = await self.ask(text, seller)
        return lines

    async def ask(self, text, seller="Watson"):
        known = len((await self.state())["lines"])
        state = await self.say(text, lambda state: seller in [e["speaker"] for e in state["lines"][known:]])
        self.route = f"{self.url}/lines/{known}/correction"
        return state["lines"][known], state["lines"][-1]

    async def reading(self, text):
        await self.start(seed=1, rival="fixed")
        await self.post("/messages", text=text)
        return (await self.state())["lines"][0]["reading"]

    async def correct(self, right):
        """The newest line."""
        return await self.call(self.route, right)


@pytest.fixture
def examples(tmp_path):
    return tmp_path / "examples.jsonl"


@pytest.fixture
def serve(reader, examples):
    @asynccontextmanager
    async def served(model=None, **more):
        own = Reader.load(model) if model else reader
        async with serving(own, **{"journal": "off", "examples": examples} | more) as app:
            yield Page(app)

    return served


def write(path, *cases):
    path.write_text("".join(json.dumps(case) + "\n" for case in cases))
    return path


def cocoa(good):
    return {"text": "2 ounces of cocoa", "types": ["BuyRequest"], "quantity": {good: 2}}


@pytest.mark.parametrize(("text", "right"), CORRECTIONS.items())
async def test_it_applies_from_the_next_message_and_after_a_restart_but_not_in_competition(
    serve, text, right
):
    expected = right | ({"price": {"value": right["price"], "unit": "USD"}} if "price" in right else {})
    async with serve() as page:
        misread = (await page.talk(text))[0]["reading"]
        await page.correct(right)
        line, _ = await page.ask(text)
        assert (line["reading"], line["corrected"]) == (expected, True)
        assert (await page.state())["lines"][0]["reading"] == misread != expected
    async with serve() as page:
        assert await page.reading(text) == expected
        assert await page.call("/extractBid", {"text": text, "role": "buyer"}) == misread


async def test_a_round_whose_line_was_corrected_carries_on_after_a_restart(serve, tmp_path):
    async with serve(journal=tmp_path / "journal") as page:
        await page.talk("Watson, 2 eggs")
        await page.correct(request(egg=24))
    async with serve(journal=tmp_path / "journal") as again:
        again.url = page.url
        assert (await again.ask("Watson, 2 eggs"))[1]["bid"]["quantity"] == {"egg": 24}


async def test_a_study_takes_no_corrections(serve, examples):
    write(examples, {"text": "2 eggs", "types": ["BuyRequest"], "quantity": {"egg": 9}})
    async with serve(study=Study(Design("s", (1,), 60, "fixed"), {})) as page:
        await page.start(participant="ann")
        state = await page.say("Watson, 2 eggs", lambda state: state["offers"])
        assert state["offers"]["Watson"]["goods"] == "2 eggs"
        assert (await page.client.get(LIST)).status_code == 404


@pytest.mark.slow
async def test_what_a_model_was_taught_by_mistake_is_changed_and_taken_back(serve, examples, tmp_path):
    model = tmp_path / "model"
    correct_model(DEFAULT_MODEL, [write(examples, cocoa("sugar"))], model)
    async with serve(model) as page:
        assert (await page.call(LIST))["train"] is None
        assert (await page.reading("4 ounces of cocoa"))["quantity"] == {"sugar": 4}
        await page.talk("2 ounces of cocoa")
        (saved,) = (await page.correct(request(chocolate=2)))["corrections"]
        assert saved["words"] == ['"cocoa" is chocolate']
        assert (await page.reading("4 ounces of cocoa"))["quantity"] == {"chocolate": 4}
        listed = await page.call(f"{LIST}/{saved['id']}/remove", {})
        assert (listed["corrections"], examples.read_text()) == ([], "")
        assert not (await page.reading("4 ounces of cocoa")).get("quantity")
        assert "no longer" in (await page.call(f"{LIST}/{saved['id']}/remove", {}))["error"]
    assert command(*shlex.split(listed["train"]["command"])[1:]).exit_code == 0
    assert not Reader.load(model).read("4 ounces of cocoa").bid.quantity


async def test_a_model_keeps_its_other_corrections_and_may_move_with_its_file(serve, tmp_path):
    home = tmp_path / "home"
    home.mkdir()
    usual = write(home / "other.jsonl", cocoa("milk") | {"text": "the usual"})
    correct_model(DEFAULT_MODEL, [write(home / "own.jsonl", cocoa("sugar")), usual], home / "model")
    moved = shutil.move(home, tmp_path / "moved")
    async with serve(moved / "model", examples=moved / "own.jsonl") as page:
        listed = await page.call(LIST)
        assert listed["train"] is None
        await page.call(f"{LIST}/{listed['corrections'][0]['id']}/remove", {})
        assert not (await page.reading("4 ounces of cocoa")).get("quantity")
        assert (await page.reading("the usual"))["quantity"] == {"milk": 2}


async def test_a_bare_number_is_corrected_only_for_the_goods_that_it_was_said_of(serve, examples):
    async with serve() as page:
        await page.talk("Watson, 6 eggs", "Watson, 4")
        (saved,) = (await page.correct(request(egg=4)))["corrections"]
        assert saved["when"] == "the talk is of egg"
        line, answer = await page.talk("Watson, 10 eggs", "Watson, 4")
        assert (line["corrected"], answer["bid"]["quantity"]) == (True, {"egg": 4})
        line, _ = await page.talk("Watson, 6 cups of flour", "Watson, 4")
        assert (line["corrected"], await page.call(page.route)) == (False, {"saved": None})
        assert len((await page.correct(request(flour=4)))["corrections"]) == 2


async def test_a_saved_correction_is_given_back_and_a_remark_has_no_terms(serve):
    async with serve() as page:
        await page.talk("Watson, 2 eggs")
        assert await page.call(page.route) == {"saved": None}
        offer = {"type": "BuyOffer", "quantity": {"egg": 3}, "price": 2}
        await page.correct(offer | {"currency": "EUR"})
        assert (await page.call(page.route))["saved"] == offer | {"price": {"value": 2, "unit": "EUR"}}
        await page.correct(offer | {"type": "Information"})
        assert (await page.call(page.route))["saved"] == {
            "type": "Information",
            "quantity": {},
            "price": None,
        }


async def test_a_correction_in_another_shop_keeps_its_goods_name_and_money(serve, examples):
    async with serve(shop=TEA) as page:
        await page.talk("Astrid, the usual", seller="Astrid")
        await page.correct(request(matcha=2))
        assert (await page.call(page.route))["saved"]["price"] is None
        await page.correct(request(matcha=2) | {"type": "BuyOffer", "price": 90})
        line, answer = await page.ask("Astrid, the usual", "Astrid")
        assert (line["reading"]["price"]["unit"], answer["bid"]["quantity"]) == ("SEK", {"matcha": 2})
    saved = json.loads(examples.read_text())
    assert (saved["catalogue"], saved["names"], saved["currency"]) == (TEA.units, ["Astrid"], "SEK")


@pytest.mark.parametrize("gone", range(3))
@pytest.mark.parametrize(
    "layout",
    [
        json.dumps,
        lambda cases: json.dumps(cases, indent=1),
        lambda cases: "# mine\n" + "\n".join(json.dumps(case, indent=1) for case in cases),
    ],
)
async def test_one_is_removed_from_a_file_in_any_layout(serve, examples, layout, gone):
    texts = ["one, ]", "two", "three"]
    examples.write_text(before := layout([{"text": text, "types": "Other"} for text in texts]))
    async with serve() as page:
        ids = {each["text"]: each["id"] for each in (await page.call(LIST))["corrections"]}
        listed = await page.call(f"{LIST}/{ids[texts.pop(gone)]}/remove", {})
    assert [each["text"] for each in reversed(listed["corrections"])] == texts
    assert examples.read_text()[0] == before[0]


async def test_a_broken_file_is_named_and_left_alone_until_it_is_mended(serve, examples):
    write(examples, cocoa("sugar"), {"text": "hi", "types": ["Offr"]})
    before = examples.read_text()
    async with serve() as page:
        assert (await page.talk("Watson, 2 eggs"))[1]["bid"]["quantity"] == {"egg": 2}
        said, listed = await page.call(f"{page.url}/messages", {"text": "hello"}), await page.call(LIST)
        for problem in (said["warning"], listed["problem"], (await page.correct(request(egg=3)))["error"]):
            assert "examples.jsonl, line 2" in problem
        assert examples.read_text() == before
        write(examples, cocoa("sugar"))
        assert (await page.reading("4 ounces of cocoa"))["quantity"] == {"sugar": 4}


@pytest.mark.parametrize(
    ("stored", "text", "kind"),
    [
        ("sources", "that takes the biscuit", "RejectOffer"),
        ("b1cb792/sources", "the kettle is on", "AcceptOffer"),
    ],
)
async def test_a_released_file_applies_to_its_own_releases_model(serve, stored, text, kind):
    sources = Path(__file__).parents[2] / "released" / stored
    for model in (None, sources.with_name("model")):
        async with serve(model, examples=sources / "corrections.jsonl") as page:
            assert (await page.reading(text))["type"] == kind


async def test_a_strategy_that_never_answers_has_the_servers_deadline(serve, monkeypatch):
    def quote(_):
        while True:
            sum(range(100))

    monkeypatch.setattr(timed_strategy, "SECONDS_PER_REPLY", 0.05)
    async with serve(strategy=lambda: SimpleNamespace(quote=quote)) as page:
        assert (await page.talk("Watson, 2 eggs"))[1]["bid"]["quantity"] == {"egg": 2}
