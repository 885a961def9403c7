import ast
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def imports_in(folder):
    files = list((ROOT / folder).rglob("*.py"))
    assert files
    for node in (node for path in files for node in ast.walk(ast.parse(path.read_bytes()))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield node.module


@pytest.mark.parametrize(
    ("folder", "barred"),
    [
        ("exchange", ("agent", "nlu", "training", "asyncio", "time")),
        ("nlu", ("agent", "exchange", "training")),
        ("training", ("agent", "exchange")),
        ("agent/seller", ("agent.server", "agent.market", "training", "asyncio", "time")),
        ("agent/server", ("training",)),
        ("agent/market", ("agent.server", "training")),
        ("agent/simulation", ("nlu", "training")),
    ],
)
def test_imports_run_one_way(folder, barred):
    prefixes = tuple(f"{name}." for name in barred)
    assert [name for name in imports_in(folder) if f"{name}.".startswith(prefixes)] == []
