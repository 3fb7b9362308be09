"""Draw counts in a writer's words."""

from datetime import date

from hall_toolkit.core.dates import day_label
from hall_toolkit.core.shapes import DrawRow, DrawSource, DrawStatus
from hall_toolkit.draws.wording import NOT_YET_DRAWN

_STATUSES: dict[DrawStatus, str] = {
    "agreed": "裏づけあり",
    "single": "1アカウントのみ",
    "disputed": "食い違いあり",
    "not_found": "人数は見つからず",
    "not_searched": "未調査",
}
MEANING = "「裏づけあり」は、2つ以上のアカウントの人数が合うか、店が発表したものです。"


def status(row: DrawRow) -> str:
    return "抽選前" if (row["note"] or "").startswith(NOT_YET_DRAWN) else _STATUSES[row["status"]]


def count(of: DrawRow | DrawSource) -> str:
    if of["count"] is None:
        return "—"
    return {"about": "約{:,}人", "at_least": "{:,}人以上"}.get(of["qualifier"] or "", "{:,}人").format(of["count"])


def links(row: DrawRow) -> list[tuple[str, str]]:
    """Labels and URLs: a post that gives the row's count or, where it has none, one for each side."""
    if row["count"] is not None:
        best = sorted(row["sources"], key=lambda each: (each["count"] != row["count"], count(each) != count(row)))
        return [("出典", source["url"]) for source in best[:1]]
    sides = {source["count"]: source for source in reversed(row["sources"])}
    return [(f"{count(source)}との投稿", source["url"]) for _, source in sorted(sides.items())]


def short_day(day: str) -> str:
    when = date.fromisoformat(day)
    return f"{when.month}/{when.day}{day_label(when)[-3:]}"
