"""Removes every link that was not supplied from a model's Markdown.

Patterns do the rewriting, since a Markdown parser keeps no source positions. The parser then judges the outcome, and
whatever it would still follow is dealt with more bluntly. Meanwhile each supplied URL is held as a numbered token.
Code is treated like any other text, and the caller's escapes stay, so the outcome is safe wherever it is put.
"""

import re
from collections.abc import Iterable
from urllib.parse import quote, unquote

from markdown_it.common.utils import normalizeReference
from markdown_it.token import Token

from hall_toolkit.checks.evidence import Shown, listed
from hall_toolkit.checks.viewer import (
    CANDIDATE,
    FLAGS,
    WIDE_URL_CHAR,
    address_of,
    find_addresses,
    names_an_address,
    parse,
    reveal_addresses,
    unescape,
    without_controls,
)
from hall_toolkit.core.addresses import post_id_in, web_url
from hall_toolkit.core.errors import excerpt
from hall_toolkit.core.results import Json, dig, list_at, map_strings
from hall_toolkit.core.shapes import CheckedAnswer
from hall_toolkit.japanese.plain import REMOVED_LINK, TRAILING, URL_BODY

MARK = REMOVED_LINK

_LABEL = r"(?:[^\[\]]|\[[^\[\]]{0,500}+\]){0,500}+"
_PASSES = 4
_DEEPEST = 3
_ASCII_URL = re.compile(rf"(?i:https?://|(?<![a-z0-9./-])(?:www\.|(?:x|twitter)\.com/)){URL_BODY}++", re.ASCII)
_WIDE_URL = re.compile(rf"https?://(?:{URL_BODY}|{WIDE_URL_CHAR}|[\[\]])++")
_SITE = re.compile(r"(?i:https?://)?([\w-]++(?:\.[\w-]++)*+(?::[0-9]{1,5})?)/?")
_TOKEN = re.compile("\ue000([0-9]{1,9})[\ue001\ue002]")
_TEXT_TOKEN = re.compile("`?\ue000([0-9]{1,9})\ue002`?")  # a URL that may be shown, as code, but not followed
_ANY_LINK = re.compile(
    r"(?=[!-~])(?:"
    rf"(?P<bang>!?)\[(?P<label>{_LABEL})\]\(\s*+(?:<(?P<angled>[^<>\n]*+)>|(?P<target>(?:[^\s()]|\([^\s()]*+\))*+))"
    r"""(?:\s++(?:"[^"]*+"|'[^']*+'|\([^()]*+\)))?\s*+\)"""
    r"|<(?P<autolink>[a-z][a-z0-9+.-]{1,31}:[^\s<>]*+|[^\s<>@]++@[^\s<>]++)>"
    r"|<a(?P<anchor>\s[^<>]*+)>(?P<anchor_text>.{0,500}?)</a\s*>"
    r"|<(?P<tag>[a-z][a-z0-9-]*+)(?P<attributes>[\s/][^<>=]*+=[^<>]*+)>"
    rf"|{CANDIDATE})",
    FLAGS,
)
_URL_ATTRIBUTE = re.compile(
    r"""\b(?:href|src|srcset|action|formaction|data|poster|background|content)\s*=\s*("[^"]*"|'[^']*'|\S+)""", FLAGS
)
_MARKUP_OPENER = re.compile(r"<(?!/?(?:br|b|i|u|s|em|strong|sub|sup) ?/?>)(?=[a-z/!?\ue000])", FLAGS)
_REFERENCE = re.compile(rf"\[(?P<label>{_LABEL})\](?:\[(?P<name>[^\[\]]{{0,999}}+)\]|(?!\())")
_BLOCK_OPENER = re.compile(r"(?m)^([ \t]*+)(?=[#>]|```|~~~)")
_FULL_WIDTH = {ord(char): ord(char) + 0xFEE0 for char in "[]<>:/.@&\\"}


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
    """The URLs that a model may repeat: those that the user or a tool gave."""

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


def check_links(text: str, supplied: SuppliedLinks) -> CheckedAnswer:
    return _Check(supplied).run(without_controls(text))


