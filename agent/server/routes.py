"""The routes of a HUMAINE agent. They only translate between HTTP and the host."""

from quart import Blueprint, Response, request

from agent.server.bodies import hang_up, json_body, json_response
from agent.server.host import Host
from agent.server.wire import (
    ACKNOWLEDGED,
    DEFAULT_ENVIRONMENT,
    NO_BODY,
    NOT_ACTIVE,
    ChatMessage,
    InRound,
    Json,
    Rejection,
    RoundStart,
    Utility,
    checked,
)
from nlu import wire as nlu_wire
from nlu.network.shipped import shipped_network
from nlu.reading import Reading


def _reply(asked: InRound, content: Json) -> Response:
    return json_response(content if asked.roundId is None else {**content, "roundId": asked.roundId})


def round_routes(host: Host) -> Blueprint:
    routes = Blueprint("round", __name__)
    routes.after_request(hang_up)

    @routes.post("/setUtility")
    async def set_utility() -> Response:
        if not (body := await json_body()):
            return json_response({"status": NO_BODY, "utility": None})
        utility = checked(Utility, body)
        await host.set_utility(utility, body)
        return _reply(utility, {"status": ACKNOWLEDGED, "utility": body})

    @routes.post("/startRound")
    async def start_round() -> Response:
        body = await json_body()
        start = checked(RoundStart, body)
        await host.start_round(start, body)
        return _reply(start, {"status": ACKNOWLEDGED})

    @routes.post("/endRound")
    async def end_round() -> Response:
        body = await json_body()
        end = checked(InRound, body)
        await host.end_round(end.roundId, body)
        return _reply(end, {"status": ACKNOWLEDGED})

    @routes.post("/receiveMessage")
    async def receive_message() -> Response:
        if not (body := await json_body()):
            return json_response({"status": NO_BODY})
        chat = checked(ChatMessage, body)
        active = host.receive_message(chat, body)
        return _reply(
            chat, {"status": ACKNOWLEDGED, "interpretation": body} if active else {"status": NOT_ACTIVE}
        )

    @routes.post("/receiveRejection")
    async def receive_rejection() -> Response:
        if not (body := await json_body()):
            return json_response({"status": NO_BODY})
        rejection = checked(Rejection, body)
        active = host.receive_rejection(rejection, body)
        return _reply(
            rejection, {"status": ACKNOWLEDGED, "message": body} if active else {"status": NOT_ACTIVE}
        )

    return routes


def inspection_routes(host: Host) -> Blueprint:
    routes = Blueprint("inspection", __name__)

    async def read(chat: ChatMessage) -> Reading:
        return await host.read(chat.text, chat.role or "buyer", host.catalogue(chat.roundId))

    @routes.route("/classifyMessage", methods=["GET", "POST"])
    async def classify_message() -> Response:
        asked = (
            await json_body()
            if request.method == "POST"
            else {"addressee": host.name, **request.args.to_dict()}
        )
        chat = checked(ChatMessage, asked)
        message = chat.message()
        about = {
            "addressee": chat.addressee,
            "speaker": message.speaker,
            "environmentUUID": chat.environmentUUID or DEFAULT_ENVIRONMENT,
        }
        heard = {"text": chat.text, "role": message.role, **about}
        return _reply(chat, {**nlu_wire.classification(await read(chat)), "input": heard, **about})

    @routes.post("/extractBid")
    async def extract_bid() -> Response:
        chat = checked(ChatMessage, await json_body())
        return _reply(chat, nlu_wire.bid((await read(chat)).bid))

    @routes.get("/reportUtility")
    async def report_utility() -> Response:
        asked = checked(InRound, request.args.to_dict())
        hosted = host.latest if asked.roundId is None else host.find(asked.roundId)
        if hosted is None or hosted.utility is None:
            return _reply(asked, {"error": "utilityInfo not initialized"})
        return json_response(hosted.utility)

    @routes.get("/health")
    async def health() -> Response:
        status = "ready" if host.is_ready else "failed" if host.model_error else "loading"
        return json_response(
            {
                "status": status,
                "ready": host.is_ready,
                "network": shipped_network.status,
                "journal": host.journal.status,
                "rounds": host.active_rounds,
            }
        )

    @routes.get("/openapi.json")
    async def openapi() -> Response:
        from agent.server.openapi import document  # Its models would slow the start.

        return json_response(document())

    return routes
