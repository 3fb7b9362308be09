"""One hall's draw on one day, while it is searched for: what is known, and which page to buy next. No I/O."""

import math
import re
from collections.abc import Collection, Iterable, Iterator
from datetime import date, datetime, time
from functools import partial
from itertools import chain, pairwise
from typing import NamedTuple

from hall_toolkit.core.dates import JST, jst_iso
from hall_toolkit.core.halls import Hall, Mute
from hall_toolkit.core.shapes import Post
from hall_toolkit.draws.agreement import DrawVerdict, Testimony, weigh, with_slips
from hall_toolkit.draws.dossier import Dossier, DrawNotice, Stretch, joined, newest_gap
from hall_toolkit.draws.searches import Search, Searches
from hall_toolkit.japanese.counts import Count
from hall_toolkit.japanese.folding import fold_width
from hall_toolkit.runtime.store.ledger import digest
from hall_toolkit.services.x.client import PAGE
from hall_toolkit.services.x.query import TOO_FRESH
from hall_toolkit.services.x.replies import Origin

_NOT_WORDING = re.compile(r"\A[rq]t ?@[a-z0-9_]+:?|https?://[!-~]+|#\w+|@[a-z0-9_]+|\s")
_MINUTE, _HOUR = 60, 3600
_STALE_AFTER = 15 * _MINUTE
_SAMPLE_MINUTES = (0, 10, 30)  # after the draw. X gives the newest first, so the earliest need windows of their own.
_BUSY = 3  # posts that speak of a total; with fewer, one page may well hold the whole morning
_RUSH = 45 * _MINUTE  # after the draw; later, most posts are about play
_MANY = 5  # accounts; fewer may share a slip
_MOST_NUMBERS = 3


class Look(NamedTuple):
    """A search over a span, newest first, until it has given this many posts."""

    search: Search
    start: int
    end: int
    posts: float = math.inf
    is_dear: bool = False
    is_spare: bool = False  # it draws on the wider sample's posts


