"""Removes every link that was not supplied from a model's Markdown.

Patterns do the rewriting, since a Markdown parser keeps no source positions. The parser then judges the outcome, and
whatever it would still follow is dealt with more bluntly. Meanwhile each supplied URL is held as a numbered token.
"""

import html
import re
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

from markdown_it import MarkdownIt
from markdown_it.common.utils import normalizeReference, unescapeAll

from hall_toolkit.evidence.supplied_links import TRAILING, URL_BODY, WIDE_URL_CHAR, SuppliedLinks

MARK = "〔未確認のリンクを削除〕"

_TOKEN = re.compile("\ue000([0-9]{1,9})\ue001")
_ESCAPED_TOKEN = re.compile("&#(?:0*5734[45]|x0*e00[01]);", re.IGNORECASE)  # the parser would decode it into one
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ue000\ue001]")
_LABEL = r"(?:[^\[\]]|\[[^\[\]]{0,500}+\]){0,500}+"
_TLD = (
    r"(?:com|net|org|info|biz|edu|gov|pro|web|xxx|aero|asia|coop|museum|name|shop|xyz|app|dev"
    r"|[рР][фФ]|xn--[a-z0-9-]+|[a-z]{2})"
)
_BARE = (
    rf"(?:https?:[/\\]+|(?![a-z]{{1,12}}?https?:)[a-z]{{2,12}}://)(?:{WIDE_URL_CHAR}(?:{WIDE_URL_CHAR}|{URL_BODY})*+"
    rf"|(?:{URL_BODY}|\[[0-9a-f:]+\])++)"
    rf"|(?:(?<![a-z])(?:mailto|xmpp|javascript|vbscript):|(?<![a-z])data:(?=[a-z]+/)|//(?=[a-z0-9\[])){URL_BODY}++"
    r"|(?:[a-z]{2,12}://|//(?=[^\s/\ue000]*[.@]))[^\s\ue000、。]++"  # a host of stray symbols is still linked
    rf"|www\.(?:{URL_BODY}++|{WIDE_URL_CHAR}++{URL_BODY}*+)"
    r"|(?<![\w.+-])[\w.+-]{1,64}+@[\w-]++(?:\.[\w-]++)++|@[0-9]{1,3}(?:\.[0-9]{1,3}){3}"
    # Many viewers link a plain domain name. "1.AT" is a numbered list about a slot feature.
    rf"|(?:(?<![a-z0-9])(?![0-9]+\.(?-i:[A-Z]))(?:[a-z0-9][a-z0-9-]{{0,62}}+\.){{1,8}}(?:{_TLD}(?![a-z0-9])|[a-z]+(?=/))"
    rf"|(?<=[^\sa-z0-9.])\.(?-i:{_TLD})(?![a-z0-9]))(?::[0-9]+)?(?:[/?#]{URL_BODY}*+)?"
)
_FLAGS = re.ASCII | re.IGNORECASE | re.DOTALL
_BARE_LINK = re.compile(_BARE, _FLAGS)
_ANY_LINK = re.compile(
    rf"(?P<bang>!?)\[(?P<label>{_LABEL})\]\(\s*+(?:<(?P<angled>[^<>\n]*+)>|(?P<target>(?:[^\s()]|\([^\s()]*+\))*+))"
    r"""(?:\s++(?:"[^"]*+"|'[^']*+'|\([^()]*+\)))?\s*+\)"""
    r"|<(?P<autolink>[a-z][a-z0-9+.-]{1,31}:[^\s<>]*+|[^\s<>@]++@[^\s<>]++)>"
    r"|<a(?P<anchor>\s[^<>]*+)>(?P<anchor_text>.{0,500}?)</a\s*>"
    r"|<(?P<tag>[a-z][a-z0-9-]*+)(?P<attributes>[\s/][^<>=]*+=[^<>]*+)>"
    rf"|(?P<bare>{_BARE})",
    _FLAGS,
)
_URL_ATTRIBUTE = re.compile(
    r"""\b(?:href|src|srcset|action|formaction|data|poster|background|content)\s*=\s*("[^"]*"|'[^']*'|\S+)""", _FLAGS
)
_REFERENCE = re.compile(rf"\[(?P<label>{_LABEL})\](?:\[(?P<name>[^\[\]]{{0,999}}+)\]|(?!\())")
_MARKUP_OPENER = re.compile(r"<(?!/?(?:br|b|i|u|s|em|strong|sub|sup) ?/?>)(?=[a-z/!?\ue000])", _FLAGS)
_FULL_WIDTH = {ord(char): ord(char) + 0xFEE0 for char in "[]<>:/.@&\\"}


