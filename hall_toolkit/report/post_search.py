"""The report's own X call: small searches that take turns under one dollar cap, and the cited posts opened.

No model is offered it. It is a tool so that it passes every guard.
"""

import logging
from collections.abc import Awaitable, Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from functools import partial
from itertools import groupby
from typing import Any

from typing_extensions import TypedDict

from hall_toolkit.core.arguments import Arguments
from hall_toolkit.core.dates import jst_iso, read_instant
from hall_toolkit.core.errors import StoreError, ToolError
from hall_toolkit.core.halls import Hall, HallList
from hall_toolkit.core.report_document import Coverage, Extent
from hall_toolkit.core.results import error_fields
from hall_toolkit.core.shapes import Post
from hall_toolkit.japanese.mentions import find_mentions, halls_of
from hall_toolkit.report.brief import ReportHours
from hall_toolkit.report.gaps import PAST_XS_REACH, explain
from hall_toolkit.runtime.store.forgetting import forgotten_among
from hall_toolkit.runtime.tool import CallContext, PreparedCall, ServiceAccess, Tool
from hall_toolkit.services.x.client import (
    Allowance,
    OutOfTime,
    OverCap,
    PageTokenRefused,
    Wanted,
)
from hall_toolkit.services.x.query import Window, compose_query, has_every_mute, limit_for, window_between, with_mutes
from hall_toolkit.services.x.replies import WITHHELD, Page

POST_SEARCH = "search_posts_for_report"
VISITS = ("来店", "取材", "収録", "ライター", "演者", "ゲスト")
MACHINES = ("新台", "入替", "入れ替え", "導入", "新装", "増台")
RESULTS = ("周年", "差枚", "全台")
NOTICES, TOPICS, OCCASIONS, THE_REST = "告知", "来店・新台", "周年・結果", "そのほかの投稿"  # as gaps name them

_CAP_USD = 1.0
_FOR_NOTICES_USD = 0.65  # what may be gone before the other searches have had a turn
_WITH_AUTHORS_USD = 0.6  # after which pages come without them, at a third of the price
_BEFORE_OPENING_USD = 0.8  # which leaves some to open the cited posts
_QUIET_DAY_POSTS = 30
_OPENED_FIRST = 24  # of the counts' sources, before any search
_MOST_REQUESTS, _MOST_SECONDS, _MOST_FAILURES = 240, 120, 2  # with the other two calls', X's 450 requests
_CAPPED = (
    f"投稿が多く、1回の日報の検索の上限（${_CAP_USD:.0f}、{_MOST_SECONDS}秒）に達しました。"
    "店舗を1つに絞って実行するか、届いていない時間帯を X で直接検索してください。"
)
logger = logging.getLogger(__name__)


class PostSearchArguments(Arguments):
    halls: list[str]
    date: str
    count_sources: list[str] = []  # noqa: RUF012 (Pydantic copies it)
    cited: list[str] = []  # noqa: RUF012 (by Grok, then by facts)


class HallSearch(TypedDict):
    post_ids: list[str]
    coverage: list[Coverage]
    extent: Extent
    missing: dict[str, str]  # why, by label


class PostsFound(TypedDict):
    posts: list[Post]
    halls: dict[str, HallSearch]  # by slug
    stale: list[str]  # ids that are gone, protected, or an earlier version
    hidden: list[str]  # ids that are muted or forgotten
    unopened: str | None  # why some of the cited posts could not be looked at
    has_failed: bool  # a request did
    cautions: list[str]


@dataclass
class _Lane:
    """One search, and how far it has been read."""

    hall: Hall
    label: str
    words: Sequence[str]
    query: str
    window: Window
    problem: str | None  # why it is not whole, even at its end
    posts: list[Post] = field(default_factory=list)
    token: str = ""
    resumed_at: datetime | None = None  # where it began again, after X had refused its token
    pages: int = 0
    has_ended: bool = False
    is_stuck: bool = False

    @property
    def oldest(self) -> datetime | None:
        return min(filter(None, (read_instant(post["created_at"]) for post in self.posts)), default=None)


