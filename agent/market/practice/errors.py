"""The one error of the practice market."""

from nlu.errors import UserError


class PracticeError(UserError):
    """The buyer asked for something that cannot be done. The message says why; `status` is for HTTP."""

    def __init__(self, message: str, status: int = 400) -> None:
        super().__init__(message)
        self.status = status
