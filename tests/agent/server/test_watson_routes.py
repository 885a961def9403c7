import gzip
import json

import jsonschema
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from agent.server import limits
from agent.server.openapi import document
from agent.server.watson_wire import V2Message, v2_reply
from nlu.reading import Bid, BidType, Intent, Reading

EXAMPLE = "Celia I want to buy 5 eggs for $2"
V1 = "/v1/workspaces/{workspace_id}/message"
OLD = "/v2/assistants/{assistant_id}"
NEW = OLD + "/environments/{environment_id}"
IN_SESSION = "/sessions/{session_id}/message"
MESSAGES = [V1, OLD + IN_SESSION, NEW + IN_SESSION, OLD + "/message", NEW + "/message"]
BULKS = ["/v1/workspaces/{workspace_id}/bulk_classify", "/v2/skills/{skill_id}/workspace/bulk_classify"]
IDS = {"skill_id": "k", "workspace_id": "w", "assistant_id": "a", "environment_id": "e", "session_id": "s"}


async def call(client, path, body=None, status=200, method="POST", headers=None, **ids):
    """The reply, which must be as the OpenAPI document describes it."""
    content = body if isinstance(body, bytes) else b"" if body is None else json.dumps(body)
    response = await client.open(
        path.format_map(IDS | ids) + "?version=2019-02-28", method=method, data=content, headers=headers
    )
    reply = await response.get_json()
    assert status in (None, response.status_code), reply
    described = document()["paths"][path][method.lower()]["responses"]
    kind = "4XX" if 400 <= response.status_code < 500 else str(response.status_code)
    schema = described[kind]["content"]["application/json"]["schema"]
    jsonschema.validate(reply, {**schema, "components": document()["components"]})
    return reply


async def read(client, path, text, **options):
    body = (
        {"input": {"text": text}, **options} if path == V1 else {"input": {"text": text, "options": options}}
    )
    reply = await call(client, path, body)
    return reply if path == V1 else reply["output"]


@pytest.mark.parametrize("path", MESSAGES)
async def test_every_message_route_reads_as_classify_message_does(client, path):
    ours = await (await client.post("/classifyMessage", json={"text": EXAMPLE})).get_json()
    best, every = await read(client, path, EXAMPLE), await read(client, path, EXAMPLE, alternate_intents=True)
    assert (best["intents"], every["intents"]) == (ours["intents"][:1], ours["intents"])
    assert [entity.pop("interpretation", None) for entity in best["entities"]] == [
        None,
        {"numeric_value": 5, "subtype": "integer"},
        None,
        {"numeric_value": 2, "unit": "USD"},
        {"numeric_value": 2, "subtype": "integer"},
    ]
    assert best["entities"] == ours["entities"]


@pytest.mark.parametrize("path", BULKS)
async def test_a_list_is_read_as_its_messages_are(client, path):
    texts = [EXAMPLE, "no thanks", ""]
    reply = await call(client, path, {"input": [{"text": text} for text in texts]})
    for text, output in zip(texts, reply["output"], strict=True):
        alone = await read(client, V1, text, alternate_intents=True)
        assert output == {key: alone[key] for key in ("input", "intents", "entities")}


FULL = json.dumps({"input": {"text": EXAMPLE}}).encode().ljust(limits.BODY_BYTES)


@pytest.mark.parametrize(
    ("body", "status", "words"),
    [
        (gzip.compress(FULL), 200, "Offer"),
        (gzip.compress(FULL[:9]) + gzip.compress(FULL[9:]), 200, "Offer"),
        (gzip.compress(FULL + b" "), 413, "when unpacked"),
        (gzip.compress(FULL)[:-9], 400, "not valid gzip"),
        (gzip.compress(FULL)[:10] + b"\xff" * 20, 400, "not valid gzip"),
        (b"{}", 400, "not valid gzip"),
    ],
    ids=["at the limit", "two members", "past the limit", "cut short", "damaged", "plain"],
)
async def test_a_gzipped_body_is_unpacked_up_to_the_limit(client, body, status, words):
    assert words in json.dumps(await call(client, V1, body, status, headers={"Content-Encoding": "gzip"}))


def test_at_most_ten_intents_come_back():
    reading = Reading("hi", Bid(BidType.INFORMATION), tuple(Intent(f"i{n}", 0.01) for n in range(30)))
    asked = V2Message.model_validate({"input": {"options": {"alternate_intents": True}}})
    assert len(v2_reply(asked, reading, "s")["output"]["intents"]) == 10


