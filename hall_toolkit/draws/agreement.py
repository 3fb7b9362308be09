"""Weighs what accounts said of one hall's draw on one day. Pure, and the same in any order."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from hall_toolkit.core.shapes import Qualifier
from hall_toolkit.japanese.counts import ANY_COUNT, Kind, is_near

QUALIFIERS: dict[Kind, Qualifier] = {"exact": "exact", "about": "about", "over": "at_least", "cut_off": "at_least"}


@dataclass(frozen=True, order=True)
class Testimony:
    """One post's count, as the history keeps it. `account` and `wording` are hashes. The oldest sorts first."""

    posted_at: str  # JST, ISO 8601
    post_id: str
    account: str
    wording: str
    count: int
    kind: Kind
    is_official: bool = False

    def __post_init__(self) -> None:
        if self.count < 0 or not self.post_id.isdecimal() or self.second < 0:
            raise ValueError("A damaged testimony")

    @property
    def second(self) -> int:
        return int(datetime.fromisoformat(self.posted_at).timestamp())

    @property
    def is_firm(self) -> bool:
        return self.kind in ("exact", "cut_off")


@dataclass(frozen=True)
class DrawVerdict:
    status: Literal["agreed", "single", "disputed", "not_found"]
    sources: Sequence[Testimony] = ()
    count: int | None = None
    qualifier: Qualifier | None = None
    is_safe: bool = False  # it would stand if any one of its sources changed sides
    rivals: Sequence[int] = ()  # the numbers that it outvoted, the strongest first


def weigh(testimonies: Iterable[Testimony]) -> DrawVerdict:
    voices = _voices(sorted(testimonies))
    if not voices:
        return DrawVerdict("not_found")
    lead, *rivals = sides = sorted(_sides(voices), key=len, reverse=True)
    if official := next((each for each in reversed(voices) if each.is_official), None):
        lead = next((side for side in sides if official in side), [official])
        return DrawVerdict("agreed", sorted(lead), lead[0].count, _qualifier_of(lead), is_safe=True)
    against = len(rivals[0]) if rivals else 0
    if len(lead) < 2 * against:
        return DrawVerdict("disputed", voices)
    is_safe = len(lead) - 1 >= 2 * (against + 1) and sum(each.is_firm for each in lead) > 1
    status: Literal["agreed", "single"] = "agreed" if len(lead) > 1 else "single"
    outvoted = [side[0].count for side in rivals]
    return DrawVerdict(status, sorted(lead), lead[0].count, _qualifier_of(lead), is_safe, outvoted)


def with_slips(testimonies: Sequence[Testimony], post_ids: Collection[str]) -> set[str]:
    """The posts that go when these are forgotten. A slip does not come back when its correction goes."""
    gone = [each for each in testimonies if each.post_id in post_ids]
    slips = {
        each.wording
        for each in testimonies
        for later in gone
        if each.account == later.account and each < later and (each.count != later.count or later.kind == "withdrawn")
    }
    return {each.post_id for each in testimonies if each.post_id in post_ids or each.wording in slips}


def _voices(testimonies: Sequence[Testimony]) -> list[Testimony]:
    """Each account's latest word, unless that is a copy of another account's."""
    latest: dict[str, Testimony] = {}
    first_writer: dict[str, str] = {}
    for each in testimonies:
        first_writer.setdefault(each.wording, each.account)
        if each.kind != "withdrawn":
            latest[each.account] = each
        elif each.account in latest and each.count in (ANY_COUNT, latest[each.account].count):
            del latest[each.account]
    return sorted(each for each in latest.values() if each.is_official or first_writer[each.wording] == each.account)


def _sides(voices: Sequence[Testimony]) -> list[list[Testimony]]:
    """The voices by the number that they stand for, which is that of a side's first."""
    firm: dict[int, list[Testimony]] = {}
    for each in voices:
        if each.is_firm:
            firm.setdefault(each.count, []).append(each)
    votes = Counter(each.count for each in voices if each.is_firm)
    loose = [each for each in voices if not each.is_firm]
    repeats = Counter(each.count for each in loose)
    rough: list[list[Testimony]] = []
    # Estimates come before bounds, and a high bound before a low one, which it bears out.
    for each in sorted(loose, key=lambda each: (1, -each.count) if each.kind == "over" else (0, -repeats[each.count])):
        if near := sorted((count for count in firm if _supports(each, count)), key=lambda count: -votes[count]):
            if len(near) == 1 or votes[near[0]] > votes[near[1]]:  # else it cannot tell them apart
                firm[near[0]].append(each)
        elif side := next((side for side in rough if is_near(each.count, side[0].count)), None):
            side.append(each)
        elif each.kind != "over" or not any(side[0].count > each.count for side in (*firm.values(), *rough)):
            rough.append([each])
    return [*firm.values(), *rough]


def _supports(loose: Testimony, count: int) -> bool:
    return is_near(loose.count, count) and (loose.kind == "about" or loose.count <= count)


def _qualifier_of(side: Sequence[Testimony]) -> Qualifier:
    qualifiers = [QUALIFIERS[each.kind] for each in side if each.count == side[0].count]
    return "at_least" if "at_least" in qualifiers else qualifiers[0]
