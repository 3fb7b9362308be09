"""Keeps other sites' pages from using the server through a visitor's browser."""

import ipaddress
from contextlib import suppress
from urllib.parse import urlsplit

_Origin = tuple[str, str, int]


def is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    return False


def is_own_origin(origin: str, own_urls: list[str]) -> bool:
    parsed = _origin(origin)
    return bool(parsed and (is_loopback(parsed[1]) or parsed in map(_origin, own_urls)))


def is_own_host(host: str, own_urls: list[str]) -> bool:
    return any(is_own_origin(f"{scheme}://{host}", own_urls) for scheme in ("http", "https"))


def address_of(host: str, port: int) -> str:
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def _origin(url: str) -> _Origin | None:
    with suppress(ValueError, KeyError):
        parts = urlsplit(url)
        default_port = {"http": 80, "https": 443}[parts.scheme]
        if parts.hostname and "@" not in parts.netloc:
            return parts.scheme, parts.hostname, parts.port or default_port
    return None
