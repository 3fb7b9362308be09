"""The template environment that the notebook cards and the pages share."""

from urllib.parse import quote

from jinja2 import ChoiceLoader, Environment, PackageLoader
from markdown_it.token import Token
from markupsafe import Markup

from hall_toolkit.core.addresses import web_url
from hall_toolkit.core.dates import jst_label
from hall_toolkit.core.plain_text import visible
from hall_toolkit.display import claims, draw_labels, post_labels
from hall_toolkit.display.cautions import for_a_reader
from hall_toolkit.display.prose import parser


def _prose(blocks: list[Token]) -> Markup:
    return Markup(parser.renderer.render(blocks, parser.options, {}))


def _image_source(url: object, description: object) -> str | None:
    """The demo's images exist nowhere, so they are drawn from their descriptions."""
    if not post_labels.is_invented(url):
        return web_url(url)
    return "data:image/svg+xml," + quote(templates.get_template("demo_image.svg").render(description=description))


def _without_controls(value: object) -> object:
    return type(value)(visible(str(value))) if isinstance(value, str) else value


templates = Environment(
    loader=ChoiceLoader([PackageLoader("hall_toolkit", f"{part}/templates") for part in ("display", "report")]),
    autoescape=True,
    finalize=_without_controls,  # on every value, so that no template can forget it
    trim_blocks=True,
    lstrip_blocks=True,
)
templates.filters.update(
    jst=jst_label, prose=_prose, web_url=web_url, image_source=_image_source, for_a_reader=for_a_reader
)
templates.globals.update(claim_labels=claims, draw_labels=draw_labels, post_labels=post_labels)
