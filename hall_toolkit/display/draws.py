"""A draw-count result as a chart and tables."""

from markupsafe import Markup

from hall_toolkit.core.results import DEMO_NOTICE
from hall_toolkit.core.shapes import DrawResult
from hall_toolkit.display.html import templates
from hall_toolkit.display.page import render_page
from hall_toolkit.display.trend import by_hall, trend_chart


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
