"""Whether a fact is not the plain figure: a statistic, a change, a forecast, a cap, or one that its post denies."""

import re

from hall_toolkit.evidence.claims.source import Fact
from hall_toolkit.evidence.reading.document import Statement

RETRACTED = "訂正前"

_STATISTIC = re.compile(
    "(?P<中央値>中央値|メジアン)|(?P<平均>平均)|(?P<最多>最[多大高]|ピーク|(?:最も|一番)多)"
    "|(?P<最少>最[少小低]|(?:最も|一番)少)"
)
_CHANGE = re.compile(r"(?:も|ほど|の)?(?:増(?!台)|減|多[いくか]|少な|差(?!は)|開き|[上下]回)")
_CHANGE_BEFORE = re.compile(r"(?:比|差|増減)[はがでも: ]{0,2}[-+]?\Z")
_EARLY = (
    r"(?:(?<![0-9])0?[5-8](?::[0-9]{2}|時)|(?<![0-9])9(?::00|時(?![0-9半]))|[0-9]分前|抽選(?:開始)?前|締め?切り?前)"
)
_SO_FAR = "(?:時点|現在|すでに|既に|今のところ|もう)"
# What a post's count may be instead, how the post shows it (◎ is the figure), and how an answer shows that it knows.
_NOT_THE_COUNT = (
    (
        "予想",
        re.compile(r"予[想測][^、]{0,6}◎|◎[^、。]{0,8}(?:[きりえ来]そう|予[想測]|見込|いくかな|(?:だろう|かも)(?!が))"),
        re.compile("予[想測]|見[込通方立]|推測|かも|だろう|そう|期待|ではないか|読み|と[見み][てる]|事前|前日|前夜"),
    ),
    (
        RETRACTED,
        re.compile(
            r"(?:×|誤[: ])約?◎|◎(?:→[0-9,]+[人名][のに](?:間違|誤り|訂正)"
            r"|(?!の(?:間違|誤り))[^、。!0-9]{0,12}?(?:間違(?!いな|いあ)|誤[り報]|勘違い|ガセ)"
            r"|(?:と|って)(?:書|投稿し|お伝えし|言っ|流れて)[^、。]{0,5}(?:けど|が))"
        ),
        re.compile("訂正|誤|間違|当初|最初|いったん|一度|撤回|削除|ガセ|デマ|噂"),
    ),
    (
        "普段や以前",
        re.compile(
            r"(?:昔|コロナ前|以前|普段|いつも|最近は|平日は)(?:(?!今|本日|けど|のに|より|以上|通り)[^、。0-9]){0,20}◎"
        ),
        re.compile("昔|以前|コロナ|普段|いつも|最近|平日|通常|平常|過去|かつて|傾向"),
    ),
    (
        "抽選の参加者とは別",
        re.compile(
            r"(?:フォロワー|客数|遊技客|抽選販売|上位|(?<![選店切])前に|目指せ|あと)[^、。0-9]{0,8}◎"
            r"|(?:確率|合算|初当た?り)[^、。]{0,3}1/◎|◎[^、。]{0,5}(?:[にが]当た|当選|に[^、。]{0,8}プレゼント)"
        ),
        re.compile("フォロワー|客|販売|上位|前に|目[指標]|あと|当た|当選|プレゼント"),
    ),
    (
        "上限",
        re.compile(
            r"(?:上限|定員|先着)[^、]{0,4}◎|◎(?:まで(?![増減伸膨達集な]|[い行][っき])|が上限|限定|に達し(?:た場合|次第))"
        ),
        re.compile("上限|定員|先着|まで|最大|限|枠|打ち?切"),
    ),
    (
        "抽選前の並び",
        re.compile(rf"{_EARLY}[^、抽]{{0,10}}◎|^(?!.*抽選[はが0-9◎])(?=.*[並列待]).*{_SO_FAR}.*◎"),
        re.compile(rf"{_SO_FAR}|段階|前(?!日)|途中|[並列待]|[0-9][時:]"),
    ),
)
_KNOWS_OF_DOUBT = re.compile(
    "訂正|誤|間違|当初|最初|否定|噂|うわさ|質問|尋ね|疑問|問い|では?な|かどうか|予想|見方|推測|かも|仮定"
)


def other_sense(claim: Statement, around: str, fact: Fact) -> str | None:
    return _other_statistic(claim, around, fact) or _not_asserted(claim, around, fact)


def other_than_the_count(fact: Fact) -> set[str]:
    """What a number of people is instead: a cap, a forecast, the line before the draw, and so on."""
    if not fact.statement or fact.figure.unit != "people":
        return set()
    phrase = f"{fact.statement.stance.before[-30:]}◎{fact.statement.stance.after[:20]}"
    return {name for name, in_the_post, _ in _NOT_THE_COUNT if in_the_post.search(phrase)}


def statistic_of(claim: Statement) -> str:
    found = [*_STATISTIC.finditer(claim.subject.lead)] or [*_STATISTIC.finditer(claim.subject.trail)]
    return (found[-1].lastgroup or "") if found else ""


def is_change(statement: Statement) -> bool:
    """548人増, 前日比548人."""
    is_labelled = _CHANGE_BEFORE.search(statement.subject.lead[-8:])
    return bool(is_labelled or (statement.figure.hedge in ("exact", "about") and _CHANGE.match(statement.stance.after)))


def _other_statistic(claim: Statement, around: str, fact: Fact) -> str | None:
    claimed, said = statistic_of(claim), fact.statement
    if fact.statistic:
        named = [claimed] if claimed else [each.lastgroup for each in _STATISTIC.finditer(around)]
        return None if fact.statistic in named else f"期間の{fact.statistic}です。"
    if claim.figure.unit != "people" or fact.source.kind == "own":
        return None
    if claimed in ("中央値", "平均") and not (said and claimed in fact.source.words):
        return f"{claimed}ではなく、1日の人数です。"
    if said and (given := statistic_of(said)) in ("中央値", "平均") and given not in around:
        return f"{given}です。"
    is_given_as_a_change = bool(said and (is_change(said) or fact.figure.sign))
    if is_change(claim) and not is_given_as_a_change:
        return "増減ではなく、人数そのものです。"
    if is_given_as_a_change and not (is_change(claim) or claim.figure.sign or re.search("[増減差比多少]", around)):
        return "増減の人数です。"
    is_of_one_hall = len(claim.meaning.halls or ()) == 1 and not claim.subject.is_total
    is_of_several = bool(said) and fact.subject.is_total and len(fact.halls or ()) > 1 and "店" in fact.subject.lead
    return "複数の店舗の合計です。" if is_of_one_hall and is_of_several else None


def _not_asserted(claim: Statement, around: str, fact: Fact) -> str | None:
    if not fact.statement:
        return None
    stance = fact.statement.stance
    if not stance.is_asserted and not _KNOWS_OF_DOUBT.search(around):
        is_a_guess = not stance.is_denied and (claim.figure.unit == "setting" or "かな" in stance.after[:6])
        if not is_a_guess:
            return "否定や質問、仮定の中に出てくるものです。"
    if claim.figure.unit == "people" and claim.subject.topics:
        senses = other_than_the_count(fact)
        for name, _, in_the_answer in _NOT_THE_COUNT:
            if name in senses and not in_the_answer.search(around):
                return f"{name}の人数です。"
    return None
