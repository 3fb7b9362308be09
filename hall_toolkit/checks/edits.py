"""Changes a text in places and keeps the way back, and puts in marks where they cannot break the Markdown."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

from hall_toolkit.japanese.plain import MARKS, UNSUPPORTED

if TYPE_CHECKING:
    from hall_toolkit.japanese.document import Passage

Edit = tuple[int, int, str]  # a stretch of a text, and what stands in for it

_REACH = 400
_LINK_END = re.compile(r"\]\(https?://(?:[^\s()]|\([^\s()]*+\))++\)")
_DELIMITER = re.compile(r"\*++|_++|~~|`++")
_NOT_A_DELIMITER = re.compile(r"(?<!\S)\*++(?= )|\\.|(?<=\w)_++(?=\w)")  # a bullet, an escape, a username
_RUN_OF_MARKS = re.compile(f"(?:{MARKS.pattern})++")
_LAST_ADDRESSES = re.compile(r"(?: *(?<![(<\[])https?://[!-~]+(?<![)>]))+\Z")


class _Cut(NamedTuple):
    start: int
    end: int
    new_start: int
    new_end: int


class Edited:
    """The edits come in the text's order. One that starts inside an earlier one is dropped."""

    def __init__(self, original: str, edits: Iterable[Edit]) -> None:
        self._cuts: list[_Cut] = []
        pieces, copied, length = [], 0, 0
        for start, end, stand_in in edits:
            if start >= copied:
                length += start - copied
                self._cuts.append(_Cut(start, end, length, length + len(stand_in)))
                pieces += [original[copied:start], stand_in]
                copied, length = end, length + len(stand_in)
        self.text = "".join([*pieces, original[copied:]])

    def place(self, position: int) -> int:
        """Where a position of the original is in `text`."""
        if not (index := bisect_right(self._cuts, position, key=lambda cut: cut.end)):
            return position
        cut = self._cuts[index - 1]
        return cut.new_end + position - cut.end

    def origin(self, place: int) -> int:
        """The way back: just after what comes before `place`, so that a mark stays inside its element."""
        if not (index := bisect_left(self._cuts, place, key=lambda cut: cut.new_start)):
            return place
        cut = self._cuts[index - 1]
        return cut.end + place - cut.new_end if place >= cut.new_end else cut.start


def without_marks(text: str) -> Edited:
    """Places are counted in this, so that adding a mark moves nothing."""
    return Edited(text, ((*mark.span(), "") for mark in MARKS.finditer(text)))


def with_marks(text: str, marks: Iterable[tuple[int, str]]) -> str:
    """Each mark comes with the end of its claim. One that is already there is not repeated."""
    places: dict[int, str] = {}
    for end, mark in marks:
        place = _place(text, end)
        places[place] = UNSUPPORTED if UNSUPPORTED in (mark, places.get(place)) else mark
    edits = []
    for place, mark in sorted(places.items()):
        present = _RUN_OF_MARKS.match(text, place)
        if not present or mark not in present[0]:
            edits.append((place, place, mark))
    return Edited(text, edits).text


def mark_passages(text: str, passages: Iterable["Passage"]) -> str:
    """Ends each with 〔未確認〕: a row, inside its last cell."""
    return with_marks(text, [(end_of_passage(each), UNSUPPORTED) for each in passages if not each.is_marked])


def end_of_passage(passage: "Passage") -> int:
    """Before any bare address at its end, since a viewer would take a mark as part of that."""
    addresses = _LAST_ADDRESSES.search(passage.text, max(0, len(passage.text) - _REACH))
    return passage.start + addresses.start() if addresses else passage.end


def _place(text: str, end: int) -> int:
    """Whether `**` opens or closes depends on the punctuation beside it, and a mark is punctuation."""
    while True:
        if link := _LINK_END.match(text, end):
            end = link.end()
        elif (run := _DELIMITER.match(text, end)) and _closes(text, run):
            end = run.end()
        else:
            return end


def _closes(text: str, run: re.Match[str]) -> bool:
    """False also after punctuation, where a mark inside changes nothing."""
    line = text[max(0, run.start() - _REACH) : run.start()].rpartition("\n")[2]
    opened: list[str] = []
    for earlier in _DELIMITER.findall(_NOT_A_DELIMITER.sub("", line)):
        if opened[-1:] == [earlier]:
            opened.pop()
        else:
            opened.append(earlier)
    is_open = any(each[0] == run[0][0] for each in opened)
    return is_open and (run[0][0] == "`" or unicodedata.category(text[run.start() - 1])[0] not in "PS")
