"""The one way in for every surface: validate, guard, send, record. Only cancellation is ever raised."""

import asyncio
import time
from collections.abc import Iterable, Iterator
from concurrent import futures
from concurrent.futures import Future
from contextlib import suppress
from datetime import datetime
from functools import partial

import httpx

from hall_toolkit.core import errors
from hall_toolkit.core.dates import now_jst
from hall_toolkit.core.errors import Service, ToolError
from hall_toolkit.core.halls import HallList
from hall_toolkit.core.results import Result
from hall_toolkit.runtime.call import Call, Resources, failure
from hall_toolkit.runtime.endpoints import endpoints_of
from hall_toolkit.runtime.keys import Keys
from hall_toolkit.runtime.pool import pools_over
from hall_toolkit.runtime.run import ActiveRuns
from hall_toolkit.runtime.settings import Settings
from hall_toolkit.runtime.store.database import Database, too_slow
from hall_toolkit.runtime.store.ledger import Ledger
from hall_toolkit.runtime.store.registry import open_database
from hall_toolkit.runtime.tool import AnyTool, CallContext

_RECORDING_SECONDS = 0.5  # a finished call waits this long for the store, even past its deadline
_STORE_GRACE_SECONDS = 0.2  # lets the store give its own, more exact, reason for being late


class Pipeline:
    def __init__(
        self,
        settings: Settings,
        halls: HallList,
        tools: Iterable[AnyTool],
        transport: httpx.AsyncBaseTransport | None = None,
        database: Database | None = None,
    ) -> None:
        self.settings = settings
        self.halls = halls
        self.tools = {tool.name: tool for tool in tools}
        self.endpoints = endpoints_of(settings)
        self.keys = Keys(settings)
        self.transport = transport
        self.database = database or open_database(settings.state_url)
        self.resources = Resources(settings, self.keys, self.database, Ledger(self.database), pools_over(transport))

    def call(
        self, name: str, raw: object, runs: ActiveRuns | None = None, not_before: datetime | None = None
    ) -> Result:
        try:
            call = self._validate(name, raw, runs or ActiveRuns(), not_before)
        except ToolError as error:
            return failure(error, self.keys)
        admission = self.database.start(call.start)
        try:
            for seconds in _waits(call, admission):
                futures.wait([admission], seconds)
            if not admission.done():
                return failure(too_slow(), self.keys)
            result = admission.result().result()
        finally:
            _withdraw(admission)
        wait = max(call.seconds_left, _RECORDING_SECONDS)
        with suppress(TimeoutError):
            self.database.start(partial(self.database.flush, time.monotonic() + wait)).result(wait)
        return call.as_seen_by_caller(result)

    async def acall(
        self, name: str, raw: object, runs: ActiveRuns | None = None, not_before: datetime | None = None
    ) -> Result:
        try:
            call = self._validate(name, raw, runs or ActiveRuns(), not_before)
        except ToolError as error:
            return failure(error, self.keys)
        admission = self.database.submit(call.start)
        try:
            for seconds in _waits(call, admission):
                # Not `wait_for`: on a busy loop it times out an admission that has in fact been made.
                await asyncio.wait([asyncio.wrap_future(admission)], timeout=seconds)
            if not admission.done():
                return failure(too_slow(), self.keys)
            result = await asyncio.wrap_future(admission.result())
        finally:
            _withdraw(admission)
        wait = max(call.seconds_left, _RECORDING_SECONDS)
        recording = self.database.submit(partial(self.database.flush, time.monotonic() + wait))
        await asyncio.wait([asyncio.wrap_future(recording)], timeout=wait)
        return call.as_seen_by_caller(result)

    def is_valid(self, name: str, raw: object, runs: ActiveRuns) -> bool:
        try:
            self._validate(name, raw, runs, None)
        except ToolError:
            return False
        return True

    def calls_left(self, runs: ActiveRuns) -> dict[Service, int]:
        return {service: runs.left(service, each.call_limit) for service, each in self.endpoints.items()}

    def _validate(self, name: str, raw: object, runs: ActiveRuns, not_before: datetime | None) -> Call:
        if name not in self.tools:
            raise unknown_tool(name, self.tools)
        tool, now = self.tools[name], now_jst()
        context = CallContext(self.settings, self.halls, runs.selections, now, not_before)
        plan = tool.plan(tool.schema.read(raw), context)
        return Call(self.resources, self.endpoints[tool.service], plan, tool.untrusted, runs)


def unknown_tool(name: str, known: Iterable[str]) -> ToolError:
    message = f"「{errors.excerpt(name)}」というツールはありません。使えるのは {'、'.join(known)} です。"
    return ToolError("not_found", message)


def _waits(call: Call, admission: Future[Future[Result]]) -> Iterator[float]:
    """More than one wait, because the deadline of a queued call moves."""
    while not admission.done():
        yield call.seconds_left + _STORE_GRACE_SECONDS
        if not call.seconds_left:
            return


def _withdraw(admission: Future[Future[Result]]) -> None:
    """Stops whatever is still under way for a caller that has left."""
    if not admission.cancel():
        admission.add_done_callback(lambda done: done.exception() or done.result().cancel())
