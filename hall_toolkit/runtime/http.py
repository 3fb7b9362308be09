"""One request to a service: pooled, never retried or redirected, and bounded in time and size."""

import asyncio
import json
import time
import zlib
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any
from urllib.parse import urlencode

import httpx

from hall_toolkit.core import errors
from hall_toolkit.core.errors import Service, ToolError
from hall_toolkit.core.results import Json
from hall_toolkit.runtime.budget import Bill
from hall_toolkit.runtime.endpoints import Connection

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
                    return Reply(status, await read_body(response, MAX_REPLY_BYTES))
                finally:
                    await response.aclose()
        except (TimeoutError, httpx.HTTPError, OSError, zlib.error, TooLarge) as error:
            if status >= 300:  # the status alone is enough to start a cooldown
                return Reply(status, b"")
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
