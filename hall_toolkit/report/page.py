"""The report as one HTML page, and its chart."""

from markupsafe import Markup

from hall_toolkit.display.page import render_page
from hall_toolkit.display.trend import trend_chart
from hall_toolkit.report import wording
from hall_toolkit.report.document import Report
from hall_toolkit.report.view import grok_prose, hall_views


def to_html(report: Report) -> str:
    return render_page(
        "report.html",
        title=wording.title(report),
        report=report,
        halls=hall_views(report),
        grok=grok_prose(report),
        chart=to_svg(report),
        wording=wording,
    )


def to_svg(report: Report) -> Markup:
    return trend_chart(report["trend"], is_demo=report["is_demo"])
