"""This process's open stores: one Database for each, carried safely across a fork."""

import os
import threading
import weakref
from pathlib import Path

from hall_toolkit.runtime.store.database import Database
from hall_toolkit.runtime.store.drivers import PostgreSQL, SQLite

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
