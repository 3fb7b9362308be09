"""Holds a model's text against what it was shown: first its links, then its claims."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property

from hall_toolkit.checks.claims.claim_check import ClaimChecker
from hall_toolkit.checks.evidence import EvidenceTools, Shown, names_of
from hall_toolkit.checks.link_check import check_links
from hall_toolkit.checks.supplied_links import SuppliedLinks
from hall_toolkit.core.halls import HallList
from hall_toolkit.core.shapes import Claim, Review
from hall_toolkit.runtime.hall_file import halls_in_use
from hall_toolkit.runtime.settings import ClaimCheck, Settings

MAX_CHARACTERS = 200_000  # of a question, or of a text to check


@dataclass(frozen=True)
class CheckedAnswer:
    text: str  # with its marks, and without the links that nobody supplied
    sources: list[str]  # the posts and citations that it links to
    removed_links: list[str]
    claims: list[Claim]
    review: Review | None = None  # numbers of sentences; None if no model was asked


def joined(parts: Sequence[CheckedAnswer]) -> CheckedAnswer:
    """The first one's text, with what was found in all."""
    return replace(
        parts[0],
        sources=list(dict.fromkeys(url for part in parts for url in part.sources)),
        removed_links=list(dict.fromkeys(url for part in parts for url in part.removed_links)),
        claims=[claim for part in parts for claim in part.claims],
    )


class Checker:
    """Reads the evidence once, for an answer and its repair.

    `evidence` is as for `check_answer`; give a user's words as `("user", text)`. With `mode="off"` only links are
    checked. `today` is the day that 今日 means in the text. With `strangers_as_text`, a link that only a post's
    author supplied is shown but cannot be followed.
    """

    def __init__(
        self,
        evidence: Iterable[object],
        halls: HallList,
        mode: ClaimCheck = "mark",
        *,
        allow_links: Iterable[str] = (),
        evidence_tools: EvidenceTools = (),
        today: date | None = None,
        strangers_as_text: bool = False,
    ) -> None:
        self._shown = Shown.of(evidence, names_of(evidence_tools))
        self._halls, self._mode, self._today = halls, mode, today
        self.links = SuppliedLinks.of(self._shown, allow_links, strangers_as_text=strangers_as_text)

    def check(self, text: str) -> CheckedAnswer:
        """The last thing to be done to a model's text: escape it before, never after."""
        linked = check_links(text, self.links)
        text, claims = (linked.text, []) if self._mode == "off" or not text else self._claims.check(linked.text)
        return CheckedAnswer(text, linked.sources, linked.removed, claims)

    @cached_property
    def _claims(self) -> ClaimChecker:
        return ClaimChecker(self._shown, self._halls, self._today)


def check_answer(
    text: str,
    evidence: Iterable[object],
    allow_links: Iterable[str] | None = None,
    settings: Settings | None = None,
    evidence_tools: EvidenceTools = (),
) -> CheckedAnswer:
    """Checks a model's links, numbers, quotations, authors and settings against the evidence, with no model.

    `evidence` is a list of tool results, as strings, dicts or `ToolMessage`s; a whole message list will do. A message
    counts only if its tool is ours, or is named in `evidence_tools`. `allow_links` names hosts that may be linked to.
    `settings` gives your own halls, as `HALL_HALLS_FILE` does.
    """
    require_text(text)
    halls = halls_in_use(settings or Settings())
    return Checker(evidence, halls, allow_links=allow_links or (), evidence_tools=evidence_tools).check(text)


def require_text(text: object) -> None:
    if not isinstance(text, str):
        raise TypeError(f"text には回答の文字列を渡してください（{type(text).__name__} は渡せません）。")
    if len(text) > MAX_CHARACTERS:
        raise ValueError(
            f"照合できる文章は{MAX_CHARACTERS:,}文字までです（{len(text):,}文字）。分けて照合してください。"
        )
