"""A record as a row of the result, and the arithmetic over rows."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import date, timedelta
from statistics import median
from typing import Literal

from hall_toolkit.core.addresses import post_url
from hall_toolkit.core.dates import WEEKDAYS, Period
from hall_toolkit.core.halls import Hall
from hall_toolkit.core.shapes import DrawGroup, DrawRow, DrawSource
from hall_toolkit.draws.agreement import QUALIFIERS, Testimony, weigh
from hall_toolkit.draws.history import History, Record
from hall_toolkit.runtime.store.database import Database

GroupBy = Literal["weekday", "last_digit", "week"]

_KEYS: dict[GroupBy, Callable[[date], str]] = {
    "weekday": lambda day: WEEKDAYS[day.weekday()],
    "last_digit": lambda day: str(day.day % 10),
    "week": lambda day: (day - timedelta(days=day.weekday())).isoformat(),
}
_NOTES = {
    "disputed": "アカウントによって人数が食い違っています。"
    "出典の投稿を読み、書くなら両方の数字を出典つきで示してください。",
    "not_found": "抽選の時刻から正午までの、店名を含む投稿を調べましたが、人数を確かめられる投稿はありませんでした。"
    "画像だけの投稿や午後の投稿は対象外なので、必要なら投稿を直接検索してください。",
}
_NOT_YET_FOUND = (
    "抽選の時刻から今までの投稿には、人数を確かめられるものがまだありません。時間をおいて調べ直してください。"
)


def days_of(period: Period) -> list[date]:
    return [period.first + timedelta(days=offset) for offset in range((period.last - period.first).days + 1)]


def row_of(day: date, hall: Hall, record: Record, texts: Mapping[str, str], gap: str | None) -> DrawRow:
    """`gap` is why the search is unfinished; None if it is finished, or has read all that there is so far."""
    verdict = weigh(record.testimonies)
    is_too_early = verdict.status == "not_found" and not record.is_finished
    return DrawRow(
        date=day.isoformat(),
        hall=hall.slug,
        hall_name=hall.name,
        status="not_searched" if gap else verdict.status,
        count=None if gap else verdict.count,
        qualifier=None if gap else verdict.qualifier,
        sources=[_source(each, texts) for each in verdict.sources],
        note=gap or (_NOT_YET_FOUND if is_too_early else _NOTES.get(verdict.status)),
    )


def stored_rows(database: Database, base_url: str, halls: Sequence[Hall], period: Period) -> list[DrawRow]:
    """A row for every hall and day, from the history alone, so it is free. Blocks, and raises StoreError."""
    records = database.session(lambda: History(database, base_url).read(period))
    return [
        row_of(day, hall, record, {}, None if record.is_finished else "この日の人数は履歴にありません。")
        for day in days_of(period)
        for hall in halls
        for record in [records.get((day, hall.slug), Record())]
    ]


def groups_of(rows: Iterable[DrawRow], group_by: GroupBy) -> list[DrawGroup]:
    by_hall: dict[str, dict[str, list[int]]] = {}
    for row in rows:
        by_key = by_hall.setdefault(row["hall"], {})
        if row["count"] is not None:
            by_key.setdefault(_KEYS[group_by](date.fromisoformat(row["date"])), []).append(row["count"])
    return [
        DrawGroup(hall=hall, key=key, days=len(counts), median=_middle(counts), min=min(counts), max=max(counts))
        for hall, by_key in by_hall.items()
        for key, counts in sorted(by_key.items(), key=lambda each: (WEEKDAYS.find(each[0]), each[0]))
    ]


def _middle(counts: list[int]) -> float:
    return int(middle) if (middle := median(counts)) % 1 == 0 else middle


def _source(testimony: Testimony, texts: Mapping[str, str]) -> DrawSource:
    source = DrawSource(
        url=post_url(testimony.post_id, ""),
        posted_at_jst=testimony.posted_at,
        count=testimony.count,
        qualifier=QUALIFIERS[testimony.kind],
    )
    if testimony.post_id in texts:
        source["text"] = texts[testimony.post_id]
    return source
