import pytest


@pytest.fixture(autouse=True)
def state_folder(tmp_path, monkeypatch):
    """Keeps `play` and `rounds` out of the real journals."""
    folder = tmp_path / "state"
    monkeypatch.setattr("agent.journal.store.user_state_path", lambda *_, **__: folder)
    return folder
