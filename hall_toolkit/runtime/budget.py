"""The daily budgets: money is reserved before a request, and settled after it. Runs on the background loop."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator
from concurrent.futures import Future
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from datetime import date
from weakref import WeakKeyDictionary

from hall_toolkit.core import errors
from hall_toolkit.core.dates import now_jst
from hall_toolkit.core.prices import add_usd, to_micros, to_usd
from hall_toolkit.runtime.per_process import PerProcess
from hall_toolkit.runtime.settings import Settings, variable_of
from hall_toolkit.runtime.store.database import Database
from hall_toolkit.runtime.store.ledger import Ledger, Payee, room_needed


@dataclass(eq=False)
class Bill:
    """What one reservation's requests have cost. Left alone, it is nothing."""

    reserved_usd: float
    billed_usd: float = 0.0
    is_known: bool = True  # false from when a request may have been served until its price is read
    has_waited: bool = False

    def add(self, usd: float) -> None:
        self.billed_usd, self.is_known = add_usd(self.billed_usd, usd), True

    @property
    def usd(self) -> float:
        return self.billed_usd if self.is_known else max(self.billed_usd, self.reserved_usd)


@dataclass
class _Line:
    """This process's unsettled bills on one budget, and the calls that wait for them."""

    unsettled: dict[Bill, date] = field(default_factory=dict)
    # First come, first served for each amount: a small bill must not wait behind one that does not fit yet.
    turns: dict[float, asyncio.Lock] = field(default_factory=lambda: defaultdict(asyncio.Lock))
    settlement: asyncio.Event = field(default_factory=asyncio.Event)


_lines: PerProcess[WeakKeyDictionary[Database, dict[str, _Line]]] = PerProcess(WeakKeyDictionary)


class Budget:
    def __init__(self, database: Database, payee: Payee, settings: Settings) -> None:
        self._database = database
        self._ledger = Ledger(database)
        self._payee: Payee = payee
        self._setting = "gemini_daily_budget_usd" if payee == "gemini" else "daily_budget_usd"
        self._budget_usd: float = getattr(settings, self._setting)
        self._patience: float = getattr(settings, f"{payee}_timeout")

    @asynccontextmanager
    async def reserve(self, usd: float) -> AsyncIterator[Bill]:
        """Raises ToolError if it does not fit, or the day has reached the budget; StoreError without the store."""
        bill = Bill(usd)
        if not await self._try(bill):
            await self._wait_for_room(bill)
        try:
            yield bill
        finally:
            self._settle(bill)

    @property
    def _line(self) -> _Line:
        lines = _lines.get().setdefault(self._database, {})
        return lines.get(self._setting) or lines.setdefault(self._setting, _Line())

    async def _wait_for_room(self, bill: Bill) -> None:
        line, bill.has_waited = self._line, True
        with suppress(TimeoutError):
            async with asyncio.timeout(self._patience), line.turns[bill.reserved_usd]:
                while True:
                    next_settlement = line.settlement
                    if await self._try(bill):
                        return
                    await next_settlement.wait()
        raise errors.daily_budget_held(variable_of(self._setting))

    async def _try(self, bill: Bill) -> bool:
        """False if the bill would fit but for this process's unsettled ones."""
        line, loop = self._line, asyncio.get_running_loop()
        micros, budget = to_micros(bill.reserved_usd), to_micros(self._budget_usd)

        def attempt() -> bool:
            # Copied before the store is read: a bill that is no longer here has queued its settlement.
            day, unsettled = now_jst().date(), line.unsettled.copy()
            if self._ledger.reserve(self._payee, day, micros, budget):
                line.unsettled[bill] = day
                return True
            held = sum(to_micros(other.reserved_usd) for other, on in unsettled.items() if on == day)
            needed = room_needed(self._payee, micros)
            if not held or self._ledger.against_budget(self._payee, day) - held + needed > budget:
                raise errors.daily_budget_exceeded(variable_of(self._setting), self._budget_usd, to_usd(needed))
            return False

        def release(_: Future[bool]) -> None:
            if bill in line.unsettled:
                loop.call_soon_threadsafe(self._settle, bill)

        queued = self._database.submit(attempt)
        try:
            return await self._database.result_of(queued)
        except BaseException:
            queued.add_done_callback(release)  # the caller has left, but the store may yet make the reservation
            raise

    def _settle(self, bill: Bill) -> None:
        line = self._line
        self._ledger.adjust(self._payee, line.unsettled[bill], to_micros(bill.usd) - to_micros(bill.reserved_usd))
        del line.unsettled[bill]
        line.settlement.set()
        line.settlement = asyncio.Event()
