"""The books stay exact under any mix of faults. `make faults` runs 10,000 seeds; `SEEDS=17` runs that one."""

import logging
import os
import shutil
import tempfile
from collections import Counter

import pytest

from tests.agent.server.simulator import machine
from tests.agent.server.simulator.world import World

CHOSEN = os.environ.get("SEEDS")


@pytest.fixture(params=[CHOSEN] if CHOSEN else ["1-100", pytest.param("101-300", marks=pytest.mark.slow)])
def seeds(request):
    first, _, last = request.param.partition("-")
    return range(int(first), int(last or first) + 1)


@pytest.fixture
def simulate(reader, monkeypatch, tmp_path, caplog):
    machine.install(monkeypatch)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    caplog.set_level(logging.ERROR)
    reader = machine.remembering(reader)

    def simulate(seeds, **options):
        """Counts of what the runs met, or a failure with each bad seed in it."""
        met, failures, story = Counter(), [], ""
        for seed in seeds:
            (folder := tmp_path / str(seed)).mkdir()
            world = World(seed, folder, reader, **options)
            try:
                faults = [*world.run(), *(f"logged: {line}" for line in caplog.messages)]
            except Exception as error:
                error.add_note(f"SEEDS={seed}")
                raise
            for fault in faults:
                failures.append(f"SEEDS={seed} {fault}")
                print(failures[-1], flush=True)
            story = world.tell() if len(seeds) == 1 else "Run one seed alone to see its story."
            met += world.met
            caplog.clear()
            shutil.rmtree(folder)
        print(f"\n{len(seeds)} runs: {dict(sorted(met.items()))}")
        if failures:
            pytest.fail("\n".join([*failures, "", story]), pytrace=False)
        return met

    return simulate


def test_the_books_are_exact(simulate, seeds):
    met = simulate(seeds)
    if len(seeds) >= 100:  # An agent that never sold, or never dared call a sale booked, would be exact too.
        assert met["sold"] > len(seeds)
        assert met["owed"] > len(seeds)
        assert met["booked"] > 0.9 * met["sold"]


def test_a_buyer_who_insists_while_the_confirmation_is_open_buys_once(simulate, seeds):
    met = simulate(seeds[::5], insists=True)
    assert met["insisting"] or len(seeds) < 100
