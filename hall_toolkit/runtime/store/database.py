"""A process's one connection to each store, and the one thread that uses it."""

import asyncio
import logging
import os
import threading
import time
import weakref
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent import futures
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from hall_toolkit.core.errors import StoreError
from hall_toolkit.runtime.store import drivers
from hall_toolkit.runtime.store.drivers import Driver, PostgreSQL, Row, SQLite, Values
from hall_toolkit.runtime.store.schema import EXPIRING_TABLES, migrate, read_version

T = TypeVar("T")
_ANY_EXPIRED = " UNION ALL ".join(f"SELECT 1 FROM {table} WHERE expires_at <= :now" for table in EXPIRING_TABLES)
_SWEEP_EVERY_SECONDS = 0.25
_SCRUB_EVERY_SECONDS = 30  # for what another process deleted, and could not scrub
_GRACE_SECONDS = 0.5  # lets the store give its own, more exact, reason for being late
_RECORDING_SECONDS = 2.0
_ROWS_AT_ONCE = 1000
logger = logging.getLogger(__name__)


class Database:
    """A write is one atomic statement or one `transaction`, so none is ever left open between calls."""

    def __init__(self, driver: Driver) -> None:
        self.driver = driver
        self._swept_at = self._scrubbed_at = 0.0
        self._start_afresh()
        self._closer = weakref.finalize(self, driver.close)
        self._closer.atexit = False  # a daemon thread may still be using it

    def _start_afresh(self) -> None:
        self._worker = ThreadPoolExecutor(1, thread_name_prefix="hall-toolkit-store")
        self._in_use = threading.Lock()
        self._busy: tuple[int, float] | None = None  # the worker's thread, and when it took up its present work
        self._is_in_transaction = False
        self._last_outage = (0.0, "")
        self._unwritten: deque[tuple[str, Values]] = deque()
        self._writing: Future[None] | None = None

    async def run(self, work: Callable[[], T]) -> T:
        """Runs `work`, which may call `execute`, on the store's thread. Raises StoreError."""
        return await self.result_of(self.submit(work))

    def session(self, work: Callable[[], T]) -> T:
        """As `run`, for a caller that may block."""
        if (busy := self._busy) and busy[0] == threading.get_ident():
            return work()
        queued = self.submit(work)
        try:
            for seconds in self._patience(queued):
                futures.wait([queued], seconds)
            return queued.result()
        finally:
            queued.cancel()

    def query(self, sql: str, **values: object) -> list[Row]:
        """One statement in a session of its own."""
        return self.session(lambda: self.execute(sql, **values))

    def execute(self, sql: str, **values: object) -> list[Row]:
        self._before_a_statement()
        return self.driver.execute(sql, values)

    def execute_many(self, sql: str, rows: Sequence[Values]) -> None:
        for first in range(0, len(rows), _ROWS_AT_ONCE):
            self._before_a_statement()
            self.driver.execute_many(sql, rows[first : first + _ROWS_AT_ONCE])

    def transaction(self, work: Callable[[], T]) -> T:
        """As `session`, but all that `work` writes is kept, or none of it."""

        def all_or_none() -> T:
            self.execute(self.driver.begin)
            self._is_in_transaction = True
            try:
                result = work()
                self.execute("COMMIT")
            except BaseException:
                with suppress(StoreError):  # then the connection has gone, and the transaction with it
                    self.execute("ROLLBACK")
                raise
            finally:
                self._is_in_transaction = False
            return result

        return self.session(all_or_none)

    def _before_a_statement(self) -> None:
        if self._is_in_transaction:  # a deferred write would be undone with it, so it waits
            self._busy = (threading.get_ident(), time.monotonic())  # long work that moves is no hung store
        else:
            self._write_deferred()

    def submit(self, work: Callable[[], T]) -> Future[T]:
        return self._worker.submit(self._work_on, work, time.monotonic())

    async def result_of(self, queued: Future[T]) -> T:
        awaited = asyncio.wrap_future(queued)
        try:
            for seconds in self._patience(queued):
                await asyncio.wait([awaited], timeout=seconds)
            return await awaited
        finally:
            queued.cancel()
            awaited.cancel()

    def defer(self, sql: str, **values: object) -> None:
        """Queues a write without waiting. It goes before the next statement, and waits out a store that is down."""
        self._unwritten.append((sql, values))
        with suppress(RuntimeError):  # the interpreter is shutting down
            self._writing = self.submit(self._write_deferred)

    async def recorded(self) -> None:
        """Waits a little for the deferred writes, so that other processes see them once the call has returned."""
        if (writing := self._writing) and not writing.done():
            awaited = asyncio.wrap_future(writing)
            awaited.add_done_callback(asyncio.Future.exception)  # `_work_on` has logged it
            await asyncio.wait([awaited], timeout=_RECORDING_SECONDS)

    def flush(self) -> None:
        if self._unwritten:
            with suppress(StoreError):
                self.session(self._write_deferred)

    def scrub(self) -> None:
        """Takes what has been deleted out of the files now, and not when the store is next used."""
        self.session(self._scrub)

    def _patience(self, queued: Future[T]) -> Iterator[float]:
        """A queue that keeps moving is waited for. One piece of work that outlasts the lock wait is a hung store."""
        while not queued.done():
            taken = time.monotonic() - busy[1] if (busy := self._busy) else 0
            if (left := drivers.LOCK_WAIT_SECONDS + _GRACE_SECONDS - taken) <= 0:
                raise StoreError("保存先が時間内に応答しません", is_passing=True)
            yield left

    def _work_on(self, work: Callable[[], T], queued_at: float) -> T:
        ended_at, cause = self._last_outage
        if queued_at < ended_at:  # it has waited through that failure already, and waits must not add up
            raise StoreError(cause, is_passing=True)
        with self._in_use:
            self._busy = (threading.get_ident(), time.monotonic())
            try:
                self._prepare()
                return work()
            except StoreError as error:
                if self._unwritten:
                    logger.warning("A finished call will be recorded once the store is back: %s", error)
                if error.retryable:
                    self._last_outage = (time.monotonic(), str(error))
                self._close()  # so that the next call sees a repaired file or a restarted server
                raise
            finally:
                self._busy = None

    def _write_deferred(self) -> None:
        while self._unwritten:
            try:
                self.driver.execute(*self._unwritten[0])
            except StoreError as error:
                if error.may_have_run:  # releasing a reservation twice would raise the budget
                    self._unwritten.popleft()
                raise
            self._unwritten.popleft()

    def _prepare(self) -> None:
        if not self.driver.is_open():
            self.driver.close()
            self.driver.open()
            try:
                migrate(self.driver)
            except BaseException:
                self.driver.close()
                raise
        read_version(self.driver)  # every time: a newer release may upgrade the store meanwhile
        if abs((now := time.time()) - self._swept_at) >= _SWEEP_EVERY_SECONDS:
            self._sweep(now)

    def _sweep(self, now: float) -> None:
        if self.execute(f"{_ANY_EXPIRED} LIMIT 1", now=now):  # asking takes no lock; deleting does
            for table in EXPIRING_TABLES:
                self.execute(f"DELETE FROM {table} WHERE expires_at <= :now", now=now)
            self._scrubbed_at = 0.0
        if abs(now - self._scrubbed_at) >= _SCRUB_EVERY_SECONDS:
            self._scrub()
        self._swept_at = now

    def _scrub(self) -> None:
        self._scrubbed_at = time.time() if self.driver.scrub() else 0.0  # if another process is in the way, next time

    def _close(self) -> None:
        if not (isinstance(self.driver, SQLite) and self.driver.path is None):  # memory would be lost
            self.driver.close()

    def before_fork(self) -> None:
        # SQLite forbids carrying an open file into a child: the child would believe it holds the parent's locks.
        if isinstance(self.driver, SQLite):
            self._in_use.acquire()
            self._close()

    def after_fork(self, *, in_child: bool) -> None:
        if in_child:
            self._start_afresh()
        if isinstance(self.driver, SQLite) and not in_child:
            self._in_use.release()
        if isinstance(self.driver, PostgreSQL) and in_child:
            self._closer.detach()  # closing the inherited connection would end the parent's session
            self.driver = PostgreSQL(self.driver.url)


