"""Reads the draw counts that one post gives. Pure. A number that could be anything else is not a count."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta

from hall_toolkit.core.dates import JST
from hall_toolkit.core.halls import Hall, HallList
from hall_toolkit.japanese.corrections import corrects_a_count
from hall_toolkit.japanese.figures import Kind, figures_in
from hall_toolkit.japanese.mentions import find_mentions
from hall_toolkit.japanese.outline import Outline, outline_of
from hall_toolkit.japanese.scope import Scope

__all__ = ["ANY_COUNT", "Count", "Kind", "is_near", "read_counts", "read_draw_time", "read_follow_up"]

ANY_COUNT = 0  # withdrawn without being named
_GIVEAWAY = re.compile(r"フォロー.{0,12}(?:rt|リポスト|リツイート|いいね)|応募|ギフト|アマギフ|paypay")


@dataclass(frozen=True)
class Count:
    count: int
    kind: Kind


def read_counts(text: str, posted_at: datetime, halls: HallList, author: str = "") -> dict[Hall, Count]:
    """What the post says of each hall's draw on the day that it was posted. `author` is a username, if known."""
    posted_at = posted_at.astimezone(JST)
    outline = outline_of(text, posted_at.date(), halls, author)
    if _GIVEAWAY.search(outline.text):
        return {}
    said: dict[Hall, list[Count]] = {}
    own = next((hall for hall in halls if hall.owns(author)), None)
    for hall, reading in _readings(outline, own):
        said.setdefault(hall, []).append(reading)
    found = {hall: one for hall, readings in said.items() if (one := _settle(readings))}
    if not found and corrects_a_count(outline):  # what it puts right is unclear, but not that the old count is wrong
        found = dict.fromkeys(outline.halls.values() or filter(None, [own]), Count(ANY_COUNT, "withdrawn"))
    return {hall: reading for hall, reading in found.items() if posted_at.time() >= hall.draw_time}


def read_follow_up(text: str, posted_at: datetime, halls: HallList, earlier: str, hall: Hall) -> Count | None:
    """A post by one who gave the hall's count, among their `earlier` posts. A correction need not name the hall."""
    if reading := read_counts(text, posted_at, halls).get(hall):
        return reading
    outline, before = (outline_of(each, posted_at.astimezone(JST).date(), halls, "") for each in (text, earlier))
    is_elsewhere = any(each.hall != hall for each in find_mentions(text, halls))
    if is_elsewhere or not corrects_a_count(outline):
        return None
    if len({figure.value for figure in figures_in(before)}) > 1:  # the new number may stand for any of them
        return Count(ANY_COUNT, "withdrawn")
    return read_counts(f"{hall.name} 抽選\n{text}", posted_at, halls).get(hall)


def read_draw_time(text: str, posted_at: datetime, halls: HallList, author: str, day: date) -> time | None:
    """The time that a hall's own post, from noon the day before, gives for that day's slot draw."""
    posted_at = posted_at.astimezone(JST)
    is_in_time = datetime.combine(day - timedelta(1), time(12), JST) <= posted_at and posted_at.date() <= day
    if not is_in_time or not any(hall.owns(author) for hall in halls):
        return None
    outline = outline_of(text, posted_at.date(), halls, author)
    times = set()
    for match in re.finditer("抽選[^CN。\n]{0,6}(C)|(C)[^CN。\n]{0,3}抽選(?![^CN。\n]{0,6}C)", outline.text):
        named = re.findall("[TD]", outline.text[: match.start()])[-1:]
        if named == ["D"] if posted_at.date() < day else named != ["D"]:
            times.add(int(outline.numbers[match.start(match.lastindex or 0)]))
    return time(*divmod(times.pop() % 1440, 60)) if len(times) == 1 else None


def is_near(rough: int, firm: int) -> bool:
    return abs(rough - firm) * 10 <= firm


def _readings(outline: Outline, own: Hall | None) -> Iterator[tuple[Hall, Count]]:
    if not (figures := list(figures_in(outline))):
        return
    scope = Scope(outline, own, [(figure.start, figure.end) for figure in figures])
    is_something_else = False
    for figure in figures:
        is_something_else = figure.is_something_else or (is_something_else and figure.continues_a_list)
        if is_something_else or not (hall := scope.hall_at(figure.start, figure.end)):
            continue
        is_under_a_heading = scope.is_under_another_heading(figure.start) and figure.ticket is None
        is_of_this_draw = scope.is_of_today(figure.start) and not figure.was_counted_before(hall.draw_time)
        if is_of_this_draw and not is_under_a_heading and (kind := figure.kind):
            yield hall, Count(int(figure.value), kind)


def _settle(readings: list[Count]) -> Count | None:
    """One post's word on one hall: nothing, if it gives two counts and does not say which stands."""
    if not (standing := [each for each in readings if each.kind != "withdrawn"]):
        return readings[-1]
    best = min(reversed(standing), key=lambda each: ("cut_off", "exact", "over", "about").index(each.kind))

    def fits(other: Count) -> bool:
        is_bound = other.kind == "over" and other.count <= best.count
        return other.count == best.count or is_bound or (other.kind == "about" and is_near(other.count, best.count))

    return best if all(map(fits, standing)) else None
