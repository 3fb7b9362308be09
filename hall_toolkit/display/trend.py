"""The chart of draw counts by day: a row of bars for each hall, on one scale."""

from collections.abc import Sequence
from datetime import date

from markupsafe import Markup

from hall_toolkit.core.shapes import DrawRow
from hall_toolkit.display.html import templates

TITLE = "抽選人数の推移"
_LABELLED_DAYS = 14  # on a phone, more bars than this leave no room for a number on each


def by_hall(rows: Sequence[DrawRow]) -> list[list[DrawRow]]:
    halls: dict[str, list[DrawRow]] = {}
    for row in rows:
        halls.setdefault(row["hall"], []).append(row)
    return list(halls.values())


def trend_chart(rows: Sequence[DrawRow], *, is_demo: bool) -> Markup:
    """An SVG that stands alone. `rows` has every hall and day, oldest first."""
    days = [date.fromisoformat(day) for day in dict.fromkeys(row["date"] for row in rows)]
    svg = templates.get_template("trend.svg").render(
        title=TITLE,
        days=days,
        halls=by_hall(rows),
        tallest=max([1, *(row["count"] or 0 for row in rows)]),
        is_roomy=len(days) <= _LABELLED_DAYS,
        is_demo=is_demo,
    )
    return Markup(svg)
