"""A stand-in orchestrator of either generation, and a real agent process to play against it."""

import contextlib
import json
import socket
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import httpx

from agent import clock
from tests.agent.seller.shop import COSTS, UNITS

PATIENCE = 60  # only a failing test waits this long
COMMAND = [sys.executable, "-c", "from agent.cli import main; main()"]
http = httpx.Client(
    trust_env=False, timeout=PATIENCE, verify=False, limits=httpx.Limits(max_keepalive_connections=0)
)


def utility(name="Watson", **extra):
    goods = {
        g: {"type": "unitcost", "unit": UNITS[g], "parameters": {"unitcost": float(COSTS[g])}} for g in UNITS
    }
    return {"currencyUnit": "USD", "utility": goods, "name": name, **extra}


def set_clock(monkeypatch, moment):
    """As for an agent in this process that was launched at that moment."""
    offset = moment - time.monotonic()
    machine = SimpleNamespace(time=lambda: offset + time.monotonic(), monotonic=time.monotonic)
    monkeypatch.setattr(clock, "time", machine)
    monkeypatch.setattr(clock, "_OFFSET", offset)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def wait_for(condition):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.01)
    return result


class Agent:
    def __init__(self, folder, orchestrator, *flags):
        self.folder, self.port, self.journal = folder, free_port(), folder / "journal.sqlite3"
        self.url = f"http://localhost:{self.port}"
        self.flags = [
            "--port",
            str(self.port),
            "--orchestrator",
            orchestrator,
            "--journal",
            self.journal,
            *flags,
        ]
        self.process = None

    def start(self, ready=True, **options):
        with (self.folder / "log").open("ab") as log:
            self.process = subprocess.Popen(
                [*COMMAND, "serve", *self.flags], stderr=log, cwd=self.folder, **options
            )
        wait_for(lambda: (health := self.health()) and (health["ready"] or not ready))
        return self

    def health(self):
        assert self.process.poll() is None, self.log
        with contextlib.suppress(httpx.TransportError):
            return http.get(f"{self.url}/health").json()

    def post(self, route, body):
        """As the orchestrator does: an agent that is down is not tried again."""
        with contextlib.suppress(httpx.TransportError):
            return http.post(self.url + route, json=body).json()

    def kill(self):
        self.process.kill()
        self.process.wait()

    @property
    def log(self):
        return (self.folder / "log").read_text(encoding="utf-8")


class Round:
    """One round's rules and books. `fault` picks a way for the orchestrator to misbehave."""

    def __init__(self, agent, round_id):
        self.agent, self.round_id = agent, round_id
        self.key = {} if round_id is None else {"roundId": round_id}
        self.fault, self.buyer_confirms = None, True
        self.release = threading.Event()
        self.received, self.refusals, self.sales = [], [], []
        self.finished, self.budget, self.turn = 0, 50.0, None

    def start(self, duration=600):
        self.agent.post("/setUtility", utility(**self.key))
        self.agent.post("/startRound", {"roundDuration": duration, "timestamp": str(time.time()), **self.key})
        return self

    def say(self, text):
        addressee = next((name for name in ("Watson", "Celia") if text.startswith(name)), "")
        self.turn = {"addressee": addressee, "at": time.monotonic(), "used": False}
        message = {"speaker": "Human", "role": "buyer", "addressee": addressee, "text": text}
        self.last_said = {
            **message,
            "timestamp": time.time() * 1000,
            **(self.key or {"environmentUUID": "e1"}),
        }
        return self.deliver("/receiveMessage", self.last_said)

    def ask(self, text, settled=True):
        """Speak, and return the agent's next relay once it has been dealt with."""
        count = len(self.received)
        self.say(text)
        wait_for(lambda: len(self.received) > count and (not settled or self.finished > count))
        return self.received[count]

    def deliver(self, route, body):
        replies = [self.agent.post(route, body) for _ in range(2 if self.fault == "twice" else 1)]
        return replies[0]

    def relay(self, message):
        """The HTTP status and body for a relay, or None for no answer at all."""
        self.received.append(message)
        fault, accepting = self.fault, message.get("bid", {}).get("type") == "Accept"
        try:
            if fault == "500 before":
                return 500, {}
            if fault == "slow" or (fault == "held" and accepting):
                self.release.wait(0.5 if fault == "slow" else PATIENCE)
            if rationale := self.broken_rule(message, accepting):
                self.refusals.append(rationale)
                self.deliver("/receiveRejection", {**message, "rationale": rationale})
                return (200, {"status": "Acknowledged"}) if self.key else None
            self.turn["used"] = True
            if accepting:
                self.sales.append(message["bid"]["price"]["value"])
                self.budget -= self.sales[-1]
            if fault in ("hanging", "500 after"):
                return None if fault == "hanging" else (500, {})
            self.deliver("/receiveMessage", {key: value for key, value in message.items() if key != "bid"})
            return 200, {"status": "Acknowledged", "allResponses": []}
        finally:
            self.finished += 1

    def broken_rule(self, message, accepting):
        """The rules that cannot be broken by a slow machine alone."""
        turn = self.turn
        if turn["addressee"] not in ("", message["speaker"]) and time.monotonic() - turn["at"] <= 2:
            return "Premature response from unaddressed agent"
        if turn["used"] and self.fault != "held":
            return "Agent speaking twice"
        if accepting and message["bid"]["price"]["value"] > self.budget:
            return "Insufficient budget"
        return "User rejected bid offer" if accepting and not self.buyer_confirms else None

    @property
    def accepts(self):
        return [message for message in self.received if message.get("bid", {}).get("type") == "Accept"]


class Orchestrator:
    def __init__(self):
        self.port, self.rounds, self.server = free_port(), {}, None
        self.url = f"http://127.0.0.1:{self.port}"

    def new_round(self, agent, round_id):
        self.rounds[round_id] = Round(agent, round_id)
        return self.rounds[round_id]

    def start(self):
        rounds = self.rounds

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                message = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                assert (self.path, self.headers["Content-Type"]) == ("/relayMessage", "application/json")
                answer = rounds[message.get("roundId")].relay(message)
                with contextlib.suppress(OSError):
                    if answer is None:
                        self.rfile.read(1)  # until the agent hangs up
                        return
                    self.send_response(answer[0])
                    self.end_headers()
                    self.wfile.write(json.dumps(answer[1]).encode())

            def log_message(self, *_):
                pass

        self.server = ThreadingHTTPServer(("127.0.0.1", self.port), Handler)
        threading.Thread(target=self.server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def stop(self):
        self.server.shutdown()
        self.server.server_close()
