"""A claim with its verdict and its place in the text."""

from dataclasses import dataclass

from hall_toolkit.checks.claims.source import Fact, Source
from hall_toolkit.core.shapes import ClaimKind, Verdict


@dataclass(frozen=True)
class Outcome:
    verdict: Verdict
    url: str | None
    reason: str
    source: Source | None = None  # what supports it; None for a sum
    fact: Fact | None = None

    @property
    def is_supported(self) -> bool:
        return self.verdict != "unsupported"


@dataclass(frozen=True)
class Finding:
    start: int
    end: int
    kind: ClaimKind
    outcome: Outcome
    is_quoted: bool = False  # inside a quotation, whose mark serves for it too


def unsupported(reason: str, url: str | None = None) -> Outcome:
    return Outcome("unsupported", url, reason)


def supported(source: Source, reason: str, fact: Fact | None = None) -> Outcome:
    url = fact.url if fact else source.url
    if source.is_secondhand:
        return Outcome("secondhand", url, f"{reason}元の投稿や画像で確かめてください。", source, fact)
    return Outcome("matched", url, reason, source, fact)
