"""How the server is set up: defaults, then the sample agent's `appSettings.json`, then flags."""

import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from ipaddress import IPv4Network, IPv6Network, ip_network
from pathlib import Path
from typing import Any, Literal
from urllib.parse import urlsplit

from pydantic import BaseModel, Field, ValidationError

from agent.seller.strategy import Strategy
from agent.server.errors import StartupError
from agent.server.wire import Name, first_problem

SETTINGS_FILE = Path("appSettings.json")


@dataclass(frozen=True, slots=True)
class Settings:
    port: int = 14007
    host: str = "localhost"
    name: str = "Agent007"
    orchestrator: str = "http://localhost:14010"
    round_id: str | None = None  # for requests that carry none
    model: Path | None = None
    strategy: Callable[[], Strategy] | None = None
    polite: bool = False
    journal: Path | Literal["default", "off"] = "default"
    allow_from: tuple[IPv4Network | IPv6Network, ...] = ()
    practice: bool = True
    open_practice: bool = False
    examples: Path | None = None


class _Service(BaseModel):
    protocol: Literal["http", "https"] = "http"
    host: str = "localhost"
    port: int | None = Field(None, ge=1, le=65535)


class _ServiceMap(BaseModel):
    orchestrator: _Service | None = Field(None, alias="environment-orchestrator")


class _AppSettings(BaseModel):
    defaultPort: int | None = Field(None, ge=1, le=65535)
    name: Name | None = None
    serviceMap: _ServiceMap | None = None


def load_settings(path: Path | None = None, **flags: Any) -> Settings:
    """`path` must exist when given; otherwise the working folder's file is read if there is one."""
    settings = Settings()
    if path is not None or SETTINGS_FILE.is_file():
        settings = replace(settings, **_read_file(path or SETTINGS_FILE))
    settings = replace(settings, **{flag: value for flag, value in flags.items() if value is not None})
    return replace(settings, orchestrator=_checked_url(settings.orchestrator))


def _read_file(path: Path) -> dict[str, Any]:
    try:
        saved = _AppSettings.model_validate(_decode(path.read_bytes()))
    except OSError as error:
        raise StartupError(f"cannot read {path}: {error.strerror}") from None
    except json.JSONDecodeError as error:
        raise StartupError(f"{path}, line {error.lineno}: not valid JSON ({error.msg})") from None
    except ValidationError as error:
        field, problem = first_problem(error)
        raise StartupError(f"{path}: {field or 'the file'}: {problem}") from None
    values: dict[str, Any] = {"port": saved.defaultPort, "name": saved.name}
    if service := saved.serviceMap and saved.serviceMap.orchestrator:
        host = (
            f"[{service.host}]" if service.host.count(":") > 1 and "[" not in service.host else service.host
        )
        values["orchestrator"] = f"{service.protocol}://{host}" + (f":{service.port}" if service.port else "")
    return {key: value for key, value in values.items() if value is not None}


def _decode(content: bytes) -> object:
    try:
        return json.loads(content)  # which knows UTF-8, UTF-16 and byte-order marks
    except UnicodeDecodeError:
        return json.loads(content.decode("cp1252", errors="replace"))


def _checked_url(url: str) -> str:
    full = url if "://" in url else f"http://{url}"
    try:
        parts = urlsplit(full)
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    if not valid or any(character.isspace() for character in full):
        raise StartupError(f"the orchestrator's address {url!r} is not a URL such as http://localhost:14010")
    return full.rstrip("/").removesuffix("/relayMessage")


def parse_networks(values: Iterable[str]) -> tuple[IPv4Network | IPv6Network, ...]:
    names = [name.strip() for value in values for name in value.split(",") if name.strip()]
    loopback = ["127.0.0.1", "::1"]
    try:
        addresses = [each for name in names for each in (loopback if name == "localhost" else [name])]
        return tuple(ip_network(address, strict=False) for address in addresses)
    except ValueError as error:
        raise StartupError(f"--allow-from takes addresses or ranges such as 192.0.2.0/24: {error}") from None
