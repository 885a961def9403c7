"""The encoder comes from a mock hub on loopback, which serves the files that the suite already has."""

import json
import shutil
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from nlu.errors import ModelError
from nlu.network.download import FOLDER_VARIABLE, EncoderFiles
from nlu.network.shipped import TRAINED, SharedNetwork, Status, encoder_of
from tests.agent.server.stand_in import COMMAND, PATIENCE, Agent, Orchestrator, free_port, http, wait_for

ENCODER = encoder_of(TRAINED)
FILES = ENCODER.folder
OPEN_WORDING = "hmm, let us make that half a dozen"


class Hub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Answer)
        self.asked, self.spoiled, self.status = [], None, 200
        self.answering = threading.Event()
        self.answering.set()


class Answer(BaseHTTPRequestHandler):
    def do_HEAD(self):
        hub, file = self.server, self.path.removeprefix(f"/{ENCODER.name}/resolve/{ENCODER.revision}/")
        hub.asked.append((self.command, file))
        content = b"something else" if file == hub.spoiled else (FILES / file).read_bytes()
        self.send_response(hub.status)
        self.send_header("X-Repo-Commit", ENCODER.revision)
        self.send_header("ETag", f'"{ENCODER.checksums[file]}"')
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        return content

    def do_GET(self):
        content = self.do_HEAD()
        self.server.answering.wait(PATIENCE)
        self.wfile.write(content)

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(monkeypatch, tmp_path):
    """For the processes that a test starts, which begin with no encoder."""
    with Hub() as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        monkeypatch.delenv(FOLDER_VARIABLE)
        monkeypatch.delenv("HF_HUB_OFFLINE", raising=False)
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        for name in ("HOME", "XDG_CACHE_HOME", "HF_HOME"):
            monkeypatch.setenv(name, str(tmp_path))
        yield server
        server.answering.set()
        server.shutdown()


def run(*arguments):
    return subprocess.run([*COMMAND, *arguments], capture_output=True, text=True, timeout=PATIENCE)


def read_by():
    return json.loads(run("parse", "--json", "--explain", OPEN_WORDING).stdout)["read_by"]


@pytest.mark.slow
def test_the_first_use_downloads_and_no_later_one_makes_a_call(hub):
    assert read_by() == "the network"
    assert set(hub.asked) == {(verb, file) for verb in ("GET", "HEAD") for file in ENCODER.checksums}
    hub.asked.clear()
    assert (read_by(), run("download").returncode, hub.asked) == ("the network", 0, [])


def test_processes_that_start_together_download_once(hub):
    with ThreadPoolExecutor() as pool:
        assert [done.returncode for done in pool.map(run, ["download"] * 3)] == [0] * 3
    assert sorted(file for verb, file in hub.asked if verb == "GET") == sorted(ENCODER.checksums)


def test_a_wrong_file_is_never_kept_and_a_damaged_one_is_replaced(hub):
    hub.spoiled = "tokenizer.json"
    done = run("download")
    assert (done.returncode, "wrong checksum" in done.stderr) == (2, True)
    assert list(ENCODER.folder.rglob("*.json")) == []
    hub.spoiled = None
    (ENCODER.folder / "tokenizer.json").write_text("cut short")
    assert (run("download").returncode, ENCODER.lacking(ENCODER.folder)) == (0, [])


def test_a_folder_can_be_carried_to_another_machine(hub, tmp_path, monkeypatch):
    assert FOLDER_VARIABLE in run("download", "--to", tmp_path / "stick").stdout
    monkeypatch.setenv(FOLDER_VARIABLE, str(shutil.move(tmp_path / "stick", tmp_path / "there")))
    assert SharedNetwork(TRAINED)().encode("hello").shape == (384,)


def test_a_users_own_file_is_not_overwritten(tmp_path):
    (theirs := tmp_path / "model.safetensors").write_text("another model")
    with pytest.raises(ModelError, match="move it away"):
        ENCODER.download(tmp_path)
    assert theirs.read_text() == "another model"


def test_a_named_folder_that_lacks_it_is_reported_once_and_left_alone(tmp_path, monkeypatch, caplog):
    monkeypatch.setenv(FOLDER_VARIABLE, str(tmp_path))
    network = SharedNetwork(TRAINED)
    assert (network(), network(), network.status) == (None, None, Status.MISSING)
    (warning,) = caplog.messages
    assert f"{FOLDER_VARIABLE} names {tmp_path}" in warning
    assert list(tmp_path.iterdir()) == []


def test_with_no_connection_it_gives_up_at_the_first_try(hub, monkeypatch):
    monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{free_port()}")
    done = run("download")
    (line,) = done.stderr.splitlines()
    assert (done.returncode, "cannot be downloaded" in line) == (2, True)


def test_an_unknown_encoder_is_refused():
    with pytest.raises(ModelError, match=f"should be .*{ENCODER.name}"):
        EncoderFiles.named("someone/else")


@pytest.mark.slow
def test_the_arenas_workers_do_without_what_their_parent_could_not_get(hub):
    hub.status = 404
    done = run("arena", "--rounds", "2", "--jobs", "2", "--buyer", "noisy", "--rival", "fixed")
    assert (done.returncode, done.stderr.count("only plain wording")) == (0, 1), done.stderr
    assert len(hub.asked) == 1


@pytest.mark.slow
@pytest.mark.parametrize("flags", [[], ["--voice", "pirate"]])
def test_a_round_is_played_while_the_download_hangs(hub, tmp_path, flags):
    hub.answering.clear()
    orchestrator = Orchestrator().start()
    agent = Agent(tmp_path, orchestrator.url, *flags).start()
    try:
        assert agent.health()["network"] == "downloading"
        game = orchestrator.new_round(agent, "first").start()
        game.say("Watson, I'll pay $20 for 4 eggs")
        wait_for(lambda: game.sales)
        asked = {"text": "hmm, I suppose I could use half a dozen eggs"}
        assert http.post(f"{agent.url}/extractBid", json=asked).json()["type"] == "NotUnderstood"
        hub.answering.set()
        wait_for(lambda: agent.health()["network"] == "ready")
        assert http.post(f"{agent.url}/extractBid", json=asked).json()["quantity"] == {"egg": 6}
    finally:
        agent.kill()
        orchestrator.stop()
    assert "Traceback" not in agent.log
