"""Carries the SDK's requests, and notes on the bill whether Google may have served one."""

from contextvars import ContextVar
from functools import partial

import httpx

from hall_toolkit.runtime.budget import Bill
from hall_toolkit.runtime.http import HEADERS, MAX_REPLY_BYTES, note_when_written, read_body

present_bill: ContextVar[Bill] = ContextVar("hall_toolkit_gemini_bill")


class MeteredTransport(httpx.AsyncHTTPTransport):
    """Giving the SDK a transport also keeps it off aiohttp, which it would prefer, and which follows redirects."""

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        bill = present_bill.get()
        was_known = bill.is_known  # the interactions route polls after it has been served
        request.extensions["trace"] = partial(note_when_written, bill)
        request.headers["accept-encoding"] = HEADERS["accept-encoding"]
        response = await super().handle_async_request(request)
        try:
            bill.is_known = was_known and not response.is_success
            body = await read_body(response, MAX_REPLY_BYTES)
        finally:
            await response.aclose()
        kind = {"content-type": response.headers.get("content-type", "")}
        return httpx.Response(response.status_code, headers=kind, content=body)

    def close(self) -> None:
        """The SDK gives this transport to its sync client too, which we never use."""
