import errno
from types import SimpleNamespace

import pytest

from agent import network

REFUSED = "The remote computer refused the network connection"


@pytest.mark.parametrize(
    ("platform", "error", "cause"),
    [
        ("linux", OSError(errno.ECONNREFUSED, "Connect call failed ('127.0.0.1', 9)"), "refused"),
        ("win32", OSError(errno.EINVAL, REFUSED), REFUSED),  # Windows error 1225, as Python gives it
        ("win32", TimeoutError(), "no answer in time"),
    ],
)
def test_a_failed_connection_is_explained(monkeypatch, platform, error, cause):
    monkeypatch.setattr(network, "sys", SimpleNamespace(platform=platform))
    assert cause in network.explain(error)
