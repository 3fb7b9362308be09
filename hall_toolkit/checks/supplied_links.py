"""The URLs that a model may repeat: those that the user or a tool gave."""

import re
from collections.abc import Iterable
from urllib.parse import unquote

from hall_toolkit.checks.evidence import Shown, listed
from hall_toolkit.core.addresses import post_id_in, web_url
from hall_toolkit.core.errors import excerpt
from hall_toolkit.core.results import Json, dig, list_at, map_strings
from hall_toolkit.japanese.plain import TRAILING, URL_BODY

WIDE_URL_CHAR = r"[^\s\x00-\x7f、。，「」『』（）【】〔〕！？\ue000-\ue002]"
_ASCII_URL = re.compile(rf"(?i:https?://|(?<![a-z0-9./-])(?:www\.|(?:x|twitter)\.com/)){URL_BODY}++", re.ASCII)
_WIDE_URL = re.compile(rf"https?://(?:{URL_BODY}|{WIDE_URL_CHAR}|[\[\]])++")
_SITE = re.compile(r"(?i:https?://)?([\w-]++(?:\.[\w-]++)*+(?::[0-9]{1,5})?)/?")


def _key(url: str) -> str:
    """Spellings of one address share a key. That is safe, because only the supplied spelling is ever shown."""
    return post_id_in(url) or unquote(re.sub(r"(?i)^https?://", "", url)).rstrip("/")


def allowed_hosts(allow_links: Iterable[str]) -> frozenset[str]:
    """Each may be given as a host or as the site's URL."""
    hosts = set()
    for given in [allow_links] if isinstance(allow_links, str) else allow_links:
        if not (site := isinstance(given, str) and _SITE.fullmatch(given.strip())):
            raise ValueError(f"allow_links には example.com のようなホスト名を指定してください（{excerpt(given)}）。")
        hosts.add(site[1].lower())
    return frozenset(hosts)


class SuppliedLinks:
    def __init__(self, allow_links: Iterable[str] = (), *, strangers_as_text: bool = False) -> None:
        self._hosts = allowed_hosts(allow_links)
        self._strangers_as_text = strangers_as_text
        self._urls: dict[str, str] = {}
        self._as_text: dict[str, str] = {}
        self._wide: set[str] = set()
        self._wide_lengths: set[int] = set()
        self._opened: set[str] = set()
        self.media: set[str] = set()
        self.evidence: set[str] = set()  # posts and citations

    @classmethod
    def of(cls, shown: Shown, allow_links: Iterable[str] = (), *, strangers_as_text: bool = False) -> "SuppliedLinks":
        links = cls(allow_links, strangers_as_text=strangers_as_text)
        for result in shown.results:
            links.add_result(result)
        links.add_text([shown.typed, shown.foreign])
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
            self._add_source(dig(post, "url"), is_opened=True)
            for link in list_at(post, "links"):
                self._add(link, as_text=self._strangers_as_text)
            for key in ("reply_to", "quote_of", "superseded_by"):
                self._add(dig(post, key))
            self.media.update(filter(None, (self._add(dig(each, "url")) for each in list_at(post, "media"))))
        for image in list_at(result, "images"):
            self._add_source(dig(image, "post_url"))
            self.media.update(filter(None, [self._add(dig(image, "url"))]))
        for source in listed([*list_at(result, "days"), *list_at(result, "facts")], "sources"):
            self._add_source(dig(source, "url"))
        for citation in list_at(result, "citations"):
            self._add_source(citation)

    def find(self, url: str) -> str | None:
        """The address to link to, if this one may be followed."""
        return self._urls.get(_key(url)) or self._on_allowed_host(url)

    def find_as_text(self, url: str) -> str | None:
        return self._as_text.get(_key(url))

    def is_spelled(self, url: str) -> bool:
        """Whether it was supplied in just these characters."""
        return url in (self._urls.get(_key(url)), self.find_as_text(url))

    def wide_url_at(self, text: str, start: int) -> str | None:
        """A supplied URL with Japanese in it, whose end cannot be told from the text alone."""
        candidates = (text[start : start + length] for length in self._wide_lengths)
        return max(filter(self._wide.__contains__, candidates), key=len, default=None)

    def _on_allowed_host(self, url: str) -> str | None:
        if not self._hosts:
            return None
        url = url if re.match(r"(?i)https?://", url) else f"https://{url}"
        site = _SITE.match(url)
        is_allowed = site and site[1].lower() in self._hosts and (site[0][-1] == "/" or url[site.end() :][:1] in "?#")
        return web_url(url) if is_allowed else None

    def _add_source(self, value: object, *, is_opened: bool = False) -> None:
        if not (url := self._noted(value)):
            return
        key = _key(url)
        if is_opened:  # X's own word on the author beats any other spelling
            self._opened.add(key)
        if is_opened or key not in self._opened:
            self._urls[key] = url
            self.evidence.add(url)

    def _add(self, value: object, *, as_text: bool = False) -> str | None:
        url = self._noted(value)
        return url and (self._as_text if as_text else self._urls).setdefault(_key(url), url)

    def _noted(self, value: object) -> str | None:
        url = web_url(value)
        if url and (not _ASCII_URL.fullmatch(url) or url[-1] in TRAILING):
            self._wide.add(url)
            self._wide_lengths.add(len(url))
        return url
