"""One valid call's way through the guards, in the order: key, cooldown, run, cache, daily budget."""

import asyncio
import json
import logging
import time
from concurrent.futures import Future
from dataclasses import dataclass, replace
from datetime import date

from hall_toolkit.core import errors
from hall_toolkit.core.dates import now_jst
from hall_toolkit.core.errors import Service, ToolError
from hall_toolkit.core.prices import to_micros, to_usd
from hall_toolkit.core.results import DEMO_NOTICE, Json, Result, map_strings, to_json
from hall_toolkit.core.usage import Usage
from hall_toolkit.runtime import loop
from hall_toolkit.runtime.endpoints import Endpoint
from hall_toolkit.runtime.http import MeteredClient
from hall_toolkit.runtime.keys import Keys
from hall_toolkit.runtime.per_process import PerProcess
from hall_toolkit.runtime.pool import Pool
from hall_toolkit.runtime.run import ActiveRuns
from hall_toolkit.runtime.settings import Settings, variable_of
from hall_toolkit.runtime.store.database import Database, too_slow
from hall_toolkit.runtime.store.drivers import StoreError
from hall_toolkit.runtime.store.ledger import Ledger, digest
from hall_toolkit.runtime.tool import PreparedCall

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Resources:
    settings: Settings
    keys: Keys
    database: Database
    ledger: Ledger
    pools: dict[Service, PerProcess[Pool]]

    def session(self, endpoint: Endpoint, deadline: float) -> tuple[MeteredClient, str]:
        """A session, and the scope of its credential. Blocks on first use, to load certificates or a key."""
        key = self.keys.get(endpoint.key_field)
        if not key:
            raise errors.key_missing(endpoint.service, variable_of(endpoint.key_field))
        try:
            pool = self.pools[endpoint.service].get()
        except (OSError, ValueError, ImportError) as error:
            cause = "HTTP クライアントを準備できません。プロキシと証明書の環境変数を確認してください。"
            raise errors.failed(endpoint.service, cause, detail=type(error).__name__) from None
        return MeteredClient(endpoint.service, pool, endpoint.base_url, key, deadline), endpoint.scope(key)


def failure(error: ToolError | StoreError, keys: Keys, *, log: bool = False) -> Result:
    if isinstance(error, StoreError):
        error, log = errors.state_unavailable(str(error), retryable=error.is_passing), True
    masked = ToolError(error.code, keys.masker.error(error.message), retryable=error.retryable)
    if log:
        logger.warning("%s: %s", masked.code, masked.message)
    return Result.failure(masked)


