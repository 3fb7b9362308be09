"""The simulated services behind one door: in process for `HallToolkit.demo`, or on loopback for real clients."""

import asyncio
import json
import re
import threading
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import date
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import get_args

import httpx

from hall_toolkit.testing.gemini_api import answer_gemini, candidate, gemini_error
from hall_toolkit.testing.grok_api import answer_grok, refusal
from hall_toolkit.testing.invented_days import InventedTimeline
from hall_toolkit.testing.simulated_posts import HALLS, PNG, Body, SimulatedPost, Timeline, png_of
from hall_toolkit.testing.truth import DayKind, DayTruth
from hall_toolkit.testing.x_api import XBill, answer_x, problem

STALL = 0  # in place of a status: never answer
# The failures that can be had on demand, each in its service's own shape.
FAILURES: dict[str, dict[str, tuple[int, Body]]] = {
    "x": {
        "bad_key": (401, {"title": "Unauthorized", "type": "about:blank"}),
        "credits": (402, problem("credits-depleted", "No credits are left.")),
        "spend_cap": (403, problem("spend-cap-reached", "The spend cap was reached.")),
        "rate_limit": (429, {"title": "Too Many Requests", "type": "about:blank"}),
        "monthly_cap": (429, problem("usage-capped", "The monthly cap was reached.")),
        "outage": (503, {"title": "Service Unavailable", "type": "about:blank"}),
        "timeout": (STALL, {}),
    },
    "grok": {
        "bad_key": (400, refusal("The API key is not correct.")),
        "credits": (403, refusal("The team has no credits left.", "permission-denied")),
        "spend_cap": (429, refusal("The team is over its spending limit.", "resource-exhausted")),
        "rate_limit": (429, refusal("Too many requests this minute.", "resource-exhausted")),
        "outage": (200, refusal("No first token arrived.", "unavailable")),
        "empty": (200, {"status": "completed", "output": [], "usage": {"cost_in_usd_ticks": 10**8}}),
        "timeout": (STALL, {}),
    },
    "gemini": {
        "bad_key": (400, gemini_error(400, "API key not valid.")),
        "credits": (429, gemini_error(429, "Your prepayment credits are depleted.")),
        "rate_limit": (429, gemini_error(429, "The quota is used up.")),
        "outage": (503, gemini_error(503, "The model is overloaded.")),
        "empty": (200, candidate([])),
        "blocked": (200, candidate([], "SAFETY")),
        "malformed": (200, candidate([], "MALFORMED_FUNCTION_CALL")),
        "timeout": (STALL, {}),
    },
}


class SimulatedServices(httpx.AsyncBaseTransport):
    """X, Grok and Gemini over one set of posts: yours, or a month of invented ones that ends now.

    `halls` maps slugs to names. `every_day` makes all the invented days of one kind. `requests` holds the latest 1,000
    requests.
    """

    def __init__(
        self,
        posts: Iterable[SimulatedPost] | None = None,
        *,
        halls: Mapping[str, str] = HALLS,
        every_day: DayKind | None = None,
    ) -> None:
        if every_day not in (None, *get_args(DayKind)):
            raise ValueError(f"every_day must be one of {get_args(DayKind)}, not {every_day!r}.")
        self._halls = dict(halls)
        self.timeline = InventedTimeline(self._halls, every_day) if posts is None else Timeline(posts)
        self._bill = XBill()
        self._failures: dict[str, deque[str]] = {service: deque() for service in FAILURES}
        self.requests: deque[httpx.Request] = deque(maxlen=1000)

    @property
    def x_bill_usd(self) -> float:
        """What X would have charged so far."""
        return self._bill.usd

    def truth(self, hall: str, day: date) -> DayTruth:
        """What really happened at a hall on an invented day."""
        if not isinstance(self.timeline, InventedTimeline):
            raise ValueError("These services hold your own posts, so they know no truth.")
        if hall not in self._halls:
            raise ValueError(f"No hall {hall!r}. Choose from {list(self._halls)}.")
        return self.timeline.truth(hall, day)

    def fail(self, service: str, failure: str, times: int = 1) -> None:
        """Makes the next requests to "x", "grok" or "gemini" fail, as in `fail("x", "rate_limit")`."""
        if failure not in FAILURES.get(service, {}):
            known = {name: list(failures) for name, failures in FAILURES.items()}
            raise ValueError(f"No failure {failure!r} for {service!r}. Choose from {known}.")
        self._failures[service].extend([failure] * times)

    def take_failure(self, service: str) -> tuple[int, Body] | None:
        """The status and body of the failure that is due next, which is then used up."""
        with suppress(IndexError):
            return FAILURES[service][self._failures[service].popleft()]
        return None

    @contextmanager
    def serve(self) -> Iterator[str]:
        """Serves all three on loopback, and gives the base URL."""
        services, stopped = self, threading.Event()

        class Handler(BaseHTTPRequestHandler):
            protocol_version = "HTTP/1.1"
            disable_nagle_algorithm = True

            def do_GET(self) -> None:
                content = self.rfile.read(int(self.headers.get("content-length", 0)))
                request = httpx.Request(self.command, url + self.path, headers=self.headers.items(), content=content)
                status, body = services._answer(request)
                if status == STALL:
                    stopped.wait()
                    return
                self.send_response_only(status)
                self.send_header("content-type", content_type(body))
                self.send_header("content-length", str(len(body)))
                self.end_headers()
                self.wfile.write(body)

            do_POST = do_GET

            def handle(self) -> None:
                with suppress(ConnectionError):  # a client that timed out has gone
                    super().handle()

        class Server(ThreadingHTTPServer):
            request_queue_size = 256

        with Server(("127.0.0.1", 0), Handler) as server:
            url = f"http://127.0.0.1:{server.server_port}"
            threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
            try:
                yield url
            finally:
                stopped.set()
                server.shutdown()

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        status, body = self._answer(request)
        if status == STALL:
            await asyncio.Event().wait()
        return httpx.Response(status, headers={"content-type": content_type(body)}, stream=httpx.ByteStream(body))

    def _answer(self, request: httpx.Request) -> tuple[int, bytes]:
        self.requests.append(request)
        if request.url.path.startswith("/media/"):
            return self._photo(request.url.path)
        status, body = self._route(request)
        return status, json.dumps(body, ensure_ascii=False).encode()

    def _photo(self, path: str) -> tuple[int, bytes]:
        named = re.fullmatch(r"/media/([0-9]{1,19})(?:\.png)?", path)
        post = self.timeline.find(named[1]) if named else None
        if not post or not post.has_media:
            return 404, b""
        return 200, png_of(post.image_text or post.image_alt or "")

    def _route(self, request: httpx.Request) -> tuple[int, Body]:
        path = request.url.path
        service = "gemini" if path.startswith("/v1beta/") else "grok" if path.startswith("/v1/") else "x"
        if not request.headers.get("x-goog-api-key" if service == "gemini" else "authorization"):
            return FAILURES[service]["bad_key"]
        if failure := self.take_failure(service):
            return failure
        body = json.loads(request.content) if request.content else {}
        if service == "gemini":
            return answer_gemini(body, self.timeline)
        if service == "grok":
            return answer_grok(path, body, self.timeline, self._halls.values())
        status, reply = answer_x(path, request.url.params, self.timeline)
        self._bill.charge(reply, path)
        return status, reply


def content_type(body: bytes) -> str:
    return "image/png" if body.startswith(PNG) else "application/json"
