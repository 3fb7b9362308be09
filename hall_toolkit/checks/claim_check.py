"""Judges a text's claims, and marks those that are not matched."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import cached_property

from hall_toolkit.checks.arithmetic import Operand, calculated, is_calculation
from hall_toolkit.checks.author_claims import Attribution, Retry, find_attributions, is_a_guest, judge_author
from hall_toolkit.checks.edits import end_of_passage, with_marks
from hall_toolkit.checks.evidence import Shown, link_key, listed
from hall_toolkit.checks.figure_claims import counts_its_own_list, explain, is_a_claim, support
from hall_toolkit.checks.matching import FigureClaim, other_day, other_hall
from hall_toolkit.checks.quote_claims import Quote, find_quotes, judge_quote
from hall_toolkit.checks.scopes import MOST_TRIED, Judgement, Scope, Scopes, supported, unsupported
from hall_toolkit.checks.sources import Source, SourceReader
from hall_toolkit.core.addresses import post_id_in, posted_at
from hall_toolkit.core.dates import now_jst
from hall_toolkit.core.halls import HallList
from hall_toolkit.core.results import list_at, text_at
from hall_toolkit.core.shapes import Claim, ClaimKind
from hall_toolkit.japanese import read_answer
from hall_toolkit.japanese.document import Document, Passage, Reading
from hall_toolkit.japanese.folding import comparable
from hall_toolkit.japanese.plain import LINK, SECONDHAND, UNSUPPORTED, URL, outer_brackets, span_at

_SAYS_SECONDHAND = re.compile(
    "grok|グロック|二次情報|要約|読み取|文字起こし|ocr|画像(?:から|では|によ|に[はも]?[「、]|には|内|の記載)"
)

_HEADS_REPORTS = re.compile("噂|伝聞|の声|(?:投稿|報告)(?:の|された)?(?:内容|要旨|概要)|投稿者の(?:見方|感想|推測)")
_OPERANDS = 24  # on each side of a sum
_MOST_CREDITED = 6
_NEVER_CALCULATED = ("time", "setting")
_VERDICTS = ("unsupported", "secondhand", "matched")
_STATED_AS_FACT = (
    "設定を事実として書いています。設定は確かめられないので、投稿にある場合だけ、誰の言葉かを示して書きます。"
)
_OF_ANOTHER_DAY = "もとの投稿は、別の日についてのものです。何日のことかを書いてください。"
_MISCALCULATED = "資料になく、回答の中の確認できた数字から計算しても合いません。"


@dataclass(frozen=True)
class Finding:
    start: int
    end: int
    kind: ClaimKind
    outcome: Judgement
    is_quoted: bool = False  # inside a quotation, whose mark serves for it too
    passage: Passage | None = None  # where the whole of it is the claim


class ClaimChecker:
    """`today` is the day that 今日 means in the text. With `undated_is_today`, so is a sentence that names no day."""

    def __init__(self, shown: Shown, halls: HallList, today: date | None, *, undated_is_today: bool = False) -> None:
        reader = SourceReader(shown, halls, today)
        posts = listed(shown.results, "posts")
        photos = {text_at(each, "url"): text_at(post, "url") for post in posts for each in list_at(post, "media")}
        self._scopes = Scopes(reader.read(), photos)
        self._halls, self.today, self._undated_is_today = halls, reader.last_day, undated_is_today
        self._is_today = reader.last_day == (today or now_jst().date())

    def check(self, text: str) -> tuple[str, list[Claim], list[int]]:
        """The text with its marks, its claims in order, and where each starts in `text`."""
        readings = []
        for answer in self._readings(text):
            judge = _Judge(answer, self._scopes, self._halls, self.today if self._undated_is_today else None)
            findings = judge.findings()
            readings.append((sum(not each.outcome.is_supported for each in findings), answer, findings))
            if not readings[-1][0] or not (_counts_from_today(answer) and judge.may_fail_on_a_day()):
                break
        _, answer, findings = min(readings, key=lambda reading: reading[0])
        marks = [(_end(each, answer), mark) for each in findings if (mark := _mark(each, answer))]
        starts = [answer.plain.span(each.start, each.end)[0] for each in findings]
        return with_marks(text, marks), [_claim(each, answer) for each in findings], starts

    def _readings(self, text: str) -> Iterator[Document]:
        """One for each day that 今日 may mean: the day given or the evidence's last, the first named, and the next."""
        answer = read_answer(text, self._halls, self.today)
        if stated := next((each.today for each in answer.day_words if each.today), None):
            yield answer if stated == self.today else read_answer(text, self._halls, stated)
            return
        yield answer
        dates = (each.days for each in answer.day_words if each.is_written)
        written = [day for days in dates if days and len(days) == 1 for day in days]
        may_be_over = not self._is_today and self.today not in written
        others = [*written[:1], self.today + timedelta(1)] if may_be_over else written[:1]
        yield from (read_answer(text, self._halls, day) for day in others if day != self.today)