class PostSearch(PreparedCall):
    def __init__(self, asked: PostSearchArguments, context: CallContext) -> None:
        self._asked, self._context, self._hours = asked, context, ReportHours.of(asked.date)
        self._halls = context.halls.within(asked.halls, context.selections)
        self._posts: dict[str, Post] = {}  # only those that came with their authors
        self._stale: set[str] = set()
        self._tried: set[str] = set()
        self._cautions: list[str] = []
        self._failures: list[ToolError] = []
        self._answers = 0
        self._unopened: str | None = None
        self._too_old: set[str] = set()
        hours = self._hours
        # A hall's morning, its afternoon and its replies are searched apart, so that no flood of one buries another.
        self._notices = [
            *self._lanes(NOTICES, hours.notices_start, hours.noon, only="-is:reply"),
            *self._lanes(NOTICES, hours.noon, hours.end, only="-is:reply"),
        ]
        self._replies = self._lanes(NOTICES, hours.notices_start, hours.end, only="is:reply")
        self._news = [
            *self._lanes(TOPICS, hours.start, hours.end, VISITS),
            *self._lanes(OCCASIONS, hours.start, hours.results_end, RESULTS),
            *self._lanes(TOPICS, hours.start, hours.end, MACHINES),
        ]
        self._key = [*self._notices, *self._replies, *self._news]
        self._rest = self._lanes(THE_REST, hours.start, hours.end)
        if self._too_old and not (self._news or asked.count_sources or asked.cited):
            raise ToolError("x_recent_search_out_of_range", PAST_XS_REACH)

    def _lanes(
        self, label: str, start: datetime, end: datetime, words: Sequence[str] = (), only: str = ""
    ) -> list[_Lane]:
        context, mute = self._context, self._context.halls.mute
        try:
            window = window_between(start, end, context.now, is_search=True, has_archive=context.settings.x_archive)
        except ToolError as error:  # hours that are still to come are no gap
            self._too_old.update([label] if error.code == "x_recent_search_out_of_range" else [])
            return []
        limit = limit_for(window)

        def query(hall: Hall) -> str:
            if label == NOTICES:
                accounts = " OR ".join(f"from:{account}" for account in hall.accounts)
                return with_mutes(f"({accounts}) {only} -is:retweet", mute, limit)
            # Only next morning's results lie outside the hours of the hall's own searches.
            named = hall if label == OCCASIONS else replace(hall, accounts=())
            return compose_query(" OR ".join(words), [named], None, limit=limit, other_spellings=True, mute=mute)[0]

        halls = [hall for hall in self._halls if hall.accounts or label != NOTICES]
        return [_Lane(hall, label, words, query(hall), window, window.caution and PAST_XS_REACH) for hall in halls]

    async def send(self, access: ServiceAccess) -> Any:
        self._access = access
        self._allowance = Allowance(access, self._context.halls, _CAP_USD, _MOST_REQUESTS, _MOST_SECONDS)
        sources, cited = self._asked.count_sources, self._asked.cited
        hidden = await self._forgotten([*sources, *cited])
        self._tried |= hidden
        await self._open(sources[:_OPENED_FIRST])
        await self._take_turns(self._notices, _FOR_NOTICES_USD)
        await self._take_turns([lane for lane in self._key if not lane.pages], _CAP_USD, most_pages=1)
        await self._take_turns(self._key, _BEFORE_OPENING_USD)
        await self._take_turns(self._rest, _BEFORE_OPENING_USD)
        # A busy day's chatter is not shown. Authors go to the short searches first, and to a flood last.
        lanes = sorted([*self._key, *(lane for lane in self._rest if lane.has_ended)], key=lambda lane: len(lane.posts))
        found = {post["id"]: post for lane in lanes for post in lane.posts}
        ours = [each for each, post in found.items() if not is_about_elsewhere(post, self._context.halls)]
        await self._open([*cited, *sources, *ours])
        if self._failures and not self._answers:
            raise self._failures[0]
        for failure in self._failures:
            logger.warning("%s: %s", failure.code, access.masked(failure))
        posts = found | self._posts
        hidden |= await self._forgotten(list(posts))
        mute = self._context.halls.mute
        hidden |= {each for each, post in posts.items() if mute.hides(post["username"], post["text"])}
        stale = self._stale | {each for each, post in posts.items() if "superseded_by" in post}
        return PostsFound(
            posts=[post for each, post in posts.items() if each not in hidden and each not in stale],
            halls={hall.slug: self._account_of(hall) for hall in self._halls},
            stale=sorted(stale),
            hidden=sorted(hidden),
            unopened=self._unopened,
            has_failed=bool(self._failures),
            cautions=list(dict.fromkeys(each for each in self._cautions if each != WITHHELD)),
        )

    async def _take_turns(self, lanes: list[_Lane], cap_usd: float, most_pages: int = _MOST_REQUESTS) -> None:
        """A page each, round after round, so that what a flood leaves unread is its own."""
        while lanes := [lane for lane in lanes if not (lane.has_ended or lane.is_stuck) and lane.pages < most_pages]:
            for lane in lanes:
                if (lane.label == THE_REST and self._is_busy()) or not await self._next_page(lane, cap_usd):
                    return

    def _buys_authors(self, lane: _Lane) -> bool:
        """Not once money is short, unless they are needed to tell a hall's own post, or a muted one."""
        if lane.label == NOTICES or not has_every_mute(lane.query, self._context.halls.mute):
            return True
        has_met_a_flood = any(each.pages and not each.has_ended for each in self._news)
        return not (lane.label == THE_REST or has_met_a_flood or self._access.cost_usd >= _WITH_AUTHORS_USD)

    async def _next_page(self, lane: _Lane, cap_usd: float) -> bool:
        """False when no search can go on."""
        wanted = Wanted(authors=self._buys_authors(lane), details=True)
        window = replace(lane.window, end=lane.resumed_at + timedelta(seconds=1)) if lane.resumed_at else lane.window
        try:
            page = await self._buy(lambda: self._allowance.search(wanted, lane.query, window, lane.token), cap_usd)
        except PageTokenRefused:  # which was free: go on from the oldest post instead
            lane.is_stuck = lane.resumed_at is not None and lane.resumed_at == lane.oldest
            lane.token, lane.resumed_at = "", lane.oldest
            return True
        except (OverCap, OutOfTime):
            return False
        except ToolError as error:
            lane.problem, lane.is_stuck = explain(error_fields(error)), True
            return True
        lane.posts += page.posts
        lane.pages, lane.token, lane.has_ended = lane.pages + 1, page.next_token, not page.next_token
        lane.problem = lane.problem if page.is_whole else WITHHELD
        self._posts |= {post["id"]: post for post in page.posts if wanted.authors}
        return True

    async def _open(self, ids: Sequence[str]) -> None:
        """As many as there is money for, in their order."""
        wanted = [each for each in dict.fromkeys(ids) if each not in self._tried and each not in self._posts]
        self._tried.update(wanted)
        size, why = _OPENED_FIRST, _CAPPED
        while some := wanted[:size]:
            try:
                page = await self._buy(
                    partial(self._allowance.open, Wanted(authors=True, details=True), some), _CAP_USD
                )
            except (OverCap, OutOfTime):
                size = len(some) // 2
            except ToolError as error:
                size, why = 0, explain(error_fields(error))
            else:
                self._posts |= {post["id"]: post for post in page.posts}
                self._stale.update(page.not_found, page.unavailable)
                self._unopened, wanted = self._unopened if page.is_whole else WITHHELD, wanted[size:]
        if {*self._asked.count_sources, *self._asked.cited}.intersection(wanted):
            self._unopened = why

    async def _buy(self, request: Callable[[], Awaitable[Page]], cap_usd: float) -> Page:
        """Raises as the allowance does."""
        if len(self._failures) >= _MOST_FAILURES or any(each.block_seconds for each in self._failures):
            raise self._failures[-1]
        self._allowance.usd = cap_usd
        try:
            page = await request()
        except ToolError as error:
            self._failures.append(error)
            raise
        self._answers += 1
        self._cautions += page.cautions
        return page

    async def _forgotten(self, ids: list[str]) -> set[str]:
        database = self._access.database
        try:
            return await database.run(lambda: forgotten_among(database, ids))
        except StoreError:
            if not self._answers:
                raise
            return set()  # what has been paid for is still given

    def _is_busy(self) -> bool:
        known = {post["id"]: post for lane in (*self._news, *self._rest) for post in lane.posts} | self._posts
        halls = self._context.halls
        ours = [
            post
            for post in known.values()
            if (at := read_instant(post["created_at"])) and self._hours.start <= at < self._hours.end
            if set(halls_of(post["text"], halls, post["username"])) & set(self._halls)
            if not halls.mute.hides(post["username"], post["text"])
        ]
        return len(ours) >= _QUIET_DAY_POSTS

    def _account_of(self, hall: Hall) -> HallSearch:
        """What was really searched for this hall, and what was not."""
        key = [lane for lane in self._key if lane.hall == hall]
        rest = [lane for lane in self._rest if lane.hall == hall]
        too_old = [label for label in (NOTICES, TOPICS, OCCASIONS) if label in self._too_old]
        missing = {label: PAST_XS_REACH for label in too_old if hall.accounts or label != NOTICES}
        missing |= {lane.label: lane.problem or _CAPPED for lane in key if lane.problem or not lane.has_ended}
        has_key_posts = not missing
        is_whole = bool(rest) and all(lane.has_ended and not lane.problem for lane in rest)
        if has_key_posts and rest and not is_whole and not self._is_busy():
            missing[THE_REST] = rest[0].problem or _CAPPED
        read = [lane for lane in key if lane.pages] + [lane for lane in rest if lane.has_ended]
        extent: Extent = "partial" if not has_key_posts else "whole" if is_whole else "key_posts"
        return HallSearch(
            post_ids=list(dict.fromkeys(post["id"] for lane in read for post in lane.posts)),
            coverage=list(self._coverage([*key, *(lane for lane in rest if lane.has_ended)])),
            extent=extent if read else "failed",
            missing=missing,
        )

    def _coverage(self, lanes: list[_Lane]) -> Iterator[Coverage]:
        for (label, words), group in groupby(lanes, lambda lane: (lane.label, lane.words)):
            same = list(group)
            if not any(lane.pages for lane in same):
                continue
            ends = [lane.window.last or self._context.now for lane in same]
            unread = [lane.oldest or end for lane, end in zip(same, ends, strict=True) if not lane.has_ended]
            yield Coverage(
                reach="all" if label == THE_REST else "with_words",
                names=names_in(same[0].query, same[0].hall),
                words=list(words),
                accounts=list(same[0].hall.accounts) if label == NOTICES else [],
                searched_from=jst_iso(max(unread) if unread else same[0].window.start) or "",
                searched_to=jst_iso(max(ends)) or "",
                has_more=bool(unread) or any(lane.problem == WITHHELD for lane in same),
            )


def is_about_elsewhere(post: Post, halls: HallList) -> bool:
    """Another branch or another place, and none of our halls."""
    text, author = post["text"], post["username"]
    return not halls_of(text, halls, author) and any(each.hall is None for each in find_mentions(text, halls, author))


def names_in(query: str, hall: Hall) -> list[str]:
    """The spellings that there was room for."""
    names = [name for name in (hall.name, *hall.aliases) if f'"{name}"' in query]
    return names + [
        f"{name}（{'・'.join(hall.area)}と一緒のとき）" for name in hall.short_names if f"({name} (" in query
    ]


post_search_tool = Tool(POST_SEARCH, "x", "", PostSearchArguments, (), PostSearch)