class _Parser(MarkdownIt):
    """Sees what the least careful viewer would: every scheme, and targets as written."""

    def validateLink(self, url: str) -> bool:
        return True

    def normalizeLink(self, url: str) -> str:
        return url


_parser = _Parser("commonmark").enable("table")


@dataclass(frozen=True)
class Checked:
    text: str
    sources: list[str]
    removed: list[str]


def check_links(text: str, supplied: SuppliedLinks) -> Checked:
    return _Check(supplied).run(_CONTROLS.sub("", text.replace("\r\n", "\n").replace("\r", "\n")))


class _Check:
    def __init__(self, supplied: SuppliedLinks) -> None:
        self._supplied = supplied
        self._kept: list[str] = []
        self._removed: list[str] = []

    def run(self, text: str) -> Checked:
        for attempt in range(3):
            # A retry first undoes escapes, which hide a URL from the patterns but not from a viewer.
            text = self._rewrite(_inline_references(_unescape(text) if attempt else text))
            if self._is_clean(text):
                break
        else:
            text = text.translate(_FULL_WIDTH)  # no syntax is left for a viewer to act on
        shown = dict.fromkeys(self._kept[int(number)] for number in _TOKEN.findall(text))
        sources = [url for url in shown if url in self._supplied.evidence]
        return Checked(_TOKEN.sub(self._restore, text), sources, list(dict.fromkeys(self._removed)))

    def _rewrite(self, text: str, depth: int = 0) -> str:
        pieces, position = [], 0
        while match := _ANY_LINK.search(text, position):
            replacement, end = self._bare(match) if match["bare"] else (self._markup(match, depth), match.end())
            before = _defuse(text[position : match.start()] + replacement[:1])[:-1]
            pieces += [before, " " if before.endswith(("!", "\\")) and replacement[0] in "[!" else "", replacement]
            position = end
        return "".join([*pieces, _defuse(text[position:])])

    def _bare(self, match: re.Match[str]) -> tuple[str, int]:
        url = match[0].rstrip(TRAILING) or match[0]
        wide = self._supplied.wide_url_at(match.string, match.start())
        url = wide if wide and len(wide) >= len(url) else url
        return self._keep(url) or self._remove(url), match.start() + len(url)

    def _markup(self, match: re.Match[str], depth: int) -> str:
        if url := match["autolink"]:
            token = self._keep(url)
            return f"[{token}]({token})" if token else self._remove(url)
        if match["label"] is not None:
            return self._link(match["label"], match["angled"] or match["target"] or "", bool(match["bang"]), depth)
        attribute = _URL_ATTRIBUTE.search(match["anchor"] or match["attributes"])
        url = attribute[1].strip("\"'") if attribute else ""
        if match["anchor"]:
            return self._link(match["anchor_text"], url, False, depth)
        if attribute:
            return self._link("画像", url, True, depth) if match["tag"].lower() == "img" else self._remove(url)
        return "&lt;" + self._rewrite(match[0][1:], depth + 1)

    def _link(self, label: str, url: str, is_image: bool, depth: int) -> str:
        token = self._keep(url, must_be_media=is_image)
        label = self._rewrite(label, depth + 1) if depth < 3 else ""
        if token:
            return f"{'!' * is_image}[{label}]({token})"
        if is_image and (token := self._keep(url)):  # a real source, but not one to load unasked
            return f"[{label or 'リンク'}]({token})"
        mark = self._remove(url)
        return mark if is_image or label == MARK else label + mark

    def _keep(self, url: str, *, must_be_media: bool = False) -> str | None:
        found = self._url_of(url) or self._supplied.find(url) or self._supplied.find(unescapeAll(url))
        if not found or (must_be_media and found not in self._supplied.media):
            return None
        self._kept.append(found)
        return f"\ue000{len(self._kept) - 1}\ue001"

    def _remove(self, url: str) -> str:
        self._removed.append(_TOKEN.sub("", url))
        return MARK

    def _url_of(self, token: object) -> str | None:
        match = _TOKEN.fullmatch(str(token))
        return self._kept[int(match[1])] if match and int(match[1]) < len(self._kept) else None

    def _is_clean(self, text: str) -> bool:
        found: dict[str, Any] = {}
        blocks = _parser.parse(text, found)
        for token in (each for block in blocks for each in (block, *(block.children or ()))):
            if token.type == "link_open" and not self._url_of(token.attrs["href"]):
                return False
            if token.type == "image" and self._url_of(token.attrs["src"]) not in self._supplied.media:
                return False
            if token.type in ("text", "html_block") and _BARE_LINK.search(_unescape(token.content)):
                return False
        if _ESCAPED_TOKEN.search(text):
            return False
        return not (found.get("references") or _MARKUP_OPENER.search(text) or _BARE_LINK.search(text))

    def _restore(self, token: re.Match[str]) -> str:
        url = self._kept[int(token[1])]
        # Characters that would end the URL, or start other syntax, inside Markdown.
        unsafe = r"[\[\]`|]" if re.fullmatch(r"[^()]*(?:\([^()]*\)[^()]*)*", url) else r"[\[\]`|()]"
        url = re.sub(unsafe, lambda char: quote(char[0]), url)
        before, after = token.string[max(0, token.start() - 2) : token.start()], token.string[token.end() :][:20]
        if before == "](" or after.startswith("](\ue000"):
            return url
        # A viewer would take the text that touches a bare URL as part of it, and open the wrong address.
        touches_before = re.search(r"[A-Za-z0-9<&\\.+-]\Z", before)
        touches_after = not re.match(r"(?:[.,!?)]|\)[.,]|\*{1,3})?(?:\s|\Z)", after)
        return " " * bool(touches_before) + url + " " * touches_after


