"""The searches for a hall's facts, and how far each has been read. No I/O."""

import json
import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import NamedTuple

from pydantic import TypeAdapter

from hall_toolkit.core.addresses import posted_at
from hall_toolkit.core.dates import JST
from hall_toolkit.core.halls import Hall, HallList, Mute
from hall_toolkit.services.x.query import compose_query, limit_for, with_mutes
from hall_toolkit.services.x.replies import Page
from hall_toolkit.services.x.window import Window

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
    def at(cls, moment: datetime) -> "Position":
        return cls(int(moment.timestamp()))

    @property
    def time(self) -> datetime:
        return datetime.fromtimestamp(self.second, JST)


Stretch = tuple[Position, Position]  # the first is in it, and the second is not


@dataclass(eq=False)
class FactSearch:
    """One watermark could not hold a backlog and new posts together, so it keeps every stretch that was read."""

    name: str  # under which its progress is kept
    query: str
    author: str = ""  # a hall's own account or a reporter, if the search is of theirs
    needs_authors: bool = False  # for a mute that did not fit
    read: list[Stretch] = field(default_factory=list)
    waiting: list[Stretch] = field(default_factory=list)  # to be bought in this call, newest last
    next_token: str = ""
    _paging_from: Position | None = None  # a token holds only for the window that gave it

    def load(self, document: str) -> None:
        try:
            self.read = _joined(TypeAdapter(list[Stretch]).validate_json(document))
            for start, end in self.read:
                _ = start.time, end.time
        except (ValueError, OverflowError, OSError):
            self.read = []
            logger.warning("A search's stored progress is damaged, so it starts again.")

    def dump(self) -> str:
        return json.dumps(self.read)

    def unread(self, reach: Stretch) -> list[Stretch]:
        edges = [reach[0], *(min(max(edge, reach[0]), reach[1]) for each in self.read for edge in each), reach[1]]
        return [(start, end) for start, end in zip(edges[::2], edges[1::2], strict=True) if start < end]

    def mark_read(self, stretch: Stretch, reach: Stretch) -> None:
        self.read = [each for each in _joined([*self.read, stretch]) if each[1] >= reach[0]]

    def window(self) -> Window:
        start, end = self.waiting[-1]
        if not (self.next_token and self._paging_from):
            self._paging_from = end
        return Window(start.time, self._paging_from.time, until_id=str(self._paging_from.post or ""))

    def turn_page(self, page: Page) -> Stretch:
        """Gives the stretch that the page held."""
        start, end = self.waiting.pop()
        self.next_token = page.next_token
        if not page.next_token:
            return start, end
        times = ((posted_at(post["id"]), int(post["id"])) for post in page.posts)
        oldest = min((Position(int(at.timestamp()), post) for at, post in times if at), default=end)
        rest = oldest if start < oldest < end else end
        self.waiting.append((start, rest))
        return rest, end


def _joined(stretches: Iterable[Stretch]) -> list[Stretch]:
    joined: list[Stretch] = []
    for start, end in sorted(each for each in stretches if each[0] < each[1]):
        if joined and start <= joined[-1][1]:
            joined[-1] = joined[-1][0], max(joined[-1][1], end)
        else:
            joined.append((start, end))
    return joined


def read_by_all(searches: Sequence[FactSearch]) -> Stretch | None:
    """The latest stretch that every one of them has read."""
    common = searches[0].read
    for search in searches[1:]:
        common = _joined((max(a[0], b[0]), min(a[1], b[1])) for a in common for b in search.read)
    return common[-1] if common else None


def searches_for(asked: Sequence[Hall], halls: HallList) -> dict[Hall, list[FactSearch]]:
    """Each hall's, in the order of reading. Halls that share an account or a reporter share that search."""
    shared: dict[str, FactSearch] = {}
    return {hall: [shared.setdefault(each.name, each) for each in _searches(hall, halls)] for hall in asked}


def _searches(hall: Hall, halls: HallList) -> Iterator[FactSearch]:
    """Each leaves out what the ones before it hold, so that no post is paid for twice."""
    known = [each for each in dict.fromkeys((*hall.accounts, *hall.reporters)) if not halls.mute.hides(each, "")]
    for account in known:
        query, theirs = f"from:{account.lower()} -is:retweet", [each for each in halls if each.is_known_to(account)]
        if not any(each.owns(account) for each in halls):
            names = _any(name for each in theirs for name in (each.name, *each.aliases, *each.short_names))
            query = f"{names} {query}" if len(names) + len(query) < _LIMIT else query
        yield FactSearch(_name(query, theirs), with_mutes(query, Mute(words=halls.mute.words), _LIMIT), account)
    earlier: tuple[str, ...] = ()
    for words in (_PLANS, _RESULTS, *_in_groups(halls.topic_words)):
        room = _LIMIT - len(_any(words)) - 1
        names, _ = compose_query(None, [replace(hall, accounts=())], None, limit=room, other_spellings=True)
        whole = f"{_any(words)} {names}"
        query = with_mutes(with_mutes(whole, Mute(tuple(known), earlier), _LIMIT), halls.mute, _LIMIT)
        has_every_mute = {f"-from:{account}" for account in halls.mute.accounts} <= set(query.split())
        yield FactSearch(_name(whole, [hall]), query, needs_authors=not has_every_mute)
        earlier += words


def _name(query: str, halls: Iterable[Hall]) -> str:
    """Without the query's exclusions, which may change and leave what was read as it is."""
    return repr((query, [(hall.slug, hall.name) for hall in halls]))


def _in_groups(words: Sequence[str]) -> list[tuple[str, ...]]:
    groups: list[tuple[str, ...]] = []
    for word in (each for each in dict.fromkeys(words) if each not in (*_PLANS, *_RESULTS)):
        if groups and len(_any([*groups[-1], word])) <= _ROOM_FOR_TOPICS:
            groups[-1] += (word,)
        else:
            groups.append((word,))
    return groups


def _any(words: Iterable[str]) -> str:
    return "(" + " OR ".join(f'"{word}"' for word in dict.fromkeys(words)) + ")"
