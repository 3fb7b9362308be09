"""Numbered locks that tell which servers on a store are alive.

DBOS recovers work by executor id, so each live server needs its own. A server's id is the lowest seat that it could
lock, and the operating system or PostgreSQL frees a seat when its holder dies.
"""

from pathlib import Path
from typing import Protocol

from filelock import FileLock, Timeout

from hall_toolkit.runtime.store.drivers import PostgreSQL


class Seats(Protocol):
    def take(self, number: int) -> bool:
        """True if this server now holds the seat, or already did."""

    def leave(self, number: int) -> None: ...


class FileSeats:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._held: dict[int, FileLock] = {}

    def take(self, number: int) -> bool:
        if number not in self._held:
            lock = FileLock(self._folder / f"server-{number}.lock", thread_local=False)
            try:
                lock.acquire(blocking=False)
            except Timeout:
                return False
            self._held[number] = lock
        return True

    def leave(self, number: int) -> None:
        self._held.pop(number).release()


class PostgreSQLSeats:
    def __init__(self, url: str) -> None:
        self._driver = PostgreSQL(url)
        self._held: set[int] = set()

    def take(self, number: int) -> bool:
        if not self._driver.is_open():
            self._held.clear()
            self._driver.close()
            self._driver.open()
            self._driver.execute("SET tcp_keepalives_idle = 30", {})  # frees the seats of a machine that lost power
        if number not in self._held and self._ask("pg_try_advisory_lock", number):
            self._held.add(number)
        return number in self._held

    def leave(self, number: int) -> None:
        self._held.discard(number)
        self._ask("pg_advisory_unlock", number)

    def _ask(self, function: str, number: int) -> bool:
        return bool(self._driver.execute(f"SELECT {function}(hashtext('hall_seat'), :seat)", {"seat": number})[0][0])
