"""Why a fact is not about what a claim is about. The values are compared elsewhere."""

import re
from itertools import islice

from hall_toolkit.checks.claims.other_sense import other_sense
from hall_toolkit.checks.claims.other_subject import NEIGHBOURS, other_subject
from hall_toolkit.checks.claims.source import Fact
from hall_toolkit.checks.reading.days import Days
from hall_toolkit.checks.reading.document import Statement
from hall_toolkit.checks.reading.meaning import Halls, Meaning
from hall_toolkit.core.halls import HallList

_WHEN_IT_IS = re.compile("と|から|で|に?(?:開始|始ま|抽選[がを。]|開店|締)")
_OF_A_POST = re.compile("投稿|ポスト|報告|時点|現在|[@「]|[0-9][人名台枚番]")


def misfit(claim: Statement, around: str, fact: Fact, halls: HallList) -> str | None:
    """Completes `…にある386人は、`. `around` is the claim's sentence."""
    if fact.is_posting_time:
        return _as_posting_time(claim, around, fact, halls)
    if claim.figure.sign * fact.figure.sign < 0:
        return "プラスとマイナスが逆です。"
    return (
        other_hall(claim.meaning, fact.halls, halls)
        or other_day(claim.meaning, fact)
        or other_subject(claim, around, fact)
        or other_sense(claim, around, fact)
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


def _as_posting_time(claim: Statement, around: str, fact: Fact, halls: HallList) -> str | None:
    if claim.sentence.urls:
        is_dated = claim.meaning.names_day and not claim.meaning.is_event_day
        spoken_of = (each.days for each in islice(fact.source.facts.values(), NEIGHBOURS))
        is_spoken_of = any(each and claim.meaning.days and each & claim.meaning.days for each in spoken_of)
        return other_day(claim.meaning, fact) if is_dated and not is_spoken_of else None
    if claim.subject.topics and (_WHEN_IT_IS.match(claim.stance.after) or not _OF_A_POST.search(around)):
        return "投稿された時刻です。"
    return other_hall(claim.meaning, fact.source.all_halls, halls) or other_day(claim.meaning, fact)


def _hall_names(slugs: Halls, halls: HallList) -> str:
    return "・".join(hall.name for hall in halls if hall.slug in slugs) or "対象外の店舗"


def _day_names(days: Days, otherwise: str) -> str:
    return "・".join(f"{day.month}月{day.day}日" for day in sorted(days)) if len(days) < 3 else otherwise
