"""Mistakes by a caller or in the set-up, as against faults of our own."""

from nlu.errors import UserError


class RequestError(Exception):
    """Becomes a JSON reply with this status. Nothing has changed when it is raised."""

    def __init__(self, status: int, problem: str, field: str | None = None) -> None:
        super().__init__(f"{field}: {problem}" if field else problem)
        self.status = status
        self.field = field


class StartupError(UserError):
    """The server cannot start as asked. The message says what to change."""
