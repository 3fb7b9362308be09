"""Keeps other people's text from acting as Markdown."""

import re

from hall_toolkit.core.plain_text import one_line, visible

_SYNTAX = re.compile(
    r"[\\`*_\[\]!#|~$&{}]"
    r"|:(?=//|[A-Za-z])|/(?=/)|\.(?=[A-Za-z])|(?<=[A-Za-z0-9])@"  # what would make a link of a bare address
    r"|^[-+=:]|(?<=[0-9])[.)](?=\s|$)",
    re.MULTILINE,
)
_BLOCK_OPENER = re.compile(r"^((?:(?:[-*+]|[0-9]++[.)])?[ \t])*+)([#>]|```|~~~|(?:=++|--++)[ \t]*+$)", re.MULTILINE)


def as_text(text: str) -> str:
    """Markdown that shows exactly this text."""
    escaped = _SYNTAX.sub(r"\\\g<0>", visible(text)).replace("<", "&lt;").replace(">", "&gt;")
    return re.sub(r"(?m)^[ \t]", lambda space: f"&#{ord(space[0])};", escaped)  # an indent would start a code block


def as_line(text: str) -> str:
    return as_text(one_line(text))


def as_target(url: str) -> str:
    return re.sub(r"[()]|&(?=#?\w+;)", r"\\\g<0>", url)


def as_paragraphs(markdown: str) -> str:
    """A model's prose, unable to pose as one of the report's headings or quoted posts, or to swallow what follows."""
    return _BLOCK_OPENER.sub(r"\1\\\2", markdown.strip())
