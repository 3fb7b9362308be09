"""When a figure in the evidence is the one that a claim gives: the same value, of the same thing, in the same sense."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from math import inf, isclose

from hall_toolkit.checks.sources import Datum
from hall_toolkit.core.halls import HallList
from hall_toolkit.japanese.days import Days
from hall_toolkit.japanese.document import Reading
from hall_toolkit.japanese.figures import WINNINGS, Figure, Unit
from hall_toolkit.japanese.folding import comparable
from hall_toolkit.japanese.meanings import Halls, Meaning
from hall_toolkit.japanese.rules import CUT_OFF, USUAL, Sense
from hall_toolkit.japanese.subjects import Subject

_ROUNDING = 0.1
_UNIT_NAMES: dict[Unit, str] = {
    "people": "人",
    "ticket": "番",
    "machines": "台",
    "models": "機種",
    "places": "箇所",
    "coins": "枚",
    "balls": "玉",
    "times": "回",
    "anniversary": "周年",
    "yen": "円",
    "games": "G",
    "percent": "%",
}
COUNTED = tuple(_UNIT_NAMES)

_WHEN_IT_IS = re.compile("と|から|で|に?(?:開始|始ま|抽選[がを。]|開店|締)")
_OF_A_POST = re.compile("投稿|ポスト|報告|時点|現在|[@「]|[0-9][人名台枚番]")

_A_LOSS = re.compile("マイナス|負け|赤字|損|減|失|吸[いわ]|凹|沈|使[っい]|回収(?:営業|され)")
_ENDING = re.compile("末尾([0-9](?:[・、とや]?[0-9](?![0-9,]*[台枚]))?)")  # of a seat's number
_NEIGHBOURS = 40
_NEVER_IMPLIED = {"一般入場": "一般", "再整列": "再整列"}  # a post about these says so

# How an answer shows that it knows what a number is.
_IN_DOUBT = (
    "訂正|誤|間違|当初|最初|否定|噂|うわさ|質問|尋ね|疑問|問い|では?な|かどうか|予想|見方|推測|かも|仮定|たぶん|多分"
    "|目[測視]"
)
_ADMISSIONS: dict[Sense, str] = {
    "denied": f"{_IN_DOUBT}|未満|以下|[をは](?:切|割|下回)|届か|満たな",
    "asked": _IN_DOUBT,
    "forecast": (
        "予[想測定]|見[込通方立]|推[測定]|かも|だろう|そう(?!で|だ)|期待|ではないか|読み|と[見み][てる]|事前|前日"
        "|前夜|たぶん|多分|[お恐]そ?らく|噂|思"
    ),
    "cap": (
        f"上限|定員|先着|まで|最大|限|枠|{CUT_OFF}(?:り?の?(?:予定|人数|ライン)|り?[はが:とを0-9]|る|り?です)"
        "|締め?切(?!ら|り(?:で|と))"
    ),
    "early": "時点|現在|すでに|既に|ところ|もう|段階|前(?!日)|途中|[並列待]|[0-9][時:]|ただいま|暫定",
    "usual": (
        f"{USUAL}|昔|以前|コロナ|最近|平日|週末|土日|かつて|傾向|毎|累計|通算|[週月年]間|周年|当時|時[はの]|とき|頃"
        "|記録|歴代"
    ),
    "withdrawn": "訂正|修正|誤|間違|当初|最初|いったん|一度|撤回|削除|ガセ|デマ|噂",
    "other people": (
        "フォロワー|客|販売|上位|先頭|後ろ|前に|あと|当た|当選|回答|プレゼント|ギフト|進呈|一般|パチンコ|遊[技戯]"
        "|稼働|打って|申し?込|予約|事前|オンライン|応募|うち|平均|中央値|[増減差比]|多[いく]|少な|漏れ|落ち|外れ"
        "|入れな|再整列|以[下内]|未満"
    ),
}

_STATISTIC = re.compile(
    "(?P<中央値>中央値|メジアン)|(?P<平均>平均)|(?P<最多>最[多大高]|ピーク|(?:最も|一番)多)"
    "|(?P<最少>最[少小低]|(?:最も|一番)少)"
)
_CHANGE = re.compile(r"(?:も|ほど|の)?(?:増(?!台)|減|多[いくか]|少な|差(?!は)|開き|[上下]回)")
_CHANGE_BEFORE = re.compile(r"(?:比|差|増減)[はがでも: ]{0,2}[-+]?\Z")


@dataclass(frozen=True, eq=False)
class FigureClaim(Reading):
    """A figure of the answer that claims something."""

    around: str  # its sentence
    hall_list: HallList


def window(claimed: Figure, value: float) -> tuple[float, float]:
    """The lowest and highest values that the claim can be true of. `value` is the claim's, or one end of its range."""
    if claimed.unit == "time":
        slack = 15 if value % 60 else 59
        before, after = {
            "about": (min(slack, 30),) * 2,
            "over": (0, slack),
            "under": (slack, 0),
            "band": (0, 59),
            "at_least": (0, inf),
            "at_most": (inf, 0),
        }.get(claimed.hedge, (0, 0))
        return value - before, value + after
    if claimed.hedge == "about":
        return value / (1 + _ROUNDING) - 1e-9, value / (1 - _ROUNDING) + 1e-9
    if claimed.hedge == "band":  # 300人台, 1,400人台
        digits = str(int(value))
        return value, value + 10 ** (len(digits) - len(digits.rstrip("0"))) - 1
    is_a_ceiling, is_a_floor = claimed.hedge in ("at_most", "under"), claimed.hedge in ("at_least", "over")
    return -inf if is_a_ceiling else value, inf if is_a_floor else value


