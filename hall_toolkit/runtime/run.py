"""A run: the calls that share one allowance of X and Grok calls, and one selection of halls."""

import os
import threading
from collections import OrderedDict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple, Self

from hall_toolkit.core import errors
from hall_toolkit.core.errors import Service
from hall_toolkit.core.prices import Usage
from hall_toolkit.runtime.per_process import PerProcess

_lock = threading.Lock()  # one for all runs, because a call takes its place in several at once
_active: ContextVar[tuple["Run", ...]] = ContextVar("hall_toolkit_runs", default=())
if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_lock.acquire, after_in_parent=_lock.release, after_in_child=_lock.release)


class Run:
    """What a run has used so far: `x_calls`, `grok_calls` and `cost_usd`."""

    __slots__ = ("_limits", "_selection", "results", "usage")

    def __init__(
        self,
        selected_halls: str | Iterable[str] | None = None,
        x_limit: int | None = None,
        grok_limit: int | None = None,
        used: Usage | None = None,
        *,
        keeps_results: bool = False,
    ) -> None:
        self._selection = selected_halls if isinstance(selected_halls, str) else tuple(selected_halls or ())
        self._limits: dict[Service, int | None] = {"x": x_limit, "grok": grok_limit}
        self.usage = used or Usage()
        # (tool, what it returned), for an agent's evidence. Other runs may last, so they keep nothing.
        self.results: list[tuple[str, str]] | None = [] if keeps_results else None

    @property
    def x_calls(self) -> int:
        return self.usage.x_calls

    @property
    def grok_calls(self) -> int:
        return self.usage.grok_calls

    @property
    def cost_usd(self) -> float:
        return self.usage.cost_usd

    def __repr__(self) -> str:
        return f"Run(x_calls={self.x_calls}, grok_calls={self.grok_calls}, cost_usd={self.cost_usd})"

    def _limit(self, service: Service, default: int) -> int:
        limit = self._limits[service]
        return default if limit is None else limit


class ActiveRuns:
    """Every run that governs one call: the scopes that it is inside, then any given here."""

    def __init__(self, *runs: Run) -> None:
        self._runs = tuple(dict.fromkeys((*_active.get(), *runs))) or (Run(),)

    @property
    def selections(self) -> list[Sequence[str]]:
        return [run._selection for run in self._runs if run._selection]

    def left(self, service: Service, default_limit: int) -> int:
        return max(0, min(run._limit(service, default_limit) - run.usage.calls(service) for run in self._runs))

    def take(self, service: Service, default_limit: int) -> None:
        with _lock:
            for run in self._runs:
                if run.usage.calls(service) >= (limit := run._limit(service, default_limit)):
                    raise errors.call_limit(service, limit)
            for run in self._runs:
                run.usage += Usage.of_calls(service, 1)

    def give_back(self, service: Service) -> None:
        self.charge(Usage.of_calls(service, -1))

    def charge(self, usage: Usage) -> None:
        with _lock:
            for run in self._runs:
                run.usage += usage

    def record(self, tool: str, result: str) -> None:
        for run in self._runs:
            if run.results is not None:
                run.results.append((tool, result))


@contextmanager
def inside(*runs: Run) -> Iterator[None]:
    token = _active.set((*_active.get(), *runs))
    try:
        yield
    finally:
        _active.reset(token)


@contextmanager
def run_scope(
    selected_halls: str | Iterable[str] | None = None, *, x_limit: int | None = None, grok_limit: int | None = None
) -> Iterator[Run]:
    """Gives every call inside the block one budget, and keeps those calls to `selected_halls`.

    A limit that is left out is the calling toolkit's. Agent turns and scopes inside the block draw on it too.
    """
    for name, limit in (("x_limit", x_limit), ("grok_limit", grok_limit)):
        if limit is not None and (type(limit) is not int or limit < 0):
            raise ValueError(f"{name} は 0 以上の整数で指定してください。")
    run = Run(selected_halls, x_limit, grok_limit)
    with inside(run):
        yield run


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
