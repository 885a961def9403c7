"""The real application with a journal, and a buyer who uses its routes."""

import csv
from contextlib import asynccontextmanager

from typer.testing import CliRunner

from agent.cli import build_app as build_commands
from agent.server.app import build_app
from agent.server.host import Host
from agent.server.settings import Settings

CAKE = "2 eggs, 2 cups of flour, 1 cup of milk and 1 cup of sugar"


@asynccontextmanager
async def serving(reader, journal, **settings):
    async with build_app(Host(Settings(journal=journal, **settings), lambda: reader)).test_app() as app:
        yield app


class Buyer:
    def __init__(self, app):
        self.client = app.test_client()
        self.url = None

    def reconnect(self, app):
        jar, self.client = self.client.cookie_jar, app.test_client()
        self.client.cookie_jar = jar

    async def progress(self):
        return (await (await self.client.get("/practice/study")).get_json())["study"]

    async def start(self, **body):
        await self.progress()
        answer = await (await self.client.post("/practice/rounds", json=body)).get_json()
        if "id" in answer:
            self.url = f"/practice/rounds/{answer['id']}"
        return answer

    async def state(self, revision=0):
        return await (await self.client.get(f"{self.url}?revision={revision}")).get_json()

    async def post(self, path, **body):
        assert (await self.client.post(self.url + path, json=body)).status_code == 200

    async def say(self, text, until=lambda state: False):
        await self.post("/messages", text=text)
        return await self.wait(until)

    async def wait(self, until=lambda state: False):
        state = await self.state()
        while state["waiting"] and not until(state):
            state = await self.state(state["revision"])
        return state

    async def agree(self, seller, goods):
        asked = await self.say(f"{seller}, how much for {goods}?", lambda state: seller in state["offers"])
        accepted = await self.say(asked["offers"][seller]["acceptance"], lambda state: state["confirmations"])
        return accepted["confirmations"][0]

    async def buy(self, seller, goods):
        deal = await self.agree(seller, goods)
        await self.post(f"/confirmations/{deal['number']}", agreed=True)
        await self.wait()  # or the next line could overtake the news of the sale
        return deal["price"]


def command(name, *arguments, typed=""):
    return CliRunner().invoke(build_commands([name]), [name, *map(str, arguments)], input=typed)


def tables(folder, *options):
    result = command("rounds", "--csv", folder, *options)
    assert result.exit_code == 0, result.output
    found = {}
    for path in folder.iterdir():
        with path.open(encoding="utf-8-sig", newline="") as file:
            found[path.stem] = list(csv.DictReader(file))
    return found