def is_fair(claimed: Figure, value: float, given: Figure, given_value: float) -> bool:
    if claimed.unit == "setting":
        return _implies(given.level, claimed.level)
    low, high = window(claimed, value)
    if isclose(value, given_value):
        return claimed.hedge not in ("over", "under") or given.hedge != "exact" or claimed.unit == "time"
    if not low <= given_value <= high:
        return False
    if claimed.unit != "time" and claimed.hedge == "about":  # 約368人 for 386 is a slip, not a rounding
        return value % 5 == 0 or value < 20 or abs(value - given_value) <= 1
    against = ("at_most", "under") if high == inf else ("at_least", "over") if low == -inf else ()
    return given.hedge not in against


def spelled(figure: Figure) -> str:
    """In our own characters, so that no stranger's words travel in a reason."""
    if figure.unit == "setting":
        return f"設定{figure.level}" if figure.level.isdigit() else figure.level + "設定" * (figure.level[0] != "全")
    if figure.unit == "time":
        return "〜".join(f"{int(each) // 60}:{int(each) % 60:02}" for each in figure.values)
    number = "〜".join(f"{each:,.2f}".rstrip("0").rstrip(".") for each in figure.values)
    after = {"at_least": "以上", "over": "超", "at_most": "以下", "under": "未満", "band": "台"}.get(figure.hedge, "")
    before = ("約" if figure.hedge == "about" else "") + ("-" if figure.sign < 0 else "")
    return f"{before}{number}{_UNIT_NAMES.get(figure.unit, '')}{after}"


def _implies(given: str, claimed: str) -> bool:
    """全6 says 設定6, and 設定6 says 高設定; neither holds the other way round."""
    digits = set(given.removeprefix("全"))
    return (
        claimed in (given, given.removeprefix("全"))
        or (claimed == "高" and (digits <= set("456") or given == "全台系"))
        or (claimed == "全台系" and given.startswith("全"))
        or (claimed == "低" and digits <= set("12"))
    )


def misfit(claim: FigureClaim, datum: Datum) -> str | None:
    """Completes `…にある386人は、`."""
    if datum.is_posting_time:
        return _as_posting_time(claim, datum)
    if datum.source.is_cancelled and not re.search("中止|延期|キャンセル|取りや?め|見送|なくな", claim.around):
        return "中止になった予定のものです。"
    return (
        other_sign(claim, datum.figure.sign, datum.subject)
        or other_hall(claim.meaning, datum.halls, claim.hall_list)
        or other_day(claim.meaning, datum)
        or _other_subject(claim, datum)
        or _other_statistic(claim, datum)
        or _other_sense(claim, datum)
    )


def other_sign(claim: Reading, sign: int, given: Subject) -> str | None:
    """An outlay is written with a minus or without."""
    if claim.figure.sign * sign < 0:
        return "プラスとマイナスが逆です。"
    if claim.figure.unit not in WINNINGS or "投資" in claim.subject.topics | given.topics:
        return None
    if sign < 0 and not claim.figure.sign and not _A_LOSS.search(claim.subject.lead[-16:] + claim.stance.clause[:12]):
        return "マイナスの数字です。"
    is_a_loss = sign < 0 or _A_LOSS.search(given.lead[-16:] + given.trail)
    return "マイナスとは書かれていません。" if claim.figure.sign < 0 and not is_a_loss else None


def other_hall(meant: Meaning, given: Halls | None, halls: HallList) -> str | None:
    if not meant.halls or not given or meant.halls & given:
        return None
    return f"{_hall_names(meant.halls, halls)}ではなく、{_hall_names(given, halls)}についてのものです。"


