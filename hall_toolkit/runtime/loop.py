"""The one event loop on which all requests run.

Sync and async callers both hand their requests to it, so each tool is written once, and connections outlive the
caller's own loop.
"""

import asyncio
import threading
from collections.abc import Coroutine
from concurrent.futures import Future
from typing import Any, TypeVar

from hall_toolkit.runtime.per_process import PerProcess

T = TypeVar("T")


def _start() -> asyncio.AbstractEventLoop:
    loop = asyncio.SelectorEventLoop()  # whatever the host's policy: its clock must be time.monotonic
    threading.Thread(target=loop.run_forever, name="hall-toolkit-http", daemon=True).start()
    return loop


_loop = PerProcess(_start)


def submit(work: Coroutine[Any, Any, T]) -> Future[T]:
    """Cancelling the future cancels the work."""
    return asyncio.run_coroutine_threadsafe(work, _loop.get())
