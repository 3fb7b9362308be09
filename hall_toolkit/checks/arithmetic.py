"""Sums, differences and percentage changes of the numbers that an answer has already had matched.

Only numbers that belong together are tried. With any others, a wrong sum would too often work out.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import combinations, permutations, product
from math import floor, isclose
from statistics import mean, median

from hall_toolkit.checks.evidence import indexed
from hall_toolkit.checks.matching import is_change, is_fair, other_sign, spelled, statistic_of
from hall_toolkit.checks.scopes import Judgement
from hall_toolkit.japanese.document import Reading
from hall_toolkit.japanese.figures import WINNINGS, Figure
from hall_toolkit.japanese.subjects import TOTAL

_MOST_PAIRED = 8
_ADDS_MORE = re.compile("加え|足[すし]|含め|[もと]合わせ|除")
_SO_MANY_HALLS = re.compile(r"(?<![0-9])([2-9])店舗?(?:の|で|を)?(?:抽選|人数|を)*(?:合?計|[合あ]わせ)[^0-9]{0,8}\Z")
_OF_THE_LISTED = re.compile(r"(?:の(?:差|合計)|を[合あ]わせ)[^0-9、]{0,4}、?\Z")
_UP, _DOWN = re.compile("の?(?:増|伸び|アップ)"), re.compile("の?(?:減|落ち|ダウン)")

_SUM = re.compile(f"{TOTAL.pattern}|計|加え|含め|込み|総|収支|差し?引|[0-9両全](?:機種|日間?)で|[=+]")
_DIFFERENCE = re.compile(
    r"差|増|減|多[いくか]|少な|[上下]回|プラス|マイナス|比|開き|伸び|上[乗積]|収支|勝ち|負け|浮き|残り|より|離"
    r"|落ち|上が|下が|変化|ほか|以外|アップ(?!ル)|ダウン|リード|上昇|下落|伸ば"
)
_A_GAP = re.compile("差(?!枚|し?引)|開き|より|比|[上下]回")
_LOOKS_OUTSIDE = re.compile("より|比|との|とは|と[のも]|から|[前先昨]|[上下]回|増|減|最|[首0-9]位|合?計")
_LEVEL = re.compile("[にへ]|まで|と[^の]")  # 1,480人に増えた
_CHANGE = re.compile(f"{_UP.pattern}|{_DOWN.pattern}|の?(?:多|少な|[上下]回)")


class Operand:
    def __init__(self, reading: Reading, outcome: Judgement) -> None:
        self.reading, self.figure, self.outcome = reading, reading.figure, outcome
        if datum := outcome.datum:  # a bound or a rounding stands for the post's own number
            value = min(datum.figure.values, key=lambda each: abs(each - reading.figure.value))
            self.halls, self.days, subject = datum.halls, datum.days, datum.subject
        else:
            value, self.days, subject = reading.figure.value, None, reading.subject
            self.halls = reading.meaning.halls if reading.meaning.names_hall else None
        is_a_loss = self.figure.sign < 0 and self.figure.unit in WINNINGS and "投資" not in reading.subject.topics
        sign = -1 if is_a_loss else 1
        self.value, self.as_written = sign * value, sign * self.figure.value
        topics = (reading.subject.topics or subject.topics) - {"抽選"}  # a count is the draw's, unless it says
        self.aspects = (self.halls, self.days, (topics, subject.machines))


def _addends(claim: Reading, operands: list[Operand]) -> Iterator[Sequence[Operand]]:
    """What could be added up: those that differ in hall, day or subject alone, and neighbours in the text."""
    operands = [each for each in operands if not each.outcome.datum or not each.outcome.datum.statistic]
    for kept in ((0, 1), (0, 2), (1, 2), (0,), (1,)):
        groups: dict[object, list[Operand]] = {}
        for each in operands:
            groups.setdefault(tuple(each.aspects[i] for i in kept), []).append(each)
        for group in groups.values():
            if len(group) > 1:
                yield group
            if len(kept) > 1 and len(group) > 2 and claim.figure.hedge == "exact":
                yield from (parts for size in (2, 3) for parts in combinations(_nearest(claim, group), size))
    near = _nearest(claim, operands) if claim.figure.hedge == "exact" else []
    by_hall = indexed(near, lambda each: [each.halls] if each.halls else [])
    for parts in product(*by_hall.values()):  # one for each hall
        if len(parts) > 1 and not any(_are_apart(parts[0].days, each.days) for each in parts):
            yield parts
    before = [each for each in operands if each.figure.start < claim.figure.start]
    after = operands[len(before) :]
    for size in range(2, len(operands) + 1):
        yield from (run for run in (before[-size:], after[:size]) if len(run) == size)


def _comparisons(claim: Reading, operands: list[Operand]) -> Iterator[tuple[Operand, Operand]]:
    """What could be compared, as (old, new). Between two days, 増 and 減 must point the right way."""
    trend = bool(_UP.match(claim.stance.after)) - bool(_DOWN.match(claim.stance.after))
    direction = claim.figure.sign or trend
    halls = claim.meaning.halls if claim.meaning.names_hall else None
    for old, new in permutations(_nearest(claim, operands), 2):
        is_other_hall, is_other_day = _are_apart(old.halls, new.halls), _are_apart(old.days, new.days)
        if old.figure.unit != new.figure.unit or (is_other_hall and is_other_day):
            continue
        if trend and (is_other_hall or _are_apart(halls, old.halls)):  # a hall does not rise from another's count
            continue
        if direction and is_other_day:
            if min(old.days or ()) < min(new.days or ()) and (new.value - old.value) * direction > 0:
                yield old, new
        elif is_other_hall or is_other_day or _are_of_a_kind(claim, old, new):
            yield old, new


def _are_of_its_halls(claim: Reading, parts: Sequence[Operand]) -> bool:
    """`3店の合計` takes three halls, and `アイランドとエスパスの差` those two."""
    if not all(each.outcome.datum and len(each.halls or ()) == 1 for each in parts):
        return True
    halls, lead = frozenset().union(*(each.halls or () for each in parts)), claim.stance.before[-30:]
    if _ADDS_MORE.search(lead):
        return True
    if counted := _SO_MANY_HALLS.search(lead):
        return len(halls) == int(counted[1])
    named = claim.meaning.halls or frozenset()
    return halls == named or not (claim.meaning.has_own_hall and len(named) > 1 and _OF_THE_LISTED.search(lead))


def _are_apart(first: frozenset[object] | None, second: frozenset[object] | None) -> bool:
    return bool(first and second and first.isdisjoint(second))


def _are_of_a_kind(claim: Reading, *operands: Operand) -> bool:
    """Two figures of one hall and day are compared only close by, or as a part and its whole."""
    is_beside = any(each.reading.sentence.block is claim.sentence.block for each in operands)
    is_of_two_sentences = len({each.reading.sentence for each in operands} | {claim.sentence}) <= 2
    is_unplaced = any(not (each.halls and each.days) for each in operands)
    return is_unplaced or claim.figure.unit != "percent" or (is_beside and is_of_two_sentences)


def _nearest(claim: Reading, operands: list[Operand]) -> list[Operand]:
    def distance(operand: Operand) -> tuple[bool, int]:
        is_elsewhere = bool(claim.meaning.halls and operand.halls and claim.meaning.halls.isdisjoint(operand.halls))
        is_beside = operand.reading.sentence.whole == claim.sentence.whole
        return is_elsewhere and not is_beside, abs(operand.figure.start - claim.figure.start)

    return sorted(operands, key=distance)[:_MOST_PAIRED]


def calculated(claim: Reading, nearby: Sequence[Operand]) -> Judgement | None:
    """`nearby` is in the order of the text."""
    figure = claim.figure
    for name, parts, result in _results(claim, nearby):
        is_signed = figure.unit in WINNINGS and name in ("合計", "平均", "中央値")
        if is_signed and other_sign(claim, -1 if result < 0 else 1, claim.subject._replace(lead="", trail="")):
            continue
        if _is_written_as(figure, abs(result)) and _are_of_its_halls(claim, parts):
            listed = "、".join(spelled(Figure(0, 0, each.figure.unit, each.value)) for each in parts)
            is_heard = any(each.outcome.verdict == "secondhand" for each in parts)
            reason = f"回答の中の{listed}の{name}です。" + "元の数字に二次情報が含まれます。" * is_heard
            return Judgement("secondhand" if is_heard else "matched", parts[0].outcome.url, reason)
    return None


def is_calculation(claim: Reading) -> bool:
    return claim.subject.is_total or is_change(claim)


def _results(claim: Reading, nearby: Sequence[Operand]) -> Iterator[tuple[str, Sequence[Operand], float]]:
    unit, words = claim.figure.unit, f"{claim.stance.before[-20:]} {claim.subject.lead[-30:]}◎{claim.stance.after[:10]}"
    distinct = list({(each.figure.unit, each.value, each.aspects): each for each in nearby}.values())
    alike = [each for each in distinct if each.figure.unit == unit]
    if average := {"平均": mean, "中央値": median}.get(name := statistic_of(claim)):
        yield from ((name, parts, average([each.value for each in parts])) for parts in _addends(claim, alike))
        return
    beside = [each for each in alike if each.reading.sentence.whole == claim.sentence.whole]
    is_unlabelled = claim.figure.hedge == "exact" and not (claim.meaning.has_own_hall or "抽選" in claim.subject.lead)
    is_level = _LEVEL.match(claim.stance.after) and not (is_change(claim) or "差" in words)
    if not is_change(claim):
        unannounced = beside if is_unlabelled or (claim.figure.hedge == "exact" and not is_level) else []
        if claim.meaning.has_own_hall:
            unannounced = [each for each in unannounced if each.halls in (None, claim.meaning.halls)]
        for parts in _addends(claim, alike if _SUM.search(words) else unannounced):
            yield "合計", parts, sum(each.value for each in parts)
    if any(each.value < 0 for each in alike) and (claim.subject.is_total or not _A_GAP.search(words)):
        return  # their difference is the sum with a minus dropped
    is_a_difference = _DIFFERENCE.search(words) or claim.figure.sign
    if (is_a_difference or (is_unlabelled and not claim.subject.is_total)) and not is_level:
        is_self_contained = len({each.value for each in beside}) > 1 and not _LOOKS_OUTSIDE.search(words)
        for old, new in _comparisons(claim, beside if is_self_contained and not claim.sentence.labels else alike):
            yield from (("差", (old, new), abs(a - b)) for a, b in _values(old, new))
    if unit == "percent":
        may_be_a_share = not (_CHANGE.match(claim.stance.after) or claim.figure.sign)
        for old, new in _comparisons(claim, [each for each in distinct if each.figure.unit != "percent"]):
            for a, b in (values for values in _values(old, new) if values[0]):
                if is_a_difference:
                    yield "増減率", (old, new), abs(b - a) / a * 100
                if may_be_a_share:
                    yield "比率", (old, new), b / a * 100


def _values(old: Operand, new: Operand) -> set[tuple[float, float]]:
    """As the posts have them, and as the answer rounded them."""
    return {(old.value, new.value), (old.as_written, new.as_written)}


def _is_written_as(figure: Figure, result: float) -> bool:
    """A quotient may be rounded, or cut, at its last written digit."""
    scale = next((10**digits for digits in range(3) if isclose(figure.value * 10**digits % 1, 0, abs_tol=1e-6)), 100)
    cut, rounded = floor(result * scale), floor(result * scale + 0.5)
    if figure.hedge in ("exact", "about") and round(figure.value * scale) in (cut, rounded):
        return True
    return figure.upper is None and is_fair(figure, figure.value, Figure(0, 0, figure.unit, result), result)