def _counts_from_today(answer: Document) -> bool:
    words = [each for each in answer.day_words if each.kind == "relative"]
    quoted = outer_brackets(answer.text, 0, len(answer.text), "「") if words else []
    return any(not span_at(quoted, each.start) for each in words)


def _end(finding: Finding, answer: Document) -> int:
    return end_of_passage(finding.passage) if finding.passage else answer.plain.span(finding.start, finding.end)[1]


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


class _Judge:
    """Of one reading of an answer. `day` is that of its undated sentences, if they have one."""

    def __init__(self, answer: Document, scopes: Scopes, halls: HallList, day: date | None) -> None:
        self._answer, self._scopes, self._halls, self._day = answer, scopes, halls, day
        self._quotes = list(find_quotes(answer))
        self._quoted = [(quote.start, quote.end) for quote in self._quotes]
        self._operands: list[Operand] = []
        self._unfound: list[FigureClaim] = []
        self._has_a_misplaced_quote = False
        self._copied: dict[Source, bool] = {}
        self._retries: dict[int, Retry] = {}  # for each claim that has support, by its place

    def findings(self) -> list[Finding]:
        inside: dict[int, list[Reading]] = {quote.start: [] for quote in self._quotes}
        claims = []
        for reading in self._answer.readings:
            if quote := span_at(self._quoted, reading.figure.start):
                inside[quote[0]].append(reading)
            elif claim := self._as_a_claim(reading):
                claims.append(claim)
        found = [each for quote in self._quotes for each in self._quote(quote, inside[quote.start])]
        outcomes = [self._in_the_evidence(claim) for claim in claims]
        self._operands.sort(key=lambda each: each.figure.start)
        for claim, outcome in zip(claims, outcomes, strict=True):
            found.append(_finding(claim, outcome or self._calculated(claim) or self._explained(claim)))
        places = sorted(self._retries)
        for each in find_attributions(self._answer, self._quoted):
            if not is_a_guest(each, self._scopes.of(each.urls)):
                found.append(Finding(each.start, each.end, "author", self._author(each, places)))
        found = sorted(filter(None, map(self._unless_copied, found)), key=lambda each: each.start)
        return sorted([*found, *self._of_other_days(found)], key=lambda each: each.start)

    def may_fail_on_a_day(self) -> bool:
        """Whether any claim that `findings` found unsupported could stand if it were about another day."""
        undated = (replace(each, meaning=each.meaning._replace(days=None, each_day=())) for each in self._unfound)
        return self._has_a_misplaced_quote or any(map(self._support, undated))

    def _as_a_claim(self, reading: Reading) -> FigureClaim | None:
        figure, sentence, meaning = reading.figure, reading.sentence, reading.meaning
        around = self._answer.surroundings(sentence, figure.start)
        if not is_a_claim(reading, around) or counts_its_own_list(reading, self._answer):
            return None
        if self._day and not meaning.is_dated:
            meaning = meaning._replace(days=frozenset([self._day]), is_event_day=True)
        return FigureClaim(figure, sentence, meaning, reading.subject, reading.stance, around, self._halls)

    def _of_other_days(self, found: list[Finding]) -> Iterator[Finding]:
        """Each undated sentence that rests only on what posts say of other days."""
        for passage in self._answer.passages if self._day else ():
            first, last = (bisect_left(found, at, key=lambda each: each.start) for at in passage.span)
            outcomes = [each.outcome for each in found[first:last]]
            if passage.is_dated or not all(each.is_supported for each in outcomes):
                continue
            scope, backing = self._scopes.of(passage.urls), [each.source for each in outcomes if each.source]
            posts = [each for each in (scope.sources if scope.urls else backing) if each.url and each.days]
            days = {day for each in posts for day in each.days_spoken_of | each.eve}
            opened = {link_key(each.url or "") for each in posts}
            for url in (each for each in scope.urls if link_key(each) not in opened):
                post_id = post_id_in(url)  # Grok also cites pages that are no posts
                posted = posted_at(post_id) if post_id else None  # it may announce the next day, or report the last
                days |= {posted.date() + timedelta(n) for n in (-1, 0, 1)} if posted else {self._answer.today}
            if days and self._day not in days and not any(each.url is None and each.kind != "grok" for each in backing):
                cited = posts[0].url if posts else scope.urls[0]
                yield Finding(*passage.span, "statement", unsupported(_OF_ANOTHER_DAY, cited), passage=passage)

    def _unless_copied(self, finding: Finding) -> Finding | None:
        """A post that is copied word for word says what it says, however its Markdown is read."""
        sentence = self._answer.sentence_at(finding.start)
        if finding.outcome.is_supported or not sentence or finding.outcome.reason == _STATED_AS_FACT:
            return finding
        opening = self._answer.text[sentence.start : min(sentence.end, sentence.start + 200)]
        words = max(_as_copied(re.sub(rf"\({LINK}\)。?", URL, opening)), key=len)
        meant = self._answer.meanings.at((finding.start, finding.end), sentence)
        days = meant.days or (frozenset([self._day]) if self._day else None)
        for source in self._scopes.of(sentence.urls).holding(words)[:_MOST_CREDITED] if words else ():
            if source.kind != "post" or not self._is_copied(source):
                continue
            is_its_hall = not other_hall(meant, source.all_halls, self._halls) or meant.names_hall
            is_its_day = not days or days & source.days_spoken_of or (source.document.day_words and not self._day)
            is_corrected = any(source.was_corrected(each, self._halls) for each in source.data.values())
            if is_its_hall and is_its_day and not is_corrected:
                outcome = supported(source, f"{source.name}に、このとおり書かれています。")
                return None if finding.kind == "author" else replace(finding, outcome=outcome)
        return finding

    def _is_copied(self, source: Source) -> bool:
        if source not in self._copied and len(self._copied) < MOST_TRIED:
            words = "".join(_as_copied(source.document.text))
            self._copied[source] = words.replace("-", "") in self._words
        return self._copied.get(source, False)

    @cached_property
    def _words(self) -> str:
        """Without dashes, since Markdown makes one of a `*` that opens a line."""
        return "".join(_as_copied(self._answer.text)).replace("-", "")

    def _quote(self, quote: Quote, readings: list[Reading]) -> list[Finding]:
        """A true quotation can still be given for the wrong hall or day; its numbers tell."""
        around = self._answer.surroundings(quote.sentence, quote.start)
        outcome = judge_quote(quote, self._scopes.of(quote.sentence.urls, around), self._halls)
        numbers = []
        own = Scope([outcome.source] if outcome.source else [])
        for reading in readings:
            figure, meant = reading.figure, quote.meaning._replace(is_posting_day=True)
            data = [each for each in own.data(figure.unit, figure.value, figure.value) if each.reading]
            if not data or not is_a_claim(reading, ""):
                continue
            if reading.meaning.halls != meant.halls:
                meant = meant._replace(halls=None)
            misfits = [other_hall(meant, each.halls, self._halls) or other_day(meant, each) for each in data]
            if all(misfits):
                self._has_a_misplaced_quote = True
                reason = f"{data[0].source.name}にある言葉ですが、{misfits[0]}"
                return [Finding(quote.start, quote.end, "quote", unsupported(reason, outcome.url))]
            numbers.append((reading, replace(outcome, datum=data[misfits.index(None)])))
        if outcome.is_supported:
            self._retries[quote.start] = lambda scope: judge_quote(quote, scope, self._halls)
        self._operands += [Operand(*each) for each in numbers if each[0].figure.unit not in _NEVER_CALCULATED]
        inner = [replace(_finding(*each), is_quoted=True) for each in numbers]
        return [Finding(quote.start, quote.end, "quote", outcome), *inner]

    def _in_the_evidence(self, claim: FigureClaim) -> Judgement | None:
        figure, outcome = claim.figure, self._support(claim)
        if figure.unit == "setting" and not self._is_reported(claim):
            return unsupported(_STATED_AS_FACT, outcome.url if outcome else next(iter(claim.sentence.urls), None))
        if outcome and outcome.is_supported:
            self._retries[figure.start] = lambda scope: support(claim, scope, self._scopes.everything)
            if figure.unit not in _NEVER_CALCULATED:
                self._operands.append(Operand(claim, outcome))
        else:
            self._unfound.append(claim)
        return outcome

    def _support(self, claim: FigureClaim) -> Judgement | None:
        """For `どちらも200人以下`, that of the part with the least."""
        scope = self._scopes.of(claim.sentence.urls, claim.around)
        outcomes = [support(part, scope, self._scopes.everything) for part in _parts(claim)]
        return min(outcomes, key=lambda each: _VERDICTS.index(each.verdict) if each else -1)

    def _calculated(self, claim: FigureClaim) -> Judgement | None:
        at = bisect_left(self._operands, claim.figure.start, key=lambda each: each.figure.start)
        if claim.figure.unit in _NEVER_CALCULATED:
            return None
        outcome = calculated(claim, self._operands[max(0, at - _OPERANDS) : at + _OPERANDS])
        if outcome and claim.subject.is_total:
            self._operands.insert(at, Operand(claim, outcome))
        return outcome

    def _explained(self, claim: FigureClaim) -> Judgement:
        if is_calculation(claim) and self._operands:
            return unsupported(_MISCALCULATED, next(iter(claim.sentence.urls), None))
        claim = next((part for part in _parts(claim) if part is claim or not self._support(part)), claim)
        return explain(claim, self._scopes.of(claim.sentence.urls, claim.around), self._scopes.everything)

    def _author(self, claim: Attribution, places: list[int]) -> Judgement:
        own, beside = (
            places[(first := bisect_left(places, start)) : min(bisect_left(places, end), first + _MOST_CREDITED)]
            for start, end in (claim.credited, claim.neighbour)
        )
        credited = own or ([] if claim.urls else beside[:1])
        return judge_author(claim, self._scopes.of(claim.urls), [self._retries[each] for each in credited])

    def _is_reported(self, claim: FigureClaim) -> bool:
        """A column or a lead-in such as `投稿の内容` says it for all that stands under it."""
        sentence, text = claim.sentence, self._answer.text
        heads = (text[max(start, end - 60) : end] for start, end in (*sentence.labels[:1], *sentence.above[:1]))
        return claim.stance.is_reported or any(map(_HEADS_REPORTS.search, heads))


def _as_copied(text: str) -> list[str]:
    """Its pieces between addresses, which the link check may have removed."""
    return [comparable(each) for each in re.split(f"[{URL}…⋯]|[.]{{3}}", text)]


def _parts(claim: FigureClaim) -> list[FigureClaim]:
    """One claim for each hall or day that it must be true of."""
    if not (claim.meaning.each_hall or claim.meaning.each_day):
        return [claim]
    meant = claim.meaning._replace(each_hall=frozenset(), each_day=())
    parts = [meant._replace(halls=frozenset([hall])) for hall in sorted(claim.meaning.each_hall)]
    parts += [meant._replace(days=days) for days in claim.meaning.each_day]
    return [replace(claim, meaning=part) for part in parts]


def _finding(claim: Reading, outcome: Judgement) -> Finding:
    figure = claim.figure
    return Finding(figure.start, figure.end, "setting" if figure.unit == "setting" else "number", outcome)
