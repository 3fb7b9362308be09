"""`status`: where state lives, today's spending, the cooldowns, the halls and the last collection."""

import math
from datetime import datetime
from typing import TypedDict

import typer

from hall_toolkit.cli.options import AsJson, Demo, pipeline_for
from hall_toolkit.cli.terminal import say, warn
from hall_toolkit.core.dates import JST, jst_iso, jst_label, now_jst
from hall_toolkit.core.errors import SERVICE_NAMES, Service
from hall_toolkit.core.prices import to_usd
from hall_toolkit.core.shapes import NamedHall
from hall_toolkit.runtime.pipeline import Pipeline
from hall_toolkit.runtime.settings import unknown_variables
from hall_toolkit.runtime.store.ledger import Ledger, Payee

SIMULATED = "※ デモ（--demo か HALL_DEMO）の模擬サービスについての結果です。実際のキーと保存先は見ていません。"


def status(as_json: AsJson = False, demo: Demo = False) -> None:
    """今日の支出、停止中のサービス、対象の店舗、最後に収集した時刻、保存先を表示する。

    \b
    例:
      hall-toolkit status
      hall-toolkit status --json
    """
    from hall_toolkit.core.results import to_json
    from hall_toolkit.runtime.pipeline import failure
    from hall_toolkit.runtime.store.drivers import StoreError

    name_unknown_variables()
    pipeline = pipeline_for(demo)
    if pipeline.settings.demo:
        (warn if as_json else say)(SIMULATED)
    try:
        state = read_status(pipeline)
    except StoreError as error:
        warn(failure(error, pipeline.keys).error["message"])
        raise typer.Exit(1) from None
    if as_json:
        say(to_json(state))
    else:
        print_status(state)


def name_unknown_variables() -> None:
    from hall_toolkit.runtime.settings import unknown_variables

    for typed, nearest in unknown_variables().items():
        warn(f"※ {typed} という設定はないため、無視しています。{nearest} のことですか？")


class Cooldown(TypedDict):
    cause: str
    seconds_left: int


class Status(TypedDict):
    date: str
    store: str
    spent_usd: dict[Payee, float]
    daily_budget_usd: float
    gemini_daily_budget_usd: float
    cooldowns: dict[Service, Cooldown | None]  # for the services that have a key
    halls: list[NamedHall]
    last_collected: str | None
    unknown_variables: dict[str, str]


def read_status(pipeline: Pipeline) -> Status:
    """Raises StoreError."""
    settings, database, today = pipeline.settings, pipeline.database, now_jst().date()
    ledger = Ledger(database)
    scopes = {
        service: each.scope(key)
        for service, each in pipeline.endpoints.items()
        if (key := pipeline.keys.get(each.key_field))
    }
    spent, blocks = database.session(
        lambda: (ledger.spent(today), {service: ledger.cooldown(scope) for service, scope in scopes.items()})
    )
    collected = database.session(lambda: ledger.last_collected(settings.x_base_url))
    return Status(
        date=today.isoformat(),
        store=database.driver.location,
        spent_usd={payee: to_usd(micros) for payee, micros in spent.items()},
        daily_budget_usd=settings.daily_budget_usd,
        gemini_daily_budget_usd=settings.gemini_daily_budget_usd,
        cooldowns={
            service: Cooldown(cause=block[0], seconds_left=math.ceil(block[1])) if block else None
            for service, block in blocks.items()
        },
        halls=[NamedHall(hall=hall.slug, hall_name=hall.name) for hall in pipeline.halls],
        last_collected=jst_iso(datetime.fromtimestamp(collected, JST)) if collected else None,
        unknown_variables=unknown_variables(),
    )


def print_status(status: Status) -> None:
    x, grok, gemini = status["spent_usd"].values()
    say(f"保存先: {status['store']}")
    say("対象の店舗: " + "、".join(f"{each['hall_name']}（{each['hall']}）" for each in status["halls"]))
    collected = jst_label(status["last_collected"]) if status["last_collected"] else "まだありません"
    say(f"hall-toolkit collect の最後の成功: {collected}")
    say(f"今日（{status['date']}、日本時間）の支出。実行中の見込みを含みます。")
    say(f"  X と Grok: ${x + grok:.3f} / 予算 ${status['daily_budget_usd']:.2f}（X ${x:.3f}、Grok ${grok:.3f}）")
    say(f"  Gemini: ${gemini:.3f} / 予算 ${status['gemini_daily_budget_usd']:.2f}")
    for service, name in SERVICE_NAMES.items():
        if cooldown := status["cooldowns"].get(service):
            say(f"{name}: 停止中、あと{math.ceil(cooldown['seconds_left'] / 60)}分（{cooldown['cause']}）")
        else:
            say(f"{name}: {'停止していません' if service in status['cooldowns'] else 'キーが未設定です'}")
