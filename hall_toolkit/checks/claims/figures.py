"""Looks for the fact that supports a number, a time or a setting."""

import re
from collections.abc import Iterator
from math import inf

from hall_toolkit.checks.claims.excerpt import where_it_stands
from hall_toolkit.checks.claims.finding import Outcome, supported, unsupported
from hall_toolkit.checks.claims.misfit import misfit
from hall_toolkit.checks.claims.not_the_count import other_than_the_count
from hall_toolkit.checks.claims.other_sense import statistic_of
from hall_toolkit.checks.claims.scope import Scope
from hall_toolkit.checks.claims.source import Fact
from hall_toolkit.checks.claims.values import COUNTED, is_fair, spelled, window
from hall_toolkit.checks.reading.document import Statement
from hall_toolkit.core.halls import HallList

_HALF_A_DAY = 12 * 60
_ONE_A_DAY = ("people", "machines", "time")  # two players' coins can differ, and both be right
_BARE_FROM = {"people": 20, "machines": 10, "coins": 100, "yen": 100, "games": 100}
_ANOTHER_COUNTER = re.compile("[分秒歳発玉回件個連位年月日階号人]")
_OF_A_TICKET = re.compile(r"番(?!長)|整理券|自分|引[いき]|[俺僕私]|no\.")
_SOME_OTHER_DAY = re.compile("普段|通常|平常|いつも|先[週月日]|前[回週]|過去|[昨去例]年|平日|週末|傾向")


class FigureJudge:
    """`around` is the claim's sentence."""

    def __init__(self, claim: Statement, around: str, halls: HallList) -> None:
        self.claim, self._around, self._halls = claim, around, halls
        self._figure, self._statistic = claim.figure, statistic_of(claim)

    def support(self, scope: Scope, everything: Scope) -> Outcome | None:
        """What the scope has for the claim, if anything. Both ends of a range need it."""
        facts = [fact for value in self._figure.values if (fact := self._fact_for(value, scope))]
        if len(facts) < len(self._figure.values):
            return None
        fact = max(facts, key=lambda each: each.source.is_secondhand)
        if fact.source.is_secondhand and (other := self._contradiction(fact, everything)):
            reason = f"{fact.source.name}にはありますが、{other.source.name}では{spelled(other.figure)}です。"
            return unsupported(reason, other.url)
        if extreme := self._true_extreme(fact, everything):
            return unsupported(f"期間の{extreme.statistic}は{spelled(extreme.figure)}です。", fact.url)
        return supported(fact.source, where_it_stands(fact), fact)

    def misfit(self, fact: Fact) -> str | None:
        return misfit(self.claim, self._around, fact, self._halls)

    def with_value(self, value: float, scope: Scope) -> Iterator[Fact]:
        """The facts that the value is a fair way to write, the equal ones first."""
        figure = self._figure
        is_a_reference = self.claim.stance.before.endswith(("の", "("))  # 前日の932人を上回る
        for fact in self._between(value, value, scope):
            if is_a_reference or is_fair(figure, value, fact.figure, value):
                yield fact
        low, high = window(figure, value)
        for fact in self._between(low, high, scope) if low < high else ():
            if any(is_fair(figure, value, fact.figure, each) for each in fact.figure.values):
                yield fact
        if self._statistic == "中央値":  # it may end in a half
            yield from (fact for fact in self._between(value - 0.5, value + 0.5, scope) if fact.statistic)
        if figure.may_be_pm:
            yield from self._between(low + _HALF_A_DAY, high + _HALF_A_DAY, scope)
        elif figure.unit == "time":
            earlier = self._between(low - _HALF_A_DAY, high - _HALF_A_DAY, scope)
            yield from (fact for fact in earlier if fact.figure.may_be_pm)

    def _fact_for(self, value: float, scope: Scope) -> Fact | None:
        heard = None
        for fact in self.with_value(value, scope):
            if not (heard and fact.source.is_secondhand) and not self.misfit(fact):
                if not fact.source.is_secondhand:
                    return fact
                heard = fact
        return heard

    def _between(self, low: float, high: float, scope: Scope) -> Iterator[Fact]:
        unit = self._figure.unit
        yield from scope.facts(unit, low, high, nearest=self._figure.value)
        if unit in COUNTED:
            yield from filter(self._may_have_the_unit, scope.facts("bare", low, high, nearest=self._figure.value))

    def _may_have_the_unit(self, fact: Fact) -> bool:
        """Posts drop units (`アイランド 1480`), and JSON has none."""
        unit, lead = self._figure.unit, fact.subject.lead[-12:]
        if fact.figure.unit != "bare":  # a label gave it one
            return fact.figure.unit == unit or (unit == "ticket" and fact.figure.unit == "people" and "抽選" in lead)
        if fact.source.kind == "own":
            return True
        if _ANOTHER_COUNTER.match(fact.subject.trail):
            return False
        is_a_ticket = bool(_OF_A_TICKET.search(lead + fact.subject.trail))
        return is_a_ticket if unit == "ticket" else not is_a_ticket and fact.figure.value >= _BARE_FROM.get(unit, inf)

    def _contradiction(self, heard: Fact, everything: Scope) -> Fact | None:
        """An opened post's other figure for the same thing, hall and day."""
        unit, meant = self._figure.unit, self.claim.meaning
        halls, days = meant.halls or heard.halls, meant.days or heard.days
        if unit not in _ONE_A_DAY or not halls or (not meant.days and _SOME_OTHER_DAY.search(self._around)):
            return None
        for fact in everything.facts(unit, -inf, inf):
            is_opened = not fact.source.is_secondhand and not fact.statistic
            is_same_place = fact.halls and fact.halls <= halls and (not days or (fact.days and fact.days & days))
            if is_opened and is_same_place and _disagree(heard, fact) and not self.misfit(fact):
                return fact
        return None

    def _true_extreme(self, fact: Fact, everything: Scope) -> Fact | None:
        """A day's count is not the period's 最多 when a group says otherwise."""
        meant = self.claim.meaning
        if self._statistic not in ("最多", "最少") or fact.statistic or fact.source.kind != "draws" or not meant.halls:
            return None
        groups = [each for each in everything.facts("people", -inf, inf) if each.statistic == self._statistic]
        groups = [each for each in groups if each.halls == fact.halls]
        is_whole_group = len(groups) == 1 and (not meant.days or (groups[0].days or frozenset()) <= meant.days)
        return groups[0] if is_whole_group and groups[0].figure.value != fact.figure.value else None


def _disagree(heard: Fact, opened: Fact) -> bool:
    ours, theirs = heard.subject, opened.subject
    if ours.machines != theirs.machines or not (ours.machines or ours.topics & theirs.topics):
        return False
    if other_than_the_count(heard) != other_than_the_count(opened):
        return False
    if heard.figure.unit != "people" and not ours.machines and ours.words != theirs.words:
        return False
    low, high = window(opened.figure, opened.figure.value)
    is_within = low <= heard.figure.value <= max(high, *opened.figure.values)
    return not is_within and not is_fair(heard.figure, heard.figure.value, opened.figure, opened.figure.value)
