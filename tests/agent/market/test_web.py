import json
import subprocess
import sys

import pytest
from quart import Quart
from typer.testing import CliRunner

from agent.cli import build_app
from agent.market.web import practice_blueprint, rounds
from nlu.errors import ModelError
from training.corrections import read_corrections


def client_for(get_reader, **options):
    app = Quart(__name__)
    app.register_blueprint(practice_blueprint(get_reader, **options))
    return app.test_client()


@pytest.fixture
def examples(tmp_path):
    return tmp_path / "my data" / "examples.jsonl"


@pytest.fixture
def client(reader, examples):
    async def get_reader():
        return reader

    return client_for(get_reader, examples=examples)


async def start(client, **settings):
    response = await client.post("/practice/rounds", json=settings)
    return f"/practice/rounds/{(await response.get_json())['id']}"


@pytest.fixture
async def url(client):
    url = await start(client, seed=1)
    await client.post(f"{url}/messages", json={"text": "Watson, 2 eggs please"})
    return url


def test_importing_it_loads_nothing_heavy():
    heavy = ("spacy", "numpy", "rich", "pydantic", "exchange", "agent.seller")
    code = "import sys, agent.market.web as web; web.practice_blueprint(None); "
    code += f"print([name for name in {heavy} if name in sys.modules])"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "[]\n"


@pytest.mark.parametrize(
    ("path", "status", "media_type"),
    [
        ("/", 200, "text/html"),
        ("/practice/static/app.js", 200, "text/javascript"),
        ("/practice/static/routes.py", 404, "application/json"),
        ("/practice/rounds/unknown", 404, "application/json"),
    ],
)
async def test_every_answer_has_the_strict_policy(client, path, status, media_type):
    response = await client.get(path)
    assert (response.status_code, response.mimetype) == (status, media_type)
    assert response.headers["Content-Security-Policy"].startswith("default-src 'none'")
    assert "unsafe" not in response.headers["Content-Security-Policy"]


async def test_news_is_held_for_the_reply_and_skips_lines_already_seen(client, url):
    state = await (await client.get(url)).get_json()
    while len(state["offers"]) == 0:
        state = await (await client.get(f"{url}?revision={state['revision']}")).get_json()
    later = await (await client.get(f"{url}?lines=1")).get_json()
    assert [line["speaker"] for line in later["lines"]] == ["Watson"]
    assert later["offers"]["Watson"]["goods"] == "2 eggs"


async def test_a_request_with_no_news_still_returns(client):
    url = await start(client)
    revision = (await (await client.get(url)).get_json())["revision"]
    assert (await (await client.get(f"{url}?revision={revision}")).get_json())["revision"] == revision


@pytest.mark.parametrize(
    ("path", "body", "cause"),
    [
        ("/practice/rounds", {"duration": 1}, "from 10 to 1800"),
        ("/practice/rounds", {"duration": "long"}, "duration"),
        ("/practice/rounds", {"rival": "bob"}, "must be one of"),
        ("/practice/rounds", {"seed": 10**30}, "seed"),
        ("/practice/rounds", {"strategy": "a:B"}, "strategy"),
        ("/practice/rounds", [], "object"),
        ("{}/messages", {"text": " \n"}, "Type a message"),
        ("{}/messages", {"text": "x" * 501}, "at most 500"),
        ("{}/messages", {"text": 5}, "text"),
        ("{}/confirmations/9", {"agreed": True}, "not waiting"),
        ("{}/confirmations/9", {"agreed": "no"}, "agreed"),
        ("{}/lines/99/correction", {"type": "BuyRequest"}, "no such message"),
        ("{}/lines/0/correction", {"type": "Buy"}, "type"),
        ("{}/lines/0/correction", {"type": "BuyOffer"}, "needs a price"),
        ("{}/lines/0/correction", {"type": "BuyRequest", "price": 2}, "has no price"),
        ("{}/lines/0/correction", {"type": "SellRequest"}, "cannot be"),
        ("{}/lines/0/correction", {"type": "BuyOffer", "price": "NaN"}, "price"),
        ("{}/lines/0/correction", {"type": "BuyRequest", "quantity": {"ham": 1}}, "does not sell ham"),
        ("{}/lines/0/correction", {"type": "BuyRequest", "quantity": {"egg": -1}}, "must be over 0"),
    ],
)
async def test_bad_input_is_refused_with_its_cause(client, url, examples, path, body, cause):
    response = await client.post(path.format(url), json=body)
    assert response.status_code in (400, 404)
    assert cause in (await response.get_json())["error"]
    assert not examples.exists()


