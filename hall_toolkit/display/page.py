"""A whole HTML page: one file, with no scripts."""

import base64
import hashlib

from markupsafe import Markup

from hall_toolkit.display.html import templates

_STYLE = "\n".join(templates.get_template(name).render() for name in ("cards.css", "page.css"))
_STYLE_HASH = base64.b64encode(hashlib.sha256(_STYLE.encode()).digest()).decode()
CONTENT_POLICY = (
    f"default-src 'none'; img-src https: data:; style-src 'sha256-{_STYLE_HASH}'; base-uri 'none'; form-action 'none'"
)


def render_page(template: str, **values: object) -> str:
    """`template` extends `page.html`."""
    return templates.get_template(template).render(style=Markup(_STYLE), policy=CONTENT_POLICY, **values)
