"""Real HTTP on loopback, between the arena and small agents that these tests start."""

import json
import socket
import time
from contextlib import ExitStack, closing
from threading import Event, Thread

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from werkzeug import Response

from agent.bakery import BAKERY
from agent.market.game import draw_setup
from agent.market.referee import Referee
from agent.market.remote import caller
from agent.market.remote.breaches import Kind
from agent.market.remote.seller import MOST_RELAYS, RemoteSeller
from agent.market.remote.switchboard import Switchboard
from agent.network import ListenError
from agent.seller.platform import Rules
from tests.agent.market.mock_agent import Agent, free_port
from tests.agent.market.puppets import CallLog, Puppet, bundle
from tests.agent.market.replay.scripts import accept, offer
from tests.agent.market.test_arena import arena

SETUP = draw_setup(0, BAKERY)


class Table:
    """A round on the real clock, with the agent as Watson."""

    def __init__(self, reader, switchboard, agent, rules):
        self.agent, self.switchboard = agent, switchboard
        self.seat = switchboard.seat(agent.url, "Watson", SETUP.stocks["Watson"], rules)
        self.seat.wait_for_answers()
        self.rival = Puppet("Celia")
        self.referee = Referee(
            reader, SETUP, {"Watson": self.seat, "Celia": self.rival}, duration=60, rules=rules
        )
        self._start = time.monotonic()

    def run_until(self, done):
        deadline = time.monotonic() + 10
        while not done():
            assert time.monotonic() < deadline
            time.sleep(0.002)
            self.referee.advance(time.monotonic() - self._start)

    def relay(self, **fields):
        """The list that the answer will be put in."""
        answers = []
        Thread(target=lambda: answers.append(self.agent.relay(**fields)), daemon=True).start()
        return answers

    @property
    def breaches(self):
        return [(each.kind, each.detail) for each in self.seat.breaches]


@pytest.fixture
def open_table(reader):
    with ExitStack() as stack:

        def make(rules=Rules.CURRENT, **options):
            agent = stack.enter_context(closing(Agent(None, **options)))
            switchboard = stack.enter_context(Switchboard("0"))
            agent.port = switchboard.port
            return Table(reader, switchboard, agent, rules)

        yield make


@pytest.mark.parametrize(("rules", "trace"), [(Rules.CURRENT, "current"), (Rules.OF_2020, "2020")])
def test_our_calls_have_the_fields_that_the_platforms_have(open_table, shared, rules, trace):
    table = open_table(rules)
    table.referee.say("Watson, 2 eggs?")
    table.run_until(lambda: table.agent.got("/receiveMessage"))
    table.referee.end()
    table.seat.wait_for_answers()
    real = [
        json.loads(line) for line in (shared / "platform" / f"trace-{trace}.jsonl").read_bytes().splitlines()
    ]
    for route, body in table.agent.calls:
        theirs = next(call["body"] for call in real if call["path"] == route)
        assert {key: type(value) for key, value in body.items()} == {k: type(v) for k, v in theirs.items()}
    assert len(table.agent.calls) == 4


def test_an_accept_is_held_open_until_the_buyer_confirms_it(open_table):
    table = open_table()
    table.referee.say("Watson, $3 for 2 eggs")
    answers = table.relay(**accept(3, egg=2), privateId=7)
    table.run_until(lambda: table.referee.confirmations)
    assert not answers
    table.referee.confirm(*table.referee.confirmations, agreed=True)
    table.run_until(lambda: answers and len(table.rival.told("hear")) == 2)
    assert "allResponses" in answers[0]
    assert table.agent.got("/receiveMessage")[-1] == table.agent.body(privateId=7)
    assert (table.referee.ledger.pantry, table.breaches) == (bundle(egg=2), [])
    assert [route for route, _ in table.agent.calls[:2]] == ["/setUtility", "/startRound"]


@pytest.mark.parametrize("rules", Rules)
def test_a_refused_relay_is_answered_as_its_generation_does(open_table, rules):
    table = open_table(rules)
    table.referee.say("Celia, 2 eggs?")
    answers = table.relay(**offer(3, egg=2))
    table.run_until(lambda: table.agent.got("/receiveRejection") and (answers or rules is Rules.OF_2020))
    rationale = "Premature response from unaddressed agent"
    assert table.agent.got("/receiveRejection") == [table.agent.body(**offer(3, egg=2), rationale=rationale)]
    assert answers == ([{"status": "Acknowledged"}] if rules is Rules.CURRENT else [])
    assert table.breaches == [(Kind.TURN_RULE, rationale)]
    assert json.loads(table.seat.breaches[0].message) == table.agent.body(**offer(3, egg=2))


