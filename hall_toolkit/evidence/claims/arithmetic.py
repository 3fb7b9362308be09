"""Sums, differences and percentage changes of the numbers that an answer has already had matched."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, permutations, product
from math import floor, isclose
from statistics import mean, median

from hall_toolkit.evidence.claims.finding import Outcome
from hall_toolkit.evidence.claims.other_sense import is_change, statistic_of
from hall_toolkit.evidence.claims.values import is_fair, spelled
from hall_toolkit.evidence.reading.days import Days
from hall_toolkit.evidence.reading.document import Statement
from hall_toolkit.evidence.reading.figures import Figure
from hall_toolkit.evidence.reading.meaning import Halls

_MOST_PAIRED = 8
_SUM = re.compile(
    "計|合算|[合あ]わせ|[足加][すしえ]|含め|込み|総|全体|トータル|延べ|全部で|[0-9両全](?:店舗?|機種|日間?)で|[=+]"
)
_DIFFERENCE = re.compile(
    r"差|増|減|多[いくか]|少な|[上下]回|プラス|マイナス|比|開き|伸び|上[乗積]|収支|勝ち|負け|浮き|残り|より|離"
    r"|落ち|上が|下が|変化|ほか|以外"
)
_CHANGE = re.compile("の?(?:増|減|伸び|落ち|アップ|ダウン|多|少な|[上下]回)")
_UP, _DOWN = re.compile("の?(?:増|伸び|アップ)"), re.compile("の?(?:減|落ち|ダウン)")


@dataclass(frozen=True)
class Operand:
    statement: Statement
    outcome: Outcome
    value: float
    halls: Halls | None
    days: Days | None

    @classmethod
    def of(cls, statement: Statement, outcome: Outcome) -> "Operand":
        """A bound or a rounding stands for the post's own number."""
        fact, meant = outcome.fact, statement.meaning
        if not fact:
            return cls(statement, outcome, statement.figure.value, meant.halls if meant.names_hall else None, None)
        value = min(fact.figure.values, key=lambda each: abs(each - statement.figure.value))
        return cls(statement, outcome, value, fact.halls, fact.days)

    @property
    def aspects(self) -> tuple[object, object, object]:
        subject = self.outcome.fact.subject if self.outcome.fact else self.statement.subject
        topics = self.statement.subject.topics or subject.topics
        return self.halls, self.days, (topics - {"抽選"}, subject.machines)  # a count is the draw's, unless it says


def calculated(claim: Statement, nearby: Sequence[Operand]) -> Outcome | None:
    """`nearby` is in the order of the text."""
    figure = claim.figure
    for name, parts, result in _results(claim, nearby):
        if _is_written_as(figure, result):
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
    if statistic := {"平均": mean, "中央値": median}.get(statistic_of(claim)):
        yield from (
            (statistic_of(claim), parts, statistic([each.value for each in parts])) for parts in _sets(claim, alike)
        )
        return
    beside = [each for each in alike if each.statement.sentence.whole == claim.sentence.whole]
    is_level = re.match("[にへ]|まで|と[^の]", claim.stance.after) and not (
        is_change(claim) or "差" in words
    )  # 1,480人に増えた
    if not is_change(claim):
        for parts in _sets(claim, alike if _SUM.search(words) else [] if claim.subject.topics and is_level else beside):
            yield "合計", parts, sum(each.value for each in parts)
    is_a_difference = _DIFFERENCE.search(words) or claim.figure.sign
    if is_a_difference and not is_level:
        for old, new in _pairs(claim, alike):
            yield from (("差", (old, new), abs(a - b)) for a, b in _values(old, new))
    if unit == "percent":
        may_be_a_share = not (_CHANGE.match(claim.stance.after) or claim.figure.sign)
        for old, new in _pairs(claim, [each for each in distinct if each.statement.figure.unit != "percent"]):
            for a, b in (values for values in _values(old, new) if values[0]):
                yield from [("増減率", (old, new), abs(b - a) / a * 100)] if is_a_difference else []
                yield from [("比率", (old, new), b / a * 100)] if may_be_a_share else []


