"""Buys the pages that the inquiries ask for, within one call's limits, and keeps what each page has taught."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import partial
from typing import NamedTuple

from hall_toolkit.core.addresses import time_of
from hall_toolkit.core.dates import JST
from hall_toolkit.core.halls import HallList
from hall_toolkit.core.prices import x_cost
from hall_toolkit.core.shapes import Post
from hall_toolkit.draws.dossier import Stretch
from hall_toolkit.draws.history import History
from hall_toolkit.draws.inquiry import Inquiry, Look
from hall_toolkit.japanese.counts import Count, read_counts, read_draw_time, read_follow_up
from hall_toolkit.runtime.store.forgetting import forgotten_among, mark_forgotten
from hall_toolkit.runtime.tool import ServiceAccess
from hall_toolkit.services.x.client import PAGE, Allowance, PageTokenRefused, Wanted
from hall_toolkit.services.x.query import RECENT, Window, has_every_mute
from hall_toolkit.services.x.replies import Page

MAX_SEARCHES = 60
MAX_SECONDS = 60


class _Heard(NamedTuple):
    listener: Inquiry
    post: Post
    moment: datetime
    reading: Count


@dataclass
class Gathering:
    access: ServiceAccess
    history: History
    halls: HallList
    cap_usd: float
    now: datetime
    inquiries: Sequence[Inquiry]
    searches: int = 0  # pages that the inquiries are the further for
    _next_pages: dict[tuple[str, int, int], tuple[str, Window]] = field(default_factory=dict)
    _tokenless: set[str] = field(default_factory=set)  # queries whose token X has refused

    def __post_init__(self) -> None:
        self._allowance = Allowance(self.access, self.halls, self.cap_usd, MAX_SEARCHES, MAX_SECONDS)

    async def run(self) -> None:
        """Raises OutOfTime, OverCap or ToolError. What was found by then is in the inquiries."""
        steps = {inquiry: inquiry.next_step() for inquiry in self.inquiries}
        while waiting := [(inquiry, step) for inquiry, step in steps.items() if step]:
            inquiry, step = min(waiting, key=lambda each: _turn(*each))
            taken = self._look(inquiry, step) if isinstance(step, Look) else self._open(inquiry, step)
            for changed in await taken:
                steps[changed] = changed.next_step()
                await self._keep(changed)

    async def conclude(self) -> None:
        """However `run` has ended. Raises StoreError."""
        for inquiry in self.inquiries:
            inquiry.conclude()
        # One unfinished row of a refresh, though it has read nothing, tells the next to spare the finished ones.
        markers = {each.dossier.edition: each for each in self.inquiries if not each.is_up_to_date}
        for inquiry in self.inquiries:
            if inquiry.dossier.is_final or (inquiry.dossier.edition and inquiry in markers.values()):
                await self._keep(inquiry)

    async def _keep(self, inquiry: Inquiry) -> None:
        keep = partial(self.history.keep, inquiry.day, inquiry.hall, inquiry.dossier)
        await self.access.database.run(partial(keep, is_up_to_date=inquiry.is_up_to_date))

    async def _look(self, inquiry: Inquiry, look: Look) -> list[Inquiry]:
        inquiry.pages += 1  # an opening is no turn: what it tells lasts only for this call, so is used next
        search, anew = look.search, ("", self._window(look.start, look.end))
        token, window = self._next_pages.pop((search.query, look.start, look.end), anew)
        try:
            page = await self._allowance.search(Wanted(ids=True), search.query, window, token)
        except PageTokenRefused:  # the look goes on by time instead
            self._tokenless.add(search.query)
            return []
        forgotten = await self._forgotten(page, inquiry)
        if search.is_follow_up:
            heard, is_whole = await self._corrections(page, inquiry)
        elif search.author:
            for post, moment in self._current(page) if search in inquiry.searches.own else ():
                draw_time = read_draw_time(post["text"], moment, self.halls, search.author, inquiry.day)
                if draw_time and post["id"] not in forgotten:
                    inquiry.hear_notice(moment, draw_time)
            heard, is_whole = self._counts(page, [inquiry], search.author), page.is_whole
        else:
            heard, is_whole = await self._anyones_counts(page, inquiry, search.query)
        start = look.start
        if page.next_token:  # more posts may share the oldest one's second
            seconds = [int(at.timestamp()) + 1 for post in page.posts if (at := time_of(post))]
            start = min(max(min(seconds, default=look.end), look.start + 1), look.end)
            if search.query not in self._tokenless:
                self._next_pages[search.query, look.start, start] = (page.next_token, window)
            elif start == look.end:  # only a token could get any further
                start, is_whole = look.start, False
        counts = sum(each.listener is inquiry and each.post["id"] not in forgotten for each in heard)
        inquiry.turn_page(look, Stretch(start, look.end, len(page.posts), counts), is_whole=is_whole)
        self.searches += is_whole
        return self._tell(inquiry, page, heard, forgotten, search.author)

    async def _open(self, inquiry: Inquiry, post_ids: list[str]) -> list[Inquiry]:
        spare_usd = (self.cap_usd - self.access.cost_usd - x_cost(posts=PAGE)) / 2  # leaves enough to follow them up
        post_ids = post_ids[: max(1, int(spare_usd / x_cost(posts=1)))]
        needs_authors = bool(inquiry.unvetted and self.halls.mute.accounts)
        page = await self._allowance.open(Wanted(authors=needs_authors, ids=True), post_ids)
        if gone := inquiry.dossier.post_ids.intersection(page.not_found):
            await self.access.database.run(lambda: mark_forgotten(self.access.database, gone))
        forgotten = await self._forgotten(page, inquiry)
        inquiry.close_opening(post_ids, is_whole=page.is_whole)
        return self._tell(inquiry, page, self._counts(page, [inquiry]), forgotten)

    def _tell(
        self, inquiry: Inquiry, page: Page, heard: Sequence[_Heard], forgotten: set[str], author: str = ""
    ) -> list[Inquiry]:
        """Nothing is awaited between a page's progress and its posts, so neither is ever kept without the other."""
        listeners = list(dict.fromkeys([inquiry, *(each.listener for each in heard)]))
        for listener in listeners:
            for post in page.posts:
                is_muted = self.halls.mute.hides(post["username"], post["text"])
                listener.see(post, page.origins[post["id"]], is_muted=is_muted)
        for listener, post, moment, reading in heard:
            listener.hear(post, moment, reading, author)
        for listener in listeners:
            listener.reweigh(forgotten)
        return listeners

    def _counts(self, page: Page, listeners: Sequence[Inquiry], author: str = "") -> list[_Heard]:
        halls, by_hall = self._as_drawn(listeners), {each.as_drawn: each for each in listeners}
        return [
            _Heard(by_hall[hall], post, moment, reading)
            for post, moment in self._current(page)
            if moment.date() == listeners[0].day
            for hall, reading in read_counts(post["text"], moment, halls, author).items()
            if hall in by_hall
        ]

    async def _anyones_counts(self, page: Page, inquiry: Inquiry, query: str) -> tuple[list[_Heard], bool]:
        """For all that day's halls, as a post that lists several need be bought only once; and whether it is whole."""
        heard = self._counts(page, [each for each in self.inquiries if each.day == inquiry.day])
        if not heard or has_every_mute(query, self.halls.mute):
            return heard, page.is_whole
        # Authors are bought only for posts with a count, and only if the query had no room for a mute.
        opened = await self._allowance.open(Wanted(authors=True, ids=True), sorted({each.post["id"] for each in heard}))
        allowed = {post["id"] for post, _ in self._current(opened)}
        return [each for each in heard if each.post["id"] in allowed], page.is_whole and opened.is_whole

    async def _corrections(self, page: Page, inquiry: Inquiry) -> tuple[list[_Heard], bool]:
        """What the witnesses said later, and whether X gave all that it takes to tell."""
        heard, halls, is_whole = self._counts(page, [inquiry]), self._as_drawn([inquiry]), page.is_whole
        plain = {each.post["id"] for each in heard}
        for post, moment in self._current(page):
            author_id, second = page.origins[post["id"]].author_id, int(moment.timestamp())
            source = inquiry.witness(author_id)
            if post["id"] in plain or not source or second <= source.second or moment.date() != inquiry.day:
                continue
            read = partial(read_follow_up, post["text"], moment, halls, hall=inquiry.as_drawn)
            earlier = [inquiry.texts[source.post_id]]
            if read(earlier[0]) and second > source.second + 1:  # it may be about something that came between
                window = self._window(source.second + 1, second)
                between = await self._allowance.search(Wanted(ids=True), f"from:{author_id} -is:retweet", window)
                earlier += [each["text"] for each in reversed(between.posts)]
                if not between.is_whole:
                    is_whole = False
                    continue
            if reading := read("\n".join(earlier)):
                heard.append(_Heard(inquiry, post, moment, reading))
        return heard, is_whole

    def _as_drawn(self, inquiries: Sequence[Inquiry]) -> HallList:
        moved = {each.hall: each.as_drawn for each in inquiries if each.as_drawn != each.hall}
        return replace(self.halls, halls=tuple(moved.get(hall, hall) for hall in self.halls)) if moved else self.halls

    def _current(self, page: Page) -> list[tuple[Post, datetime]]:
        """The posts that are neither muted nor edited since, and when they were written."""
        return [
            (post, moment)
            for post in page.posts
            if page.origins[post["id"]].versions[-1:] in ([], [post["id"]])
            and not self.halls.mute.hides(post["username"], post["text"])
            and (moment := time_of(post))
        ]

    async def _forgotten(self, page: Page, inquiry: Inquiry) -> set[str]:
        """To forget one version of a post is to forget them all."""
        versions = [{post_id, *origin.versions} for post_id, origin in page.origins.items()]
        if not (ids := inquiry.dossier.post_ids.union(*versions)):
            return set()
        gone = await self.access.database.run(lambda: forgotten_among(self.access.database, ids))
        return gone.union(*(each for each in versions if each & gone))

    def _window(self, start: int, end: int) -> Window:
        first, last = (datetime.fromtimestamp(each, JST) for each in (start, end))
        return Window(first, last, needs_archive=start < int((self.now - RECENT).timestamp()))


def _turn(inquiry: Inquiry, step: Look | list[str]) -> tuple[bool, bool, int, int]:
    """Cheap searches before dear ones, the newest day first, and its halls by turns."""
    return inquiry.can_wait, isinstance(step, Look) and step.is_dear, -inquiry.day.toordinal(), inquiry.pages
