"""Speed against an earlier commit, in one run: `python -m benchmarks.earlier [COMMIT]`. A miss exits 1."""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from zipfile import ZipFile

from benchmarks.server import report

ROOT = Path(__file__).resolve().parents[1]
PHRASEBOOK = "b1cb792"  # the last release that read without a network
TURNS = 3
# It runs in each tree, so it keeps to what both have.
PROBE = """
import json, time
from agent.market.arena.schedule import Plan, _reader_for, run
from agent.cli.common import load_shop

reader, shop = _reader_for(None), load_shop(None)
plan = Plan(rounds=2, baselines=(), buyers=Plan(shop=shop).buyers[::3], shop=shop)
orders = [f"{n % 40 + 2} eggs and {n % 7 + 2} cups of flour for ${n + 1}" for n in range(2000)]
began = time.process_time()
for order in orders:
    reader.read(order)
read = time.process_time()
run(plan, jobs=1)
print(json.dumps([(read - began) / len(orders), (time.process_time() - read) / plan.total_rounds]))
"""


def probe(tree: Path) -> list[float]:
    """Milliseconds of CPU for a plain order, and for a round of the arena."""
    paths = os.pathsep.join([str(tree), *filter(None, [os.environ.get("PYTHONPATH")])])
    found = subprocess.check_output(
        [sys.executable, "-c", PROBE], cwd=tree, env=os.environ | {"PYTHONPATH": paths}
    )
    return [1000 * seconds for seconds in json.loads(found)]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("commit", nargs="?", default=PHRASEBOOK)
    commit = parser.parse_args().commit
    with tempfile.TemporaryDirectory() as folder:
        archive = Path(folder, "earlier.zip")
        subprocess.run(["git", "archive", "--output", archive, commit], cwd=ROOT, check=True)
        with ZipFile(archive) as files:
            files.extractall(folder)
        # Hides the installed package's entry points, which name modules that the earlier tree lacks.
        (installed := Path(folder, "humaine_agent-0.dist-info")).mkdir()
        (installed / "METADATA").write_text("Name: humaine-agent\nVersion: 0\n", encoding="utf-8")
        # In turns, so that a busy machine slows both alike.
        turns = [probe(Path(folder)) + probe(ROOT) for _ in range(TURNS)]
    order_then, round_then, order_now, round_now = map(statistics.median, zip(*turns, strict=True))
    met = [
        report(
            f"{what}, at {commit} and now",
            f"{then:.2f} to {now:.2f} ms, {now / then:.2f}x",
            f"<= {most}x",
            now <= most * then,
        )
        for what, then, now, most in (
            ("A plain order", order_then, order_now, 1),
            ("An arena round", round_then, round_now, 2),
        )
    ]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
