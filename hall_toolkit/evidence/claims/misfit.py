"""Why a fact is not about what a claim is about. The values are compared elsewhere."""

import re
from itertools import islice

from hall_toolkit.core.halls import HallList
from hall_toolkit.evidence.claims.source import Fact
from hall_toolkit.evidence.reading.days import Days
from hall_toolkit.evidence.reading.document import Statement
from hall_toolkit.evidence.reading.meaning import Halls, Meaning

_NEIGHBOURS = 40
_STATISTIC = re.compile(
    "(?P<中央値>中央値|メジアン)|(?P<平均>平均)|(?P<最多>最[多大高]|ピーク|(?:最も|一番)多)"
    "|(?P<最少>最[少小低]|(?:最も|一番)少)"
)
_CHANGE = re.compile(r"(?:も|ほど|の)?(?:増(?!台)|減|多[いくか]|少な|差|[上下]回)")
# What makes a post's number something other than the count, and the words that show that an answer knows it.
_NOT_THE_COUNT = (
    (
        "予想",
        re.compile(r"予[想測][^、]{0,4}◎|◎[^、。]{0,8}(?:[きりえ来]そう|予[想測]|見込|(?:だろう|かも)(?!が))"),
        re.compile("予[想測]|見[込通方立]|推測|かも|だろう|そう|期待|ではないか|読み|と[見み][てる]|事前|前日|前夜"),
    ),
    (
        "上限",
        re.compile(r"(?:上限|定員|先着)[^、]{0,4}◎|◎(?:まで(?![増減伸])|が上限|限定)"),
        re.compile("上限|定員|先着|まで|最大|限|枠|打ち?切"),
    ),
    (
        "抽選前の並び",
        re.compile(
            r"(?:抽選(?:開始)?前|締め?切り?前)[^、]{0,10}◎"
            r"|^(?!.*抽選[はが0-9◎])(?=.*(?:並|列|待)).*(?:時点|現在|すでに|既に|今のところ|もう).*◎"
        ),
        re.compile("時点|現在|段階|すでに|既に|前(?!日)|途中|並|列|待|[0-9]時|[0-9]:"),
    ),
)
_WHEN_IT_IS = re.compile("と|から|で|に?(?:開始|始ま|抽選[がを。]|開店|締)")
_OF_A_POST = re.compile("投稿|ポスト|報告|時点|現在|[@「]|[0-9][人名台枚番]")
_NEVER_IMPLIED = {"一般入場": "一般", "再整列": "再整列"}
_KNOWS_OF_DOUBT = re.compile(
    "訂正|誤|間違|当初|最初|否定|噂|うわさ|質問|尋ね|疑問|問い|では?な|かどうか|予想|見方|推測|かも|仮定"
)


def misfit(claim: Statement, around: str, fact: Fact, halls: HallList) -> str | None:
    """Completes `…にある386人は、`. `around` is the claim's sentence."""
    if fact.is_posting_time:
        return _as_posting_time(claim, around, fact, halls)
    if claim.figure.sign * fact.figure.sign < 0:
        return "プラスとマイナスが逆です。"
    return (
        other_hall(claim.meaning, fact.halls, halls)
        or other_day(claim.meaning, fact)
        or _other_statistic(claim, around, fact)
        or _other_subject(claim, around, fact)
        or _not_asserted(claim, around, fact)
    )


def other_hall(meant: Meaning, given: Halls | None, halls: HallList) -> str | None:
    if not meant.halls or not given or meant.halls & given:
        return None
    return f"{_hall_names(meant.halls, halls)}ではなく、{_hall_names(given, halls)}についてのものです。"


def other_day(meant: Meaning, fact: Fact) -> str | None:
    if not meant.days or not fact.days or not meant.days.isdisjoint(fact.days):
        return None
    posted = fact.source.posted.date() if fact.source.posted else None
    if (
        posted in meant.days
        and posted
        and (meant.is_posting_day or (not meant.is_event_day and posted < min(fact.days)))
    ):
        return None
    return f"{_day_names(meant.days, 'その日')}ではなく、{_day_names(fact.days, '別の日')}についてのものです。"


def statistic_of(claim: Statement) -> str:
    found = [*_STATISTIC.finditer(claim.subject.lead)] or [*_STATISTIC.finditer(claim.subject.trail)]
    return (found[-1].lastgroup or "") if found else ""


def is_change(statement: Statement) -> bool:
    """548人増, 前日比548人."""
    is_labelled = re.search(r"(?:比|差|増減)[はがでも: ]{0,2}[-+]?\Z", statement.subject.lead[-8:])
    return bool(is_labelled or (statement.figure.hedge in ("exact", "about") and _CHANGE.match(statement.stance.after)))


