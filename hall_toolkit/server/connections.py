"""Drops connections that are slow to send a request, or idle, before they use up the server's descriptors."""

import asyncio

from uvicorn.protocols.http.h11_impl import H11Protocol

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
