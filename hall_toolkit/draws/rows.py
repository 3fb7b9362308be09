"""What is kept as rows of the result, and the arithmetic over them."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import date, datetime, timedelta
from functools import cache
from statistics import median
from typing import Literal, NamedTuple

from hall_toolkit.core.addresses import post_url
from hall_toolkit.core.dates import JST, WEEKDAYS, Period, now_jst
from hall_toolkit.core.halls import Hall, special_day_test
from hall_toolkit.core.report_document import no_count
from hall_toolkit.core.shapes import DrawGroup, DrawRow, DrawSource, UsualCount
from hall_toolkit.draws import notes
from hall_toolkit.draws.agreement import QUALIFIERS, DrawVerdict, Testimony
from hall_toolkit.draws.dossier import Dossier
from hall_toolkit.draws.history import DayAndSlug, History, Kept, RecordedCount
from hall_toolkit.runtime.store.database import Database

GroupBy = Literal["weekday", "last_digit", "week", "day_type", "visit"]

NO_VISIT = "なし"
_DAY_OFF, _WORKING_DAY = "土日祝", "平日"
_YEAR = timedelta(days=365)
_FEWEST_FOR_USUAL = 3


class RowFindings(NamedTuple):
    """How a call leaves a day."""

    dossier: Dossier
    verdict: DrawVerdict | None  # None if too little has been read to give one
    gap: str  # and then why
    texts: Mapping[str, str] = {}  # of the posts that it fetched


def stored_rows(database: Database, base_url: str, halls: Sequence[Hall], period: Period) -> list[DrawRow]:
    """A row for every hall and day, from the history alone, so it is free. Blocks, and raises StoreError."""
    kept = database.session(lambda: History(database, base_url).read(halls, with_year_before(period)))
    return rows_of(kept, halls, period, {}, notes.NOT_STORED)


def with_year_before(period: Period) -> Period:
    return Period(period.first - _YEAR, period.last)


def days_of(period: Period) -> list[date]:
    return [period.first + timedelta(days=offset) for offset in range((period.last - period.first).days + 1)]


def rows_of(
    kept: Kept, halls: Sequence[Hall], period: Period, findings: Mapping[DayAndSlug, RowFindings], gap: str
) -> list[DrawRow]:
    """`kept` takes in the year before. `gap` is the note for a past day that has no verdict, and no finding."""
    known: dict[DayAndSlug, RowFindings | RecordedCount] = {
        key: RowFindings(each, each.standing, gap) if isinstance(each, Dossier) else each for key, each in kept.items()
    }
    known |= findings
    by_slug, nothing = {hall.slug: hall for hall in halls}, RowFindings(Dossier([]), None, gap)
    series: defaultdict[tuple[str, str], list[tuple[date, int]]] = defaultdict(list)
    for (day, slug), each in sorted(known.items()):
        count = each.people if isinstance(each, RecordedCount) else each.verdict.count if each.verdict else None
        if count is not None:
            series[slug, day_type(by_slug[slug], day)].append((day, count))
    rows = []
    for day in days_of(period):
        for hall in halls:
            row = _row(day, hall, known.get((day, hall.slug), nothing))
            alike = series[hall.slug, row["day_type"]]
            before = alike[bisect_left(alike, (day - _YEAR,)) : bisect_left(alike, (day,))]
            if len(before) >= _FEWEST_FOR_USUAL:
                row["usual"] = _spread([count for _, count in before])
            rows.append(row)
    return rows


def day_type(hall: Hall, day: date) -> str:
    special = next((written for written in hall.special_days if special_day_test(written)(day)), None)
    return special or (
        _DAY_OFF if day.weekday() >= WEEKDAYS.index("土") or day in _holidays(day.year) else _WORKING_DAY
    )


def groups_of(
    rows: Iterable[DrawRow], group_by: GroupBy, visits: Mapping[DayAndSlug, Sequence[str]]
) -> list[DrawGroup]:
    by_hall: dict[str, dict[str, list[int]]] = {}
    for row in rows:
        by_key, day = by_hall.setdefault(row["hall"], {}), date.fromisoformat(row["date"])
        if row["count"] is not None:
            keys = {
                "weekday": [WEEKDAYS[day.weekday()]],
                "last_digit": [str(day.day % 10)],
                "week": [(day - timedelta(days=day.weekday())).isoformat()],
                "day_type": [row["day_type"]],
                "visit": visits.get((day, row["hall"])) or [NO_VISIT],
            }
            for key in keys[group_by]:
                by_key.setdefault(key, []).append(row["count"])
    last = {key: place for place, key in enumerate((*WEEKDAYS, _DAY_OFF, _WORKING_DAY, NO_VISIT), 1)}
    return [
        DrawGroup(hall=hall, key=key, **_spread(by_key[key]))
        for hall, by_key in by_hall.items()
        for key in sorted(by_key, key=lambda key: (last.get(key, 0), key))
    ]


@cache
def _holidays(year: int) -> frozenset[date]:
    from holidays.countries.japan import Japan  # slow to import, and most commands need no calendar

    return frozenset(Japan(years=year))


def _spread(counts: list[int]) -> UsualCount:
    middle = median(counts)
    return UsualCount(days=len(counts), median=middle if middle % 1 else int(middle), min=min(counts), max=max(counts))


def _row(day: date, hall: Hall, known: RowFindings | RecordedCount) -> DrawRow:
    row = no_count(day.isoformat(), hall.slug, hall.name, "") | {"day_type": day_type(hall, day)}
    if isinstance(known, RecordedCount):
        people, qualifier, note = known
        return row | {"status": "recorded", "count": people, "qualifier": qualifier, "note": note, "final": True}
    dossier, verdict = known.dossier, known.verdict
    if dossier.testimonies:
        row["sources"] = [_source(each, known.texts) for each in (verdict or dossier.verdict).sources]
    if verdict:
        row["status"], row["count"], row["qualifier"] = verdict.status, verdict.count, verdict.qualifier
        row["note"], row["final"] = notes.on_a_verdict(verdict.status, is_final=dossier.is_final), dossier.is_final
    else:
        hall = dossier.as_drawn(hall)
        is_drawn = datetime.combine(day, hall.draw_time, JST) + timedelta(minutes=1) <= now_jst()
        row["note"] = known.gap if is_drawn else notes.not_yet_drawn(hall)
    return row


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
