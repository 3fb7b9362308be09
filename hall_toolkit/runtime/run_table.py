"""Runs that have no object to live in between calls, found again by key. Bounded: the least recent are forgotten."""

import threading
from collections import OrderedDict
from collections.abc import Hashable, Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple, Self

from hall_toolkit.runtime.per_process import PerProcess
from hall_toolkit.runtime.run import Run

MAX_KEYS = 10_000


class Entry(NamedTuple):
    run: Run
    step: int


class RunTable:
    def __init__(self) -> None:
        self._lock = PerProcess(threading.Lock)
        self._entries: OrderedDict[Hashable, Entry] = OrderedDict()

    @contextmanager
    def locked(self) -> Iterator[Self]:
        with self._lock.get():
            yield self

    def get(self, key: Hashable) -> Entry | None:
        return self._entries.get(key)

    def pop(self, key: Hashable) -> None:
        self._entries.pop(key, None)

    def put(self, keys: Iterable[Hashable], run: Run, step: int = 0) -> None:
        entry = Entry(run, step)
        for key in keys:
            self._entries[key] = entry
            self._entries.move_to_end(key)
        while len(self._entries) > MAX_KEYS:
            self._entries.popitem(last=False)
