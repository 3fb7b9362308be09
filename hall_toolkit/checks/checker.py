"""Holds a model's text against what it was shown: first its links, then its claims."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import date
from functools import cached_property

from hall_toolkit.checks.claim_check import ClaimChecker
from hall_toolkit.checks.edits import without_marks
from hall_toolkit.checks.evidence import EvidenceTools, Shown, names_of
from hall_toolkit.checks.link_check import SuppliedLinks, check_links
from hall_toolkit.core.halls import HallList
from hall_toolkit.core.safe_text import one_line
from hall_toolkit.core.shapes import CheckedAnswer
from hall_toolkit.japanese import read_answer
from hall_toolkit.japanese.document import Passage
from hall_toolkit.runtime.hall_file import halls_in_use
from hall_toolkit.runtime.settings import ClaimCheck, Settings

MAX_CHARACTERS = 200_000  # of a question, or of a text to check


def joined(parts: Sequence[CheckedAnswer]) -> CheckedAnswer:
    """The first one's text, with what was found in all."""
    return replace(
        parts[0],
        sources=list(dict.fromkeys(url for part in parts for url in part.sources)),
        removed_links=list(dict.fromkeys(url for part in parts for url in part.removed_links)),
        claims=[claim for part in parts for claim in part.claims],
        places=[place for part in parts for place in part.places],
    )


class Checker:
    """Reads the evidence once, for an answer and its repair.

    `evidence` is as for `check_answer`; give a user's words as `("user", text)`. With `mode="off"` only links are
    checked, and without `checks_links` only claims. `today` is the day that 今日 means in the text, and with
    `undated_is_today` that of any sentence that names none. The text is read as it will stand under `heading`. With
    `strangers_as_text`, a link that only a post's author supplied is shown but cannot be followed.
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
        undated_is_today: bool = False,
        heading: str = "",
        strangers_as_text: bool = False,
        checks_links: bool = True,
    ) -> None:
        self.shown = Shown.of(evidence, names_of(evidence_tools))
        self.links = SuppliedLinks.of(self.shown, allow_links, strangers_as_text=strangers_as_text)
        self._halls, self._mode, self._checks_links = halls, mode, checks_links
        self._today, self._undated_is_today = today, undated_is_today
        self._above = f"## {one_line(heading)}\n\n" if heading else ""

    @property
    def today(self) -> date:
        return self._claims.today

    def check(self, text: str) -> CheckedAnswer:
        """The last thing to be done to a model's text: escape it before, never after."""
        checked = check_links(text, self.links) if self._checks_links else CheckedAnswer(text, [], [], [])
        if self._mode == "off" or not checked.text:
            return checked
        marked, claims, starts = self._claims.check(self._above + checked.text)
        unmarked, skipped = without_marks(checked.text), len(self._above)
        first = bisect_left(starts, skipped)
        text = marked.partition("\n\n")[2] if self._above else marked
        places = [unmarked.place(start - skipped) for start in starts[first:]]
        return replace(checked, text=text, claims=claims[first:], places=places)

    def passages(self, text: str) -> list[Passage]:
        skipped = len(self._above)
        found = read_answer(self._above + text, self._halls, self.today).passages
        return [replace(it, start=it.start - skipped, end=it.end - skipped) for it in found if it.start >= skipped]

    @cached_property
    def _claims(self) -> ClaimChecker:
        return ClaimChecker(self.shown, self._halls, self._today, undated_is_today=self._undated_is_today)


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
