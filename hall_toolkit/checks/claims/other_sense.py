"""Whether a fact is not the plain figure: a statistic, a change, a forecast, a cap, or one that its post denies."""

import re

from hall_toolkit.checks.claims.not_the_count import unacknowledged
from hall_toolkit.checks.claims.source import Fact
from hall_toolkit.checks.reading.document import Statement

_STATISTIC = re.compile(
    "(?P<中央値>中央値|メジアン)|(?P<平均>平均)|(?P<最多>最[多大高]|ピーク|(?:最も|一番)多)"
    "|(?P<最少>最[少小低]|(?:最も|一番)少)"
)
_CHANGE = re.compile(r"(?:も|ほど|の)?(?:増(?!台)|減|多[いくか]|少な|差(?!は)|開き|[上下]回)")
_CHANGE_BEFORE = re.compile(r"(?:比|差|増減)[はがでも: ]{0,2}[-+]?\Z")
_KNOWS_OF_DOUBT = re.compile(
    "訂正|誤|間違|当初|最初|否定|噂|うわさ|質問|尋ね|疑問|問い|では?な|かどうか|予想|見方|推測|かも|仮定"
)


def other_sense(claim: Statement, around: str, fact: Fact) -> str | None:
    return _other_statistic(claim, around, fact) or _not_asserted(claim, around, fact)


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
    instead = unacknowledged(fact, around) if claim.figure.unit == "people" and claim.subject.topics else None
    return f"{instead}の人数です。" if instead else None
