"""JST days, as people type them and as instants."""

import re
import unicodedata
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta, timezone

from hall_toolkit.core.errors import excerpt, invalid

JST = timezone(timedelta(hours=9), "JST")
MAX_PERIOD_DAYS = 62
WEEKDAYS = "月火水木金土日"
_REIWA_YEAR_ZERO = 2018
_DASHES = str.maketrans(dict.fromkeys("‐‑‒–—―−ー", "-"))
_TYPED_DATE = re.compile(
    r"(?:(?P<year>[12][0-9]{3})|(?:令和|R) ?(?P<reiwa>[1-9][0-9]?|0[1-9]|元)) ?[-/.年] ?"
    r"(?P<month>[0-9]{1,2}) ?[-/.月] ?(?P<day>[0-9]{1,2}) ?日?"
    rf"(?: ?\([{WEEKDAYS}](?:曜日?)?(?:・?祝)?\))?"
)
_TYPED_CLOCK = re.compile(
    r"(?P<half>午前|午後)?(?P<hour>[0-9]{1,2})"
    r"(?::(?P<minute>[0-5][0-9])(?::00)?|時(?:(?P<spoken>[0-5]?[0-9])分?|(?P<thirty>半))?)"
)


def now_jst() -> datetime:
    return datetime.now(JST)


def parse_date(value: object, field: str) -> date:
    if isinstance(value, datetime):  # pandas' Timestamp too. Its NaT has no zone, and is written as NaT.
        value = (value.astimezone(JST) if value.tzinfo else value).isoformat()[:10]
    elif isinstance(value, date):
        value = value.isoformat()
    text = unicodedata.normalize("NFKC", value.strip()[:60]).translate(_DASHES) if isinstance(value, str) else ""
    if typed := _TYPED_DATE.fullmatch(text):
        year = int(typed["year"] or _REIWA_YEAR_ZERO + int(typed["reiwa"].replace("元", "1")))
        with suppress(ValueError):
            return date(year, int(typed["month"]), int(typed["day"]))
    raise invalid(
        field,
        f"「{excerpt(value)}」を日付として読めません。実在する日付を年から YYYY-MM-DD の形で指定してください"
        f"（今日は日本時間で {now_jst().date()} です）。",
    )


def parse_clock(value: object, field: str) -> str:
    """A time of day as HH:MM, up to 24:00."""
    text = unicodedata.normalize("NFKC", value[:60]) if isinstance(value, str) else ""
    if typed := _TYPED_CLOCK.fullmatch("".join(text.split()).replace("正午", "12時")):
        hour, minute = int(typed["hour"]), int(typed["minute"] or typed["spoken"] or 30 * bool(typed["thirty"]))
        hour += 12 * (typed["half"] == "午後" and hour < 12)
        if (hour, minute) <= (24, 0):
            return f"{hour:02}:{minute:02}"
    raise invalid(field, f"「{excerpt(value)}」を時刻として読めません。0:00〜24:00 を 9:30 の形で指定してください。")


def since_midnight(clock: str) -> timedelta:
    return timedelta(hours=int(clock[:2]), minutes=int(clock[3:]))


def day_label(day: date) -> str:
    return f"{day.year}年{day.month}月{day.day}日（{WEEKDAYS[day.weekday()]}）"


def time_label(moment: datetime) -> str:
    local = moment.astimezone(JST)
    return f"{local.month}/{local.day}（{WEEKDAYS[local.weekday()]}）{local:%H:%M}"


def jst_iso(moment: datetime | None) -> str | None:
    return moment.astimezone(JST).isoformat(timespec="seconds") if moment else None


def read_instant(text: object) -> datetime | None:
    """An ISO 8601 time with a zone, in JST; None for anything else."""
    with suppress(TypeError, ValueError, OverflowError):
        moment = datetime.fromisoformat(text)  # type: ignore[arg-type]
        return moment.astimezone(JST) if moment.tzinfo else None
    return None


def jst_label(timestamp: object) -> str:
    moment = read_instant(timestamp)
    return time_label(moment) if moment else "日時不明"


@dataclass(frozen=True)
class Period:
    """Whole JST days, both ends included."""

    first: date
    last: date

    @classmethod
    def between(cls, date_from: str | None, date_to: str | None, most_days: int = MAX_PERIOD_DAYS) -> "Period | None":
        if date_from is None and date_to is None:
            return None
        if date_from is None or date_to is None:
            raise invalid("date_from / date_to", "両方を指定してください。1日だけなら同じ日付にします。")
        period = cls(date.fromisoformat(date_from), date.fromisoformat(date_to))
        if period.first > period.last:
            raise invalid("date_from", "date_to と同じ日か、それより前の日にしてください。")
        if (period.last - period.first).days >= most_days:
            limit = f"{most_days // 365}年" if most_days >= 365 else f"両端を含めて{most_days}日"
            raise invalid("date_from / date_to", f"期間は{limit}以内にしてください。")
        return period

    @property
    def start(self) -> datetime:
        return datetime.combine(self.first, time.min, JST)

    @property
    def end(self) -> datetime:
        return datetime.combine(self.last, time(23, 59, 59), JST)

    def __contains__(self, moment: datetime) -> bool:
        return self.first <= moment.astimezone(JST).date() <= self.last
