"""Turns tool results into sources, and each source into the figures that it gives."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from functools import cached_property
from itertools import islice
from operator import attrgetter, itemgetter
from typing import Literal

from hall_toolkit.checks.evidence import Shown, indexed, link_key, listed, posting_time, words_of
from hall_toolkit.core.addresses import web_url
from hall_toolkit.core.dates import MAX_PERIOD_DAYS, WEEKDAYS, now_jst, read_instant
from hall_toolkit.core.halls import HallList
from hall_toolkit.core.results import Json, dig, list_at, text_at
from hall_toolkit.japanese import read, read_answer
from hall_toolkit.japanese.counts import ANY_COUNT, CORRECTION_WORDS, read_follow_up
from hall_toolkit.japanese.days import Days
from hall_toolkit.japanese.document import Document, Reading
from hall_toolkit.japanese.figures import Figure, Unit
from hall_toolkit.japanese.folding import comparable
from hall_toolkit.japanese.head_counts import HeadCount
from hall_toolkit.japanese.machines import known_machines
from hall_toolkit.japanese.meanings import Halls
from hall_toolkit.japanese.mentions import halls_of
from hall_toolkit.japanese.numbers import find_numbers
from hall_toolkit.japanese.plain import MARKS, blanked
from hall_toolkit.japanese.rules import Sense
from hall_toolkit.japanese.sentences import Sentence
from hall_toolkit.japanese.subjects import Subject

SourceKind = Literal["post", "draws", "facts", "own", "grok", "image"]

_NAMES: dict[SourceKind, str] = {
    "post": "投稿",
    "draws": "抽選人数の集計",
    "facts": "投稿から読み取った事実",
    "own": "ツールの結果",
    "grok": "Grok の要約",
    "image": "画像の読み取り",
}
_MOST_FOLLOWED = 30  # of an account's later posts that day
_MORNING = 8

_MAY_CORRECT = re.compile("|".join((*CORRECTION_WORDS, "誤", "×", "❌", "では?あり")))
_SAYS_SOMETHING = re.compile("[ぁ-ん0-9]|来店|取材")
_DRAW = Subject(frozenset(["抽選"]))
_STATISTICS = {"median": "中央値", "max": "最多", "min": "最少"}
_YEARS = range(2006, 3000)
_USERNAME = re.compile(r"\w{1,50}", re.ASCII)
_ISO_DATE = re.compile("20[0-9]{2}-[0-9]{2}-[0-9]{2}")
_BY_THE_CALENDAR = re.compile(f".?|{_ISO_DATE.pattern}")


@dataclass(frozen=True, eq=False)
class Datum:
    source: "Source"
    figure: Figure
    halls: Halls | None
    days: Days | None
    subject: Subject = field(default_factory=Subject)
    reading: Reading | None = None  # None where there are no words: a draw row, or the time of posting
    statistic: str = ""  # a group's 中央値, 最多 or 最少
    group: str = ""  # its key, where that is a kind of day or a visit
    rivals: frozenset[str] = frozenset()  # the keys of the other groups

    @property
    def is_posting_time(self) -> bool:
        return self.figure.unit == "time" and not self.reading

    @property
    def head_count(self) -> HeadCount | None:
        is_read = self.source.kind != "own"
        return self.source.document.head_counts.get(self.reading) if is_read and self.reading else None

    @property
    def sense(self) -> Sense | None:
        return count.sense if (count := self.head_count) else None

    @property
    def cited(self) -> tuple[str, ...]:
        """What its sentence in Grok's summary links to."""
        return self.reading.sentence.urls if self.reading and self.source.kind == "grok" else ()

    @property
    def url(self) -> str | None:
        """The post to read. Grok's summary has one only where its sentence cites one."""
        return next((url for url in self.cited if url in self.source.citations), self.source.url)


Entry = tuple[float, "Source", Datum | int]  # or where the datum starts: it is read only when its value is wanted


