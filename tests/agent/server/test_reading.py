"""Messages are read off the event loop, once each, and in their order."""

import asyncio
import threading

import pytest

from nlu.reader import Reader
from nlu.scene import Thing
from tests.agent.server.stand_in import PATIENCE
from tests.agent.server.test_stalls import order, relayed  # noqa: F401


@pytest.fixture
def reads(reader, monkeypatch):
    """Each text with its scene. None is read while `going` is clear, and none may be read on the loop."""
    read, seen = Reader.read, type("Reads", (list,), {"going": threading.Event()})()

    def watched(self, text, role="buyer", catalogue=None, scene=None):
        assert threading.current_thread() is not threading.main_thread()
        seen.going.wait(PATIENCE)
        seen.append((text, scene))
        return read(self, text, role, catalogue, scene)

    seen.going.set()
    monkeypatch.setattr(Reader, "read", watched)
    return seen


async def test_lines_that_wait_are_read_once_in_order_each_in_its_own_scene(client, reads, relayed):  # noqa: F811
    reads.going.clear()
    texts = ["4 eggs", "add 2 cups of milk", "add 3 eggs"]
    for text in texts:
        await order(client, "one", text, new_round=text == texts[0])
    assert (await client.get("/health")).status_code == 200
    reads.going.set()
    assert (await relayed.get())["bid"]["quantity"] == {"egg": 7, "milk": 2}
    assert [(text, scene.order) for text, scene in reads] == [
        (texts[0], {}),
        (texts[1], {Thing("egg"): 4}),
        (texts[2], {Thing("egg"): 4, Thing("milk"): 2}),
    ]


async def test_a_rivals_line_that_is_being_read_only_delays_the_answer(client, reads, relayed):  # noqa: F811
    reads.going.clear()
    await order(client, "one", "4 eggs")
    rival = {"text": "Fine weather", "speaker": "Celia", "role": "seller", "roundId": "one"}
    await client.post("/receiveMessage", json=rival)
    reads.going.set()
    assert (await asyncio.wait_for(relayed.get(), PATIENCE))["bid"]["quantity"] == {"egg": 4}


@pytest.mark.parametrize("route", ["/extractBid", "/classifyMessage", "/v2/assistants/any/message"])
async def test_the_routes_that_read_do_so_off_the_loop(client, reads, route):
    response = await client.post(route, json={"text": "4 eggs", "input": {"text": "4 eggs"}})
    assert (response.status_code, reads) == (200, [("4 eggs", None)])


async def test_the_practice_page_reads_off_the_loop_and_shows_what_our_seller_acted_on(client, reads):
    url = (
        "/practice/rounds/"
        + (await (await client.post("/practice/rounds", json={"seed": 1})).get_json())["id"]
    )
    page, revision = {}, 0
    for text in ("Watson, 4 eggs", "Watson, make that half a dozen"):
        assert (await client.post(f"{url}/messages", json={"text": text})).status_code == 200
        said = len(page)
        while not any(line["speaker"] == "Watson" for line in list(page.values())[said:]):
            state = await (await client.get(f"{url}?revision={revision}&lines={len(page)}")).get_json()
            revision, page = state["revision"], page | {line["number"]: line for line in state["lines"]}
            for number, commands in state["followed"].items():
                page[int(number)] |= commands
    line = next(line for line in page.values() if line["text"] == text)
    assert line["readBy"].endswith("sure, in the conversation")
    assert any("egg" in command for command in line["commands"])