async def test_only_json_is_taken(client, url):
    assert (await client.post(f"{url}/end", form={"a": "b"})).status_code == 415
    assert (
        await client.post(f"{url}/end", data="{", headers={"Content-Type": "application/json"})
    ).status_code == 400
    assert (await client.get(f"{url}?lines=-1")).status_code == 400


async def test_only_an_ended_round_makes_way_for_a_new_one(client, monkeypatch):
    monkeypatch.setattr(rounds, "MAX_ROUNDS", 2)
    first, second = await start(client), await start(client)
    assert (await client.post("/practice/rounds", json={})).status_code == 429
    await client.post(f"{second}/end", json={})
    await start(client)
    assert [(await client.get(url)).status_code for url in (first, second)] == [200, 404]


async def test_a_model_that_does_not_load_is_reported():
    async def get_reader():
        raise ModelError("the folder is damaged")

    response = await client_for(get_reader).post("/practice/rounds", json={})
    assert response.status_code == 503
    assert "damaged" in (await response.get_json())["error"]


def test_its_handlers_do_not_hold_the_event_loop_up_by_loading_spacy():
    code = "import sys, agent.market.web.study; print('spacy' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"


async def test_a_second_correction_replaces_the_first(client, url, examples):
    for amount in (3, 2.5):
        body = {"type": "BuyOffer", "quantity": {"egg": amount}, "price": 1.1}
        saved = await (await client.post(f"{url}/lines/0/correction", json=body)).get_json()
    assert (len(saved["corrections"]), saved["path"]) == (1, str(examples))
    assert json.loads(examples.read_text("utf-8")) == {
        "text": "Watson, 2 eggs please",
        "role": "buyer",
        "types": ["BuyOffer"],
        "quantity": {"egg": 2.5},
        "price": 1.1,
    }


async def test_train_and_evaluate_read_a_correction(client, url, examples):
    body = {"type": "BuyOffer", "quantity": {"egg": 2}, "price": 3, "currency": "EUR"}
    await client.post(f"{url}/lines/0/correction", json=body)
    await client.post(f"{url}/messages", json={"text": "Celia, I want 5 eggs for $2"})
    lines = (await (await client.get(url)).get_json())["lines"]
    number = [line["number"] for line in lines if line["role"] == "buyer"][-1]
    body = {"type": "BuyOffer", "quantity": {"egg": 5}, "price": 2}
    await client.post(f"{url}/lines/{number}/correction", json=body)
    assert [example.intent for example in read_corrections(examples).examples] == ["Offer", "Offer"]
    scored = CliRunner().invoke(build_app(["evaluate"]), ["evaluate", str(examples)])
    assert "50.0%" in scored.stdout


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
async def test_a_correction_keeps_what_the_user_wrote_in_the_file(client, url, examples, encoding):
    own = ['{"text": "café?", "types": ["Other"]}', "", "# my own"]
    examples.parent.mkdir()
    examples.write_bytes("\r\n".join(own).encode(encoding))
    await client.post(f"{url}/lines/0/correction", json={"type": "Information"})
    *kept, added = examples.read_text("utf-8").splitlines()
    assert (kept, json.loads(added)["types"]) == (own, ["Information"])


async def test_a_file_that_cannot_be_saved_is_reported(client, url, examples):
    examples.mkdir(parents=True)
    response = await client.post(f"{url}/lines/0/correction", json={"type": "Information"})
    assert "this is a folder" in (await response.get_json())["error"]
