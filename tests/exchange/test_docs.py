"""The manual and the example say what the code does."""

import runpy
import subprocess
import sys
from pathlib import Path

import exchange

ROOT = Path(__file__).resolve().parents[2]
PAGE = (ROOT / "docs" / "exchange.md").read_text(encoding="utf-8")


def test_the_diagram_is_the_transition_table():
    assert f"```mermaid\n{exchange.state_diagram()}\n```" in PAGE


def test_every_event_and_error_is_on_the_page():
    kinds = [kind for kind in vars(exchange).values() if isinstance(kind, type)]
    names = [kind.__name__ for kind in kinds if issubclass(kind, Exception | exchange.Event)]
    assert len(names) > 30
    assert [name for name in names if f"`{name}`" not in PAGE] == []


def test_the_entity_component_host(capsys):
    runpy.run_path(str(ROOT / "examples" / "ecs_host.py"), run_name="__main__")
    assert capsys.readouterr().out.splitlines() == [
        "increase_trust 1 for ada",
        "n1 COMPLETED",
        "refused: 'ada' holds 6 of 'resource.wood', not 50",
        "n2 TIMED_OUT",
        "ada Resources(wood=6, stone=2)",
        "ben Resources(wood=4, stone=4)",
    ]


def test_the_core_loads_only_the_standard_library():
    code = (
        "import sys; before = set(sys.modules); import exchange;"
        "print({name.partition('.')[0] for name in set(sys.modules) - before} - sys.stdlib_module_names)"
    )
    result = subprocess.run(
        [sys.executable, "-c", code], cwd=ROOT, capture_output=True, text=True, check=True
    )
    assert result.stdout.strip() == "{'exchange'}"
