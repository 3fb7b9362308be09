"""A process's one connection to a store: opening it, taking turns on it, and never waiting past a deadline."""

import logging
import os
import threading
import time
import weakref
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from hall_toolkit.runtime.flights import Flights
from hall_toolkit.runtime.store.drivers import Driver, PostgreSQL, Row, SQLite, StoreError, Values
from hall_toolkit.runtime.store.schema import EXPIRING_TABLES, FORMAT_VERSION, MIGRATIONS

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
        self._start_afresh()
        self._closer = weakref.finalize(self, driver.close)
        self._closer.atexit = False  # a daemon thread may still be using it
        _all.add(self)

    def _start_afresh(self) -> None:
        self.flights = Flights()
        self._lock = threading.RLock()
        self._worker = ThreadPoolExecutor(1, thread_name_prefix="hall-toolkit-store")
        self._unwritten: deque[tuple[str, Values]] = deque()

    def submit(self, work: Callable[[], T]) -> Future[T]:
        """Runs blocking work off the caller's thread or event loop."""
        return self._worker.submit(work)

    def start(self, work: Callable[[], T]) -> Future[T]:
        """As `submit`, for a caller that may block. SQLite keeps its own deadline, so it needs no thread hop."""
        if not isinstance(self.driver, SQLite):
            return self.submit(work)
        done: Future[T] = Future()
        done.set_result(work())
        return done

    def session(self, work: Callable[[], T], deadline: float | None = None) -> T:
        """Runs `work`, which may call `execute`, with the connection to itself."""
        deadline = deadline or time.monotonic() + LOCK_WAIT_SECONDS
        if not self._lock.acquire(timeout=max(0, deadline - time.monotonic())):
            raise too_slow()
        try:
            self._deadline = min(deadline, time.monotonic() + LOCK_WAIT_SECONDS)
            self._prepare()
            return work()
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
                self.session(self._write_deferred, deadline)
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
                self._migrate()
            except BaseException:
                self.driver.close()
                raise
        self._version()  # every time, since a newer release may upgrade the store while this one runs
        if abs((now := time.time()) - self._swept_at) >= _SWEEP_EVERY_SECONDS:
            for table in EXPIRING_TABLES:
                self._run(f"DELETE FROM {table} WHERE expires_at <= :now", {"now": now})
            self._swept_at = now

    def _version(self) -> int:
        rows = self._run("SELECT version FROM hall_format")
        version = rows[0][0] if rows else None
        if not isinstance(version, int):
            raise StoreError(f"{self.driver.location} の形式の版を読めません")
        if version > FORMAT_VERSION:
            raise StoreError(f"新しい形式（版 {version}）で保存されています。hall-toolkit を更新してください")
        return version

    def _migrate(self) -> None:
        version = self._version() if self._run(self.driver.find_format_table) else 0
        if isinstance(self.driver, SQLite):
            self._run("PRAGMA journal_mode = WAL")
            self._run("PRAGMA synchronous = NORMAL")
        if version == FORMAT_VERSION:
            return
        for sql in self.driver.begin_migration:
            self._run(sql)
        if not self._run(self.driver.find_format_table):  # asked again, now that other processes are held off
            self._run("CREATE TABLE hall_format (version INTEGER NOT NULL)")
            self._run("INSERT INTO hall_format VALUES (0)")
        for step in MIGRATIONS[self._version() :]:
            for sql in step:
                self._run(sql)
        self._run("UPDATE hall_format SET version = :version", {"version": FORMAT_VERSION})
        self._run("COMMIT")

    def _before_fork(self) -> None:
        # SQLite forbids carrying an open file into a child: the child would believe it holds the parent's locks.
        if isinstance(self.driver, SQLite):
            self._lock.acquire()
            _held_for_fork.append(self)
            if not self._is_in_memory():
                self.driver.close()

    def _after_fork_in_child(self) -> None:
        self._start_afresh()
        if isinstance(self.driver, PostgreSQL):
            self._closer.detach()  # closing the inherited connection would end the parent's session
            self.driver = PostgreSQL(self.driver.url)


_all: "weakref.WeakSet[Database]" = weakref.WeakSet()
_by_location: "weakref.WeakValueDictionary[object, Database]" = weakref.WeakValueDictionary()
_registry_lock = threading.Lock()
_held_for_fork: list[Database] = []


def open_database(url: str | None) -> Database:
    """Toolkits on one store share a Database. Nothing is opened until it is first used."""
    with _registry_lock:
        if url == "sqlite://":
            return Database(SQLite(None))
        location = url if url and not url.startswith("sqlite") else _sqlite_path(url)
        if (database := _by_location.get(location)) is None:
            database = Database(SQLite(location) if isinstance(location, Path) else PostgreSQL(location))
            _by_location[location] = database
        return database


def _sqlite_path(url: str | None) -> Path:
    if url:
        return Path(url.removeprefix("sqlite:///")).expanduser().absolute()
    from platformdirs import user_state_path

    return user_state_path("hall-toolkit", appauthor=False) / "state.db"


def _before_fork() -> None:
    _registry_lock.acquire()
    for database in list(_all):
        database._before_fork()


def _after_fork_in_parent() -> None:
    while _held_for_fork:
        _held_for_fork.pop()._lock.release()
    _registry_lock.release()


def _after_fork_in_child() -> None:
    _held_for_fork.clear()
    for database in list(_all):
        database._after_fork_in_child()
    _registry_lock.release()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_before_fork, after_in_parent=_after_fork_in_parent, after_in_child=_after_fork_in_child)
