"""The agent's shop, voice, model and strategy, loaded from wherever the settings say."""

from collections.abc import Callable
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from agent.bakery import BAKERY
from agent.seller.shop import Shop
from agent.seller.strategy import Strategy, StrategyError, load_strategy
from agent.seller.voice_lines import VoiceLines
from agent.server.errors import StartupError
from nlu.errors import ModelError, SourceError

if TYPE_CHECKING:
    from agent.server.settings import Settings


class Parts(NamedTuple):
    shop: Shop
    voice: VoiceLines | None
    model: Path | None  # The host loads it once it is listening.
    strategy: Callable[[], Strategy] | None


def load_parts(settings: "Settings") -> Parts:
    """One that is loaded already is kept. Raises StartupError."""
    try:
        shop, model = _shop(settings.shop), _model(settings.model)
        strategy = _strategy(settings.strategy)
        return Parts(shop, _voice(settings.voice, shop, model), model, strategy)
    except (SourceError, ModelError, StrategyError) as error:
        raise StartupError(str(error)) from None


def as_path(setting: str, value: object) -> Path:
    if not isinstance(value, str | PathLike):
        raise StartupError(f"the {setting} should be a path, not {value!r}")
    return Path(value)


def _shop(shop: Shop | Path | str | None) -> Shop:
    if isinstance(shop, Shop | None):
        return shop or BAKERY
    from agent.custom.shops import load_shop

    return load_shop(as_path("shop", shop))


def _model(model: Path | str | None) -> Path | None:
    if model is None:
        return None
    if not ((folder := as_path("model", model)) / "meta.json").is_file():
        raise StartupError(
            f"there is no model folder {folder}. `humaine-agent train --out {folder}` makes one"
        )
    return folder


def _strategy(strategy: Callable[[], Strategy] | str | None) -> Callable[[], Strategy] | None:
    if isinstance(strategy, str):
        return load_strategy(strategy)
    if not (strategy is None or callable(strategy)):
        raise StartupError(f'the strategy should be a class or "module:Class", not {strategy!r}')
    return strategy


def _voice(voice: VoiceLines | Path | str | None, shop: Shop, model: Path | None) -> VoiceLines | None:
    if isinstance(voice, VoiceLines | None):
        return voice
    from agent.custom.voices import load_voice
    from nlu.network.shipped import shipped_network
    from nlu.reader import Reader

    shipped_network.waits_for_download = False
    return load_voice(str(as_path("voice", voice)), shop, Reader.load(model))
