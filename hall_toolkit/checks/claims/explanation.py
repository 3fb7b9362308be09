"""Why nothing supports a figure, and which post a writer should read."""

from itertools import islice
from math import inf

from hall_toolkit.checks.claims.figures import FigureJudge
from hall_toolkit.checks.claims.finding import Outcome, unsupported
from hall_toolkit.checks.claims.scope import Scope
from hall_toolkit.checks.claims.source import Fact
from hall_toolkit.checks.claims.values import COUNTED, spelled

_MOST_READ = 8  # facts on each side of the claim's value


def explain(judge: FigureJudge, scope: Scope, everything: Scope) -> Outcome:
    figure = judge.claim.figure
    if scope.urls and (elsewhere := judge.support(everything, everything)) and elsewhere.source:
        return unsupported(f"リンク先にはなく、{elsewhere.source.name}にある内容です。", elsewhere.url)
    instead = _what_it_says_instead(judge, scope)
    hint = f"{instead.source.name}では{spelled(instead.figure)}です。" if instead else ""
    for fact in islice(judge.with_value(figure.value, scope), _MOST_READ) if figure.upper is None else ():
        if why := judge.misfit(fact):
            return unsupported(f"{fact.source.name}にある{spelled(fact.figure)}は、{why}{hint}", (instead or fact).url)
    for unit in COUNTED if scope.urls and figure.unit in COUNTED else ():
        if unit != figure.unit and (other := next(scope.facts(unit, figure.value, figure.value), None)):
            return unsupported(f"リンク先にあるのは{spelled(other.figure)}で、単位が違います。{hint}", other.url)
    if scope.urls and not any(source.url or source.citations for source in scope.sources):
        return unsupported("リンク先の投稿は取得していないため、内容を確認できません。", scope.urls[0])
    url = instead.url if instead else next(iter(scope.urls), None)
    return unsupported(f"{spelled(figure)}は{scope.name}に見当たりません。{hint}", url)


def _what_it_says_instead(judge: FigureJudge, scope: Scope) -> Fact | None:
    """Only where a link or a hall tells which post is meant."""
    claim, value = judge.claim, judge.claim.figure.value
    if not (scope.urls or (claim.meaning.halls and claim.figure.unit in ("people", "machines"))):
        return None
    is_of_posting = claim.figure.unit == "time" and not claim.subject.topics
    topics = claim.subject.topics or {"抽選"}

    def nearest(low: float, high: float) -> Fact | None:
        facts = islice(scope.facts(claim.figure.unit, low, high, nearest=value), _MOST_READ)
        return next((each for each in facts if each.is_posting_time == is_of_posting and not judge.misfit(each)), None)

    return min(
        filter(None, (nearest(value, inf), nearest(-inf, value))),
        key=lambda fact: (fact.source.is_secondhand, fact.subject.topics != topics, abs(fact.figure.value - value)),
        default=None,
    )
