"""What a tool hands to the pipeline, and the access that it is given. Only the pipeline knows the guards."""

from collections.abc import AsyncIterator, Callable, Collection, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any, Generic, TypeVar

from hall_toolkit.core import errors
from hall_toolkit.core.arguments import Arguments, HallsAndDays
from hall_toolkit.core.dates import MAX_PERIOD_DAYS, Period
from hall_toolkit.core.errors import Service, ToolError
from hall_toolkit.core.halls import Hall, HallList
from hall_toolkit.core.prices import Usage, add_usd
from hall_toolkit.core.results import Headway, Json
from hall_toolkit.core.shapes import ToolResult
from hall_toolkit.runtime.budget import Bill, Budget
from hall_toolkit.runtime.credentials import Keys
from hall_toolkit.runtime.http import Connection, MeteredClient
from hall_toolkit.runtime.run import ActiveRuns
from hall_toolkit.runtime.settings import Settings
from hall_toolkit.runtime.store.database import Database
from hall_toolkit.runtime.store.ledger import Ledger, digest


class ServiceAccess:
    def __init__(
        self, connection: Connection, database: Database, settings: Settings, keys: Keys, runs: ActiveRuns
    ) -> None:
        self.connection = connection
        self.database = database
        self.runs = runs
        self._keys = keys
        self._ledger = Ledger(database)
        self._budget = Budget(database, connection.endpoint.service, settings)
        self._bills: list[Bill] = []
        self.searches_answered = 0
        self.posts_not_found: set[str] = set()  # as X has said during this call

    @property
    def cost_usd(self) -> float:
        """The whole call's, so far. A request whose price is unknown counts as its reservation."""
        return add_usd(0, sum(bill.usd for bill in self._bills))

    @property
    def has_reserved(self) -> bool:
        return bool(self._bills)

    async def refuse_if_blocked(self) -> None:
        if cooldown := await self.database.run(lambda: self._ledger.cooldown(self.connection.scope)):
            raise errors.blocked(self.connection.endpoint.service, *cooldown)

    @asynccontextmanager
    async def reserve(self, usd: float, seconds: float | None = None) -> AsyncIterator[MeteredClient]:
        """The timeout, or `seconds` of it, starts now. A ToolError that leaves the block starts its cooldown."""
        async with self._budget.reserve(usd) as bill:
            if bill.has_waited or self._bills:  # another call may have been told to stop since this one was admitted
                await self.refuse_if_blocked()
            self._bills.append(bill)
            self.runs.charge(Usage(cost_usd=usd))
            try:
                yield MeteredClient(self.connection, bill, seconds)
            except ToolError as error:
                if error.block_seconds:
                    self._ledger.block(self.connection.scope, error.code, error.block_seconds)
                raise
            finally:
                self.runs.charge(Usage(cost_usd=bill.usd - usd))

    def masked(self, error: ToolError) -> str:
        """The message, for a result that goes on in spite of the error."""
        return self._keys.masker.error(error.message)

    async def recall(self, *name: object, max_age: float, required: Collection[str]) -> tuple[Json, float] | None:
        """What was remembered for this address and credential, and its age in seconds."""
        key = digest(self.connection.scope, *name)
        return await self.database.run(lambda: self._ledger.recall(key, max_age, required))

    def remember(self, *name: object, value: object, seconds: float) -> None:
        self._ledger.remember(digest(self.connection.scope, *name), self._keys.masker.json(value), seconds)


A = TypeVar("A", bound=Arguments)


@dataclass(frozen=True)
class CallContext:
    settings: Settings
    halls: HallList
    selections: list[Sequence[str]]
    now: datetime
    not_before: datetime | None  # the report's "since last evening", which whole days cannot say

    def halls_and_days(self, asked: HallsAndDays, most_days: int = MAX_PERIOD_DAYS) -> tuple[Sequence[Hall], Period]:
        """Left out, they are the selected halls or else all, and today."""
        period = Period.between(asked.date_from, asked.date_to, most_days) or Period(self.now.date(), self.now.date())
        return self.halls.within(asked.halls, self.selections) or self.halls.halls, period


class PreparedCall:
    """A valid call that has not been sent. Making one spends nothing."""

    cache_key: object = None  # all that decides the answer; None for one that must not be shared or kept
    is_complete = True  # cleared by `send` for an answer that was cut off

    @cached_property
    def headway(self) -> Headway:
        return Headway()

    async def send(self, access: ServiceAccess) -> ToolResult:
        """Raises ToolError."""
        raise NotImplementedError

    async def despite(self, refusal: ToolError, database: Database) -> ToolResult:
        """What the store alone can answer, when the key, a cooldown or the run's limit has refused the call."""
        raise refusal


@dataclass(frozen=True)
class Tool(Generic[A]):
    name: str
    service: Service
    description: str
    schema: type[A]
    untrusted: tuple[str, ...]
    prepare: Callable[[A, CallContext], PreparedCall]
    guidance: str = ""  # its lines in the agent's prompt
    is_first_choice: bool = False  # for its kind of question, so those lines come first


AnyTool = Tool[Any]
