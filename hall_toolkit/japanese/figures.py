"""A number of people in a post, and whether the words around it make it the size of a draw.

A list of forbidden words never ends, so a number must also be vouched for by known words on its two sides. Forecasts,
caps and memories are nearly always round, and real counts seldom are: the rounder a number, the more it needs.
"""

import re
from collections.abc import Iterator
from datetime import time
from typing import Literal

from hall_toolkit.japanese.outline import DRAW, SENTENCE_END, Outline
from hall_toolkit.japanese.words_after import After, Sequel
from hall_toolkit.japanese.words_before import Before, Lead

# `over` is 1000人以上, which a larger count bears out; `cut_off` is 800人で打ち切り, which a larger count contradicts.
Kind = Literal["exact", "about", "over", "cut_off", "withdrawn"]

_SMALLEST, _LARGEST = 10, 20_000
_A_PARTY, _A_CROWD = 30, 100  # a smaller number is most often the writer's friends, or some knot of people
_REACH = 80
_MOST = 200  # figures in one post; more is no report of a morning
_FIGURE = re.compile(
    r"(?<![N/])(?P<ticket>N)(?:番目?(?! ?/ ?N番(?!中)))? ?/ ?[全約]?(?P<total>N)"
    r"(?: ?[人名番]中?|(?! ?[/台枚円回gkp%個連件票]))"
    r"|(?P<people>N)(?P<size>[弱強]|余り?|数十?)? ?(?:人(?![気生間数力]|前(?!後))|名(?![前義物])(?:様|さま)?)"
    r"|(?:(?<=人数)|(?<=参加者)|(?<=総数))[ :はが→=]{0,3}約?(?P<bare>N)(?! ?[人名番台枚円%割倍位/分])"
    r"|(?P<among>N)(?=中N番|分のN(?![人名台枚円%]))"
)
_OF_A_DRAW = re.compile(rf"{DRAW}|並び|整理券|N番|参加|打ち?切|最終|実際|訂正|正しくは|何人")
_NAMED = (Lead.LABEL, Lead.HALL, Lead.SAME)
_FAMOUS_ODDS = (99, 199, 319, 349, 399, 4096, 8192, 16384)


def figures_in(outline: Outline) -> Iterator["Figure"]:
    matches, is_of_a_draw = list(_FIGURE.finditer(outline.text)), bool(_OF_A_DRAW.search(outline.text))
    for index, match in enumerate(matches if len(matches) <= _MOST else ()):
        first = matches[index - 1].end() if index else 0
        last = matches[index + 1].start() + 1 if index + 1 < len(matches) else len(outline.text)
        yield Figure(outline, match, first, last, is_of_a_draw)


class Figure:
    def __init__(self, outline: Outline, match: re.Match[str], first: int, last: int, is_of_a_draw: bool) -> None:
        """Its words run from `first`, where the last figure ends, to `last`, just into the next one."""
        text, at = outline.text, max(map(match.start, ("total", "people", "bare", "among")))
        self.start, self.end = match.start("ticket") if match["ticket"] else at, match.end()
        self.value, self.ticket = outline.numbers[at], outline.numbers[self.start] if match["ticket"] else None
        self._outline, self._match, self._is_of_a_draw, self._is_first = outline, match, is_of_a_draw, not first
        self._before = Before(text[max(first, self.start - _REACH) : self.start])
        self._after = After(text[self.end : min(last, self.end + _REACH)], follows_a_cap=self._before.is_of_a_cap)
        opening = SENTENCE_END.split(text[max(0, self.start - _REACH) : self.start])[-1]
        closing = SENTENCE_END.split(text[self.end : self.end + _REACH])[0]
        self._follows_the_draw = bool(re.search(DRAW, opening))
        self._is_near_the_draw = self._follows_the_draw or bool(re.search(DRAW, closing))

    @property
    def is_something_else(self) -> bool:
        return self._before.names_something_else(is_cut_off=self._after.is_cut_off)

    @property
    def continues_a_list(self) -> bool:
        """Then it is the same sort of thing as the figure before."""
        return not self._is_first and self._before.continues_a_list

    def was_counted_before(self, draw_time: time) -> bool:
        if (distance := self._before.distance_to_clock()) is None or self._after.is_cut_off:
            return False
        return self._outline.numbers[self.start - distance] < draw_time.hour * 60 + draw_time.minute

    @property
    def kind(self) -> Kind | None:
        """None unless the words vouch for it."""
        if not (isinstance(self.value, int) and _SMALLEST <= self.value <= _LARGEST):
            return None
        if self._after.sequel is Sequel.WITHDRAWS:
            return "withdrawn"
        if self._after.sequel is Sequel.DENIES:
            return None
        kind = self._kind_as_worded()
        is_vouched_for = self._is_vouched_for(kind) if self.ticket is None else self._is_a_ticket(self.ticket)
        return kind if is_vouched_for else None

    def _kind_as_worded(self) -> Kind:
        before, after = self._before, self._after
        if (
            before.is_cut_off
            or (before.tells_of_a_cut_off and self.value % 10 == 0)
            or after.is_cut_off
            or (after.is_closed and self.value % 50 == 0)
        ):
            return "cut_off"
        if before.is_over or after.is_over:
            return "over"
        is_hedged = before.is_about or after.is_about or self._match["size"] or "約" in self._match[0]
        return "about" if is_hedged else "exact"

    def _is_a_ticket(self, ticket: float) -> bool:
        """And not odds, a score or a share."""
        lead = self._before.lead
        if ticket > self.value:
            return False
        if re.search("[番人名]", self._match[0]):
            return lead is not Lead.UNKNOWN or self._is_of_a_draw
        is_plain = lead is Lead.LABEL and self._after.sequel is not Sequel.UNKNOWN
        if self._before.is_of_play or (ticket == 1 and (self.value in _FAMOUS_ODDS or not is_plain)):
            return False
        return lead in _NAMED or self._is_near_the_draw or (lead is not Lead.UNKNOWN and self._is_of_a_draw)

    def _is_vouched_for(self, kind: Kind) -> bool:
        lead, sequel = self._before.lead, self._after.sequel
        if self.value < _A_PARTY:
            return lead is Lead.LABEL and (sequel is Sequel.DRAW or self._after.is_bare)
        is_precise, is_a_crowd = self.value % 10 != 0, self.value >= _A_CROWD
        is_no_prize = is_precise and self._after.is_bare and self._match[0].endswith("人")
        if self._before.is_a_lottery and sequel is not Sequel.DRAW and not is_no_prize:
            return False
        is_announced = lead in _NAMED or (lead is Lead.OPEN and self._is_of_a_draw)
        if kind == "exact" and self.value % 50 == 0:
            is_stated = sequel is Sequel.DRAW or (is_announced and self._after.is_bare)
            return is_stated and lead is not Lead.UNKNOWN and not self._before.describes_the_hall
        if sequel is Sequel.DRAW:
            return lead is not Lead.UNKNOWN or is_precise or (is_a_crowd and self._is_near_the_draw)
        if sequel is Sequel.PLAIN and is_announced:
            return True
        if lead is Lead.UNKNOWN:
            is_likely = is_a_crowd and (is_precise or kind != "over") and not self._before.has_a_subject
            return is_likely and sequel is Sequel.PLAIN and self._follows_the_draw
        return is_precise and (lead is Lead.LABEL or (is_a_crowd and self._is_near_the_draw))
