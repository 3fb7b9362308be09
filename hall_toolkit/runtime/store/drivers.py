"""The little that differs between SQLite and PostgreSQL. Both connections autocommit."""

import re
import sqlite3
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Protocol
from urllib.parse import urlsplit

from hall_toolkit.core.errors import StoreError, excerpt, missing_extra

Row = tuple[Any, ...]
Values = Mapping[str, object]
LOCK_WAIT_SECONDS = 5.0


class Driver(Protocol):
    location: str  # safe to show
    tuning: tuple[str, ...]
    before_upgrade: tuple[str, ...]
    begin: str
    begin_migration: tuple[str, ...]
    find_format_table: str

    def is_open(self) -> bool: ...
    def open(self) -> None: ...
    def execute(self, sql: str, values: Values) -> list[Row]: ...
    def execute_many(self, sql: str, rows: Sequence[Values]) -> None: ...
    def scrub(self) -> bool: ...
    def close(self) -> None: ...


class SQLite:
    tuning: tuple[str, ...] = ("PRAGMA journal_mode = WAL", "PRAGMA synchronous = NORMAL", "PRAGMA secure_delete = ON")
    before_upgrade: tuple[str, ...] = ("VACUUM",)  # format 1 left deleted text in its free pages
    begin = "BEGIN IMMEDIATE"
    begin_migration: tuple[str, ...] = (begin,)
    find_format_table = "SELECT 1 FROM sqlite_master WHERE name = 'hall_format'"

    def __init__(self, path: Path | None) -> None:
        self.path = path
        self.location = str(path or "メモリ（終了すると消えます）")
        self._connection: sqlite3.Connection | None = None
        self._inode = 0

    def is_open(self) -> bool:
        if self._connection and self.path:
            # If the file was deleted or replaced, other processes no longer see what this connection writes.
            with suppress(OSError):
                return self.path.stat().st_ino == self._inode
            return False
        return self._connection is not None

    def open(self) -> None:
        try:
            if self.path:
                self.path.parent.mkdir(parents=True, exist_ok=True)
            self._connection = sqlite3.connect(
                self.path or ":memory:", timeout=0, isolation_level=None, check_same_thread=False
            )
            # One row with damaged bytes must not fail the query that reads it with the others.
            self._connection.text_factory = lambda raw: raw.decode(errors="replace")
            self._inode = self.path.stat().st_ino if self.path else 0
        except (OSError, ValueError, sqlite3.Error) as error:
            raise StoreError(f"{self.location} を開けません: {error}") from None

    def execute(self, sql: str, values: Values) -> list[Row]:
        assert self._connection
        deadline = time.monotonic() + LOCK_WAIT_SECONDS
        while True:
            try:
                return self._connection.execute(sql, values).fetchall()
            except sqlite3.Error as error:
                if getattr(error, "sqlite_errorcode", 0) & 0xFF not in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_PROTOCOL):
                    raise StoreError(f"{self.location} を読み書きできません: {error}") from None
            # SQLite's own wait does not cover switching a new file to WAL, and would make `scrub` wait for readers.
            if time.monotonic() >= deadline:
                raise StoreError(f"{self.location} を別のプロセスがロックしています", is_passing=True)
            time.sleep(0.002)

    def execute_many(self, sql: str, rows: Sequence[Values]) -> None:
        for values in rows:
            self.execute(sql, values)

    def scrub(self) -> bool:
        """Empties the WAL, which still holds deleted text. False if another process was using it."""
        return not self.execute("PRAGMA wal_checkpoint(TRUNCATE)", {})[0][0]

    def close(self) -> None:
        if self._connection:
            self._connection.close()
            self._connection = None


class PostgreSQL:
    tuning: tuple[str, ...] = ()
    before_upgrade: tuple[str, ...] = ()
    begin = "BEGIN"
    begin_migration: tuple[str, ...] = (begin, "SELECT pg_advisory_xact_lock(hashtext('hall_format'))")
    find_format_table = "SELECT 1 FROM pg_tables WHERE tablename = 'hall_format' AND schemaname = current_schema()"

    def __init__(self, url: str) -> None:
        if not find_spec("psycopg"):
            raise missing_extra("PostgreSQL の利用", "postgres")
        parts = urlsplit(url)
        self.location = f"postgresql://{parts.netloc.rpartition('@')[2]}{parts.path}"
        self.url = url
        self._connection: Any = None

    def is_open(self) -> bool:
        # A ping, so that a restarted server is noticed here and not in the middle of a write.
        with suppress(StoreError):
            return bool(self._connection and self.execute("SELECT 1", {}))
        return False

    def open(self) -> None:
        import psycopg

        try:
            self._connection = psycopg.connect(self.url, autocommit=True, connect_timeout=5, tcp_user_timeout=10_000)
        except psycopg.OperationalError as error:
            raise StoreError(f"{self.location} に接続できません: {excerpt(str(error), 200)}", is_passing=True) from None
        except (psycopg.Error, ValueError):  # its text would quote the URL, password included
            raise StoreError("PostgreSQL の URL を読めません") from None
        self.execute(f"SET statement_timeout = '{LOCK_WAIT_SECONDS}s'", {})

    def execute(self, sql: str, values: Values) -> list[Row]:
        with self._as_store_error():
            cursor = self._connection.execute(_with_pyformat(sql), values or None)
            return list(cursor.fetchall()) if cursor.description else []

    def execute_many(self, sql: str, rows: Sequence[Values]) -> None:
        with self._as_store_error():
            self._connection.cursor().executemany(_with_pyformat(sql), rows)

    @contextmanager
    def _as_store_error(self) -> Iterator[None]:
        import psycopg

        try:
            yield
        except psycopg.Error as error:
            raise StoreError(
                f"{self.location} を読み書きできません: {excerpt(str(error), 200)}",
                is_passing=isinstance(error, psycopg.OperationalError),
                may_have_run=self._connection.closed,
            ) from None

    def scrub(self) -> bool:
        return True  # the server's files are its operator's

    def close(self) -> None:
        if self._connection:
            self._connection.close()
            self._connection = None


@lru_cache(maxsize=256)
def _with_pyformat(sql: str) -> str:
    return re.sub(r":([a-z_]+)", r"%(\1)s", sql)