def _sets(claim: Statement, operands: list[Operand]) -> Iterator[Sequence[Operand]]:
    """What could be added up: those that differ in hall, day or subject alone, and neighbours in the text."""
    operands = [each for each in operands if not each.outcome.fact or not each.outcome.fact.statistic]
    for kept in ((0, 1), (0, 2), (1, 2), (0,), (1,)):
        groups: dict[object, list[Operand]] = {}
        for each in operands:
            groups.setdefault(tuple(each.aspects[i] for i in kept), []).append(each)
        for group in groups.values():
            yield from [group] if len(group) > 1 else []
            if len(kept) > 1 and len(group) > 2 and claim.figure.hedge == "exact":
                yield from (parts for size in (2, 3) for parts in combinations(_nearest(claim, group), size))
    by_hall: dict[object, list[Operand]] = {}
    for each in _nearest(claim, operands) if claim.figure.hedge == "exact" else ():
        by_hall.setdefault(each.halls, []).append(each)
    for parts in product(*(each for halls, each in by_hall.items() if halls)):  # one for each hall
        if len(parts) > 1 and not any(_are_apart(parts[0].days, each.days) for each in parts):
            yield parts
    before = [each for each in operands if each.statement.figure.start < claim.figure.start]
    after = operands[len(before) :]
    for size in range(2, len(operands) + 1):
        yield from (run for run in (before[-size:], after[:size]) if len(run) == size)


def _pairs(claim: Statement, operands: list[Operand]) -> Iterator[tuple[Operand, Operand]]:
    """What could be compared, as (old, new). Between two days, 増 and 減 must point the right way."""
    trend = bool(_UP.match(claim.stance.after)) - bool(_DOWN.match(claim.stance.after))
    direction = claim.figure.sign or trend
    halls = claim.meaning.halls if claim.meaning.names_hall else None
    for old, new in permutations(_nearest(claim, operands), 2):
        is_other_hall, is_other_day = _are_apart(old.halls, new.halls), _are_apart(old.days, new.days)
        if old.statement.figure.unit != new.statement.figure.unit or (is_other_hall and is_other_day):
            continue
        if trend and (is_other_hall or _are_apart(halls, old.halls)):  # a hall does not rise from another's count
            continue
        if direction and is_other_day:
            if min(old.days or ()) < min(new.days or ()) and (new.value - old.value) * direction > 0:
                yield old, new
        elif is_other_hall or is_other_day or _are_of_a_kind(claim, old, new):
            yield old, new


def _are_apart(first: frozenset[object] | None, second: frozenset[object] | None) -> bool:
    return bool(first and second and first.isdisjoint(second))


def _are_of_a_kind(claim: Statement, *operands: Operand) -> bool:
    """Two figures of one hall and day are compared only close by, or as a part and its whole."""
    is_beside = any(each.statement.sentence.block is claim.sentence.block for each in operands)
    is_of_two_sentences = len({each.statement.sentence for each in operands} | {claim.sentence}) <= 2
    is_unplaced = any(not (each.halls and each.days) for each in operands)
    return is_unplaced or claim.figure.unit != "percent" or (is_beside and is_of_two_sentences)


def _values(old: Operand, new: Operand) -> set[tuple[float, float]]:
    """As the posts have them, and as the answer rounded them."""
    return {(old.value, new.value), (old.statement.figure.value, new.statement.figure.value)}


def _nearest(claim: Statement, operands: list[Operand]) -> list[Operand]:
    def distance(operand: Operand) -> tuple[bool, int]:
        is_elsewhere = bool(claim.meaning.halls and operand.halls and claim.meaning.halls.isdisjoint(operand.halls))
        is_beside = operand.statement.sentence.whole == claim.sentence.whole
        return is_elsewhere and not is_beside, abs(operand.statement.figure.start - claim.figure.start)

    return sorted(operands, key=distance)[:_MOST_PAIRED]


def _is_written_as(figure: Figure, result: float) -> bool:
    """A quotient may be rounded, or cut, at its last written digit."""
    scale = next((10**digits for digits in range(3) if isclose(figure.value * 10**digits % 1, 0, abs_tol=1e-6)), 100)
    if figure.hedge in ("exact", "about") and round(figure.value * scale) in (
        floor(result * scale),
        floor(result * scale + 0.5),
    ):
        return True
    return figure.upper is None and is_fair(figure, figure.value, Figure(0, 0, figure.unit, result), result)