def without_links(text: str) -> str:
    return check_links(text, SuppliedLinks()).text


class _Check:
    def __init__(self, supplied: SuppliedLinks) -> None:
        self._supplied = supplied
        self._kept: list[str] = []
        self._removed: list[str] = []

    def run(self, text: str) -> CheckedAnswer:
        for _ in range(_PASSES):
            text = self._rewrite(reveal_addresses(_inline_references(text), self._supplied.is_spelled))
            tokens, definitions = parse(text)
            if any(each.type in ("text", "html_block") and "\ue002" in each.content for each in tokens):
                text = self._without_text_tokens(text)  # a stray backtick has let one out of its code span
            elif not definitions and self._is_clean(text, tokens) and _inline_references(text) == text:
                break
        else:
            text = self._without_text_tokens(text).translate(_FULL_WIDTH)  # no syntax is left for a viewer to act on
        shown = dict.fromkeys(self._kept[int(number)] for number in _TOKEN.findall(text))
        sources = [url for url in shown if url in self._supplied.evidence]
        return CheckedAnswer(_TOKEN.sub(self._restore, text), sources, list(dict.fromkeys(self._removed)), [])

    def _rewrite(self, text: str, depth: int = 0) -> str:
        pieces, copied, position = [], 0, 0
        while match := _ANY_LINK.search(text, position):
            replacement, position = self._bare(match) if match["url"] or match["host"] else self._markup(match, depth)
            if replacement:
                before = _defuse(text[copied : match.start()] + replacement[0])[:-1]
                pieces += [before, " " if before.endswith(("!", "\\")) and replacement[0] in "[!`" else "", replacement]
                copied = position
        return "".join([*pieces, _defuse(text[copied:])])

    def _bare(self, match: re.Match[str]) -> tuple[str, int]:
        """The replacement, empty for none, and where to go on from."""
        text, start = match.string, match.start()
        if not (address := address_of(match)):
            return "", match.end()
        if address.may_be_words:
            is_escaped = text[start - 1 : start + 1] == "\\."
            return match[0].replace(".", "\\.")[is_escaped:], address.end
        url = max(self._supplied.wide_url_at(text, start) or "", text[start : address.end], key=len)
        end = start + len(url)
        is_code = text[start - 1 : start] == text[end : end + 1] == "`"
        return self._keep(url) or self._show(url, is_code=is_code) or self._remove(url), end

    def _markup(self, match: re.Match[str], depth: int) -> tuple[str, int]:
        if match["anchor"] or match["tag"]:
            return self._tag(match, depth), match.end()
        url = match["autolink"] or match["angled"] or match["target"] or ""
        if not (self._url_of(url) or names_an_address(unescape(url))):
            return "", match.start() + 1
        if match["autolink"]:
            token = self._keep(url)
            return f"[{token}]({token})" if token else self._show(url) or self._remove(url), match.end()
        return self._link(match["label"], url, bool(match["bang"]), depth), match.end()

    def _tag(self, match: re.Match[str], depth: int) -> str:
        attribute = _URL_ATTRIBUTE.search(match["anchor"] or match["attributes"])
        url = attribute[1].strip("\"'") if attribute else ""
        if match["anchor"]:
            return self._link(match["anchor_text"], url, False, depth)
        if attribute:
            return self._link("画像", url, True, depth) if match["tag"].lower() == "img" else self._remove(url)
        return "&lt;" + self._rewrite(match[0][1:], depth + 1)

    def _link(self, label: str, url: str, is_image: bool, depth: int) -> str:
        token = self._keep(url, must_be_media=is_image)
        label = self._rewrite(label, depth + 1) if depth < _DEEPEST else ""
        if token:
            return f"{'!' * is_image}[{label}]({token})"
        if is_image and (token := self._keep(url)):  # a real source, but not one to load unasked
            return f"[{label or 'リンク'}]({token})"
        label = _BLOCK_OPENER.sub(r"\1\\", label)  # it loses its brackets, and may now start a line
        if code := self._show(url):
            return code if not label or _TEXT_TOKEN.fullmatch(label) else f"{label}（{code}）"
        mark = self._remove(url)
        return mark if is_image or label == MARK else label + mark

    def _keep(self, url: str, *, must_be_media: bool = False) -> str | None:
        found = self._url_of(url) or self._supplied.find(url) or self._supplied.find(unescape(url))
        if not found or (must_be_media and found not in self._supplied.media):
            return None
        self._kept.append(found)
        return f"\ue000{len(self._kept) - 1}\ue001"

    def _show(self, url: str, *, is_code: bool = False) -> str | None:
        if not (found := self._supplied.find_as_text(url)):
            return None
        self._kept.append(found)
        token = f"\ue000{len(self._kept) - 1}\ue002"
        return token if is_code else f"`{token}`"

    def _remove(self, url: str) -> str:
        self._removed.append(_TOKEN.sub("", url))
        return MARK

    def _without_text_tokens(self, text: str) -> str:
        return _TEXT_TOKEN.sub(lambda token: self._remove(self._kept[int(token[1])]), text)

    def _url_of(self, token: object) -> str | None:
        match = _TOKEN.fullmatch(str(token))
        return self._kept[int(match[1])] if match and match[0].endswith("\ue001") else None

    def _is_clean(self, text: str, tokens: list[Token]) -> bool:
        for token in tokens:
            if token.type == "link_open" and not self._url_of(token.attrs["href"]):
                return False
            if token.type == "image" and self._url_of(token.attrs["src"]) not in self._supplied.media:
                return False
        shown = "\n".join([text, unescape(text), *(each.content for each in tokens if each.type == "text")])
        return not _MARKUP_OPENER.search(text) and all(each.may_be_words for each in find_addresses(shown))

    def _restore(self, token: re.Match[str]) -> str:
        url = self._kept[int(token[1])]
        # Characters that would end the URL, or start other syntax, inside Markdown.
        unsafe = r"[\[\]`|]" if re.fullmatch(r"[^()]*(?:\([^()]*\)[^()]*)*", url) else r"[\[\]`|()]"
        url = re.sub(unsafe, lambda char: quote(char[0]), url)
        text, (start, end) = token.string, token.span()
        before, after = text[max(0, start - 2) : start], text[end : end + 20]
        if before == "](" or after.startswith("](\ue000") or token[0].endswith("\ue002"):
            return url
        # A viewer would take the text that touches a bare URL as part of it, and open the wrong address.
        touches_before = re.search(r"[A-Za-z0-9<&\\.+-]\Z", before)
        touches_after = not re.match(r"(?:[.,!?)]|\)[.,]|\*{1,3})?(?:\s|\Z)", after)
        return " " * bool(touches_before) + url + " " * touches_after


