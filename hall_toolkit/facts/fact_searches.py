"""The searches for a hall's facts, and how far each has been read. No I/O."""

import json
import logging
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cache, partial
from typing import NamedTuple

from pydantic import TypeAdapter

from hall_toolkit.core.addresses import posted_at
from hall_toolkit.core.dates import JST
from hall_toolkit.core.halls import Hall, HallList, Mute
from hall_toolkit.services.x.query import Window, any_of, compose_query, has_every_mute, limit_for, with_mutes
from hall_toolkit.services.x.replies import Page

# Plans come before results, whose words are also those of everyday chatter.
_PLANS = (
    *("来店", "取材", "収録", "周年", "生誕", "誕生日", "イベント", "新台", "新装", "入替", "増台", "リニューアル"),
    *("グランドオープン", "休業", "店休", "開店時間", "営業時間", "中止", "延期"),
)
_RESULTS = ("差枚", "全台", "全系", "末尾")
_LIMIT = limit_for(Window())
_ROOM_FOR_TOPICS = 120  # characters of a query
logger = logging.getLogger(__name__)


class Position(NamedTuple):
    """A point in X's order of posts: the start of a second, or one post within it."""

    second: int
    post: int = 0

    @classmethod
    def of(cls, post_id: str) -> "Position":
        at = posted_at(post_id)
        return cls(int(at.timestamp()) if at else 0, int(post_id))

    @property
    def time(self) -> datetime:
        return datetime.fromtimestamp(self.second, JST)


Interval = tuple[Position, Position]  # the first is in it, and the second is not
_INTERVALS = TypeAdapter(list[Interval])


@dataclass(eq=False)
class SearchProgress:
    """One watermark could not hold a backlog and new posts together, so it keeps every interval that was read."""

    name: str  # under which it is stored
    read: list[Interval] = field(default_factory=list)
    bought: list[Interval] = field(default_factory=list)  # with what this call has yet to read

    def load(self, document: str) -> None:
        try:
            read = _joined(_INTERVALS.validate_json(document))
            _ = [edge.time for interval in read for edge in interval]
            self.read = self.bought = read
        except (ValueError, OverflowError, OSError):
            logger.warning("A search's stored progress is damaged, so it starts again.")

    def unread(self, reach: Interval) -> list[Interval]:
        edges = [reach[0], *(min(max(edge, reach[0]), reach[1]) for each in self.read for edge in each), reach[1]]
        return [(start, end) for start, end in zip(edges[::2], edges[1::2], strict=True) if start < end]

    def mark_read(self, intervals: Iterable[Interval], reach: Interval) -> str:
        """Gives what to store."""
        self.read = [each for each in _joined([*self.read, *intervals]) if each[1] >= reach[0]]
        return json.dumps(self.read)


@dataclass(eq=False)
class FactSearch:
    query: str
    progress: SearchProgress
    texts: SearchProgress  # how far its posts' texts were read for the present list of halls, which others may rely on
    author: str = ""  # a hall's own account or a reporter, if the search is of theirs
    needs_authors: bool = False  # for a mute that did not fit
    leaves_out: str = ""  # the terms that keep its posts out of another hall's search
    overlaps: Sequence[tuple[SearchProgress, str]] = ()  # terms to add wherever that one has bought
    waiting: list[Interval] = field(default_factory=list)  # to be bought in this call, newest last
    next_token: str = ""
    _asked: tuple[str, Position, Position] = ("", Position(0), Position(0))  # by the request that gave the token

    def next_request(self) -> tuple[str, Window]:
        """For the newest waiting posts, as far back as the same other searches have bought theirs."""
        query, (start, end) = self.query, self.waiting[-1]
        for other, terms in self.overlaps:
            for first, last in other.bought if len(query + terms) <= _LIMIT else ():
                if first < end:
                    query, start = (query + terms, max(start, first)) if end <= last else (query, max(start, last))
        if not self.next_token or self._asked[:2] != (query, start):
            self._asked, self.next_token = (query, start, end), ""
        end, since_id = self._asked[2], str(start.post - 1) if start.post else ""
        return query, Window(start.time, end.time, since_id=since_id, until_id=str(end.post or ""))

    def turn_page(self, page: Page) -> Interval:
        """Gives the interval that the page held."""
        (first, end), start, self.next_token = self.waiting.pop(), self._asked[1], page.next_token
        if page.next_token:
            oldest = min((Position.of(post["id"]) for post in page.posts), default=end)
            start = oldest if start < oldest < end else end
        if first < start:
            self.waiting.append((first, start))
        if page.is_whole:
            self.texts.bought = _joined([*self.texts.bought, (start, end)])
        return start, end


