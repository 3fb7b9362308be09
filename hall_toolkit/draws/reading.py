"""Reads the draw counts that one post gives. Pure. A number that could be anything else is not a count.

A list of forbidden words never ends, so a number must also be vouched for by known words on its two sides.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from hall_toolkit.core.dates import JST
from hall_toolkit.core.halls import Hall, HallList
from hall_toolkit.draws import words_before
from hall_toolkit.draws.outline import Outline, outline_of
from hall_toolkit.draws.scope import SENTENCE_END, Scope
from hall_toolkit.draws.words_after import After, Sequel
from hall_toolkit.draws.words_before import DRAW, Lead

# `over` is 1000人以上, which a larger count bears out; `cut_off` is 800人で打ち切り, which a larger count contradicts.
Kind = Literal["exact", "about", "over", "cut_off", "withdrawn"]

_SMALLEST, _A_CROWD, _LARGEST = 5, 30, 20_000  # under a crowd, it is most often the writer's own party
_REACH = 80
_COUNT = re.compile(
    r"(?<![N/])(?P<ticket>N)番?目? ?/ ?[全約]?(?P<total>N)(?: ?[人名]中?|(?! ?[/台枚円回gkp%個連件票]))"
    r"|(?P<people>N)(?P<size>[弱強]|余り?|数十?)? ?(?:人(?![気生間数])|名(?![前義物])(?:様|さま)?)"
    r"|(?:(?<=人数)|(?<=参加者)|(?<=総数))[ :はが→=]{0,3}約?(?P<bare>N)(?![ ]?[人名番台枚円%割倍位/分])"
    r"|(?P<among>N)(?=中N番)"
)
_OF_A_DRAW = re.compile(rf"{DRAW}|並び|整理券|N番|参加|打ち?切|最終|実際")
_ODDS = re.compile(
    r"確率|合算|合成|初当|フリーズ|ボーナス|ベル|ぶどう|ブドウ|レア役|設定|プレミア|ロンフリ|スペック|ミドル|甘デジ"
    r"|台番|勝率|reg|big|god|ゴッド"
)
_GIVEAWAY = re.compile(r"フォロー.{0,12}(?:rt|リポスト|リツイート|いいね)|応募|ギフト|アマギフ|paypay")
_CORRECTION = re.compile("訂正|正しくは|修正|間違|誤|最終")


@dataclass(frozen=True)
class Reading:
    count: int
    kind: Kind


def read_counts(text: str, posted_at: datetime, halls: HallList, author: str = "") -> dict[Hall, Reading]:
    """What the post says of each hall's draw on the day that it was posted. `author` is a username, if known."""
    posted_at = posted_at.astimezone(JST)
    outline = outline_of(text, posted_at.date(), halls, author)
    if _GIVEAWAY.search(outline.text):
        return {}
    said: dict[Hall, list[Reading]] = {}
    for hall, reading in _readings(outline, next((hall for hall in halls if hall.owns(author)), None)):
        if posted_at.time() >= hall.draw_time:
            said.setdefault(hall, []).append(reading)
    is_corrected = bool(_CORRECTION.search(outline.text))
    return {hall: one for hall, readings in said.items() if (one := _settle(readings, is_corrected))}


def is_near(rough: int, firm: int) -> bool:
    return abs(rough - firm) * 10 <= firm


def _settle(readings: list[Reading], is_corrected: bool) -> Reading | None:
    """One post's word on one hall: nothing, if it gives two counts and does not say which stands."""
    if not (standing := [each for each in readings if each.kind != "withdrawn"]):
        return readings[-1]
    best = min(reversed(standing), key=lambda each: ("cut_off", "exact", "over", "about").index(each.kind))

    def fits(other: Reading) -> bool:
        is_bound = other.kind == "over" and other.count <= best.count
        return other.count == best.count or is_bound or (other.kind == "about" and is_near(other.count, best.count))

    return best if all(map(fits, standing)) else None


