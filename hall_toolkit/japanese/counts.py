"""What one post says of a day's draw: its count, a correction, or its time. A number in doubt is not a count."""

import re
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from typing import TYPE_CHECKING, Literal

from hall_toolkit.core.dates import JST
from hall_toolkit.core.halls import Hall, HallList
from hall_toolkit.japanese import read

if TYPE_CHECKING:
    from hall_toolkit.japanese.document import Document, Reading

# `over` is 1000人以上, which a larger count bears out; `cut_off` is 800人で打ち切り, which a larger count contradicts.
Kind = Literal["exact", "about", "over", "cut_off", "withdrawn"]

ANY_COUNT = 0  # withdrawn without being named
CORRECTING = "訂正|修正|正しくは|正確には|誤り|誤報|誤記|誤字|撤回"
_LESS_PLAINLY = "ミス|ではなく|じゃなく|なかった|間違|まちが|勘違|ごめん|すみません|すいません|失礼"
# To search by: a correction has one of these, or else the number that it replaces.
CORRECTION_WORDS = tuple(f"{CORRECTING}|{_LESS_PLAINLY}".split("|"))

_TIMETABLE = re.compile(
    "(?P<draw>抽選|抽せん)(?!の?(?:受付|整理券|券|集合|締|〆|整列|終了|後|あと|結果|会(?!場)|で))|抽選|整理券|受付"
    "|集合|整列|締|〆|入場(?!抽)|開店|閉店|オープン|open|来店|取材|配布|営業"
)
_IS_REPLACED = re.compile(
    r"→|⇒|➡|のところ|(?:から|より|を)[^、。]{0,12}[0-9][^、。]{0,8}(?:変更|繰り|早め|遅ら)|で(?:した|す)が"
)


@dataclass(frozen=True)
class Count:
    count: int
    kind: Kind


def read_counts(text: str, posted_at: datetime, halls: HallList, author: str = "") -> dict[Hall, Count]:
    """What the post says of each hall's draw on the day that it was posted. `author` is a username, if known."""
    posted_at = posted_at.astimezone(JST)
    post = read(text, halls, posted_at.date(), author)
    found = _counts(post, halls)
    if not found and _corrects_the_count(post):
        named = [each.hall for each in post.mentions if each.hall and each.is_sure]
        found = dict.fromkeys(named or [hall for hall in halls if hall.owns(author)], Count(ANY_COUNT, "withdrawn"))
    return {hall: count for hall, count in found.items() if posted_at.time() >= hall.draw_time}


def read_follow_up(text: str, posted_at: datetime, halls: HallList, earlier: str, hall: Hall) -> Count | None:
    """A post by one who gave the hall's count, among their `earlier` posts. A correction need not name the hall."""
    if count := read_counts(text, posted_at, halls).get(hall):
        return count
    post, before = (read(each, halls, posted_at.astimezone(JST).date()) for each in (text, earlier))
    if any(each.hall != hall for each in post.mentions) or not _corrects_the_count(post):
        return None
    wrong = {each.value for each in post.head_counts.values() if each.sense in ("denied", "withdrawn")}
    its_own = (each for at, each in before.head_counts.items() if hall.slug in (at.meaning.halls or [hall.slug]))
    theirs = {each.value for each in its_own if each.sense == "count"}
    if wrong and theirs and wrong.isdisjoint(theirs):
        return None
    if not wrong & theirs and len({each.value for each in before.head_counts.values()}) > 1:
        return Count(ANY_COUNT, "withdrawn")  # the new number may stand for any of them
    return read_counts(f"{hall.name} 抽選\n{text}", posted_at, halls).get(hall)


def read_draw_time(text: str, posted_at: datetime, halls: HallList, author: str, day: date) -> time | None:
    """The time that a hall's own post, from noon the day before, gives for that day's slot draw."""
    posted_at, hall = posted_at.astimezone(JST), next((each for each in halls if each.owns(author)), None)
    if not hall or posted_at < datetime.combine(day - timedelta(1), time(12), JST) or posted_at.date() > day:
        return None
    times, is_of_the_draw = set(), False
    post = read(text, halls, posted_at.date(), author)
    for reading in (each for each in post.readings if each.figure.unit == "time"):
        is_of_the_draw = _is_of_the_draw(post, reading, was=is_of_the_draw)
        is_past = re.match("[^、。]{0,8}(?:でした|ました)", reading.stance.after)
        days = reading.meaning.days or {posted_at.date() if is_past else day}
        is_meant = day in days and [*(reading.meaning.halls or ())] == [hall.slug]
        is_meant = is_meant and reading.subject.floor != "パチンコ"
        stands = reading.stance.is_asserted and not _IS_REPLACED.match(reading.stance.after)
        if is_of_the_draw and is_meant and stands and reading.figure.hedge in ("exact", "about"):
            times.add(int(reading.figure.value))
    return time(*divmod(times.pop(), 60)) if len(times) == 1 else None


def is_near(rough: int, firm: int) -> bool:
    return abs(rough - firm) * 10 <= firm


def _counts(post: "Document", halls: HallList) -> dict[Hall, Count]:
    said: dict[Hall, list[Count]] = {}
    of_slots: dict[Hall, list[Count]] = {}  # these win over a total with the pachinko draw
    for reading, each in post.head_counts.items():
        meant = reading.meaning
        hall = next((hall for hall in halls if meant.halls == frozenset([hall.slug])), None)
        if hall and each.kind and meant.is_certain and post.today in (meant.days or [post.today]):
            is_of_slots = reading.subject.floor == "スロット" and each.kind != "withdrawn"
            (of_slots if is_of_slots else said).setdefault(hall, []).append(Count(int(each.value), each.kind))
    senses = [each.sense for each in post.head_counts.values()]
    if senses[-1:] == ["unknown"] and not {"withdrawn", "denied"} & set(senses) and post.outline.corrects_a_count:
        return {}  # one number puts another right, and the words do not show which
    return {hall: one for hall, counts in (said | of_slots).items() if (one := _settle(counts))}


def _corrects_the_count(post: "Document") -> bool:
    if not post.outline.corrects_a_count or {each.sense for each in post.head_counts.values()} == {"other people"}:
        return False
    return not post.day_words or any(post.today in (each.days or [post.today]) for each in post.day_words)


def _is_of_the_draw(post: "Document", reading: "Reading", *, was: bool) -> bool:
    """By the label before the time or after it. With none, it is as the line above, or the time before, `was`."""
    above = post.sentence_near(reading.sentence, -1)
    heading = post.text[above.start : above.end] if above else ""
    before, after = (list(_TIMETABLE.finditer(each)) for each in (reading.subject.lead, reading.subject.trail))
    labels = before[-1:] or after[:1]
    if not labels and reading.figure.start - reading.sentence.start < 12 and not re.search("[0-9][:時]", heading):
        labels = list(_TIMETABLE.finditer(heading))[-1:]
    is_closing = re.match("まで|迄|に?締|〆", reading.stance.after)
    return not is_closing and (bool(labels[0]["draw"]) if labels else was)


def _settle(counts: list[Count]) -> Count | None:
    """One post's word on one hall: nothing, if it gives two counts and does not say which stands."""
    if not (standing := [each for each in counts if each.kind != "withdrawn"]):
        return counts[-1]
    best = min(reversed(standing), key=lambda each: ("cut_off", "exact", "over", "about").index(each.kind))

    def fits(other: Count) -> bool:
        is_bound = other.kind == "over" and other.count <= best.count
        return other.count == best.count or is_bound or (other.kind == "about" and is_near(other.count, best.count))

    return best if all(map(fits, standing)) else None
