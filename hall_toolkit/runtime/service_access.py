"""What an admitted call may do with its service: buy, under the daily budget, and remember what it learned."""

from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager

from hall_toolkit.core import errors
from hall_toolkit.core.errors import ToolError
from hall_toolkit.core.prices import Usage, add_usd
from hall_toolkit.core.results import Json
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
