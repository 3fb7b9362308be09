"""Keeps other people's text from acting as Markdown."""

import re

from hall_toolkit.core.plain_text import one_line, visible

_SYNTAX = re.compile(
    # Some viewers link an address even when it is escaped, but none looks inside a code span.
    r"(?P<address>(?i:https?://|www\.)[!-;=?-\[\]-_a-{}~]+)"
    r"|(?P<entity>[<>`]|^[ \t])"  # an indent would start a code block
    r"|[\\*_\[\]!#|~$&{}]"
    r"|:(?=//|[A-Za-z])|/(?=/)|\.(?=[^\s0-9])|(?<=[!-~])@"  # what would make a link of a bare address
    r"|^[-+=:]|(?<=[0-9])[.)](?=\s|$)",
    re.MULTILINE,
)


def as_text(text: str) -> str:
    """Markdown that shows exactly this text."""
    return _SYNTAX.sub(_escape, visible(text))


def as_text_in_a_line(text: str) -> str:
    """Where something stands before it, so that its first character can open no block."""
    return as_text(f"、{text}")[1:]


def _escape(syntax: re.Match[str]) -> str:
    if syntax["address"]:
        return f"`{syntax[0]}`"
    if syntax["entity"]:
        return {"<": "&lt;", ">": "&gt;"}.get(syntax[0], f"&#{ord(syntax[0])};")
    return f"\\{syntax[0]}"


def as_line(text: str) -> str:
    return as_text(one_line(text))


def as_quote(text: str) -> str:
    return "  \n".join(f"> {line}".rstrip(" ") for line in as_text(text).split("\n"))


def as_link(label: str, url: str) -> str:
    return f"[{as_line(label)}]({as_target(url)})"


def as_target(url: str) -> str:
    return re.sub(r"[()|`]|&(?=#?\w+;)", r"\\\g<0>", url)


def as_table(header: list[str], rows: list[list[str]]) -> str:
    """The cells are Markdown already."""
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows))
