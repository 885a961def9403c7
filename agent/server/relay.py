"""Posts replies to the orchestrator and says what its answer proves."""

import asyncio
from collections.abc import Callable
from enum import Enum, auto

from agent.posting import NoAnswerError, NotSentError, post
from agent.server.wire import Json

CONNECT_SECONDS = 1.0
OFFER_SECONDS = 20.0
# The orchestrator holds an Accept open for as long as the buyer looks at the confirmation.
ACCEPT_SECONDS = 900.0
MOVED_ON = "the conversation has moved on"


class RelayResult(Enum):
    DELIVERED = auto()
    NOT_SENT = auto()  # nothing was written, so it is safe to send again
    NO_VERDICT = auto()  # a refusal looks like this, and `/receiveRejection` then says why
    ERROR = auto()  # it may have arrived


class _MovedOnError(Exception):
    pass


class Relay:
    def __init__(self, orchestrator: str, is_wanted: Callable[[], bool] = lambda: True) -> None:
        """`is_wanted` is asked last of all, since a round can end while we connect."""
        self._is_wanted = is_wanted
        self._url = f"{orchestrator}/relayMessage"

    async def send(self, message: Json) -> tuple[RelayResult, str]:
        closing = message.get("bid", {}).get("type") == "Accept"
        try:
            async with asyncio.timeout(ACCEPT_SECONDS if closing else OFFER_SECONDS):
                status, content = await post(
                    self._url, message, connect_seconds=CONNECT_SECONDS, on_connected=self._check_wanted
                )
        except _MovedOnError:
            return RelayResult.NOT_SENT, MOVED_ON
        except NotSentError as error:
            return RelayResult.NOT_SENT, f"cannot reach the orchestrator at {self._url}: {error}"
        except (NoAnswerError, TimeoutError) as error:
            return RelayResult.ERROR, f"no answer from the orchestrator ({str(error) or 'timed out'})"
        if status != 200:
            return RelayResult.ERROR, f"the orchestrator answered {status}"
        return RelayResult.DELIVERED if b'"allResponses"' in content else RelayResult.NO_VERDICT, ""

    def _check_wanted(self) -> None:
        if not self._is_wanted():
            raise _MovedOnError
