"""The Markdown parser that threads share."""

from markdown_it import MarkdownIt


class MarkdownParser(MarkdownIt):
    """Keeps a link's target as written."""

    def normalizeLink(self, url: str) -> str:
        return url

    def ready(self) -> None:
        """For import time: markdown-it and mdurl fill tables on first use, and threads can see them half full."""
        self.parse("*a* <https://a.invalid/%41>")
