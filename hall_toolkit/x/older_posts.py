"""Tells the reader of a full page how to get the next, older one."""

from datetime import datetime, timedelta

from hall_toolkit.core.dates import MAX_PERIOD_DAYS, read_instant
from hall_toolkit.core.shapes import Post
from hall_toolkit.x.arguments import MAX_RESULTS, ExtendedFetchArguments

MORE_POSTS = "条件に合う投稿はほかにもあります。ここにあるのは新しい順の一部で、件数は総数ではありません。"


def way_to_older_posts(posts: list[Post], asked: ExtendedFetchArguments, now: datetime, *, is_search: bool) -> str:
    minutes = [at.replace(second=0, microsecond=0) for post in posts if (at := read_instant(post["created_at"]))]
    if not minutes:
        return "続きは、期間や time_to を狭めて取得してください。"
    oldest = min(minutes)
    is_stuck = (str(oldest.date()), f"{oldest:%H:%M}") == (asked.date_to or str(now.date()), asked.time_to)
    if oldest == max(minutes) and (is_stuck or len(posts) >= asked.max_results):  # X also sends short pages
        more = "" if asked.max_results == MAX_RESULTS else "max_results を増やすか、"
        return (
            f"{oldest:%H:%M} の1分間だけで1ページを超えるため、時刻では続きに進めません。{more}query で絞ってください。"
        )
    if asked.date_from:
        first = asked.date_from
    elif asked.time_from or asked.time_to:
        first = now.date().isoformat()
    else:
        reach = now - timedelta(days=7) if is_search else oldest - timedelta(days=MAX_PERIOD_DAYS - 1)
        first = min(reach, oldest).date().isoformat()
    # The oldest minute is asked for again, because the page may have ended in the middle of it.
    return (
        f"続き（より古い投稿）は、ほかの引数はそのままで date_from={first}、date_to={oldest.date()}、"
        f"time_to={oldest:%H:%M} とすると取得できます。"
    )
