"""An admitted call's way to its result: from the cache, from an identical call in flight, or bought."""

import logging

from hall_toolkit.core import errors
from hall_toolkit.core.dates import now_jst
from hall_toolkit.core.errors import ToolError
from hall_toolkit.core.results import Json, Result
from hall_toolkit.runtime.access import ServiceAccess
from hall_toolkit.runtime.flights import share
from hall_toolkit.runtime.keys import Keys
from hall_toolkit.runtime.store.drivers import StoreError
from hall_toolkit.runtime.tool import PreparedCall

logger = logging.getLogger(__name__)


async def recall_or_buy(call: PreparedCall, access: ServiceAccess, cache_seconds: float) -> Json:
    if call.cache_key is None or not cache_seconds:
        return dict(await call.send(access))
    name = (now_jst().date().isoformat(), call.cache_key)

    async def answer() -> tuple[Json, float]:
        if kept := await access.recall(*name, max_age=cache_seconds):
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


def failure(error: ToolError | StoreError, keys: Keys, *, log: bool = False) -> Result:
    if isinstance(error, StoreError):
        error, log = errors.state_unavailable(str(error), retryable=error.is_passing), True
    masked = ToolError(error.code, keys.masker.error(error.message), retryable=error.retryable)
    if log:
        logger.warning("%s: %s", masked.code, masked.message)
    return Result.failure(masked)
