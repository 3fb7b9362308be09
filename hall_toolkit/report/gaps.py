"""Why something is missing and what to do, for a writer. A tool's own message is often addressed to a model."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from hall_toolkit.core.shapes import ErrorFields

FULL_PAGE = (
    "投稿が多く、1回の検索の件数の上限に達しました。"
    "店舗を1つに絞って作り直すか、届いていない時間帯を X で直接検索してください。"
)
TOO_OLD = "X の検索でさかのぼれるのは直近7日までです。それより前も調べるには、.env に HALL_X_ARCHIVE=1 と書きます。"
NOT_SEARCHED = "今回は調べていません。作り直すと調べます。"
_BY_CODE = {
    "x_recent_search_out_of_range": TOO_OLD,
    "x_date_from_future": "対象の時間帯が始まったばかりです。少し待ってから作り直してください。",
    "grok_empty_answer": "Grok から回答がありませんでした。観点の書き方を変えるか、時間をおいて作り直してください。",
}
_REWORDINGS = {
    r"（詳細: .*": "",  # the service's own words are for the log
    r"(あと([0-9]+分)）。)時間をおくか、.*": r"\1\2たってから作り直してください。",
    r"^(.*X API の.*)ここまでの結果で回答し.*": r"\1.env の HALL_X_CALL_LIMIT を増やして作り直してください。",
    r"ここまでの結果で回答し.*": ".env の HALL_GROK_CALL_LIMIT を増やして作り直してください。",
    r"もう一度(質問し|呼び出し)て|質問を(変え|絞っ)て": "作り直して",
    r"もう一度呼び出すか": "作り直すか",
}
_CHECK = "hall-toolkit doctor で、キーと接続を確認してください。"


class Gap(NamedTuple):
    what: str
    why: str
    hall_name: str = ""


def explain(error: ErrorFields) -> str:
    return _BY_CODE.get(error["code"]) or for_a_writer(error["message"])


def for_a_writer(message: str) -> str:
    for pattern, replacement in _REWORDINGS.items():
        message = re.sub(pattern, replacement, message, flags=re.DOTALL)
    return message if re.search("ください|調べられます", message) else message + _CHECK


def gap_lines(gaps: Iterable[Gap]) -> list[str]:
    """One line for halls that lack the same thing for the same reason."""
    names: dict[tuple[str, str], list[str]] = {}
    for what, why, hall_name in dict.fromkeys(gaps):
        names.setdefault((what, why), []).extend([hall_name] if hall_name else [])
    return [
        f"{what}（{'、'.join(halls)}）: {why}" if halls else f"{what}: {why}" for (what, why), halls in names.items()
    ]
