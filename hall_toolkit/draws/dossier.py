"""What is known of one hall's draw on one day, how far it has been searched, and how two such accounts are joined."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field, replace
from datetime import time
from operator import add, attrgetter
from typing import NamedTuple

from hall_toolkit.core.halls import Hall
from hall_toolkit.draws.agreement import DrawVerdict, Testimony, weigh, with_slips
from hall_toolkit.runtime.store.ledger import digest


class Stretch(NamedTuple):
    """A span of Unix seconds, less its end, in which a search has been read. Unlike a page token, it cannot expire."""

    start: int
    end: int
    posts: int = 0
    counts: int = 0  # those of the posts that gave the hall's count


def joined(stretches: Iterable[Stretch], tally: Callable[[int, int], int] = add) -> list[Stretch]:
    merged: list[Stretch] = []
    for each in sorted(stretches):
        if merged and each.start <= (last := merged[-1]).end:
            posts, counts = tally(last.posts, each.posts), tally(last.counts, each.counts)
            merged[-1] = Stretch(last.start, max(last.end, each.end), posts, counts)
        else:
            merged.append(each)
    return merged


def newest_gap(stretches: Iterable[Stretch], start: int, end: int) -> Stretch | None:
    """The latest part of the span that is unread."""
    for each in reversed(joined(stretches)):
        if each.end < end:
            start = max(start, each.end)
            break
        end = min(end, each.start)
    return Stretch(start, end) if start < end else None


class DrawNotice(NamedTuple):
    posted_at: str
    draw_time: time


@dataclass
class Dossier:
    testimonies: list[Testimony]
    is_final: bool = False
    notice: DrawNotice | None = None  # the hall's latest word on when it draws
    earned: tuple[str, int | None] | None = None  # the status and count when enough had last been read to give them
    read: dict[str, list[Stretch]] = field(default_factory=dict)  # by a hash of the search
    struck: set[str] = field(default_factory=set)  # hashes of posts that were edited or taken back
    mutes: set[str] = field(default_factory=set)  # hashes of those that the testimonies have been held against
    checked_to: int = 0  # when it was last up to date
    edition: int = 0  # when its refresh began, in Unix seconds; the same for all the rows of one refresh
    redo: "Dossier | None" = None  # the next edition, while it is unfinished
    needs_redo: bool = False

    @property
    def since_the_draw(self) -> list[Testimony]:
        drawn = f"{self.notice.draw_time:%H:%M}" if self.notice else ""
        return [each for each in self.testimonies if each.posted_at[11:] >= drawn]

    @property
    def verdict(self) -> DrawVerdict:
        return weigh(self.since_the_draw)

    @property
    def standing(self) -> DrawVerdict | None:
        """The verdict, unless a search that was cut short has changed it, or none has yet read enough."""
        verdict = self.verdict
        if self.is_final or self.earned == (verdict.status, verdict.count):
            return verdict
        is_same_count = self.earned and verdict.count is not None and self.earned[1] == verdict.count
        return replace(verdict, status="single") if is_same_count else None

    @property
    def post_ids(self) -> set[str]:
        return {each.post_id for each in self.testimonies} | (self.redo.post_ids if self.redo else set())

    def followed_up(self, until: int) -> set[str]:
        """The posts that a call had checked when it was cut short, and so the next need not open again."""
        return {
            each.post_id
            for each in self.testimonies
            if (read := self.read.get(each.account)) and read[-1].end > self.checked_to
            if not newest_gap(read, each.second + 1, until)
        }

    def as_drawn(self, hall: Hall) -> Hall:
        """The hall, with this day's draw time."""
        return replace(hall, draw_time=self.notice.draw_time) if self.notice else hall

    def to_work_on(self, edition: int, *, is_refresh: bool) -> "Dossier":
        """A refresh starts from nothing, beside what stands, and goes on from where the last one stopped."""
        if is_refresh or self.needs_redo or (self.redo and not self.read):
            return self.redo or Dossier([], notice=self.notice, edition=max(edition, self.edition + 1))
        return self

    def strike(self, post_ids: Iterable[str]) -> None:
        """For good: no other process's copy, and no later search, brings them back."""
        self.struck |= {_mark(post_id) for post_id in post_ids}
        self.testimonies = [each for each in self.testimonies if not self.has_struck(each.post_id)]

    def has_struck(self, post_id: str) -> bool:
        return bool(self.struck) and _mark(post_id) in self.struck

    def forgetting(self, post_ids: Collection[str]) -> "Dossier | None":
        """Weighed again; None if it has no source left, since what remains is what those sources outvoted."""
        if self.post_ids.isdisjoint(post_ids):
            return self
        counts = {source.count for source in self.verdict.sources}
        left = replace(self, struck=set(self.struck), redo=self.redo and self.redo.forgetting(post_ids))
        left.strike(with_slips(self.testimonies, post_ids))
        if counts and not any(each.count in counts for each in left.testimonies):
            return None
        if self.standing:
            left.earned = (left.verdict.status, left.verdict.count)
        return left

    def updated_by(self, new: "Dossier", *, is_up_to_date: bool) -> "Dossier":
        """What the store should hold, when it holds this and a call, which may be a slow one, has `new`."""
        if new.edition > self.edition and not new.is_final and (self.is_final or not is_up_to_date):
            return replace(self, redo=self.redo.updated_by(new, is_up_to_date=False) if self.redo else new)
        if new.edition < self.edition or (new.edition == self.edition and self.is_final):
            return self
        if new.is_final:
            return Dossier(new.testimonies, is_final=True, notice=new.notice, edition=new.edition)
        return new if new.edition > self.edition or new.mutes != self.mutes else self._joined_with(new)

    def _joined_with(self, new: "Dossier") -> "Dossier":
        testimonies = sorted([*self.testimonies, *new.testimonies], key=attrgetter("is_official"))
        heard = {each.post_id: each for each in testimonies}  # a post that either knows to be the hall's stays so
        both = replace(
            self,
            struck=self.struck | new.struck,
            testimonies=sorted(heard.values()),
            notice=max(filter(None, (self.notice, new.notice)), default=None),
            read={key: joined([*self.read.get(key, ()), *new.read.get(key, ())], max) for key in self.read | new.read},
            checked_to=max(self.checked_to, new.checked_to),
        )
        both.strike(())  # what one has struck, the other may still hold
        now = (both.verdict.status, both.verdict.count)
        both.earned = now if now in (self.earned, new.earned) else new.earned or self.earned
        return both


def _mark(post_id: str) -> str:
    return digest(post_id)[:12]
