"""The template environment that the notebook cards and the report share."""

import re
from urllib.parse import quote

from jinja2 import ChoiceLoader, Environment, PackageLoader
from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup

from hall_toolkit.core.addresses import web_url
from hall_toolkit.core.dates import jst_label

_DEMO_MEDIA = "https://media.demo.invalid/"
_BARE_URL = re.compile(r"(https?://[^\s]*[^\s.,:!?)*])")
_markdown = MarkdownIt("commonmark", {"html": False, "breaks": True}).enable("table")


def prose(checked_markdown: str) -> Markup:
    """Renders a model's Markdown. Its links must have been checked already."""
    blocks = _markdown.parse(checked_markdown)
    for block in blocks:
        block.children = _with_bare_urls_linked(block.children or [])
    return Markup(_markdown.renderer.render(blocks, _markdown.options, {}))


def _with_bare_urls_linked(tokens: list[Token]) -> list[Token]:
    linked, inside_link = [], False
    for token in tokens:
        if token.type in ("link_open", "link_close"):
            inside_link = token.type == "link_open"
        if token.type != "text" or inside_link:
            linked.append(token)
            continue
        for i, piece in enumerate(_BARE_URL.split(token.content)):
            text = Token("text", "", 0, content=piece)
            opening = Token("link_open", "a", 1, attrs={"href": piece})
            linked += [opening, text, Token("link_close", "a", -1)] if i % 2 else [text]
    for token in linked:
        if token.type == "link_open":
            token.attrs |= {"rel": "noopener noreferrer nofollow", "target": "_blank"}
    return linked


def image_source(url: object, description: object) -> str | None:
    """The demo's images exist nowhere, so they are drawn from their descriptions."""
    if not str(url).startswith(_DEMO_MEDIA):
        return web_url(url)
    return "data:image/svg+xml," + quote(templates.get_template("demo_image.svg").render(description=description))


templates = Environment(
    loader=ChoiceLoader([PackageLoader("hall_toolkit", f"{part}/templates") for part in ("display", "report")]),
    autoescape=True,
    trim_blocks=True,
    lstrip_blocks=True,
)
templates.filters.update(jst=jst_label, prose=prose, web_url=web_url, image_source=image_source)
