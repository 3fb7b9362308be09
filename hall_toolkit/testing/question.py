"""What the stand-in model takes a question to mean: its halls, its days and its subject, by keywords."""

import re
import unicodedata
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, timedelta

from hall_toolkit.testing.posts import HALLS, JST
from hall_toolkit.testing.topics import keywords, short_name
from hall_toolkit.testing.turn import FETCH, GROK, Turn

_HALL = re.compile(r"([a-z0-9_-]+)（([^）]+)）")
_POST_URL = re.compile(r"https://(?:x|twitter)\.com/[A-Za-z0-9_]+/status/[0-9]+")
_DATE = re.compile(r"(?<![0-9])(?:([0-9]{4})[-/年])?([0-9]{1,2})[-/月]([0-9]{1,2})(?![0-9])")
_DAYS_AGO = (("一昨日|おととい", 2), ("昨日|昨夜|昨晩|前日", 1), ("今日|本日|今朝|当日", 0))


@dataclass(frozen=True)
class Question:
    text: str
    halls: list[str]
    today: date
    days: tuple[date, date] | None  # None when it names none
    words: list[str]
    post_urls: list[str]

    @property
    def is_about_a_notice(self) -> bool:
        return bool(re.search("告知|案内|画像|写真", self.text))

    @property
    def is_about_a_count(self) -> bool:
        return bool(re.search("抽選|並び|人数|何人", self.text)) and not self.is_about_a_notice


def read_question(turn: Turn) -> Question:
    halls = dict(_HALL.findall(turn.tools.get(FETCH) or turn.tools.get(GROK, ""))) or HALLS
    selection = re.search("今回の対象: (.*)", turn.system)
    selected = list(dict(_HALL.findall(selection[1]))) if selection else list(halls)
    article = re.search(r"記事の日付: (\d{4}-\d\d-\d\d)", turn.system)
    today = date.fromisoformat(article[1]) if article else datetime.now(JST).date()

    # A follow-up takes whatever it leaves out from the questions before it.
    texts = [unicodedata.normalize("NFKC", _POST_URL.sub(" ", each)) for each in reversed(turn.questions)]
    subject = next((text for text in texts if keywords(text, halls.values())), texts[0])
    if subject is texts[0]:
        texts = texts[:1]
    named = next(filter(None, (_halls_in(text, halls) for text in texts)), selected)
    days = next(filter(None, (_days_in(text, today) for text in texts)), (today, today) if article else None)
    return Question(subject, named, today, days, keywords(subject, halls.values()), _POST_URL.findall(turn.question))


def _halls_in(text: str, halls: dict[str, str]) -> list[str]:
    return [slug for slug, name in halls.items() if short_name(name) in text or slug in text.lower()]


def _days_in(text: str, today: date) -> tuple[date, date] | None:
    days = [today - timedelta(days=int(ago)) for ago in re.findall("([0-9]{1,3})日前", text)]
    for year, month, day in _DATE.findall(text):
        with suppress(ValueError):
            written = date(int(year or today.year), int(month), int(day))
            is_last_year = not year and written > today + timedelta(days=1)
            days.append(written.replace(year=today.year - 1) if is_last_year else written)
    for words, ago in _DAYS_AGO:
        text, found = re.subn(words, " ", text)
        days += [today - timedelta(days=ago)] * found
    if len(days) < 2 and re.search("最近|今週|週間|推移", text):
        last = max(days, default=today)
        days = [last - timedelta(days=6), last]
    return (min(days), max(days)) if days else None
