"""Real sockets on loopback, with peers that these tests start."""

import asyncio
import os
from contextlib import asynccontextmanager
from errno import ECONNREFUSED

import pytest

from agent.posting import MOST_READ, NoAnswerError, NotHttpError, NotSentError, post
from agent.server import relay
from agent.server.relay import MOVED_ON, Relay, RelayResult
from tests.agent.server.stand_in import free_port

OK = b"HTTP/1.1 200 OK\r\n\r\n"


@asynccontextmanager
async def peer(answer, hangs_up=True):
    """Its URL, and a queue of all that each connection brought."""
    heard = asyncio.Queue()

    async def serve(reader, writer):
        try:
            content = await reader.read(1)
            writer.write(answer)
            if hangs_up:
                writer.write_eof()
            heard.put_nowait(content + await reader.read())
        except OSError:
            pass
        writer.close()

    async with await asyncio.start_server(serve, "127.0.0.1", 0) as server:
        yield f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}", heard


async def test_a_call_goes_straight_to_its_address_and_no_further(monkeypatch):
    elsewhere = f"http://127.0.0.1:{free_port()}"
    monkeypatch.delenv("NO_PROXY", raising=False)
    monkeypatch.setenv("no_proxy", "")
    monkeypatch.setenv("http_proxy", elsewhere)
    async with peer(f"HTTP/1.1 307 Moved\r\nLocation: {elsewhere}\r\n\r\nbye".encode()) as (url, heard):
        assert await post(f"{url}/é", {"text": "\ud800"}) == (307, b"bye")
        request = await heard.get()
    assert request.startswith(b"POST /%C3%A9 HTTP/1.1")
    assert request.endswith(b'\r\n\r\n{"text": "\\ud800"}')


async def test_an_endless_answer_is_cut_off():
    async with peer(OK + b"x" * 3 * MOST_READ, hangs_up=False) as (url, _):
        _, content = await post(url, {})
    assert MOST_READ <= len(content) < 2 * MOST_READ


@pytest.mark.parametrize(
    ("answer", "kind"),
    [
        (b"", NoAnswerError),
        (b"hello\r\n\r\n", NotHttpError),
        (b"HTTP/1.1 302 Found\r\nLocation: mailto:x\r\n\r\n", NoAnswerError),
    ],
)
async def test_a_call_that_left_may_have_arrived(answer, kind):
    async with peer(answer) as (url, _):
        with pytest.raises(NoAnswerError) as caught:
            await post(url, {})
    assert caught.type is kind


async def test_a_call_that_never_left_says_why():
    with pytest.raises(NotSentError, match=os.strerror(ECONNREFUSED)):
        await post(f"http://localhost:{free_port()}", {})
    async with peer(OK) as (url, _):
        with pytest.raises(NotSentError, match="it may be serving plain http"):
            await post(url.replace("http", "https"), {})
    async with peer(b"", hangs_up=False) as (url, _):
        with pytest.raises(NotSentError, match="no answer in time"):
            await post(url.replace("http", "https"), {}, connect_seconds=0.05)


async def test_a_reply_that_is_overtaken_while_we_connect_writes_nothing():
    async with peer(b"") as (url, heard):
        assert await Relay(url, lambda: False).send({}) == (RelayResult.NOT_SENT, MOVED_ON)
        assert await heard.get() == b""


async def test_a_relay_that_hangs_is_unconfirmed(monkeypatch):
    monkeypatch.setattr(relay, "OFFER_SECONDS", 0.3)
    async with peer(b"", hangs_up=False) as (url, _):
        outcome, problem = await Relay(url).send({})
    assert (outcome, "timed out" in problem) == (RelayResult.ERROR, True)
