"""The one event loop on which all calls run.

Sync and async callers both hand their work to it, so each tool is written once, and connections outlive the
caller's own loop. A caller that is cancelled or interrupted cancels its work.
"""

import asyncio
import threading
from collections.abc import Callable, Coroutine, Hashable
from dataclasses import dataclass
from typing import Any, TypeVar

from hall_toolkit.runtime.per_process import PerProcess

T = TypeVar("T")


def _start() -> asyncio.AbstractEventLoop:
    loop = asyncio.SelectorEventLoop()  # whatever the host's policy: its clock must be time.monotonic
    threading.Thread(target=loop.run_forever, name="hall-toolkit-http", daemon=True).start()
    return loop


_loop = PerProcess(_start)


def run(work: Coroutine[Any, Any, T]) -> T:
    future = asyncio.run_coroutine_threadsafe(work, _loop.get())
    try:
        return future.result()
    finally:
        future.cancel()


async def arun(work: Coroutine[Any, Any, T]) -> T:
    return await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(work, _loop.get()))


@dataclass
class _Flight:
    task: asyncio.Task[Any]
    callers: int = 0


_flights: PerProcess[dict[Hashable, _Flight]] = PerProcess(dict)


async def share(key: Hashable, start: Callable[[], Coroutine[Any, Any, T]]) -> T:
    """Every caller gets the work's result or its failure. It is cancelled only when all of them have left."""
    flights = _flights.get()
    if key not in flights or flights[key].task.done():
        flights[key] = _Flight(asyncio.create_task(start()))
    flight = flights[key]
    flight.callers += 1
    try:
        result: T = await asyncio.shield(flight.task)
        return result
    finally:
        flight.callers -= 1
        if not flight.callers:
            flight.task.cancel()
            if flights.get(key) is flight:
                del flights[key]
