"""One service's connections. Each service has its own, so slow Grok calls cannot hold up X."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import httpx

from hall_toolkit.runtime.per_process import PerProcess
from hall_toolkit.runtime.proxies import proxy_for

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
        self.next_paced_start = 0.0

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
