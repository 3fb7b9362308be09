"""The report as one HTML page, with no scripts."""

import base64
import hashlib

from markupsafe import Markup

from hall_toolkit.core.plain_text import visible
from hall_toolkit.core.results import Json, map_strings
from hall_toolkit.display.html import templates
from hall_toolkit.report import wording
from hall_toolkit.report.chart import to_svg

_STYLE = "\n".join(templates.get_template(name).render() for name in ("cards.css", "page.css"))
_STYLE_HASH = base64.b64encode(hashlib.sha256(_STYLE.encode()).digest()).decode()
CONTENT_POLICY = (
    f"default-src 'none'; img-src https: data:; style-src 'sha256-{_STYLE_HASH}'; base-uri 'none'; form-action 'none'"
)


def to_html(report: Json) -> str:
    return templates.get_template("page.html").render(
        report=map_strings(report, visible),
        wording=wording,
        chart=Markup(to_svg(report)),
        style=Markup(_STYLE),
        policy=CONTENT_POLICY,
    )
