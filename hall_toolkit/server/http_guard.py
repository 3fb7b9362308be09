"""What stands in front of `/mcp`: the connection's deadline, the origin, the token, and the limits of size and rate."""

import asyncio
import hmac
import ipaddress
import json
import math
import time
from collections import deque
from contextlib import suppress
from urllib.parse import urlsplit

from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from uvicorn.protocols.http.h11_impl import H11Protocol

from hall_toolkit.core.results import dig
from hall_toolkit.runtime.settings import Settings
from hall_toolkit.server.job_tools import LINK_PATH

MAX_REQUEST_BYTES = 1024 * 1024


class CallRate:
    """A sliding minute, for this process."""

    def __init__(self, per_minute: int) -> None:
        self._per_minute = per_minute
        self._times: deque[float] = deque()

    def admit(self, calls: int, now: float) -> int:
        """0 if the calls are let in, else the seconds to wait."""
        while self._times and self._times[0] <= now - 60:
            self._times.popleft()
        if len(self._times) + calls > self._per_minute:
            return math.ceil(self._times[0] + 60 - now) if self._times else 60
        self._times.extend([now] * calls)
        return 0


class HttpGuard:
    def __init__(self, app: ASGIApp, settings: Settings, address: str, *, checks_host: bool) -> None:
        self._app = app
        self._token = settings.mcp_token.get_secret_value() if settings.mcp_token else None
        self._rate = CallRate(settings.mcp_calls_per_minute)
        self._own_urls = [address, *filter(None, [settings.public_url])]
        self._checks_host = checks_host

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["path"].startswith(LINK_PATH):  # a link is its own credential
            await self._app(scope, receive, send)
            return
        try:
            checked = await self._check(Request(scope, receive))
        except ClientDisconnect:
            return
        if isinstance(checked, Response):
            await checked(scope, receive, send)
            return
        unread: list[Message] = [{"type": "http.request", "body": checked}]

        async def replay() -> Message:
            return unread.pop() if unread else await receive()

        await self._app(scope, replay, send)

    async def _check(self, request: Request) -> bytes | Response:
        """The request's body, or the refusal."""
        local = [address_of(*request.scope["server"])]  # which of the machine's addresses was reached
        if not all(is_own_origin(each, self._own_urls + local) for each in request.headers.getlist("origin")):
            return _refusal(403, "この Origin からは使えません。公開する URL は HALL_PUBLIC_URL に設定してください。")
        # Without a token, a proxy in front would open the server to everyone.
        hosts = self._own_urls if self._token else local
        if self._checks_host and not is_own_host(request.headers.get("host", ""), hosts):
            return _refusal(421, "この Host では使えません。HALL_PUBLIC_URL と HALL_MCP_TOKEN を設定してください。")
        scheme, _, offered = request.headers.get("authorization", "").partition(" ")
        if self._token and not (
            hmac.compare_digest(offered.strip().encode(), self._token.encode()) and scheme.lower() == "bearer"
        ):
            return _refusal(
                401, "HALL_MCP_TOKEN の値を Bearer トークンとして送ってください。", {"www-authenticate": "Bearer"}
            )
        if (
            request.method == "GET" and request.scope["path"].rstrip("/") == "/mcp"
        ):  # an event stream would only sit idle
            return _refusal(405, "リクエストは POST で送ってください。", {"allow": "POST"})
        too_large = _refusal(413, "リクエストが上限の 1 MiB を超えています。")
        if int(request.headers.get("content-length", 0)) > MAX_REQUEST_BYTES:
            return too_large
        body = bytearray()
        async for chunk in request.stream():
            body += chunk
            if len(body) > MAX_REQUEST_BYTES:
                return too_large
        try:
            parsed = json.loads(body or "null")
        except (ValueError, RecursionError):  # refused here, or a laxer parser behind could run a call uncounted
            return _refusal(400, "リクエストを JSON として読めません。")
        calls = sum(dig(each, "method") == "tools/call" for each in (parsed if isinstance(parsed, list) else [parsed]))
        if wait := self._rate.admit(calls, time.monotonic()):
            return _refusal(429, f"呼び出しが多すぎます。{wait}秒後に試してください。", {"retry-after": str(wait)})
        return bytes(body)


def _refusal(status: int, message: str, headers: dict[str, str] | None = None) -> Response:
    return JSONResponse({"error": message}, status, headers)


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


REQUEST_SECONDS = 10.0


class PromptRequests(H11Protocol):
    """uvicorn times only the silence after a response, and a single byte ends that."""

    _timer: asyncio.TimerHandle | None = None

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._expect_request()

    def on_response_complete(self) -> None:
        super().on_response_complete()
        self._expect_request()

    def _expect_request(self) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = self.loop.call_later(REQUEST_SECONDS, self._drop_if_idle, self.transport.get_write_buffer_size())

    def _drop_if_idle(self, unsent_before: int) -> None:
        if 0 < self.transport.get_write_buffer_size() < unsent_before:  # a long page on a slow line
            self._expect_request()
        elif not self.cycle or self.cycle.more_body or self.cycle.response_complete:
            self.transport.abort()
