"""Judges every claim of one reading of an answer."""

import re
from bisect import bisect_left
from dataclasses import replace

from hall_toolkit.checks.claims.arithmetic import calculated, is_calculation
from hall_toolkit.checks.claims.attributions import Attribution, find_attributions
from hall_toolkit.checks.claims.authors import Retry, judge_author
from hall_toolkit.checks.claims.explanation import explain
from hall_toolkit.checks.claims.figures import FigureJudge
from hall_toolkit.checks.claims.finding import Finding, Outcome, unsupported
from hall_toolkit.checks.claims.misfit import other_day, other_hall
from hall_toolkit.checks.claims.not_claims import is_a_claim
from hall_toolkit.checks.claims.operands import Operand
from hall_toolkit.checks.claims.quotations import Quote, find_quotes
from hall_toolkit.checks.claims.quotes import judge_quote
from hall_toolkit.checks.claims.scope import Scope, Scopes
from hall_toolkit.checks.reading.document import Document, Statement
from hall_toolkit.checks.reading.plain import span_at
from hall_toolkit.checks.reading.sentences import Sentence
from hall_toolkit.core.halls import HallList

_HEADS_REPORTS = re.compile("噂|伝聞|の声|(?:投稿|報告)(?:の|された)?(?:内容|要旨|概要)|投稿者の(?:見方|感想|推測)")
_OPERANDS = 24  # on each side of a sum
_MOST_CREDITED = 6
_VERDICTS = ("unsupported", "secondhand", "matched")
_STATED_AS_FACT = (
    "設定を事実として書いています。設定は確かめられないので、投稿にある場合だけ、誰の言葉かを示して書きます。"
)
_MISCALCULATED = "資料になく、回答の中の確認できた数字から計算しても合いません。"


