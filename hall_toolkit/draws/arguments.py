"""The arguments of `get_hall_draw_counts`."""

from typing import Annotated, get_args

from pydantic import BeforeValidator, Field

from hall_toolkit.core.arguments import Absent, Arguments, Day
from hall_toolkit.core.dates import MAX_PERIOD_DAYS
from hall_toolkit.core.errors import invalid
from hall_toolkit.core.halls import fold
from hall_toolkit.draws.rows import GroupBy


def _read_group_by(value: object) -> str:
    if isinstance(value, str) and (name := fold(value[:40]).replace("-", "_")) in get_args(GroupBy):
        return name
    raise invalid("group_by", "weekday（曜日）、last_digit（日付の末尾）、week（週）のいずれかを指定してください。")


class DrawArguments(Arguments):
    halls: list[str] | Absent = Field(None, description="調べる店舗。省略すると対象の全店舗。")
    date_from: Day = Field(
        None,
        description="抽選があった日の開始（日本時間、YYYY-MM-DD）。date_to と必ず組で指定し、"
        f"両方を省くと今日。期間は最大{MAX_PERIOD_DAYS}日。",
    )
    date_to: Day = Field(None, description="抽選があった日の終了（その日を含む）。1日だけなら date_from と同じ日付。")
    group_by: Annotated[GroupBy | Absent, BeforeValidator(_read_group_by)] = Field(
        None,
        description="店舗ごとの中央値・最小・最大を groups に出す。"
        "weekday は曜日別、last_digit は日付の末尾別、week は週別。",
    )
    refresh: bool = Field(False, description="true なら、保存済みの日も有料で検索し直す。ふだんは指定しない。")
