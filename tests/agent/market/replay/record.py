"""Plays the scripts on a running orchestrator, and prints its verdicts and totals.

    python -m tests.agent.market.replay.record current ORCHESTRATOR_PORT UI_PORT > current.json

This process is both sellers and the buyer's UI, so the orchestrator's settings must name one UI, on UI_PORT.
"""

import json
import sys
import time
from contextlib import suppress
from queue import SimpleQueue
from threading import Thread

import httpx
from werkzeug import Request, Response
from werkzeug.serving import make_server

from agent.bakery import BAKERY
from agent.market.game import BUYER
from agent.market.turns import addressee_of
from tests.agent.market.replay.scripts import SCRIPTS, duration_of, relay_body, verdicts


class Recorder:
    def __init__(self, rules, port, ui_port):
        self.current, self.ui_port = rules == "current", ui_port
        self.client = httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False, timeout=4)
        self.calls, self.pop_ups = [], []
        server = make_server("127.0.0.1", ui_port, Request.application(self.answer), threaded=True)
        Thread(target=server.serve_forever, daemon=True).start()

    def answer(self, request):
        status = "acknowledged"
        if request.path == "/confirmAccept":
            self.pop_ups.append(answer := SimpleQueue())
            status = status if answer.get() else "rejected"
        elif request.path in ("/receiveMessage", "/receiveRejection"):
            self.calls.append((request.path, request.json))
        return Response(json.dumps({"status": status}), mimetype="application/json")

    def relay(self, body):
        with suppress(httpx.TimeoutException):  # a refused relay may never be answered
            self.client.post("/relayMessage", json=body)

    def play(self, name):
        round_id, self.calls = name.replace(" ", "-"), []
        setup = {
            "roundId": round_id,
            "agents": [{"name": each, "host": "127.0.0.1", "port": self.ui_port} for each in BAKERY.sellers],
            "durations": {"warmUp": 0, "round": duration_of(name), "post": 3600},
        }
        for route in ["/initializeRound"] * self.current + ["/startRound"]:
            self.client.post(route, json=setup)
        start = time.monotonic() + 0.2
        for number, (moment, who, what) in enumerate(SCRIPTS[name]):
            time.sleep(max(0, start + moment - time.monotonic()))
            if isinstance(what, bool):
                if self.pop_ups:
                    self.pop_ups.pop(0).put(what)
                continue
            if who == BUYER:
                body = {"text": what, "speaker": who, "role": "buyer", "roundId": round_id}
                body["addressee"] = addressee_of(what) or ""
            else:
                body = relay_body(number, who, what, round_id)
            Thread(target=self.relay, args=(body,), daemon=True).start()
        time.sleep(1)
        totals = self.client.get("/viewTotals" + f"/{round_id}" * self.current).json()
        return {"verdicts": verdicts(self.calls), "totals": totals}


if __name__ == "__main__":
    recorder = Recorder(sys.argv[1], *map(int, sys.argv[2:4]))
    lines = [f"{json.dumps(name)}: {json.dumps(recorder.play(name))}" for name in SCRIPTS]
    print("{", ",\n".join(lines), "}", sep="\n")
