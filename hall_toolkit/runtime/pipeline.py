"""The one way in for every surface: the guards, the cache, and the result. Only cancellation is ever raised."""

import asyncio
import logging
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from typing import TYPE_CHECKING

import httpx

from hall_toolkit.core import errors
from hall_toolkit.core.dates import now_jst
from hall_toolkit.core.errors import Service, StoreError, ToolError
from hall_toolkit.core.halls import HallList
from hall_toolkit.core.results import DEMO_NOTICE, Json, Result
from hall_toolkit.core.tool_names import EXTENDED_TOOLS
from hall_toolkit.runtime import loop
from hall_toolkit.runtime.credentials import Keys
from hall_toolkit.runtime.http import Connection, Endpoint, endpoints_of
from hall_toolkit.runtime.loop import share
from hall_toolkit.runtime.per_process import PerProcess
from hall_toolkit.runtime.run import ActiveRuns
from hall_toolkit.runtime.settings import Settings
from hall_toolkit.runtime.store.database import open_database
from hall_toolkit.runtime.tool import AnyTool, CallContext, PreparedCall, ServiceAccess

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel

logger = logging.getLogger(__name__)


class Pipeline:
    def __init__(self, settings: Settings, halls: HallList, transport: httpx.AsyncBaseTransport | None = None) -> None:
        self.settings = settings
        self.halls = halls
        self.tools: dict[str, AnyTool] = {}  # `tools.build_pipeline` fills it
        self.endpoints = endpoints_of(settings)
        self.keys = Keys(settings)
        self.transport = transport
        self.reading_model: BaseChatModel | None = None  # the caller's
        self.forget_missing: Callable[[Collection[str]], object] = lambda post_ids: None  # set with the tools
        self.database = open_database(settings.state_url)
        self._connections: PerProcess[dict[Service, Connection]] = PerProcess(dict)

    def call(self, tool: str | AnyTool, raw: object, runs: ActiveRuns | None = None) -> Result:
        """`tool` is the name of one of `tools`, or one that a command has built for itself."""
        return loop.run(self._call(tool, raw, runs or ActiveRuns(), None))

    async def acall(
        self, tool: str | AnyTool, raw: object, runs: ActiveRuns | None = None, not_before: datetime | None = None
    ) -> Result:
        return await loop.arun(self._call(tool, raw, runs or ActiveRuns(), not_before))

    def is_valid(self, name: str, raw: object, runs: ActiveRuns) -> bool:
        try:
            self._prepare(self.tools[name], raw, runs, None)
        except ToolError:
            return False
        return True

    def calls_left(self, runs: ActiveRuns) -> dict[Service, int]:
        return {service: runs.left(service, each.call_limit) for service, each in self.endpoints.items()}

    async def _call(self, named: str | AnyTool, raw: object, runs: ActiveRuns, not_before: datetime | None) -> Result:
        if not (tool := self.tools.get(named) if isinstance(named, str) else named):
            return failure(unknown_tool(str(named), self.tools), self.keys)
        try:
            call = self._prepare(tool, raw, runs, not_before)
        except ToolError as error:
            return failure(error, self.keys)
        return replace(await self._outcome(tool, call, runs), headway=call.headway)

    async def _outcome(self, tool: AnyTool, call: PreparedCall, runs: ActiveRuns) -> Result:
        try:
            data = await self._guard_and_send(call, self.endpoints[tool.service], runs)
        except ToolError as error:
            return failure(error, self.keys, log=not error.is_refusal)
        except Exception as error:  # a fault of ours must not cost an agent its whole turn
            fault = errors.failed(tool.service, "予期しないエラーが起きました。", detail=repr(error))
            return failure(fault, self.keys, log=True)
        if self.settings.demo and DEMO_NOTICE not in data["cautions"]:
            data = data | {"cautions": [*data["cautions"], DEMO_NOTICE]}
        result = Result(self.keys.masker.json(data), tool.untrusted)
        runs.record(tool.name, result.flat)
        return result

    def _prepare(self, tool: AnyTool, raw: object, runs: ActiveRuns, not_before: datetime | None) -> PreparedCall:
        context = CallContext(self.settings, self.halls, runs.selections, now_jst(), not_before)
        return tool.prepare(tool.schema.read(raw), context)

    async def _guard_and_send(self, call: PreparedCall, endpoint: Endpoint, runs: ActiveRuns) -> Json:
        """After the arguments, in this order: key, cooldown, run, cache, daily budget."""
        try:
            access = ServiceAccess(await self._connect(endpoint), self.database, self.settings, self.keys, runs)
            await access.refuse_if_blocked()
            runs.take(endpoint.service, endpoint.call_limit)
        except StoreError:
            raise
        except ToolError as refusal:
            call.headway.has_asked = True
            with suppress(StoreError):
                return dict(await call.despite(refusal, self.database))
            raise
        try:
            return await recall_or_buy(call, access, self.settings.grok_cache_seconds)
        except ToolError as error:
            if error.is_refusal and not access.has_reserved:
                runs.give_back(endpoint.service)
            raise
        finally:
            call.headway.has_asked, call.headway.searches_answered = access.has_reserved, access.searches_answered
            if access.posts_not_found:
                with suppress(StoreError):  # the paid result must still be returned
                    await asyncio.to_thread(self.forget_missing, access.posts_not_found)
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


async def recall_or_buy(call: PreparedCall, access: ServiceAccess, cache_seconds: float) -> Json:
    if call.cache_key is None or not cache_seconds:
        return dict(await call.send(access))
    name = (now_jst().date().isoformat(), call.cache_key)

    async def answer() -> tuple[Json, float]:
        if kept := await access.recall(*name, max_age=cache_seconds, required=("summary", "citations", "cautions")):
            return kept
        bought = dict(await call.send(access))
        if call.is_complete:
            access.remember(*name, value=bought, seconds=cache_seconds)
        return bought, 0

    data, age = await share((access.database, access.connection.scope, repr(name)), answer)
    return data if access.has_reserved else _as_reused(data, age)


def _as_reused(data: Json, age_seconds: float) -> Json:
    minutes, seconds = divmod(int(age_seconds), 60)
    age = f"{minutes}分" if minutes else f"{seconds}秒"
    caution = f"{age}前に得た同じ質問への回答（キャッシュ）です。その後の投稿は反映されていません。"
    return data | {"cautions": [*data["cautions"], caution]} | ({"cost_usd": 0.0} if "cost_usd" in data else {})


def failure(error: ToolError, keys: Keys, *, log: bool = False) -> Result:
    masked = keys.masker.failure(error)
    if log or isinstance(error, StoreError):
        logger.warning("%s: %s", masked.code, masked.message)
    return Result.failure(masked)