@dataclass(eq=False)
class Source:
    kind: SourceKind
    document: Document  # empty where there are no words
    url: str | None = None
    halls: Halls | None = None  # for what names none
    days: Days | None = None  # likewise
    author: str = ""  # in lower case; empty when unknown
    is_official: bool = False
    posted: datetime | None = None
    citations: frozenset[str] = frozenset()
    given: list[Datum] = field(default_factory=list)  # a draw's counts, which are not read from its words
    is_superseded: bool = False  # an earlier version of an edited post, which supports nothing
    is_cancelled: bool = False  # a plan that was called off
    later: Sequence["Source"] = ()  # its author's posts of that day, in order
    _corrected: dict[int, bool] = field(default_factory=dict, init=False)
    _by_unit: dict[Unit, Sequence[Entry]] = field(default_factory=dict, init=False)

    @property
    def name(self) -> str:
        return f"@{self.author} の投稿" if self.author and self.kind == "post" else _NAMES[self.kind]

    @property
    def is_secondhand(self) -> bool:
        return self.kind in ("grok", "image")

    @property
    def eve(self) -> Days:
        """What is posted in the small hours with no date is most likely of the day before."""
        if self.posted and self.posted.hour < _MORNING and not self.document.day_words:
            return frozenset([self.posted.date() - timedelta(1)])
        return frozenset()

    @cached_property
    def words(self) -> str:
        marked = [(each.start, each.end) for each in self._marked]
        return comparable(blanked(self.document.text, marked, " ")).replace("...", "")

    @cached_property
    def _marked(self) -> frozenset[Sentence]:
        """A sentence that carries one of our marks is a model's, and supports nothing."""
        if not MARKS.search(self.document.plain.original):
            return frozenset()
        return frozenset(each for each in self.document.sentences if self.document.plain.marks_on(*each.whole))

    @cached_property
    def days_spoken_of(self) -> Days:
        if not (document := self.document).day_words or self.kind == "facts":
            return self.days or frozenset()
        said = (each for each in document.sentences if _SAYS_SOMETHING.search(document.text, each.start, each.end))
        meant = (document.meanings.at((each.end, each.end), each).days or self.days for each in said)
        return frozenset().union(*filter(None, meant), *(each.days or () for each in document.day_words))

    def was_corrected(self, datum: Datum, halls: HallList) -> bool:
        """Whether its author took the number back in a later post."""
        if datum.figure.start not in self._corrected:
            later = (each for each in self.later if each.posted and self.posted and each.posted > self.posted)
            found = any(self._is_corrected_by(each, datum, halls) for each in islice(later, _MOST_FOLLOWED))
            self._corrected[datum.figure.start] = found
        return self._corrected[datum.figure.start]

    def _is_corrected_by(self, later: "Source", datum: Datum, halls: HallList) -> bool:
        if not (datum.reading and later.posted and _MAY_CORRECT.search(later.document.text)):
            return False
        count = datum.head_count
        hall = next((each for each in halls if datum.halls == frozenset([each.slug])), None)
        if count and count.sense == "count" and hall and later.document.outline.corrects_a_count:
            text, earlier = later.document.plain.original, self.document.plain.original
            if word := read_follow_up(text, later.posted, halls, earlier, hall):
                return word.count in (ANY_COUNT, count.value) if word.kind == "withdrawn" else word.count != count.value
        same = (each for each in later.data.values() if each.figure.value == datum.figure.value)
        same = (each for each in same if each.figure.unit == datum.figure.unit)
        return any(each.reading and each.reading.stance.is_denied and each.halls == datum.halls for each in same)

    @cached_property
    def all_halls(self) -> Halls | None:
        named = self.document.meanings.all_halls
        is_implied = self.is_official or self.kind in ("draws", "facts")
        return (named | (self.halls or named) if is_implied else named) or self.halls

    @cached_property
    def data(self) -> dict[int, Datum]:
        """Those in its words, by where they start."""
        readings = (each for each in self.document.readings if each.sentence not in self._marked)
        return {each.figure.start: self._datum(each) for each in readings}

    @cached_property
    def numbers(self) -> frozenset[float]:
        """Much quicker to find than its figures."""
        found = find_numbers(self.document.text)
        return frozenset([*(each.value for each in found), *(each.figure.value for each in self.given)])

    @cached_property
    def cited_keys(self) -> frozenset[str]:
        return frozenset(map(link_key, self.citations))

    @cached_property
    def machines(self) -> frozenset[str]:
        return known_machines(self.document.text)

    def by_value(self, unit: Unit) -> Sequence[Entry]:
        if unit not in self._by_unit:
            figures = (each for each in self.document.figures if each.unit == unit)
            entries: list[Entry] = [(v, self, each.start) for each in figures for v in each.values]
            entries += [(datum.figure.value, self, datum) for datum in self._given_in(unit)]
            self._by_unit[unit] = sorted(entries, key=itemgetter(0)) if entries else ()
        return self._by_unit[unit]

    def _given_in(self, unit: Unit) -> Sequence[Datum]:
        if unit == "time" and self.posted and self.kind != "image":
            return [Datum(self, Figure(0, 0, "time", self.posted.hour * 60 + self.posted.minute), None, self.days)]
        return self.given if unit == "people" else ()

    def _datum(self, reading: Reading) -> Datum:
        meaning = reading.meaning
        unnamed = self.halls if self.is_official or self.kind in ("grok", "facts") else self.all_halls
        halls, days = meaning.halls or unnamed, meaning.days or self.days
        return Datum(self, reading.figure, halls, days, reading.subject, reading)


