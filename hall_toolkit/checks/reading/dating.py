"""The day that a phrase is about."""

import re
from collections.abc import Iterator
from datetime import date
from itertools import tee
from typing import NamedTuple

from hall_toolkit.checks.reading.anchors import Anchor, Anchors
from hall_toolkit.checks.reading.days import Days, DayWord, shifted
from hall_toolkit.checks.reading.order import Order
from hall_toolkit.checks.reading.plain import Span
from hall_toolkit.checks.reading.sentences import Sentence

_WHEN = r"[) の、]{0,2}(?:夜|朝|夕方|昼|深夜|午[前後]|[0-9:時分半]|[ごこ]ろ|頃|付け?| ){0,12}"
_POSTED = "(?:投稿|告知|ポスト|発表|案内|予告|報告|お知らせ)"
_POSTING_DAY = re.compile(
    rf"{_WHEN}(?:の?(?:公式の?)?{_POSTED}|(?:に|のうちに|の?時点で|(?<=[夜朝方時分0-9])[、 ])[^。]{{0,60}}?{_POSTED})"
)
_MOVES_ON = re.compile("けど|ので|から|のに|[すた]が|[ぁ-ねば-ん][。!\n]")
_PICKS_A_DAY = re.compile("[^、。]{0,8}[たるの]日[はがも]")  # 1,000人を超えた日は…
_EVENT_DAY = re.compile(r"[のは]")


class Dating(NamedTuple):
    days: Days | None = None
    is_posting_day: bool = False
    is_event_day: bool = False
    names_day: bool = False


class Datings:
    def __init__(self, text: str, anchors: Anchors[DayWord], order: Order, today: date, *, is_post: bool) -> None:
        self.anchors = anchors
        self._text, self._order, self._today, self._is_post = text, order, today, is_post
        words = (word for anchor in anchors.all for word in anchor.members)
        self._first_date = next((word.days for word in words if word.is_written), None)

    def at(self, span: Span, sentence: Sentence) -> Dating:
        if not self.anchors.all:
            return Dating()
        days, anchor = self._days_at(span, sentence)
        is_own = anchor is not None and sentence.whole[0] <= anchor.start < sentence.whole[1]
        is_posting_day = anchor is not None and bool(_POSTING_DAY.match(self._text, anchor.end))
        is_posting_day |= any(
            "投稿" in self._text[start : min(end, start + 40)] for start, end in self._headers(anchor, sentence)
        )
        if is_posting_day and not is_own and not self._is_post and anchor and anchor.start >= sentence.paragraph_start:
            days = None  # an earlier sentence's source dates nothing here
        if _PICKS_A_DAY.match(self._text, span[1]) and not (anchor and anchor.start >= span[1]):
            days = None
        is_event_day = anchor is not None and is_own and bool(_EVENT_DAY.match(self._text, anchor.end))
        return Dating(days, is_posting_day, is_event_day and not is_posting_day, is_own)

    def _days_at(self, span: Span, sentence: Sentence) -> tuple[Days | None, Anchor[DayWord] | None]:
        candidates = self.anchors.meant(span, sentence)
        nearest = next(candidates, [])
        words = list(self._order.members(nearest, span))
        is_own = bool(nearest) and nearest[0].start >= sentence.start
        later = None if is_own else self._order.named_later(self.anchors, span, sentence)
        if later and (nearest or self._is_post or later.members[0].is_written):
            words += later.members
        if nearest and not is_own and self._was_an_aside(nearest[0], sentence):
            candidates, earlier = tee(candidates)
            words += (word for anchor in next(earlier, []) for word in anchor.members if word.days)
        days: set[date] = set()
        for word in words:
            named = word.days if word.shift is None else shifted(self._counted_from(candidates), word.shift)
            if not named:
                return None, None
            days |= named
        if self._is_post and days:  # a post soon returns to its own day, and its last words may look ahead
            days |= {self._today} if not nearest or self._is_over(nearest[0], max(days), span, sentence) else set()
        return frozenset(days) or None, nearest[0] if nearest else later

    def _was_an_aside(self, anchor: Anchor[DayWord], sentence: Sentence) -> bool:
        """After `前日は370人だった。`, an answer may go back to the day that it was about."""
        is_in_the_paragraph = not self._is_post and anchor.start >= sentence.paragraph_start
        is_the_day_before = self._text.startswith(("前日", "前の日"), anchor.start)
        return is_in_the_paragraph and is_the_day_before and self._order.had_its_figure(anchor, sentence)

    def _is_over(self, anchor: Anchor[DayWord], day: date, span: Span, sentence: Sentence) -> bool:
        """`昨日は負けたけど、抽選386人`. A notice, by contrast, keeps to its day."""
        moves_on = bool(_MOVES_ON.search(self._text, anchor.end, min(span[0], anchor.end + 80)))
        if day > self._today:
            return moves_on and anchor.start >= sentence.start
        return moves_on or self._order.had_its_figure(anchor, sentence)

    def _counted_from(self, candidates: Iterator[list[Anchor[DayWord]]]) -> Days:
        """前日 is the day before the one last named, or before the one that the whole text is about."""
        words = (word for anchors in candidates for anchor in anchors for word in anchor.members)
        last = next((word.days for word in words if word.days), frozenset())
        return last | (self._first_date or {self._today})

    def _headers(self, anchor: Anchor[DayWord] | None, sentence: Sentence) -> list[Span]:
        """The header over the cell of this row that holds the anchor."""
        row = sentence.block
        pairs = zip(row.cells[:8], row.header.cells, strict=False) if row.header and anchor else ()
        return [header for (start, end), header in pairs if anchor and start <= anchor.start < end]
