"""Posts replies to the orchestrator and says what its answer proves."""

from enum import Enum, auto

import httpx

from agent.server.wire import Json

CONNECT_SECONDS = 1.0
OFFER_SECONDS = 20.0
# The orchestrator holds an Accept open for as long as the buyer looks at the confirmation.
ACCEPT_SECONDS = 900.0


class Outcome(Enum):
    DELIVERED = auto()
    NOT_SENT = auto()  # no connection was made, so it is safe to send again
    NO_VERDICT = auto()  # a refusal looks like this, and `/receiveRejection` then says why
    ERROR = auto()  # it may have arrived


class Relay:
    def __init__(self, orchestrator: str) -> None:
        self.url = f"{orchestrator}/relayMessage"
        # A new connection each time: a failure on a reused one would not tell whether the message arrived.
        self._client = httpx.AsyncClient(
            limits=httpx.Limits(max_connections=None, max_keepalive_connections=0),
            trust_env=False,
            verify=orchestrator.startswith("https"),
        )

    async def send(self, message: Json) -> tuple[Outcome, str]:
        closing = message.get("bid", {}).get("type") == "Accept"
        timeout = httpx.Timeout(ACCEPT_SECONDS if closing else OFFER_SECONDS, connect=CONNECT_SECONDS)
        try:
            response = await self._client.post(self.url, json=message, timeout=timeout)
        except (httpx.ConnectError, httpx.ConnectTimeout):
            return Outcome.NOT_SENT, f"cannot reach the orchestrator at {self.url}"
        except httpx.HTTPError as error:
            return Outcome.ERROR, f"no answer from the orchestrator ({type(error).__name__})"
        if response.status_code != 200:
            return Outcome.ERROR, f"the orchestrator answered {response.status_code}"
        return Outcome.DELIVERED if b'"allResponses"' in response.content else Outcome.NO_VERDICT, ""

    async def close(self) -> None:
        await self._client.aclose()