def _as_posting_time(claim: Statement, around: str, fact: Fact, halls: HallList) -> str | None:
    if claim.sentence.urls:
        is_dated = claim.meaning.names_day and not claim.meaning.is_event_day
        spoken_of = (each.days for each in islice(fact.source.facts.values(), _NEIGHBOURS))
        is_spoken_of = any(each and claim.meaning.days and each & claim.meaning.days for each in spoken_of)
        return other_day(claim.meaning, fact) if is_dated and not is_spoken_of else None
    if claim.subject.topics and (_WHEN_IT_IS.match(claim.stance.after) or not _OF_A_POST.search(around)):
        return "投稿された時刻です。"
    return other_hall(claim.meaning, fact.source.all_halls, halls) or other_day(claim.meaning, fact)


def _other_statistic(claim: Statement, around: str, fact: Fact) -> str | None:
    claimed = statistic_of(claim)
    if fact.statistic:
        named = [claimed] if claimed else [each.lastgroup for each in _STATISTIC.finditer(around)]
        return None if fact.statistic in named else f"期間の{fact.statistic}です。"
    if claim.figure.unit != "people":
        return None
    words = fact.source.document.text if fact.source.document and fact.statement else ""
    if claimed in ("中央値", "平均") and claimed not in words and fact.source.kind != "own":
        return f"{claimed}ではなく、1日の人数です。"
    if is_change(claim) and not (fact.statement and (is_change(fact.statement) or fact.figure.sign)):
        return None if fact.source.kind == "own" else "増減ではなく、人数そのものです。"
    return None


def _other_subject(claim: Statement, around: str, fact: Fact) -> str | None:
    meant, given = claim.subject, fact.subject
    if meant.topics and given.topics and meant.topics.isdisjoint(given.topics):
        return f"{'・'.join(sorted(meant.topics))}ではなく、{'・'.join(sorted(given.topics))}についてのものです。"
    if not given.topics and len(meant.topics) == 1 and fact.source.kind != "own":
        topic = min(meant.topics)
        if _NEVER_IMPLIED.get(topic, "") not in fact.source.words:
            return f"{topic}の人数とは書かれていません。"
    machines = given.machines or (frozenset() if given.unlisted_machine or given.is_total else fact.source.machines)
    if meant.machines and machines and meant.machines.isdisjoint(machines) and fact.figure.unit != "people":
        return "別の機種についてのものです。"
    words = fact.source.words
    if (
        meant.unlisted_machine
        and meant.unlisted_machine[:3] not in words
        and (given.machines or given.unlisted_machine)
    ):
        return "別の機種についてのものです。"
    if meant.machines and given.unlisted_machine and not machines and given.unlisted_machine[:3] not in around:
        return "別の機種についてのものです。"
    return "同じ投稿の別の項目についてのものです。" if _has_a_closer_neighbour(claim, fact) else None


def _has_a_closer_neighbour(claim: Statement, fact: Fact) -> bool:
    """Whether the claim's words are those of another figure in the same post."""
    meant, given = claim.subject, fact.subject
    if not meant.words or (claim.figure.unit == "people" and meant.topics & given.topics):
        return False
    shared = meant.words & given.words
    for other in islice(fact.source.facts.values(), _NEIGHBOURS):
        is_rival = other.figure.unit == fact.figure.unit and other.figure.values != fact.figure.values
        if is_rival and (other.halls, other.days) == (fact.halls, fact.days):
            is_other_machine = meant.machines & given.machines and not meant.machines & other.subject.machines
            is_unlike = given.words - meant.words or (meant.topics and meant.topics == other.subject.topics)
            if is_unlike and not is_other_machine and meant.words & other.subject.words > shared:
                return not (other.statement and other.statement.stance.is_denied)
    return False


def _not_asserted(claim: Statement, around: str, fact: Fact) -> str | None:
    if not fact.statement:
        return None
    stance = fact.statement.stance
    if (stance.is_denied or stance.is_asked) and not _KNOWS_OF_DOUBT.search(around):
        is_a_guess = not stance.is_denied and (claim.figure.unit == "setting" or "かな" in stance.after[:6])
        return None if is_a_guess else "否定や質問、仮定の中に出てくるものです。"
    if claim.figure.unit == "people" and claim.subject.topics:
        for name, _, in_the_answer in _NOT_THE_COUNT:
            if name in other_than_the_count(fact) and not in_the_answer.search(around):
                return f"{name}の人数です。"
    return None


def other_than_the_count(fact: Fact) -> set[str]:
    """What a number of people is instead: a cap, a forecast, or the line before the draw."""
    if not fact.statement or fact.figure.unit != "people":
        return set()
    phrase = f"{fact.statement.stance.before[-30:]}◎{fact.statement.stance.after[:20]}"
    return {name for name, in_the_post, _ in _NOT_THE_COUNT if in_the_post.search(phrase)}


def _hall_names(slugs: Halls, halls: HallList) -> str:
    return "・".join(hall.name for hall in halls if hall.slug in slugs) or "対象外の店舗"


def _day_names(days: Days, otherwise: str) -> str:
    return "・".join(f"{day.month}月{day.day}日" for day in sorted(days)) if len(days) < 3 else otherwise
