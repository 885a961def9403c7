"""What the agent runs on: a virtual clock, a disk that fails, and processes that can be killed.

The host, seller, relay and journal are the real ones. Only time, sockets and threads are stood
in for, and SQLite is made to fail on demand.
"""

import asyncio
import contextvars
import json
import selectors
import sqlite3
from concurrent.futures import Executor, Future
from types import SimpleNamespace

from agent import clock
from agent.journal import store, writer
from agent.server import hosted_round, round_record
from agent.server.host import Host
from agent.server.wire import ChatMessage, InRound, Rejection, RoundStart, Utility, checked

EPOCH = 1_800_000_000.0
LONGEST_RUN = 3000
PROCESS = contextvars.ContextVar("process")


def now():
    return asyncio.get_running_loop().time()


class VirtualLoop(asyncio.SelectorEventLoop):
    """Jumps to its next timer rather than wait for it."""

    def __init__(self):
        class Skipping(selectors.SelectSelector):
            def select(_, timeout):
                assert timeout is not None and self.now < LONGEST_RUN, "something waits for ever"
                self.now += timeout + 1e-6
                return []

        self.now = 0.0
        super().__init__(Skipping())

    def time(self):
        return self.now

    def run_in_executor(self, executor, function, *arguments):
        return asyncio.wrap_future((executor or PROCESS.get().thread(1.5)).submit(function, *arguments))


class Thread(Executor):
    """Does its jobs in order, each after a pause, for as long as its process lives."""

    def __init__(self, process, pause):
        self.process, self.pause, self.free_at = process, pause, 0.0

    def submit(self, function, *arguments, **named):
        future, loop = Future(), asyncio.get_running_loop()

        def run():
            if self.process.alive and future.set_running_or_notify_cancel():
                try:
                    future.set_result(function(*arguments, **named))
                except Exception as error:
                    loop.call_exception_handler({"exception": error})
                    future.set_exception(error)

        self.free_at = max(self.free_at, loop.time()) + self.pause()
        loop.call_at(self.free_at, run)
        return future


class Disk:
    """`trouble` is None, "locked" (no reading either), "read-only", or "full" (for every file)."""

    def __init__(self, journal, chance):
        self.journal, self.chance = journal, chance
        self.trouble, self.slowest = None, 0.003

    def pause(self):
        return self.chance.uniform(0.0002, self.slowest)

    def check(self, path, statement):
        is_journal = path.partition("?")[0].endswith(self.journal.name)
        changes = statement.lstrip().startswith(("INSERT", "DELETE", "BEGIN IMMEDIATE"))
        if self.trouble == "locked" and is_journal:
            self._fail(sqlite3.SQLITE_BUSY)
        if changes and self.trouble == "read-only" and is_journal:
            self._fail(sqlite3.SQLITE_READONLY)
        if changes and self.trouble == "full":
            self._fail(sqlite3.SQLITE_FULL)

    def _fail(self, code):
        error = sqlite3.OperationalError(f"the disk is {self.trouble}")
        error.sqlite_errorcode = code
        raise error

    def delete_journal(self):
        for ending in ("", "-wal", "-shm")[: self.chance.choice([1, 3])]:
            self.journal.with_name(self.journal.name + ending).unlink(missing_ok=True)


class FailingConnection(sqlite3.Connection):
    def __init__(self, path, **options):
        super().__init__(path, **{**options, "timeout": 0})
        self.path, self.disk = str(path), PROCESS.get().disk
        PROCESS.get().files.append(self)

    def execute(self, statement, *values):
        self.disk.check(self.path, statement)
        return super().execute(statement, *values)

    def executescript(self, script):
        self.disk.check(self.path, script)
        # Power cuts are not simulated, so there is no need to wait for the real disk.
        return super().executescript(f"PRAGMA synchronous = OFF; {script.replace('= NORMAL', '= OFF')}")


