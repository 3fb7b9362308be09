"""The one reader of Japanese numbers: 1480, １，４８０, 千四百八十, 一四八〇, 1.2万, 3万5千, 20k."""

import re
from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

from hall_toolkit.japanese.folding import fold_width

_MAX_LENGTH = 24  # a longer run of digits is an id, not a quantity
_KANJI_DIGITS = str.maketrans("〇一二三四五六七八九", "0123456789", ",'’")
_SMALL = {"十": 10, "百": 100, "千": 1000}
_LARGE = {"k": 1000, "万": 10**4, "億": 10**8}
_ARABIC = r"(?>[0-9]{1,3}(?:[,'’][0-9]{3}){1,4}(?![0-9])|[0-9]++)(?:\.[0-9]++)?+"
_DIGITS = rf"(?:{_ARABIC}|[〇一二三四五六七八九]++)"
_NUMBER = re.compile(
    r"(?=[0-9〇一二三四五六七八九十百千万億])"  # which passes over other characters quickly
    rf"(?:{_ARABIC}k(?![a-z])|(?:{_DIGITS}?[十百千万億])++{_DIGITS}?|{_DIGITS})"
)
_PART = re.compile(rf"({_DIGITS})?([十百千万億k])?")
_VAGUE = re.compile(r"(?:(?<![人者総台枚点回加]数)(?<=数)|(?<=[何幾]))[十百千万]")  # 数百人, but not 人数千二百人
_COUNTED = " ?[人名枚円台玉時分月日g回]"
_PARTED = re.compile(  # only before a unit is it clear that these are one number
    "(?:[0-9](?: [0-9]){1,5}|(?:[0-9]|[0-9]{2}(?=[^枚円玉]{4,6}[枚円玉]))(?:(?:[ .]|, | ,"
    "|、(?![1-9]00))[0-9]{3}){1,2}|[一二三四五六七八九]?千 [一二三四五六七八九十百]+"
    f"|{_ARABIC} ?[千万](?: ?(?:[0-9] ?千|[0-9],?[0-9]{{3}}|[0-9]{{3}}))?)(?={_COUNTED})"
)
_NAME_OR_DATE = re.compile(r"(?:[ぁ-ん一-龥ァ-ヺーa-z#]|[0-9][-/:.]|[a-z]\.)\Z")
_A_LABEL = re.compile(
    r"(?:抽選|[人台枚総]数|参加者?|一般|差枚|回収|平均|総勢|開店|午[前後]|[約計全朝夜]|プラス|マイナス"
    r"|[はがもでとのにをてたど]|[かた]ら|よそ|ほぼ|たい|さま|なんと)\Z"
)
_BEFORE_A_STOP = re.compile(r"[0-9]{1,3}(?=\.(?:[0-9]{3,}|[0-9]{1,2},[0-9]{3})[枚台円玉g人名])")  # 鉄拳6.15300枚


class Number(NamedTuple):
    start: int
    end: int
    value: int | float  # an int whenever it is whole


def find_numbers(text: str) -> Iterator[Number]:
    """Each number, with its place in `text`. What follows it tells a quantity (千人) from a word (千葉, 一般)."""
    folded, position = fold_width(text), 0
    while match := _NUMBER.search(folded.text, position):
        start, parted = match.start(), _PARTED.match(folded.text, match.start())
        is_a_bullet = folded.text[start - 1 : start] == "\n" and folded.text[start + 1 : start + 2] == "."
        if parted and not is_a_bullet and (parted[0][2:3] == "0" or not ends_a_name(folded.text, start)):
            match, numeral = parted, re.sub(r"[ 、]|\.(?=[0-9]{3}(?:\.|\Z))", "", parted[0])
        else:
            match = _BEFORE_A_STOP.match(folded.text, start) or match
            numeral = match[0]
        position = match.end()
        if not _VAGUE.match(folded.text, start) and (value := _value(numeral)) is not None:
            yield Number(*folded.span(start, position), value)


def ends_a_name(text: str, start: int) -> bool:
    """Whether the digits that start here may belong to what is before them, as in `番長4`."""
    before = text[max(0, start - 4) : start]
    return bool(_NAME_OR_DATE.search(before)) and not _A_LABEL.search(before)


def read_number(text: str) -> int | float | None:
    """The value of a text that is one number and nothing else."""
    folded = fold_width(text).text.strip()
    return _value(folded) if _NUMBER.fullmatch(folded) else None


def _value(numeral: str) -> int | float | None:
    """None for what has no one value: 万 alone, 二三百, 百千."""
    if len(numeral) > _MAX_LENGTH:
        return None
    if numeral.isascii() and numeral.isdigit():  # most are, and fractions are slow
        return int(numeral)
    total = group = Fraction(0)
    small_limit = large_limit = float("inf")
    for digits, unit in _PART.findall(numeral)[:-1]:
        amount = Fraction(digits.translate(_KANJI_DIGITS) or 0)
        if unit in _SMALL:
            amount = (amount if digits else Fraction(1)) * _SMALL[unit]
            if len(digits) > 1 and not digits.isascii():
                return None
        if amount >= small_limit:
            return None
        group, small_limit = group + amount, _SMALL.get(unit, small_limit)
        if unit in _LARGE:
            if not group or group * _LARGE[unit] >= large_limit:
                return None
            total, group = total + group * _LARGE[unit], Fraction(0)
            small_limit = large_limit = _LARGE[unit]
    total += group
    return int(total) if total.denominator == 1 else float(total)
