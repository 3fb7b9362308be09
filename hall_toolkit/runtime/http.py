"""Requests to a service: pooled, never retried or redirected, and bounded in time and size."""

import asyncio
import json
import math
import time
import zlib
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from ipaddress import ip_address, ip_network
from typing import Any
from urllib.parse import SplitResult, urlencode, urlsplit
from urllib.request import getproxies, proxy_bypass

import httpx

from hall_toolkit.core import errors
from hall_toolkit.core.errors import Service, ToolError
from hall_toolkit.core.results import Json
from hall_toolkit.runtime.budget import Bill
from hall_toolkit.runtime.credentials import Keys
from hall_toolkit.runtime.per_process import PerProcess
from hall_toolkit.runtime.settings import Settings, variable_of
from hall_toolkit.runtime.store.ledger import digest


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


MAX_IN_FLIGHT = 256
MAX_IDLE = 16
_TRIM_AFTER_SECONDS = 0.1
_tls = PerProcess(httpx.create_ssl_context)


class Pool:
    """A stack of clients with one connection each: a single httpx pool spends quadratic time on many at once."""

    def __init__(self, *, transport: httpx.AsyncBaseTransport | None = None, proxy: str | None = None) -> None:
        self._proxy = proxy
        self._transport = transport
        self._slots = asyncio.Semaphore(MAX_IN_FLIGHT)
        self._idle = [self._new_client()]  # made now, so that its imports and certificates do not load on the loop
        self._trimming: asyncio.Task[None] | None = None
        self.is_simulated = transport is not None
        self.paced_turn = asyncio.Lock()
        self.last_paced_reply = -math.inf

    @asynccontextmanager
    async def client(self) -> AsyncIterator[httpx.AsyncClient]:
        async with self._slots:
            client = self._idle.pop() if self._idle else self._new_client()
            try:
                yield client
            finally:
                self._idle.append(client)
                if len(self._idle) > MAX_IDLE and not self._trimming:  # apart, or the caller's deadline could cut it
                    self._trimming = asyncio.create_task(self._trim())

    async def _trim(self) -> None:
        await asyncio.sleep(_TRIM_AFTER_SECONDS)
        self._trimming = None
        while len(self._idle) > MAX_IDLE:
            await self._idle.pop(0).aclose()

    def _new_client(self) -> httpx.AsyncClient:
        return httpx.AsyncClient(
            transport=self._transport,
            proxy=self._proxy,
            trust_env=False,
            verify=True if self._transport else _tls.get(),
            limits=httpx.Limits(max_connections=1, keepalive_expiry=30),
            timeout=None,  # a call's deadline is the only one: httpx's 5 seconds would cut off most Grok answers
        )


_shared: PerProcess[dict[tuple[str, str | None], Pool]] = PerProcess(dict)


def pool_for(service: str, base_url: str, transport: httpx.AsyncBaseTransport | None) -> Pool:
    """Blocks on first use. Toolkits share their connections, but not a simulator's."""
    if transport:
        return Pool(transport=transport)
    shared, proxy = _shared.get(), proxy_for(base_url)
    return shared.get((service, proxy)) or shared.setdefault((service, proxy), Pool(proxy=proxy))


@dataclass(frozen=True)
class Endpoint:
    service: Service
    base_url: str
    key_field: str
    timeout: float
    call_limit: int

    def scope(self, key: str) -> str:
        """Cooldowns and remembered answers hold for one service, address and credential."""
        return digest(self.service, self.base_url, key)

    def connect(self, keys: Keys, transport: httpx.AsyncBaseTransport | None) -> "Connection":
        """Blocks, to ask the keyring and to load certificates."""
        if not (key := keys.get(self.key_field)):
            raise errors.key_missing(self.service, variable_of(self.key_field))
        try:
            return Connection(self, key, self.scope(key), pool_for(self.service, self.base_url, transport))
        except (OSError, ValueError, ImportError, httpx.InvalidURL) as error:
            cause = "HTTP クライアントを準備できません。プロキシと証明書の環境変数を確認してください。"
            raise errors.failed(self.service, cause, detail=type(error).__name__) from None


@dataclass(frozen=True)
class Connection:
    endpoint: Endpoint
    key: str = field(repr=False)
    scope: str
    pool: Pool


def endpoints_of(settings: Settings) -> dict[Service, Endpoint]:
    return {
        "x": Endpoint("x", settings.x_base_url, "x_bearer_token", settings.x_timeout, settings.x_call_limit),
        "grok": Endpoint(
            "grok", settings.grok_base_url, "xai_api_key", settings.grok_timeout, settings.grok_call_limit
        ),
    }


MAX_REPLY_BYTES = 8 * 1024 * 1024
HEADERS = {"accept-encoding": "gzip", "user-agent": "hall-toolkit"}


class TooLarge(Exception):
    pass


