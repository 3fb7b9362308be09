"""Finds quantities, times of day and machine settings, with the hedge or bound that goes with each."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from hall_toolkit.japanese.numbers import Number, find_numbers, read_number

Unit = Literal["people", "machines", "coins", "yen", "games", "percent", "ticket", "time", "setting", "bare"]
Hedge = Literal["exact", "about", "at_least", "over", "at_most", "under", "band"]

MAY_HOLD_A_FIGURE = re.compile("[0-9①-⑥〇一二三四五六七八九十百千]|設定")

_UNIT = re.compile(
    r" ?余?(?:(?P<people>人(?![気目生])|名(?![前義物称])様?)|(?P<machines>台(?![目風]))|(?P<coins>枚(?![目役]))"
    r"|(?P<yen>円)|(?P<games>g(?![a-z])|ゲーム|回転)|(?P<percent>%|パーセント|割(?![り合れ引]))"
    r"|(?P<ticket>番(?![長組号勝手線街館人多少大]|目に[多少高大]|の人気)目?))"
)
_UNIT_BEFORE = re.compile(r"(?:(?P<yen>¥)|(?P<ticket>番号[はが:]? ?|整理券 ?no\.?)|(?P<machines>[×x] ?))\Z")
_MINUTES = re.compile(
    r":(?P<digits>[0-5][0-9])(?::[0-5][0-9])?(?![0-9])"
    r"|時(?![間点期代的給])(?:(?P<half>半)| ?(?P<words>[0-9]{1,2}|[〇一二三四五十][一二三四五六七八九十]{0,2})分"
    r"|(?P<short>[0-5][0-9])(?![0-9,人名台枚円番%]))?"
)
_PART_OF_DAY = re.compile(r"(?:(?P<am>午前|早朝|朝|am)|(?P<night>深夜)|(?P<pm>午後|夕方|夜|晩|昼|pm))の? ?\Z")
_PM_AFTER = re.compile(r" ?p\.?m(?![a-z])")
_HEDGE_BEFORE = re.compile(
    r"(?:(?P<about>約|およそ|おおよそ|ほぼ|だいたい|大体|概ね|おおむね|ざっと|推定|概算で?|ざっくり)"
    r"|(?P<at_least>少なくとも|最低でも))[ 、]?(?:[-+−▲]|プラス|マイナス)?\Z"
)
_MUCH = "(?:[^、。0-9]{1,3}[くにと]|やや|少し|初めて|はるかに?)?"
_HEDGE_AFTER = re.compile(
    r"(?P<about>ほど|程度?|[くぐ]らい|位|前後|近[くい]|弱|強|規模|余り?|あまり|ちょっと|ちょい|級|クラス|付近"
    r"|[ごこ]ろ|頃"
    r"|そこそこ|足らず|(?=に(?:迫|近|届きそう)))"
    r"|(?P<at_least>以上|以降|(?=の大台))"
    rf"|(?P<over>超え?|越え|オーバー|過ぎ|すぎ|(?=[をは]{_MUCH}(?:[超越]|こえ|上回|上まわ|突破|過ぎ|回っ)))"
    r"|(?P<at_most>以下|以内|以前|(?=までに))"
    rf"|(?P<under>未満|前(?![日回夜年週半])|(?=を{_MUCH}(?:下回|下まわ|切[っるり]|割[っるり])))"
    r"|(?P<band>台(?!数))"
)
_SIGN = re.compile(r"(?:(?P<plus>\+|プラス)|(?P<minus>(?<![0-9a-z])[-−]|[▲△]|マイナス))約?\Z")
_RANGE = re.compile(r" ?[~\-–] ?約?|から")
_LEVEL = r"[1-6①-⑥一二三四五六](?:(?:[・,/~]|or|か|や)?[1-6](?![0-9]*+[人名台枚円g%番時:])){0,5}"
_SETTING = re.compile(
    r"(?=[全オ設最高低中偶奇4-6])(?:"
    rf"(?:(?P<all>全台?(?:が|で)?設定|(?:全台|全|オール)(?=[4-6④-⑥]))|設定(?:は|が|: ?)?) ?(?P<level>{_LEVEL})"
    r"(?P<up>以上)?"
    r"(?![0-9.,]*[0-9人名台枚円g%番時:件店日回種機週列つ色話部段度割切応般定]|[ヶかカ][所月]|アカ|投稿|ホール)"
    r"|(?P<word>最高|高|低|中間|偶数|奇数)設定|(?<![0-9])(?P<sure>4?5?6)確)"
)
_DIGITS = str.maketrans("①②③④⑤⑥一二三四五六", "123456123456")


class Figure(NamedTuple):
    start: int
    end: int
    unit: Unit
    value: float  # a time is in minutes after midnight
    hedge: Hedge = "exact"
    upper: float | None = None  # the other end of a range
    sign: int = 0  # where one is written
    level: str = ""  # a setting: 6, 456, 全6, 高
    is_slashed: bool = False  # one side of 263/1480
    may_be_pm: bool = False  # 3時, with no word for the part of the day

    @property
    def values(self) -> tuple[float, ...]:
        return (self.value,) if self.upper is None else (self.value, self.upper)


def find_figures(text: str) -> list[Figure]:
    """In a text whose dates and usernames are blanked. A number with no unit is `bare`."""
    settings = [_setting(match) for match in _SETTING.finditer(text)]
    taken = {at for each in settings for at in range(each.start, each.end)}
    figures: list[Figure] = []
    for figure in _numeric(text, taken):
        joined = _joined(text, figures[-1], figure) if figures else None
        figures[len(figures) - bool(joined) :] = joined or [figure]
    return sorted([*settings, *figures], key=lambda figure: figure.start)


def _numeric(text: str, taken: set[int]) -> Iterator[Figure]:
    position = 0
    for number in find_numbers(text):
        if number.start < position or number.start in taken:
            continue
        if figure := _time(text, number) or _quantity(text, number):
            figure = _hedged(text, figure)
            position = figure.end
            yield figure


def _before(pattern: re.Pattern[str], text: str, position: int) -> re.Match[str] | None:
    return pattern.search(text, max(0, position - 10), position)


def _time(text: str, hour: Number) -> Figure | None:
    rest = _MINUTES.match(text, hour.end)
    if (
        not rest
        or _is_a_count_after_a_name(text, hour, rest)
        or hour.value not in range(30)
        or text[hour.start - 1 : hour.start] == "+"
    ):
        return None
    part = _before(_PART_OF_DAY, text, hour.start)
    if text[hour.start : rest.end()] == "一時" and not part:
        return None
    minutes = 30 if rest["half"] else read_number(rest["digits"] or rest["words"] or rest["short"] or "0") or 0
    if part:
        is_late = (part["pm"] and hour.value < (6 if "昼" in part[0] else 12)) or (part["night"] and hour.value > 8)
    else:
        is_late = hour.value < 12 and _PM_AFTER.match(text, rest.end())
    value = ((hour.value + 12 * bool(is_late)) * 60 + minutes) % (24 * 60)
    may_be_pm = not part and not rest["digits"] and 0 < hour.value < 8
    return Figure(part.start() if part else hour.start, rest.end(), "time", value, may_be_pm=may_be_pm)


def _is_a_count_after_a_name(text: str, hour: Number, rest: re.Match[str]) -> bool:
    """`北斗の拳2:20台`; but `9:30台` is a time."""
    unit = _UNIT.match(text, rest.end()) if rest["digits"] and text[rest.end() : rest.end() + 1] != " " else None
    return bool(unit) and hour.value < 7


def _quantity(text: str, number: Number) -> Figure | None:
    start, end, value = number.start, number.end, number.value
    written = text[start:end]
    sign = _before(_SIGN, text, start) if text[start - 1 : start] in "+-−▲△ス約" else None
    signed = (1 if sign["plus"] else -1) if sign else 0
    if unit := _UNIT.match(text, end):
        if written in ("一", "二") and not unit["machines"]:  # 一番, 一人ひとり
            return None
        is_tenths = unit[0].endswith("割")
        hedge: Hedge = "about" if "余" in unit[0] else "exact"
        return Figure(start, unit.end(), _unit_of(unit), value * 10 if is_tenths else value, hedge, sign=signed)
    if not written[0].isascii() and value < 100:
        return None
    unit = _before(_UNIT_BEFORE, text, start)
    return Figure(start, end, _unit_of(unit) if unit else "bare", value, sign=signed)


def _unit_of(match: re.Match[str]) -> Unit:
    return match.lastgroup  # type: ignore[return-value]


def _hedged(text: str, figure: Figure) -> Figure:
    before, after = _before(_HEDGE_BEFORE, text, figure.start), _HEDGE_AFTER.match(text, figure.end)
    if after and after[0] in ("前", "以前", "以降", "過ぎ", "すぎ") and figure.unit not in ("time", "ticket"):
        after = None
    if not (hedge := after or before):
        return figure
    start, end = before.start() if before else figure.start, after.end() if after else figure.end
    return figure._replace(start=start, end=end, hedge=hedge.lastgroup)  # type: ignore[arg-type]


def _joined(text: str, first: Figure, second: Figure) -> list[Figure] | None:
    """`300〜350人` is one range, and `263/1480` is a ticket and a count."""
    if second.start - first.end > 4 or first.upper is not None or first.is_slashed:
        return None
    gap = text[first.end : second.start]
    is_ticket = first.unit in ("bare", "ticket") and second.unit in ("bare", "people") and first.value <= second.value
    if gap.strip() == "/" and is_ticket:
        return [first._replace(unit="ticket", is_slashed=True), second._replace(unit="people", is_slashed=True)]
    if gap == "中" and first.unit == "bare" and second.unit == "ticket":
        return [first._replace(unit="people"), second]
    if not _RANGE.fullmatch(gap) or not (first.unit == "bare" or (first.unit == second.unit and gap != "から")):
        return None
    lower = first.value
    if first.unit == "bare" and second.unit == "time":
        lower = lower * 60 + (720 if lower < 12 <= second.value / 60 - lower else 0)
    elif first.unit == "bare" and lower < 10 and (second.value >= 100 or text[second.end - 1] == "割"):  # 3〜400人
        lower *= 10 ** (len(str(int(second.value))) - 1)
    if lower >= second.value and second.unit != "time":
        return None
    hedge: Hedge = "about" if "about" in (first.hedge, second.hedge) else "exact"
    return [Figure(first.start, second.end, second.unit, lower, hedge, second.value)]


def _setting(match: re.Match[str]) -> Figure:
    digits = re.sub("[^1-6~]", "", (match["level"] or match["sure"] or "").translate(_DIGITS))
    if match["up"] or "~" in digits:
        digits = "123456"[int(digits[0]) - 1 : 6 if match["up"] else int(digits[-1])]
    level = {"最高": "6"}.get(match["word"], match["word"]) or "全" * bool(match["all"]) + digits
    return Figure(*match.span(), "setting", 0, level=level)
