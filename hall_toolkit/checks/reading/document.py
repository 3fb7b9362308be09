"""A text read into statements."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from functools import cached_property

from hall_toolkit.checks.reading.days import DayWord, find_days
from hall_toolkit.checks.reading.figures import MAY_HOLD_A_FIGURE, Figure, Unit, find_figures
from hall_toolkit.checks.reading.meaning import Meaning, Meanings
from hall_toolkit.checks.reading.plain import HANDLE, Plain, blanked
from hall_toolkit.checks.reading.sentences import Sentence, sentences_of_markdown, sentences_of_post
from hall_toolkit.checks.reading.stance import Stance
from hall_toolkit.checks.reading.subjects import Subject, find_subjects
from hall_toolkit.core.halls import HallList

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


@dataclass(frozen=True, eq=False)
class Statement:
    figure: Figure
    sentence: Sentence
    meaning: Meaning
    subject: Subject
    stance: Stance


class Document:
    """`today` is the day that 今日 means in it. Each part is read when it is first needed."""

    def __init__(self, text: str, halls: HallList, today: date, *, is_markdown: bool, author: str = "") -> None:
        self.plain = Plain(text, is_markdown=is_markdown)
        self.text = self.plain.text
        self._halls, self._today, self._is_markdown, self._author = halls, today, is_markdown, author

    @cached_property
    def day_words(self) -> list[DayWord]:
        return list(find_days(self.text, self._today, is_post=not self._is_markdown))

    @cached_property
    def figures(self) -> list[Figure]:
        return find_figures(self._undated) if MAY_HOLD_A_FIGURE.search(self.text) else []

    @cached_property
    def sentences(self) -> list[Sentence]:
        return (sentences_of_markdown if self._is_markdown else sentences_of_post)(self.plain)

    @cached_property
    def meanings(self) -> Meanings:
        author = None if self._is_markdown else self._author
        return Meanings(self.text, self._halls, self.day_words, self.figures, self._today, author)

    @cached_property
    def statements(self) -> list[Statement]:
        if not (placed := list(self._placed())):
            return []
        subjects = find_subjects(blanked(self._undated, self.meanings.hall_spans), placed)
        return [
            Statement(
                figure,
                sentence,
                self.meanings.at((figure.start, figure.end), sentence),
                subject,
                Stance(self.text, figure.start, figure.end, sentence),
            )
            for (figure, sentence), subject in zip(placed, subjects, strict=True)
        ]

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
    def _undated(self) -> str:
        handles = [each.span() for each in HANDLE.finditer(self.text)]
        return blanked(self.text, [*handles, *((each.start, each.end) for each in self.day_words)])

    def _placed(self) -> Iterator[tuple[Figure, Sentence]]:
        for figure in self.figures:
            if sentence := self.sentence_at(figure.start):
                unit = self._unit_by_label(figure, sentence) if figure.unit == "bare" else None
                yield figure._replace(unit=unit) if unit else figure, sentence

    def _unit_by_label(self, figure: Figure, sentence: Sentence) -> Unit | None:
        """`抽選は1,480でした`, or a cell under 人数."""
        labels = []
        if sentence.labels and not self.text[max(sentence.start, figure.start - 9) : figure.start].strip(" +-±"):
            corner = sentence.block.header.cells[:1] if sentence.block.header else []
            places = (*sentence.labels[:2], *([*corner, *sentence.above[:1]] if figure.value >= _FEW else []))
            labels = [self.text[start : min(end, start + 40)] for start, end in places]
        elif label := _LABEL_BEFORE.search(self.text, max(0, figure.start - 10), figure.start):
            labels = [label[0]] if figure.value >= _FEW else []
        if not _STANDS_ALONE.match(self.text, figure.end, sentence.end):
            return None
        for text in labels:
            found = {each.lastgroup for each in _UNIT_OF_A_LABEL.finditer(text)}
            if name := next((name for name in _UNIT_OF_A_LABEL.groupindex if name in found), None):
                return None if name == "none" else name  # type: ignore[return-value]
        return None