class Judge:
    def __init__(self, answer: Document, scopes: Scopes, halls: HallList) -> None:
        self._answer, self._scopes, self._halls = answer, scopes, halls
        self._quotes = list(find_quotes(answer))
        self._quoted = [(quote.start, quote.end) for quote in self._quotes]
        self._operands: list[Operand] = []
        self._unfound: list[Statement] = []
        self._has_a_misplaced_quote = False
        self._retries: dict[int, Retry] = {}  # for each claim that has support, by its place

    def findings(self) -> list[Finding]:
        inside: dict[int, list[Statement]] = {quote.start: [] for quote in self._quotes}
        claims = []
        for statement in self._answer.statements:
            if quote := span_at(self._quoted, statement.figure.start):
                inside[quote[0]].append(statement)
            elif is_a_claim(statement, self._around(statement.sentence, statement.figure.start)):
                claims.append(statement)
        found = [each for quote in self._quotes for each in self._quote(quote, inside[quote.start])]
        outcomes = [self._in_the_evidence(claim) for claim in claims]
        self._operands.sort(key=_place)
        for claim, outcome in zip(claims, outcomes, strict=True):
            found.append(_finding(claim, outcome or self._calculated(claim) or self._explained(claim)))
        places = sorted(self._retries)
        attributions = find_attributions(self._answer, self._quoted)
        found += [Finding(each.start, each.end, "author", self._author(each, places)) for each in attributions]
        return sorted(found, key=lambda each: each.start)

    def may_fail_on_a_day(self) -> bool:
        """Whether any claim that `findings` found unsupported could stand if it were about another day."""
        undated = (replace(each, meaning=each.meaning._replace(days=None, each_day=())) for each in self._unfound)
        return self._has_a_misplaced_quote or any(map(self._support, undated))

    def _quote(self, quote: Quote, statements: list[Statement]) -> list[Finding]:
        """A true quotation can still be given for the wrong hall or day; its numbers tell."""
        outcome = judge_quote(quote, self._scope(quote.sentence, quote.start), self._halls)
        numbers = []
        own = self._scopes.only(outcome.source) if outcome.source else Scope([])
        for statement in statements:
            figure, meant = statement.figure, quote.meaning._replace(is_posting_day=True)
            facts = [each for each in own.facts(figure.unit, figure.value, figure.value) if each.statement]
            if not facts or not is_a_claim(statement, ""):
                continue
            if statement.meaning.halls != meant.halls:
                meant = meant._replace(halls=None)
            misfits = [other_hall(meant, each.halls, self._halls) or other_day(meant, each) for each in facts]
            if all(misfits):
                self._has_a_misplaced_quote = True
                reason = f"{facts[0].source.name}にある言葉ですが、{misfits[0]}"
                return [Finding(quote.start, quote.end, "quote", unsupported(reason, outcome.url))]
            numbers.append((statement, replace(outcome, fact=facts[misfits.index(None)])))
        if outcome.is_supported:
            self._retries[quote.start] = lambda scope: judge_quote(quote, scope, self._halls)
        self._operands += [Operand.of(*each) for each in numbers if each[0].figure.unit not in ("time", "setting")]
        inner = [replace(_finding(*each), is_quoted=True) for each in numbers]
        return [Finding(quote.start, quote.end, "quote", outcome), *inner]

    def _in_the_evidence(self, claim: Statement) -> Outcome | None:
        figure, outcome = claim.figure, self._support(claim)
        if figure.unit == "setting" and not self._is_reported(claim):
            return unsupported(_STATED_AS_FACT, outcome.url if outcome else next(iter(claim.sentence.urls), None))
        if outcome and outcome.is_supported:
            self._retries[figure.start] = lambda scope: self._judge(claim).support(scope, self._scopes.everything)
            if figure.unit not in ("time", "setting"):
                self._operands.append(Operand.of(claim, outcome))
        else:
            self._unfound.append(claim)
        return outcome

    def _support(self, claim: Statement) -> Outcome | None:
        """For `どちらも200人以下`, that of the part with the least."""
        scope, everything = self._scope(claim.sentence, claim.figure.start), self._scopes.everything
        outcomes = [self._judge(part).support(scope, everything) for part in _parts(claim)]
        return min(outcomes, key=lambda each: _VERDICTS.index(each.verdict) if each else -1)

    def _calculated(self, claim: Statement) -> Outcome | None:
        at = bisect_left(self._operands, claim.figure.start, key=_place)
        if claim.figure.unit in ("time", "setting"):
            return None
        outcome = calculated(claim, self._operands[max(0, at - _OPERANDS) : at + _OPERANDS])
        if outcome and claim.subject.is_total:
            self._operands.insert(at, Operand.of(claim, outcome))
        return outcome

    def _explained(self, claim: Statement) -> Outcome:
        if is_calculation(claim) and self._operands:
            return unsupported(_MISCALCULATED, next(iter(claim.sentence.urls), None))
        claim = next((part for part in _parts(claim) if part is claim or not self._support(part)), claim)
        return explain(self._judge(claim), self._scope(claim.sentence, claim.figure.start), self._scopes.everything)

    def _author(self, claim: Attribution, places: list[int]) -> Outcome:
        own, beside = (
            places[(first := bisect_left(places, start)) : min(bisect_left(places, end), first + _MOST_CREDITED)]
            for start, end in (claim.credited, claim.neighbour)
        )
        credited = own or ([] if claim.urls else beside[:1])
        return judge_author(claim, self._scopes.of(claim.urls), [self._retries[each] for each in credited])

    def _is_reported(self, claim: Statement) -> bool:
        """A column or a lead-in such as `投稿の内容` says it for all that stands under it."""
        sentence, text = claim.sentence, self._answer.text
        heads = (text[max(start, end - 60) : end] for start, end in (*sentence.labels[:1], *sentence.above[:1]))
        return claim.stance.is_reported or any(map(_HEADS_REPORTS.search, heads))

    def _judge(self, claim: Statement) -> FigureJudge:
        return FigureJudge(claim, self._around(claim.sentence, claim.figure.start), self._halls)

    def _scope(self, sentence: Sentence, position: int) -> Scope:
        return self._scopes.of(sentence.urls, self._around(sentence, position))

    def _around(self, sentence: Sentence, position: int) -> str:
        return self._answer.surroundings(sentence, position)


def _parts(claim: Statement) -> list[Statement]:
    """One claim for each hall or day that it must be true of."""
    if not (claim.meaning.each_hall or claim.meaning.each_day):
        return [claim]
    meant = claim.meaning._replace(each_hall=frozenset(), each_day=())
    parts = [meant._replace(halls=frozenset([hall])) for hall in sorted(claim.meaning.each_hall)]
    parts += [meant._replace(days=days) for days in claim.meaning.each_day]
    return [replace(claim, meaning=part) for part in parts]


def _place(operand: Operand) -> int:
    return operand.statement.figure.start


def _finding(claim: Statement, outcome: Outcome) -> Finding:
    figure = claim.figure
    return Finding(figure.start, figure.end, "setting" if figure.unit == "setting" else "number", outcome)
