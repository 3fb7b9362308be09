"""Sums, differences and percentage changes of the numbers that an answer has already had matched."""

import re
from collections.abc import Iterator, Sequence
from math import floor, isclose
from statistics import mean, median

from hall_toolkit.checks.claims.finding import Outcome
from hall_toolkit.checks.claims.operands import Operand, addends, are_of_its_halls, comparisons
from hall_toolkit.checks.claims.other_sense import is_change, statistic_of
from hall_toolkit.checks.claims.values import is_fair, spelled
from hall_toolkit.checks.reading.document import Statement
from hall_toolkit.checks.reading.figures import Figure

_SUM = re.compile(
    "計|合算|[合あ]わせ|[足加][すしえ]|含め|込み|総|全体|トータル|延べ|全部で|[0-9両全](?:店舗?|機種|日間?)で|[=+]"
)
_DIFFERENCE = re.compile(
    r"差|増|減|多[いくか]|少な|[上下]回|プラス|マイナス|比|開き|伸び|上[乗積]|収支|勝ち|負け|浮き|残り|より|離"
    r"|落ち|上が|下が|変化|ほか|以外|アップ(?!ル)|ダウン|リード|上昇|下落|伸ば"
)
_LOOKS_OUTSIDE = re.compile("より|比|との|とは|と[のも]|から|[前先昨]|[上下]回|増|減|最|[首0-9]位|合?計")
_LEVEL = re.compile("[にへ]|まで|と[^の]")  # 1,480人に増えた
_CHANGE = re.compile("の?(?:増|減|伸び|落ち|アップ|ダウン|多|少な|[上下]回)")


def calculated(claim: Statement, nearby: Sequence[Operand]) -> Outcome | None:
    """`nearby` is in the order of the text."""
    figure = claim.figure
    for name, parts, result in _results(claim, nearby):
        if _is_written_as(figure, result) and are_of_its_halls(claim, parts):
            listed = "、".join(spelled(Figure(0, 0, each.statement.figure.unit, each.value)) for each in parts)
            is_heard = any(each.outcome.verdict == "secondhand" for each in parts)
            reason = f"回答の中の{listed}の{name}です。" + "元の数字に二次情報が含まれます。" * is_heard
            return Outcome("secondhand" if is_heard else "matched", parts[0].outcome.url, reason)
    return None


def is_calculation(claim: Statement) -> bool:
    return claim.subject.is_total or is_change(claim)


def _results(claim: Statement, nearby: Sequence[Operand]) -> Iterator[tuple[str, Sequence[Operand], float]]:
    unit, words = claim.figure.unit, f"{claim.stance.before[-20:]} {claim.subject.lead[-30:]}◎{claim.stance.after[:10]}"
    distinct = list({(each.statement.figure.unit, each.value, each.aspects): each for each in nearby}.values())
    alike = [each for each in distinct if each.statement.figure.unit == unit]
    if average := {"平均": mean, "中央値": median}.get(name := statistic_of(claim)):
        yield from ((name, parts, average([each.value for each in parts])) for parts in addends(claim, alike))
        return
    beside = [each for each in alike if each.statement.sentence.whole == claim.sentence.whole]
    is_unlabelled = claim.figure.hedge == "exact" and not (claim.meaning.has_own_hall or "抽選" in claim.subject.lead)
    is_level = _LEVEL.match(claim.stance.after) and not (is_change(claim) or "差" in words)
    if not is_change(claim):
        unannounced = beside if is_unlabelled or (claim.figure.hedge == "exact" and not is_level) else []
        if claim.meaning.has_own_hall:
            unannounced = [each for each in unannounced if each.halls in (None, claim.meaning.halls)]
        for parts in addends(claim, alike if _SUM.search(words) else unannounced):
            yield "合計", parts, sum(each.value for each in parts)
    is_a_difference = _DIFFERENCE.search(words) or claim.figure.sign
    if (is_a_difference or (is_unlabelled and not claim.subject.is_total)) and not is_level:
        is_self_contained = len({each.value for each in beside}) > 1 and not _LOOKS_OUTSIDE.search(words)
        for old, new in comparisons(claim, beside if is_self_contained and not claim.sentence.labels else alike):
            yield from (("差", (old, new), abs(a - b)) for a, b in _values(old, new))
    if unit == "percent":
        may_be_a_share = not (_CHANGE.match(claim.stance.after) or claim.figure.sign)
        for old, new in comparisons(claim, [each for each in distinct if each.statement.figure.unit != "percent"]):
            for a, b in (values for values in _values(old, new) if values[0]):
                yield from [("増減率", (old, new), abs(b - a) / a * 100)] if is_a_difference else []
                yield from [("比率", (old, new), b / a * 100)] if may_be_a_share else []


def _values(old: Operand, new: Operand) -> set[tuple[float, float]]:
    """As the posts have them, and as the answer rounded them."""
    return {(old.value, new.value), (old.statement.figure.value, new.statement.figure.value)}


def _is_written_as(figure: Figure, result: float) -> bool:
    """A quotient may be rounded, or cut, at its last written digit."""
    scale = next((10**digits for digits in range(3) if isclose(figure.value * 10**digits % 1, 0, abs_tol=1e-6)), 100)
    cut, rounded = floor(result * scale), floor(result * scale + 0.5)
    if figure.hedge in ("exact", "about") and round(figure.value * scale) in (cut, rounded):
        return True
    return figure.upper is None and is_fair(figure, figure.value, Figure(0, 0, figure.unit, result), result)