@pytest.mark.parametrize(
    ("request_", "status", "cause"),
    [
        ({"content": "{", "headers": {"Content-Type": "application/json"}}, 400, "valid JSON"),
        ({"content": '{"a": NaN}', "headers": {"Content-Type": "application/json"}}, 400, "valid JSON"),
        ({"content": "[" * 9999, "headers": {"Content-Type": "application/json"}}, 400, "at most"),
        ({"json": {"text": "x" * 200_000}}, 400, "at most 102,400 bytes"),
        ({"json": [1]}, 400, "JSON object"),
        ({"data": {"text": "hi"}}, 400, "application/json"),
        ({"json": {}, "path": "/relay"}, 400, "only route"),
        ({"json": {"text": "hi", "speaker": "Watson"}}, 200, "roundId"),
        ({"json": {}, "headers": {"Origin": "http://127.0.0.1"}}, 403, None),
    ],
)
def test_rubbish_is_named_and_nobody_hears_it(open_table, request_, status, cause):
    table = open_table()
    assert table.agent.post(**request_).status_code == status
    assert [cause in detail for _, detail in table.breaches] == ([True] if cause else [])
    assert table.seat.due is None


def test_a_relay_counts_though_its_sender_does_not_wait_for_the_answer(open_table):
    table = open_table()
    table.referee.say("Watson, 2 eggs?")
    body = json.dumps(table.agent.body(**offer(3, egg=2)))
    head = f"POST /relayMessage HTTP/1.1\r\nHost: x\r\nContent-Length: {len(body)}\r\n"
    with socket.create_connection(("127.0.0.1", table.agent.port)) as connection:
        connection.sendall(f"{head}Content-Type: application/json\r\n\r\n{body}".encode())
    table.run_until(lambda: len(table.referee.lines) == 2)
    assert table.breaches == []


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (Response("oops", 500), "/startRound was answered with HTTP 500"),
        (Response("<html>"), "without the JSON"),
        (Response('{"status": "Failed; round not active"}'), "Failed; round not active"),
    ],
)
def test_a_bad_answer_to_a_call_is_a_breach(open_table, answer, cause):
    table = open_table(react=lambda agent, route, body: answer if route == "/startRound" else None)
    table.seat.wait_for_answers()
    assert [(kind, cause in detail) for kind, detail in table.breaches] == [(Kind.BAD_ANSWER, True)]


def test_an_agent_that_hangs_is_given_up(open_table, monkeypatch):
    monkeypatch.setattr(caller, "ANSWER_SECONDS", 0.2)
    released = Event()
    table = open_table(react=lambda *_: released.wait(10) and None)
    released.set()
    assert table.seat.absent
    assert table.breaches == [(Kind.SLOW, "/setUtility was not answered within 0.2 s")]


def test_a_bid_after_the_end_is_a_breach_and_a_farewell_is_not(open_table):
    table = open_table()
    table.referee.end()
    table.seat.wait_for_answers()
    stale = table.agent.body(**offer(3, egg=2))
    table.agent.relay()
    table.agent.post(json=stale)
    assert [kind for kind, _ in table.breaches] == [Kind.AFTER_END]
    later = table.switchboard.seat(table.agent.url, "Celia", SETUP.stocks["Celia"])
    table.agent.post(json=stale)
    assert ([each.kind for each in later.breaches], later.due) == ([Kind.AFTER_END], None)


def test_an_agent_that_never_relays_gets_a_hint(open_table):
    table = open_table()
    table.referee.say("Watson, 2 eggs?")
    table.run_until(lambda: table.agent.got("/receiveMessage"))
    table.referee.end()
    assert [(kind, "--listen" in detail) for kind, detail in table.breaches] == [(Kind.SILENT, True)]


def test_two_agents_share_one_port(open_table):
    table = open_table()
    with closing(Agent(table.agent.port)) as second:
        seat = table.switchboard.seat(second.url, "Celia", SETUP.stocks["Celia"])
        seat.wait_for_answers()
        second.relay(speaker="Watson")
        assert ([each.detail[:21] for each in seat.breaches], table.breaches) == (
            ["speaker must be Celia"],
            [],
        )
        seat.end(0)
        seat.wait_for_answers()


def offline_round(reader, rules=Rules.CURRENT):
    seat = RemoteSeller("Watson", SETUP.stocks["Watson"], rules, lambda _: CallLog(), clock=lambda: 0)
    referee = Referee(reader, SETUP, {"Watson": seat, "Celia": Puppet("Celia")}, duration=9, rules=rules)
    referee.say("Watson, eggs?")
    body = {
        "text": "Hi.",
        "speaker": "Watson",
        "role": "seller",
        "addressee": "Human",
        "roundId": seat.round_id,
    }
    return seat, referee, body


