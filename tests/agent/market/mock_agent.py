"""A small HUMAINE agent on loopback, which does what a test tells it to."""

import socket
from threading import Thread

import httpx
from werkzeug import Request, Response
from werkzeug.serving import make_server

ACKNOWLEDGED = '{"status": "Acknowledged"}'


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        return taken.getsockname()[1]


class Agent:
    """Keeps the calls that it gets. `react` may relay from inside the handler, or return another answer."""

    def __init__(self, port, react=lambda agent, route, body: None):
        self.calls, self.port, self.react = [], port, react
        self._server = make_server("127.0.0.1", 0, Request.application(self._answer), threaded=True)
        self.url = f"http://127.0.0.1:{self._server.port}"
        Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self._server.shutdown()

    def _answer(self, request):
        self.calls.append((request.path, request.json))
        return self.react(self, request.path, request.json) or Response(ACKNOWLEDGED)

    def got(self, route):
        return [body for path, body in self.calls if path == route]

    def post(self, path="/relayMessage", **options):
        return httpx.post(f"http://127.0.0.1:{self.port}{path}", trust_env=False, verify=False, **options)

    def body(self, **fields):
        utility = self.got("/setUtility")[-1]
        known = {"speaker": utility["name"], "roundId": utility.get("roundId")}
        return {"text": "Hello.", "role": "seller", "addressee": "Human", **known, **fields}

    def relay(self, **fields):
        return self.post(json=self.body(**fields)).json()
