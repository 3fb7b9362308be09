"""Finds quantities, times of day and machine settings, each with its sign and its hedge or bound."""

import re
from typing import Literal, NamedTuple, cast

from hall_toolkit.japanese.machines import known_machines
from hall_toolkit.japanese.numbers import Number, ends_a_name, find_numbers, read_number
from hall_toolkit.japanese.plain import BLANK, URL, Span

Unit = Literal[
    "people", "machines", "models", "places", "coins", "balls", "yen", "games", "times", "anniversary", "percent",
    "ticket", "time", "setting", "bare",
]  # fmt: skip
Hedge = Literal["exact", "about", "at_least", "over", "at_most", "under", "band"]

MAY_HOLD_A_FIGURE = re.compile("[0-9①-⑥〇一二三四五六七八九十百千]|設定|全台?系|正午")
HALF_A_DAY, _A_DAY = 12 * 60, 24 * 60
WINNINGS: tuple[Unit, ...] = ("coins", "balls", "yen", "bare")
ROUGHLY = "約|およそ|おおよそ|ほぼ|だいたい|大体|概ね|おおむね|ざっと|ざっくり|推定|概算|体感|目測|目視"
OR_SO = "ほど|程度?|[くぐ]らい|位|前後|近[くい]|弱|強|規模|余り?|あまり|ちょっと|ちょい|級|クラス|付近|そこそこ"