@pytest.mark.parametrize(
    ("fields", "heard", "cause"),
    [
        ({"now": 5}, True, "clock"),
        (offer(3, eggs=2), True, 'no good called "eggs"'),
        (accept("3", egg=2), False, "value must be a number"),
        (accept(3, egg=10**6), False, "at most 250"),
        ({"bid": {"type": "Reject", "price": None}}, True, "hides a Reject"),
        ({**accept(3, egg=2), "addressee": None}, True, "gives the buyer nothing"),
        ({"text": "a" * 3000}, False, "Excessive message length"),
        ({"text": None}, False, "text must be"),
    ],
)
def test_each_fault_of_a_relay_is_named(reader, fields, heard, cause):
    seat, referee, body = offline_round(reader, Rules.OF_2020)
    seat.receive({**body, **fields})
    referee.advance(1)
    assert [cause in each.detail for each in seat.breaches] == [True]
    assert len(referee.lines) == 1 + heard


VALUES = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats(allow_nan=False)
    | st.text(st.characters(), max_size=9),
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["egg", "value", "x"]), inner)
    ),
    max_leaves=4,
)
BIDS = st.fixed_dictionaries(
    {
        "type": st.sampled_from(["Accept", "SellOffer", "Reject"]) | VALUES,
        "quantity": st.dictionaries(st.just("egg"), VALUES) | VALUES,
        "price": st.fixed_dictionaries({"value": st.floats(0, 60) | VALUES}) | VALUES,
    }
)


@settings(max_examples=150)
@given(st.sampled_from(Rules), st.fixed_dictionaries({"bid": BIDS | VALUES}, optional={"text": VALUES}))
def test_any_relay_gets_a_verdict_and_leaves_the_books_sound(reader, rules, fields):
    seat, referee, body = offline_round(reader, rules)
    relayed = seat.receive({**body, **fields})
    referee.advance(1)
    for number in list(referee.confirmations):
        referee.confirm(number, agreed=True)
    referee.advance(2)
    assert relayed.settled.is_set()
    assert 0 <= referee.ledger.budget == 50 - referee.ledger.revenue("Watson")


def test_a_flood_is_cut_off(reader):
    seat, _, body = offline_round(reader)
    taken = [seat.receive({**body, "role": None}) for _ in range(MOST_RELAYS + 50)]
    assert sum(each is not None for each in taken) == MOST_RELAYS
    assert [each.kind for each in seat.breaches].count(Kind.FLOOD) == 1


def test_a_port_in_use_is_named():
    with Switchboard("0") as first, pytest.raises(ListenError, match="another --listen"):
        Switchboard(str(first.port))


def test_an_agent_that_is_down_gets_a_line_and_the_run_goes_on():
    url = f"http://127.0.0.1:{free_port()}"
    result = arena("--rival", url, "--listen", "0")
    assert result.exit_code == 0
    assert f"Breaches of the protocol by {url}: 2" in result.stdout
    assert "2 x down: /setUtility could not be reached" in result.stdout


def test_the_arena_books_a_remote_sale_and_reports_the_breach(monkeypatch):
    def grab(agent, route, body):
        if route == "/receiveMessage" and body["role"] == "buyer":
            agent.relay(**accept(9, egg=2))

    for name, value in {"CONFIRM_SECONDS": 0.05, "LINGER_SECONDS": 0}.items():
        monkeypatch.setattr(f"agent.market.arena.match.{name}", value)
    monkeypatch.setattr(Rules, "buyer_gap", 0)
    monkeypatch.setattr("agent.market.buyers.buyer.Buyer.pause_after", lambda self, text: 1 if text else 0)
    monkeypatch.setattr("agent.market.buyers.buyer.Buyer.shop", lambda self: iter(["How much for 2 eggs?"]))
    with closing(Agent(free_port(), grab)) as agent:
        options = "--listen", str(agent.port), "--rules", "2020", "--rival", "fixed", "--json"
        report = json.loads(arena("--seller", agent.url + "/", *options).stdout)
    assert [(row["seller"], row["rounds"], row["revenue"]) for row in report["rows"]] == [(agent.url, 2, 9)]
    assert [(each["kind"], each["seat"]) for each in report["breaches"]] == [
        ("no_consent", name) for name in BAKERY.sellers
    ]
    assert json.loads(report["breaches"][0]["message"])["bid"] == accept(9, egg=2)["bid"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--rival", "localhost:14008"], "write it like http://"),
        (["--rival", "ftp://localhost"], "write it like http://"),
        (["--rival", "http://localhost:99999"], "write it like http://"),
        (["--rival", "http://me:secret@localhost:1"], "write it like http://"),
        (["--seller", "http://localhost:1", "--rival", "http://localhost:1/"], "both seats"),
        (["--seller", "http://localhost:1", "--polite"], "apply to our seller"),
        (["--rival", "http://localhost:1", "--listen", "soon"], "PORT or HOST:PORT"),
    ],
)
def test_bad_addresses_are_named(arguments, cause):
    result = arena(*arguments)
    assert result.exit_code == 2
    assert cause in result.stderr
