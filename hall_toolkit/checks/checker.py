"""Holds a model's text against what it was shown: first its links, then its claims."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from functools import cached_property

from hall_toolkit.checks.claims.claim_check import ClaimChecker
from hall_toolkit.checks.evidence import Shown
from hall_toolkit.checks.link_check import check_links
from hall_toolkit.checks.supplied_links import SuppliedLinks
from hall_toolkit.core.halls import HallList
from hall_toolkit.core.shapes import Claim
from hall_toolkit.runtime.hall_file import halls_in_use
from hall_toolkit.runtime.settings import ClaimCheck, Settings


@dataclass(frozen=True)
class CheckedAnswer:
    text: str  # with its marks, and without the links that nobody supplied
    sources: list[str]  # the posts and citations that it links to
    removed_links: list[str]
    claims: list[Claim]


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
        today: date | None = None,
        strangers_as_text: bool = False,
    ) -> None:
        self._shown, self._halls, self._mode, self._today = Shown.of(evidence), halls, mode, today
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
    text: str, evidence: Iterable[object], allow_links: Iterable[str] | None = None, settings: Settings | None = None
) -> CheckedAnswer:
    """Checks a model's links, numbers, quotations, authors and settings against the evidence, with no model.

    `evidence` is a list of tool results, as strings, dicts or `ToolMessage`s; a whole message list will do.
    `allow_links` names hosts that may be linked to. `settings` gives your own halls, as `HALL_HALLS_FILE` does.
    """
    if not isinstance(text, str):
        raise TypeError(f"text には回答の文字列を渡してください（{type(text).__name__} は渡せません）。")
    halls = halls_in_use(settings or Settings())
    return Checker(evidence, halls, allow_links=allow_links or ()).check(text)