def _readings(outline: Outline, own: Hall | None) -> Iterator[tuple[Hall, Reading]]:
    text, scope = outline.text, Scope(outline, own)
    matches = list(_COUNT.finditer(text))
    is_of_a_draw = bool(_OF_A_DRAW.search(text))
    was_of_other_people = False
    for index, match in enumerate(matches):
        at = max(match.start(name) for name in ("total", "people", "bare", "among"))
        start = match.start("ticket") if match["ticket"] else at
        previous_end = matches[index - 1].end() if index else 0
        next_start = matches[index + 1].start() + 1 if index + 1 < len(matches) else len(text)
        before = text[max(previous_end, start - _REACH) : start]
        after = After(text[match.end() : min(next_start, match.end() + _REACH)])
        sentence = SENTENCE_END.split(before.rstrip("\n :"))[-1] + "N"
        lead, count = words_before.lead_of(before), outline.numbers[at]

        is_listed = (
            index > 0
            and lead in (Lead.SAME, Lead.HALL)
            and not re.search("T|最終|実際|結果|結局|正|多い|少ない|[増減]", before)
        )
        is_reached_cap = after.is_cut_off and "一般" not in sentence
        was_of_other_people = (is_listed and was_of_other_people) or (
            (words_before.is_of_other_people(sentence) and not is_reached_cap) or words_before.is_not_a_fact(sentence)
        )
        hall = scope.hall_at(start, match.end())
        if not hall or was_of_other_people or not scope.is_of_today(start):
            continue
        if scope.is_under_another_heading(start) and not match["ticket"]:
            continue
        if (clock := words_before.clock_of(sentence)) is not None:
            counted_at = outline.numbers[len(text[:start].rstrip("\n :")) - len(sentence) + 1 + clock]
            if counted_at < hall.draw_time.hour * 60 + hall.draw_time.minute and not after.is_cut_off:
                continue
        if not (isinstance(count, int) and _SMALLEST <= count <= _LARGEST):
            continue
        sequel = after.sequel
        if count < _A_CROWD and re.match("で(?!し|す|N番)", text[match.end() : match.end() + 3]):
            continue
        if match["ticket"]:
            ticket = outline.numbers[start]
            is_odds = ticket == 1 and (lead is not Lead.LABEL or sequel is Sequel.UNKNOWN or count in _FAMOUS_ODDS)
            if ticket > count or ((is_odds or _ODDS.search(sentence)) and not re.search("[番人名]", match[0])):
                continue
            if sequel is not Sequel.DENIES and (lead is not Lead.UNKNOWN or is_of_a_draw):
                sequel = Sequel.DRAW
        if sequel is Sequel.WITHDRAWS:
            yield hall, Reading(count, "withdrawn")
        elif _is_vouched_for(count, lead, sequel, is_of_a_draw):
            yield hall, Reading(count, _kind(count, before + match[0][: at - start], after, bool(match["size"])))


_FAMOUS_ODDS = (99, 199, 319, 349, 399, 4096, 8192, 16384)


def _is_vouched_for(count: int, lead: Lead, sequel: Sequel, is_of_a_draw: bool) -> bool:
    """Forecasts, caps and guesses are round numbers, so one that is not round needs less support."""
    if count < _A_CROWD:
        return lead is Lead.LABEL and count >= 10 and sequel in (Sequel.PLAIN, Sequel.DRAW)
    is_precise = count % 10 != 0
    if sequel is Sequel.DRAW:
        return lead is not Lead.UNKNOWN or is_precise
    if sequel is Sequel.PLAIN:
        return lead in (Lead.LABEL, Lead.HALL, Lead.SAME) or (is_of_a_draw and lead is not Lead.UNKNOWN)
    return sequel is Sequel.UNKNOWN and lead is Lead.LABEL and is_precise


def _kind(count: int, before: str, after: After, is_sized: bool) -> Kind:
    if after.is_cut_off or (after.is_closed and count % 50 == 0) or re.search(r"打ち?切[^N。\n]{0,6}\Z", before):
        return "cut_off"
    if after.is_over or words_before.is_a_floor(before):
        return "over"
    return "about" if after.is_about or is_sized or words_before.is_hedged(before) else "exact"
