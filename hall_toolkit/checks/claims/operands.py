"""Which of an answer's matched numbers belong together. With any others, a wrong sum would too often work out."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, permutations, product

from hall_toolkit.checks.claims.finding import Outcome
from hall_toolkit.checks.reading.days import Days
from hall_toolkit.checks.reading.document import Statement
from hall_toolkit.checks.reading.meaning import Halls

_MOST_PAIRED = 8
_ADDS_MORE = re.compile("加え|足[すし]|含め|[もと]合わせ|除")
_SO_MANY_HALLS = re.compile(r"(?<![0-9])([2-9])店舗?(?:の|で|を)?(?:抽選|人数|を)*(?:合?計|[合あ]わせ)[^0-9]{0,8}\Z")
_OF_THE_LISTED = re.compile(r"(?:の(?:差|合計)|を[合あ]わせ)[^0-9、]{0,4}、?\Z")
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


def addends(claim: Statement, operands: list[Operand]) -> Iterator[Sequence[Operand]]:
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


def comparisons(claim: Statement, operands: list[Operand]) -> Iterator[tuple[Operand, Operand]]:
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


def are_of_its_halls(claim: Statement, parts: Sequence[Operand]) -> bool:
    """`3店の合計` takes three halls, and `アイランドとエスパスの差` those two."""
    if not all(each.outcome.fact and len(each.halls or ()) == 1 for each in parts):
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


def _are_of_a_kind(claim: Statement, *operands: Operand) -> bool:
    """Two figures of one hall and day are compared only close by, or as a part and its whole."""
    is_beside = any(each.statement.sentence.block is claim.sentence.block for each in operands)
    is_of_two_sentences = len({each.statement.sentence for each in operands} | {claim.sentence}) <= 2
    is_unplaced = any(not (each.halls and each.days) for each in operands)
    return is_unplaced or claim.figure.unit != "percent" or (is_beside and is_of_two_sentences)


def _nearest(claim: Statement, operands: list[Operand]) -> list[Operand]:
    def distance(operand: Operand) -> tuple[bool, int]:
        is_elsewhere = bool(claim.meaning.halls and operand.halls and claim.meaning.halls.isdisjoint(operand.halls))
        is_beside = operand.statement.sentence.whole == claim.sentence.whole
        return is_elsewhere and not is_beside, abs(operand.statement.figure.start - claim.figure.start)

    return sorted(operands, key=distance)[:_MOST_PAIRED]
