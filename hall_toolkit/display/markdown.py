"""Writes Markdown that means the same in any viewer: other people's text as text, and a model's prose from tokens.

A backslash is used only where every one of WordPress's parsers undoes it. Anything else is a numeric entity.
"""

import re
import textwrap
from itertools import groupby

from markdown_it.token import Token

from hall_toolkit.core.addresses import web_url
from hall_toolkit.core.safe_text import one_line
from hall_toolkit.display.post_labels import legible

_SYNTAX = re.compile(
    # Some viewers link an address even when it is escaped, but none looks inside a code span.
    r"(?P<address>(?i:https?://|www\.)[!-;=?-Z\]-_a-{}~]+)"
    r"|(?P<entity>[<>`\\~$&]|^[ \t=:]"  # an indent would start a code block
    r"|:(?=//|[A-Za-z])|/(?=/)|(?<=[!-~])@)"  # these and the stop below would make a link of a bare address
    r"|[*_\[\]!#|{}]|\.(?=[^\s0-9])|^[-+]|(?<=[0-9])[.)](?=\s|$)",
    re.MULTILINE,
)


def as_text(text: str) -> str:
    """Markdown that shows exactly this text."""
    return _SYNTAX.sub(_escape, legible(text))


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
    return f"[{as_line(label)}]({_as_target(url)})" if web_url(url) else as_line(label)


def _as_target(url: str) -> str:
    return re.sub(r"[()|`]", r"\\\g<0>", re.sub(r"&(?=#?\w+;)", "&#38;", url))


def as_table(header: list[str], rows: list[list[str]]) -> str:
    """The cells are Markdown already."""
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows))


_EMPHASIS = {"strong": "**", "em": "*", "s": "~~"}


def prose_markdown(blocks: list[Token]) -> str:
    opened: list[Token] = []
    parts: list[list[str]] = [[]]
    for token in blocks:
        if token.nesting == 1:
            opened.append(token)
            parts.append([])
        elif token.nesting == -1:
            inside = parts.pop()
            parts[-1].append(_container(opened.pop(), inside))
        elif token.type == "inline":
            parts[-1].append(_inline(token.children or [], "  \n" if opened[-1].tag == "p" else "<br>"))
        else:
            parts[-1].append("***" if token.type == "hr" else as_text(token.content.strip()).replace("\n", "  \n"))
    return "\n\n".join(parts[0])


def _container(opening: Token, inside: list[str]) -> str:
    match opening.tag:
        case "h4" | "h5" | "h6":
            return f"{'#' * int(opening.tag[1])} {inside[0]}"
        case "blockquote":
            return textwrap.indent("\n\n".join(inside), "> ", lambda _: True)
        case "li":
            marker = f"{opening.info}. " if opening.info else "- "
            item = "".join(("\n" if part.startswith(("- ", "1. ")) else "\n\n") + part for part in inside).lstrip("\n")
            return marker + textwrap.indent(item, " " * max(len(marker), 4)).lstrip(" ")  # Showdown flattens less
        case "tr":
            return f"| {' | '.join(inside)} |"
        case "thead":
            return as_table(inside[0][2:-2].split(" | "), [])
        case _:
            return "\n".join(inside)


def _inline(tokens: list[Token], line_break: str) -> str:
    targets: list[str] = []
    parts = [""]
    # Text is escaped in whole runs, because an address could be split between two tokens.
    for is_text, run in groupby(tokens, lambda token: token.type in ("text", "code_inline")):
        if is_text:
            text = "".join(token.content for token in run).replace("\n", " ")
            parts[-1] += as_text(text) if parts[-1][-1:] in ("", "\n") else as_text_in_a_line(text)
            continue
        for token in run:
            if token.nesting == 1:
                targets.append(str(token.attrs.get("href", "")))
                parts.append("")
            elif token.nesting == -1:
                inside = parts.pop()
                parts[-1] += _span(token.tag, inside, targets.pop(), is_crowded=parts[-1].endswith(("*", "~")))
            elif token.type == "image":
                parts[-1] += as_link("画像", str(token.attrs["src"]))
            else:
                parts[-1] += line_break
    return parts[0]


def _span(tag: str, inside: str, target: str, *, is_crowded: bool) -> str:
    if tag == "a":
        return f"<{target}>" if inside == as_line(target) and "|" not in target else f"[{inside}]({_as_target(target)})"
    if inside[:1].isalnum() and inside[-1].isalnum() and not is_crowded:
        return f"{_EMPHASIS[tag]}{inside}{_EMPHASIS[tag]}"
    return f"<{tag}>{inside}</{tag}>"  # beside punctuation, most viewers would show the stars
