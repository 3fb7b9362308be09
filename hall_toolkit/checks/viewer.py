"""What the least careful Markdown viewer would make of a text."""

from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token


class MarkdownParser(MarkdownIt):
    """Keeps a link's target as written."""

    def normalizeLink(self, url: str) -> str:
        return url

    def ready(self) -> None:
        """For import time: markdown-it and mdurl fill tables on first use, and threads can see them half full."""
        self.parse("*a* <https://a.invalid/%41>")


class _Parser(MarkdownParser):
    """Accepts every scheme."""

    def validateLink(self, url: str) -> bool:
        return True


_parser = _Parser("commonmark")
_parser.enable("table")
_parser.ready()


def parse(text: str) -> tuple[list[Token], list[dict[str, Any]]]:
    """Every token, block or inline; and each link definition's `label`, `href` and lines (`map`)."""
    found: dict[str, Any] = {}
    blocks = _parser.parse(text, found)
    definitions = [entry | {"label": label} for label, entry in found.get("references", {}).items()]
    tokens = [each for block in blocks for each in (block, *(block.children or ()))]
    return tokens, [*definitions, *found.get("duplicate_refs", ())]
