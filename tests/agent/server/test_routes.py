import asyncio
import json

import jsonschema
import pytest

from agent.server import limits
from agent.server.openapi import document
from tests.agent.server.stand_in import utility

EXAMPLE = "Celia I want to buy 5 eggs for $2"
GREETING = {"text": "Hello", "speaker": "Celia", "role": "seller"}


async def call(client, route, body=None, method="POST", status=200):
    """The reply, which must be as the OpenAPI document describes it."""
    content = body if isinstance(body, bytes) else b"" if body is None else json.dumps(body)
    response = await client.open(route, method=method, data=content)
    reply = await response.get_json()
    assert response.status_code == status, reply
    described = document()["paths"][route.partition("?")[0]][method.lower()]["responses"]
    schema = described["200" if status == 200 else "4XX"]["content"]["application/json"]["schema"]
    jsonschema.validate(reply, {**schema, "components": document()["components"]})
    return reply


@pytest.mark.parametrize("key", [{}, {"roundId": "r1"}, {"roundId": 7}])
async def test_the_life_of_a_round(client, key):
    body, message = utility(extra=[1.5, None], **key), {**GREETING, **key}
    done, inactive = {"status": "Acknowledged", **key}, {"status": "Failed; round not active", **key}
    assert await call(client, "/reportUtility", method="GET") == {"error": "utilityInfo not initialized"}
    assert await call(client, "/setUtility", body) == {**done, "utility": body}
    assert await call(client, "/reportUtility", method="GET") == body
    assert await call(client, "/receiveMessage", message) == inactive
    assert await call(client, "/startRound", key or None) == done
    assert await call(client, "/receiveMessage", message) == {**done, "interpretation": message}
    rejection = {**message, "rationale": None}
    assert await call(client, "/receiveRejection", rejection) == {**done, "message": rejection}
    assert await call(client, "/endRound", key or None) == done
    assert await call(client, "/receiveMessage", message) == inactive
    assert await call(client, "/receiveRejection", rejection) == inactive


async def test_a_round_ends_when_its_time_runs_out(client):
    await call(client, "/startRound", {"roundDuration": 0.01})
    await asyncio.sleep(0.02)
    assert await call(client, "/receiveMessage", GREETING) == {"status": "Failed; round not active"}


async def test_the_orchestrators_connections_are_not_left_open(client):
    assert (await client.post("/startRound")).headers["Connection"] == "close"
    assert "Connection" not in (await client.get("/health")).headers


async def test_no_body(client):
    failed = {"status": "Failed; no message body"}
    assert await call(client, "/setUtility") == {**failed, "utility": None}
    assert await call(client, "/receiveMessage") == await call(client, "/receiveRejection", {}) == failed


async def test_the_documented_classification_and_bid(client):
    about = {"speaker": "Jeff", "addressee": "Agent007", "environmentUUID": "abcdefg"}
    reply = await call(client, f"/classifyMessage?text={EXAMPLE}", method="GET")
    assert reply["intents"][0]["intent"] == "Offer"
    assert [(entity["entity"], entity["location"], entity["value"]) for entity in reply["entities"]] == [
        ("avatarName", [0, 5], "Celia"),
        ("sys-number", [20, 21], "5"),
        ("good", [22, 26], "egg"),
        ("sys-currency", [31, 33], "2"),
        ("sys-number", [32, 33], "2"),
    ]
    assert reply["input"] == {"text": EXAMPLE, "role": "buyer", **about}
    assert reply.items() >= about.items()
    assert await call(client, "/classifyMessage", {"text": EXAMPLE, "addressee": "Agent007"}) == reply
    assert await call(client, "/extractBid", {"text": EXAMPLE}) == {
        "type": "BuyOffer",
        "price": {"value": 2, "unit": "USD"},
        "quantity": {"egg": 5},
    }
    assert (await call(client, "/extractBid", {"text": "a pound of flour, milk and 2 hams"}))["unknownGoods"]


async def test_each_round_is_read_with_its_own_catalogue_and_the_latest_by_default(client):
    goods = {"olive oil": {"unit": "litre", "parameters": {"unitcost": 3}}}
    await call(client, "/setUtility", utility(roundId="bakery"))
    await call(client, "/setUtility", {"utility": goods, "name": "Marta", "roundId": "deli"})
    text = "2 litres of olive oil and 3 eggs"
    assert (await call(client, "/extractBid", {"text": text}))["quantity"] == {"olive oil": 2}
    assert (await call(client, "/extractBid", {"text": text, "roundId": "bakery"}))["quantity"] == {"egg": 3}
    reply = await call(client, "/classifyMessage?text=hello Marta", method="GET")
    assert (reply["addressee"], reply["entities"][0]["value"]) == ("Marta", "Marta")


