"""MCP over HTTP: the listener, what guards `/mcp` (deadline, origin, token, size and rate), and the download links."""

import asyncio
import hmac
import ipaddress
import json
import math
import socket
import sys
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any
from urllib.parse import urlsplit

import uvicorn
from mcp.server.lowlevel import Server
from mcp.server.transport_security import TransportSecuritySettings
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from uvicorn.protocols.http.h11_impl import H11Protocol

from hall_toolkit.core.errors import SettingsError, StoreError
from hall_toolkit.core.report_document import read_report
from hall_toolkit.core.results import dig
from hall_toolkit.display.html import CONTENT_POLICY, render_page
from hall_toolkit.display.report_page import to_html, to_svg
from hall_toolkit.runtime.settings import Settings
from hall_toolkit.runtime.store.jobs import LINK_LENGTH, JobStore
from hall_toolkit.server.job_tools import LINK_PATH

MAX_REQUEST_BYTES = 1024 * 1024
REQUEST_SECONDS = 10.0


def serve(start: Callable[[str], Server[Any]], settings: Settings, store: JobStore, host: str, port: int) -> None:
    """`start` is given the public URL, once there is a port to listen on."""
    if not (settings.mcp_token or _is_loopback(host)):
        raise SettingsError(f"{host} で公開するには HALL_MCP_TOKEN の設定が必要です。")
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise SettingsError(
            f"{host}:{port} で待ち受けられません（{error.strerror}）。--host と --port を確認してください。"
        ) from None
    address = _address_of(host, listener.getsockname()[1])
    app = start(settings.public_url or address).streamable_http_app(
        json_response=True,
        stateless_http=True,  # so that any server behind a balancer can take any request
        transport_security=TransportSecuritySettings(enable_dns_rebinding_protection=False),  # HttpGuard's job
        custom_starlette_routes=[Route(LINK_PATH + "{token:path}", partial(_download, store))],
    )
    print(f"MCP を {address}/mcp で提供しています。", file=sys.stderr, flush=True)
    guarded = HttpGuard(app, settings, address, checks_host=_is_loopback(host))
    # No access log: its lines would hold the download links.
    config = uvicorn.Config(
        guarded, http=PromptRequests, access_log=False, log_level="warning", ws="none", timeout_graceful_shutdown=3
    )
    uvicorn.Server(config).run([listener])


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
        local = [_address_of(*request.scope["server"])]  # which of the machine's addresses was reached
        if not all(_is_own(origin, self._own_urls + local) for origin in request.headers.getlist("origin")):
            return _refusal(403, "この Origin からは使えません。公開する URL は HALL_PUBLIC_URL に設定してください。")
        # Without a token, a proxy in front would open the server to everyone.
        host, own = request.headers.get("host", ""), self._own_urls if self._token else local
        if self._checks_host and not (_is_own(f"http://{host}", own) or _is_own(f"https://{host}", own)):
            return _refusal(421, "この Host では使えません。HALL_PUBLIC_URL と HALL_MCP_TOKEN を設定してください。")
        scheme, _, offered = request.headers.get("authorization", "").partition(" ")
        if self._token and not (
            hmac.compare_digest(offered.strip().encode(), self._token.encode()) and scheme.lower() == "bearer"
        ):
            return _refusal(
                401, "HALL_MCP_TOKEN の値を Bearer トークンとして送ってください。", {"www-authenticate": "Bearer"}
            )
        if request.method == "GET" and request.scope["path"].rstrip("/") == "/mcp":  # a stream would only sit idle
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


def _address_of(host: str, port: int) -> str:
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def _is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    return False


def _is_own(origin: str, own_urls: list[str]) -> bool:
    parsed = _origin(origin)
    return bool(parsed and (_is_loopback(parsed[1]) or parsed in map(_origin, own_urls)))


def _origin(url: str) -> tuple[str, str, int] | None:
    with suppress(ValueError, KeyError):
        parts = urlsplit(url)
        default_port = {"http": 80, "https": 443}[parts.scheme]
        if parts.hostname and "@" not in parts.netloc:
            return parts.scheme, parts.hostname, parts.port or default_port
    return None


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


_HEADERS = {
    "content-security-policy": f"{CONTENT_POLICY}; frame-ancestors 'none'",
    "cache-control": "no-store",
    "referrer-policy": "no-referrer",
    "x-content-type-options": "nosniff",
    "x-robots-tag": "noindex",
}
_EXPIRED = (
    "日報のリンクは1時間で切れます。リンクが途中で欠けていることもあります。"
    "日報を頼んだアシスタントに「さっきの日報のリンクを出し直して」と伝えてください。"
    "日報は7日間残っていて、出し直しに料金はかかりません。"
)


def _download(store: JobStore, request: Request) -> Response:
    """A finished report's page or chart, for whoever holds its link."""
    token = request.path_params["token"]
    try:
        found = store.follow_link(token) if len(token) == LINK_LENGTH else None
    except StoreError:
        return _message_page(503, "いまは日報を開けません", "少し待ってから、同じリンクを開き直してください。")
    if not found:
        return _message_page(404, "このリンクは使えません", _EXPIRED)
    job, kind = found
    if kind == "chart":
        return Response(to_svg(read_report(job.outcome)), 200, _HEADERS, "image/svg+xml")
    return Response(to_html(read_report(job.outcome)), 200, _HEADERS, "text/html")


def _message_page(status: int, title: str, message: str) -> Response:
    return Response(render_page("message.html", title=title, message=message), status, _HEADERS, "text/html")
