import ast
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def nodes_in(*places):
    paths = [ROOT / place for place in places]
    files = [file for path in paths for file in ([path] if path.is_file() else path.rglob("*.py"))]
    assert files
    return [(file.name, node) for file in files for node in ast.walk(ast.parse(file.read_bytes()))]


def imports_in(*places):
    for _, node in nodes_in(*places):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield node.module
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def imports_of(modules, place):
    prefixes = tuple(f"{name}." for name in modules)
    return [name for name in imports_in(place) if f"{name}.".startswith(prefixes)]


@pytest.mark.parametrize(
    ("folder", "barred"),
    [
        ("exchange", ("agent", "nlu", "training", "asyncio", "time")),
        ("nlu", ("agent", "exchange", "training")),
        ("training", ("agent", "exchange")),
        ("agent/seller", ("agent.server", "agent.market", "training", "asyncio", "time")),
        ("agent/seller", ("agent.bakery", "agent.journal", "agent.clock")),
        ("agent/journal", ("agent.server", "agent.cli", "training")),
        ("agent/server", ("training",)),
        ("agent/market", ("agent.server", "agent.journal", "training.build", "training.sources")),
        ("agent/simulation", ("nlu.reader", "agent.seller", "training")),
    ],
)
def test_imports_run_one_way(folder, barred):
    assert imports_of(barred, folder) == []


def test_the_server_knows_the_market_in_one_place():
    market = ("agent.market", "agent.journal.practice", "agent.journal.export")
    files = (ROOT / "agent/server").rglob("*.py")
    assert [file.name for file in files if imports_of(market, file)] == ["practice.py"]


def test_the_bakery_is_no_default_of_an_argument_or_a_field():
    nodes = [node for _, node in nodes_in("agent")]
    defaults = [node.value for node in nodes if isinstance(node, ast.AnnAssign)]
    for arguments in (node for node in nodes if isinstance(node, ast.arguments)):
        defaults += arguments.defaults + arguments.kw_defaults
    assert [text for text in map(ast.unparse, filter(None, defaults)) if "BAKERY" in text] == []


DECIDING = [
    f"agent/seller/{name}" for name in ("resolve", "policy", "consent.py", "round_view.py", "deals.py")
]


def test_the_code_that_resolves_consents_and_decides_sees_no_text():
    assert {"re", "regex", "nlu.reading"}.isdisjoint(imports_in(*DECIDING))
    read = {node.attr for _, node in nodes_in(*DECIDING) if isinstance(node, ast.Attribute)}
    assert {"text", "plain_text"}.isdisjoint(read)


def test_only_the_gate_gives_consent_and_only_consent_makes_an_accept():
    nodes = nodes_in("agent/seller")
    calls = {
        name for name, node in nodes if isinstance(node, ast.Call) and ast.unparse(node.func) == "Consent"
    }
    accepts = {name for name, node in nodes if isinstance(node, ast.Attribute) and node.attr == "ACCEPT"}
    assert (calls, accepts) == ({"consent.py"}, {"acts.py"})


def test_the_server_leaves_the_sellers_outbox_alone():
    assert "outbox" not in {
        node.attr for _, node in nodes_in("agent/server") if isinstance(node, ast.Attribute)
    }
