"""Options and error reporting that the commands share."""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NoReturn

import typer

from nlu.errors import UserError
from nlu.files.text import printable

if TYPE_CHECKING:
    from agent.seller.shop import Shop
    from agent.seller.strategy import Strategy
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
PoliteOption = Annotated[bool, typer.Option("--polite", help="Never answer a message to the rival.")]
PlotOption = Annotated[Path | None, typer.Option(metavar="FILE", help="Save a chart: .png, .svg or .pdf.")]
JournalOption = Annotated[
    str | None, typer.Option(metavar="PATH|off", help="Default: a file in your state folder.")
]
AllowFromOption = Annotated[
    list[str] | None, typer.Option(metavar="ADDRESS", help="Answer only this address or range. Repeatable.")
]


def fail(problem: object) -> NoReturn:
    """Stop over a mistake in the user's input, with no traceback."""
    typer.echo("\n".join(map(printable, f"Error: {problem}".split("\n"))), err=True)
    raise typer.Exit(2)


@contextmanager
def reporting_mistakes() -> Iterator[None]:
    """Every command runs inside this."""
    try:
        yield
    except UserError as error:
        fail(error)


def tell(news: str) -> None:
    """Beside the output, which may be JSON."""
    typer.echo(news, err=True)


def as_share(share_or_percentage: float) -> float:
    return share_or_percentage / 100 if share_or_percentage > 1 else share_or_percentage


class NamedParts:
    """The parts that the flags name, or else `agent.toml`. Each is loaded when it is first used."""

    def __init__(self, *, not_from_folder: Collection[str] = (), **flags: Any) -> None:
        from agent.custom.folder import with_folder

        flags |= with_folder(tell, **{part: flags[part] for part in flags if part not in not_from_folder})
        self.shop_file: Path | None = flags.get("shop")
        self.voice_name: str | None = flags.get("voice")
        self.model: Path | None = flags.get("model")
        self.strategy_name: str | None = flags.get("strategy")

    @cached_property
    def shop(self) -> "Shop":
        return load_shop(self.shop_file)

    @cached_property
    def reader(self) -> "Reader":
        from nlu.reader import Reader

        return Reader.load(self.model)

    @cached_property
    def voice(self) -> "VoiceLines | None":
        if self.voice_name is None:
            return None
        from agent.custom.voices import load_voice

        return load_voice(self.voice_name, self.shop, self.reader)

    @cached_property
    def strategy(self) -> "Callable[[], Strategy] | None":
        from agent.seller.strategy import load_strategy

        return load_strategy(self.strategy_name) if self.strategy_name else None


def load_shop(path: Path | None) -> "Shop":
    from agent.bakery import BAKERY
    from agent.custom import shops

    return shops.load_shop(path) if path else BAKERY
