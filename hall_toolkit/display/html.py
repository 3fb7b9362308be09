"""The template environment that cards and pages share, and a whole page: one file, with no scripts."""

import base64
import hashlib
from urllib.parse import quote

from jinja2 import Environment, PackageLoader
from markdown_it.token import Token
from markupsafe import Markup

from hall_toolkit.core.addresses import post_id_in, web_url
from hall_toolkit.core.dates import jst_label
from hall_toolkit.core.wording import for_a_writer
from hall_toolkit.display import claim_labels, draw_labels, fact_labels, post_labels
from hall_toolkit.display.prose import parser


def _prose(blocks: list[Token]) -> Markup:
    return Markup(parser.renderer.render(blocks, parser.options, {}))


def _image_source(url: object, description: object) -> str | None:
    """The demo's images exist nowhere, so they are drawn from their descriptions."""
    if not post_labels.is_invented(url):
        return web_url(url)
    return "data:image/svg+xml," + quote(templates.get_template("demo_image.svg").render(description=description))


def _without_controls(value: object) -> object:
    return type(value)(post_labels.legible(str(value))) if isinstance(value, str) else value


templates = Environment(
    loader=PackageLoader("hall_toolkit.display"),
    autoescape=True,
    finalize=_without_controls,  # on every value, so that no template can forget it
    trim_blocks=True,
    lstrip_blocks=True,
)
templates.filters.update(jst=jst_label, web_url=web_url, post_id=post_id_in, for_a_writer=for_a_writer)
templates.filters.update(prose=_prose, image_source=_image_source)
templates.globals.update(
    claim_labels=claim_labels, draw_labels=draw_labels, fact_labels=fact_labels, post_labels=post_labels
)


_STYLE = "\n".join(templates.get_template(name).render() for name in ("cards.css", "page.css"))
_STYLE_HASH = base64.b64encode(hashlib.sha256(_STYLE.encode()).digest()).decode()
CONTENT_POLICY = (
    f"default-src 'none'; img-src https: data:; style-src 'sha256-{_STYLE_HASH}'; base-uri 'none'; form-action 'none'"
)


def render_page(template: str, **values: object) -> str:
    """`template` extends `page.html`."""
    return templates.get_template(template).render(style=Markup(_STYLE), policy=CONTENT_POLICY, **values)
