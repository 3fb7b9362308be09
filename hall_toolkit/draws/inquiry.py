"""One hall's draw on one day, while it is searched for: what is known, and which page to buy next. No I/O."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta

from hall_toolkit.core.dates import jst_iso, read_instant
from hall_toolkit.core.halls import Hall
from hall_toolkit.core.shapes import Post
from hall_toolkit.draws.agreement import Testimony, weigh
from hall_toolkit.draws.history import Place, Record
from hall_toolkit.draws.searches import Search, Searches
from hall_toolkit.japanese.counts import Count
from hall_toolkit.japanese.folding import fold_width
from hall_toolkit.runtime.store.ledger import digest
from hall_toolkit.services.x.replies import Origin, Page
from hall_toolkit.services.x.window import Window

_NOT_WORDING = re.compile(r"\A[rq]t ?@[a-z0-9_]+:?|https?://[!-~]+|#\w+|@[a-z0-9_]+|\s")
_SECOND = timedelta(seconds=1)
_BUSY = 3  # posts that speak of a total; with fewer, one page may well hold the whole morning
_MOST_WITNESSES = 15  # as many ids as fit in a query


@dataclass(frozen=True)
class Step:
    search: Search
    window: Window
    next_token: str
    is_dear: bool


class Inquiry:
    def __init__(self, day: date, hall: Hall, window: Window, searches: Searches, record: Record) -> None:
        self.day, self.hall, self.window, self.searches, self.record = day, hall, window, searches, record
        self.texts: dict[str, str] = {}  # by post id; never stored
        self.witnesses: dict[str, str] = {}  # by author id, the text of a count given; never stored
        self.pages = 0
        self._followed_up: set[str] = set()
        self._follow_up: Search | None = None
        self._verdict = weigh(record.testimonies)

    @property
    def is_answered(self) -> bool:
        return self._verdict.status == "agreed" or self._has_read_everything()

    @property
    def is_final(self) -> bool:
        """Before noon, the post that settles it may be yet to come."""
        return self._verdict.status == "agreed" or (self.window.end is not None and self._has_read_everything())

    def next_step(self) -> Step | None:
        if any(source.is_official for source in self._verdict.sources):
            return None
        has_read_everything = self._has_read_everything()
        for search, pages in () if has_read_everything else self._schedule():
            place, is_dear = self._place(search), pages == math.inf and search not in self.searches.own
            if not place.is_end and place.pages < pages:
                return Step(search, self._window_for(search), place.next_token, is_dear)
        if not self._verdict.is_safe and (follow_up := self._next_follow_up()):
            return Step(follow_up, self.window, self._place(follow_up).next_token, is_dear=has_read_everything)
        return None

    def turn_page(self, search: Search, page: Page) -> None:
        place = self._place(search)
        oldest = page.posts[-1]["created_at"] if page.posts else place.oldest
        turned = Place(place.pages + 1, place.posts + len(page.posts), page.next_token, oldest)
        self.record.places[self._key(search)] = turned
        self.pages += 1

    def hear(self, post: Post, origin: Origin, posted_at: datetime, reading: Count, author: str) -> None:
        """`author` is known only for the hall's own accounts and its reporters."""
        known = {each.post_id: each for each in self.record.testimonies if each.post_id not in origin.versions[:-1]}
        if author or post["id"] not in known:
            known[post["id"]] = Testimony(
                posted_at=str(jst_iso(posted_at)),
                post_id=post["id"],
                account=self._hash(origin.author_id),
                wording=self._hash(_NOT_WORDING.sub("", fold_width(post["text"]).text), reading.count),
                count=reading.count,
                kind=reading.kind,
                is_official=self.hall.owns(author),
            )
        self.texts[post["id"]] = post["text"]
        if reading.kind != "withdrawn":
            self.witnesses.setdefault(origin.author_id, post["text"])
        self.record.testimonies = sorted(known.values())
        self._verdict = weigh(self.record.testimonies)

    def _next_follow_up(self) -> Search | None:
        """A correction may be in any words and name no hall, so only its author's other posts are sure to hold it."""
        if self._follow_up and not (place := self._place(self._follow_up)).is_end and place.pages < 2:
            return self._follow_up
        accounts = {source.account for source in self._verdict.sources}
        authors = [each for each in self.witnesses if each.isdigit() and self._hash(each) in accounts]
        if not (authors := sorted(set(authors) - self._followed_up)[:_MOST_WITNESSES]):
            return None
        self._followed_up.update(authors)
        self._follow_up = self.searches.follow_up(authors)
        return self._follow_up

    def _schedule(self) -> Iterator[tuple[Search, float]]:
        """Each search, and the page up to which it is read at that point."""
        searches, verdict = self.searches, self._verdict
        yield from ((search, math.inf) for search in searches.own)
        yield from ((search, 2) for search in searches.reporters)
        if not self._place(searches.everything).is_end:
            yield searches.totals, 1 if verdict.is_safe else 2  # which holds the corrections
            is_quiet = self._place(searches.totals).posts < _BUSY
            if verdict.status != "agreed" or not any(source.is_firm for source in verdict.sources):
                yield from self._cheap_looks(is_quiet=is_quiet)
            elif not verdict.is_safe:  # two accounts can share a slip
                yield searches.people, 1
                if not self._place(searches.people).posts:
                    yield searches.draw if is_quiet else searches.people_in_words, 1
            if verdict.status != "agreed":
                yield from ((search, math.inf) for search in self._shares())
        if verdict.status != "agreed":
            yield from ((search, math.inf) for search in searches.reporters)

    def _cheap_looks(self, *, is_quiet: bool) -> Iterator[tuple[Search, float]]:
        searches = self.searches
        if is_quiet:
            yield searches.everything, 1
        yield searches.people, 2
        if counts := sorted({each.count for each in self.record.testimonies if each.is_firm})[-4:]:
            yield searches.for_counts(counts), 1
        if not self._place(searches.people).posts:  # perhaps X ignores 人
            yield searches.people_in_words, 2

    def _shares(self) -> tuple[Search, ...]:
        each = self.searches
        return each.totals, each.people, each.draw, each.other_people, each.tickets, each.rest

    def _has_read_everything(self) -> bool:
        def have_ended(*searches: Search) -> bool:
            return all(self._place(search).is_end for search in searches)

        named = have_ended(self.searches.everything) or have_ended(*self._shares())
        return named and have_ended(*self.searches.own, *self.searches.reporters)

    def _window_for(self, search: Search) -> Window:
        """The searches that follow a look at everything start where that look stopped."""
        searches, end = self.searches, self.window.end
        is_whole = search in (searches.totals, searches.everything) or search.author or search.is_follow_up
        if is_whole or not end or searches.rest == searches.everything:  # which is then read on, past that look
            return self.window
        oldest = read_instant(self._place(searches.everything).oldest)
        is_inside = oldest and self.window.start and self.window.start <= oldest < end
        return (
            replace(self.window, end=oldest.replace(microsecond=0) + _SECOND) if oldest and is_inside else self.window
        )

    def _place(self, search: Search) -> Place:
        return self.record.places.get(self._key(search), Place())

    def _key(self, search: Search) -> str:
        """A page token holds only for the search that gave it."""
        return self._hash(search.query, self._window_for(search).params(), self.window.needs_archive)

    def _hash(self, *parts: object) -> str:
        """Differs by day and hall, so that the history cannot be used to follow an account."""
        return digest(self.day.isoformat(), self.hall.slug, *parts)[:16]
