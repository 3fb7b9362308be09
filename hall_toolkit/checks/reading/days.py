"""The words that name a day: 12月25日, 12/25, 25日, 昨日, 前日, 金曜."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, timedelta
from functools import lru_cache
from typing import NamedTuple

from hall_toolkit.japanese.numbers import read_number

Days = frozenset[date]

_NEAR = 70  # days on either side in which 25日 or 金曜 is looked for
_WEEKDAYS = "月火水木金土日"
_FROM_TODAY = {
    -2: "一昨日|おととい|一昨夜",
    -1: "昨日|きのう|昨夜|昨晩|ゆうべ",
    0: "今日|本日|今朝|今夜|今晩|きょう|けさ",
    2: "明後日|あさって",
    1: "明日|あした|明朝",
}
_FROM_THE_LAST_NAMED = {-2: "前々日", -1: "前日|前夜|前の日|前の晩", 0: "当日", 1: "翌日|翌朝|次の日"}
_SHIFTS = {
    word: shift for each in (_FROM_TODAY, _FROM_THE_LAST_NAMED) for shift in each for word in each[shift].split("|")
}
_HOLIDAYS = {"クリスマスイブ": "12/24", "イブ": "12/24", "クリスマス": "12/24 12/25", "大晦日": "12/31", "元日": "1/1"}
_N = "(?:[0-9]{1,2}|[一二三四五六七八九十]{1,3})"
_DAY = re.compile(
    r"(?=[0-9一二三四五六七八九十昨去今本明前当翌次先過普通平例い両連毎各イク大元初最週休特きあおけゆ月火水木金土日])"
    r"(?:(?:(?P<last_year>[昨去]年の?(?:同じ)?)?(?<![0-9])"
    rf"(?:(?P<year>20[0-9]{{2}})[-/.](?P<m1>[0-9]{{1,2}})[-/.](?P<d1>[0-9]{{1,2}})(?![0-9])"
    rf"|(?:(?P<era>20[0-9]{{2}})年 ?)?(?P<m2>{_N})月 ?(?P<d2>{_N})日"
    r"|(?<![/,.])(?P<m3>1[0-2]|0?[1-9])/(?P<d3>3[01]|[12][0-9]|0?[1-9])(?![0-9人名番台枚/]|[.,][0-9])日?)"
    r"|(?<![0-9,.])(?P<day>3[01]|[12][0-9]|[2-9]|1(?=日\()|(?<![のいな])1(?=日(?:は|の抽選)))日"
    r"(?![間前後分目中]|連続|以[上内]|あたり|ぶり|続|(?<![0-9]{2}日)とも|の?平均|のうち))"
    rf"(?: ?\([{_WEEKDAYS}](?:曜日?)?(?:・?祝)?\)| ?[{_WEEKDAYS}]曜日?)?"
    rf"|(?P<relative>{'|'.join(_FROM_TODAY.values())})|(?P<following>{'|'.join(_FROM_THE_LAST_NAMED.values())})"
    rf"|(?P<weekday>[{_WEEKDAYS}])曜日?|(?P<digit>[0-9])の[つ付]く日"
    rf"|(?<![ァ-ヺー])(?P<holiday>{'|'.join(_HOLIDAYS)})(?=[はがも]|に[はも]|の(?!雰囲気|装飾|飾り|イベント))"
    r"|(?P<other>先週|前週|先月|先日|前回|[昨去]年|(?:過去|普段|通常|平常|例年|いつも)(?=[はな]|だと|の[抽並人])"
    r"|[0-9]{1,2}(?:日|週間)前)"
    r"|(?P<any>(?:今週|今月|[0-9]{1,2}日間)(?!で?の?(?:最|一番|初))|(?<![0-9])[0-9]日とも|[両連毎各]日"
    r"|(?:初日|最終日|週末|平日|休日|土日|特定日)(?=[はがも]|に[はも]|の[抽並人])))"
)
_TO = re.compile(r" ?(?:[~\-–]|から) ?")
_BARE_FIRST = re.compile(r"(?<![0-9:])([0-9]{1,2})[~\-–・、]\Z")  # 21〜24日


class DayWord(NamedTuple):
    start: int
    end: int
    days: Days | None  # None: no day in particular
    shift: int | None = None  # 前日 and the like, which count from the day last named
    is_written: bool = False  # a date, not 昨日 or 金曜
    is_from_today: bool = False
    today: date | None = None  # as `昨日（12/24）` gives it away


def find_days(text: str, today: date, *, is_post: bool) -> Iterator[DayWord]:
    last: DayWord | None = None
    for match in _DAY.finditer(text):
        if is_post and match["any"] and not match["any"].startswith("今"):
            continue
        word = _read(match, today, is_post)
        if last and (joined := _joined(last, word, text[last.end : word.start], today)):
            last = joined
            continue
        if last:
            yield last
        last = word
    if last:
        yield last


def shifted(days: Days, shift: int) -> Days:
    return frozenset(day + timedelta(shift) for day in days)


def _read(match: re.Match[str], today: date, is_post: bool) -> DayWord:
    start, end = match.span()
    if word := match["relative"] or (is_post and match["following"] not in (None, "当日") and match["following"]):
        return DayWord(start, end, frozenset([today + timedelta(_SHIFTS[word])]), is_from_today=True)
    if word := match["following"]:
        return DayWord(start, end, None, _SHIFTS[word])
    if name := match["holiday"]:  # a post may only touch on it
        dates = (day for each in _HOLIDAYS[name].split() for day in _nearest(today, 0, *each.split("/")))
        return DayWord(start, end, frozenset([*dates, *[today] * is_post]))
    if match["weekday"]:
        return DayWord(start, end, _near(today, "weekday", _WEEKDAYS.index(match["weekday"])))
    if match["digit"]:
        return DayWord(start, end, _near(today, "digit", int(match["digit"])))
    if match["day"]:
        days = _near(today, "day", int(match["day"]))
        if first := _BARE_FIRST.search(match.string, max(0, start - 3), start):
            days = days.union(*(_near(today, "day", n) for n in range(int(first[1]), int(match["day"]))))
        return DayWord(start, end, days, is_written=True)
    if is_post and match["any"]:  # 先週は820人、今週は1,058人
        return DayWord(start, end, frozenset([today]))
    if match["other"] or match["any"]:
        return DayWord(start, end, _near(today, "past", 0) if is_post and match["other"] else None)
    year = int(match["year"] or match["era"] or 0) or (today.year - 1 if match["last_year"] else 0)
    days = _nearest(today, year, match["m1"] or match["m2"] or match["m3"], match["d1"] or match["d2"] or match["d3"])
    return DayWord(start, end, days or None, is_written=bool(days))


@lru_cache(maxsize=512)
def _nearest(today: date, year: int, month: str, day: str) -> Days:
    """The one date, if there is such a date. `year` is 0 where none is written."""
    dates = []
    for each in [year] if year else range(today.year - 1, today.year + 2):
        with suppress(ValueError):
            dates.append(date(each, int(read_number(month) or 0), int(read_number(day) or 0)))
    return frozenset(sorted(dates, key=lambda each: abs(each - today))[:1])


def _joined(first: DayWord, second: DayWord, gap: str, today: date) -> DayWord | None:
    """One word for `12/21〜24日`, and for `本日（12/25）`, where the date has the last word."""
    if first.days and second.days and first.is_written and second.is_written and _TO.fullmatch(gap):
        pairs = [(a, b) for a in first.days for b in second.days if 0 < (b - a).days <= _NEAR]
        shortest = min(((b - a).days for a, b in pairs), default=0)
        days = {a + timedelta(n) for a, b in pairs if (b - a).days == shortest for n in range(shortest + 1)}
        return DayWord(first.start, second.end, frozenset(days) or None)
    if not gap.strip("の") and not first.is_written and len(first.days or ()) > 7 and len(second.days or ()) > 7:
        return DayWord(first.start, second.end, (first.days or frozenset()) & (second.days or frozenset()))  # 先週土曜
    if gap.strip() in ("", "(", "の", "・") and first.is_written != second.is_written:
        written = first if first.is_written else second
        if gap == "の" and written is first:  # 25日の前日
            return DayWord(first.start, second.end, shifted(first.days or frozenset(), second.shift or 0) or None)
        other = second if written is first else first
        stated = None
        if other.is_from_today and other.days and written.days:
            stated = min(written.days, key=lambda day: abs(day - today)) + (today - min(other.days))
        return DayWord(first.start, second.end + gap.endswith("("), written.days, is_written=True, today=stated)
    return None


@lru_cache(maxsize=512)
def _near(today: date, part: str, value: int) -> Days:
    days = (today + timedelta(n) for n in range(-_NEAR, _NEAR))
    return frozenset(
        day
        for day in days
        if {"weekday": day.weekday(), "digit": day.day % 10, "day": day.day, "past": day >= today}[part] == value
    )
