"""Turns tool results into sources."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, datetime, timedelta

from hall_toolkit.checks.claims.records import records_of
from hall_toolkit.checks.claims.source import Fact, Kind, Source
from hall_toolkit.checks.evidence import Shown
from hall_toolkit.checks.reading.days import Days
from hall_toolkit.checks.reading.document import Document
from hall_toolkit.checks.reading.figures import Figure
from hall_toolkit.checks.reading.meaning import Halls
from hall_toolkit.checks.reading.subjects import Subject
from hall_toolkit.core.addresses import post_id_in, posted_at, web_url
from hall_toolkit.core.dates import MAX_PERIOD_DAYS, now_jst, read_instant
from hall_toolkit.core.halls import HallList
from hall_toolkit.core.results import Json, dig, list_at, text_at
from hall_toolkit.japanese.mentions import halls_of

_DRAW = Subject(frozenset(["抽選"]))
_STATISTICS = {"median": "中央値", "max": "最多", "min": "最少"}
_STAMPS = ("created_at_jst", "created_at", "posted_at_jst")
_YEARS = range(2006, 3000)
_USERNAME = re.compile(r"\w{1,50}", re.ASCII)
_ISO_DATE = re.compile("20[0-9]{2}-[0-9]{2}-[0-9]{2}")


class SourceReader:
    def __init__(self, shown: Shown, halls: HallList, today: date | None) -> None:
        self._halls = halls
        self._results = [*shown.results, *shown.relayed]
        self._foreign = [each for output in reversed(shown.foreign) for each in records_of(output, halls)]
        self._owned = {account.lower() for hall in halls for account in hall.accounts}
        self.last_day = today or self._last_day()  # also tells the year of 12月25日

    def read(self) -> Iterator[Source]:
        """The newest results first, since an answer most likely rests on those."""
        seen: set[object] = set()
        for result in reversed(self._results):
            covered = self._covered(result)
            posts = {text_at(post, "url"): post for post in list_at(result, "posts") if text_at(post, "url")}
            for url, post in posts.items():
                texts = [text_at(post, "text"), *(text_at(each, "alt_text") for each in list_at(post, "media"))]
                if (key := (url, covered, *texts)) not in seen:
                    seen.add(key)
                    yield self._post("post", post, "\n".join(filter(None, texts)), covered)
            for image in list_at(result, "images"):
                post = posts.get(text_at(image, "post_url"), {"url": text_at(image, "post_url")})
                yield self._image(post, text_at(image, "text"), covered)
            yield from self._draws(result)
            yield from self._hours_searched(result)
            if summary := text_at(result, "summary"):
                yield self._grok(result, summary)
        for record in self._foreign:
            yield Source("own", document=Document(record, self._halls, self.last_day, is_markdown=True))

    def _last_day(self) -> date:
        moments = (_posted(post) for result in self._results for post in list_at(result, "posts"))
        rows = (_day(text_at(row, "date")) for result in self._results for row in list_at(result, "days"))
        cited = (_posted({"url": url}) for result in self._results for url in list_at(result, "citations"))
        days = [*(each.date() for each in moments if each), *filter(None, rows)]
        days = days or [each.date() for each in cited if each]
        days = days or [*filter(None, map(_day, _ISO_DATE.findall(" ".join(self._foreign))))]
        return max(days, default=now_jst().date())

    def _covered(self, result: Json) -> Halls | None:
        query = text_at(result, "query")
        authors = re.findall(r"(?<!-)from:(\w+)", query)
        known = (hall for hall in self._halls if any(map(hall.is_known_to, authors)))
        return frozenset(hall.slug for hall in (*halls_of(query, self._halls), *known)) or None

    def _post(self, kind: Kind, post: Json, text: str, covered: Halls | None) -> Source:
        author, posted = text_at(post, "username"), _posted(post)
        owners = [hall for hall in self._halls if hall.owns(author)] if author.lower() in self._owned else []
        is_official = bool(owners) or post.get("official") is True
        if is_official:
            owners = owners or list(halls_of(text_at(post, "display_name"), self._halls))
        day = posted.date() if posted else None
        return Source(
            kind,
            web_url(post.get("url")),
            Document(text, self._halls, day or self.last_day, is_markdown=False, author=author),
            frozenset(hall.slug for hall in owners) or covered,
            frozenset([day]) if day else None,
            author.lower() if _USERNAME.fullmatch(author) else "",
            is_official,
            posted,
        )

    def _hours_searched(self, result: Json) -> Iterator[Source]:
        moments = filter(None, (read_instant(result.get(key)) for key in ("searched_from", "searched_to")))
        if hours := "、".join(f"{moment:%H:%M}" for moment in moments):
            yield Source("own", document=Document(f"検索の範囲 {hours}", self._halls, self.last_day, is_markdown=False))

    def _image(self, post: Json, reading: str, covered: Halls | None) -> Source:
        """A picture that names no hall or day is about those of its post."""
        caption = self._post("post", post, text_at(post, "text"), covered)
        source = self._post("image", post, reading, caption.all_halls)
        words = caption.document.day_words if caption.document else []
        source.days = frozenset().union(*(each.days or () for each in words)) or source.days
        return source

    def _grok(self, result: Json, summary: str) -> Source:
        first, last = (_day(text_at(result, key)) for key in ("date_from", "date_to"))
        length = min((last - first).days, MAX_PERIOD_DAYS) if first and last else -1
        return Source(
            "grok",
            document=Document(summary, self._halls, self.last_day, is_markdown=True),
            halls=frozenset(text_at(hall, "hall") for hall in list_at(result, "halls")) or None,
            days=frozenset(first + timedelta(n) for n in range(length + 2)) if first and length >= 0 else None,
            citations=frozenset(filter(web_url, list_at(result, "citations"))),
        )

    def _draws(self, result: Json) -> Iterator[Source]:
        days_of: dict[tuple[str, str], set[date]] = {}
        for row in list_at(result, "days"):
            if not (day := _day(text_at(row, "date"))):
                continue
            hall, days = frozenset([text_at(row, "hall")]), frozenset([day])
            for key in ("月火水木金土日"[day.weekday()], str(day.day % 10), str(day - timedelta(day.weekday()))):
                days_of.setdefault((text_at(row, "hall"), key), set()).add(day)
            if note := text_at(row, "note"):
                yield Source("draws", None, Document(note, self._halls, day, is_markdown=False), hall, days)
            posts = [each for each in list_at(row, "sources") if isinstance(each, dict)]
            for post in sorted(posts, key=lambda each: each.get("count") != row.get("count")) or [{}]:
                source = self._post("draws", post, text_at(post, "text"), hall)
                holders = [post] if post.get("qualifier") == "exact" else [post, row]  # a rough one backs the row's
                source.given += [fact for each in holders for fact in _count(source, each, "count", hall, days)]
                yield source
        if groups := list_at(result, "groups"):
            source = Source("draws")
            for group in groups:
                group_days = frozenset(days_of.get((text_at(group, "hall"), text_at(group, "key")), ())) or None
                for key in _STATISTICS:
                    source.given += _count(source, group, key, frozenset([text_at(group, "hall")]), group_days)
            yield source


def _count(source: Source, holder: object, key: str, halls: Halls, days: Days | None) -> list[Fact]:
    count = dig(holder, key)
    if not isinstance(count, int | float) or not 0 <= count < 10**12:
        return []
    figure = Figure(0, 0, "people", count, "at_least" if dig(holder, "qualifier") == "at_least" else "exact")
    return [Fact(source, figure, halls, days, _DRAW, statistic=_STATISTICS.get(key, ""))]


def _posted(post: object) -> datetime | None:
    stamps = filter(None, map(post.get, _STAMPS)) if isinstance(post, dict) else ()
    moment = next(filter(None, map(read_instant, stamps)), None)
    if not moment and (post_id := post_id_in(text_at(post, "url"))):
        moment = posted_at(post_id)
    return moment if moment and moment.year in _YEARS else None


def _day(text: str) -> date | None:
    with suppress(ValueError):
        day = date.fromisoformat(text)
        return day if day.year in _YEARS else None
    return None
