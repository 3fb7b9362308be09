"""A process's one connection to a store: opening it, taking turns on it, and never waiting past a deadline."""

import logging
import threading
import time
import weakref
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from typing import TypeVar

from hall_toolkit.runtime.flights import Flights
from hall_toolkit.runtime.store.drivers import Driver, PostgreSQL, Row, SQLite, StoreError, Values
from hall_toolkit.runtime.store.migration import migrate, read_version
from hall_toolkit.runtime.store.schema import EXPIRING_TABLES

T = TypeVar("T")
LOCK_WAIT_SECONDS = 5.0
_SWEEP_EVERY_SECONDS = 60
logger = logging.getLogger(__name__)


def too_slow() -> StoreError:
    return StoreError("保存先が時間内に応答しません", is_passing=True)


class Database:
    """Every write is one atomic statement, so no transaction is ever left open between calls."""

    def __init__(self, driver: Driver) -> None:
        self.driver = driver
        self._deadline = 0.0
        self._swept_at = 0.0
        self.admitted_at = 0.0  # when a call last got through, which tells a long queue from a stuck store
        self._start_afresh()
        self._closer = weakref.finalize(self, driver.close)
        self._closer.atexit = False  # a daemon thread may still be using it

    def _start_afresh(self) -> None:
        self.flights = Flights()
        self._lock = threading.RLock()
        self._worker = ThreadPoolExecutor(1, thread_name_prefix="hall-toolkit-store")
        self._unwritten: deque[tuple[str, Values]] = deque()

    def submit(self, work: Callable[[], T]) -> Future[T]:
        """Runs blocking work off the caller's thread or event loop."""
        return self._worker.submit(work)

    def start(self, work: Callable[[], T]) -> Future[T]:
        """As `submit`, for a caller that may block. SQLite keeps its own deadline, so it needs no thread hop.

        A busy connection is left to the worker: hundreds of threads passing the lock around starve each other.
        """
        if not (isinstance(self.driver, SQLite) and self._lock.acquire(blocking=False)):
            return self.submit(work)
        done: Future[T] = Future()
        try:
            done.set_result(work())
        finally:
            self._lock.release()
        return done

    def session(self, work: Callable[[], T], deadline: float | None = None) -> T:
        """Runs `work`, which may call `execute`, with the connection to itself."""
        with self._turn(deadline):
            self._prepare()
            return work()

    @contextmanager
    def _turn(self, deadline: float | None) -> Iterator[None]:
        deadline = deadline or time.monotonic() + LOCK_WAIT_SECONDS
        if not self._lock.acquire(timeout=max(0, deadline - time.monotonic())):
            raise too_slow()
        try:
            self._deadline = min(deadline, time.monotonic() + LOCK_WAIT_SECONDS)
            yield
        except StoreError:
            if not self._is_in_memory():
                self.driver.close()  # so that the next call sees a repaired file or a restarted server
            raise
        finally:
            self._lock.release()

    def query(self, sql: str, **values: object) -> list[Row]:
        """One statement in a session of its own."""
        return self.session(lambda: self.execute(sql, **values))

    def execute(self, sql: str, **values: object) -> list[Row]:
        self._write_deferred()
        return self._run(sql, values)

    def defer(self, sql: str, **values: object) -> None:
        """Queues a write without blocking. It goes before the next statement, and waits out a store that is down."""
        self._unwritten.append((sql, values))

    def flush(self, deadline: float | None = None) -> None:
        try:
            if self._unwritten:
                with self._turn(deadline):
                    if self._unwritten:  # else whoever had the connection has written it
                        self._prepare()
                        self._write_deferred()
        except StoreError as error:
            logger.warning("A finished call will be recorded once the store is back: %s", error)

    def flush_later(self) -> None:
        with suppress(RuntimeError):  # the interpreter is shutting down
            self.submit(self.flush)

    def _write_deferred(self) -> None:
        while self._unwritten:
            try:
                self._run(*self._unwritten[0])
            except StoreError as error:
                if error.may_have_run:  # releasing a reservation twice would raise the budget
                    self._unwritten.popleft()
                raise
            self._unwritten.popleft()

    def _run(self, sql: str, values: Values | None = None) -> list[Row]:
        return self.driver.execute(sql, values or {}, self._deadline)

    def _is_in_memory(self) -> bool:
        return isinstance(self.driver, SQLite) and self.driver.path is None

    def _prepare(self) -> None:
        if not self.driver.is_open():
            self.driver.close()
            self.driver.open()
            try:
                migrate(self.driver, self._deadline)
            except BaseException:
                self.driver.close()
                raise
        read_version(self.driver, self._deadline)  # every time: a newer release may upgrade the store meanwhile
        if abs((now := time.time()) - self._swept_at) >= _SWEEP_EVERY_SECONDS:
            for table in EXPIRING_TABLES:
                self._run(f"DELETE FROM {table} WHERE expires_at <= :now", {"now": now})
            self._swept_at = now

    def before_fork(self) -> None:
        # SQLite forbids carrying an open file into a child: the child would believe it holds the parent's locks.
        if isinstance(self.driver, SQLite):
            self._lock.acquire()
            if not self._is_in_memory():
                self.driver.close()

    def after_fork(self, *, in_child: bool) -> None:
        if in_child:
            self._start_afresh()
        if isinstance(self.driver, SQLite) and not in_child:
            self._lock.release()
        if isinstance(self.driver, PostgreSQL) and in_child:
            self._closer.detach()  # closing the inherited connection would end the parent's session
            self.driver = PostgreSQL(self.driver.url)
