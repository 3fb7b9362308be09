"""`status`: where state lives, today's spending, the cooldowns, the halls and the last collection."""

import math
from datetime import datetime

from hall_toolkit.cli.options import AsJson, Demo, note_if_simulated, pipeline_for
from hall_toolkit.cli.output import say, warn
from hall_toolkit.core.dates import JST, jst_iso, jst_label, now_jst
from hall_toolkit.core.errors import SERVICE_NAMES
from hall_toolkit.core.prices import to_usd
from hall_toolkit.core.results import Json, to_json
from hall_toolkit.runtime.pipeline import Pipeline
from hall_toolkit.runtime.settings import unknown_variables
from hall_toolkit.runtime.store.ledger import Ledger


def status(as_json: AsJson = False, demo: Demo = False) -> None:
    """今日の支出、停止中のサービス、対象の店舗、最後に収集した時刻、保存先を表示する。

    \b
    例:
      hall-toolkit status
      hall-toolkit status --json
    """
    name_unknown_variables()
    pipeline = pipeline_for(demo)
    note_if_simulated(pipeline.settings, warn if as_json else say)
    state = _read_status(pipeline)
    say(to_json(state) if as_json else _readable(state))


def name_unknown_variables() -> None:

    for typed, nearest in unknown_variables().items():
        warn(f"※ {typed} という設定はないため、無視しています。{nearest} のことですか？")


def _read_status(pipeline: Pipeline) -> Json:
    settings, database, today = pipeline.settings, pipeline.database, now_jst().date()
    ledger = Ledger(database)
    scopes = {  # of the services that have a key
        service: each.scope(key)
        for service, each in pipeline.endpoints.items()
        if (key := pipeline.keys.get(each.key_field))
    }
    spent, blocks = database.session(
        lambda: (ledger.spent(today), {service: ledger.cooldown(scope) for service, scope in scopes.items()})
    )
    collected = database.session(lambda: ledger.last_collected(settings.x_base_url))
    return {
        "date": today.isoformat(),
        "store": database.driver.location,
        "spent_usd": {payee: to_usd(micros) for payee, micros in spent.items()},
        "daily_budget_usd": settings.daily_budget_usd,
        "gemini_daily_budget_usd": settings.gemini_daily_budget_usd,
        "cooldowns": {
            service: {"cause": block[0], "seconds_left": math.ceil(block[1])} if block else None
            for service, block in blocks.items()
        },
        "halls": [{"hall": hall.slug, "hall_name": hall.name} for hall in pipeline.halls],
        "last_collected": jst_iso(datetime.fromtimestamp(collected, JST)) if collected else None,
        "unknown_variables": unknown_variables(),
    }


def _readable(status: Json) -> str:
    x, grok, gemini = status["spent_usd"].values()
    collected = jst_label(status["last_collected"]) if status["last_collected"] else "まだありません"
    lines = [
        f"保存先: {status['store']}",
        "対象の店舗: " + "、".join(f"{each['hall_name']}（{each['hall']}）" for each in status["halls"]),
        f"hall-toolkit collect の最後の成功: {collected}",
        f"今日（{status['date']}、日本時間）の支出。実行中の見込みを含みます。",
        f"  X と Grok: ${x + grok:.3f} / 予算 ${status['daily_budget_usd']:.2f}（X ${x:.3f}、Grok ${grok:.3f}）",
        f"  Gemini: ${gemini:.3f} / 予算 ${status['gemini_daily_budget_usd']:.2f}",
    ]
    for service, name in SERVICE_NAMES.items():
        if cooldown := status["cooldowns"].get(service):
            lines.append(f"{name}: 停止中、あと{math.ceil(cooldown['seconds_left'] / 60)}分（{cooldown['cause']}）")
        else:
            lines.append(f"{name}: {'停止していません' if service in status['cooldowns'] else 'キーが未設定です'}")
    return "\n".join(lines)
