"""The page at `/` and its JSON routes under `/practice/`. The host app decides who may call them."""

from collections.abc import Awaitable, Callable
from functools import cache, partial
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING, Any

from quart import Blueprint, Response

from agent.market.practice.errors import PracticeError

if TYPE_CHECKING:
    from agent.market.practice.entry import RoundStore
    from agent.market.practice.study import Study
    from agent.market.remote.visitor import Visitor
    from agent.market.web.handlers import Handlers
    from agent.seller.shop import Shop
    from agent.seller.strategy import Strategy
    from agent.seller.voice_lines import VoiceLines
    from nlu.reader import Reader

# Each is answered by the method of `Handlers` that it names.
ROUTES = {
    "start": ("POST", "/practice/rounds"),
    "news": ("GET", "/practice/rounds/<key>"),
    "say": ("POST", "/practice/rounds/<key>/messages"),
    "confirm": ("POST", "/practice/rounds/<key>/confirmations/<int:number>"),
    "end": ("POST", "/practice/rounds/<key>/end"),
    "progress": ("GET", "/practice/study"),
}
# These show how the seller thinks, or change it, so a study has none of them.
INSIDE_ROUTES = {
    "correct": ("POST", "/practice/rounds/<key>/lines/<int:number>/correction"),
    "correction": ("GET", "/practice/rounds/<key>/lines/<int:number>/correction"),
    "list_corrections": ("GET", "/practice/corrections"),
    "remove_correction": ("POST", "/practice/corrections/<case_id>/remove"),
    "transcript": ("GET", "/practice/rounds/<key>/transcript"),
    "dialogue": ("GET", "/practice/rounds/<key>/dialogue"),
}
STUDY_ROUTES = {"leave": ("POST", "/practice/study/leave"), "come_back": ("POST", "/practice/study/return")}
HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}
# Stated here because `mimetypes` trusts the Windows registry, which often has scripts down as plain text.
MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}


def practice_blueprint(
    get_reader: Callable[[], Awaitable["Reader"]],
    *,
    strategy: Callable[[], "Strategy"] | None = None,
    polite: bool = False,
    examples: Path | None = None,
    visitor: "Visitor | None" = None,
    store: "RoundStore | None" = None,
    study: "Study | None" = None,
    shop: "Shop | None" = None,
    voice: "VoiceLines | None" = None,
    train_command: str | None = None,
) -> Blueprint:
    blueprint = Blueprint("practice", __name__)

    def shop_on_offer() -> "Shop":
        from agent.bakery import BAKERY

        return shop or BAKERY

    @cache
    def handlers() -> "Handlers":
        # The market loads on first use, because the server must listen within a second of launch.
        from agent.market.practice.round import PracticeRound
        from agent.market.web.corrections import Corrections
        from agent.market.web.handlers import Handlers
        from agent.market.web.rounds import Rounds
        from agent.market.web.study import StudyHandlers

        new_round = partial(
            PracticeRound,
            strategy=strategy,
            polite=polite,
            visitor=visitor,
            shop=shop_on_offer(),
            voice=voice,
        )
        corrections = Corrections(get_reader, examples, train_command)
        if study:  # which is the same for everyone, whatever is corrected meanwhile
            return StudyHandlers(Rounds(get_reader, new_round, store), corrections, study=study)
        return Handlers(Rounds(corrections.reader, new_round, store), corrections)

    async def handle(name: str, **arguments: object) -> Any:
        return await getattr(handlers(), name)(**arguments)

    for name, (method, rule) in (ROUTES | (STUDY_ROUTES if study else INSIDE_ROUTES)).items():
        blueprint.add_url_rule(rule, name, partial(handle, name), methods=[method])

    @blueprint.get("/practice/remote")
    async def remote() -> dict[str, bool]:
        return {"offered": visitor is not None}

    @blueprint.get("/practice/shop")
    async def describe_shop() -> dict[str, Any]:
        from agent.market.practice.views import shop_view

        return shop_view(shop_on_offer())

    @blueprint.get("/")
    @blueprint.get("/practice/static/<name>")
    async def page(name: str = "index.html") -> Response:
        if name not in _assets():
            raise PracticeError("There is no such file.", 404)
        return Response(_assets()[name], mimetype=MEDIA_TYPES[Path(name).suffix])

    @blueprint.after_request
    async def add_headers(response: Response) -> Response:
        response.headers.update(HEADERS)
        return response

    @blueprint.errorhandler(PracticeError)
    async def explain(error: PracticeError) -> tuple[dict[str, str], int]:
        return {"error": str(error)}, error.status

    return blueprint


@cache
def _assets() -> dict[str, bytes]:
    folder = files(__package__).joinpath("static")
    return {
        file.name: file.read_bytes() for file in folder.iterdir() if Path(file.name).suffix in MEDIA_TYPES
    }
