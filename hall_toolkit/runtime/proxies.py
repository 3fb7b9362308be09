"""The proxy that the environment names for an address. httpx's own reading fails on `[::1]` in NO_PROXY."""

from contextlib import suppress
from ipaddress import ip_address, ip_network
from urllib.parse import SplitResult, urlsplit
from urllib.request import getproxies, proxy_bypass


def proxy_for(url: str) -> str | None:
    parts, proxies = urlsplit(url), getproxies()
    proxy = proxies.get(parts.scheme) or proxies.get("all")
    if not proxy or proxy_bypass(parts.netloc):
        return None
    if any(_covers(entry.strip().lower(), parts) for entry in proxies.get("no", "").split(",")):
        return None
    return proxy if "://" in proxy else f"http://{proxy}"


def _covers(entry: str, url: SplitResult) -> bool:
    """The entries that urllib misses: `*` among others, a URL, a network, an IPv6 address without its brackets."""
    with suppress(ValueError):
        return ip_address(url.hostname or "") in ip_network(entry, strict=False)
    return entry.removeprefix(f"{url.scheme}://").removeprefix("all://").rstrip("/") in ("*", url.hostname, url.netloc)
