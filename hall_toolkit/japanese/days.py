"""The words that name a day: 12月25日, 12/25, 25日, 昨日, 前日, 今週土曜."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta
from functools import lru_cache
from typing import Literal, NamedTuple

from hall_toolkit.core.dates import WEEKDAYS
from hall_toolkit.japanese.figures import is_a_share
from hall_toolkit.japanese.mentions import HONORIFIC
from hall_toolkit.japanese.numbers import read_number
from hall_toolkit.japanese.rules import USUAL

Days = frozenset[date]
# `day` is 25日, of any month. `unclear` is written, but with the wrong weekday or as a list. `vague` is 先日 or 今月.
# `now` is 先ほど, which dates an event but turns no post from the day that it is about.
DayKind = Literal["date", "day", "unclear", "relative", "now", "weekday", "digit", "holiday", "vague", "usual"]

THIS_TIME = "今回|今年|今週|今月"

_NEAR = 70  # days on either side in which 25日 or 金曜 is looked for
_SOON = 45  # posts seldom name a day further off, so 3/6 is then more likely a share
_FROM_TODAY = {
    -3: "一昨昨日|一昨々日|さきおととい",
    -2: "一昨日|おととい|おとつい|一昨夜|一昨晩",
    -1: "昨日|きのう|さくじつ|昨朝|昨夜|昨晩|ゆうべ|夕べ",
    0: "今日|本日|今朝|今夜|今晩|きょう|けさ",
    3: "明明後日|明々後日|しあさって",
    2: "明後日|あさって",
    1: "明日|あした|あす|明朝|明晩",
}
_FROM_THE_LAST_NAMED = {-2: "前々日", -1: "前日|前夜|前の日|前の晩", 0: "当日", 1: "翌日|翌朝|次の日"}
_SHIFTS = {word: n for n, words in (*_FROM_TODAY.items(), *_FROM_THE_LAST_NAMED.items()) for word in words.split("|")}
_HOLIDAYS = {
    "クリスマスイブ|イブ": "12/24",
    "クリスマス": "12/24 12/25",
    "大晦日|大みそか": "12/31",
    "元日|元旦": "1/1",
}
_AHEAD = {"先": -1, "今": 0, "来": 1, "再来": 2}
_PARTS_OF_A_WEEK = {"平日": False, "週末": True, "土日": True}
_N = "(?:[0-9]{1,2}|[一二三四五六七八九十]{1,3})"
_DAY_OF_A_MONTH = "3[01]|[12][0-9]|0?[1-9]"
_WEEKDAY_NAMES = [*WEEKDAYS, *"㈪㈫㈬㈭㈮㈯㈰", "mon", "tue", "wed", "thu", "fri", "sat", "sun"]
_A_WEEKDAY = re.compile("|".join(_WEEKDAY_NAMES))
_WEEKDAY = (
    rf"(?: ?[(【\[](?:祝|(?:{_A_WEEKDAY.pattern})(?:曜日?)?(?:[・/ ]?祝日?)?)[)】\]]"
    rf"| ?(?:[{WEEKDAYS}]曜日?|[㈪-㈰]|(?:{_A_WEEKDAY.pattern})(?![^\Wはにのも]|·)))"
)
_OPENING_STOP = r"(?:(?<![^\n][0-9])|(?<=\n[0-9]{2})|(?<=\A[0-9]{2}))\.(?=[0-9]{2}[ \n](?![万千倍%k枚円]))"  # 7.18
_DAY = re.compile(
    r"(?=[0-9一二三四五六七八九十昨去今本第明前当翌次先来再過普通平例いふ両連毎各イク大元初最週休特きあおけゆこさしたな只現夕"
    rf"{WEEKDAYS}])(?:(?:(?P<last_year>[昨去]年の?(?:同じ)?)?(?<![0-9])"
    r"(?:(?P<year>20[0-9]{2})[-/.](?P<m1>[0-9]{1,2})[-/.](?P<d1>[0-9]{1,2})(?![0-9])"
    rf"|(?:(?P<era>20[0-9]{{2}})年 ?)?(?P<m2>{_N}|[来今先]) ?月 ?(?P<d2>{_N})(?: ?日|(?=[ (\n]))"
    rf"|(?<![/,.])(?P<m3>1[0-2]|0?[1-9])(?:/|\.(?=[0-9]+{_WEEKDAY})|{_OPENING_STOP})"
    rf"(?P<d3>{_DAY_OF_A_MONTH})"
    r"(?![0-9人名番台枚/]|[.,][0-9])日?)"
    r"|(?<![0-9,.])(?P<day>3[01]|[12][0-9]|[2-9]|[二三]?十[一二三四五六七八九]?|1(?=日\()|(?<=[明本]日)1"
    r"|(?<!\S)1(?=日(?:[ 、に~]|から)(?![0-9]))"
    r"|(?<![のいな])1(?=日(?:は|の抽選)))日"
    r"(?![間前後分目中]|連続|以[上内]|あたり|ぶり|振り|続|(?<![0-9]{2}日)とも|の?平均|のうち))"
    rf"(?P<on>{_WEEKDAY})?(?: ?[~–-] ?(?P<to>{_DAY_OF_A_MONTH})(?![0-9/:.,月時人名台枚])日?(?P<to_on>{_WEEKDAY})?)?"
    rf"|(?!(?<=[説証判])明|(?<=日)本)(?P<relative>{'|'.join(_FROM_TODAY.values())})"
    rf"(?![一-龥](?:{HONORIFIC})|(?<=あす)[かなみ]|(?<=[今明]日)[香葉子])(?=(?P<said_on> ?\(.\))?)"
    rf"|(?P<following>{'|'.join(_FROM_THE_LAST_NAMED.values())})|(?P<now>この(?:後|あと)|先ほど|先程|さっき|ただ今"
    rf"|(?<!い)ただいま|只今|現在|なう(?![ぁ-ん]))"
    rf"|(?:(?P<week>今|来|再来|先(?=週[^の])|毎)週の?|第(?P<nth>[1-5]))?(?P<weekday>[{WEEKDAYS}])曜日?|(?P<digit>[0-9])の(?:[つ付]く)?日"
    rf"|(?<![ァ-ヺー])(?P<holiday>{'|'.join(_HOLIDAYS)})(?=[はがも]|に[はも]|の(?!雰囲気|装飾|飾り|イベント))"
    r"|(?P<past>先々?[週月]|前[週月年]|先日|前々?回|一?[昨去]年|この[前間]|こないだ"
    rf"|前の(?=週|[{WEEKDAYS}]曜|イベ)|{_N}(?:日|週間|[ヶかカケ]月|年)前)"
    r"|(?P<ahead>再?来[週月年]|次回)"
    rf"|(?P<usual>{USUAL})(?=[はな]|だと|の[抽並人])|(?P<this>{THIS_TIME})(?!で?の?(?:最|一番|初))"
    r"|(?P<any>[0-9]{1,2}日間(?!で?の?(?:最|一番|初))|(?<![0-9])[0-9]日とも|[両連毎各]日"
    r"|(?:初日|最終日|週末|平日|休日|土日祝?|特定日)(?=[はがも]|に[はも]|の[抽並人中·])))"
)
_TO = re.compile(r" ?(?:[~\-–ー〰]|から) ?")
_BARE_FIRST = re.compile(r"(?<![0-9:/])([0-9]{1,2})([~\-–・、])\Z")  # 21〜24日


class DayWord(NamedTuple):
    start: int
    end: int
    days: Days | None  # any of these; None for no day in particular
    kind: DayKind = "vague"
    shift: int | None = None  # 前日 and the like, which count from the day last named
    today: date | None = None  # as `昨日（12/24）` gives it away

    @property
    def is_written(self) -> bool:
        return self.kind in ("date", "day", "unclear")


@dataclass(frozen=True)
class NamedDay:
    """A day's words, at their place in the original text."""

    start: int
    end: int
    _word: DayWord
    _today: date

    def period(self, is_ahead: bool) -> tuple[date, date] | None:
        """Its first and last day. A bare 27日 or 土曜 is the next if `is_ahead`, and otherwise the latest."""
        days, kind = self._word.days or frozenset(), self._word.kind
        firsts, lasts = (sorted(days - shifted(days, shift)) for shift in (1, -1))
        runs = list(zip(firsts, lasts, strict=True))
        if kind in ("day", "weekday"):
            ahead, past = [run for run in runs if run[1] >= self._today], [run for run in runs if run[0] <= self._today]
            return next(iter(ahead if is_ahead else reversed(past)), None)
        is_plain = kind in ("date", "relative", "now") or (kind == "holiday" and len(days) == 1)
        return runs[0] if is_plain and len(runs) == 1 else None


