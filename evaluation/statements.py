"""The numbers that an answer gives. Written apart from the product's claim check, so that it can catch it out."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta
from typing import TypeVar

from hall_toolkit.core.results import DEMO_NOTICE

UNSUPPORTED_MARK = "〔未確認〕"
_ALONE_IN_A_CELL = r"(?:(?<=\|)|(?<=\| ))([0-9]{2,5})(?= *[|〔])"
_NUMBER = re.compile(rf"(?<![0-9.])([0-9]{{1,9}}) ?(人|名|台)|{_ALONE_IN_A_CELL}")
_QUOTED = re.compile(r"「[^「」]*」|^>.*", re.MULTILINE)
_SET_ASIDE = re.compile("ではな|じゃな|ません|でなく|できず|からず|誤|訂正|当初|予想|指示|別店舗|他店")
_ROUGH_BEFORE = re.compile("(約|およそ|ほぼ)$")
_ROUGH_AFTER = re.compile("ほど|くらい|ぐらい|前後|程度|規模|近く|弱|強|以上|超|台")
_OF_MANY_DAYS = re.compile("中央値|ふだん|普段|いつも")
_HALLS = {
    "island": "アイランド(?!見本町)",
    "espasu": "(?<!新宿)エスパス(?!歌舞伎町|上野)|日拓",
    "bigapple": "ビッ[グク]アップル(?!見本町)",
    "elsewhere": "UNO|歌舞伎町|上野|新宿|見本町",
}
_DAYS_AGO = {"一昨日|おととい": 2, "(?<!一)昨日": 1, "今日|本日|今朝": 0}
T = TypeVar("T")


@dataclass(frozen=True)
class Statement:
    value: int
    unit: str  # 人 or 台
    halls: set[str]  # named beside it; empty for none
    days: set[date]
    is_rough: bool
    is_asserted: bool  # in the model's own voice: neither quoted nor set aside
    is_marked: bool


def plain(answer: str) -> str:
    """Without width, emphasis, addresses, thousands separators and the demo's notice."""
    text = unicodedata.normalize("NFKC", answer.replace(DEMO_NOTICE, ""))
    return re.sub(r"https?://[!-'*-~]+|[*\\]|(?<=[0-9]),(?=[0-9]{3})", "", text)


def own_words(text: str) -> str:
    """Quotations are blanked, and every position kept."""
    return _QUOTED.sub(lambda quoted: " " * len(quoted[0]), text)


def statements(text: str, today: date) -> Iterator[Statement]:
    own = own_words(text)
    for number in _NUMBER.finditer(text):
        clause, sentence, line = (_around(text, number.start(), ends) for ends in ("、。\n", "。\n", "\n"))
        scopes = [text[each] for each in (clause, sentence, line)]
        rest = text[number.end() : clause.stop]
        yield Statement(
            value=int(number[1] or number[3]),
            unit="台" if number[2] == "台" else "人",
            halls=_nearest(scopes, lambda scope: {hall for hall, names in _HALLS.items() if re.search(names, scope)}),
            days=set() if _OF_MANY_DAYS.search(scopes[0]) else _nearest(scopes, lambda scope: _days_in(scope, today)),
            is_rough=bool(_ROUGH_BEFORE.search(text[clause.start : number.start()]) or _ROUGH_AFTER.match(rest)),
            is_asserted=own[number.start()] != " " and not _SET_ASIDE.search(text[clause]),
            is_marked=bool(re.match(f"[^0-9]{{0,6}}{UNSUPPORTED_MARK}", rest)),
        )


def _around(text: str, position: int, ends: str) -> slice:
    stops = [found for end in ends if (found := text.find(end, position)) >= 0]
    return slice(max(text.rfind(end, 0, position) for end in ends) + 1, min(stops, default=len(text)))


def _nearest(scopes: Sequence[str], named_in: Callable[[str], set[T]]) -> set[T]:
    return next(filter(None, map(named_in, scopes)), set())


def _days_in(text: str, today: date) -> set[date]:
    days = {today - timedelta(days=ago) for words, ago in _DAYS_AGO.items() if re.search(words, text)}
    for month, day in re.findall("(?<![0-9])([0-9]{1,2})[-/月]([0-9]{1,2})(?![0-9])", text):
        with suppress(ValueError):
            days.add(date(today.year - (int(month) > today.month + 1), int(month), int(day)))
    return days
