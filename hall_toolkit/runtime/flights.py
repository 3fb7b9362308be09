"""Identical requests that are in flight at once, shared between their callers."""

import threading
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from dataclasses import dataclass

from hall_toolkit.core.results import Result


@dataclass
class _Flight:
    request: Future[Result]
    waiters: int = 0


class Flights:
    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._flights: dict[str, _Flight] = {}

    def lead(self, key: str, request: Future[Result]) -> Future[Result]:
        with self._lock:
            flight = self._flights[key] = _Flight(request)
            request.add_done_callback(lambda _: self._remove(key, flight))
            return self._wait_on(key, flight)

    def join(self, key: str) -> Future[Result] | None:
        with self._lock:
            flight = self._flights.get(key)
            return self._wait_on(key, flight) if flight else None

    def _wait_on(self, key: str, flight: _Flight) -> Future[Result]:
        """Each caller gets a future of its own, so that the request ends only when all have cancelled."""
        own: Future[Result] = Future()
        flight.waiters += 1

        def deliver(request: Future[Result]) -> None:
            if not request.cancelled():
                with suppress(InvalidStateError):
                    own.set_result(request.result())

        def leave(_: object) -> None:
            with self._lock:
                flight.waiters -= 1
                if not flight.waiters:
                    self._remove(key, flight)
                    flight.request.cancel()

        own.add_done_callback(leave)
        flight.request.add_done_callback(deliver)
        return own

    def _remove(self, key: str, flight: _Flight) -> None:
        with self._lock:
            if self._flights.get(key) is flight:
                del self._flights[key]