_OPEN, _SHUT = r'[【「『(〔《〈<≪{"“\[]{0,2}', rf'(?:[】」』)〕》〉>≫}}"”]|\]{URL}?){{0,2}}'  # these hide no number
_UNIT = re.compile(
    rf" ?{_SHUT} ?余?(?:[(【\[](?=[人名台枚円][)】\]]))?"
    r"(?:(?P<people>人(?![気目生]|数(?![十え]))|名(?![義物称]|前(?!後))様?)|(?P<machines>台(?![目風数]))"
    r"|(?P<models>機種(?![目名]))|(?P<places>[箇個ヶケかカヵ]所)|(?P<coins>枚(?![目役]))"
    r"|(?P<balls>玉|発(?![表生売見言目]))|(?P<yen>円(?!周))|(?P<games>g(?![a-z])|ゲーム|回転)"
    r"|(?P<times>回(?![収答復避目]))|(?P<anniversary>周年)|(?P<percent>%|パーセント|割(?![り合れ引]))"
    r"|(?P<ticket>番(?![長組号勝手線街館人多少大]|目に[多少高大]|の人気)目?))"
)
_UNIT_BEFORE = re.compile(r"(?:(?P<yen>¥)|(?P<ticket>番号[はが:]? ?|整理券 ?no\.?)|(?P<machines>[×x] ?))\Z")
_MINUTES = re.compile(
    r" ?: ?(?P<digits>[0-5] ?[0-9])(?::[0-5][0-9])?(?![0-9])"
    rf"|{_SHUT} ?時(?![間点期代的給])(?: ?(?P<half>半)"
    r"| ?(?P<words>[0-9](?: ?[0-9])?|[〇一二三四五十][一二三四五六七八九十]{0,2}) ?分"
    r"|(?P<short>[0-5][0-9])(?![0-9,人名台枚円番%]))?"
)
_PART_OF_DAY = re.compile(
    r"(?:(?P<am>午前|早朝|朝|am)|(?P<pm>午後|夕方|昼|pm)|(?P<night>深夜|夜中|夜|晩|ゆうべ))"
    r"(?:の|(?<=[今昨][夜晩])(?:(?![明翌朝])[一-龥ァ-ヺーのはがも、 ]){1,12})? ?"
    r"(?P<first>[0-9]{1,2}[~-])?\Z"
)
_PM_AFTER = re.compile(r" ?p\.?m(?![a-z])")
_HEDGE_BEFORE = re.compile(
    rf"(?:(?P<about>{ROUGHLY})(?:(?<=概算)で)?|(?P<at_least>少なくとも|最低でも))[ 、]?{_OPEN}(?:[-+−▲]|プラス"
    rf"|マイナス)?\Z"
)
_MUCH = "(?:[^、。0-9]{1,3}[くにと]|やや|少し|初めて|はるかに?)?"
_HEDGE_AFTER = re.compile(
    rf"{_SHUT}(?:(?P<about>{OR_SO}|[ごこ]ろ|頃|足らず|(?=に(?:迫|近|届きそう)))|(?P<at_least>以上|以降|(?=の大台))"
    rf"|(?P<over>超え?|越え| ?(?:オーバー|over)|過ぎ|すぎ|(?=[をは]{_MUCH}(?:[超越]|こえ|上回|上まわ|突破|過ぎ|回っ)))"
    r"|(?P<at_most>以下|以内|以前|(?=までに))"
    rf"|(?P<under>未満|前(?![日回夜年週半])|(?=を{_MUCH}(?:下回|下まわ|切[っるり]|割[っるり])))"
    r"|(?P<band>台(?!数)))"
)
_SIGN = re.compile(
    r"(?:(?P<plus>[+➕] ?|プラス[ の]?|(?<!抽選)勝ち(?:額[はが]?|[はが: ])?)"
    r"|(?P<minus>(?<![0-9a-fh-z])[-−‐–]|(?<![0-9])―|(?:(?<=差枚)|(?<=差枚.)|(?<=平均.)|(?<=収支.))[-−] |[▲△▼➖] ?"
    r"|マイナス[ の]?|(?<!抽選)負け(?:額[はが]?|[はが: ])?"
    rf"|(?:(?<![ァ-ヺぁ-ん0-9])|(?<=[はがで])|(?<=トータル))ー)){_OPEN}約?\Z"
)
_SIGN_AFTER = re.compile(
    rf"{_SHUT}(?:の|も|ほど|を|分の?|\((?=..+\)))?(?:大幅な?|大)?"
    r"(?:(?P<plus>プラス(?! ?約?[0-9]|α|マイ)|勝(?:ち(?!取)|っ|利)|黒字|浮[いき]|儲)"
    r"|(?P<minus>マイナス(?! ?約?[0-9])|負け(?!ず|な)|赤字|損|敗|溶[かけ]|凹|へこ|飲まれ|やられ|失[っい]))"
)
_RANGE = re.compile(r" ?[~\-–ー] ?約?|から")
_LEVEL = r"[1-6①-⑥一二三四五六](?:(?:[・,/~]|or|か|や)?[1-6](?![0-9]*+[人名台枚円g%番時:])){0,5}"
_SETTING = re.compile(
    r"(?=[全オ設最高低中偶奇4-6])(?:"
    r"(?:(?P<all>全台?(?:が|で)?設定|(?:全台|全|オール)(?=[4-6④-⑥]++"  # 全5フロア counts floors
    r"(?:(?![一-龥ァ-ヺa-z])|[確濃示挙疑祭狙説投予候発報情演]|以上|or)))"
    rf"|設定(?:は|が|: ?)?) ?{_OPEN}(?P<level>{_LEVEL})(?P<up>以上)?"
    r"(?![0-9.,]*[0-9人名台枚円g%番時:件店日回種機週列つ色話部段度割切応般定]|[ヶかカ][所月]|アカ|投稿|ホール)"
    r"|(?P<word>最高|高|低|中間|偶数|奇数)設定|(?P<whole>全台?系(?![列統]))|(?<![0-9])(?P<sure>4?5?6)確(?![認率保]))"
)
_DIGITS = str.maketrans("①②③④⑤⑥一二三四五六", "123456123456")

