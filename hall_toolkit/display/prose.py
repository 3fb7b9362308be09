"""Reads a model's Markdown, once, into tokens that can link only where they are allowed to.

Every view is written from these tokens and never from the text, so nothing that is done to the text on its way here,
such as unfencing or unescaping, can put a link in front of a reader.
"""

import re
from collections.abc import Iterable, Iterator

from markdown_it.rules_inline.state_inline import Delimiter, StateInline
from markdown_it.token import Token

from hall_toolkit.checks.link_check import SuppliedLinks, check_links
from hall_toolkit.checks.viewer import MarkdownParser
from hall_toolkit.core.addresses import post_id_in
from hall_toolkit.core.results import Json, text_at
from hall_toolkit.display.post_labels import is_invented

_BARE_URL_OR_BREAK = re.compile(r"(https?://[!-;=?-~]*[A-Za-z0-9/=_#-]|<br ?/?>)")
_RAISED_ARM = re.compile(r"(?<![\]\\])\\\((?=[^\w\s])")  # of \(^o^)/, which is no escape
_STARS = re.compile(r"\*{2,}")
_TOP_HEADING = 4  # below the headings of the page around it


def _bold_beside_punctuation(state: StateInline, silent: bool) -> bool:
    """CommonMark wants a space outside `**「語」**`, and Japanese has none."""
    stars = _STARS.match(state.src, state.pos, state.posMax)
    if silent or not stars:
        return False
    before, after = state.src[max(0, stars.start() - 1) : stars.start()], state.src[stars.end() : stars.end() + 1]
    for star in stars[0]:
        state.push("text", "", 0).content = star
        position = len(state.tokens) - 1
        state.delimiters.append(
            Delimiter(ord(star), len(stars[0]), position, -1, open=bool(after.strip()), close=bool(before.strip()))
        )
    state.pos = stars.end()
    return True


parser = MarkdownParser("commonmark", {"html": False, "breaks": True})
parser.enable(["table", "strikethrough"]).disable("reference")
parser.inline.ruler.before("emphasis", "japanese_bold", _bold_beside_punctuation)
parser.ready()


def read_prose(markdown: str, links: SuppliedLinks) -> list[Token]:
    """A link that was not supplied becomes its label and address, as text, and such an image its description.

    Only a post is linked under a label. Any other address is shown, since a stranger may have chosen it.
    """
    blocks = parser.parse(_RAISED_ARM.sub(r"\\\\(", markdown))
    for block in blocks:
        if block.type.startswith("heading"):
            block.tag = f"h{max(_TOP_HEADING, int(block.tag[1]))}"
        if style := block.attrs.pop("style", None):  # the page's policy forbids inline styles
            block.attrs["align"] = str(style).removeprefix("text-align:")
        if block.children:
            block.children = list(_confined(list(_faces_as_written(block.children)), links))
            if block.level == 1 and _BARE_URL_OR_BREAK.fullmatch("".join(each.content for each in block.children)):
                block.children.insert(0, _text("リンク: "))  # WordPress embeds a paragraph that is only an address
    return blocks


def linked_in(blocks: Iterable[Token]) -> list[str]:
    tokens = (token for block in blocks for token in block.children or ())
    return list(dict.fromkeys(str(token.attrs["href"]) for token in tokens if token.type == "link_open"))


def _faces_as_written(tokens: list[Token]) -> Iterator[Token]:
    """`(*^^*)`, `@_name_` and what is quoted from a post are text, though Markdown would read emphasis in them."""
    quotations, before, as_text = 0, "", list[bool]()
    for token in tokens:
        if token.type in ("em_open", "s_open", "strong_open"):
            is_a_face = token.type != "strong_open" and (quotations > 0 or before in ("(", "（"))
            as_text.append(is_a_face or token.markup.startswith("_"))
            token = _text(token.markup) if as_text[-1] else token
        elif token.type in ("em_close", "s_close", "strong_close") and as_text.pop():
            token = _text(token.markup)
        elif token.type == "code_inline" and quotations > 0:
            token = _text(token.markup + token.content + token.markup)
        quotations += token.content.count("「") - token.content.count("」")
        before = token.content[-1:] or before
        yield token


def _confined(tokens: list[Token], links: SuppliedLinks) -> Iterator[Token]:
    opened: list[Token] = []
    for token in tokens:
        if token.type == "link_open":
            opened.append(token)
            url = links.find(str(token.attrs["href"])) if len(opened) == 1 else None
            if url and (post_id_in(url) or token.markup == "autolink"):
                yield _link_to(url)
        elif token.type == "link_close":
            target = str(opened.pop().attrs["href"])
            url = None if opened else links.find(target)
            if url and (post_id_in(url) or token.markup == "autolink"):
                yield token
            elif url:
                yield from (_text("（"), *_shown_in_full(url), _text("）"))
            elif token.markup != "autolink":
                yield _text(f"（{target}）")
        elif token.type == "image":
            url, description = links.find(str(token.attrs["src"])) or "", _text(token.content or "画像")
            is_shown = url in links.media and not is_invented(url)
            yield Token("image", "img", 0, attrs={"src": url}, children=[description]) if is_shown else description
        elif token.type == "text" and not opened:
            yield from _running_text(token.content, links)
        else:
            yield token


def _running_text(text: str, links: SuppliedLinks) -> Iterator[Token]:
    for i, piece in enumerate(_BARE_URL_OR_BREAK.split(text)):
        if i % 2 and piece.startswith("<"):
            yield Token("hardbreak", "br", 0)  # the only way to break a line in a table's cell
        elif i % 2 and (url := links.find(piece)):
            yield from _shown_in_full(url)
        elif piece:
            yield _text(piece)


def _shown_in_full(url: str) -> list[Token]:
    return [_link_to(url), _text(url), Token("link_close", "a", -1)]


def _link_to(url: str) -> Token:
    return Token("link_open", "a", 1, attrs={"href": url, "rel": "noopener noreferrer nofollow", "target": "_blank"})


def _text(content: str) -> Token:
    return Token("text", "", 0, content=content)


def links_of(result: Json) -> SuppliedLinks:
    """It may link only to its own citations."""
    links = SuppliedLinks()
    links.add_result(result)
    return links


def checked_summary(result: Json) -> str:
    return check_links(text_at(result, "summary"), links_of(result)).text
