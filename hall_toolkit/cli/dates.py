"""Dates as people type them at a prompt. A model must write the year; a person sees which day was taken."""

import re
import unicodedata
from contextlib import suppress
from datetime import date, timedelta

import typer

from hall_toolkit.cli.terminal import warn
from hall_toolkit.core.dates import day_label, now_jst

_DAYS_AGO = {
    **dict.fromkeys(("明日", "あした", "あす", "tomorrow"), -1),
    **dict.fromkeys(("今日", "きょう", "本日", "today"), 0),
    **dict.fromkeys(("昨日", "きのう", "yesterday"), 1),
    **dict.fromkeys(("一昨日", "おととい"), 2),
}
_WITHOUT_YEAR = re.compile(r"([0-9]{1,2})[-/.月]([0-9]{1,2})日?(?:\([月火水木金土日](?:曜日?)?\))?")


def typed_day(typed: str | None, flag: str = "--date") -> str | None:
    """`昨日` or `12/25` as YYYY-MM-DD. Anything else is left for the tool to read, or to refuse."""
    if not (typed and (day := _day_meant(typed, now_jst().date()))):
        return typed
    warn(f"{flag} {typed.strip()}: {day.isoformat()}、{day_label(day)}として扱います。")
    return day.isoformat()


def typed_period(day: str | None, first: str | None, last: str | None) -> dict[str, str | None]:
    """`--date`, or `--from` and `--to`, as a tool's arguments."""
    if day and (first or last):
        raise typer.BadParameter("--date と、--from・--to は同時に指定できません。")
    day = typed_day(day)
    return {"date_from": day or typed_day(first, "--from"), "date_to": day or typed_day(last, "--to")}


def _day_meant(typed: str, today: date) -> date | None:
    text = "".join(unicodedata.normalize("NFKC", typed[:60]).lower().split())
    if text in _DAYS_AGO:
        return today - timedelta(days=_DAYS_AGO[text])
    if month_day := _WITHOUT_YEAR.fullmatch(text):
        tomorrow = today + timedelta(days=1)
        for year in range(tomorrow.year, tomorrow.year - 5, -1):  # far enough back for 29 February
            with suppress(ValueError):
                if (day := date(year, int(month_day[1]), int(month_day[2]))) <= tomorrow:
                    return day
    return None