_RESULT = "勝[率ち]|設定|全台?系|プラス|マイナス|差枚|平均|[0-9][枚%g]"
_SHARE_AFTER = re.compile(r"\)?(?:機種|台|系|配分|[がで]? ?(?:プラス|マイナス|勝ち|高?設定|万枚))")
_SHARE_BEFORE = re.compile(rf"(?:{_RESULT}|(?<![新増])台)(?:台数?|率)?[1-6]?[はが: (]*\Z")
_TITLED = re.compile(r"(?:スマスロ|スマパチ|(?<![a-z])[le])[一-龥ァ-ヺ]\w*[ (]\Z")
_A_ROW = re.compile(r"[一-龥ァ-ヺーa-z0-9][ :(]+\Z")
_OF_A_DAY = re.compile("結果|取材|来店|日|まとめ|周年|イベ|オープン")
_SLASHED_ROW = re.compile(r"(?<=\w)[ :(]+([0-9]{1,2})/([0-9]{1,2})\)?(?=[ 、\n]|\Z)")
_LIKE_A_DATE = re.compile("(?:1[0-2]|[1-9])/[12]?[0-9]")
_DATE_AFTER = re.compile(
    r"\)? ?(?:から|より|まで|以[降来]|[~にはのも]|導入|入替|新台|増台|撤去|予定|開催|稼働開始|時点|付)"
)


class Figure(NamedTuple):
    start: int
    end: int
    unit: Unit
    value: float  # a time is in minutes after midnight
    hedge: Hedge = "exact"
    upper: float | None = None  # the other end of a range
    sign: int = 0  # where one is written
    level: str = ""  # a setting: 6, 456, 全6, 高, 全台系
    digits: Span = (0, 0)  # the number with its sign, or the time, and nothing else
    is_slashed: bool = False  # one side of 263/1480
    share: Literal["", "part", "whole"] = ""  # of 3/6 or 6台中3台
    half: Literal["", "said", "open"] = ""  # of the day: 夜10時 says which, and 3時 leaves it open

    @property
    def values(self) -> tuple[float, ...]:
        return (self.value,) if self.upper is None else (self.value, self.upper)


def find_figures(text: str, whole: str) -> list[Figure]:
    """`text` is `whole` with its dates and names blanked. A number with no unit is `bare`."""
    settings = [_setting(match) for match in _SETTING.finditer(text)]
    taken = {at for each in settings for at in range(each.start, each.end)}
    figures: list[Figure] = []
    for number in find_numbers(text):
        is_taken = number.start in taken or (figures and number.start < figures[-1].end)
        if is_taken or not (figure := _time(text, whole, number) or _quantity(text, number)):
            continue
        figure = _signed(text, _hedged(text, figure))
        if figures and (joined := _joined(text, figures[-1], figure)):
            figures[-1:] = joined
        else:
            figures.append(figure)
    noons = (Figure(*at.span(), "time", HALF_A_DAY, digits=at.span(), half="said") for at in re.finditer("正午", text))
    return sorted([*settings, *figures, *(_hedged(text, each) for each in noons)], key=lambda figure: figure.start)


def is_a_share(text: str, start: int, end: int, *, could_be_a_date: bool) -> bool:
    """Whether `3/6` stands beside machines, settings or results. At the head of a line it is more likely a date."""
    before, after = text[max(0, start - 24) : start].rpartition("\n")[2], text[end : end + 16]
    after = after if before.endswith("(") and after.startswith(")\n") else after.partition("\n")[0]
    has_a_lead = bool(re.search(r"\w", before))
    if (share := _SHARE_AFTER.match(after)) and (has_a_lead or " " not in share[0]):
        return True
    is_opening = start < 40 and not re.search(r"\w", text[:start])
    if is_opening or _DATE_AFTER.match(after) or (could_be_a_date and not has_a_lead):
        return False
    name = re.split(rf"[、。{BLANK}]|[はが: (](?=.*\w)", before)[-1]
    is_a_machine = known_machines(name) or _TITLED.search(name)
    if is_a_machine or _SHARE_BEFORE.search(before):
        return True
    if "抽選" in name + after[:4].partition("\n")[0]:
        return False
    is_a_row = bool(_A_ROW.search(name)) and not _OF_A_DAY.search(name)
    if could_be_a_date:
        is_among_results = re.search(f"結果|{_RESULT}", text[max(0, start - 24) : end + 16])
        return is_a_row and bool(is_among_results or _is_in_a_column_of_shares(text, start, end))
    return bool(re.search(_RESULT, f"{name} {after}") or (is_a_row and _LIKE_A_DATE.fullmatch(text, start, end)))


