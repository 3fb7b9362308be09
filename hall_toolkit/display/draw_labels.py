"""Draw counts in a writer's words."""

from collections.abc import Callable, Sequence
from datetime import date

from hall_toolkit.core.dates import WEEKDAYS
from hall_toolkit.core.shapes import DrawRow, DrawSource, DrawStatus, Qualifier
from hall_toolkit.draws.notes import NOT_YET_DRAWN

_STATUSES: dict[DrawStatus, str] = {
    "agreed": "裏づけあり",
    "single": "1アカウントのみ",
    "disputed": "食い違いあり",
    "not_found": "人数は見つからず",
    "not_searched": "未調査",
    "recorded": "編集部確認",
}
PROVISIONAL = "暫定"


def status(row: DrawRow) -> str:
    return "抽選前" if is_undrawn(row) else _STATUSES[row["status"]]


def is_undrawn(row: DrawRow) -> bool:
    return row["status"] == "not_searched" and (row["note"] or "").startswith(NOT_YET_DRAWN)


def is_provisional(row: DrawRow) -> bool:
    """Whether it gives a count that may yet change."""
    return row["count"] is not None and not row["final"]


def standing(row: DrawRow) -> str:
    """The status, and whether the count may yet change."""
    return status(row) + (f"（{PROVISIONAL}）" if is_provisional(row) else "")


def usual(row: DrawRow) -> str:
    if not (of := row["usual"]):
        return ""
    return f"{row['day_type']}の中央値 {of['median']:,}人（{of['days']}日）"


_CORROBORATED = "「裏づけあり」は、2つ以上のアカウントの人数が合うか、店が発表したものです。"
LEGEND: dict[str, Callable[[DrawRow], object]] = {  # each sentence, and the rows that need it
    _CORROBORATED: lambda row: row["status"] == "agreed",
    "「編集部確認」は、編集部が確かめて記録した人数です。": lambda row: row["status"] == "recorded",
    f"「{PROVISIONAL}」の人数は、訂正や後の投稿で変わることがあります。": is_provisional,
    "中央値は、同じ種類の日について過去1年に記録した人数のものです。": lambda row: row["usual"],
}


def meaning(rows: Sequence[DrawRow]) -> str:
    """The legend for the words that these rows use."""
    return "".join(line for line, needs_it in LEGEND.items() if any(map(needs_it, rows)))


def count(of: DrawRow | DrawSource) -> str:
    return "—" if of["count"] is None else people(of["count"], of["qualifier"])


def people(number: int, qualifier: Qualifier | None) -> str:
    return {"about": "約{:,}人", "at_least": "{:,}人以上"}.get(qualifier or "", "{:,}人").format(number)


def links(row: DrawRow) -> list[tuple[str, str]]:
    """Labels and URLs: a post that gives the row's count or, where it has none, one for each side."""
    if row["count"] is not None:
        best = sorted(row["sources"], key=lambda each: (each["count"] != row["count"], count(each) != count(row)))
        return [("出典", source["url"]) for source in best[:1]]
    sides = {source["count"]: source for source in reversed(row["sources"])}
    return [(f"{count(source)}との投稿", source["url"]) for _, source in sorted(sides.items())]


def short_day(day: str, *, has_year: bool = False) -> str:
    when = date.fromisoformat(day)
    return (f"{when.year}/" if has_year else "") + f"{when.month}/{when.day}（{WEEKDAYS[when.weekday()]}）"
