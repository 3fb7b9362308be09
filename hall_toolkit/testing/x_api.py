"""The X API v2 endpoints that the toolkit uses."""

import re
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from itertools import islice

from hall_toolkit.testing.posts import SimulatedPost, time_in_id
from hall_toolkit.testing.timeline import Timeline
from hall_toolkit.testing.x_pages import Body, Params, page, user_of
from hall_toolkit.testing.x_query import parse_query

_ID = re.compile("[0-9]{1,19}")


def problem(kind: str, detail: str, **more: object) -> Body:
    return {"title": detail, "detail": detail, "type": f"https://api.x.com/2/problems/{kind}", **more}


def answer_x(path: str, params: Params, timeline: Timeline) -> tuple[int, Body]:
    try:
        if path in ("/2/tweets/search/recent", "/2/tweets/search/all"):
            return 200, _search(params, timeline, is_recent=path.endswith("recent"))
        if name := re.fullmatch(r"/2/users/by/username/(\w{1,15})", path):
            user = next(
                (user_of(post) for post in timeline.between() if post.username.lower() == name[1].lower()), None
            )
            return 200, {"data": user} if user else {"errors": [_not_found(name[1])]}
        if user_id := re.fullmatch(r"/2/users/([0-9]+)/tweets", path):
            return 200, _posts_of(user_id[1], params, timeline)
        if path == "/2/tweets":
            return 200, _lookup(params, timeline)
    except ValueError as error:
        return 400, problem("invalid-request", "Invalid Request", errors=[{"message": str(error)}])
    if path == "/2/usage/tweets":
        return 200, {"data": {"project_usage": "0", "project_cap": "2000000"}}
    return 404, {"title": "Not Found"}


def _not_found(value: str) -> Body:
    return problem("resource-not-found", f"Could not find [{value}].", resource_id=value, value=value)


def _search(params: Params, timeline: Timeline, *, is_recent: bool) -> Body:
    query, now = params.get("query", ""), datetime.now(UTC)
    if len(query) > (512 if is_recent else 1024):
        raise ValueError("The query is too long")
    oldest = now - timedelta(days=7) if is_recent else datetime(2006, 3, 21, tzinfo=UTC)
    for name in ("start_time", "end_time"):
        if (moment := _time(params, name)) and not oldest <= moment <= now - timedelta(seconds=10):
            raise ValueError(f"Invalid '{name}': it is too old, or under 10 seconds old")
    return _newest(params, timeline, parse_query(query), range(10, 101 if is_recent else 501), oldest)


def _posts_of(author_id: str, params: Params, timeline: Timeline) -> Body:
    excluded = params.get("exclude", "")

    def is_shown(post: SimulatedPost) -> bool:
        is_excluded = (post.is_repost and "retweets" in excluded) or (post.reply_to and "replies" in excluded)
        return post.author_id == author_id and not is_excluded

    return _newest(params, timeline, is_shown, range(5, 101))


def _time(params: Params, name: str) -> datetime | None:
    return datetime.strptime(params[name], "%Y-%m-%dT%H:%M:%SZ").replace(tzinfo=UTC) if name in params else None


def _newest(
    params: Params,
    timeline: Timeline,
    matches: Callable[[SimulatedPost], bool],
    sizes: range,
    oldest: datetime | None = None,
) -> Body:
    if (size := int(params.get("max_results", 10))) not in sizes:
        raise ValueError(f"max_results must be between {sizes[0]} and {sizes[-1]}")
    start, end = _time(params, "start_time"), _time(params, "end_time")
    if start and end and start > end:
        raise ValueError("Invalid 'start_time': it must be before 'end_time'")
    token = (params.get("next_token") or params.get("pagination_token") or "").removeprefix("before")
    bounds = [each for each in (token, params.get("until_id")) if each]
    if not all(map(_ID.fullmatch, [*bounds, params.get("since_id", "0")])):
        raise ValueError("Invalid token or id")
    ids = range(int(params.get("since_id", -(2**63))) + 1, min(map(int, bounds), default=2**63))
    if bounds and not end:
        end = time_in_id(str(ids.stop)) + timedelta(seconds=1)
    found = (post for post in timeline.between(start or oldest, end) if matches(post) and int(post.id) in ids)
    posts = list(islice(found, size + 1))
    shown = posts[:size]
    meta: Body = {"newest_id": shown[0].id, "oldest_id": shown[-1].id} if shown else {}
    if len(posts) > size:
        meta["next_token"] = f"before{shown[-1].id}"
    return page(params, shown, timeline) | {"meta": {"result_count": len(shown), **meta}}


def _lookup(params: Params, timeline: Timeline) -> Body:
    ids = params.get("ids", "").split(",")
    if len(ids) > 100 or not all(map(_ID.fullmatch, ids)):
        raise ValueError("ids must be 1 to 100 numbers")
    found = {each: timeline.find(each) for each in ids}
    errors = [_not_found(each) for each, post in found.items() if not post]
    return page(params, list(filter(None, found.values())), timeline) | ({"errors": errors} if errors else {})