async def read_body(response: httpx.Response, limit: int) -> bytes:
    """Raises TooLarge, or zlib.error."""
    body = bytearray()
    async for chunk in response.aiter_raw():
        body += chunk
        if len(body) > limit:
            raise TooLarge
    if response.headers.get("content-encoding", "").lower() not in ("gzip", "deflate"):
        return bytes(body)
    # httpx would inflate each chunk without limit. 47 accepts a gzip or a zlib header.
    if len(inflated := zlib.decompressobj(47).decompress(body, limit + 1)) > limit:
        raise TooLarge
    return inflated


async def note_when_written(bill: Bill, event: str, details: dict[str, Any]) -> None:
    """For httpx's `trace`. Until the request itself is written, and not just a proxy's CONNECT, nothing is billed."""
    if event == "http11.send_request_headers.started" and details["request"].method != b"CONNECT":
        bill.is_known = False


@dataclass(frozen=True)
class Reply:
    status: int
    body: bytes
    headers: httpx.Headers
    was_paced: bool = False

    def json(self) -> Any:
        """None if the body is not JSON."""
        with suppress(ValueError, RecursionError):
            return json.loads(self.body)
        return None

    @property
    def text(self) -> str:
        return self.body[:4096].decode("utf-8", "replace")


class MeteredClient:
    """The requests of one reservation, under one deadline, and what they cost."""

    def __init__(self, connection: Connection, bill: Bill, seconds: float | None = None) -> None:
        self.base_url = connection.endpoint.base_url
        self._service: Service = connection.endpoint.service
        self._pool = connection.pool
        self._headers = {"authorization": f"Bearer {connection.key}", **HEADERS}
        self._deadline = time.monotonic() + (connection.endpoint.timeout if seconds is None else seconds)
        self._bill = bill

    @property
    def seconds_left(self) -> float:
        return self._deadline - time.monotonic()

    def bill(self, usd: float) -> None:
        self._bill.add(usd)

    async def paced_request(self, path: str, params: Json, seconds: float) -> Reply:
        """Sent one at a time in this process, each that long after the reply to the one before."""
        pool = self._pool
        try:
            async with asyncio.timeout_at(self._deadline):
                await pool.paced_turn.acquire()
        except TimeoutError:
            raise self._timed_out() from None
        try:
            if (start := pool.last_paced_reply + seconds * (not pool.is_simulated)) >= self._deadline:
                raise self._timed_out()
            await asyncio.sleep(max(0, start - time.monotonic()))
            try:
                return replace(await self.request(path, params=params), was_paced=True)
            finally:
                pool.last_paced_reply = time.monotonic()
        finally:
            pool.paced_turn.release()

    async def request(self, path: str, *, params: Json | None = None, body: Json | None = None) -> Reply:
        method = "GET" if body is None else "POST"
        url = self.base_url + path + (f"?{urlencode(params)}" if params else "")  # httpx's `params` parses it twice
        trace = partial(note_when_written, self._bill)
        request = httpx.Request(method, url, json=body, headers=self._headers, extensions={"trace": trace})
        status = 0
        try:
            # httpx's own timeouts are per read, so a server that drips bytes would never trip them.
            async with asyncio.timeout_at(self._deadline), self._pool.client() as client:
                if time.monotonic() >= self._deadline:
                    raise TimeoutError
                self._bill.is_known = not self._pool.is_simulated  # a simulator leaves no trace
                response = await client.send(request, stream=True)
                try:
                    status = response.status_code
                    self._bill.is_known = not response.is_success
                    return Reply(status, await read_body(response, MAX_REPLY_BYTES), response.headers)
                finally:
                    await response.aclose()
        except (TimeoutError, httpx.HTTPError, OSError, zlib.error, TooLarge) as error:
            if status >= 300:  # the status alone is enough to start a cooldown
                return Reply(status, b"", response.headers)
            raise self._explain(error) from None

    def _explain(self, error: Exception) -> ToolError:
        if isinstance(error, TooLarge):
            return errors.failed(self._service, "応答が上限の 8 MiB を超えました。")
        if isinstance(error, zlib.error):
            return errors.unreadable_reply(self._service)
        if isinstance(error, TimeoutError):
            return self._timed_out()
        cause = "通信が途中で切れました。少し待ってから試してください。"
        if isinstance(error, httpx.ConnectError | httpx.ProxyError):
            cause = f"接続できません。ネットワークと HALL_{self._service.upper()}_BASE_URL を確認してください。"
        return errors.failed(self._service, cause, detail=f"{type(error).__name__} {error}".strip(), retryable=True)

    def _timed_out(self) -> ToolError:
        variable = f"HALL_{self._service.upper()}_TIMEOUT"
        cause = f"タイムアウトしました（{variable}）。範囲を絞るか、少し待ってから試してください。"
        return errors.failed(self._service, cause, retryable=True)
