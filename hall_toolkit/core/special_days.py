"""A hall's special days, as a hall file writes them: 6のつく日, 11日, ゾロ目, 月末, 第3土曜, 10/20."""

import re
import unicodedata
from collections.abc import Callable
from datetime import date, timedelta
from functools import cache

from hall_toolkit.core.dates import WEEKDAYS

_LEAP_YEAR = 2024


@cache
def special_day_test(written: str) -> Callable[[date], bool]:
    """Raises ValueError for words that name no day."""
    text = "".join(unicodedata.normalize("NFKC", written).split())
    if typed := re.fullmatch("([0-9])[のが](?:つく|付く)日", text):
        last_digit = int(typed[1])
        return lambda day: day.day % 10 == last_digit
    if typed := re.fullmatch("(?:毎月)?([0-9]{1,2})日", text):
        of_the_month = date(_LEAP_YEAR, 1, int(typed[1])).day
        return lambda day: day.day == of_the_month
    if text in ("ゾロ目", "ゾロ目の日", "ぞろ目"):
        return lambda day: day.day in (11, 22, day.month)
    if text == "月末":
        return lambda day: (day + timedelta(days=1)).day == 1
    if typed := re.fullmatch(f"第([1-5一二三四五])([{WEEKDAYS}])曜日?", text):
        week, weekday = unicodedata.numeric(typed[1]), WEEKDAYS.index(typed[2])
        return lambda day: day.weekday() == weekday and (day.day + 6) // 7 == week
    if typed := re.fullmatch("([0-9]{1,2})[/月]([0-9]{1,2})日?", text):
        yearly = date(_LEAP_YEAR, int(typed[1]), int(typed[2]))
        return lambda day: (day.month, day.day) == (yearly.month, yearly.day)
    raise ValueError(written)
