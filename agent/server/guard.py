"""Who may call. The platform has no credentials, so addresses and browser headers are all there is."""

import socket
from ipaddress import IPv4Address, IPv6Address, ip_address
from urllib.parse import urlsplit

from quart import Request

from agent.server.errors import RequestError
from agent.server.logs import log
from agent.server.settings import Settings


def _address(text: str) -> IPv4Address | IPv6Address | None:
    try:
        address = ip_address(text.strip("[]").partition("%")[0])
    except ValueError:
        return None
    return (address.ipv4_mapped or address) if isinstance(address, IPv6Address) else address


def is_loopback(host: str) -> bool:
    address = _address(host)
    return address.is_loopback if address else host == "localhost"


def warn_if_exposed(settings: Settings) -> None:
    if not is_loopback(settings.host) and not settings.allow_from:
        log.warning(
            "warning: listening on %s, where anyone who can reach it may read and replace the agent's costs. "
            "Limit the callers with `humaine-agent serve --allow-from ADDRESS`",
            settings.host,
        )


class Guard:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._own_names = {settings.host.lower(), socket.gethostname().lower()}

    def check(self, request: Request, *, practice: bool) -> None:
        client = request.scope.get("client")
        # A caller with no IP address is on a Unix socket or in this process.
        caller = _address(client[0]) if client else None
        if caller and not caller.is_loopback and practice and not self._settings.open_practice:
            raise RequestError(403, "the practice market answers only this machine; see --open-practice")
        allowed = self._settings.allow_from
        local_practice = practice and caller is not None and caller.is_loopback
        if caller and allowed and not local_practice and not any(caller in each for each in allowed):
            raise RequestError(403, f"{caller} is not among the callers of --allow-from")
        self._check_browser(request, practice)

    def _check_browser(self, request: Request, practice: bool) -> None:
        headers = request.headers
        host, origin = headers.get("Host", ""), headers.get("Origin")
        if origin is not None and not (practice and origin.partition("://")[2].lower() == host.lower()):
            raise RequestError(403, "a web page may not call this route", "Origin")
        opens_page = practice and request.path == "/" and headers.get("Sec-Fetch-Mode") == "navigate"
        if headers.get("Sec-Fetch-Site") in ("cross-site", "same-site") and not opens_page:
            raise RequestError(403, "a web page may not call this route", "Sec-Fetch-Site")
        # A browser always sends Origin with these methods, so a program may know us by any name.
        if (practice or request.method not in ("POST", "DELETE")) and not self._is_own_name(host):
            raise RequestError(403, "not a name of this machine; call it by its address", "Host")

    def _is_own_name(self, host: str) -> bool:
        """Refuses the public names that a web page could point at this machine."""
        try:
            name = urlsplit(f"//{host}").hostname or ""
        except ValueError:
            return False
        return name in self._own_names or "." not in name or _address(name) is not None
