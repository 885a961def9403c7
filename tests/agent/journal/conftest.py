from tests.agent.server.conftest import make_app, orchestrator

__all__ = ["make_app", "orchestrator"]
