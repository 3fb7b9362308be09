"""Judges a number, a time or a setting."""

import re
from collections.abc import Iterator
from itertools import islice
from math import inf

from hall_toolkit.core.halls import HallList
from hall_toolkit.core.plain_text import one_line, visible
from hall_toolkit.evidence.claims.finding import Outcome, supported, unsupported
from hall_toolkit.evidence.claims.misfit import misfit, statistic_of
from hall_toolkit.evidence.claims.scope import Scope
from hall_toolkit.evidence.claims.source import Fact
from hall_toolkit.evidence.claims.values import is_fair, spelled, window
from hall_toolkit.evidence.reading.document import Statement
from hall_toolkit.evidence.reading.figures import Unit
from hall_toolkit.evidence.reading.plain import URL

_EXCERPT = 15
_MOST_EXPLAINED = 30
_HALF_A_DAY = 12 * 60
_COUNTED: tuple[Unit, ...] = ("people", "ticket", "machines", "coins", "yen", "games", "percent")
_ONE_A_DAY = ("people", "machines", "time")  # two players' coins can differ, and both be right
_BARE_FROM = {"people": 20, "ticket": 1, "machines": 10, "coins": 100, "yen": 100, "games": 100}
_SOME_OTHER_DAY = re.compile("普段|通常|平常|いつも|先[週月日]|前[回週]|過去|[昨去例]年|平日|週末|傾向")