class SourceReader:
    def __init__(self, shown: Shown, halls: HallList, today: date | None) -> None:
        self._halls, self._results, self._superseded = halls, shown.results, shown.superseded()
        self._foreign = [each for output in reversed(shown.foreign) for each in _records(output, halls)]
        self._owners = indexed(halls, lambda hall: map(str.lower, hall.accounts))
        self.last_day = today or self._last_day()  # also tells the year of 12月25日
        self._wordless = read("", halls, self.last_day)

    def read(self) -> list[Source]:
        sources = list(map(self._unless_superseded, self._sources()))
        posts = (each for each in sources if each.kind == "post" and each.author and each.posted)
        in_order = sorted(posts, key=attrgetter("posted"))
        for theirs in indexed(in_order, lambda each: [(each.author, each.days)]).values():
            for source in theirs:
                source.later = theirs
        return sources

    def _unless_superseded(self, source: Source) -> Source:
        is_superseded = source.url and self._superseded and link_key(source.url) in self._superseded
        return Source("post", self._wordless, source.url, is_superseded=True) if is_superseded else source

    def _sources(self) -> Iterator[Source]:
        """The newest results first, since an answer most likely rests on those."""
        seen: set[object] = set()
        for result in reversed(self._results):
            covered = self._covered(result)
            posts = {text_at(post, "url"): post for post in list_at(result, "posts") if text_at(post, "url")}
            for url, post in posts.items():
                text = words_of(post)
                if (key := (url, covered, text)) not in seen:
                    seen.add(key)
                    yield self._post("post", post, text, covered)
            for image in list_at(result, "images"):
                post = posts.get(text_at(image, "post_url"), {"url": text_at(image, "post_url")})
                yield self._image(post, text_at(image, "text"), covered)
            yield from self._draws(result)
            for fact in list_at(result, "facts"):
                yield from self._fact(fact)
            yield from self._hours_searched(result)
            if summary := text_at(result, "summary"):
                yield self._grok(result, summary)
        for record in self._foreign:
            yield Source("own", read_answer(record, self._halls, self.last_day))

    def _last_day(self) -> date:
        results = self._results
        days = [moment.date() for moment in map(_posted, listed(results, "posts")) if moment]
        days += filter(None, (_day(text_at(row, "date")) for row in listed(results, "days")))
        searched = (read_instant(dig(row, "to")) for row in listed(results, "searched"))
        days = days or [moment.date() for moment in searched if moment and moment.year in _YEARS]
        cited = (_posted({"url": url}) for url in listed(results, "citations"))
        days = days or [moment.date() for moment in cited if moment]
        days = days or [*filter(None, map(_day, _ISO_DATE.findall(" ".join(self._foreign))))]
        return max(days, default=now_jst().date())

    def _covered(self, result: Json) -> Halls | None:
        query = text_at(result, "query")
        authors = re.findall(r"(?<!-)from:(\w+)", query)
        known = (hall for hall in self._halls if any(map(hall.is_known_to, authors)))
        return frozenset(hall.slug for hall in (*halls_of(query, self._halls), *known)) or None

    def _post(self, kind: SourceKind, post: Json, text: str, covered: Halls | None) -> Source:
        author, posted = text_at(post, "username"), _posted(post)
        owners = self._owners.get(author.lower(), [])
        is_official = bool(owners) or post.get("official") is True
        if is_official:
            owners = owners or list(halls_of(text_at(post, "display_name"), self._halls))
        day = posted.date() if posted else None
        return Source(
            kind,
            read(text, self._halls, day or self.last_day, author),
            web_url(post.get("url")),
            frozenset(hall.slug for hall in owners) or covered,
            frozenset([day]) if day else None,
            author.lower() if _USERNAME.fullmatch(author) else "",
            is_official,
            posted,
        )

    def _hours_searched(self, result: Json) -> Iterator[Source]:
        moments = filter(None, (read_instant(result.get(key)) for key in ("searched_from", "searched_to")))
        if hours := "、".join(f"{moment:%H:%M}" for moment in moments):
            yield Source("own", read(f"検索の範囲 {hours}", self._halls, self.last_day))

    def _image(self, post: Json, reading: str, covered: Halls | None) -> Source:
        """A picture that names no hall or day is about those of its post."""
        caption = self._post("post", post, text_at(post, "text"), covered)
        source = self._post("image", post, reading, caption.all_halls)
        source.days = frozenset().union(*(each.days or () for each in caption.document.day_words)) or source.days
        return source

    def _grok(self, result: Json, summary: str) -> Source:
        first, last = (_day(text_at(result, key)) for key in ("date_from", "date_to"))
        length = min((last - first).days, MAX_PERIOD_DAYS) if first and last else -1
        return Source(
            "grok",
            read_answer(summary, self._halls, self.last_day),
            halls=frozenset(text_at(hall, "hall") for hall in list_at(result, "halls")) or None,
            days=frozenset(first + timedelta(n) for n in range(length + 2)) if first and length >= 0 else None,
            citations=frozenset(filter(web_url, list_at(result, "citations"))),
        )

    def _fact(self, fact: object) -> Iterator[Source]:
        """Its name and value, and each quotation, are of its hall and days, whenever they were posted."""
        if not (first := _day(text_at(fact, "date"))):
            return
        length = min(((_day(text_at(fact, "until")) or first) - first).days, MAX_PERIOD_DAYS)
        days, hall = frozenset(first + timedelta(n) for n in range(length + 1)), frozenset([text_at(fact, "hall")])
        label = "新台" if text_at(fact, "kind") == "new_machine" else ""
        words = "  ".join(filter(None, (label, text_at(fact, "name"), text_at(fact, "value"))))
        posts = [each for each in list_at(fact, "sources") if isinstance(each, dict)]
        kind: SourceKind = "image" if dig(fact, "secondhand") is True else "facts"
        for post in posts if len(posts) == 1 else [*posts, {}]:
            for text in filter(None, (text_at(post, "quote"), words)):
                source = self._post(kind, post, text, hall)
                source.days, source.is_cancelled = days, text_at(fact, "status") == "cancelled"
                source.is_official = dig(fact, "official") is True and (len(posts) == 1 or not post)
                yield source

    def _draws(self, result: Json) -> Iterator[Source]:
        days_of: dict[tuple[str, str], set[date]] = {}
        keys = [text_at(row, "day_type") for row in list_at(result, "days")]
        keys += [text_at(group, "key") for group in list_at(result, "groups")]
        kinds = frozenset(["平日", "土日祝", *(key for key in keys if not _BY_THE_CALENDAR.fullmatch(key))])
        for row in list_at(result, "days"):
            if not (day := _day(text_at(row, "date"))):
                continue
            hall, days = frozenset([text_at(row, "hall")]), frozenset([day])
            day_type = text_at(row, "day_type")
            for key in (WEEKDAYS[day.weekday()], str(day.day % 10), str(day - timedelta(day.weekday())), day_type):
                days_of.setdefault((text_at(row, "hall"), key), set()).add(day)
            usual = Source("draws", self._wordless)
            _add_statistics(usual, dig(row, "usual"), hall, None, day_type, kinds)
            if usual.given:
                yield usual
            if note := text_at(row, "note"):
                yield Source("draws", read(note, self._halls, day), None, hall, days)
            posts = [each for each in list_at(row, "sources") if isinstance(each, dict)]
            for post in sorted(posts, key=lambda each: each.get("count") != row.get("count")) or [{}]:
                source = self._post("draws", post, text_at(post, "text"), hall)
                holders = [post] if post.get("qualifier") == "exact" else [post, row]  # a rough one backs the row's
                counts = filter(None, (_count(each, "count") for each in holders))
                source.given = [Datum(source, count, hall, days, _DRAW) for count in counts]
                yield source
        if groups := list_at(result, "groups"):
            source = Source("draws", self._wordless)
            for group in groups:
                slug, key = text_at(group, "hall"), text_at(group, "key")
                its_days = frozenset(days_of.get((slug, key), ())) or None
                _add_statistics(source, group, frozenset([slug]), its_days, key, kinds)
            yield source


