"""What X is asked: the query, and the span of time that it will search."""

import re
import secrets
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import zip_longest

from hall_toolkit.core.dates import time_label
from hall_toolkit.core.errors import ToolError, invalid
from hall_toolkit.core.halls import Hall, Mute
from hall_toolkit.services.x.query_check import can_stand_alone

TOO_FRESH = timedelta(seconds=30)  # X rejects a time that is only seconds old
_RECENT_REACH = timedelta(days=7, minutes=-1)
RECENT = timedelta(days=7, minutes=-3)  # the same for a call of many searches, which is still within it at its end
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
    latest = now - TOO_FRESH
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


_NO_MUTE = Mute()
_KATAKANA = re.compile("[ァ-ヺー]+")


def limit_for(window: Window) -> int:
    return 1024 if window.needs_archive else 512


def compose_query(
    query: str | None,
    halls: Sequence[Hall],
    username: str | None,
    *,
    limit: int,
    other_spellings: bool,
    mute: Mute = _NO_MUTE,
) -> tuple[str, bool]:
    """The query, and whether any other spelling had to be left out to keep it within `limit`."""
    if query and not (halls or username or can_stand_alone(query)):
        raise invalid("query", "除外（-語）や is:、has:、lang: だけでは検索できません。語か halls を加えてください。")

    def around(terms: list[str]) -> str:
        names = f"({' OR '.join(terms)})" if len(terms) > 1 else "".join(terms)
        parts = (query and f"({query})", names, username and f"from:{username}", "-is:retweet")
        return " ".join(filter(None, parts))

    terms = [f'"{hall.name}"' for hall in halls]
    if len(around(terms)) > limit:
        raise invalid("halls", f"検索式が X の上限（{limit}文字）を超えます。店舗を減らすか query を短くしてください。")
    is_trimmed = False
    # Each hall's best extra term comes before any hall's second best.
    for rank in zip_longest(*map(_extra_terms, halls)) if other_spellings else ():
        for term in rank:
            if term is None or term in terms:
                continue
            if len(around([*terms, term])) <= limit:
                terms.append(term)
            else:
                is_trimmed = True
    return with_mutes(around(terms), mute, limit), is_trimmed


def with_mutes(query: str, mute: Mute, limit: int) -> str:
    """Leaves muted posts unbought, as far as there is room. The caller must still hide those that come."""
    words = (word for word in mute.words if word.isprintable() and not {'"', "\\"} & set(word))
    for term in (*(f' -"{word}"' for word in words), *(f" -from:{account}" for account in mute.accounts)):
        if len(query) + len(term) <= limit:
            query += term
    return query


def has_every_mute(query: str, mute: Mute) -> bool:
    """Whether it leaves out each muted account. If not, the posts' authors have to be bought."""
    return {f"-from:{account}".lower() for account in mute.accounts} <= set(query.lower().split())


def free_query() -> str:
    """For testing a connection: no post has two authors, and an empty page costs nothing."""
    return f"from:hall_{secrets.token_hex(5)} from:hall_{secrets.token_hex(5)}"


def any_of(words: Iterable[str]) -> str:
    return "(" + " OR ".join(f'"{word}"' for word in dict.fromkeys(words)) + ")"


def _term(word: str) -> str:
    """A word from a hall file, which must not act as an operator."""
    return word if word.isalpha() and not word.isascii() else f'"{word}"'


def _extra_terms(hall: Hall) -> list[str]:
    paired = [f"({_term(name)} ({' OR '.join(map(_term, hall.area))}))" for name in hall.short_names if hall.area]
    # X may take a run of katakana as one word, in which neither half would be found.
    halves = [(name, word) for name in hall.short_names for word in hall.area if _KATAKANA.fullmatch(name + word)]
    joined = [run for name, word in halves for run in (word + name, name + word)]
    accounts = [f"from:{account}" for account in hall.accounts]
    return [*accounts, *(f'"{alias}"' for alias in hall.aliases), *paired, *joined]
