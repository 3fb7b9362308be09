"""Checks a text's claims, and marks those that are not matched."""

import re
from collections.abc import Iterator
from datetime import date, timedelta

from hall_toolkit.checks.claims.finding import Finding
from hall_toolkit.checks.claims.judge import Judge
from hall_toolkit.checks.claims.marks import with_marks
from hall_toolkit.checks.claims.scope import Scopes
from hall_toolkit.checks.claims.sources import SourceReader
from hall_toolkit.checks.evidence import Shown
from hall_toolkit.checks.reading.document import Document
from hall_toolkit.checks.reading.plain import SECONDHAND, UNSUPPORTED, outer_brackets, span_at
from hall_toolkit.core.dates import now_jst
from hall_toolkit.core.halls import HallList
from hall_toolkit.core.results import list_at, text_at
from hall_toolkit.core.shapes import Claim

_SAYS_SECONDHAND = re.compile(
    "grok|グロック|二次情報|要約|読み取|文字起こし|ocr|画像(?:から|では|によ|に[はも]?[「、]|には|内|の記載)"
)


class ClaimChecker:
    def __init__(self, shown: Shown, halls: HallList, today: date | None) -> None:
        reader = SourceReader(shown, halls, today)
        posts = [post for result in shown.results for post in list_at(result, "posts")]
        photos = {text_at(each, "url"): text_at(post, "url") for post in posts for each in list_at(post, "media")}
        self._scopes = Scopes(list(reader.read()), photos)
        self._halls, self._last_day = halls, reader.last_day
        self._is_today = reader.last_day == (today or now_jst().date())

    def check(self, text: str) -> tuple[str, list[Claim]]:
        """The text with its marks, and its claims in order."""
        readings = []
        for answer in self._readings(text):
            judge = Judge(answer, self._scopes, self._halls)
            findings = judge.findings()
            readings.append((sum(not each.outcome.is_supported for each in findings), answer, findings))
            if not readings[-1][0] or not (_counts_from_today(answer) and judge.may_fail_on_a_day()):
                break
        _, answer, findings = min(readings, key=lambda reading: reading[0])
        marks = [
            (answer.plain.span(each.start, each.end)[1], mark) for each in findings if (mark := _mark(each, answer))
        ]
        return with_marks(text, marks), [_claim(each, answer) for each in findings]

    def _readings(self, text: str) -> Iterator[Document]:
        """One for each day that 今日 may mean: the day given or the evidence's last, the first named, and the next."""
        answer = Document(text, self._halls, self._last_day, is_markdown=True)
        if stated := next((each.today for each in answer.day_words if each.today), None):
            yield answer if stated == self._last_day else Document(text, self._halls, stated, is_markdown=True)
            return
        yield answer
        dates = (each.days for each in answer.day_words if each.is_written)
        written = [day for days in dates if days and len(days) == 1 for day in days]
        may_be_over = not self._is_today and self._last_day not in written
        others = [*written[:1], *[self._last_day + timedelta(1)] * may_be_over]
        yield from (Document(text, self._halls, day, is_markdown=True) for day in others if day != self._last_day)


def _counts_from_today(answer: Document) -> bool:
    words = [each for each in answer.day_words if each.is_from_today]
    quoted = outer_brackets(answer.text, 0, len(answer.text), "「") if words else []
    return any(not span_at(quoted, each.start) for each in words)


def _mark(finding: Finding, answer: Document) -> str | None:
    if finding.outcome.verdict == "matched" or finding.is_quoted:
        return None
    if finding.outcome.verdict == "unsupported":
        return UNSUPPORTED
    sentence = answer.sentence_at(finding.start)
    return None if sentence and _SAYS_SECONDHAND.search(answer.surroundings(sentence, finding.start)) else SECONDHAND


def _claim(finding: Finding, answer: Document) -> Claim:
    outcome = finding.outcome
    is_bracketed = answer.text[finding.start] + answer.text[finding.end - 1] == "「」"
    text = answer.plain.written(finding.start + is_bracketed, finding.end - is_bracketed)
    return Claim(text=text, kind=finding.kind, verdict=outcome.verdict, source=outcome.url, reason=outcome.reason)
