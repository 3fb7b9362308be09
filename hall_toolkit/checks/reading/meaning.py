"""The hall and the day that a phrase is about."""

import re
from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from hall_toolkit.checks.reading.anchors import Anchors
from hall_toolkit.checks.reading.dating import Datings
from hall_toolkit.checks.reading.days import Days, DayWord
from hall_toolkit.checks.reading.each import each_at, halls_counted, listed_before
from hall_toolkit.checks.reading.figures import Figure
from hall_toolkit.checks.reading.order import Order
from hall_toolkit.checks.reading.plain import Span, outer_brackets
from hall_toolkit.checks.reading.sentences import Sentence
from hall_toolkit.core.halls import HallList
from hall_toolkit.japanese.mentions import find_mentions

Halls = frozenset[str]

ELSEWHERE = "(elsewhere)"  # in place of a slug: another branch or chain
_ANY_HALL = "(any)"
_NO_HALL_IN_PARTICULAR = re.compile(
    r"(?<![0-9])[2-9二三両各全]店舗?+(?!(?:の?中|のうち)?で?は?(?:最|一番|唯一|トップ))|[他別]の?(?:店|ホール)"
    r"|もう[1一]店|[前後]者|全体では|(?:秋葉原|エリア)全体"
    r"|(?:いずれ|どちら|ど[れこ]|どの店)も"
)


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
        self._text, self._is_post, self._order = text, author is not None, Order(text, figures)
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
        days = Anchors(text, ((each.start, each.end, each) for each in day_words), brackets)
        self._datings = Datings(text, days, self._order, today, is_post=self._is_post)

    def at(self, span: Span, sentence: Sentence) -> Meaning:
        halls, names_hall, has_own_hall = self._halls_at(span, sentence)
        days, is_posting_day, is_event_day, names_day = self._datings.at(span, sentence)
        meaning = Meaning(halls, days, is_posting_day, is_event_day, names_hall, names_day, has_own_hall)
        if not self._is_post and (word := each_at(self._text, span, sentence)):
            listed = self._ours.intersection(listed_before(word, self._halls))
            meaning = meaning._replace(
                each_hall=listed or halls_counted(word, sentence, self._halls, self._ours),
                each_day=tuple(each.days for each in listed_before(word, self._datings.anchors) if each.days),
            )
        return meaning

    def _halls_at(self, span: Span, sentence: Sentence) -> tuple[Halls | None, bool, bool]:
        nearest = next(self._halls.meant(span, sentence), [])
        slugs = set(self._order.members(nearest, span))
        is_own = bool(nearest) and sentence.whole[0] <= nearest[0].start < sentence.whole[1]
        if not is_own and (later := self._order.named_later(self._halls, span, sentence)):
            slugs.update(later.members)
        if ELSEWHERE in slugs and nearest and not is_own and self._order.had_its_figure(nearest[0], sentence):
            slugs |= self.all_halls if self._is_post else {_ANY_HALL}
        since = self._text[max(nearest[0].end, span[0] - 12) : span[0]] if nearest else ""
        if ELSEWHERE in slugs and any(branch in since for branch in self._our_branches):
            slugs.add(_ANY_HALL)  # 歌舞伎町店は2,100人、秋葉原店は386人
        is_at_hand = is_own and not self._order.count_figures(nearest[0].end, span[0])
        halls = None if _ANY_HALL in slugs else frozenset(slugs) or None
        return halls, is_own, bool(halls and (is_at_hand or sentence.labels))