_open: weakref.WeakValueDictionary[object, Database] = weakref.WeakValueDictionary()
_lock = threading.Lock()
_forking: list[Database] = []


def open_database(url: str | None) -> Database:
    """Toolkits on one store share a Database; each in memory has its own. Nothing is opened until first use."""
    driver = PostgreSQL(url) if url and not url.startswith("sqlite") else SQLite(_sqlite_path(url))
    key = driver.url if isinstance(driver, PostgreSQL) else driver.path or object()
    with _lock:
        if (database := _open.get(key)) is None:
            database = _open[key] = Database(driver)
        return database


def _sqlite_path(url: str | None) -> Path | None:
    if url:
        return None if url == "sqlite://" else Path(url.removeprefix("sqlite:///")).expanduser().absolute()
    from platformdirs import user_state_path

    return user_state_path("hall-toolkit", appauthor=False) / "state.db"


def _before_fork() -> None:
    _lock.acquire()
    _forking[:] = _open.values()
    for database in _forking:
        database.before_fork()


def _after_fork(*, in_child: bool) -> None:
    while _forking:
        _forking.pop().after_fork(in_child=in_child)
    _lock.release()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_before_fork,
        after_in_parent=lambda: _after_fork(in_child=False),
        after_in_child=lambda: _after_fork(in_child=True),
    )