def find_days(text: str, today: date, *, is_post: bool) -> list[DayWord]:
    """In a text whose names of halls and hashtags are blanked."""
    words: list[DayWord] = []
    for match in _DAY.finditer(text):
        last = words[-1] if words else None
        if not (word := _read(match, today, is_post, last)):
            continue
        if last and (joined := _joined(last, word, text[last.end : word.start], today)):
            words[-1] = joined
        else:
            words.append(word)
    return words


def shifted(days: Days, shift: int) -> Days:
    return frozenset(day + timedelta(shift) for day in days)


def _read(match: re.Match[str], today: date, is_post: bool, last: DayWord | None) -> DayWord | None:
    start, end = match.span()
    if match["following"] == "当日" or (match["following"] and not is_post):
        return DayWord(start, end, None, shift=_SHIFTS[match["following"]])
    if word := match["relative"] or match["following"]:
        days = frozenset([today + timedelta(_SHIFTS[word])])
        return DayWord(start, end, days, "relative" if not is_post or _on(days, match["said_on"]) else "unclear")
    if match["now"]:
        return DayWord(start, end, frozenset([today]), "now") if is_post else None
    if name := match["holiday"]:
        written = next(dates for names, dates in _HOLIDAYS.items() if name in names.split("|"))
        dates = (day for each in written.split() for day in _nearest(today, 0, *each.split("/")))
        return DayWord(start, end, frozenset(dates), "holiday")
    if match["weekday"]:
        weekday = WEEKDAYS.index(match["weekday"])
        if match["week"] in _AHEAD:
            day = today + timedelta(7 * _AHEAD[match["week"]] + weekday - today.weekday())
            return DayWord(start, end, frozenset([day]), "relative")
        nth = (day for day in _near(today, "weekday", weekday) if match["nth"] in (None, str((day.day + 6) // 7)))
        return DayWord(start, end, frozenset(nth) or None, "vague" if match["week"] else "weekday")
    if match["digit"]:
        return DayWord(start, end, _near(today, "digit", int(match["digit"])), "digit")
    if match["past"] or match["ahead"] or match["usual"]:
        side = _near(today, "side", 1 if match["ahead"] else -1) if is_post else None
        return DayWord(start, end, side, "usual" if match["usual"] else "vague")
    if match["this"] and is_post:  # 先週は820人、今週は1,058人; but a notice's 今回 keeps to the notice's day
        is_a_contrast = last and last.days and not last.is_written and max(last.days) < today
        is_a_contrast = is_a_contrast and not re.match("の(?!抽選|並び|人数|[·0-9])", match.string[end : end + 3])
        return DayWord(start, end, frozenset([today])) if is_a_contrast else None
    if is_post and (is_weekend := _PARTS_OF_A_WEEK.get(match[0])) is not None and match.string.startswith("の", end):
        days = frozenset().union(*(_near(today, "weekday", n) for n in range(7) if (n >= 5) == is_weekend))
        return DayWord(start, end, days)
    if match["this"] or match["any"]:
        return None if is_post or match["this"] in ("今回", "今年") else DayWord(start, end, None)
    return _written(match, today)


def _written(match: re.Match[str], today: date) -> DayWord | None:
    start, end = match.span()
    kind: DayKind = "day" if match["day"] else "date"
    if match["day"]:
        days = _near(today, "day", int(read_number(match["day"]) or 0))
    else:
        year = int(match["year"] or match["era"] or 0) or (today.year - 1 if match["last_year"] else 0)
        month, day = (match[f"{part}1"] or match[f"{part}2"] or match[f"{part}3"] for part in "md")
        days = _nearest(today, year, str((today.month + _AHEAD[month] - 1) % 12 + 1) if month in _AHEAD else month, day)
    if match["d3"] and match.end("d3") == end and int(match["m3"]) <= int(match["d3"]):
        is_far = all(abs((day - today).days) > _SOON for day in days)
        if is_a_share(match.string, start, end, could_be_a_date=not is_far):
            return None
    agreeing = _on(days, match["on"])
    if agreeing and not (match["day"] and all(abs((day - today).days) > 31 for day in agreeing)):
        days = agreeing
    else:
        kind = "unclear"
    if match["to"]:
        spans = ([day + timedelta(n) for n in range(32)] for day in days)
        ends = [(span[0], last) for span in spans for last in span[1:] if last.day == int(match["to"])]
        kind = kind if _on(frozenset(last for _, last in ends), match["to_on"]) else "unclear"
        days = frozenset(first + timedelta(n) for first, last in ends for n in range((last - first).days + 1))
    elif match["day"] and (first := _BARE_FIRST.search(match.string, max(0, start - 3), start)):
        numbers = range(int(first[1]), min(days).day) if first[2] in "~-–" else [int(first[1])]
        days = days.union(*(_near(today, "day", number) for number in numbers))
        start, kind = (first.start(), kind) if first[2] in "~-–" and numbers else (start, "unclear")
    return DayWord(start, end, days, kind) if days else DayWord(start, end, None)


def _on(days: Days, written: str | None) -> Days:
    """Those that fall on the weekday, if one is written."""
    name = _A_WEEKDAY.search((written or "").replace("祝日", ""))
    return frozenset(day for day in days if not name or day.weekday() == _WEEKDAY_NAMES.index(name[0]) % 7)


@lru_cache(maxsize=512)
def _nearest(today: date, year: int, month: str, day: str) -> Days:
    """The one date, if there is such a date. `year` is 0 where none is written."""
    dates = []
    for each in [year] if year else range(today.year - 1, today.year + 2):
        with suppress(ValueError):
            dates.append(date(each, int(read_number(month) or 0), int(read_number(day) or 0)))
    return frozenset(sorted(dates, key=lambda each: abs(each - today))[:1])


def _joined(first: DayWord, second: DayWord, gap: str, today: date) -> DayWord | None:
    """One word for `12/21〜12/24`, for `先週の土曜`, and for `本日（12/25）`, where the date has the last word."""
    start, end = first.start, second.end
    if "now" in (first.kind, second.kind):
        return None
    is_dated = {first.kind, second.kind} <= {"date", "day", "unclear", "relative"} and second.is_written
    if first.days and second.days and is_dated and _TO.fullmatch(gap):
        pairs = [(a, b) for a in first.days for b in second.days if 0 < (b - a).days <= _NEAR]
        shortest = min(((b - a).days for a, b in pairs), default=0)
        days = {a + timedelta(n) for a, b in pairs if (b - a).days == shortest for n in range(shortest + 1)}
        kind = "unclear" if second.kind == "unclear" else first.kind
        return DayWord(start, end, frozenset(days), kind) if days else DayWord(start, end, None)
    if gap in ("", "の") and first.kind == "vague" and first.shift is None and second.kind != "date":
        both = first.days & second.days if first.days and second.days and second.kind != "relative" else None
        return DayWord(start, end, both or first.days)
    if gap.strip() not in ("", "(", "の", "・") or first.is_written == second.is_written:
        return None
    written, other = (first, second) if first.is_written else (second, first)
    if gap == "の" and written is first and second.kind in ("vague", "relative"):  # 25日の前日
        shift = second.shift or ((min(second.days) - today).days if second.kind == "relative" and second.days else 0)
        return DayWord(start, end, shifted(first.days or frozenset(), shift) or None, first.kind)
    end += gap.endswith("(")
    if other.kind != "relative" or not other.days or not written.days:
        return DayWord(start, end, written.days, written.kind)
    nearest = min(written.days, key=lambda day: abs(day - today))
    is_one_day = written.kind == "day" and written.days.isdisjoint(shifted(written.days, 1))
    days_meant, kind = (frozenset([nearest]), "date") if is_one_day else (written.days, written.kind)
    implied = nearest + (today - min(other.days))
    is_contrary = other is first and today not in other.days and abs((implied - today).days) > 1  # 明日1/5, on 12/30
    return DayWord(start, end, days_meant, "unclear" if is_contrary else kind, today=implied)


@lru_cache(maxsize=512)
def _near(today: date, part: Literal["weekday", "digit", "day", "side"], value: int) -> Days:
    days = ((today + timedelta(n), (n > 0) - (n < 0)) for n in range(-_NEAR, _NEAR))
    parts = ((day, {"weekday": day.weekday(), "digit": day.day % 10, "day": day.day, "side": to}) for day, to in days)
    return frozenset(day for day, each in parts if each[part] == value)
