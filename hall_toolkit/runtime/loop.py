"""The one event loop on which all calls run.

Sync and async callers both hand their work to it, so each tool is written once, and connections outlive the
caller's own loop. A caller that is cancelled or interrupted cancels its work.
"""

import asyncio
import threading
from collections.abc import Coroutine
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
