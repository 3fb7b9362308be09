"""A row of the table, and the one way that two pieces of work are timed against each other."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from statistics import median


@dataclass(frozen=True)
class Row:
    what: str
    figure: float
    limit: float | None  # None for a figure that is there for comparison
    detail: str = ""

    @property
    def is_missed(self) -> bool:
        return self.limit is not None and self.figure > self.limit


class LeftOut(float):
    """Seconds that a piece of work spent in a simulator. Returned by the work, they are not counted."""


def paired(what: str, limit: float, ours: Callable[[], object], theirs: Callable[[], object], pairs: int) -> Row:
    """The median ratio of pairs that run back to back, in alternating order, after one pair to warm up."""
    seconds: dict[Callable[[], object], list[float]] = {ours: [], theirs: []}
    for pair in range(pairs + 1):
        for work in (ours, theirs) if pair % 2 else (theirs, ours):
            started = time.perf_counter()
            result = work()
            seconds[work].append(time.perf_counter() - started - (result if isinstance(result, LeftOut) else 0))
    first, second = seconds[ours][1:], seconds[theirs][1:]
    detail = f"{median(first) * 1000:.2f} ms against {median(second) * 1000:.2f} ms, {pairs} pairs"
    return Row(what, round(median(a / b for a, b in zip(first, second, strict=True)), 3), limit, detail)