def _is_in_a_column_of_shares(text: str, start: int, end: int) -> bool:
    """Dates in one list are a month apart at most."""
    month = int(text[start:end].partition("/")[0])
    rows = [(int(part), int(whole)) for part, whole in _SLASHED_ROW.findall(text, max(0, start - 60), end + 60)]
    return any(whole > 31 or not 0 < part <= 12 or 1 < abs(part - month) < 11 for part, whole in rows)


def _before(pattern: re.Pattern[str], text: str, position: int) -> re.Match[str] | None:
    return pattern.search(text, max(0, position - 10), position)


def _time(text: str, whole: str, hour: Number) -> Figure | None:
    rest = _MINUTES.match(text, hour.end)
    if not rest or hour.value not in range(30) or text[hour.start - 1 : hour.start] == "+":
        return None
    is_counted = rest["digits"] and not text.startswith(" ", rest.end()) and _UNIT.match(text, rest.end())
    if is_counted and (hour.value < 7 or " " in rest[0]):  # 北斗の拳2:20台; but 9:30台 is a time
        return None
    part = _PART_OF_DAY.search(whole, max(0, hour.start - 16), hour.start)
    if text[hour.start : rest.end()] == "一時" and not part:
        return None
    written = (rest["digits"] or rest["words"] or rest["short"] or "0").replace(" ", "")
    minutes = hour.value * 60 + (30 if rest["half"] else read_number(written) or 0)
    if part and part["night"]:
        is_late = 5 < hour.value <= 12
    elif part:
        is_late = bool(part["pm"]) and hour.value < (6 if "昼" in part[0] else 12)
    else:
        is_late = hour.value < 12 and bool(_PM_AFTER.match(text, rest.end()))
    is_closing = hour.value < 12 and "閉店" in text[max(0, hour.start - 3) : rest.end() + 3]
    is_open = is_closing or (not rest["digits"] and 0 < hour.value < 8)
    start = part.start() if part and not part["first"] and text[part.start()] != BLANK else hour.start
    value, digits = (minutes + (HALF_A_DAY if is_late else 0)) % _A_DAY, (hour.start, rest.end())
    return Figure(start, rest.end(), "time", value, digits=digits, half="said" if part else "open" if is_open else "")


def _quantity(text: str, number: Number) -> Figure | None:
    start, end, value = number.start, number.end, number.value
    written, digits = text[start:end], (start, end)
    if unit := _UNIT.match(text, end):
        if (written in ("一", "二") and not unit["machines"]) or text[start - 1 : start] == "第":  # 一番, 一人ひとり
            return None
        value *= 10 if unit[0].endswith("割") else 1
        hedge: Hedge = "about" if "余" in unit[0] else "exact"
        return Figure(start, unit.end(), cast(Unit, unit.lastgroup), value, hedge, digits=digits)
    if not written[0].isascii() and value < 100:
        return None
    unit = _before(_UNIT_BEFORE, text, start)
    return Figure(start, end, cast(Unit, unit.lastgroup) if unit else "bare", value, digits=digits)


def _hedged(text: str, figure: Figure) -> Figure:
    before, after = _before(_HEDGE_BEFORE, text, figure.start), _HEDGE_AFTER.match(text, figure.end)
    is_ordered = figure.unit in ("time", "ticket")
    if after and not is_ordered and after[after.lastgroup or 0] in ("前", "以前", "以降", "過ぎ", "すぎ"):
        after = None
    if not (hedge := after or before):
        return figure
    start = before.start() if before else figure.start
    end = after.end() if after and after[after.lastgroup or 0] else figure.end
    return figure._replace(start=start, end=end, hedge=cast(Hedge, hedge.lastgroup))


