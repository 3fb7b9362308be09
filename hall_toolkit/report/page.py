"""The report as one HTML page, with no scripts."""

from functools import partial

from markupsafe import Markup

from hall_toolkit.core.results import Json, list_at
from hall_toolkit.display.page import render_page
from hall_toolkit.display.prose import read_prose
from hall_toolkit.evidence.supplied_links import SuppliedLinks
from hall_toolkit.report import wording
from hall_toolkit.report.chart import to_svg


def to_html(report: Json) -> str:
    links = SuppliedLinks(strangers_as_text=True)
    for section in report["halls"]:
        links.add_result(section)
    links.add_result({"citations": [source["url"] for source in list_at(report, "grok", "sources")]})
    read, chart = partial(read_prose, links=links), Markup(to_svg(report))
    return render_page(
        "report.html", title=wording.title(report), report=report, wording=wording, chart=chart, read=read
    )
