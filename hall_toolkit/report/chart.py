"""Posts by JST hour and hall."""

from collections import Counter
from datetime import datetime, timedelta

from hall_toolkit.core.results import Json
from hall_toolkit.display.html import templates
from hall_toolkit.report import wording

_HOUR = timedelta(hours=1)


def hourly_counts(report: Json) -> tuple[list[datetime], list[list[int]]]:
    """The hours of the report, and for each hall its count in each of them."""
    start, end = (datetime.fromisoformat(report[name]) for name in ("starts_at", "ends_at"))
    hours = [start + i * _HOUR for i in range((end - start) // _HOUR)]
    counters = (
        Counter((datetime.fromisoformat(post["created_at"]) - start) // _HOUR for post in section["posts"])
        for section in report["halls"]
    )
    return hours, [[counter[i] for i in range(len(hours))] for counter in counters]


def to_svg(report: Json) -> str:
    hours, counts = hourly_counts(report)
    made_at = datetime.fromisoformat(report["made_at"])
    return templates.get_template("chart.svg").render(
        hours=hours,
        rows=list(zip(report["halls"], counts, strict=True)),
        tallest=max(3, *map(max, counts)),
        hours_begun=sum(hour <= made_at for hour in hours),
        is_demo=report["is_demo"],
        wording=wording,
    )
