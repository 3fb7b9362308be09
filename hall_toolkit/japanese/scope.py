"""Which hall and which day each part of a post is about, and what its headings say of the lines below."""

import re
from bisect import bisect_left
from collections.abc import Sequence

from hall_toolkit.core.halls import Hall
from hall_toolkit.japanese.outline import DRAW, SENTENCE_END, Outline

_ONLY_COMPARED = (
    r"(?!の?(?:より(?![ 。!]*\Z)|比|ほど|以上|以来|並み|[とに](?:比|違|同|続|引き続|は|迷)|から"
    r"|の(?:倍|半分|N倍|N分|リベンジ|負け|分|反省|告知|予告)|[をに](?:超|越|上回|下回)|通り|どおり|のよう))"
)
_PLACE = re.compile(rf"[HO]{_ONLY_COMPARED}")
_PASSED_OVER = re.compile(
    r"H店?(?:[はを]?(?:見送|やめ|辞め|諦め|あきらめ|回避|避け|パス|スルー|捨て)|じゃな|ではな"
    r"|に?は?(?:行かず|行かな|行けな|行けず)"
    r"|に(?:すれば|しとけば|行けば)|の?(?:隣|となり|向かい|近く|裏|横|前の[^列並行]))"
)
_NAMED_AFTER = re.compile(r"(?:の|だった|[がも]?(?:並んだ|集まった|参加した)|の(?:抽選|並び)だった)([HO])| ?\(([HO])\)")
_DESCRIBED = re.compile(r"[^ 、。!?\nNHO]{0,10}[ただるよ](H)")  # 900人が抽選を受けたH
_BESIDE = re.compile(r"[ …・.:→←=@-]{0,4}([HO])")
_SIGNED = re.compile(r"H(?>(?:店|さん)?)(?![にへはもとの]|なら|行)|H(?:さん)?(?:にて|にお邪魔|の(?:抽選|並び|朝|話))")
_DAY = re.compile(rf"T|D{_ONLY_COMPARED}(?!も(?:来|行))")
_CARRIES_ON = re.compile(
    rf"[HO]|{DRAW}|並び|人数|N[人名]|話|件|結果|まとめ|思い出|記録|データ|振り返|(?:行っ|来|打っ)た|\A[の分は)(:、 ]*\Z"
)
_HEADING = re.compile(
    r"(?:(?P<other>予想|予測|見込み|上限|定員|一般(?:入場|列)?|途中経過|中間報告|平均|歴代|記録)|結果|実際"
    r"|確定)(?:の?(?:並び|人数|です|まとめ|一覧))* ?(?:\)|:?\n)"
)
_ROW_OF_A_HALL = re.compile(r"(?m)^[・-]? ?H[ :は]+[^\n]")
_ROW_OF_A_NICKNAME = re.compile(
    r"\n[・-]? ?(?!スロ|パチ|トータル|クリスマス|イブ|イベ|.{0,6}(?:オープン|リニューアル)|ラスト|マジ|アキバ)"
    rf"(?:[ァ-ヺー]{{2,8}}|島)[ :は]+(?:(?:{DRAW})[ :は]*)?約?\Z"
)
_ASIDE = re.compile(r"\([^()\n]{0,30}N[^()\n]{0,12}\)")
_REACH = 80


class Scope:
    def __init__(self, outline: Outline, own: Hall | None, figures: Sequence[tuple[int, int]]) -> None:
        """`own` is the hall whose account wrote the post, and `figures` the spans of its numbers of people."""
        self._outline, self._own = outline, own
        self._asides = [match.span() for match in _ASIDE.finditer(outline.text)]
        self._places = self._outside_asides(_PLACE)
        self._days = self._outside_asides(_DAY)
        self._headings = list(_HEADING.finditer(outline.text))
        is_named_first = re.search("[HO]", outline.text[: figures[0][0]])
        self._names_follow = not is_named_first and all(_BESIDE.match(outline.text, end) for _, end in figures)
        self._signature = self._signed_by()

    def hall_at(self, start: int, end: int) -> Hall | None:
        """The hall of the count at this span: the last one named, unless the name is put just after it."""
        text, halls = self._outline.text, self._outline.halls
        if after := _NAMED_AFTER.match(text, end) or (self._names_follow and _BESIDE.match(text, end)):
            return halls.get(after.start(after.lastindex or 0))
        if (at := self._last(_PLACE, self._places, start)) is not None:
            return None if _PASSED_OVER.match(text, at) or self._is_in_another_row(at, start) else halls.get(at)
        described = _DESCRIBED.match(text, end)
        return self._own or (halls[described.start(1)] if described else self._signature)

    def is_of_today(self, position: int) -> bool:
        """Another day holds to the end of its sentence, and beyond it if that sentence is about a hall or a draw."""
        text, at = self._outline.text, self._last(_DAY, self._days, position)
        if at is None or text[at] == "T":
            return True
        if not (end := SENTENCE_END.search(text, at, min(position, at + _REACH))):
            return False
        return not _CARRIES_ON.search(text[at + 1 : end.start()])

    def is_under_another_heading(self, position: int) -> bool:
        index = bisect_left(self._headings, position, key=lambda heading: heading.start())
        return bool(index and self._headings[index - 1]["other"])

    def _is_in_another_row(self, hall: int, figure: int) -> bool:
        """In a list of halls, a row under a name that we do not know is not the last known hall's."""
        text = self._outline.text
        is_a_list = _ROW_OF_A_HALL.search(text, max(0, hall - 2), hall + 5)
        return bool(is_a_list and _ROW_OF_A_NICKNAME.search(text, max(hall, figure - 24), figure))

    def _signed_by(self) -> Hall | None:
        """The post's one hall, where it is named as a whole post's subject: `抽選1480人でした #H`."""
        text, halls = self._outline.text, self._outline.halls
        if not self._places or len({halls.get(at) for at in self._places}) > 1:
            return None
        at = self._places[0]
        return halls[at] if _SIGNED.match(text, at) and not _PASSED_OVER.match(text, at) else None

    def _outside_asides(self, pattern: re.Pattern[str]) -> list[int]:
        """What is named in `(昨日は620人)` holds only inside those brackets."""
        return [
            match.start() for match in pattern.finditer(self._outline.text) if self._aside_at(match.start()) is None
        ]

    def _aside_at(self, position: int) -> int | None:
        index = bisect_left(self._asides, (position, 0))
        return self._asides[index - 1][0] if index and position < self._asides[index - 1][1] else None

    def _last(self, pattern: re.Pattern[str], outside: list[int], position: int) -> int | None:
        aside = self._aside_at(position)
        if aside is not None and (inside := list(pattern.finditer(self._outline.text, aside, position))):
            return inside[-1].start()
        index = bisect_left(outside, position)
        return outside[index - 1] if index else None
