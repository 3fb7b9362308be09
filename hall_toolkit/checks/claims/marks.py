"""Puts a mark after each claim that is not matched, where it cannot break the Markdown."""

import re
import unicodedata
from collections.abc import Iterable

from hall_toolkit.japanese.document import Passage
from hall_toolkit.japanese.plain import MARKS, UNSUPPORTED

_REACH = 400
_LINK_END = re.compile(r"\]\(https?://(?:[^\s()]|\([^\s()]*+\))++\)")
_DELIMITER = re.compile(r"\*++|_++|~~|`++")
_NOT_A_DELIMITER = re.compile(r"(?<!\S)\*++(?= )|\\.|(?<=\w)_++(?=\w)")  # a bullet, an escape, a username
_MARKS = re.compile(f"(?:{MARKS})*")
_LAST_ADDRESSES = re.compile(r"(?: *(?<![(<\[])https?://[!-~]+(?<![)>]))+\Z")


def with_marks(text: str, marks: Iterable[tuple[int, str]]) -> str:
    """Each mark comes with the end of its claim. One that is already there is not repeated."""
    places: dict[int, str] = {}
    for end, mark in marks:
        place = _place(text, end)
        places[place] = UNSUPPORTED if UNSUPPORTED in (mark, places.get(place)) else mark
    pieces, position = [], 0
    for place, mark in sorted(places.items()):
        present = _MARKS.match(text, place)
        if not present or mark not in present[0]:
            pieces += [text[position:place], mark]
            position = place
    return "".join([*pieces, text[position:]])


def mark_passages(text: str, passages: Iterable[Passage]) -> str:
    """Ends each with 〔未確認〕: a row, inside its last cell."""
    return with_marks(text, [(end_of_passage(each), UNSUPPORTED) for each in passages if not each.is_marked])


def end_of_passage(passage: Passage) -> int:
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
