"""The hall and the day that a phrase is about."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from datetime import date
from itertools import tee
from typing import NamedTuple, TypeVar

from hall_toolkit.core.halls import HallList
from hall_toolkit.core.mentions import find_mentions
from hall_toolkit.evidence.reading.anchors import Anchor, Anchors
from hall_toolkit.evidence.reading.days import Days, DayWord, shifted
from hall_toolkit.evidence.reading.each import each_at, halls_counted, listed_before
from hall_toolkit.evidence.reading.figures import Figure
from hall_toolkit.evidence.reading.plain import Span, outer_brackets
from hall_toolkit.evidence.reading.sentences import Sentence

T = TypeVar("T")
Halls = frozenset[str]

ELSEWHERE = "(elsewhere)"  # in place of a slug: another branch or chain
_ANY_HALL = "(any)"
_NO_HALL_IN_PARTICULAR = re.compile(
    r"(?<![0-9])[2-9二三両各全]店舗?+(?!(?:の?中|のうち)?で?は?(?:最|一番|唯一|トップ))|[他別]の?(?:店|ホール)"
    r"|もう[1一]店|[前後]者|全体では|(?:秋葉原|エリア)全体"
    r"|(?:いずれ|どちら|ど[れこ]|どの店)も"
)
_WHEN = r"[) の、]{0,2}(?:夜|朝|夕方|昼|深夜|午[前後]|[0-9:時分半]|[ごこ]ろ|頃|付け?| ){0,12}"
_POSTED = "(?:投稿|告知|ポスト|発表|案内|予告|報告|お知らせ)"
_POSTING_DAY = re.compile(
    rf"{_WHEN}(?:の?(?:公式の?)?{_POSTED}|(?:に|のうちに|の?時点で|(?<=[夜朝方時分0-9])[、 ])[^。]{{0,60}}?{_POSTED})"
)
_MOVES_ON = re.compile("けど|ので|から|のに|[すた]が|[ぁ-ねば-ん][。!\n]")
_PICKS_A_DAY = re.compile("[^、。]{0,8}[たるの]日[はがも]")  # 1,000人を超えた日は…
_EVENT_DAY = re.compile(r"[のは]")
_OPENS_A_CLAUSE = re.compile("[がで]?[はも]|につい")
_IN_TURN = re.compile("それぞれ|順に")


class Meaning(NamedTuple):
    halls: Halls | None = None  # any of these; None when the text does not say
    days: Days | None = None
    is_posting_day: bool = False  # 24日の投稿では…
    is_event_day: bool = False  # 24日の抽選は…
    names_hall: bool = False  # in its own sentence
    names_day: bool = False
    has_own_hall: bool = False  # named for this figure, and not for one before it
    each_hall: Halls = frozenset()  # all of these, not any
    each_day: tuple[Days, ...] = ()


class Meanings:
    """`author` is a post's, and None for an answer or a summary."""

    def __init__(
        self,
        text: str,
        halls: HallList,
        day_words: Sequence[DayWord],
        figures: Sequence[Figure],
        today: date,
        author: str | None,
    ) -> None:
        self._text, self._today, self._is_post = text, today, author is not None
        counts = (each for each in figures if each.unit != "time" and (each.unit != "bare" or each.value >= 100))
        self._figure_starts = [each.start for each in counts]
        named = {
            each.start: (each.start, each.end, each.hall.slug if each.hall else ELSEWHERE)
            for each in find_mentions(text, halls, author or "")
        }
        for each in _NO_HALL_IN_PARTICULAR.finditer(text):
            if not (self._is_post and each.start() in named):
                named[each.start()] = (*each.span(), _ANY_HALL)
        self._ours = frozenset(hall.slug for hall in halls)
        self._our_branches = {f"{area}店" for hall in halls for area in hall.area}
        self.hall_spans = [(start, end) for start, end, slug in named.values() if slug != _ANY_HALL]
        self.all_halls = frozenset(slug for _, _, slug in named.values()) - {_ANY_HALL}
        brackets = outer_brackets(text, 0, len(text), "([" if self._is_post else "([「『")
        self._halls = Anchors(text, sorted(named.values()), brackets)
        self._days = Anchors(text, ((each.start, each.end, each) for each in day_words), brackets)
        self._first_date = next((each.days for each in day_words if each.is_written), None)

    def at(self, span: Span, sentence: Sentence) -> Meaning:
        meaning = self._halls_at(span, sentence)
        if not self._is_post and (word := each_at(self._text, span, sentence)):
            halls = self._ours.intersection(listed_before(word, self._halls))
            meaning = meaning._replace(
                each_hall=halls or halls_counted(word, sentence, self._halls, self._ours),
                each_day=tuple(each.days for each in listed_before(word, self._days) if each.days),
            )
        return self._with_days(meaning, span, sentence) if self._days.all else meaning

    def _with_days(self, meaning: Meaning, span: Span, sentence: Sentence) -> Meaning:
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
        is_event_day &= not is_posting_day
        return meaning._replace(days=days, is_posting_day=is_posting_day, is_event_day=is_event_day, names_day=is_own)

    def _halls_at(self, span: Span, sentence: Sentence) -> Meaning:
        nearest = next(self._halls.meant(span, sentence), [])
        slugs = set(self._members(nearest, span))
        is_own = bool(nearest) and sentence.whole[0] <= nearest[0].start < sentence.whole[1]
        if not is_own and (later := self._named_later(self._halls, span, sentence)):
            slugs.update(later.members)
        if ELSEWHERE in slugs and nearest and not is_own and self._had_its_figure(nearest[0], sentence):
            slugs |= self.all_halls if self._is_post else {_ANY_HALL}
        since = self._text[max(nearest[0].end, span[0] - 12) : span[0]] if nearest else ""
        if ELSEWHERE in slugs and any(branch in since for branch in self._our_branches):
            slugs.add(_ANY_HALL)  # 歌舞伎町店は2,100人、秋葉原店は386人
        is_at_hand = is_own and not self._count_figures(nearest[0].end, span[0])
        halls = None if _ANY_HALL in slugs else frozenset(slugs) or None
        return Meaning(halls, names_hall=is_own, has_own_hall=bool(halls and (is_at_hand or sentence.labels)))

    def _days_at(self, span: Span, sentence: Sentence) -> tuple[Days | None, Anchor[DayWord] | None]:
        candidates = self._days.meant(span, sentence)
        nearest = next(candidates, [])
        words = list(self._members(nearest, span))
        is_own = bool(nearest) and nearest[0].start >= sentence.start
        later = None if is_own else self._named_later(self._days, span, sentence)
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
        return is_in_the_paragraph and is_the_day_before and self._had_its_figure(anchor, sentence)

    def _is_over(self, anchor: Anchor[DayWord], day: date, span: Span, sentence: Sentence) -> bool:
        """`昨日は負けたけど、抽選386人`. A notice, by contrast, keeps to its day."""
        moves_on = bool(_MOVES_ON.search(self._text, anchor.end, min(span[0], anchor.end + 80)))
        if day > self._today:
            return moves_on and anchor.start >= sentence.start
        return moves_on or self._had_its_figure(anchor, sentence)

    def _counted_from(self, candidates: Iterator[list[Anchor[DayWord]]]) -> Days:
        """前日 is the day before the one last named, or before the one that the whole text is about."""
        words = (word for anchors in candidates for anchor in anchors for word in anchor.members)
        last = next((word.days for word in words if word.days), frozenset())
        return last | (self._first_date or {self._today})

    def _members(self, anchors: list[Anchor[T]], span: Span) -> Sequence[T]:
        members = [member for anchor in anchors for member in anchor.members]
        if len(anchors) == 1 < len(members) and _IN_TURN.search(self._text, max(anchors[0].end, span[0] - 40), span[0]):
            turn = bisect_left(self._figure_starts, span[0]) - bisect_left(self._figure_starts, anchors[0].end)
            if self._count_figures(anchors[0].end, self._text.find("。", span[0], span[0] + 80)) == len(members):
                return members[turn : turn + 1]
        return members

    def _named_later(self, anchors: Anchors[T], span: Span, sentence: Sentence) -> Anchor[T] | None:
        """`最多は1,480人で、アイランドでした`: a name after the figure, with no figure of its own."""
        later = anchors.next_in(sentence, span[1])
        if not later or later.until is not None or _OPENS_A_CLAUSE.match(self._text, later.end):
            return None
        return None if self._count_figures(later.end, sentence.end) else later

    def _had_its_figure(self, anchor: Anchor[T], sentence: Sentence) -> bool:
        return self._count_figures(anchor.end, sentence.start) > 0

    def _count_figures(self, start: int, end: int) -> int:
        return bisect_left(self._figure_starts, end) - bisect_left(self._figure_starts, start)

    def _headers(self, anchor: Anchor[T] | None, sentence: Sentence) -> list[Span]:
        """The header over the cell of this row that holds the anchor."""
        row = sentence.block
        pairs = zip(row.cells[:8], row.header.cells, strict=False) if row.header and anchor else ()
        return [header for (start, end), header in pairs if anchor and start <= anchor.start < end]
