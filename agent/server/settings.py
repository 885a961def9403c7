"""How the server is set up: defaults, then `appSettings.json` and `agent.toml`, then flags."""

import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from ipaddress import IPv4Network, IPv6Network, ip_network
from pathlib import Path
from typing import TYPE_CHECKING, Any

from agent.network import plain_url
from agent.seller.shop import Shop
from agent.seller.strategy import Strategy
from agent.seller.voice_lines import VoiceLines
from agent.server import limits
from agent.server.errors import StartupError
from agent.server.parts import Parts, as_path, load_parts
from nlu.errors import SourceError
from nlu.files.text import read_text

if TYPE_CHECKING:
    from agent.server.practice import Study, Visitor

SETTINGS_FILE = Path("appSettings.json")


@dataclass(frozen=True)
class Settings:
    """`create_app` checks these, and takes any of the four parts that is None from `agent.toml`."""

    port: int = 14007
    host: str = "localhost"
    name: str = "Agent007"
    orchestrator: str = "http://localhost:14010"
    round_id: str | None = None  # for requests that carry none
    model: Path | str | None = None
    strategy: Callable[[], Strategy] | str | None = None  # a class, or "module:Class"
    polite: bool = False
    journal: Path | str = "default"  # or "off"
    allow_from: tuple[IPv4Network | IPv6Network, ...] = ()
    practice: bool = True
    open_practice: bool = False
    examples: Path | None = None
    visitor: "Visitor | None" = None  # another agent, offered as a rival in the practice market
    study: "Study | None" = None  # with one, nothing is served but its page
    shop: Shop | Path | str | None = None
    voice: VoiceLines | Path | str | None = None  # or a shipped one's name
    train_command: str | None = None  # that puts `examples` into the model, where the usual one would not do

    @cached_property
    def parts(self) -> Parts:
        """Raises StartupError."""
        return load_parts(self)


def load_settings(path: Path | None = None, **flags: Any) -> Settings:
    """`path` must exist when given; otherwise the working folder's file is read if there is one."""
    settings = Settings()
    if path is not None or SETTINGS_FILE.is_file():
        settings = replace(settings, **_read_file(path or SETTINGS_FILE))
    return checked(replace(settings, **{flag: value for flag, value in flags.items() if value is not None}))


def checked(settings: Settings) -> Settings:
    """All but the parts, with text turned into the paths and addresses that it stands for."""
    if not 0 < len(settings.name.strip()) <= limits.NAME_LENGTH:
        raise StartupError(f"the agent's name must have 1 to {limits.NAME_LENGTH} characters")
    journal, callers = settings.journal, settings.allow_from
    if journal not in ("default", "off") and (journal := as_path("journal", journal)).is_dir():
        raise StartupError(f"--journal takes a file, and {journal} is a folder")
    return replace(
        settings,
        orchestrator=_checked_url(settings.orchestrator),
        journal=journal,
        allow_from=parse_networks(map(str, callers) if isinstance(callers, list | tuple) else [str(callers)]),
        examples=settings.examples and as_path("examples", settings.examples),
    )


def equipped(settings: Settings, tell: Callable[[str], object]) -> Settings:
    """With its parts loaded, the working folder's among them. This is slow, so take the port first."""
    from agent.custom.folder import own_corrections, with_folder

    try:
        named = with_folder(tell, **{part: getattr(settings, part) for part in Parts._fields})
        if not (settings.examples or settings.model) and (corrections := own_corrections()):
            settings = replace(settings, examples=corrections, train_command="humaine-agent train")
    except SourceError as error:
        raise StartupError(str(error)) from None
    parts = replace(settings, **named).parts
    if settings.name == Settings.name and parts.shop.sellers != Shop.sellers:
        settings = replace(settings, name=parts.shop.sellers[0])
    return replace(settings, **parts._asdict())


def _read_file(path: Path) -> dict[str, Any]:
    try:
        saved = json.loads(read_text(path))
    except SourceError as error:
        raise StartupError(f"cannot read {error}") from None
    except json.JSONDecodeError as error:
        raise StartupError(f"{path}, line {error.lineno}: not valid JSON ({error.msg})") from None
    try:
        return _settings_in(saved)
    except TypeError as error:
        raise StartupError(f"{path}: {error}") from None


def _settings_in(saved: object) -> dict[str, Any]:
    """Checked by hand: loading pydantic here would delay taking the port."""
    values = {"port": _port(saved, "defaultPort"), "name": _entry(saved, "name", str)}
    if service := _entry(_entry(saved, "serviceMap", dict) or {}, "environment-orchestrator", dict):
        host, port = _entry(service, "host", str) or "localhost", _port(service, "port")
        address = (f"[{host.strip('[]')}]" if host.count(":") > 1 else host) + (f":{port}" if port else "")
        values["orchestrator"] = f"{_entry(service, 'protocol', str) or 'http'}://{address}"
    return {key: value for key, value in values.items() if value is not None}


def _entry(table: object, key: str, kind: type) -> Any:
    if not isinstance(table, dict):
        raise TypeError("the settings must be a JSON object")
    if (value := table.get(key)) is not None and not isinstance(value, kind):
        raise TypeError(f"{key} must be {'an object' if kind is dict else 'a string'}, not {value!r}")
    return value


def _port(table: object, key: str) -> int | None:
    """The sample agent's file has one port as a string and one as a number."""
    if (value := _entry(table, key, object)) is None:
        return None
    if not str(value).strip().isdecimal() or not 0 < int(value) < 65536:
        raise TypeError(f"{key} must be a port number, not {value!r}")
    return int(value)


def _checked_url(url: str) -> str:
    if not (plain := plain_url(url if "://" in url else f"http://{url}")):
        raise StartupError(f"the orchestrator's address {url!r} is not a URL such as http://localhost:14010")
    return plain.removesuffix("/relayMessage")


def parse_networks(values: Iterable[str]) -> tuple[IPv4Network | IPv6Network, ...]:
    names = [name.strip() for value in values for name in value.split(",") if name.strip()]
    loopback = ["127.0.0.1", "::1"]
    try:
        addresses = [each for name in names for each in (loopback if name == "localhost" else [name])]
        return tuple(ip_network(address, strict=False) for address in addresses)
    except ValueError as error:
        raise StartupError(f"--allow-from takes addresses or ranges such as 192.0.2.0/24: {error}") from None
