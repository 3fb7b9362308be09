"""Holds a quotation against the posts, character by character: one changed word is the fault that matters."""

import re

from hall_toolkit.checks.claims.finding import Outcome, supported, unsupported
from hall_toolkit.checks.claims.misfit import other_hall
from hall_toolkit.checks.claims.quotations import Quote
from hall_toolkit.checks.claims.scope import Scope
from hall_toolkit.checks.claims.source import Source
from hall_toolkit.core.halls import HallList

_NEGATION = re.compile(
    r"(?:[でじ][はゃ]|く|[はも])?(?:な(?:い(?!か[^っら]|か$)|く|かっ|さそ)|ありません|ません|無[いくし])"
)


def judge_quote(quote: Quote, scope: Scope, halls: HallList) -> Outcome:
    outcome = None
    for source in sorted(scope.holding(max(quote.pieces, key=len)), key=lambda each: each.is_secondhand):
        ends = _ends_in(source, quote.pieces)
        if ends and any(_NEGATION.match(source.words, end) for end in ends):
            outcome = unsupported(f"{source.name}では、この言葉のあとに否定が続きます。", source.url)
        elif ends and quote.meaning.names_hall and (why := other_hall(quote.meaning, source.all_halls, halls)):
            outcome = unsupported(f"{source.name}にある言葉ですが、{why}", source.url)
        elif ends:
            return supported(source, f"{source.name}に、このとおりの言葉があります。")
    return outcome or _not_found(quote, scope)


def _ends_in(source: Source, pieces: tuple[str, ...]) -> list[int]:
    """Where each piece ends, if all stand in the source in this order. One that is not negated is preferred."""
    ends = [0]
    for piece in pieces:
        if (at := source.words.find(piece, ends[-1])) < 0:
            return []
        if _NEGATION.match(source.words, at + len(piece)):
            at = max(at, source.words.find(piece, at + 1))
        ends.append(at + len(piece))
    return ends[1:]


def _not_found(quote: Quote, scope: Scope) -> Outcome:
    words = max(quote.pieces, key=len)
    for part in (words[: max(4, len(words) // 2)], words[-max(4, len(words) // 2) :]):
        if source := next(iter(scope.holding(part)), None):
            return unsupported(f"{source.name}に似た言葉がありますが、一字一句は同じではありません。", source.url)
    return unsupported(f"この言葉は{scope.name}に見当たりません。", next(iter(scope.urls), None))
