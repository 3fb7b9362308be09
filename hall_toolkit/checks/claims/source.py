"""One piece of evidence, and the facts that it gives."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from operator import itemgetter
from typing import Literal

from hall_toolkit.checks.reading.days import Days
from hall_toolkit.checks.reading.document import Document, Statement
from hall_toolkit.checks.reading.figures import Figure, Unit
from hall_toolkit.checks.reading.machines import known_machines
from hall_toolkit.checks.reading.meaning import Halls
from hall_toolkit.checks.reading.subjects import Subject
from hall_toolkit.core.addresses import post_id_in

Kind = Literal["post", "draws", "own", "grok", "image"]

_NAMES: dict[Kind, str] = {
    "post": "投稿",
    "draws": "抽選人数の集計",
    "own": "ツールの結果",
    "grok": "Grok の要約",
    "image": "画像の読み取り",
}
_NOT_A_WORD = re.compile(r"[\s*`\\]")
_SAME_MARKS = str.maketrans("『』“”", '「」""')


@dataclass(frozen=True, eq=False)
class Fact:
    source: "Source"
    figure: Figure
    halls: Halls | None
    days: Days | None
    subject: Subject = field(default_factory=Subject)
    statement: Statement | None = None  # None where there are no words: a draw row, or the time of posting
    statistic: str = ""  # a group's 中央値, 最多 or 最少

    @property
    def is_posting_time(self) -> bool:
        return self.figure.unit == "time" and not self.statement

    @property
    def url(self) -> str | None:
        """The post to read. Grok's summary has one only where its sentence cites one."""
        cited = self.statement.sentence.urls if self.statement and self.source.kind == "grok" else ()
        return next((url for url in cited if url in self.source.citations), self.source.url)


Entry = tuple[float, "Source", Fact | int]  # or where the fact starts: it is read only when its value is wanted


@dataclass(eq=False)
class Source:
    kind: Kind
    url: str | None = None
    document: Document | None = None
    halls: Halls | None = None  # for what names none
    days: Days | None = None  # likewise
    author: str = ""  # in lower case; empty when unknown
    is_official: bool = False
    posted: datetime | None = None
    citations: frozenset[str] = frozenset()
    given: list[Fact] = field(default_factory=list)  # a draw's counts, which are not read from its words
    _by_unit: dict[Unit, Sequence[Entry]] = field(default_factory=dict, init=False)

    @property
    def name(self) -> str:
        return f"@{self.author} の投稿" if self.author and self.kind == "post" else _NAMES[self.kind]

    @property
    def is_secondhand(self) -> bool:
        return self.kind in ("grok", "image")

    @cached_property
    def words(self) -> str:
        return comparable(self.document.text) if self.document else ""

    @cached_property
    def all_halls(self) -> Halls | None:
        named = self.document.meanings.all_halls if self.document else frozenset()
        return (named | (self.halls or named) if self.is_official or self.kind == "draws" else named) or self.halls

    @cached_property
    def facts(self) -> dict[int, Fact]:
        """Those in its words, by where they start."""
        return {each.figure.start: self._fact(each) for each in (self.document.statements if self.document else ())}

    @cached_property
    def cited_keys(self) -> frozenset[str]:
        return frozenset(map(link_key, self.citations))

    @cached_property
    def machines(self) -> frozenset[str]:
        return known_machines(self.document.text) if self.document else frozenset()

    def by_value(self, unit: Unit) -> Sequence[Entry]:
        if unit not in self._by_unit:
            figures = self.document.figures if self.document else ()
            entries: list[Entry] = [(v, self, each.start) for each in figures if each.unit == unit for v in each.values]
            entries += [(fact.figure.value, self, fact) for fact in self._given_in(unit)]
            self._by_unit[unit] = sorted(entries, key=itemgetter(0)) if entries else ()
        return self._by_unit[unit]

    def _given_in(self, unit: Unit) -> Sequence[Fact]:
        if unit == "time" and self.posted and self.kind != "image":
            return [Fact(self, Figure(0, 0, "time", self.posted.hour * 60 + self.posted.minute), None, self.days)]
        return self.given if unit == "people" else ()

    def _fact(self, statement: Statement) -> Fact:
        meaning = statement.meaning
        unnamed = self.halls if self.is_official or self.kind == "grok" else self.all_halls
        return Fact(
            self, statement.figure, meaning.halls or unnamed, meaning.days or self.days, statement.subject, statement
        )


def link_key(url: str) -> str:
    return post_id_in(url) or url


def comparable(words: str) -> str:
    """A quotation may differ from its post in spaces and emphasis, and in the brackets of a quotation inside it."""
    return _NOT_A_WORD.sub("", words).translate(_SAME_MARKS)