def _unescape(text: str) -> str:
    """Undoes Markdown's and HTML's escapes, without letting one forge a token."""
    return "".join(
        piece if _TOKEN.fullmatch(piece) else _CONTROLS.sub("", html.unescape(unescapeAll(piece)))
        for piece in re.split("(\ue000[0-9]+\ue001)", text)
    )


def _defuse(text: str) -> str:
    """Keeps what is left between the links from forming one."""
    return _MARKUP_OPENER.sub("&lt;", text).replace("](", "]\\(")


def _inline_references(text: str) -> str:
    """Rewrites `[text][name]` as `[text](url)`. A definition that nothing uses becomes visible text."""
    found: dict[str, Any] = {}
    if "]:" in text:
        _parser.parse(text, found)
    definitions = found.get("references", {})
    if not definitions:
        return text
    lines, used = text.split("\n"), set()
    defined_at = {
        number: name
        for name, entry in (*definitions.items(), *((each["label"], each) for each in found.get("duplicate_refs", ())))
        for number in range(*entry["map"])
    }

    def inline(match: re.Match[str]) -> str:
        name = normalizeReference(match["name"] or match["label"])
        if name not in definitions:
            return match[0]
        used.add(name)
        target = _CONTROLS.sub("", re.sub(r"[<>\n]", "", definitions[name]["href"]))
        return f"[{match['label']}](<{target}>)"

    lines = [line if i in defined_at else _REFERENCE.sub(inline, line) for i, line in enumerate(lines)]
    kept = (
        line.replace("]:", "]\\:") if i in defined_at else line
        for i, line in enumerate(lines)
        if defined_at.get(i) not in used
    )
    return "\n".join(kept).rstrip()
