"""Holds a named author against the posts' authors."""

import re
from collections.abc import Callable, Sequence

from hall_toolkit.checks.claims.attributions import Attribution
from hall_toolkit.checks.claims.finding import Outcome, supported, unsupported
from hall_toolkit.checks.claims.scope import MOST_TRIED, Scope
from hall_toolkit.checks.claims.source import Source

Retry = Callable[[Scope], Outcome | None]  # what another scope has for a claim


def judge_author(claim: Attribution, scope: Scope, credited: Sequence[Retry]) -> Outcome:
    """`credited` has each thing that they are said to have posted. One link settles the matter without it."""
    theirs = scope.by(claim.author)
    posts = [each for each in theirs.sources[:MOST_TRIED] if claim.author or _is_of_the_hall(each, claim)]
    credited = credited if len(scope.urls) != 1 or not posts else ()
    outcomes = (retry(theirs) for retry in credited)
    backing = [each.source for each in outcomes if each and each.is_supported and each.source]
    needed = min(len(credited), 1) if claim.is_shared or scope.urls else len(credited)
    if posts and len(backing) >= needed:
        source = (backing or posts)[0]
        who = f"@{claim.author} " if claim.author else "店舗の公式アカウント"
        return Outcome("matched", source.url, f"{who}の投稿です。", source)
    return _not_theirs(claim, scope, credited)


def _is_of_the_hall(source: Source, claim: Attribution) -> bool:
    return not claim.halls or not source.halls or bool(claim.halls & source.halls)


def _not_theirs(claim: Attribution, scope: Scope, credited: Sequence[Retry]) -> Outcome:
    who = f"@{claim.author} " if claim.author else "店舗の公式アカウント"
    sources = [outcome.source for retry in credited if (outcome := retry(scope))]
    sources += scope.sources[:MOST_TRIED] if scope.urls else []
    if actual := next((each for each in sources if each and each.author not in ("", claim.author)), None):
        return unsupported(f"{who}ではなく、@{actual.author} の投稿です。", actual.url)
    if grok := _named_by_grok(claim, scope):
        return supported(grok, "投稿者は Grok の要約にしかありません。")
    if scope.urls:
        return unsupported("リンク先の投稿者は取得していないため、確認できません。", scope.urls[0])
    return unsupported(f"{who}がそう投稿したことは、取得した資料では確認できません。")


def _named_by_grok(claim: Attribution, scope: Scope) -> Source | None:
    name = f"@{claim.author}" if claim.author else "公式"
    in_the_url = [url for url in scope.urls if f"/{claim.author}/status/" in url.lower()]
    for source in scope.sources[:MOST_TRIED] if in_the_url else scope.holding(name):
        if source.kind == "grok" and source.document:
            if any(url in source.citations for url in in_the_url):
                return source
            if re.search(rf"{name}(?![a-z0-9_])", source.document.text):
                return source
    return None
