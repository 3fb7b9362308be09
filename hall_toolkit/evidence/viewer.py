"""What the least careful Markdown viewer would make of a text."""

from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token


class _Parser(MarkdownIt):
    """Accepts every scheme, and keeps targets as written."""

    def validateLink(self, url: str) -> bool:
        return True

    def normalizeLink(self, url: str) -> str:
        return url


_parser = _Parser("commonmark").enable("table")


def parse(text: str) -> tuple[list[Token], list[dict[str, Any]]]:
    """Every token, block or inline; and each link definition's `label`, `href` and lines (`map`)."""
    found: dict[str, Any] = {}
    blocks = _parser.parse(text, found)
    definitions = [entry | {"label": label} for label, entry in found.get("references", {}).items()]
    tokens = [each for block in blocks for each in (block, *(block.children or ()))]
    return tokens, [*definitions, *found.get("duplicate_refs", ())]
