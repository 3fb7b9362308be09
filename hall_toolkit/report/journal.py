"""Where a job keeps what it has paid for."""

from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")


class Journal:
    """This one keeps nothing."""

    def finished(self) -> list[str]:
        return []

    def once(self, name: str, work: Callable[[], T]) -> T:
        """The outcome of a piece of work, which is JSON, and may have been kept from before a restart."""
        return work()
