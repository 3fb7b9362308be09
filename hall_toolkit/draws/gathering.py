"""Buys the pages that the inquiries ask for, within one call's limits."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime

from hall_toolkit.core.addresses import posted_at
from hall_toolkit.core.dates import read_instant
from hall_toolkit.core.halls import HallList
from hall_toolkit.core.prices import add_usd
from hall_toolkit.core.shapes import Post
from hall_toolkit.draws.history import mark_of
from hall_toolkit.draws.inquiry import Inquiry, Step
from hall_toolkit.draws.searches import Search
from hall_toolkit.japanese.counts import Count, read_counts, read_follow_up
from hall_toolkit.japanese.mentions import halls_of
from hall_toolkit.runtime.service_access import ServiceAccess
from hall_toolkit.services.x.client import Order, Wanted, buy, search_page
from hall_toolkit.services.x.replies import Page

MAX_SEARCHES = 60
MAX_SECONDS = 60
_PAGE = 10  # X's smallest


class OutOfSearches(Exception):
    """The call has used all its searches, or its time."""


@dataclass
class Gathering:
    access: ServiceAccess
    halls: HallList
    cap_usd: float
    inquiries: Sequence[Inquiry]
    keep: Callable[[Inquiry], None]
    pages: int = 0

    async def run(self) -> None:
        """Raises OutOfSearches, OverCap, ToolError or StoreError. What was found by then is in the inquiries."""
        deadline, slowest = time.monotonic() + MAX_SECONDS, 0.0
        steps = {inquiry: inquiry.next_step() for inquiry in self.inquiries}
        while waiting := [(inquiry, step) for inquiry, step in steps.items() if step]:
            if self.pages >= MAX_SEARCHES or (started := time.monotonic()) + slowest >= deadline:
                raise OutOfSearches
            inquiry, step = min(waiting, key=lambda each: (each[1].is_dear, -each[0].day.toordinal(), each[0].pages))
            for changed in await self._take(inquiry, step):
                steps[changed] = changed.next_step()
                self.keep(changed)
            slowest = max(slowest, time.monotonic() - started)

    async def _take(self, inquiry: Inquiry, step: Step) -> set[Inquiry]:
        order, author = Order(Wanted(ids=True), _PAGE, self.halls), step.search.author
        page = await search_page(self.access, order, step.search.query, step.window, step.next_token, self._left_usd)
        self.pages += 1
        heard = [
            (post, moment, listener, reading)
            for post in page.posts
            if self._is_current(post, page)
            and (moment := read_instant(post["created_at"]) or posted_at(post["id"]))
            and moment.date() == inquiry.day
            for listener, reading in self._read(post, page, moment, inquiry, step.search)
        ]
        is_by_known = author or step.search.is_follow_up
        muted = set() if is_by_known else await self._by_muted_accounts({post["id"] for post, *_ in heard}, step)
        for post, moment, listener, reading in heard:
            if post["id"] not in muted:
                listener.hear(post, page.origins[post["id"]], moment, reading, author)
        inquiry.turn_page(step.search, page)
        inquiry.record.seen.update(
            mark_of(post["id"])
            for post in page.posts
            if self._is_current(post, page) and inquiry.hall in halls_of(post["text"], self.halls, author)
        )
        return {inquiry, *(listener for _, _, listener, _ in heard)}

    def _read(
        self, post: Post, page: Page, moment: datetime, inquiry: Inquiry, search: Search
    ) -> Iterator[tuple[Inquiry, Count]]:
        if search.is_follow_up:
            author = page.origins[post["id"]].author_id
            older = page.posts[page.posts.index(post) + 1 :]
            theirs = [each["text"] for each in older if page.origins[each["id"]].author_id == author]
            earlier = "\n".join([inquiry.witnesses.get(author, ""), *theirs])
            if reading := read_follow_up(post["text"], moment, self.halls, earlier, inquiry.hall):
                yield inquiry, reading
            return
        # One post often lists several halls, and need be bought only once.
        listeners = [inquiry] if search.author else [each for each in self.inquiries if each.day == inquiry.day]
        readings = read_counts(post["text"], moment, self.halls, search.author)
        yield from ((each, readings[each.hall]) for each in listeners if each.hall in readings)

    def _is_current(self, post: Post, page: Page) -> bool:
        is_latest_edit = page.origins[post["id"]].versions[-1:] in ([], [post["id"]])
        return is_latest_edit and not self.halls.mute.hides(post["username"], post["text"])

    async def _by_muted_accounts(self, ids: set[str], step: Step) -> set[str]:
        """Authors are bought only for posts with a count, and only if the query had no room for a muted account."""
        terms = set(step.search.query.split())
        if not ids or all(f"-from:{account}" in terms for account in self.halls.mute.accounts):
            return set()
        order = Order(Wanted(authors=True), len(ids), self.halls)
        opened = await buy(self.access, order, lambda x: x.open(sorted(ids)), self._left_usd)
        return ids - {post["id"] for post in opened.posts if not self.halls.mute.hides(post["username"], "")}

    @property
    def _left_usd(self) -> float:
        return add_usd(self.cap_usd, -self.access.cost_usd)
