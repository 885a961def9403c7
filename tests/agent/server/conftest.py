import pytest

from agent.server.app import build_app
from agent.server.host import Host
from agent.server.settings import Settings
from tests.agent.server.stand_in import Agent, Orchestrator


@pytest.fixture(scope="module")
def orchestrator():
    stand_in = Orchestrator().start()
    yield stand_in
    stand_in.stop()


@pytest.fixture(scope="module")
def agent(orchestrator, tmp_path_factory):
    """One process for a whole module: its tests keep apart by `roundId`."""
    running = Agent(tmp_path_factory.mktemp("agent"), orchestrator.url).start()
    yield running
    running.kill()
    assert "Traceback" not in running.log


@pytest.fixture
def own_agent(orchestrator, tmp_path):
    """Not started yet, for tests that stop it."""
    stopped = Agent(tmp_path, orchestrator.url)
    yield stopped
    if stopped.process:
        stopped.kill()
        assert "Traceback" not in stopped.log


@pytest.fixture
def make_app(reader, orchestrator):
    def make(**settings):
        chosen = Settings(**{"journal": "off", "orchestrator": orchestrator.url, **settings})
        return build_app(Host(chosen, lambda: reader))

    return make


@pytest.fixture
async def client(make_app):
    async with make_app().test_app() as running:
        yield running.test_client()
