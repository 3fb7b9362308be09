"""Draw counts as a chart, a card and a page."""

from collections.abc import Sequence
from datetime import date

from markupsafe import Markup

from hall_toolkit.core.results import DEMO_NOTICE
from hall_toolkit.core.shapes import DrawResult, DrawRow
from hall_toolkit.display.html import render_page, templates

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


def draws_card(result: DrawResult) -> Markup:
    rows, is_one_day = result["days"], result["date_from"] == result["date_to"]
    card = templates.get_template("draws_card.html").render(
        result=result,
        tables=[rows] if is_one_day else by_hall(rows),
        is_one_day=is_one_day,
        names={row["hall"]: row["hall_name"] for row in rows},
        chart=rows and not is_one_day and trend_chart(rows, is_demo=DEMO_NOTICE in result["cautions"]),
    )
    return Markup(card)


def draws_page(result: DrawResult) -> str:
    """The whole page, for a file."""
    period = "〜".join(dict.fromkeys((result["date_from"], result["date_to"])))
    return render_page("draws_page.html", title=f"抽選人数 {period}", card=draws_card(result), result=result)
