"""A post with each thing that has many spellings reduced to one capital letter, so that rules can be short.

N is a number, H one of our halls, O another place, T the day of the post, D any other day, and C a time of day.
`エスパス秋葉原、昨日は９時半で千人` becomes `H、DはCでN人`. Folding has left no other capitals.
"""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import date

from hall_toolkit.core.dates import WEEKDAYS
from hall_toolkit.core.halls import Hall, HallList
from hall_toolkit.japanese.folding import fold_width
from hall_toolkit.japanese.mentions import find_mentions
from hall_toolkit.japanese.numbers import find_numbers

DRAW = "抽選|抽せん|ちゅうせん|チュウセン|抽籤|くじ引き"
SENTENCE_END = re.compile(r"[。!?\n]")
_ADDRESS = re.compile(r"https?://[!-~]+|@[a-z0-9_]+")
_COUNTED = re.compile("[人名時月日台枚円]")  # after which a small kanji numeral is a number, and not part of a word
_TODAY = "今日|本日|今朝|けさ|きょう|今回|今年|今週|当日"
_OTHER_DAY = (
    "一昨日|おととい|昨日|きのう|昨朝|前日|先日|先々週|先週|前週|先々月|先月|前月|一昨年|去年|昨年|前年|前々回|前回"
    "|この前|この間"
    "|こないだ|さくじつ|コロナ[前禍]|全盛期|最近|毎回|毎週|直近|かつて|以前|昔|あの日|あの時|当時|明後日|あさって"
    "|明日|あした|あす(?=[はのも])|翌日|来週|来月|来年|次回|今度"
    "|今[週月](?=[^。\n]{0,8}合計)|いつも|普段"
    "|ふだん|通常|例年|平常|(?:平日|週末|土日|休日|正月|元日|元旦|お盆|gw|年末|年始|夏|春|秋|冬)(?=は|なら|だと|でも)"
    "|(?:の日|つく日|周年|イベ|イベント|グランドオープン|特定日)(?=は)|前の(?=週|[月火水木金土日]曜|イベ)"
    "|(?<![切り選了付])の(?:時|とき)(?![点間刻])|(?<![名手目の店駅番])前(?=は|に?(?:来|行っ)た)"
    "|N(?:日|週間|[ヶかカケ]?月|年)前|N年(?![ぶ振目])"
)


@dataclass(frozen=True)
class Outline:
    text: str
    numbers: dict[int, float]  # by position: N's value, and C's minutes into the day
    halls: dict[int, Hall]

    def rewrite(self, pattern: str, letter: Callable[..., str | tuple[str, float] | None]) -> "Outline":
        """Replaces each match by what `letter` makes of its numbers; None leaves the match as it is."""
        marks: list[_Mark] = []
        for match in re.finditer(pattern, self.text):
            values = [self.numbers[at] for at in range(*match.span()) if at in self.numbers]
            if made := letter(*values):
                name, value = made if isinstance(made, tuple) else (made, None)
                marks.append((match.start(), match.end(), name, value))
        return self.marked(marks)

    def marked(self, marks: Iterable["_Mark"]) -> "Outline":
        """Marks come in order of position. One that overlaps an earlier one is ignored."""
        letters: list[str] = []
        numbers: dict[int, float] = {}
        halls: dict[int, Hall] = {}
        for letter, value in self._items(marks):
            if isinstance(value, Hall):
                halls[len(letters)] = value
            elif value is not None:
                numbers[len(letters)] = value
            letters.append(letter)
        return Outline("".join(letters), numbers, halls)

    def _items(self, marks: Iterable["_Mark"]) -> Iterator[tuple[str, Hall | float | None]]:
        position = 0
        for start, end, letter, value in (*marks, (len(self.text), 0, "", None)):
            if start >= position:
                yield from ((self.text[i], self.halls.get(i) or self.numbers.get(i)) for i in range(position, start))
                if letter:
                    yield letter, value
                position = end


