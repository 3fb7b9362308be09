"""A text as patterns want it: one width, no emphasis, marks or URLs, and the way back to the original."""

import html
import re
import sys
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any, TypeVar

from hall_toolkit.japanese.folding import JOINED, fold_width

Span = tuple[int, int]
Spanned = TypeVar("Spanned", bound=tuple[Any, ...])  # whatever opens with its start and end

UNSUPPORTED, SECONDHAND = "〔未確認〕", "〔二次情報〕"
REMOVED_LINK = "〔未確認のリンクを削除〕"
_MARK = f"{UNSUPPORTED}|{SECONDHAND}"
MARKS = re.compile(_MARK)
# One character of a URL in running text, or a balanced pair of parentheses. Japanese ends a URL.
_CHAR = r"[!#-'*-;=?-Z\\^_a-z~]"
URL_BODY = rf"(?:(?![,;]https?://){_CHAR}|\({_CHAR}*+\))"
TRAILING = ".,;:!?*_~'\\"
URL = "¤"  # stands for a URL, so a link reads `[label]¤`
BLANK = "·"  # stands for a character that says nothing about a figure
LINK = rf"(?:!?\[[^\n{URL}]{{0,80}}?\])?{URL}"
HANDLE = re.compile(r"(?<![a-z0-9_])@[a-z0-9_]++")

_KANA_OR_KANJI = "ぁ-ー一-龥"
_LETTER_SPACING = (
    f"[ \u3000](?<=[{_KANA_OR_KANJI}].)(?<![{_KANA_OR_KANJI}0-9０-９]..)(?=[{_KANA_OR_KANJI}](?![{_KANA_OR_KANJI}]))"
)
_IN_A_POST = re.compile(rf"(?P<bare>https?://{URL_BODY}++)|(?P<space>{URL})|{_MARK}|{_LETTER_SPACING}")  # 本 日
_IN_MARKDOWN = re.compile(
    rf"(?:(?=[!-~{URL}｜〔])|^)(?:"  # which passes over Japanese quickly
    r"\[(?P<twice>https?://[^\s\[\]]++)\]\((?P=twice)\)"
    rf"|(?<=\])\((?P<target>https?://(?:[^\s()]|\([^\s()]*+\))++)\)|(?P<bare>https?://{URL_BODY}++)"
    rf"|(?P<space>{URL}|<br ?/?>)|(?P<bullet>^[ \t]*+\*(?= ))|(?P<bar>\\\||｜)|(?P<entity>&#?\w{{2,8}};)"
    rf"|(?P<gone>{REMOVED_LINK})|{_MARK}|\\(?=[!-/:-@\[-`{{-~])|\*++|`++|~~|</?(?:[bius]|em|strong|su[bp])>"
    r"|(?<![A-Za-z0-9_@])__|__(?![A-Za-z0-9_]))",
    re.MULTILINE,
)
_STAND_INS = {"target": URL, "bare": URL, "twice": URL, "space": " ", "bar": "¦", "gone": "…"}
_CITATION_LABEL = re.compile(
    r"(?<=\[)(?:元の?|該当|この|関連)?"
    r"(?:出典|投稿|ポスト|リンク|ソース|告知|画像|告知画像|まとめ|報告|原文|参考|こちら|x)?"
    rf" ?\[?\^?[0-9]{{0,2}}\]?(?=\]{URL}(?![人名台枚円玉回時分%％](?![数気間])|機種|箇所|周年))"
)
_MARKS_AFTER = re.compile(f"(?:[*_`~]{{0,6}}(?:{_MARK}))++")
_BRACKET = re.compile(r"[「」『』()\[\]\n]")
_OPENER_OF = {"」": "「", "』": "『", ")": "(", "]": "["}


class Plain:
    def __init__(self, original: str, *, is_markdown: bool) -> None:
        self.original = original
        self._urls: list[str] = []
        self._replaced: dict[int, tuple[int, int]] = {}  # by its start: a thing's end, and its stand-in's length
        self._folded = fold_width((_IN_MARKDOWN if is_markdown else _IN_A_POST).sub(self._replace, original))
        self.text = self._folded.text
        if self._urls:
            self.text = _CITATION_LABEL.sub(lambda label: BLANK * len(label[0]), self.text)

    def span(self, start: int, end: int) -> Span:
        """Where `text[start:end]` stands in the original."""
        first, last = (self._origins[at] for at in self._folded.span(start, max(start, end - 1)))
        if last in self._replaced:
            return first, self._replaced[last][0]
        joined = JOINED.match(self.original, last + 1)
        return first, joined.end() if joined else last + 1

    def written(self, start: int, end: int) -> str:
        return self.original[slice(*self.span(start, end))]

    def marks_on(self, start: int, end: int) -> list[str]:
        """Our marks in these words or just after them."""
        first, last = self.span(start, end)
        after = _MARKS_AFTER.match(self.original, last)
        return MARKS.findall(self.original[first : after.end() if after else last])

    def urls_in(self, start: int, end: int) -> tuple[str, ...]:
        return tuple(self._urls[bisect_left(self._url_places, start) : bisect_left(self._url_places, end)])

    @cached_property
    def _url_places(self) -> list[int]:
        return [url.start() for url in re.finditer(URL, self.text)]

    @cached_property
    def _origins(self) -> list[int]:
        """For each character before folding, and for the end."""
        origins: list[int] = []
        position = 0
        for start, (end, length) in self._replaced.items():
            origins += [*range(position, start), *[start] * length]
            position = end
        return [*origins, *range(position, len(self.original) + 1)]

    def _replace(self, noise: re.Match[str]) -> str:
        kind = noise.lastgroup or ""
        stand_in = _STAND_INS.get(kind, "")
        if stand_in == URL:
            self._urls.append(noise[kind].rstrip(TRAILING))
        elif kind == "bullet":
            stand_in = noise[0].replace("*", "-")
        elif kind == "entity":
            stand_in = html.unescape(noise[0]).replace(URL, " ")
        self._replaced[noise.start()] = noise.end(), len(stand_in)
        return stand_in


def outer_brackets(text: str, start: int, end: int, openers: str) -> list[Span]:
    """The outermost pairs of these kinds. A bracket that is never closed is ordinary text."""
    pairs: list[Span] = []
    open_at: dict[str, list[int]] = {opener: [] for opener in openers}
    for bracket in _BRACKET.finditer(text, start, end):
        if bracket[0] in open_at:
            open_at[bracket[0]].append(bracket.start())
        elif bracket[0] == "\n":  # only a quotation runs over a line's end
            open_at |= {opener: [] for opener in "([" if opener in open_at}
        elif waiting := open_at.get(_OPENER_OF.get(bracket[0], "")):
            opened = waiting.pop()
            while pairs and pairs[-1][1] > opened:
                opened = min(opened, pairs.pop()[0])
            pairs.append((opened, bracket.end()))
    return pairs


def span_at(spans: Sequence[Spanned], position: int) -> Spanned | None:
    """The one of these ordered, separate spans that holds the position."""
    index = bisect_left(spans, (position + 1,)) - 1
    return spans[index] if index >= 0 and position < spans[index][1] else None


def last_match(pattern: re.Pattern[str], text: str, start: int = 0, end: int = sys.maxsize) -> re.Match[str] | None:
    matches = list(pattern.finditer(text, start, end))
    return matches[-1] if matches else None


def blanked(text: str, spans: Iterable[Span], blank: str = BLANK) -> str:
    characters = list(text)
    for start, end in spans:
        characters[start:end] = blank * (end - start)
    return "".join(characters)