def _signed(text: str, figure: Figure) -> Figure:
    """Any quantity may be a change (`+420人`), but only winnings are won and lost."""
    start, end = figure.digits
    is_won = figure.unit in WINNINGS
    before = _before(_SIGN, text, start - (text[start - 1 : start] == "¥")) if figure.unit != "time" else None
    if before and (is_won or not re.match("[ー勝負▼]", before[0])):
        return figure._replace(sign=1 if before["plus"] else -1, digits=(before.start(), end))
    after = _SIGN_AFTER.match(text, figure.end) if is_won else None
    return figure._replace(sign=1 if after["plus"] else -1) if after else figure


def _joined(text: str, first: Figure, second: Figure) -> list[Figure] | None:
    """`263/1480` is a ticket and a count, `北斗 3/6` and `6台中3台` are shares, and `300〜350人` is one range."""
    if second.start - first.end > 4 or first.upper is not None or first.is_slashed:
        return None
    gap = text[first.end : second.start]
    if gap.strip() == "/" and first.value <= second.value and first.unit in ("bare", "ticket", "machines"):
        is_few = first.unit == second.unit == "bare" and second.value < 100
        is_of_machines = second.unit in ("machines", "models") and first.unit == "bare"
        if is_of_machines or (is_few and is_a_share(text, first.start, second.end, could_be_a_date=False)):
            unit: Unit = "models" if second.unit == "models" else "machines"
            return [first._replace(unit=unit, share="part"), second._replace(unit=unit, share="whole")]
        if second.unit in ("bare", "people") and first.unit != "machines":
            return [first._replace(unit="ticket", is_slashed=True), second._replace(unit="people", is_slashed=True)]
    if gap.rstrip("、 ") in ("中", "のうち") and first.unit == second.unit == "machines":
        return [first._replace(share="whole"), second._replace(share="part")]
    if gap == "中" and first.unit == "bare" and second.unit == "ticket":
        return [first._replace(unit="people"), second]
    if not _RANGE.fullmatch(gap):
        return None
    if first.unit == second.unit == "time" and first.half == "said" and second.half != "said":  # 午後2時〜5時
        is_late = second.value < first.value < second.value + HALF_A_DAY and second.value <= HALF_A_DAY
        second = second._replace(value=(second.value + (HALF_A_DAY if is_late else 0)) % _A_DAY, half="said")
    is_in_a_name = first.unit == "bare" and first.value < 10 and ends_a_name(text, first.start)
    if is_in_a_name and gap == "-" and second.unit in WINNINGS:  # 番長4-1000枚
        return [first, second._replace(sign=-1, digits=(first.end, second.digits[1]))]
    if first.unit == "bare" or (first.unit == second.unit and gap != "から" and not (first.sign and second.sign)):
        return _range(text, first, second)
    return [first, second]


def _range(text: str, first: Figure, second: Figure) -> list[Figure] | None:
    lower = first.value
    if first.unit == "bare" and second.unit == "time":
        lower = lower * 60 + (HALF_A_DAY if lower < 12 <= second.value / 60 - lower else 0)
    elif first.unit == "bare" and lower < 10 and (second.value >= 100 or text[second.end - 1] == "割"):  # 3〜400人
        lower *= 10 ** (len(str(int(second.value))) - 1)
    if lower >= second.value and second.unit != "time":
        return None
    hedge: Hedge = "about" if "about" in (first.hedge, second.hedge) else "exact"
    sign = first.sign or (second.sign if second.digits[0] > first.end else 0)  # the dash itself is no minus
    digits = (first.digits[0], second.digits[1])
    return [Figure(first.start, second.end, second.unit, lower, hedge, second.value, sign, digits=digits)]


def _setting(match: re.Match[str]) -> Figure:
    digits = re.sub("[^1-6~]", "", (match["level"] or match["sure"] or "").translate(_DIGITS))
    if match["up"] or "~" in digits:
        digits = "123456"[int(digits[0]) - 1 : 6 if match["up"] else int(digits[-1])]
    level = {"最高": "6"}.get(match["word"], match["word"]) or (f"全{digits}" if match["all"] else digits)
    return Figure(*match.span(), "setting", 0, level="全台系" if match["whole"] else level, digits=match.span())
