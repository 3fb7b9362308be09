"""The span of time that X will search."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from hall_toolkit.core.dates import time_label
from hall_toolkit.core.errors import ToolError, invalid

_TOO_FRESH = timedelta(seconds=30)  # X rejects a time that is only seconds old
_RECENT_REACH = timedelta(days=7) - timedelta(minutes=1)
_FIRST_TIMELINE_POST = datetime(2010, 11, 6, 0, 0, 1, tzinfo=UTC)
_FIRST_POST = datetime(2006, 3, 21, tzinfo=UTC)


@dataclass(frozen=True)
class Window:
    start: datetime | None = None
    end: datetime | None = None  # which X leaves out; None is now
    needs_archive: bool = False
    caution: str | None = None
    since_id: str = ""  # in place of `start`: only posts newer than this one
    until_id: str = ""  # in place of `end`: only posts older than this one

    @property
    def last(self) -> datetime | None:
        """The end as people say it: a window that ends at 9:46 covers 9:45."""
        return self.end and self.end - timedelta(seconds=not self.end.second)

    def params(self) -> dict[str, str]:
        bounds = {"start_time": None if self.since_id else self.start, "end_time": None if self.until_id else self.end}
        times = {name: f"{at.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}" for name, at in bounds.items() if at}
        return times | {name: each for name, each in (("since_id", self.since_id), ("until_id", self.until_id)) if each}


def window_between(start: datetime, end: datetime, now: datetime, *, is_search: bool, has_archive: bool) -> Window:
    """As much of the span as X will search. Raises ToolError if that is none of it."""
    latest = now - _TOO_FRESH
    if start >= latest:
        raise ToolError(
            "x_date_from_future",
            f"date_from: まだ始まっていない日の投稿は取得できません（今は日本時間で {now:%Y-%m-%d %H:%M} です）。"
            "今後の予定を調べるときは、告知が投稿された日を指定してください。",
        )
    sent_end = end if end <= latest else None
    recent = (now - _RECENT_REACH).replace(microsecond=0)
    if is_search and start >= recent:
        return Window(start, sent_end)
    if is_search and not has_archive:
        if recent >= end:
            raise ToolError(
                "x_recent_search_out_of_range",
                f"date_from / date_to: キーワード検索でさかのぼれるのは直近7日（{recent:%Y-%m-%d} 以降）です。"
                "それより前は、username だけの指定か investigate_hall_with_grok を使ってください。",
            )
        caution = f"キーワード検索は直近7日に限られるため、{time_label(recent)}（日本時間）より前は調べていません。"
        return Window(recent, sent_end, caution=caution)
    earliest = _FIRST_POST if is_search else _FIRST_TIMELINE_POST
    if earliest >= end:
        raise invalid("date_from / date_to", f"X から取得できるのは {earliest:%Y-%m-%d} 以降の投稿です。")
    return Window(max(start, earliest), sent_end, needs_archive=is_search)