class Process:
    """One life of the agent. Once it is dead, nothing that it still does reaches the disk or the network."""

    def __init__(self, settings, reader, disk, connect):
        self.disk, self.connect, self.files = disk, connect, []
        self.alive, self.listening = True, False
        self.reading = self.thread(0.1)
        self.context = contextvars.Context()
        self.context.run(PROCESS.set, self)
        self.host = self.context.run(Host, settings, lambda: reader)

    def thread(self, longest):
        return Thread(self, lambda: self.disk.chance.uniform(0, longest))

    def run(self, work):
        return asyncio.get_running_loop().create_task(work, context=self.context.copy())

    async def start(self):
        await self.run(self.host.open())
        self.listening = True

    async def terminate(self):
        self.listening = False
        await self.run(self.host.close())
        self.kill()

    def kill(self):
        self.alive = self.listening = False
        for connection in self.files:
            connection.close()

    async def post(self, route, body):
        """Whether it was acknowledged, which a message is only in an active round."""
        return await self.run(self._route(route, json.loads(json.dumps(body))))

    async def _route(self, route, body):
        host = self.host
        match route:
            case "/setUtility":
                await host.set_utility(checked(Utility, body), body)
            case "/startRound":
                await host.start_round(checked(RoundStart, body), body)
            case "/endRound":
                await host.end_round(checked(InRound, body).roundId, body)
            case "/receiveMessage":
                return host.receive_message(checked(ChatMessage, body), body)
            case "/receiveRejection":
                return host.receive_rejection(checked(Rejection, body), body)
        return True


class Socket:
    """As much of anyio's as httpx uses."""

    @classmethod
    async def connect(cls, **_):
        return cls(await PROCESS.get().connect())

    def __init__(self, deliver):
        self.deliver, self.written, self.answer = deliver, b"", asyncio.StreamReader()

    async def send(self, item):
        self.written += item
        if (body := self.written.partition(b"\r\n\r\n")[2]) and PROCESS.get().alive:
            self.deliver(json.loads(body), self.answer)

    async def receive(self, max_bytes):
        return await self.answer.read(max_bytes)

    async def aclose(self):
        pass

    def extra(self, attribute, default):
        return default


def install(monkeypatch):
    """Puts the agent's modules on this machine."""

    def seeded_id():
        return SimpleNamespace(hex=PROCESS.get().disk.chance.randbytes(16).hex())

    def think(*job):
        return PROCESS.get().thread(1).submit(*job)

    def read(*job):
        return PROCESS.get().reading.submit(*job)

    def untimed(make):
        return SimpleNamespace(quote=make().quote, close=lambda: None)

    def connect(path, **options):
        return FailingConnection(path, **options)

    monkeypatch.setattr(clock, "time", SimpleNamespace(time=lambda: EPOCH + now(), monotonic=now))
    monkeypatch.setattr(clock, "_OFFSET", EPOCH)
    monkeypatch.setattr(store, "sqlite3", SimpleNamespace(**{**vars(sqlite3), "connect": connect}))
    monkeypatch.setattr(
        writer, "ThreadPoolExecutor", lambda *_: Thread(PROCESS.get(), PROCESS.get().disk.pause)
    )
    monkeypatch.setattr(hosted_round, "_THINKING", SimpleNamespace(submit=think))
    monkeypatch.setattr(hosted_round, "_READING", SimpleNamespace(submit=read))
    monkeypatch.setattr(hosted_round, "TimedStrategy", untimed)
    monkeypatch.setattr(round_record, "uuid", SimpleNamespace(uuid4=seeded_id))  # It seeds the seller.
    monkeypatch.setattr("anyio.connect_tcp", Socket.connect)


def remembering(reader):
    """The real reader, asked once for each text and scene. Every simulated round has the same goods."""
    readings = {}

    def read(text, role, catalogue, scene):
        if (key := (text, role, repr(scene))) not in readings:
            readings[key] = reader.read(text, role, catalogue, scene)
        return readings[key]._replace(reread=never)

    def never(_):
        raise AssertionError("a line was read a second time, on the event loop")

    return SimpleNamespace(read=read)
