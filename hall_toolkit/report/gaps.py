"""What a report lacks, why, and what to do about it, in a writer's words."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from hall_toolkit.core.results import Json
from hall_toolkit.core.wording import DETAIL, for_a_writer

PAST_XS_REACH = (
    "X の検索でさかのぼれるのは直近7日までです。それより前も調べるには、.env に HALL_X_ARCHIVE=1 と書いてください。"
)
NOT_ASKED = "今回は調べていません。もう一度実行してください。"
_BY_CODE = {
    "x_recent_search_out_of_range": PAST_XS_REACH,
    "grok_empty_answer": "Grok から回答がありませんでした。観点の書き方を変えるか、時間をおいて実行してください。",
}
_CHECK = "hall-toolkit doctor で、キーと接続を確認してください。"


class Gap(NamedTuple):
    what: str
    why: str
    hall_name: str = ""


def explain(error: Json | None) -> str:
    return (_BY_CODE.get(error["code"]) or with_remedy(error["message"])) if error else NOT_ASKED


def with_remedy(message: str) -> str:
    cause = for_a_writer(message.partition(DETAIL)[0])  # the service's own words are for the log
    return cause if re.search("ください|調べられます", cause) else cause + _CHECK


def gap_lines(gaps: Iterable[Gap]) -> list[str]:
    """One line for each cause, with all that it cost and the halls that it touched."""
    by_cause: dict[str, list[Gap]] = {}
    for gap in gaps:
        by_cause.setdefault(gap.why, []).append(gap)
    lines = []
    for why, same in by_cause.items():
        what = "、".join(dict.fromkeys(gap.what for gap in same))
        halls = "、".join(dict.fromkeys(gap.hall_name for gap in same if gap.hall_name))
        lines.append(f"{what}（{halls}）: {why}" if halls else f"{what}: {why}")
    return lines
