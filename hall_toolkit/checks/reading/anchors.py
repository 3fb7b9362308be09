"""Which of the halls or days that a text names is meant at a given place."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from typing import Generic, NamedTuple, TypeVar

from hall_toolkit.checks.reading.plain import BLANK, URL, Span, span_at
from hall_toolkit.checks.reading.sentences import Sentence

T = TypeVar("T")

_LOOK_BACK = 12
_AND = re.compile(r"店? ?(?:[と・や、,/&]|および|及び|または|vs\.?) ?")
_ITS_FIGURE = rf"(?:[の( )、約0-9,.万千人名台枚円%\[\]{URL}{BLANK}]|抽選|人数|一般|並び|新台|朝|@[a-z0-9_]++){{0,40}}?"
_COMPARED = re.compile(
    rf"店?{_ITS_FIGURE}(?:より|[にと]比|比|を[^、。]{{0,4}}?(?:[上下]回|[超越]え|抜[いきく]|抑え|しの|凌)|に[次続]"
    r"|に引き続|の(?:告知|予告|案内|予想)の?(?:[どと]おり|通り)"
    r"|と(?:ほぼ)?(?:同|違|異な|並[びぶん])|に対|との差|の約?[0-9.]+倍|の半|ほど(?:では|の|に|多)|以来|以外|を除"
    r"|に[はも]?(?:及ば|届か)"
    r"|から(?=[^。]{0,16}?(?:増(?!台)|減(?!台)|伸び|倍|[人名台]\)?(?:[にへ]|まで))))"
)
_TO_A_FOLLOWING_NAME = re.compile(
    r"(?:の|だった|であった|を(?:集めた|記録した|数えた)|となった|に達した|が(?:並んだ|集まった|参加した))"
    r"(?:の[はが]、?)?"
    r"|[^、。]{0,10}?の[はが]、?"
)
_IS_OF = re.compile("(?:[^。0-9]{1,20}[こそ]れ)?は、?")
_ITS_NUMBER = re.compile("店?の(?:数字|人数|話|もの|分)(?:で(?![はも])|だ)")
_ENDS_A_LINE = re.compile(r"店? *+(?:\n|\Z)")  # a list that gives the figures first
_ENDS_A_NOTE = re.compile(r"店?(?:分|朝|の抽選)?[)、,]")
_ENDS_A_CLAUSE = re.compile("店?(?:[、。]|で[すし、]|だ|の(?:抽選)?人数)")
_OPENS_A_PHRASE = re.compile(rf"{URL}?(?:[はのがでも:]|に[はも])")


class Anchor(NamedTuple, Generic[T]):
    start: int
    end: int
    members: tuple[T, ...]  # more than one in `アイランドとエスパス`
    until: int | None = None  # a name in a comparison or in brackets speaks only this far


class Anchors(Generic[T]):
    def __init__(self, text: str, named: Iterable[tuple[int, int, T]], brackets: Sequence[Span]) -> None:
        self._text = text
        self.all: list[Anchor[T]] = []
        for start, end, value in named:
            last = self.all[-1] if self.all else None
            if last and len(last.members) < _LOOK_BACK and _AND.fullmatch(text, last.end, start):
                self.all[-1] = Anchor(last.start, end, (*last.members, value))
            else:
                self.all.append(Anchor(start, end, (value,)))
        self.all = [Anchor(*each[:3], self._reach(each, brackets)) for each in self.all]
        self._starts = [each.start for each in self.all]

    def meant(self, span: Span, sentence: Sentence) -> Iterator[list[Anchor[T]]]:
        """The candidates for what stands at `span`, nearest first. A heading or a cell may name several at once."""
        start, end = span
        index = bisect_left(self._starts, start)
        if (following := self.next_in(sentence, end)) and self._is_attached(following, end):
            yield [following]
        for anchor in reversed(self.all[max(0, index - _LOOK_BACK) : index]):
            if anchor.start >= sentence.paragraph_start and (anchor.until is None or start < anchor.until):
                yield [anchor]
        for place in (*sentence.labels, *sentence.above):
            if found := self.within(place):
                yield found

    def next_in(self, sentence: Sentence, position: int) -> Anchor[T] | None:
        index = bisect_left(self._starts, position)
        return self.all[index] if index < len(self.all) and self.all[index].start < sentence.end else None

    def between(self, start: int, end: int) -> list[Anchor[T]]:
        """The last few."""
        last = bisect_left(self._starts, end)
        return self.all[max(bisect_left(self._starts, start), last - _LOOK_BACK) : last]

    def within(self, span: Span) -> list[Anchor[T]]:
        """Those that speak for the whole span: any in brackets only if there is no other."""
        first = bisect_left(self._starts, span[0])
        found = [each for each in self.all[first : first + _LOOK_BACK] if each.start < span[1]]
        bracketed = [each for each in found if not _COMPARED.match(self._text, each.end)]
        return [each for each in found if each.until is None] or bracketed

    def _is_attached(self, anchor: Anchor[T], end: int) -> bool:
        """`1,480人のアイランド`, `1,480人（アイランド）`, `1,480人は前日の数字です`."""
        if self._text[end : min(anchor.start, end + 4)].strip() == "(":
            return bool(_ENDS_A_NOTE.match(self._text, anchor.end))
        if self._text[end : min(anchor.start, end + 4)] == "が":
            return bool(_ENDS_A_CLAUSE.match(self._text, anchor.end))
        if self._text[end : min(anchor.start, end + 4)] == " " and _ENDS_A_LINE.match(self._text, anchor.end):
            return True
        if _IS_OF.fullmatch(self._text, end, anchor.start) and _ITS_NUMBER.match(self._text, anchor.end):
            return True
        return bool(_TO_A_FOLLOWING_NAME.fullmatch(self._text, end, anchor.start))

    def _reach(self, anchor: Anchor[T], brackets: Sequence[Span]) -> int | None:
        if around := span_at(brackets, anchor.start):
            is_subject = self._text[around[0]] == "[" and _OPENS_A_PHRASE.match(self._text, around[1])
            opens_line = self._text[max(0, around[0] - 2) : around[0]].strip(" -|")[-1:] in ("", "\n", "。")
            is_only_a_name = around[1] - around[0] <= anchor.end - anchor.start + 3
            if not (is_only_a_name and (is_subject or opens_line)):
                return around[1]
        compared = _COMPARED.match(self._text, anchor.end)
        return compared.end() if compared else None