class FigureJudge:
    """`around` is the claim's sentence."""

    def __init__(self, claim: Statement, around: str, halls: HallList) -> None:
        self._claim, self._around, self._halls = claim, around, halls
        self._figure = claim.figure

    def support(self, scope: Scope, everything: Scope) -> Outcome | None:
        """What the scope has for the claim, if anything. Both ends of a range need it."""
        facts = [self._fact_for(value, scope) for value in self._figure.values]
        if not (found := list(filter(None, facts))) or len(found) < len(facts):
            return None
        fact = max(found, key=lambda each: each.source.is_secondhand)
        if fact.source.is_secondhand and (other := self._contradiction(fact, everything)):
            reason = f"{fact.source.name}にはありますが、{other.source.name}では{spelled(other.figure)}です。"
            return unsupported(reason, other.url)
        if extreme := self._true_extreme(fact, everything):
            return unsupported(f"期間の{extreme.statistic}は{spelled(extreme.figure)}です。", fact.url)
        return supported(fact.source, _where_it_stands(fact), fact)

    def explain(self, scope: Scope, everything: Scope) -> Outcome:
        """Why nothing supports it, and the post that a writer should read."""
        claim, written = self._claim, spelled(self._figure)
        if scope.urls and (elsewhere := self.support(everything, everything)) and elsewhere.source:
            return unsupported(f"リンク先の投稿ではなく、{elsewhere.source.name}にある内容です。", elsewhere.url)
        instead = next((each for each in self._about_the_same(scope) if scope.urls or claim.meaning.halls), None)
        hint = f"{instead.source.name}にあるのは{spelled(instead.figure)}です。" if instead else ""
        if len(self._figure.values) == 1:
            for fact in islice(self._with_value(self._figure.value, scope), _MOST_EXPLAINED):
                if why := misfit(claim, self._around, fact, self._halls):
                    reason = f"{fact.source.name}にある{spelled(fact.figure)}は、{why}{hint}"
                    return unsupported(reason, (instead or fact).url)
        for unit in _COUNTED if scope.urls and self._figure.unit in _COUNTED else ():
            if unit != self._figure.unit and (other := next(scope.facts(unit, *[self._figure.value] * 2), None)):
                return unsupported(f"リンク先にあるのは{spelled(other.figure)}で、単位が違います。{hint}", other.url)
        if scope.urls and not any(source.url or source.citations for source in scope.sources):
            return unsupported("リンク先の投稿は取得していないため、内容を確認できません。", scope.urls[0])
        where = "リンク先の投稿" if scope.urls else "取得した資料"
        url = instead.url if instead else next(iter(scope.urls), None)
        return unsupported(f"{written}は{where}に見当たりません。{hint}", url)

    def _fact_for(self, value: float, scope: Scope) -> Fact | None:
        """A post's own words before a draw row, and either before a second-hand source."""
        best = None
        for fact in self._with_value(value, scope):
            if (best is None or not fact.source.is_secondhand) and not misfit(
                self._claim, self._around, fact, self._halls
            ):
                best = fact
                if not fact.source.is_secondhand:
                    break
        return best

    def _with_value(self, value: float, scope: Scope) -> Iterator[Fact]:
        figure = self._figure
        is_a_reference = self._claim.stance.before.endswith(("の", "(")) and figure.hedge in ("over", "under")
        for shift in (0, _HALF_A_DAY, -_HALF_A_DAY) if figure.unit == "time" else (0,):
            low, high = window(figure, value + shift)
            slack = 0.5 if statistic_of(self._claim) == "中央値" else 0
            ranges = [(value + shift, value + shift), (low - slack, high + slack)][: 1 + (low < high + slack)]
            for unit in (figure.unit, "bare") if figure.unit in _COUNTED else (figure.unit,):
                for fact in (fact for each in ranges for fact in scope.facts(unit, *each, nearest=value)):
                    if not self._has_the_unit(fact) or (shift and not (fact.figure if shift < 0 else figure).may_be_pm):
                        continue
                    is_same = is_a_reference and value in fact.figure.values  # 前日の932人を上回る
                    is_same |= bool(fact.statistic) and 0 < abs(fact.figure.value - value) <= slack
                    if is_same or any(is_fair(figure, value + shift, fact.figure, each) for each in fact.figure.values):
                        yield fact

    def _has_the_unit(self, fact: Fact) -> bool:
        """Posts drop units (`アイランド 1480`), and JSON has none."""
        unit, given = self._figure.unit, fact.figure
        if given.unit != "bare" or not fact.statement:
            return given.unit == unit
        if fact.source.kind == "own":
            return True
        lead = fact.subject.lead[-12:]
        if re.search("[a-z]$|番号|整理券|自分", lead) and unit != "ticket":
            return False
        if unit == "ticket":
            return bool(re.search("番|整理券|自分|抽選|引", lead + fact.subject.trail))
        return given.value >= _BARE_FROM.get(unit, inf)

    def _about_the_same(self, scope: Scope, most: int = _MOST_EXPLAINED) -> Iterator[Fact]:
        for fact in islice(scope.facts(self._figure.unit, -inf, inf), most):
            is_comparable = fact.is_posting_time == (self._figure.unit == "time" and not self._claim.subject.topics)
            if is_comparable and not misfit(self._claim, self._around, fact, self._halls):
                yield fact

    def _contradiction(self, heard: Fact, everything: Scope) -> Fact | None:
        """An opened post's other figure for the same thing, hall and day."""
        meant = self._claim.meaning
        halls, days = meant.halls or heard.halls, meant.days or heard.days
        if (
            self._figure.unit not in _ONE_A_DAY
            or not halls
            or (not meant.days and _SOME_OTHER_DAY.search(self._around))
        ):
            return None
        for fact in everything.facts(self._figure.unit, -inf, inf):
            ours, theirs = heard.subject, fact.subject
            is_same_thing = ours.machines == theirs.machines and bool(ours.machines or ours.topics & theirs.topics)
            if self._figure.unit != "people" and not ours.machines:
                is_same_thing = is_same_thing and ours.words == theirs.words
            is_same_place = fact.halls and fact.halls <= halls and (not days or (fact.days and fact.days & days))
            if is_same_thing and is_same_place and not fact.source.is_secondhand and not fact.statistic:
                low, high = window(fact.figure, fact.figure.value)
                is_other = not (low <= heard.figure.value <= max(high, *fact.figure.values))
                is_other &= not is_fair(heard.figure, heard.figure.value, fact.figure, fact.figure.value)
                if is_other and not misfit(self._claim, self._around, fact, self._halls):
                    return fact
        return None

    def _true_extreme(self, fact: Fact, everything: Scope) -> Fact | None:
        """A day's count is not the period's 最多 when a group says otherwise."""
        meant, statistic = self._claim.meaning, statistic_of(self._claim)
        if statistic not in ("最多", "最少") or fact.statistic or fact.source.kind != "draws" or not meant.halls:
            return None
        groups = [each for each in everything.facts("people", -inf, inf) if each.statistic == statistic]
        groups = [
            each for each in groups if each.halls == fact.halls and each.days and each.days >= (fact.days or set())
        ]
        is_whole_group = len(groups) == 1 and (not meant.days or (groups[0].days or frozenset()) <= meant.days)
        return groups[0] if is_whole_group and groups[0].figure.value != fact.figure.value else None


def _where_it_stands(fact: Fact) -> str:
    source, figure = fact.source, fact.figure
    if fact.is_posting_time:
        return f"投稿された時刻（日本時間 {spelled(figure)}）と合っています。"
    if not (source.document and fact.statement):
        return f"{source.name}で{fact.statistic and fact.statistic + 'が'}{spelled(figure)}とされています。"
    sentence, text = fact.statement.sentence, source.document.text
    start, end = max(sentence.start, figure.start - _EXCERPT), min(sentence.end, figure.end + _EXCERPT)
    start, end = (
        max(start, text.rfind(URL, start, figure.start) + 1),
        min(end, text.find(URL, figure.end, end) % (end + 1)),
    )
    words = one_line(visible(source.document.plain.written(start, end)))
    return f"{source.name}に「{'…' * (start > sentence.start)}{words}{'…' * (end < sentence.end)}」とあります。"
