"""Writes a model's prose back as Markdown that means the same in any viewer.

All of its text is escaped, code included, so the only links are those that the tokens hold.
"""

import textwrap
from itertools import groupby

from markdown_it.token import Token

from hall_toolkit.report.escaping import as_line, as_link, as_table, as_target, as_text, as_text_in_a_line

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
            return marker + textwrap.indent(item, " " * len(marker)).lstrip(" ")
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
        return f"<{target}>" if inside == as_line(target) and "|" not in target else f"[{inside}]({as_target(target)})"
    if inside[:1].isalnum() and inside[-1].isalnum() and not is_crowded:
        return f"{_EMPHASIS[tag]}{inside}{_EMPHASIS[tag]}"
    return f"<{tag}>{inside}</{tag}>"  # beside punctuation, most viewers would show the stars