SearchesByHall = dict[Hall, list[FactSearch]]


def _joined(intervals: Iterable[Interval]) -> list[Interval]:
    joined: list[Interval] = []
    for start, end in sorted(each for each in intervals if each[0] < each[1]):
        if joined and start <= joined[-1][1]:
            joined[-1] = joined[-1][0], max(joined[-1][1], end)
        else:
            joined.append((start, end))
    return joined


def read_by_all(searches: Sequence[FactSearch]) -> Interval | None:
    """The latest interval that every one of them has read."""
    common = searches[0].progress.read
    for search in searches[1:]:
        common = _joined((max(a[0], b[0]), min(a[1], b[1])) for a in common for b in search.progress.read)
    return common[-1] if common else None


def searches_for(halls: HallList, *, reads_photos: bool) -> SearchesByHall:
    """Each hall's, in the order of reading. Each leaves out what another holds, so that no post is paid for twice."""
    shared = cache(partial(_of_account, halls=halls, reads_photos=reads_photos))  # by halls that share an account
    searches = {hall: [shared(each) for each in _accounts_of(hall) if not halls.mute.hides(each, "")] for hall in halls}
    own = [search for hall in halls for search in searches[hall] if hall.owns(search.author)]
    earlier: tuple[str, ...] = ()
    for words in (_PLANS, _RESULTS, *_in_groups(halls.topic_words)):
        tier = {hall: _of_words(words, earlier, hall, halls) for hall in halls}
        for hall, search in tier.items():
            others = (each for each in (*tier.values(), *own) if each is not search and each not in searches[hall])
            search.overlaps = [(each.texts, each.leaves_out) for each in others]
            searches[hall].append(search)
        earlier += words
    return searches


def _accounts_of(hall: Hall) -> tuple[str, ...]:
    return tuple(dict.fromkeys(map(str.lower, (*hall.accounts, *hall.reporters))))


def _of_account(account: str, halls: HallList, reads_photos: bool) -> FactSearch:
    query, theirs = f"from:{account} -is:retweet", [each for each in halls if each.is_known_to(account)]
    names = any_of(name for each in theirs for name in (each.name, *each.aliases, *each.short_names))
    is_own = any(each.owns(account) for each in halls)
    if not is_own and len(names) + len(query) < _LIMIT:
        query = f"{names} {query}"
    progress, texts = _progress_of(query, theirs, halls)
    query = with_mutes(query, Mute(words=halls.mute.words), _LIMIT)
    search = FactSearch(query, progress, texts, author=account, leaves_out=f" -from:{account}")
    if not is_own:
        return search
    # With no key only the texts count as read. Once there is one, only the posts with photos are bought again.
    return replace(search, overlaps=[(texts, " has:images")]) if reads_photos else replace(search, progress=texts)


def _of_words(words: Sequence[str], earlier: tuple[str, ...], hall: Hall, halls: HallList) -> FactSearch:
    room = _LIMIT - len(any_of(words)) - 1
    names, _ = compose_query(None, [replace(hall, accounts=())], None, limit=room, other_spellings=True)
    whole = f"{any_of(words)} {names}"
    query = with_mutes(with_mutes(whole, Mute(_accounts_of(hall), earlier), _LIMIT), halls.mute, _LIMIT)
    # X negates no group, so a post that has only a short name beside an area word may be bought for each hall.
    leaves_out = "".join(f' -"{name}"' for name in (hall.name, *hall.aliases) if f'"{name}"' in names)
    needs_authors = not has_every_mute(query, halls.mute)
    return FactSearch(query, *_progress_of(whole, [hall], halls), needs_authors=needs_authors, leaves_out=leaves_out)


def _progress_of(query: str, its_halls: Iterable[Hall], halls: HallList) -> tuple[SearchProgress, SearchProgress]:
    """Named without the query's exclusions, which may change and leave what was read as it is."""
    name = repr((query, [(hall.slug, hall.name) for hall in its_halls]))
    return SearchProgress(name), SearchProgress(name + repr(sorted((hall.slug, hall.name) for hall in halls)))


def _in_groups(words: Sequence[str]) -> list[tuple[str, ...]]:
    groups: list[tuple[str, ...]] = []
    for word in (each for each in dict.fromkeys(words) if each not in (*_PLANS, *_RESULTS)):
        if groups and len(any_of([*groups[-1], word])) <= _ROOM_FOR_TOPICS:
            groups[-1] += (word,)
        else:
            groups.append((word,))
    return groups