class Inquiry:
    def __init__(
        self, day: date, hall: Hall, searches: Searches, mute: Mute, dossier: Dossier, reach: datetime, now: datetime
    ) -> None:
        """`reach` is the earliest time that X will search."""
        self.day, self.hall, self.searches, self.dossier = day, hall, searches, dossier
        self.texts: dict[str, str] = {}  # by post id; never stored
        self.pages = 0
        self.is_whole = True  # until X withholds something
        self._midnight, self._reach = int(datetime.combine(day, time.min, JST).timestamp()), int(reach.timestamp())
        self._until = min(int((now - TOO_FRESH).timestamp()), self._midnight + 24 * _HOUR)
        self._is_over = now.timestamp() >= self._midnight + 24 * _HOUR + _MINUTE
        self._author_ids: dict[str, str] = {}  # by post id; never stored
        self._spare_posts = 2 * PAGE  # for the wider sample, which could otherwise buy a whole flood
        self._edits: set[str] = set()  # the latest versions of posts that gave a count
        self._mutes = {self._hash(each) for each in (*mute.accounts, *mute.words)}
        if not dossier.mutes <= self._mutes:  # what was muted has never been bought
            dossier.read = {}
        # Posts that were heard before a mute, and count only once they have been opened and held against it.
        self.unvetted = {each.post_id for each in dossier.testimonies} if self._mutes - dossier.mutes else set()
        dossier.mutes = dossier.mutes if self.unvetted else self._mutes
        self._tried = dict(dossier.read)  # with pages that were not whole, which this call does not ask for again
        self._opened = dossier.followed_up(self._until if self._is_over else self._until - _MINUTE)
        self._verdict = dossier.verdict
        # Today's rows always have a little more to read. With many halls, they would take every call's searches.
        self.can_wait = not (self._is_over or self.unvetted) and self._until - dossier.checked_to < _STALE_AFTER

    @property
    def as_drawn(self) -> Hall:
        return self.dossier.as_drawn(self.hall)

    @property
    def can_be_searched(self) -> bool:
        """Half a morning could miss the correction. Shortly before the draw, the hall may have brought it forward."""
        is_near = self.searches.own and self._until > max(self._drawn_at - 3 * _HOUR, self._midnight)
        return self._drawn_at >= self._reach and bool(self.is_drawn or is_near)

    @property
    def is_drawn(self) -> bool:
        return self._until > self._drawn_at

    @property
    def answer(self) -> DrawVerdict | None:
        """The verdict, if enough has been read to give it."""
        if not self.is_drawn or self.unvetted:
            return None
        if self._verdict.status == "agreed":
            is_enough = self._is_official or not self._first_unread(chain(self._own(), self._morning()))
        else:
            looks = chain(self._own(), self._every_post())
            is_enough = not any(self._gap(look, self.dossier.read) for look in looks)
        return self._verdict if is_enough else None

    @property
    def standing(self) -> DrawVerdict | None:
        """Its answer, or else an earlier call's, unless that may rest on an account that has been muted since."""
        return None if self.unvetted else self.answer or self.dossier.standing

    @property
    def is_up_to_date(self) -> bool:
        return self.is_whole and not self.next_step()

    def conclude(self) -> None:
        """Only when the call is over, since another hall's page may yet bring a word on this one."""
        self.dossier.is_final = self._is_over and self.can_be_searched and self.is_up_to_date

    def next_step(self) -> Look | list[str]:
        """Or the ids of posts to open, which tells their authors, edits and deletions. Empty when it is done."""
        if due := self.unvetted or self._edits:
            return sorted(due)[:PAGE]
        if look := self._first_unread(chain(self._own(), self._morning(), self._evening())):
            return look
        witnesses = self._witnesses
        unseen = [each.post_id for each in witnesses if each.post_id not in self._opened]
        return self._follow_up([each for each in witnesses if not each.is_official]) or unseen[:PAGE]

    def turn_page(self, look: Look, stretch: Stretch, *, is_whole: bool) -> None:
        for key in self._keys(look.search):
            for read in (self._tried, self.dossier.read) if is_whole else (self._tried,):
                read[key] = joined([*read.get(key, ()), stretch])
        self.is_whole &= is_whole
        if look.is_spare:
            self._spare_posts -= stretch.posts

    def close_opening(self, post_ids: Collection[str], *, is_whole: bool) -> None:
        """One that did not come is protected, and can be checked no further."""
        self._opened.update(post_ids)
        self._edits -= self._opened
        self.is_whole &= is_whole
        if self.unvetted:
            self.unvetted -= set(post_ids)  # any other came without its author
            if not self.unvetted and self.is_whole:
                self.dossier.mutes = self._mutes

    def see(self, post: Post, origin: Origin, *, is_muted: bool) -> None:
        """Any post that came, whatever it says: an edit may have taken the number out."""
        known = {each.post_id for each in self.dossier.testimonies}
        if superseded := known.intersection(origin.versions[:-1]):
            self.dossier.strike(superseded)
            self._edits |= {origin.versions[-1]} - {post["id"]} - known
        self._edits.discard(post["id"])
        if is_muted:
            self.dossier.testimonies = [each for each in self.dossier.testimonies if each.post_id != post["id"]]
        self._opened.add(post["id"])
        self.texts[post["id"]], self._author_ids[post["id"]] = post["text"], origin.author_id

    def hear_notice(self, posted_at: datetime, draw_time: time) -> None:
        notice = DrawNotice(str(jst_iso(posted_at)), draw_time)
        self.dossier.notice = max(notice, self.dossier.notice or notice)

    def hear(self, post: Post, posted_at: datetime, reading: Count, author: str) -> None:
        """After `see`. `author` is known only for the hall's own accounts and its reporters."""
        known = {each.post_id: each for each in self.dossier.testimonies}
        if (author or post["id"] not in known) and not self.dossier.has_struck(post["id"]):
            known[post["id"]] = Testimony(
                posted_at=str(jst_iso(posted_at)),
                post_id=post["id"],
                account=self._hash(self._author_ids[post["id"]]),
                wording=self._hash(_NOT_WORDING.sub("", fold_width(post["text"]).text), reading.count),
                count=reading.count,
                kind=reading.kind,
                is_official=self.hall.owns(author),
            )
        self.dossier.testimonies = sorted(known.values())

    def reweigh(self, forgotten: Collection[str]) -> None:
        """After each page that has touched it."""
        self.dossier.strike(with_slips(self.dossier.testimonies, forgotten))
        self._verdict = self.dossier.verdict
        # That nothing has been posted yet will soon be untrue.
        if self.answer and (self._verdict.sources or self._until >= self._morning_ends_at):
            self.dossier.earned = (self._verdict.status, self._verdict.count)
        if self.is_up_to_date:
            self.dossier.checked_to = self._until

    def witness(self, author_id: str) -> Testimony | None:
        return next((each for each in self._witnesses if each.account == self._hash(author_id)), None)

    @property
    def _witnesses(self) -> list[Testimony]:
        """The sources; and with no safe lead, a page of those who were outvoted, copied a text or took a count back."""
        sources = self._verdict.sources
        others = {each.account: each for each in self.dossier.since_the_draw if each.kind != "withdrawn"}
        rest = [others[account] for account in sorted(others.keys() - {each.account for each in sources})]
        return [*sources, *(() if self._verdict.is_safe else rest[:PAGE])]

    @property
    def _drawn_at(self) -> int:
        clock = self.as_drawn.draw_time
        return self._midnight + clock.hour * _HOUR + clock.minute * _MINUTE

    @property
    def _morning_ends_at(self) -> int:
        return min(max(self._midnight + 12 * _HOUR, self._drawn_at + 2 * _HOUR), self._midnight + 24 * _HOUR)

    @property
    def _is_official(self) -> bool:
        return any(source.is_official for source in self._verdict.sources)

    @property
    def _ignores_one_character(self) -> bool:
        """As far as can be told: the search for 人 has found nothing."""
        return not self._found(self.searches.people).posts

    def _in_morning(self, search: Search, posts: float = math.inf) -> Look:
        start, end = max(self._drawn_at, self._reach), min(self._morning_ends_at, self._until)
        return Look(search, start, end, posts, is_dear=posts == math.inf)

    def _own(self) -> Iterator[Look]:
        start = max(self._midnight - 12 * _HOUR, self._reach)
        return (Look(search, start, self._until) for search in self.searches.own)

    def _morning(self) -> Iterator[Look]:
        """Lazy, and taken from the top after each page, since what it asks for depends on what has been heard."""
        searches, verdict = self.searches, self._verdict
        if self._is_official or not self._first_unread(self._every_post()):
            return
        yield from (self._in_morning(search, 2 * PAGE) for search in searches.reporters)
        yield self._in_morning(searches.totals, PAGE if verdict.is_safe else 2 * PAGE)  # which holds the corrections
        if self._found(searches.totals).posts < _BUSY:
            yield self._in_morning(searches.others, PAGE)
        if verdict.status in ("agreed", "not_found"):  # otherwise there is a number to search for, which is cheaper
            yield from self._sample()
        firm = [each.count for each in verdict.sources if each.is_firm]
        if verdict.status == "agreed":
            yield from self._numbers(verdict.rivals)  # a rival that a sample met once may be the many
            if not firm:
                yield self._in_morning(searches.people, 2 * PAGE)
            # A safe lead needs no more if it is large, or was met both with and without a total's words.
            is_borne_out = all(self._found(search).counts for search in (searches.totals, searches.people))
            if not (verdict.is_safe and (is_borne_out or len(verdict.sources) >= _MANY)):
                yield from self._wider_sample(firm)
        else:
            yield self._in_morning(searches.people, 2 * PAGE)
            yield from self._numbers(firm)
            if self._ignores_one_character:
                yield self._in_morning(searches.people_in_words, 2 * PAGE)
            yield from self._every_post()

    def _sample(self) -> Iterator[Look]:
        """The first posts after the draw, until they are enough or one that has no word of a total gives a count."""
        totals, people, others = self.searches.totals, self.searches.people, self.searches.others
        morning = self._in_morning(people)
        edges = [min(morning.start + minutes * _MINUTE, morning.end) for minutes in _SAMPLE_MINUTES]
        windows = list(pairwise([*edges, morning.end]))
        for (start, end), enough in zip(windows, (PAGE, PAGE // 2, 0), strict=True):
            yield from (Look(search, start, end, PAGE) for search in (totals, people))
            for first, last in windows if self._ignores_one_character else ():
                yield Look(others, first, last, PAGE)
                if self._found(others, last).posts >= PAGE:
                    break
            sampled = self._found(people, end)
            if sampled.counts or sampled.posts >= enough or self._found(others, end).counts:
                return

    def _wider_sample(self, lead: list[int]) -> Iterator[Look]:
        """For a lead of a few: the many may have come later, or have written 123/1480."""
        searches, morning = self.searches, self._in_morning(self.searches.people)
        if self._ignores_one_character or len(lead) > 2:
            yield from self._numbers(lead)  # they may not be so few
        if self._spare_posts > 0:
            look = partial(Look, start=max(morning.start, self.dossier.checked_to), is_spare=True)
            onset, rush = (min(morning.start + seconds, morning.end) for seconds in (5 * _MINUTE, _RUSH))
            yield from (look(search, end=rush) for search in (searches.totals, searches.people))
            yield look(searches.others, end=onset, posts=PAGE)
            yield from (look(search, end=rush) for search in searches.shares[1:-1])  # all but the ticket numbers
            yield look(searches.people_in_words if self._ignores_one_character else searches.people, end=morning.end)

    def _numbers(self, counts: Iterable[int]) -> Iterator[Look]:
        for count in list(dict.fromkeys(counts))[:_MOST_NUMBERS]:
            yield self._in_morning(self.searches.for_count(count), 2 * PAGE)

    def _every_post(self) -> Iterator[Look]:
        return map(self._in_morning, (self.searches.totals, *self.searches.reporters, *self.searches.shares))

    def _evening(self) -> Iterator[Look]:
        ends_at = self._morning_ends_at
        morning = (each for each in self.dossier.testimonies if self._drawn_at <= each.second < ends_at)
        is_settled = self._verdict.status == "agreed" and (self._is_official or weigh(morning).status == "agreed")
        if not is_settled:
            for search in (self.searches.recap, *self.searches.reporters_recaps):
                yield Look(search, ends_at, self._until, is_dear=True)
            if self._ignores_one_character:
                yield Look(self.searches.bare_recap, ends_at, self._until, PAGE, is_dear=True)

    def _follow_up(self, witnesses: list[Testimony]) -> Look | None:
        """A correction need not name the hall, so only its author's later posts are sure to hold it."""
        unread = [
            (gap, author_id, each)
            for each in witnesses
            if (author_id := self._author_ids.get(each.post_id, "")).isdecimal()
            and (gap := newest_gap(self._tried.get(each.account, ()), each.second + 1, self._until))
        ]
        if not unread:
            return None
        end = max(gap.end for gap, _, _ in unread)
        together = [each for each in unread if each[0].end == end][: self.searches.most_witnesses]
        gaps, author_ids, sources = zip(*together, strict=True)
        start, keys = min(gap.start for gap in gaps), [each.account for each in sources]
        # Among the sources themselves, only a correction's words are asked for, or they would all be bought again.
        after_sources = max(each.second for each in witnesses) + 1 if self._verdict.is_safe else start
        if end <= after_sources:
            return Look(self.searches.corrections(author_ids, keys), start, end)
        search = self.searches.follow_up(author_ids, {each.count for each in sources}, keys)
        return Look(search, max(start, after_sources), end)

    def _first_unread(self, looks: Iterable[Look]) -> Look | None:
        """Narrowed to the span that is to be read next."""
        for look in looks:
            if gap := self._gap(look, self._tried):
                mine = self._tried.get(self._keys(look.search)[0], ())
                if sum(each.posts for each in mine if each.end >= gap.end and each.start < look.end) < look.posts:
                    return look._replace(start=gap.start, end=gap.end)
        return None

    def _gap(self, look: Look, read: dict[str, list[Stretch]]) -> Stretch | None:
        keys = (*self._keys(look.search), *look.search.within)
        return newest_gap((each for key in keys for each in read.get(key, ())), look.start, look.end)

    def _found(self, search: Search, before: float = math.inf) -> Stretch:
        """The tallies of what the search has read."""
        read = [each for each in self._tried.get(search.keys[0], ()) if each.start < before]
        return Stretch(0, 0, sum(each.posts for each in read), sum(each.counts for each in read))

    def _keys(self, search: Search) -> tuple[str, ...]:
        """A count that the hall posted before its usual draw time was passed over, until its notice was read."""
        is_early = search in self.searches.own and (draw_time := self.as_drawn.draw_time) < self.hall.draw_time
        return (f"{search.keys[0]} {draw_time}",) if is_early else search.keys

    def _hash(self, *parts: object) -> str:
        """Differs by day and hall, so that the history cannot be used to follow an account."""
        return digest(self.day.isoformat(), self.hall.slug, *parts)[:16]
