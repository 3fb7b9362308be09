"""How a text's figures stand among its names of halls or days."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from typing import TypeVar

from hall_toolkit.checks.reading.anchors import Anchor, Anchors
from hall_toolkit.checks.reading.figures import Figure
from hall_toolkit.checks.reading.plain import Span
from hall_toolkit.checks.reading.sentences import Sentence

T = TypeVar("T")

_OPENS_A_CLAUSE = re.compile("[がで]?[はも]|につい")
_IN_TURN = re.compile("それぞれ|順に")


class Order:
    def __init__(self, text: str, figures: Sequence[Figure]) -> None:
        self._text = text
        counts = (each for each in figures if each.unit != "time" and (each.unit != "bare" or each.value >= 100))
        self._figure_starts = [each.start for each in counts]

    def members(self, anchors: list[Anchor[T]], span: Span) -> Sequence[T]:
        members = [member for anchor in anchors for member in anchor.members]
        if len(anchors) == 1 < len(members) and _IN_TURN.search(self._text, max(anchors[0].end, span[0] - 40), span[0]):
            turn = bisect_left(self._figure_starts, span[0]) - bisect_left(self._figure_starts, anchors[0].end)
            if self.count_figures(anchors[0].end, self._text.find("。", span[0], span[0] + 80)) == len(members):
                return members[turn : turn + 1]
        return members

    def named_later(self, anchors: Anchors[T], span: Span, sentence: Sentence) -> Anchor[T] | None:
        """`最多は1,480人で、アイランドでした`: a name after the figure, with no figure of its own."""
        later = anchors.next_in(sentence, span[1])
        if not later or later.until is not None or _OPENS_A_CLAUSE.match(self._text, later.end):
            return None
        return None if self.count_figures(later.end, sentence.end) else later

    def had_its_figure(self, anchor: Anchor[T], sentence: Sentence) -> bool:
        return self.count_figures(anchor.end, sentence.start) > 0

    def count_figures(self, start: int, end: int) -> int:
        return bisect_left(self._figure_starts, end) - bisect_left(self._figure_starts, start)