def _defuse(text: str) -> str:
    """Keeps what is left between the links from forming one."""
    return _MARKUP_OPENER.sub("&lt;", text).replace("](", "]\\(")


def _inline_references(text: str) -> str:
    """Rewrites `[text][name]` as `[text](url)`. A definition that names no address, or is unused, becomes text."""
    if "]:" not in text:
        return text
    tokens, definitions = parse(text)
    defined_at = {number: each["label"] for each in definitions for number in range(*each["map"])}
    targets = {each["label"]: each["href"] for each in reversed(definitions)}
    targets = {name: target for name, target in targets.items() if names_an_address(target)}
    # Code would define links too, if a later reader lost its fence.
    code = {number for each in tokens if each.type in ("fence", "code_block") for number in range(*each.map or (0,))}
    used = set()

    def inline(match: re.Match[str]) -> str:
        name = normalizeReference(match["name"] or match["label"])
        if name not in targets:
            return match[0]
        used.add(name)
        target = without_controls(re.sub(r"[<>\n]", "", targets[name]))
        return f"[{match['label']}](<{target}>)"

    lines = [
        line.replace("]:", "]\\:") if number in defined_at or number in code else _REFERENCE.sub(inline, line)
        for number, line in enumerate(text.split("\n"))
    ]
    text = "\n".join(line for number, line in enumerate(lines) if defined_at.get(number) not in used)
    return text.rstrip() if used else text
