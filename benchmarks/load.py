"""Server processes on loopback, and a light HTTP client that leaves them most of the machine."""

import asyncio
import json
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

HOST = "127.0.0.1"
COMMAND = [sys.executable, "-c", "from agent.cli import main; main()"]
UNITS = {"egg": "each", "flour": "cup", "sugar": "cup", "milk": "cup", "chocolate": "ounce"}
UTILITY = {
    "name": "Watson",
    "currencyUnit": "USD",
    "utility": {good: {"unit": unit, "parameters": {"unitcost": 0.4}} for good, unit in UNITS.items()},
}


def free_port() -> int:
    with socket.create_server((HOST, 0)) as probe:
        return int(probe.getsockname()[1])


@contextmanager
def running(command: list[str]) -> Iterator["subprocess.Popen[bytes]"]:
    process = subprocess.Popen(command, stderr=subprocess.DEVNULL)
    try:
        yield process
    finally:
        process.terminate()
        process.wait()


async def read_http(reader: asyncio.StreamReader) -> tuple[bytes, bytes]:
    """The head and body of one request or response."""
    head = await reader.readuntil(b"\r\n\r\n")
    length = head.lower().partition(b"content-length:")[2].partition(b"\r\n")[0]
    return head, await reader.readexactly(int(length))


class Client:
    """One connection, kept alive for as long as the server allows."""

    def __init__(self, port: int) -> None:
        self._port = port
        self._streams: tuple[asyncio.StreamReader, asyncio.StreamWriter] | None = None

    async def post(self, route: str, body: object) -> Any:
        reader, writer = self._streams = self._streams or await self._connect()
        content = json.dumps(body).encode()
        head = f"POST {route} HTTP/1.1\r\nHost: {HOST}\r\nContent-Type: application/json\r\n"
        writer.write(f"{head}Content-Length: {len(content)}\r\n\r\n".encode() + content)
        status, reply = await read_http(reader)
        if b"connection: close" in status.lower():
            self.close()
        if not status.startswith(b"HTTP/1.1 200"):
            raise RuntimeError(f"{route} answered {status[9:12].decode()}: {reply.decode()}")
        return json.loads(reply)

    def close(self) -> None:
        if self._streams:
            self._streams[1].close()
            self._streams = None

    async def _connect(self) -> tuple[asyncio.StreamReader, asyncio.StreamWriter]:
        deadline = time.monotonic() + 60
        while True:
            try:
                return await asyncio.open_connection(HOST, self._port)
            except ConnectionRefusedError:
                if time.monotonic() > deadline:
                    raise
                await asyncio.sleep(0.005)


async def post_once(port: int, route: str, body: object) -> Any:
    """On a new connection, as the orchestrator does."""
    client = Client(port)
    try:
        return await client.post(route, body)
    finally:
        client.close()
