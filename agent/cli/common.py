"""Options and error reporting that the commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NoReturn

import typer

from nlu.textfiles import printable

if TYPE_CHECKING:
    from agent.seller.shop import Shop
    from agent.seller.voice_lines import VoiceLines
    from nlu.reader import Reader

ModelOption = Annotated[
    Path | None,
    typer.Option(
        "--model",
        metavar="DIR",
        help="A model folder made by `train`. Default: agent.toml's, or the shipped one.",
    ),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON instead of tables.")]
StrategyOption = Annotated[
    str | None, typer.Option("--strategy", metavar="MODULE:CLASS", help="Your own pricing strategy.")
]
ShopOption = Annotated[
    Path | None,
    typer.Option(
        "--shop",
        metavar="FILE",
        help="Your own goods, money and recipes. Default: agent.toml's, or the bakery.",
    ),
]
VoiceOption = Annotated[
    str | None,
    typer.Option(
        "--voice", metavar="NAME|FILE", help="How our seller talks: butler, pirate or your own file."
    ),
]


def fail(problem: object) -> NoReturn:
    """Stop over a mistake in the user's input, with no traceback."""
    typer.echo("\n".join(map(printable, f"Error: {problem}".split("\n"))), err=True)
    raise typer.Exit(2)


def tell(news: str) -> None:
    """Beside the output, which may be JSON."""
    typer.echo(news, err=True)


def or_folders(**flags: Any) -> tuple[Any, ...]:
    """The flags in their order, with what `agent.toml` names for any that was left out."""
    from agent.custom.folder import with_folder
    from nlu.errors import SourceError

    try:
        return tuple(with_folder(tell, **flags).values())
    except SourceError as error:
        fail(error)


def load_shop(path: Path | None) -> "Shop":
    from agent.bakery import BAKERY
    from nlu.errors import SourceError

    if path is None:
        return BAKERY
    from agent.custom import shops

    try:
        return shops.load_shop(path)
    except SourceError as error:
        fail(error)


def load_voice(voice: str | None, shop: "Shop", model: "Path | Reader | None") -> "VoiceLines | None":
    """Its lines are read back with the model, which is loaded only if there is a voice."""
    from nlu.errors import SourceError

    if voice is None:
        return None
    from agent.custom import voices

    reader = load_reader(model) if isinstance(model, Path | None) else model
    try:
        return voices.load_voice(voice, shop, reader)
    except SourceError as error:
        fail(error)


def load_reader(model: Path | None) -> "Reader":
    from nlu.errors import ModelError
    from nlu.reader import Reader

    try:
        return Reader.load(model)
    except ModelError as error:
        fail(error)