@pytest.mark.parametrize("path", [V1, OLD + IN_SESSION])
async def test_only_a_turn_with_no_text_has_no_intent(client, path):
    (weak,) = (await read(client, path, "qwfp zxcv"))["intents"]
    assert weak["confidence"] <= 0.2
    assert (await read(client, path, None))["intents"] == []
    for opening in (None, {}, {"input": None, "context": None}):
        await call(client, path, opening)


@pytest.mark.parametrize("assistant", [OLD, NEW])
async def test_sessions_are_new_ids_that_nothing_remembers(client, assistant):
    first, second = [await call(client, assistant + "/sessions", body, 201) for body in (None, {})]
    assert first != second
    assert await call(client, assistant + "/sessions/{session_id}", method="DELETE", **first) == {}
    assert (await call(client, assistant + IN_SESSION, **first))["user_id"] == first["session_id"]


async def test_the_context_comes_back_when_it_is_asked_for_or_the_caller_must_keep_it(client):
    skills = {"main skill": {"user_defined": {"basket": [1, None]}}}
    body = {"context": {"global": {"system": {"user_id": "u"}}, "skills": skills}}
    assert (await call(client, OLD + IN_SESSION, body)).keys() == {"output", "user_id"}
    for option in ("return_context", "export"):
        reply = await call(client, OLD + IN_SESSION, body | {"input": {"options": {option: True}}})
        assert reply["context"] == {
            "global": {"system": {"user_id": "u"}, "session_id": "s"},
            "skills": skills,
        }
        assert reply["user_id"] == "u"
    for path, context in ((OLD + "/message", body["context"]), (V1, {"basket": None})):
        first = (await call(client, path, {"context": context}))["context"]
        assert first != context and first.keys() >= context.keys()
        second = await call(client, path, {"context": first, "user_id": "mine"})
        assert (second["context"], second["user_id"]) == (first, "mine")


@pytest.mark.parametrize("path", MESSAGES)
async def test_a_rounds_goods_and_names_are_never_used(client, path):
    goods = {"teapot": {"parameters": {"unitcost": 3}}}
    await client.post("/setUtility", json={"utility": goods, "name": "Marta"})
    found = (await read(client, path, "Marta, a teapot and eggs"))["entities"]
    assert [entity["value"] for entity in found if entity["entity"] != "sys-number"] == ["egg"]


@pytest.mark.parametrize(
    ("path", "body", "status", "field", "cause"),
    [
        (V1, {"input": {"text": "x" * 2049}}, 400, "input.text", "2048"),
        (NEW + "/message", {"input": {"text": "x" * 2049}}, 400, "input.text", "2048"),
        (OLD + IN_SESSION, {"input": "hello"}, 400, "input", "object"),
        (OLD + IN_SESSION, {"context": {"global": []}}, 400, "context.global", "object"),
        (BULKS[0], {"input": [{"text": "x" * 2049}]}, 400, "input.0.text", "2048"),
        (BULKS[1], {"input": [{"text": "x"}] * 501}, 400, "input", "500"),
        (BULKS[1], {"input": {"text": "x"}}, 400, "input", "list"),
        (V1, {"alternate_intents": "yes"}, 400, "alternate_intents", "boolean"),
        (V1, b'{"input": ', 400, "body", "not valid JSON"),
        (V1, b'{"context": ' + b'{"a": ' * 20 + b"1" + b"}" * 21, 400, "body", "nesting"),
        *((path, b"x" * (limits.BODY_BYTES + 1), 413, "body", "65536") for path in (V1, "/identity/token")),
    ],
    ids=lambda value: str(value)[:30],
)
async def test_a_refusal_has_watsons_shape_and_names_its_cause(client, path, body, status, field, cause):
    reply = await call(client, path, body, status)
    assert cause in reply["error"]
    assert (reply["code"], reply["errors"]) == (status, [{"message": reply["error"], "path": f".{field}"}])


async def test_long_ids_and_calls_that_we_lack_are_refused_in_watsons_shape(client):
    assert "session_id" in (await call(client, OLD + IN_SESSION, status=400, session_id="s" * 129))["error"]
    for path, status in (("/v1/workspaces", 404), ("/v2/assistants/a/sessions", 405)):
        assert (await (await client.get(path)).get_json())["code"] == status


KEYS = st.sampled_from(
    [
        "input",
        "text",
        "options",
        "context",
        "global",
        "global_",
        "system",
        "metadata",
        "user_id",
        "session_id",
    ]
)
ANY_JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(st.characters(), max_size=8),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=4),
)


@settings(max_examples=60, suppress_health_check=list(HealthCheck))
@given(
    st.sampled_from(MESSAGES), st.fixed_dictionaries({}, optional={"input": ANY_JSON, "context": ANY_JSON})
)
async def test_any_json_gets_a_documented_reply(client, path, body):
    await call(client, path, body, status=None)
