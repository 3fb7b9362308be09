"""The URLs that a model may repeat: those that the user or a tool gave."""

import re
from collections.abc import Container, Iterable
from typing import Any
from urllib.parse import unquote

from hall_toolkit.core.addresses import post_id_in, web_url
from hall_toolkit.core.results import Json, dig, list_at, map_strings, read_result

# One character of a URL in running text, or a balanced pair of parentheses. Japanese ends a URL.
_CHAR = r"[!#-'*-;=?-Z\\^_a-z~]"
URL_BODY = rf"(?:(?![,;]https?://){_CHAR}|\({_CHAR}*+\))"
TRAILING = ".,;:!?*_~'\\"
WIDE_URL_CHAR = r"[^\s\x00-\x7f、。，「」『』（）【】〔〕！？\ue000\ue001]"
_ASCII_URL = re.compile(rf"(?i:https?://|(?<![a-z0-9./-])(?:www\.|(?:x|twitter)\.com/)){URL_BODY}++", re.ASCII)
_WIDE_URL = re.compile(rf"https?://(?:{URL_BODY}|{WIDE_URL_CHAR}|[\[\]])++")


def _key(url: str) -> str:
    """Spellings of one address share a key. That is safe, because only the supplied spelling is ever shown."""
    return post_id_in(url) or unquote(re.sub(r"(?i)^https?://", "", url)).rstrip("/")


class SuppliedLinks:
    def __init__(self) -> None:
        self._urls: dict[str, str] = {}
        self._wide: set[str] = set()
        self._opened: set[str] = set()
        self.media: set[str] = set()
        self.evidence: set[str] = set()  # posts and citations

    @classmethod
    def in_thread(cls, messages: Iterable[Any], hall_tools: Container[str | None]) -> "SuppliedLinks":
        links = cls()
        names: dict[str, str] = {}
        for message in messages:
            names |= {call["id"]: call["name"] for call in getattr(message, "tool_calls", ())}
            if message.type == "human":
                links.add_text(message.content)
            # An error may echo the model's own arguments, as may a result's `query` and `question`.
            elif message.type == "tool" and message.status != "error":
                if names.get(message.tool_call_id, message.name) in hall_tools:
                    links.add_result(read_result(message.text))
                else:
                    links.add_text([message.content, read_result(message.text)])
        return links

    def add_text(self, content: object) -> None:
        def collect(text: str) -> str:
            text = text.replace("\\/", "/")
            for url in (*_ASCII_URL.findall(text), *_WIDE_URL.findall(text)):
                for form in (url.rstrip(TRAILING), url):
                    self._add(form if "://" in form else f"https://{form}")
            return text

        map_strings(content, collect)

    def add_result(self, result: Json) -> None:
        for post in list_at(result, "posts"):
            if url := web_url(dig(post, "url")):
                self._urls[_key(url)] = url  # X's own word on the author beats any other spelling
                self._opened.add(_key(url))
                self.evidence.add(url)
            for link in list_at(post, "links"):
                self._add(link)
            self.media.update(filter(None, (self._add(dig(each, "url")) for each in list_at(post, "media"))))
        for citation in list_at(result, "citations"):
            if url := web_url(citation):
                if _key(url) not in self._opened:
                    self._urls[_key(url)] = url
                self._add(url)
                self.evidence.add(url)

    def find(self, url: str) -> str | None:
        return self._urls.get(_key(url))

    def wide_url_at(self, text: str, start: int) -> str | None:
        """A supplied URL with Japanese in it, whose end cannot be told from the text alone."""
        return max((url for url in self._wide if text.startswith(url, start)), key=len, default=None)

    def _add(self, value: object) -> str | None:
        if not (url := web_url(value)):
            return None
        if not _ASCII_URL.fullmatch(url) or url[-1] in TRAILING:
            self._wide.add(url)
        return self._urls.setdefault(_key(url), url)
