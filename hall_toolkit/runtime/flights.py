"""Identical work that is under way at once on the background loop, shared between its callers."""

import asyncio
from collections.abc import Callable, Coroutine, Hashable
from dataclasses import dataclass
from typing import Any, TypeVar

from hall_toolkit.runtime.per_process import PerProcess

T = TypeVar("T")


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
