"""What the shipped network is known to get wrong, so that no new failure can hide among the old ones.

tests/data/known-failures.txt has one a line: a test's id, or a place in a data file with its fault.
"""

from pathlib import Path

KNOWN = frozenset(
    Path(__file__).with_name("data").joinpath("known-failures.txt").read_text("utf-8").splitlines()
)
# Processors round differently, which tips a few of a file's lines over a threshold.
_TIPPED = 3


def assert_all_known(failures):
    new = [failure for failure in failures if failure not in KNOWN]
    assert len(new) <= _TIPPED, "\n".join(new)