def other_day(meant: Meaning, datum: Datum) -> str | None:
    if not meant.days or not datum.days or not meant.days.isdisjoint(datum.days):
        return None
    if not meant.is_dated and datum.figure.unit != "people" and meant.days & datum.source.eve:
        return None
    posted = datum.source.posted.date() if datum.source.posted else None
    is_a_notice = posted and not meant.is_event_day and posted < min(datum.days)
    if posted in meant.days and (meant.is_posting_day or is_a_notice):
        return None
    return f"{_day_names(meant.days, 'その日')}ではなく、{_day_names(datum.days, '別の日')}についてのものです。"


def _as_posting_time(claim: FigureClaim, datum: Datum) -> str | None:
    if claim.sentence.urls:
        is_dated = claim.meaning.names_day and not claim.meaning.is_event_day
        meant = claim.meaning.days
        is_spoken_of = meant and any(each.days and each.days & meant for each in _neighbours(datum))
        return other_day(claim.meaning, datum) if is_dated and not is_spoken_of else None
    if claim.subject.topics and (_WHEN_IT_IS.match(claim.stance.after) or not _OF_A_POST.search(claim.around)):
        return "投稿された時刻です。"
    return other_hall(claim.meaning, datum.source.all_halls, claim.hall_list) or other_day(claim.meaning, datum)


def _neighbours(datum: Datum) -> Iterator[Datum]:
    return islice(datum.source.data.values(), _NEIGHBOURS)


def _hall_names(slugs: Halls, halls: HallList) -> str:
    return "・".join(hall.name for hall in halls if hall.slug in slugs) or "対象外の店舗"


def _day_names(days: Days, otherwise: str) -> str:
    return "・".join(f"{day.month}月{day.day}日" for day in sorted(days)) if len(days) < 3 else otherwise


def _other_subject(claim: FigureClaim, datum: Datum) -> str | None:
    meant, given = claim.subject.topics, datum.subject.topics
    if meant and given and meant.isdisjoint(given):
        return f"{'・'.join(sorted(meant))}ではなく、{'・'.join(sorted(given))}についてのものです。"
    may_be_unsaid = not given and len(meant) == 1 and datum.source.kind != "own"
    if may_be_unsaid and _NEVER_IMPLIED.get(min(meant), "") not in datum.source.words:
        return f"{min(meant)}の人数とは書かれていません。"
    if claim.subject.floor and datum.subject.floor not in ("", claim.subject.floor):
        return f"{claim.subject.floor}ではなく、{datum.subject.floor}についてのものです。"
    if claim.figure.share and datum.figure.share not in ("", claim.figure.share) and _is_uneven(datum):
        return "全体の台数と、そのうちの台数が逆です。"
    if (ending := _ENDING.findall(comparable(claim.subject.lead))) and _is_of_another_ending(ending[-1], datum):
        return "別の末尾についてのものです。"
    if _is_of_another_machine(claim, datum):
        return "別の機種についてのものです。"
    return "同じ投稿の別の項目についてのものです。" if _has_a_closer_neighbour(claim, datum) else None


def _is_of_another_ending(ending: str, datum: Datum) -> bool:
    given = _ENDING.findall(comparable(datum.subject.lead))[-1:] or _ENDING.findall(datum.source.words)
    return bool(given) and not any(ending[0] in each for each in given)


def _is_uneven(share: Datum) -> bool:
    """6台中6台 is either side."""
    figures = (each.figure for each in _neighbours(share))
    return not any(each.value == share.figure.value and each.share not in ("", share.figure.share) for each in figures)


def _is_of_another_machine(claim: FigureClaim, datum: Datum) -> bool:
    """A name that we do not know may be a nickname, so it differs only if the other text lacks it."""
    meant, given = claim.subject, datum.subject
    if meant.unlisted_machine:
        is_lacking = comparable(meant.unlisted_machine[:3]) not in datum.source.words
        return is_lacking and bool(given.machines or given.unlisted_machine)
    if meant.machines and given.unlisted_machine:
        return given.unlisted_machine[:3] not in claim.around and meant.machines.isdisjoint(datum.source.machines)
    machines = given.machines or (frozenset() if given.is_total else datum.source.machines)
    return bool(meant.machines and machines) and meant.machines.isdisjoint(machines)


def _has_a_closer_neighbour(claim: Reading, datum: Datum) -> bool:
    """Whether the claim's words are those of another figure in the same post."""
    meant, given = claim.subject, datum.subject
    is_the_count = "抽選" in meant.topics and datum.sense == "count"
    if is_the_count or (meant.floor and meant.floor == given.floor and datum.figure.unit in ("time", "people")):
        return False
    neighbours = [each for each in _neighbours(datum) if (each.halls, each.days) == (datum.halls, datum.days)]
    if datum.figure.unit == "bare" and claim.figure.unit == "people" and datum.source.kind != "own":
        return any(each.figure.unit == "people" and each.subject.topics == meant.topics for each in neighbours)
    if not meant.words or (claim.figure.unit == "people" and meant.topics & given.topics):
        return False
    shared = meant.words & given.words
    for other in neighbours:
        if other.figure.unit == datum.figure.unit and other.figure.values != datum.figure.values:
            is_other_machine = meant.machines & given.machines and not meant.machines & other.subject.machines
            is_unlike = given.words - meant.words or (meant.topics and meant.topics == other.subject.topics)
            if is_unlike and not is_other_machine and meant.words & other.subject.words > shared:
                return not (other.reading and other.reading.stance.is_denied) and other.sense != "withdrawn"
    return False