_Mark = tuple[int, int, str, Hall | float | None]


def outline_of(text: str, day: date, halls: HallList, author: str) -> Outline:
    plain = _plain(text)
    marks: list[_Mark] = [
        (each.start, each.end, "H", each.hall) if each.hall and each.is_sure else (each.start, each.end, "O", None)
        for each in find_mentions(plain, halls, author)
    ]
    for number in find_numbers(plain):
        if plain[number.start].isascii() or number.value > 10 or _COUNTED.match(plain, number.end):
            marks.append((number.start, number.end, "N", number.value))
    return _with_days(Outline(plain, {}, {}).marked(sorted(marks, key=lambda mark: mark[0])), day)


def _plain(text: str) -> str:
    """Without addresses, with emoji as spaces, and with one kind of bracket, arrow and space."""
    folded = _ADDRESS.sub(" ", fold_width(text).text)
    folded = re.sub("[○◯⭕](?= ?[0-9])", "正", folded)
    for marks, plain in (
        ("❌✕✖", "×"),
        ("⁉❓❔⁇", "?"),
        ("‼❗❕", "!"),
        ("⇒➡▶▷►⇨➔➜👉>", "→"),
        ("【[〔《〈{", "("),
        ("】]〕》〉}", ")"),
    ):
        folded = re.sub(f"[{re.escape(marks)}]", plain, folded)
    kept = (
        " " if unicodedata.category(each) in ("So", "Sk", "No", "Cn") or each in "\t\r#@" else each for each in folded
    )
    return re.sub(" +", " ", re.sub('[「」『』"“”]', "", "".join(kept)))


def _other_occasions(day: date) -> str:
    """Names of days that this one is not. イブの抽選 is today's only on Christmas Eve."""
    dates = {"(?<![ァ-ヺー])イブ": (12, 24), "クリスマス": (12, 25), "大晦日|大みそか": (12, 31), "元日|元旦": (1, 1)}
    other_part_of_the_week = "平日" if day.weekday() >= 5 else "週末|土日"
    return "|".join([other_part_of_the_week, *(name for name, on in dates.items() if on != (day.month, day.day))])


def _with_days(outline: Outline, day: date) -> Outline:
    def dated(*parts: float) -> str | None:
        if parts[-1] > 31 or (len(parts) > 1 and parts[-2] > 12):
            return None
        is_today = parts[-2:] == (day.month, day.day)[-len(parts) :] and parts[:-2] in (
            (),
            (day.year,),
            (day.year % 100,),
        )
        return "T" if is_today else "D"

    def clock(hour: float, minute: float = 0) -> tuple[str, float] | None:
        return ("C", hour * 60 + minute) if hour <= 24 and minute < 60 else None

    return (
        outline.rewrite("N時半", lambda hour: clock(hour, 30))
        .rewrite("N時(?!間)(?:N分|N(?![人名番/]))?|N:N(?![人名番])", clock)
        .rewrite("N[-/.]N[-/.]N|(?:N年)?N月N日?|(?<![N/])N/N(?![人名番/])|N日(?![目間連ぶ振前中])", dated)
        .rewrite("Nの(?:つく|付く)?日(?=の)", lambda number: "T" if number in (day.day, day.day % 10) else "D")
        .rewrite(f"(?:{_other_occasions(day)})(?=の)|{_OTHER_DAY}|N月", lambda *_: "D")
        .rewrite(f"{_TODAY}|{WEEKDAYS[day.weekday()]}曜日?", lambda: "T")
        .rewrite(f"[{WEEKDAYS}]曜日?", lambda: "D")
        .rewrite(rf"D(?:の?[DT]|\([DT{WEEKDAYS}]\))+", lambda: "D")  # 先週の土曜, 去年の今日
        .rewrite(rf"T\([T{WEEKDAYS}](?:・?祝)?\)", lambda: "T")
    )
