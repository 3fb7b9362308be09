"""One hall's draw on one day, while it is searched for: what is known, and which page to buy next. No I/O."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta

from hall_toolkit.core.dates import jst_iso, read_instant
from hall_toolkit.core.folding import fold_width
from hall_toolkit.core.halls import Hall
from hall_toolkit.core.shapes import Post
from hall_toolkit.draws.agreement import Testimony, weigh
from hall_toolkit.draws.history import Place, Record
from hall_toolkit.draws.reading import Reading
from hall_toolkit.draws.searches import Search, Searches
from hall_toolkit.runtime.store.ledger import digest
from hall_toolkit.x.replies import Origin, Page
from hall_toolkit.x.window import Window

_NOT_WORDING = re.compile(r"https?://[!-~]+|#\w+|@[a-z0-9_]+|\s")
_SECOND = timedelta(seconds=1)
_BUSY = 3  # posts that speak of a total; with fewer, one page may well hold the whole morning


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
        self.pages = 0
        self._verdict = weigh(record.testimonies)

    @property
    def is_answered(self) -> bool:
        return self._verdict.status == "agreed" or self._has_read_everything()

    @property
    def is_final(self) -> bool:
        """Before noon, the post that settles it may be yet to come."""
        return self._verdict.status == "agreed" or (self.window.end is not None and self._has_read_everything())

    def next_step(self) -> Step | None:
        if self._has_read_everything() or any(source.is_official for source in self._verdict.sources):
            return None
        is_agreed = self._verdict.status == "agreed"
        is_firm = any(source.is_firm for source in self._verdict.sources)
        for search, pages in self._schedule():
            place, is_dear = self._place(search), pages == math.inf and search not in self.searches.own
            # The hall's own word and any correction come first; a rough count is worth a cheap look for an exact one.
            must_look = search in self.searches.own or (search == self.searches.totals and not place.pages)
            if not place.is_end and place.pages < pages and (must_look or not (is_agreed and (is_firm or is_dear))):
                return Step(search, self._window_for(search), place.next_token, is_dear)
        return None

    def turn_page(self, search: Search, page: Page) -> None:
        place = self._place(search)
        oldest = page.posts[-1]["created_at"] if page.posts else place.oldest
        turned = Place(place.pages + 1, place.posts + len(page.posts), page.next_token, oldest)
        self.record.places[self._key(search)] = turned
        self.pages += 1

    def hear(self, post: Post, origin: Origin, posted_at: datetime, reading: Reading, author: str) -> None:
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
        self.record.testimonies = sorted(known.values())
        self._verdict = weigh(self.record.testimonies)

    def _schedule(self) -> Iterator[tuple[Search, float]]:
        """Each search, and the page up to which it is read at that point."""
        searches = self.searches
        yield from ((search, math.inf) for search in searches.own)
        yield from ((search, 2) for search in searches.reporters)
        if not self._place(searches.everything).is_end:
            yield searches.totals, 2
            if self._place(searches.totals).posts < _BUSY:
                yield searches.everything, 1
            yield searches.people, 2
            if counts := sorted({each.count for each in self.record.testimonies if each.is_firm})[-4:]:
                yield searches.for_counts(counts), 1
            if not self._place(searches.people).posts:  # perhaps X ignores 人
                yield searches.people_in_words, 2
            yield from ((search, math.inf) for search in self._shares())
        yield from ((search, math.inf) for search in searches.reporters)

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
        if search in (searches.totals, searches.everything) or search.author or not end:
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