def _add_statistics(
    source: Source, group: object, halls: Halls, days: Days | None, key: str, kinds: frozenset[str]
) -> None:
    """`kinds` has every key that is told by its name."""
    for name, statistic in _STATISTICS.items():
        if count := _count(group, name):
            kind = key if key in kinds else ""
            source.given.append(Datum(source, count, halls, days, _DRAW, statistic=statistic, group=kind, rivals=kinds))


def _count(holder: object, key: str) -> Figure | None:
    count = dig(holder, key)
    if not isinstance(count, int | float) or not 0 <= count < 10**12:
        return None
    return Figure(0, 0, "people", count, "at_least" if dig(holder, "qualifier") == "at_least" else "exact")


def _posted(post: object) -> datetime | None:
    moment = posting_time(post)
    return moment if moment and moment.year in _YEARS else None


def _day(text: str) -> date | None:
    with suppress(ValueError):
        day = date.fromisoformat(text)
        return day if day.year in _YEARS else None
    return None


def _records(value: object, halls: HallList, heading: str = "") -> Iterator[str]:
    """The caller's own evidence, as lines of `key: value`. A record's fields also head the records inside it."""
    if isinstance(value, list):
        for item in value:
            yield from _records(item, halls, heading)
    elif isinstance(value, dict):
        names = {hall.slug: hall.name for hall in halls}
        plain = {key: item for key, item in value.items() if not isinstance(item, dict | list)}
        line = "、".join(f"{names.get(key, key)}: {names.get(str(item), item)}" for key, item in plain.items())
        if line:
            yield f"{heading}{line}"
        above = f"{heading}{line}"[-200:]
        for key in (key for key in value if key not in plain):
            yield from _records(value[key], halls, f"{above}、{names.get(key, key)}: ")
    elif isinstance(value, str | int | float):
        yield f"{heading}{value}"