def costing(unitcost):
    return {"utility": {"egg": {"parameters": {"unitcost": unitcost}}}}


@pytest.mark.parametrize(
    ("route", "body", "field", "cause"),
    [
        ("/setUtility", b'{"utility": ', "body", "not valid JSON"),
        ("/setUtility", b"\xff\xfe\xfd", "body", "not valid JSON"),
        ("/setUtility", b'{"x": NaN}', "body", "NaN"),
        ("/setUtility", b'{"x": 1e999}', "body", "1e999"),
        ("/setUtility", [1], "body", "object"),
        ("/setUtility", {"name": "Celia"}, "utility", "required"),
        ("/setUtility", costing("1"), "utility.egg.parameters.unitcost", "number"),
        ("/setUtility", costing(True), "utility.egg.parameters.unitcost", "number"),
        ("/setUtility", costing(-1), "utility.egg.parameters.unitcost", "greater"),
        ("/setUtility", costing(1e7), "utility.egg.parameters.unitcost", "1000000"),
        (
            "/setUtility",
            {"utility": {f"g{n}": {"parameters": {"unitcost": 1}} for n in range(101)}},
            "utility",
            "100",
        ),
        ("/setUtility", {**costing(1), "name": 5}, "name", "string"),
        ("/startRound", {"roundDuration": "soon"}, "roundDuration", "number"),
        ("/startRound", {"roundDuration": "nan"}, "roundDuration", "finite"),
        ("/startRound", {"roundDuration": -1}, "roundDuration", "greater"),
        ("/endRound", {"roundId": {}}, "roundId", "string"),
        ("/receiveMessage", {"text": 5}, "text", "string"),
        ("/receiveMessage", {"speaker": "Human"}, "text", "required"),
        ("/receiveMessage", {"text": "hi", "role": "judge"}, "role", "buyer"),
        ("/receiveRejection", {"rationale": []}, "rationale", "string"),
        ("/classifyMessage", {"text": "$" * 2049}, "text", "2048"),
        ("/extractBid", None, "text", "required"),
        ("/extractBid", b'{"text": "hi", "x": ' + b"[" * 16 + b"]" * 16 + b"}", "body", "nesting"),
        ("/extractBid", b"[" * 30000, "body", "nesting"),
    ],
    ids=lambda value: str(value)[:30],
)
async def test_a_bad_request_names_its_field_and_changes_nothing(client, route, body, field, cause):
    await call(client, "/setUtility", utility())
    await call(client, "/startRound")
    reply = await call(client, route, body, status=400)
    assert reply["field"] == field
    assert field in reply["error"]
    assert cause in reply["error"]
    assert await call(client, "/reportUtility", method="GET") == utility()
    assert (await call(client, "/health", method="GET"))["rounds"] == 1


async def test_the_body_size_is_limited(client):
    reply = await call(client, "/extractBid", {"text": "hi", "x": "y" * limits.BODY_BYTES}, status=413)
    assert str(limits.BODY_BYTES) in reply["error"]


async def test_speakers_are_limited(client):
    await call(client, "/startRound")
    for index in range(limits.SPEAKERS):
        await call(client, "/receiveMessage", {**GREETING, "speaker": f"seller {index}"})
    assert "8 speakers" in (await call(client, "/receiveMessage", GREETING, status=429))["error"]


async def test_rounds_are_limited_and_finished_ones_make_room(client, monkeypatch):
    monkeypatch.setattr(limits, "ROUNDS", 2)
    for index in range(2):
        await call(client, "/setUtility", utility(roundId=index))
    assert "2 unfinished" in (await call(client, "/setUtility", utility(roundId=2), status=429))["error"]
    for index in range(2, 40):
        await call(client, "/endRound", {"roundId": index - 1})
        await call(client, "/setUtility", utility(roundId=index))
    assert "error" in await call(client, "/reportUtility?roundId=1", method="GET")
    assert "utility" in await call(client, "/reportUtility?roundId=0", method="GET")


async def test_unknown_routes_and_methods_get_json(client):
    missing, wrong = await client.get("/nothing"), await client.get("/setUtility")
    assert (missing.status_code, wrong.status_code) == (404, 405)
    assert "POST" in wrong.headers["Allow"]
    assert "error" in await missing.get_json()


async def test_every_route_is_in_the_openapi_document(make_app, client):
    served = {
        (rule.rule.replace("<", "{").replace(">", "}"), method.lower())
        for rule in make_app(practice=False).url_map.iter_rules()
        for method in rule.methods - {"HEAD", "OPTIONS"}
    }
    paths = (await call(client, "/openapi.json", method="GET"))["paths"]
    assert served == {
        (path, method) for path, item in paths.items() for method in item.keys() - {"parameters"}
    }
