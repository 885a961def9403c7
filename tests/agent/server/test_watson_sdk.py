"""IBM's own SDK against a real process. Both of its addresses must be set: by default it calls IBM."""

import pytest

pytest.importorskip("ibm_watson", reason="the `test` extra is not installed")

from ibm_cloud_sdk_core import ApiException
from ibm_cloud_sdk_core.authenticators import IAMAuthenticator
from ibm_watson import AssistantV1, AssistantV2
from ibm_watson import assistant_v1 as v1
from ibm_watson import assistant_v2 as v2

from tests.agent.server.stand_in import wait_for

KEY = "a-key-that-must-not-be-kept"
WHERE = {"assistant_id": "any", "environment_id": "draft"}
ORDER = "I want 2.5 cups of flour for $3"


@pytest.fixture
def connect(agent, monkeypatch):
    monkeypatch.setenv("no_proxy", "*")

    def connect(service):
        url = f"http://127.0.0.1:{agent.port}"
        assistant = service("2024-08-25", IAMAuthenticator(KEY, url=f"{url}/identity/token"))
        assistant.set_service_url(url)
        return assistant

    return connect


def test_a_session(connect):
    assistant = connect(AssistantV2)
    created = assistant.create_session(**WHERE)
    session = v2.SessionResponse.from_dict(created.get_result()).session_id
    asked = v2.MessageInput(
        text=ORDER, options=v2.MessageInputOptions(alternate_intents=True, return_context=True)
    )
    reply = v2.StatefulMessageResponse.from_dict(
        assistant.message(**WHERE, session_id=session, input=asked).get_result()
    )
    assert (reply.output.intents[0].intent, len(reply.output.intents) > 1) == ("Offer", True)
    number, good, money, _ = reply.output.entities
    assert (number.interpretation.numeric_value, number.interpretation.subtype) == (2.5, "rational")
    assert (good.value, money.interpretation.numeric_value) == ("flour", 3)
    assert reply.context.global_.session_id == session
    deleted = assistant.delete_session(**WHERE, session_id=session)
    assert (created.get_status_code(), deleted.get_status_code()) == (201, 200)


def test_stateless_messages_pass_their_context_on(connect):
    assistant, replies = connect(AssistantV2), []
    for text in (ORDER, "I accept"):
        context = replies[-1].context if replies else None
        result = assistant.message_stateless(**WHERE, input={"text": text}, context=context).get_result()
        replies.append(v2.StatelessMessageResponse.from_dict(result))
    assert [[each.intent for each in reply.output.intents] for reply in replies] == [
        ["Offer"],
        ["AcceptOffer"],
    ]
    assert replies[0].context.global_.session_id == replies[1].context.global_.session_id


def test_version_1(connect):
    result = connect(AssistantV1).message(
        "any", input=v1.MessageInput(text=ORDER), nodes_visited_details=True
    )
    reply = v1.MessageResponse.from_dict(result.get_result())
    assert (reply.input.text, reply.intents[0].intent, reply.entities[1].value) == (ORDER, "Offer", "flour")
    assert reply.context.conversation_id == reply.user_id


@pytest.mark.parametrize(("service", "module"), [(AssistantV1, v1), (AssistantV2, v2)])
@pytest.mark.parametrize("packed", [False, True])
def test_bulk_classify_plain_and_gzipped(connect, service, module, packed):
    assistant = connect(service)
    assistant.set_enable_gzip_compression(packed)
    result = assistant.bulk_classify("any", input=[{"text": ORDER}, {"text": "I accept"}]).get_result()
    order, yes = module.BulkClassifyResponse.from_dict(result).output
    assert (order.input.text, order.entities[1].value, yes.intents[0].intent) == (
        ORDER,
        "flour",
        "AcceptOffer",
    )


def test_a_refusal_reaches_the_caller_in_our_words(connect):
    with pytest.raises(ApiException, match="at most 2048 characters") as raised:
        connect(AssistantV2).message_stateless(**WHERE, input={"text": "x" * 3000})
    assert raised.value.status_code == 400


def test_the_token_is_reused_and_neither_it_nor_the_key_is_kept(connect, agent):
    assistant = connect(AssistantV2)
    tokens = assistant.authenticator.token_manager
    with pytest.raises(ApiException):
        assistant.message_stateless(**WHERE, input={"text": 5})  # a refusal is logged
    token, tokens.request_token = tokens.get_token(), None
    assistant.create_session(**WHERE)

    def written():
        return b"".join(path.read_bytes() for path in agent.folder.iterdir())

    wait_for(lambda: b"refused POST /v2/" in written())  # The log is written by a thread of its own.
    assert KEY.encode() not in written() and token.encode() not in written()
