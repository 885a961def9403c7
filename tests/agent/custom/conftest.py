import sys

import pytest


@pytest.fixture
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("agent.journal.store.user_state_path", lambda *_, **__: tmp_path / "state")
    monkeypatch.setattr(sys, "path", [*sys.path])
    yield
    sys.modules.pop("my_strategy", None)
