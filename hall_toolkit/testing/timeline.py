"""All the posts that the simulated X holds: the ones that it was given, or a month of invented ones."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping
from datetime import UTC, date, datetime, timedelta
from functools import cached_property, lru_cache

from hall_toolkit.testing.invented_days import news_about, posts_about
from hall_toolkit.testing.simulated_posts import JST, SimulatedPost, time_in_id
from hall_toolkit.testing.truth import PLANNED_DAYS, DayKind, DayTruth, invent_truth, scheduled, with_plans

_DAYS = 30
_EDIT_WINDOW = timedelta(hours=1)


def _sorted(posts: Iterable[SimulatedPost]) -> tuple[SimulatedPost, ...]:
    return tuple(sorted(posts, key=lambda post: int(post.id), reverse=True))


class Timeline:
    def __init__(self, posts: Iterable[SimulatedPost] = ()) -> None:
        self._posts = _sorted(posts)

    def between(self, start: datetime | None = None, end: datetime | None = None) -> Iterator[SimulatedPost]:
        """Newest first, up to but not including `end`."""
        posts = self._around(start, end)
        return (
            post for post in posts if (not start or post.created_at >= start) and (not end or post.created_at < end)
        )

    def find(self, post_id: str) -> SimulatedPost | None:
        moment, second = time_in_id(post_id), timedelta(seconds=1)
        return next((post for post in self.between(moment - second, moment + second) if post.id == post_id), None)

    def edits(self, posts: Iterable[SimulatedPost]) -> dict[str, SimulatedPost]:
        """The next version of each post that was edited, by id, from the oldest of `posts` on."""
        times = [post.created_at for post in posts]
        nearby = self.between(min(times), max(times) + _EDIT_WINDOW) if times else ()
        return {post.edit_of.id: post for post in nearby if post.edit_of}

    def _around(self, start: datetime | None, end: datetime | None) -> Iterable[SimulatedPost]:
        newer = bisect_left(self._posts, -end.timestamp() - 1, key=lambda p: -p.created_at.timestamp()) if end else 0
        return self._posts[newer:]


class InventedTimeline(Timeline):
    """Writes a day when it is first read, and shows no post before its time."""

    def __init__(self, halls: Mapping[str, str], kind: DayKind | None) -> None:
        self.halls = halls
        self._kind = kind
        self._days: dict[date, tuple[SimulatedPost, ...]] = {}

    @cached_property
    def _today(self) -> date:
        """Fixed at first use, so that a day keeps its posts when the clock passes midnight."""
        return datetime.now(JST).date()

    def truth(self, hall: str, day: date) -> DayTruth:
        kind, reporting = scheduled(hall, day, self._today)
        truth = invent_truth(hall, self.halls[hall], day, self._kind or kind, "reported" if self._kind else reporting)
        return with_plans(truth, list(self.halls).index(hall), self._today)

    def _around(self, start: datetime | None, end: datetime | None) -> Iterator[SimulatedPost]:
        now = datetime.now(UTC)
        oldest = now - timedelta(days=_DAYS)
        first, last = (each.astimezone(JST).date() for each in (max(start or oldest, oldest), min(end or now, now)))
        for back in range((last - first).days + 1):
            day = last - timedelta(days=back)
            yield from (post for post in self._posted_on(day) if post.created_at <= now)

    def _posted_on(self, day: date) -> tuple[SimulatedPost, ...]:
        if day not in self._days:
            about = (day + timedelta(days=ahead) for ahead in range(-1, PLANNED_DAYS + 7))
            self._days[day] = _written(
                day, tuple(tuple(self.truth(hall, each) for hall in self.halls) for each in about)
            )
        return self._days[day]


@lru_cache(maxsize=64)
def _written(day: date, truths: tuple[tuple[DayTruth, ...], ...]) -> tuple[SimulatedPost, ...]:
    """`truths` has a row for the day before, the day itself, and each that could be announced on it."""
    near = (post for row in truths[1:3] for truth in row for post in posts_about(truth))
    news = (post for row in truths if row for post in news_about(row))
    return _sorted(post for post in (*near, *news) if post.created_at.date() == day)
