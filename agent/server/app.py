"""Builds the Quart application."""

from quart import Quart, Response, request
from werkzeug.exceptions import HTTPException

from agent.server import limits
from agent.server.bodies import json_response
from agent.server.errors import RequestError
from agent.server.guard import Guard
from agent.server.host import Host
from agent.server.logs import log
from agent.server.routes import inspection_routes, round_routes
from agent.server.watson_routes import watson_routes
from agent.server.watson_wire import PREFIXES, watson_error
from nlu.files.text import printable

BODY_SECONDS = 10


def build_app(host: Host) -> Quart:
    app, settings = Quart("agent", static_folder=None), host.settings
    app.config.update(MAX_CONTENT_LENGTH=limits.BODY_BYTES, BODY_TIMEOUT=BODY_SECONDS)
    app.before_serving(host.open)
    app.after_serving(host.close)
    for routes in () if settings.study else (round_routes, inspection_routes, watson_routes):
        app.register_blueprint(routes(host))
    if settings.practice:
        from agent.server.practice import practice_routes

        app.register_blueprint(practice_routes(host))
    guard = Guard(settings)

    @app.before_request
    async def check_caller() -> None:
        guard.check(request, practice=request.path == "/" or request.path.startswith("/practice/"))

    app.register_error_handler(RequestError, _refusal)
    app.register_error_handler(HTTPException, _http_error)
    return app


def _error_response(status: int, problem: str, field: str | None = None) -> Response:
    if request.path.startswith(PREFIXES):
        return json_response(watson_error(status, problem, field), status)
    return json_response({"error": problem, **({"field": field} if field else {})}, status)


async def _refusal(error: RequestError) -> Response:
    log.warning("refused %s", printable(f"{request.method} {request.path[:80]}: {error}"))
    return _error_response(error.status, str(error), error.field)


async def _http_error(error: HTTPException) -> Response:
    if error.code == 413:
        return await _refusal(
            RequestError(413, f"the body size is limited to {limits.BODY_BYTES} bytes", "body")
        )
    response = _error_response(error.code or 500, error.description or error.name)
    response.headers.update({name: value for name, value in error.get_headers() if name == "Allow"})
    return response
