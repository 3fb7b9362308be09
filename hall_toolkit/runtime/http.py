"""One request to a service: pooled, never retried or redirected, and bounded in time and size."""

import asyncio
import json
import time
import zlib
from contextlib import suppress
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode

import httpx

from hall_toolkit.core import errors
from hall_toolkit.core.errors import Service, ToolError
from hall_toolkit.core.results import Json
from hall_toolkit.runtime.pool import Pool

MAX_REPLY_BYTES = 8 * 1024 * 1024


@dataclass(frozen=True)
class Reply:
    status: int
    body: bytes

    def json(self) -> Any:
        """None if the body is not JSON."""
        with suppress(ValueError, RecursionError):
            return json.loads(self.body)
        return None

    @property
    def text(self) -> str:
        return self.body[:4096].decode("utf-8", "replace")


class MeteredClient:
    """The requests of one call, under one deadline, and what they cost."""

    def __init__(self, service: Service, pool: Pool, base_url: str, key: str, deadline: float) -> None:
        self._service: Service = service
        self._pool = pool
        self._base_url = base_url
        self._headers = {"authorization": f"Bearer {key}", "accept-encoding": "gzip", "user-agent": "hall-toolkit"}
        self._deadline = deadline
        self.cost_usd = 0.0
        self.cost_is_known = True  # false from when a request may have been served until its price is read

    def bill(self, usd: float) -> None:
        self.cost_usd = round(self.cost_usd + usd, 6)
        self.cost_is_known = True

    async def pace(self, seconds: float) -> None:
        """Waits so that this process's paced requests start at least this far apart."""
        if self._pool.is_simulated:
            return
        now = time.monotonic()
        start = max(now, self._pool.next_paced_start)
        if start >= self._deadline:
            raise self._timed_out()
        self._pool.next_paced_start = start + seconds
        await asyncio.sleep(start - now)

    async def request(self, path: str, *, params: Json | None = None, body: Json | None = None) -> Reply:
        method = "GET" if body is None else "POST"
        url = self._base_url + path + (f"?{urlencode(params)}" if params else "")  # httpx's `params` parses it twice
        request = httpx.Request(method, url, json=body, headers=self._headers)
        status = 0
        try:
            # httpx's own timeouts are per read, so a server that drips bytes would never trip them.
            async with asyncio.timeout_at(self._deadline), self._pool.client() as client:
                if time.monotonic() >= self._deadline:
                    raise TimeoutError
                self.cost_is_known = False
                response = await client.send(request, stream=True)
                try:
                    status = response.status_code
                    self.cost_is_known = not response.is_success
                    return Reply(status, await self._read(response))
                finally:
                    await response.aclose()
        except (TimeoutError, httpx.HTTPError, OSError, ToolError) as error:
            if status >= 300:  # the status alone is enough to start a cooldown
                return Reply(status, b"")
            raise self._explain(error) from None

    async def _read(self, response: httpx.Response) -> bytes:
        too_large = errors.failed(self._service, "応答が上限の 8 MiB を超えました。")
        raw = bytearray()
        async for chunk in response.aiter_raw():
            raw += chunk
            if len(raw) > MAX_REPLY_BYTES:
                raise too_large
        if response.headers.get("content-encoding", "").lower() not in ("gzip", "deflate"):
            return bytes(raw)
        try:
            # httpx would inflate each chunk without limit. 47 accepts a gzip or a zlib header.
            body = zlib.decompressobj(47).decompress(raw, MAX_REPLY_BYTES + 1)
        except zlib.error:
            raise errors.unreadable_reply(self._service) from None
        if len(body) > MAX_REPLY_BYTES:
            raise too_large
        return body

    def _explain(self, error: Exception) -> ToolError:
        if isinstance(error, ToolError):
            return error
        if isinstance(error, TimeoutError):
            return self._timed_out()
        cause = "通信が途中で切れました。少し待ってから試してください。"
        if isinstance(error, httpx.ConnectError | httpx.ProxyError):
            self.cost_is_known = True
            cause = f"接続できません。ネットワークと HALL_{self._service.upper()}_BASE_URL を確認してください。"
        return errors.failed(self._service, cause, detail=f"{type(error).__name__} {error}".strip(), retryable=True)

    def _timed_out(self) -> ToolError:
        variable = f"HALL_{self._service.upper()}_TIMEOUT"
        cause = f"タイムアウトしました（{variable}）。範囲を絞るか、少し待ってから試してください。"
        return errors.failed(self._service, cause, retryable=True)