class Call:
    def __init__(
        self, resources: Resources, endpoint: Endpoint, plan: PreparedCall, untrusted: tuple[str, ...], runs: ActiveRuns
    ) -> None:
        self._resources = resources
        self._ledger = resources.ledger
        self._endpoint = endpoint
        self._plan = plan
        self._untrusted = untrusted
        self._runs = runs
        self._made_at = time.monotonic()
        self._fixed_deadline: float | None = None
        self._scope = ""
        self._cache_key: str | None = None
        self._reused_age: float | None = None

    @property
    def _deadline(self) -> float:
        """Queueing behind this process's other calls is not counted, for as long as they keep getting through."""
        return self._fixed_deadline or max(self._made_at, self._resources.database.admitted_at) + self._endpoint.timeout

    @property
    def seconds_left(self) -> float:
        return max(0.0, self._deadline - time.monotonic())

    def start(self) -> Future[Result]:
        """Blocks for the guards, and gives the result to come."""
        self._fixed_deadline = self._deadline
        try:
            session, self._scope = self._resources.session(self._endpoint, self._deadline)
            return self._resources.database.session(lambda: self._admit(session), self._deadline)
        except (ToolError, StoreError) as error:
            return _already(failure(error, self._resources.keys))

    def as_seen_by_caller(self, result: Result) -> Result:
        """An answer that another call paid for says so."""
        if self._reused_age is None or result.error:
            return result
        data = result.data
        minutes, seconds = divmod(int(self._reused_age), 60)
        age = f"{minutes}分" if minutes else f"{seconds}秒"
        data["cautions"].append(f"{age}前に得た同じ質問への回答（キャッシュ）です。その後の投稿は反映されていません。")
        if "cost_usd" in data:
            data["cost_usd"] = 0.0
        return replace(result, flat=to_json(data))

    def _admit(self, session: MeteredClient) -> Future[Result]:
        service = self._endpoint.service
        if cooldown := self._ledger.cooldown(self._scope):
            raise errors.blocked(service, *cooldown)
        if not self.seconds_left:
            raise too_slow()
        self._runs.take(service, self._endpoint.call_limit)
        try:
            day = now_jst().date()
            result = self._reuse(day) or self._buy(session, day)
        except (ToolError, StoreError):
            self._runs.give_back(service)
            raise
        self._resources.database.admitted_at = time.monotonic()
        return result

    def _reuse(self, day: date) -> Future[Result] | None:
        max_age = self._resources.settings.grok_cache_seconds
        if self._plan.cache_key is None or not max_age:
            return None
        self._cache_key = digest(self._scope, day.isoformat(), self._plan.cache_key)
        # Flights first: one that lands in between has queued its answer, which the read below writes out.
        if shared := self._resources.database.flights.join(self._cache_key):
            self._reused_age = 0
            return shared
        if kept := self._ledger.recall(self._cache_key, max_age):
            flat, self._reused_age = kept
            return _already(Result(flat, self._untrusted))
        return None

    def _buy(self, session: MeteredClient, day: date) -> Future[Result]:
        plan, budget = self._plan, self._resources.settings.daily_budget_usd
        if plan.memo and (kept := self._ledger.recall(digest(self._scope, plan.memo.key), plan.memo.seconds)):
            plan.memo.value = json.loads(kept[0])
        reserved = to_micros(plan.reservation_usd)
        if not self._ledger.reserve(day, reserved, to_micros(budget)):
            raise errors.daily_budget_exceeded(budget, plan.reservation_usd)
        self._runs.charge(Usage(cost_usd=to_usd(reserved)))
        request = loop.submit(self._send_and_settle(session, day, reserved))
        return self._resources.database.flights.lead(self._cache_key, request) if self._cache_key else request

    async def _send_and_settle(self, session: MeteredClient, day: date, reserved: int) -> Result:
        memo = self._plan.memo
        unknown_memo = memo if memo and memo.value is None else None
        try:
            return await self._send(session)
        finally:
            billed = to_micros(session.cost_usd)
            correction = (billed if session.cost_is_known else max(billed, reserved)) - reserved
            self._ledger.adjust(day, correction)
            self._runs.charge(Usage(cost_usd=to_usd(correction)))
            if unknown_memo and unknown_memo.value:
                key = digest(self._scope, unknown_memo.key)
                self._ledger.remember(key, self._masked_json(unknown_memo.value), unknown_memo.seconds)
            if (task := asyncio.current_task()) and task.cancelling():  # no caller is left to flush
                self._resources.database.flush_later()

    async def _send(self, session: MeteredClient) -> Result:
        settings, keys = self._resources.settings, self._resources.keys
        try:
            data = await self._plan.send(session)
        except ToolError as error:
            if error.block_seconds:
                self._ledger.block(self._scope, error.code, error.block_seconds)
            return failure(error, keys, log=True)
        except Exception as error:  # a fault of ours must not cost an agent its whole turn
            cause = "予期しないエラーが起きました。"
            return failure(errors.failed(self._endpoint.service, cause, detail=repr(error)), keys, log=True)
        if settings.demo:
            data["cautions"].append(DEMO_NOTICE)
        flat = self._masked_json(data)
        if self._cache_key and self._plan.is_complete:
            self._ledger.remember(self._cache_key, flat, settings.grok_cache_seconds)
        return Result(flat, self._untrusted)

    def _masked_json(self, data: Json) -> str:
        mask, text = self._resources.keys.masker.content, to_json(data)
        return text if mask(text) == text else to_json(map_strings(data, mask))


def _already(result: Result) -> Future[Result]:
    future: Future[Result] = Future()
    future.set_result(result)
    return future
