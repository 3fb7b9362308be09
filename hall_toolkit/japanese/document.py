"""A post or an answer, read: its figures, and what each one means."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from itertools import chain, groupby
from typing import cast

from hall_toolkit.core.halls import HallList
from hall_toolkit.japanese.days import THIS_TIME, DayWord, NamedDay, find_days
from hall_toolkit.japanese.figures import MAY_HOLD_A_FIGURE, Figure, Unit, find_figures
from hall_toolkit.japanese.head_counts import HeadCount, Letter, Outline
from hall_toolkit.japanese.meanings import Meaning, Meanings, is_its_heading
from hall_toolkit.japanese.mentions import HASHTAG, VISITS, Mention, find_mentions
from hall_toolkit.japanese.numbers import find_numbers
from hall_toolkit.japanese.plain import HANDLE, UNSUPPORTED, URL, Plain, Span, blanked, outer_brackets
from hall_toolkit.japanese.sentences import Sentence, Stance, is_citation, sentences_of_markdown, sentences_of_post
from hall_toolkit.japanese.subjects import Subject, find_subjects

_FEW = 10  # a smaller number may be a rank, or part of a name
_UNIT_OF_A_LABEL = re.compile(
    r"(?P<none>件|順位|日数|^ ?日 ?$|アカウント|投稿|倍|no\.|#)|(?P<percent>%|率)|(?P<ticket>番号|\(番\))"
    r"|(?P<machines>台数|\(台\)|新台)"
    r"|(?P<coins>枚)|(?P<yen>円|投資|金額)|(?P<games>ゲーム数|g数|回転数|\(g\))"
    r"|(?P<people>人数|\([人名]\)|抽選|並び|一般|参加者|中央値)"
)
_LABEL_BEFORE = re.compile(
    r"(?:人数|抽選|並び|一般|一般入場|参加者|中央値|台数|差枚|投資|ゲーム数|回転数)(?:[はがも:]|は、)? ?[-+]?\Z"
)
_STANDS_ALONE = re.compile(r" ?(?:$|[\n。、,()\[!]|で|だ|と|[くぐ]らい|ほど)|(?<=[0-9]) ")
_COUNTED = re.compile("[人名時月日台枚円年]")  # after which a small kanji numeral is a number, and not part of a word
_A_TELLING_TAG = re.compile("[0-9][人名]|^#抽選$|予[想測]")
_A_GUEST = re.compile(f"[一-龥ァ-ヺー]{{2,8}}+(?={VISITS})")
_OF_A_SOURCE = re.compile("出典|ソース|参[考照]|引用元?|リンク|投稿|ポスト|告知|公式|画像|さん|元?の|こちら")
_WORDS = re.compile(r"[ぁ-んァ-ヺ一-龥]|^[^<]*[a-z]{2} [a-z]{2}")


@dataclass(frozen=True, eq=False)
class Reading:
    """A figure, with its hall and day, what it is a figure of, and whether it is asserted."""

    figure: Figure
    sentence: Sentence
    meaning: Meaning
    subject: Subject
    stance: Stance


@dataclass(frozen=True)
class Passage:
    """A sentence, list item or table row of an answer, at its place in the original text."""

    start: int
    end: int
    text: str
    urls: tuple[str, ...]
    headings: tuple[str, ...]  # outermost first, with its lead-in and parent items
    column_headers: tuple[str, ...]
    days: tuple[date, ...]
    is_marked: bool
    is_dated: bool  # if only vaguely
    span: Span  # in the document's plain text


class Document:
    """`today` is the day that 今日 means in it. Each part is read when it is first needed.

    Positions are in `text`, which is plain; those of `named_days`, `figure_spans` and `passages` are in the original.
    """

    def __init__(self, text: str, halls: HallList, today: date, *, is_post: bool, author: str = "") -> None:
        self.plain = Plain(text, is_markdown=not is_post)
        self.text, self.halls, self.today, self.is_post, self._author = self.plain.text, halls, today, is_post, author
        self.own_hall = next((hall for hall in halls if hall.owns(author)), None)

    @cached_property
    def mentions(self) -> list[Mention]:
        return find_mentions(self.text, self.halls, self._author)

    @cached_property
    def day_words(self) -> list[DayWord]:
        """本日 under a past date that heads a post is that date, unless that date had its own figure."""
        words = [each for each in self._days_as_written if each.kind != "now"]
        if not self.is_post or len(words) < 2 or not is_its_heading(self.text, heading := words[0]):
            return words
        own = [each for each in words if each.kind == "relative" and each.days == frozenset([self.today])]
        day = min(heading.days or [self.today], key=lambda each: abs(each - self.today))
        if not own or day >= self.today or (heading.kind == "date" and len(heading.days or ()) > 1):
            return words
        if any(each.unit not in ("time", "bare", "anniversary") and each.start < own[0].start for each in self.figures):
            return words
        return [each._replace(days=frozenset([day])) if each in own[:20] else each for each in words]

    @cached_property
    def named_days(self) -> list[NamedDay]:
        words = sorted([*self.day_words, *(each for each in self._days_as_written if each.kind == "now")])
        return [NamedDay(*self.plain.span(each.start, each.end), each, self.today) for each in words]

    @cached_property
    def figures(self) -> list[Figure]:
        return find_figures(self._undated, self.text) if MAY_HOLD_A_FIGURE.search(self.text) else []

    @cached_property
    def figure_spans(self) -> list[Span]:
        """Each number with the sign before it."""
        return [self.plain.span(*each.digits) for each in self.figures]

    @cached_property
    def sentences(self) -> list[Sentence]:
        return sentences_of_post(self.plain) if self.is_post else sentences_of_markdown(self.plain)

    @cached_property
    def asides(self) -> list[Span]:
        return outer_brackets(self.text, 0, len(self.text), "([" if self.is_post else "([「『")

    @cached_property
    def meanings(self) -> Meanings:
        return Meanings(self)

    @cached_property
    def readings(self) -> list[Reading]:
        sentences = ((figure, self.sentence_at(figure.start)) for figure in self.figures)
        placed = [(self._labelled(figure, sentence), sentence) for figure, sentence in sentences if sentence]
        readings = []
        for (figure, sentence), subject in zip(placed, find_subjects(self._undated, placed), strict=True):
            span = figure.start, figure.end
            meaning = self.meanings.at(span, sentence, is_a_head_count=_may_be_people(figure))
            readings.append(Reading(figure, sentence, meaning, subject, Stance(self.text, *span, sentence)))
        return readings

    @cached_property
    def head_counts(self) -> dict[Reading, HeadCount]:
        """The sense of each number of people: the draw's count, or the rule by which it is not."""
        has_any = any(map(_may_be_people, self.figures))
        return dict(self.outline.head_counts(self.readings, self.halls)) if has_any else {}

    @cached_property
    def outline(self) -> Outline:
        return Outline(self.text, self._letters())

    @cached_property
    def passages(self) -> list[Passage]:
        """All that says something: no heading, header or address."""
        whole = ("item", "row")
        groups = groupby(self.sentences, lambda each: (each.block.start, 0 if each.block.kind in whole else each.start))
        return [passage for _, group in groups if (passage := self._passage(list(group)))]

    def sentence_at(self, position: int) -> Sentence | None:
        index = bisect_right(self.sentences, position, key=lambda sentence: sentence.start) - 1
        return self.sentences[index] if index >= 0 and position < self.sentences[index].end else None

    def sentence_near(self, sentence: Sentence, step: int) -> Sentence | None:
        index = bisect_right(self.sentences, sentence.start, key=lambda each: each.start) - 1 + step
        return self.sentences[index] if 0 <= index < len(self.sentences) else None

    def surroundings(self, sentence: Sentence, position: int) -> str:
        """The sentence, or a cell's row and column header, as far as it can bear on this position."""
        start, end = sentence.whole
        header = [self.text[first : min(last, first + 80)] for first, last in sentence.labels[:1]]
        return " ".join([*header, self.text[max(start, position - 200) : min(end, position + 200)]])

    @cached_property
    def _nameless(self) -> str:
        """Words inside a hall's name or a username say nothing else."""
        names = [(each.start, each.end) for each in self.mentions]
        return blanked(self.text, [*names, *(each.span() for each in HANDLE.finditer(self.text))])

    @cached_property
    def _days_as_written(self) -> list[DayWord]:
        untagged = blanked(self._nameless, [each.span() for each in HASHTAG.finditer(self.text)])
        return find_days(untagged, self.today, is_post=self.is_post)

    @cached_property
    def _undated(self) -> str:
        return blanked(self._nameless, [each[:2] for each in self._days_as_written if each.kind != "now"])

    def _letters(self) -> Iterator[Letter]:
        for each in self.mentions:
            yield each.start, each.end, "H" if each.hall and each.is_sure else "O", 0
        for word in (each for each in self.day_words if each.kind != "usual"):
            yield word.start, word.end, "T" if self.today in (word.days or [self.today]) else "D", 0
        for match in re.finditer(f"(?:{THIS_TIME})(?!.{{0,8}}[合累]計)", self._undated):
            yield *match.span(), "T", 0
        names = (HANDLE.finditer(self.text), HASHTAG.finditer(self._nameless), _A_GUEST.finditer(self._undated))
        yield from ((*match.span(), " ", 0) for match in chain(*names) if not _A_TELLING_TAG.search(match[0]))
        for figure in self.figures:
            if figure.unit == "time":
                yield *figure.digits, "C", figure.value
            after = range(figure.digits[1], figure.end)  # the bracket in 【700名】オーバー
            yield from ((at, at + 1, "", 0) for at in after if self.text[at] in "】)]〕》〉¤(【[")
        for number in find_numbers(self._undated):
            if self.text[number.start].isascii() or number.value > _FEW or _COUNTED.match(self.text, number.end):
                yield number.start, number.end, "N", number.value

    def _passage(self, sentences: list[Sentence]) -> Passage | None:
        first, last, block = sentences[0], sentences[-1], sentences[0].block
        header = block.header.cells if block.header else []
        width = max((i + 1 for i, (at, until) in enumerate(header) if at < until), default=0)
        is_too_long = width and any(at < until for at, until in block.cells[width:])  # a viewer drops those, and a mark
        start, end = first.whole[0], block.cells[width - 1][1] if is_too_long else last.whole[1]
        words = self.text[start:end].rstrip()
        end = start + len((words.removesuffix("|") if block.cells else words).rstrip(" \\"))
        is_a_title = block.kind == "header" or (block.kind == "heading" and not self._says_more(start, words))
        is_a_source = all(is_citation(self.text, each) for each in sentences)
        if is_a_title or not _WORDS.search(_OF_A_SOURCE.sub("", self._nameless[start:end]) if is_a_source else words):
            return None
        meanings = [self.meanings.at((each.end, each.end), each) for each in sentences]
        days = {day for each in meanings if len(each.days or ()) <= 7 for day in each.days or ()}
        span = self.plain.span(start, end)
        return Passage(
            *span,
            self.plain.original[slice(*span)],
            tuple(dict.fromkeys(url for each in sentences for url in each.urls)),
            tuple(self.plain.written(at, min(until, at + 200)).strip() for at, until in reversed(first.above)),
            tuple(self.plain.written(*cell).strip() for cell in header[:40] if self.text[slice(*cell)].strip()),
            tuple(sorted(days)),
            UNSUPPORTED in self.plain.marks_on(start, end),
            any(each.is_dated for each in meanings),
            (start, end),
        )

    def _says_more(self, start: int, heading: str) -> bool:
        """Than a title does: it is a sentence, or a bold line such as `【来店】架空太郎`."""
        is_bold = not self.text.endswith("# ", 0, start)
        return bool(re.search("[ぁ-ん]!*$", heading) or (is_bold and re.search(rf"[:】] ?[^\W\d]|{URL}", heading)))

    def _labelled(self, figure: Figure, sentence: Sentence) -> Figure:
        """A bare number takes the unit of its label: `抽選は1,480でした`, or a cell under 人数."""
        if figure.unit != "bare" or not _STANDS_ALONE.match(self.text, figure.end, sentence.end):
            return figure
        labels = []
        if sentence.labels and not self.text[max(sentence.start, figure.start - 9) : figure.start].strip(" +-±"):
            corner = sentence.block.header.cells[:1] if sentence.block.header else []
            places = (*sentence.labels[:2], *([*corner, *sentence.above[:1]] if figure.value >= _FEW else []))
            labels = [self.text[start : min(end, start + 40)] for start, end in places]
        elif label := _LABEL_BEFORE.search(self.text, max(0, figure.start - 10), figure.start):
            labels = [label[0]] if figure.value >= _FEW else []
        for text in labels:
            found = {each.lastgroup for each in _UNIT_OF_A_LABEL.finditer(text)}
            if name := next((name for name in _UNIT_OF_A_LABEL.groupindex if name in found), None):
                return figure if name == "none" else figure._replace(unit=cast(Unit, name))
        return figure


def _may_be_people(figure: Figure) -> bool:
    return figure.unit in ("people", "ticket") or (figure.unit == "bare" and figure.value >= _FEW)
