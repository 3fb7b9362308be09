"""Sees through Markdown's and HTML's escapes, which hide an address from a pattern but not from a viewer."""

import html
import re
from collections.abc import Callable

from hall_toolkit.evidence.bare_links import find_addresses

_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ue000-\ue002]")
_ESCAPE = re.compile(
    r"(?<!\\)\\++(?P<char>[!-%'-/:-@\[-`{-~])"
    r"|(?<!\\)\\*+&(?:amp;)*(?P<entity>#[0-9]{1,8}|#[xX][0-9a-fA-F]{1,8}|[a-zA-Z][a-zA-Z0-9]{1,31});"
)


def without_controls(text: str) -> str:
    """Also without the private characters that the link check uses as tokens, however they are spelled."""
    text = _CONTROLS.sub("", text.replace("\r\n", "\n").replace("\r", "\n"))
    return _ESCAPE.sub(lambda escape: "\ufffd" if _CONTROLS.match(_decode(escape)) else escape[0], text)


def unescape(text: str) -> str:
    return _ESCAPE.sub(_decode, text)


def reveal_addresses(text: str, is_known: Callable[[str], object]) -> str:
    """Undoes the escapes inside each address that is not known as it stands, and no others."""
    if not _ESCAPE.search(text):
        return text
    plain, origins = unescape(text), _origins(text)
    pieces, position = [], 0
    for address in find_addresses(plain):
        start, end = origins[address.start], origins[address.end]
        if not address.may_be_words and not is_known(text[start:end]):
            pieces += [text[position:start], plain[address.start : address.end]]
            position = end
    return "".join([*pieces, text[position:]])


def _origins(text: str) -> list[int]:
    """Where each character of the unescaped text began, and then the end."""
    origins: list[int] = []
    position = 0
    for escape in _ESCAPE.finditer(text):
        origins += [*range(position, escape.start()), *[escape.start()] * len(_decode(escape))]
        position = escape.end()
    return [*origins, *range(position, len(text) + 1)]


def _decode(escape: re.Match[str]) -> str:
    return escape["char"] or html.unescape(f"&{escape['entity']};") or "\x00"