def _other_group(claim: FigureClaim, datum: Datum) -> str | None:
    """By the kind of day or the visit that is named last before the figure, or else anywhere in its sentence."""
    for words in (comparable(claim.stance.before), comparable(claim.around)) if datum.group else ():
        places = {key: words.rfind(comparable(key)) for key in datum.rivals if comparable(key) in words}
        if places:
            last = max(places, key=lambda key: (places[key] + len(key), len(key)))
            return None if last == datum.group else "別の種類の日についてのものです。"
    return None


def statistic_of(claim: Reading) -> str:
    found = [*_STATISTIC.finditer(claim.subject.lead)] or [*_STATISTIC.finditer(claim.subject.trail)]
    return (found[-1].lastgroup or "") if found else ""


def is_change(reading: Reading) -> bool:
    """548人増, 前日比548人."""
    is_labelled = _CHANGE_BEFORE.search(reading.subject.lead[-8:])
    return bool(is_labelled or (reading.figure.hedge in ("exact", "about") and _CHANGE.match(reading.stance.after)))


def _other_statistic(claim: FigureClaim, datum: Datum) -> str | None:
    claimed, said = statistic_of(claim), datum.reading
    if datum.statistic:
        named = [claimed] if claimed else [each.lastgroup for each in _STATISTIC.finditer(claim.around)]
        named += ["中央値"] if re.search(USUAL, claim.around) else []
        named += ["最少", "最多"] if claim.figure.upper is not None else []
        return _other_group(claim, datum) if datum.statistic in named else f"期間の{datum.statistic}です。"
    if claim.figure.unit != "people" or datum.source.kind == "own":
        return None
    if claimed in ("中央値", "平均") and not (said and claimed in datum.source.words):
        return f"{claimed}ではなく、1日の人数です。"
    if said and (given := statistic_of(said)) in ("中央値", "平均") and given not in claim.around:
        return f"{given}です。"
    is_given_as_a_change = bool(said and (is_change(said) or datum.figure.sign))
    if is_change(claim):
        if not is_given_as_a_change:
            return "増減ではなく、人数そのものです。"
    elif is_given_as_a_change and not (claim.figure.sign or re.search("[増減差比多少]", claim.around)):
        return "増減の人数です。"
    is_of_one_hall = len(claim.meaning.halls or ()) == 1 and not claim.subject.is_total
    is_of_several = bool(said) and datum.subject.is_total and len(datum.halls or ()) > 1 and "店" in datum.subject.lead
    return "複数の店舗の合計です。" if is_of_one_hall and is_of_several else None


def _other_sense(claim: FigureClaim, datum: Datum) -> str | None:
    """What the reader makes of the figure, unless the claim says so too."""
    if not datum.reading:
        return None
    count = datum.head_count if claim.figure.unit == "people" else None
    if count and count.rule and count.sense != "unknown" and _is_given_as_the_count(claim):
        is_of_others = count.sense == "other people"
        own = f"{claim.subject.lead} {claim.stance.clause}" if is_of_others else claim.around
        words = re.findall("[一-龥ァ-ヺー]{2,}", re.sub("抽選|人数", " ", count.words))
        if not (re.search(_ADMISSIONS[count.sense], own) or (is_of_others and any(each in own for each in words))):
            return count.rule.reason
    elif (rule := datum.reading.stance.rule) and not re.search(_ADMISSIONS[rule.sense], claim.around):
        is_a_guess = claim.figure.unit == "setting" or "かな" in datum.reading.stance.after[:6]
        if datum.reading.stance.is_denied or not is_a_guess:
            return rule.reason
    may_be_corrected = datum.source.later and not re.search(_ADMISSIONS["withdrawn"], claim.around)
    is_corrected = may_be_corrected and datum.source.was_corrected(datum, claim.hall_list)
    return "投稿者があとで訂正したものです。" if is_corrected else None


def _is_given_as_the_count(claim: Reading) -> bool:
    """A number of people at a hall is taken for its draw, unless the words say what else it is."""
    meant = claim.subject
    if meant.topics:
        return "抽選" in meant.topics
    return not meant.words or bool(re.search("並[びん]|集ま", meant.lead[-8:] + meant.trail))
