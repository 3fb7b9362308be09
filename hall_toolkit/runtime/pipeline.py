"""The one way in for every surface. Only cancellation is ever raised."""

import asyncio
from collections.abc import Iterable
from datetime import datetime

import httpx

from hall_toolkit.core import errors
from hall_toolkit.core.dates import now_jst
from hall_toolkit.core.errors import Service, ToolError
from hall_toolkit.core.halls import HallList
from hall_toolkit.core.results import DEMO_NOTICE, Json, Result
from hall_toolkit.core.tool_names import EXTENDED_TOOLS
from hall_toolkit.runtime import loop
from hall_toolkit.runtime.access import ServiceAccess
from hall_toolkit.runtime.call import failure, recall_or_buy
from hall_toolkit.runtime.endpoints import Connection, Endpoint, endpoints_of
from hall_toolkit.runtime.flights import share
from hall_toolkit.runtime.keys import Keys
from hall_toolkit.runtime.per_process import PerProcess
from hall_toolkit.runtime.run import ActiveRuns
from hall_toolkit.runtime.settings import Settings
from hall_toolkit.runtime.store.database import Database
from hall_toolkit.runtime.store.drivers import StoreError
from hall_toolkit.runtime.store.registry import open_database
from hall_toolkit.runtime.tool import AnyTool, CallContext, PreparedCall


class Pipeline:
    def __init__(
        self,
        settings: Settings,
        halls: HallList,
        transport: httpx.AsyncBaseTransport | None = None,
        database: Database | None = None,
    ) -> None:
        self.settings = settings
        self.halls = halls
        self.tools: dict[str, AnyTool] = {}  # `catalog` fills it
        self.endpoints = endpoints_of(settings)
        self.keys = Keys(settings)
        self.transport = transport
        self.database = database or open_database(settings.state_url)
        self._connections: PerProcess[dict[Service, Connection]] = PerProcess(dict)

    def call(
        self, name: str, raw: object, runs: ActiveRuns | None = None, not_before: datetime | None = None
    ) -> Result:
        return loop.run(self._call(name, raw, runs or ActiveRuns(), not_before))

    async def acall(
        self, name: str, raw: object, runs: ActiveRuns | None = None, not_before: datetime | None = None
    ) -> Result:
        return await loop.arun(self._call(name, raw, runs or ActiveRuns(), not_before))

    def is_valid(self, name: str, raw: object, runs: ActiveRuns) -> bool:
        try:
            self._prepare(name, raw, runs, None)
        except ToolError:
            return False
        return True

    def calls_left(self, runs: ActiveRuns) -> dict[Service, int]:
        return {service: runs.left(service, each.call_limit) for service, each in self.endpoints.items()}

    async def _call(self, name: str, raw: object, runs: ActiveRuns, not_before: datetime | None) -> Result:
        try:
            call = self._prepare(name, raw, runs, not_before)
        except ToolError as error:
            return failure(error, self.keys)
        tool = self.tools[name]
        try:
            data = await self._guard_and_send(call, self.endpoints[tool.service], runs)
        except (ToolError, StoreError) as error:
            return failure(error, self.keys, log=isinstance(error, ToolError) and not error.is_refusal)
        except Exception as error:  # a fault of ours must not cost an agent its whole turn
            fault = errors.failed(tool.service, "予期しないエラーが起きました。", detail=repr(error))
            return failure(fault, self.keys, log=True)
        if self.settings.demo and DEMO_NOTICE not in data["cautions"]:
            data = data | {"cautions": [*data["cautions"], DEMO_NOTICE]}
        return Result(self.keys.masker.json(data), tool.untrusted)

    def _prepare(self, name: str, raw: object, runs: ActiveRuns, not_before: datetime | None) -> PreparedCall:
        if not (tool := self.tools.get(name)):
            raise unknown_tool(name, self.tools)
        context = CallContext(self.settings, self.halls, runs.selections, now_jst(), not_before)
        return tool.prepare(tool.schema.read(raw), context)

    async def _guard_and_send(self, call: PreparedCall, endpoint: Endpoint, runs: ActiveRuns) -> Json:
        """After the arguments, in this order: key, cooldown, run, cache, daily budget."""
        try:
            access = ServiceAccess(await self._connect(endpoint), self.database, self.settings, self.keys, runs)
            await access.refuse_if_blocked()
            runs.take(endpoint.service, endpoint.call_limit)
        except ToolError as refusal:
            return dict(await call.despite(refusal, self.database))
        try:
            return await recall_or_buy(call, access, self.settings.grok_cache_seconds)
        except (ToolError, StoreError) as error:
            if (isinstance(error, StoreError) or error.is_refusal) and not access.has_reserved:
                runs.give_back(endpoint.service)
            raise
        finally:
            await self.database.recorded()

    async def _connect(self, endpoint: Endpoint) -> Connection:
        known = self._connections.get()
        if endpoint.service not in known:
            known[endpoint.service] = await share(
                (self, endpoint), lambda: asyncio.to_thread(endpoint.connect, self.keys, self.transport)
            )
        return known[endpoint.service]


def unknown_tool(name: str, known: Iterable[str]) -> ToolError:
    if name in EXTENDED_TOOLS:
        return ToolError("not_found", f"{name} は拡張モードのツールです。HALL_EXTENDED=1 を設定すると使えます。")
    message = f"「{errors.excerpt(name)}」というツールはありません。使えるのは {'、'.join(known)} です。"
    return ToolError("not_found", message)
